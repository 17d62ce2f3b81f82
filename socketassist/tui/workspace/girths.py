"""The Girths tab: the limb's, the tape's and the socket's girths and widths, each a target to type."""

from collections.abc import Iterator

from rich.text import Text
from textual.binding import Binding

from socketassist.formats.user_settings import saved_units
from socketassist.tui.widgets.rows import Row, stepper
from socketassist.tui.workspace.tab import ControlTab, shown_value

# Each measure's heading, and its part of the names of `GirthRow`'s fields.
MEASURES = {"girth": ("Girth", ""), "ap": ("Front to back", "_ap"), "ml": ("Side to side", "_ml")}


class GirthsTab(ControlTab):
    """The section follows the cursor."""

    label, view = "Girths", ("section", "socket")
    BINDINGS = [
        Binding(
            "a",
            "screen.correct('tape')",
            "Tape",
            tooltip="Give, change or remove the tape's readings",
            id="tape",
        )
    ]

    def rows(self) -> Iterator[Row]:
        design, units = self.bench.design, saved_units()
        levels = {row.below_mm: row for row in design.girths}
        for measure, (heading, part) in MEASURES.items():
            yield Row(None, f"{heading}, {units.lengths}", f"{'limb':>6}{'tape':>6}{'socket':>8} ")
            for control in design.controls:
                if control.group == "girths" and control.key.startswith(measure):
                    below_mm = _below_mm(control.key)
                    found = (getattr(levels.get(below_mm), f"{of}{part}_mm", None) for of in ("limb", "tape"))
                    figures = Text("".join(f"{units.number(mm):>6}" if mm else " " * 6 for mm in found) + " ")
                    label = f"{units.number(abs(below_mm)):>4} {'above' if below_mm < 0 else 'below'}"
                    yield Row(control.key, label, figures + stepper(shown_value(control), 4), control.edited)

    def about(self) -> str:
        review = self.bench.design.review
        is_cut = _below_mm(self.table.key or "") < review.brim_below_mm
        cut = "Some of this level is above the trimline. " * is_cut
        return f"{cut}{super().about()} Enter: type the socket's target. x: drop it."

    def on_show(self) -> None:
        self.look_at_row()

    def look_at_row(self) -> None:
        section = self.views.section
        section.below_mm, section.plane = _below_mm(self.table.key or ""), 0
        section.redraw()


def _below_mm(key: str) -> float:
    return float(key.partition("_")[2] or 0)
