"""Everything about a design that is one number, and the table that changes them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.coordinate import Coordinate
from textual.message import Message
from textual.widgets import DataTable

import socketassist as sa
from socketassist.core.errors import printable

STEP_MM = 0.5
BRIM = {"front": 0, "lateral": 90, "back": 180, "medial": -90}
BAR_CELLS, BAND = 9, (2, 6)  # the usual range takes these cells of the bar
LESS, MORE = 1, 3  # the columns that can be clicked


@dataclass(frozen=True)
class Knob:
    key: str  # a zone's name, or a kind and a name
    label: str
    value: float
    unit: str
    set: Callable[[float], sa.Design]
    usual: tuple[float, float] | None = None
    about: str = ""
    step: float = STEP_MM


def knobs(design: sa.Design) -> Iterator[Knob]:
    edits, own = design.edits, design.plan.precedent.ranges if design.plan.precedent else {}
    for number, (name, zone) in enumerate(design.template.zones.items(), 1):
        about = f"{zone.label}: usually {zone.usual_mm[0]:g} to {zone.usual_mm[1]:g} mm ({zone.basis})."
        about += " This clinic: {:.1f} to {:.1f}.".format(*own[name]) if name in own else ""
        yield Knob(
            name,
            f"{number:>2} {zone.label.removesuffix(' relief').removesuffix(' carve')}",
            design.target_mm(name),
            "mm",
            partial(_depth, design, name),
            zone.usual_mm,
            about,
        )
    for name, patch in edits.patches.items():
        place = patch.model_dump(exclude={"depth_mm"})
        yield Knob(
            f"patch {name}",
            f" + {name}",
            patch.depth_mm,
            "mm",
            partial(design.add_patch, name, **place),
            None,
            "Your own carve or relief. Delete removes it.",
        )
    percent, ply = edits.volume_percent, edits.sock_ply
    yield Knob(
        "size percent",
        "   Volume",
        percent,
        "%",
        lambda x: design.resize(percent=x, sock_ply=ply),
        None,
        "More room than the proposal's, or less.",
    )
    yield Knob(
        "size ply",
        "   Sock ply",
        ply,
        "",
        lambda x: design.resize(percent=percent, sock_ply=round(x)),
        None,
        "Room for this many ply of socks, or less room if negative.",
        1,
    )
    yield Knob(
        "size length",
        "   Lengthen",
        edits.lengthen_mm,
        "mm",
        design.lengthen,
        None,
        "Stretches the distal part.",
        1,
    )
    yield Knob(
        "size smooth",
        "   Smooth",
        edits.smooth_mm,
        "mm",
        design.smooth,
        None,
        "Blurs the rectification over this distance.",
        1,
    )
    lifts = {(move.angle_deg, move.half_width_deg): move.up_mm for move in edits.brim}
    for where, angle, width in [
        *((where, angle, 50) for where, angle in BRIM.items()),
        ("all round", 0, 360),
    ]:
        move = partial(design.move_trimline, angle, half_width_deg=width)
        yield Knob(
            f"brim {where}",
            f"   Trimline, {where}",
            lifts.get((angle, width), 0),
            "mm",
            move,
            None,
            "Positive raises the brim.",
            2,
        )


def _depth(design: sa.Design, zone: str, depth_mm: float) -> sa.Design:
    return design.adjust(**{zone: depth_mm})


def range_bar(value: float, usual: tuple[float, float] | None) -> Text:
    if usual is None:
        return Text(" " * BAR_CELLS)
    low, high = usual
    at = round(BAND[0] + (value - low) / max(high - low, 1e-6) * (BAND[1] - BAND[0]))
    at = min(at, BAND[0] - 1) if value < low - 0.05 else max(at, BAND[1] + 1) if value > high + 0.05 else at
    cells = [("━", "#3f9b57") if BAND[0] <= cell <= BAND[1] else ("─", "dim") for cell in range(BAR_CELLS)]
    cells[min(max(at, 0), BAR_CELLS - 1)] = (
        ("●", "bold") if BAND[0] <= at <= BAND[1] else ("◆", "bold #d98a00")
    )
    return Text.assemble(*cells)


class Knobs(DataTable[Text]):
    BINDINGS = [
        Binding("left,minus", "step(-1)", "Change", key_display="←→", id="less"),
        Binding("right,plus,equals_sign", "step(1)", show=False, id="more"),
    ]

    class Turned(Message):
        def __init__(self, steps: int) -> None:
            super().__init__()
            self.steps = steps

    def __init__(self) -> None:
        super().__init__(
            cursor_type="row", show_header=False, cell_padding=0, cursor_foreground_priority="css"
        )
        self.knobs: list[Knob] = []
        self.cells: list[tuple[Text, ...]] = []

    @property
    def knob(self) -> Knob:
        return self.knobs[self.cursor_row]

    def show(self, design: sa.Design) -> None:
        found, width = list(knobs(design)), 31 if self.app.size.width >= 120 else 19
        cells: list[tuple[Text, ...]] = [
            (
                Text(printable(knob.label), overflow="ellipsis", no_wrap=True),
                Text(" ◂", "dim"),
                Text(f"{knob.value:z5.{knob.step < 1:d}f} {knob.unit}"),
                Text("▸ ", "dim"),
                range_bar(knob.value, knob.usual),
            )
            for knob in found
        ]
        rebuilt = [knob.key for knob in found] != [knob.key for knob in self.knobs] or self.ordered_columns[
            0
        ].width != width
        self.knobs, row = found, self.cursor_row
        if rebuilt:
            self.clear(columns=True)
            for size in (width, 2, 8, 2, BAR_CELLS):
                self.add_column("", width=size)
            self.add_rows(cells)
            self.move_cursor(row=row)
        for index, (new, old) in enumerate(zip(cells, cells if rebuilt else self.cells, strict=True)):
            for column in (column for column in range(len(new)) if new[column] != old[column]):
                self.update_cell_at(Coordinate(index, column), new[column])
        self.cells = cells

    def choose(self, key: str) -> None:
        for row, knob in enumerate(self.knobs):
            if knob.key == key:
                self.move_cursor(row=row)

    def action_step(self, steps: int) -> None:
        self.post_message(self.Turned(steps))

    def on_click(self, event: events.Click) -> None:
        meta = event.style.meta
        if meta.get("column") in (LESS, MORE) and 0 <= meta.get("row", -1) < len(self.knobs):
            event.prevent_default()
            self.move_cursor(row=meta["row"])
            self.action_step(-1 if meta["column"] == LESS else 1)
