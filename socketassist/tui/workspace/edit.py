"""The Edit tab: the zones, the prosthetist's own patches, the size and the trimline."""

from collections.abc import Iterator
from itertools import count

import numpy as np
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

import socketassist as sa
from socketassist.core.level import spoken
from socketassist.design.inked import follow_ink, taken_from_ink
from socketassist.forms.form import Field, Form
from socketassist.socket.zone_places import cut_by_brim
from socketassist.tui.viewing.flags import digest
from socketassist.tui.viewing.measures import range_bar
from socketassist.tui.widgets.rows import Row, stepper
from socketassist.tui.workspace.tab import SIGNS, ControlTab, Values, shown_value

HEADINGS = {
    "zones": "Zones",
    "patches": "Your own",
    "size": "Size",
    "brim": "Widths and angles of the brim",
    "trimline": "Brim",
    "trimline_points": "Points of the trimline",
}
PATCH_DEPTH_MM, PATCH_HALF_MM = -2, 20  # what the form starts with
FOLLOW_INK = "follow_ink"
HOW_TO_MARK = "Click the map or the socket, or use Shift and the arrows."
PATCH = Form(
    "Carve or relief",
    (
        Field("depth_mm", "Depth", "number", "mm", needed=True),
        Field("angle_deg", "Angle", "number", "degrees", needed=True),
        Field("up_mm", "Height", "number", "mm", needed=True),
        Field("half_width_mm", "Half width", "number", "mm", needed=True),
        Field("half_height_mm", "Half height", "number", "mm", needed=True),
        Field("name", "Name", needed=True),
    ),
    about=f"{SIGNS} It goes at the yellow mark. 0 degrees is the front, 90 lateral, and 180 the back.",
)


def zone_label(control: sa.Control, number: int) -> str:
    """Numbered as on the map."""
    return f"{number:>2} {control.label.removesuffix(' relief').removesuffix(' carve')}"


class EditTab(ControlTab):
    """In a tall terminal, the flags that matter are under it."""

    label = "Edit"
    BINDINGS = [
        Binding("t", "screen.correct('style')", "Style"),
        Binding("l", "screen.correct('landmarks')", "Landmarks"),
        Binding("m", "move", show=False, tooltip="Move or resize this zone, patch or point", id="move"),
        Binding(
            "h", "move_here", show=False, tooltip="Move this zone, patch or point to the mark", id="here"
        ),
        Binding("a", "patch", show=False, tooltip="Add a carve or a relief at the mark", id="patch"),
    ]

    def compose(self) -> ComposeResult:
        yield from (*super().compose(), Static(id="digest"))

    def rows(self) -> Iterator[Row]:
        design = self.bench.design
        if design.limb.colours is not None:
            yield Row(FOLLOW_INK, "Use the inked lines", "Enter ")
        for group, heading in HEADINGS.items():
            if controls := [control for control in design.controls if control.group == group]:
                yield Row(None, heading)
            for number, control in enumerate(controls, 1):
                label = zone_label(control, number) if group == "zones" else f"   {control.label}"
                if group == "trimline_points":
                    label = f"   {spoken(control.key.partition('.')[2]).capitalize()}"
                figures = stepper(f"{shown_value(control)} {control.unit:<2}", 8)
                is_cut = control.key in design.review.trimmed
                figures += Text(" cut off", "dim") if is_cut else range_bar(control.measured, control.usual)
                yield Row(control.key, label, figures, control.edited)
        drawn = {"brush": design.edits.strokes, "drawn_trimline": design.edits.drawn_trimline}
        if any(drawn.values()):
            yield Row(None, "Drawn in 3D")
            yield from (
                Row(key, f"   {spoken(key).capitalize()}", "x removes ", True) for key in drawn if drawn[key]
            )

    def about(self) -> str:
        if self.table.key == FOLLOW_INK:
            return "Take the trimline and the areas that are drawn on the limb."
        moves = self.control and self.control.group in ("zones", "patches", "trimline_points")
        review, key = self.bench.design.review, self.table.key or ""
        cut = "The brim cuts it. " * (
            key in review.zones and (key in review.trimmed or cut_by_brim(review, key))
        )
        return f"{cut}{super().about()} Enter: type it." * bool(
            self.control
        ) + " m, h: move it. a: add." * bool(moves)

    def show(self) -> None:
        super().show()
        case = self.bench.case
        unread = [flag for flag in self.background.flags(case) if flag.key not in case.acknowledged]
        self.query_one("#digest", Static).update(digest(unread), layout=False)

    def on_rows_selected(self) -> None:
        if self.table.key == FOLLOW_INK:  # Textual calls the base class's handler too, for the other rows
            self.page.attempt(self._follow_ink)

    def _follow_ink(self) -> None:
        before = self.bench.design
        self.bench.edit(follow_ink)
        self.page.tell(taken_from_ink(before, self.bench.design))

    def action_reset(self) -> None:
        if self.table.key != FOLLOW_INK:
            super().action_reset()

    def action_move(self) -> None:
        key = self.table.key
        places = {c.key.rpartition(".")[2]: c for c in self.bench.design.controls if key and c.parent == key}
        if not (places and self.control):
            return self.page.tell("Choose a zone, a patch or a point of the trimline first.")
        fields = tuple(
            Field(name, each.label.rpartition(", ")[2].capitalize(), "number", each.unit)
            for name, each in places.items()
        )
        about = f"{self.control.label}. {next(iter(places.values())).about}"
        form = Form("Move or resize", fields, about=about).showing(
            {n: each.value for n, each in places.items()}
        )

        def moved(design: sa.Design, values: Values) -> sa.Design:
            shown = form.read({})
            return design.set({places[name].key: now for name, now in values.items() if now != shown[name]})

        self.edit_form(form, moved)

    def action_move_here(self) -> None:
        key, mark = self.table.key or "", self.views.mark
        if key not in self.bench.design.handles or mark is None:
            return self.page.tell(f"Choose a zone, a patch or a point, then mark its place. {HOW_TO_MARK}")
        self.edit(lambda design: design.drag(key, design.limb.frame.to_world(mark)))

    def action_patch(self) -> None:
        design, mark = self.bench.design, self.views.mark
        layout = design.review.layout
        angle, height = (
            (0.0, layout.datum_z - layout.length_mm / 2) if mark is None else layout.skin.place_of(mark)
        )
        name = next(name for number in count(1) if (name := f"Patch {number}") not in design.edits.patches)
        start = (PATCH_DEPTH_MM, round(np.degrees(angle)), round(height - layout.datum_z))
        shown = zip(
            (each.name for each in PATCH.fields), (*start, PATCH_HALF_MM, PATCH_HALF_MM, name), strict=True
        )

        def added(design: sa.Design, values: Values) -> sa.Design:
            if values["name"] in design.edits.patches:
                raise sa.InputError("another patch has that name. Choose a new one.", argument="name")
            return design.add_patch(**values)

        self.edit_form(PATCH.showing(dict(shown)), added)
