"""The table of a design's controls."""

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.coordinate import Coordinate
from textual.message import Message
from textual.widgets import DataTable

import socketassist as sa
from socketassist.core.errors import printable

BAR_CELLS, BAND = 9, (2, 6)  # the usual range takes these cells of the bar
LESS, MORE = 1, 3  # the columns that can be clicked


def label_of(control: sa.Control, row: int) -> str:
    """Zones come first, and are numbered as on the map."""
    if control.group == "zones":
        return f"{row + 1:>2} {control.label.removesuffix(' relief').removesuffix(' carve')}"
    return f" {'+' if control.group == 'patches' else ' '} {control.label}"


def shown_value(control: sa.Control) -> float:
    """A zone shows the depth that the socket has, which other edits may have moved from the one asked for."""
    return control.measured if control.group == "zones" and control.measured is not None else control.value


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


class ControlTable(DataTable[Text]):
    BINDINGS = [
        Binding("left,minus", "step(-1)", "Change", key_display="←→", id="less"),
        Binding("right,plus,equals_sign", "step(1)", show=False, id="more"),
    ]

    class Stepped(Message):
        def __init__(self, steps: int) -> None:
            super().__init__()
            self.steps = steps

    def __init__(self) -> None:
        super().__init__(
            cursor_type="row", show_header=False, cell_padding=0, cursor_foreground_priority="css"
        )
        self.controls: list[sa.Control] = []
        self.cells: list[tuple[Text, ...]] = []

    @property
    def control(self) -> sa.Control:
        return self.controls[self.cursor_row]

    def show(self, design: sa.Design) -> None:
        found = [control for control in design.controls if control.group != "places"]  # those have forms
        width = 31 if self.app.size.width >= 120 else 19
        cells: list[tuple[Text, ...]] = [
            (
                Text(printable(label_of(control, row)), overflow="ellipsis", no_wrap=True),
                Text(" ◂", "dim"),
                Text(f"{shown_value(control):z5.{control.step < 1:d}f} {control.unit.removeprefix('ply')}"),
                Text("▸ ", "dim"),
                range_bar(control.measured or 0, None if control.measured is None else control.usual),
            )
            for row, control in enumerate(found)
        ]
        rebuilt = [control.key for control in found] != [
            control.key for control in self.controls
        ] or self.ordered_columns[0].width != width
        self.controls, row = found, self.cursor_row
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
        for row, control in enumerate(self.controls):
            if control.key == key:
                self.move_cursor(row=row)

    def action_step(self, steps: int) -> None:
        self.post_message(self.Stepped(steps))

    def on_click(self, event: events.Click) -> None:
        meta = event.style.meta
        if meta.get("column") in (LESS, MORE) and 0 <= meta.get("row", -1) < len(self.controls):
            event.prevent_default()
            self.move_cursor(row=meta["row"])
            self.action_step(-1 if meta["column"] == LESS else 1)
