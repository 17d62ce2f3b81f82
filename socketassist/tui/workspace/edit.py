"""The Edit tab: the zones, the prosthetist's own patches, the size and the trimline."""

from collections.abc import Iterator
from itertools import count

import numpy as np
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

import socketassist as sa
from socketassist.core.level import spoken
from socketassist.tui.viewing.flags import digest
from socketassist.tui.viewing.measures import range_bar
from socketassist.tui.widgets.form import Field, Values
from socketassist.tui.widgets.rows import Row, stepper
from socketassist.tui.workspace.tab import SIGNS, ControlTab, shown_value

HEADINGS = {
    "zones": "Zones",
    "patches": "Your own",
    "size": "Size",
    "trimline": "Brim",
    "trimline_points": "Points of the trimline",
}
PATCH_DEPTH_MM, PATCH_HALF_MM = -2, 20  # what the form starts with
HOW_TO_MARK = "Click the map or the socket, or use Shift and the arrows."


def zone_label(control: sa.Control, number: int) -> str:
    """Numbered as on the map."""
    return f"{number:>2} {control.label.removesuffix(' relief').removesuffix(' carve')}"


class EditTab(ControlTab):
    """In a tall terminal, the flags that matter are under it."""

    label = "Edit"
    BINDINGS = [
        Binding("t", "screen.style", "Style"),
        Binding("l", "screen.landmarks", "Landmarks"),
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
        for group, heading in HEADINGS.items():
            if controls := [control for control in design.controls if control.group == group]:
                yield Row(None, heading)
            for number, control in enumerate(controls, 1):
                label = zone_label(control, number) if group == "zones" else f"   {control.label}"
                if group == "trimline_points":
                    label = f"   {spoken(control.key.partition('.')[2]).capitalize()}"
                figures = stepper(f"{shown_value(control)} {control.unit:<2}", 8)
                yield Row(
                    control.key, label, figures + range_bar(control.measured, control.usual), control.edited
                )
        drawn = {"brush": design.edits.strokes, "drawn_trimline": design.edits.drawn_trimline}
        if any(drawn.values()):
            yield Row(None, "Drawn in 3D")
            yield from (
                Row(key, f"   {spoken(key).capitalize()}", "x removes ", True) for key in drawn if drawn[key]
            )

    def about(self) -> str:
        moves = self.control and self.control.group in ("zones", "patches", "trimline_points")
        return f"{super().about()} Enter: type it." * bool(self.control) + " m, h: move it. a: add." * bool(
            moves
        )

    def show(self) -> None:
        super().show()
        case = self.bench.case
        unread = [flag for flag in self.background.flags(case) if flag.key not in case.acknowledged]
        self.query_one("#digest", Static).update(digest(unread), layout=False)

    def action_move(self) -> None:
        key = self.table.key
        places = {c.key.rpartition(".")[2]: c for c in self.bench.design.controls if key and c.parent == key}
        if not (places and self.control):
            return self.page.tell("Choose a zone, a patch or a point of the trimline first.")
        fields = [
            Field(name, f"{each.label.rpartition(', ')[2].capitalize()}, {each.unit}", "number", each.value)
            for name, each in places.items()
        ]

        def moved(design: sa.Design, values: Values) -> sa.Design:
            return design.set({places[name].key: value for name, value in values.items()})

        about = next(iter(places.values())).about
        self.edit_form("Move or resize", fields, moved, f"{self.control.label}. {about}")

    def action_move_here(self) -> None:
        key, mark = self.table.key or "", self.views.mark
        if key not in self.bench.design.handles or mark is None:
            return self.page.tell(f"Choose a zone, a patch or a point, then mark its place. {HOW_TO_MARK}")
        self.attempt(
            lambda: self.bench.edit(lambda design: design.drag(key, design.limb.frame.to_world(mark)))
        )

    def action_patch(self) -> None:
        design, mark = self.bench.design, self.views.mark
        layout = design.review.layout
        angle, height = (
            (0.0, layout.datum_z - layout.length_mm / 2) if mark is None else layout.skin.place_of(mark)
        )
        name = next(name for number in count(1) if (name := f"Patch {number}") not in design.edits.patches)
        numbers = {
            "depth_mm": ("Depth, mm", PATCH_DEPTH_MM),
            "angle_deg": ("Angle, degrees", round(np.degrees(angle))),
            "up_mm": ("Height, mm", round(height - layout.datum_z)),
            "half_width_mm": ("Half width, mm", PATCH_HALF_MM),
            "half_height_mm": ("Half height, mm", PATCH_HALF_MM),
        }
        fields = [Field(key, label, "number", value, needed=True) for key, (label, value) in numbers.items()]

        def added(design: sa.Design, values: Values) -> sa.Design:
            if values["name"] in design.edits.patches:
                raise sa.InputError("another patch has that name. Choose a new one.", argument="name")
            return design.add_patch(**values)

        text = f"{SIGNS} It goes at the yellow mark. 0 degrees is the front, 90 lateral, and 180 the back."
        self.edit_form(
            "Carve or relief", [*fields, Field("name", "Name", value=name, needed=True)], added, text
        )
