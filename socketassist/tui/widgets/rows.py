"""A list of one-line rows whose values are stepped or typed. It redraws in far less time than a DataTable."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from socketassist.core.errors import printable

HEADING = "bold #2f8fff"
STEPS = {"◂": -1, "▸": 1}


@dataclass(frozen=True)
class Row:
    """A `label`, which takes the room that its `figures` leave. With no `key`, it is a heading."""

    key: str | None
    label: str
    figures: Text | str = ""
    edited: bool = False


def stepper(value: str, width: int = 0) -> Text:
    """A value between the two arrows that can be clicked, padded to `width`."""
    return Text.assemble((" ◂", "dim"), f"{printable(value):>{width}}", ("▸ ", "dim"))


class Rows(ScrollView, can_focus=True):
    """The cursor stays on its key when the rows change."""

    COMPONENT_CLASSES = {"rows--cursor"}
    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "move(-10)", show=False),
        Binding("pagedown", "move(10)", show=False),
        Binding("home", "move(-1000)", show=False),
        Binding("end", "move(1000)", show=False),
        Binding("left,minus", "step(-1)", "Change", key_display="←→", id="less"),
        Binding("right,plus,equals_sign", "step(1)", show=False, id="more"),
        Binding("enter", "select", show=False),
    ]

    class Moved(Message):
        """The user has put the cursor on another row."""

    class Selected(Message):
        """The cursor's row is to be typed."""

    @dataclass
    class Stepped(Message):
        """The cursor's row is to change by this many steps."""

        steps: int

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Row] = ()
        self.key: str | None = None
        self._look = 0, Style(), Style()  # the width, and the styles of a row and of the cursor's
        self._lines: dict[int, tuple[object, Strip]] = {}

    @property
    def keys(self) -> list[str]:
        return [row.key for row in self.rows if row.key]

    def show(self, rows: Sequence[Row]) -> None:
        """If the cursor's row has gone, the one that is now in its place takes the cursor."""
        if rows == self.rows:
            return
        at = self.keys.index(self.key) if self.key in self.keys else 0
        self.rows, self.virtual_size = rows, Size(0, len(rows))
        if self.key not in (keys := self.keys):
            self.key = keys[min(at, len(keys) - 1)] if keys else None
        self.refresh()

    def choose(self, key: str) -> None:
        """Put the cursor on this key's row, if there is one, with the line above it in view."""
        for index, row in enumerate(self.rows):
            if row.key == key:
                self.key = key
                self.scroll_to_region(Region(0, max(index - 1, 0), 1, 2), animate=False, immediate=True)
                self.refresh()
                self.post_message(self.Moved())

    def render_lines(self, crop: Region) -> list[Strip]:
        look = (
            self.scrollable_content_region.width,
            self.rich_style,
            self.get_component_rich_style("rows--cursor"),
        )
        if look != self._look:
            self._look, self._lines = look, {}
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        index, (width, usual, cursor) = y + self.scroll_offset.y, self._look
        if index >= len(self.rows):
            return Strip.blank(width, usual)
        row = self.rows[index]
        state = row, bool(row.key) and row.key == self.key
        if index not in self._lines or self._lines[index][0] != state:  # an edit changes few rows
            self._lines[index] = state, self._strip(row, width, cursor if state[1] else usual)
        return self._lines[index][1]

    def _strip(self, row: Row, width: int, ground: Style) -> Strip:
        line = Text(printable(row.label), end="")
        line.truncate(max(width - len(row.figures), 1), overflow="ellipsis", pad=True)
        line.stylize(Style(bold=True) if row.edited else "")
        line.append(row.figures)
        line.stylize_before("" if row.key else HEADING)
        return Strip(line.render(self.app.console)).apply_style(ground).crop_extend(0, width, ground)

    def action_move(self, by: int) -> None:
        if self.key in (keys := self.keys):
            self.choose(keys[min(max(keys.index(self.key) + by, 0), len(keys) - 1)])

    def action_step(self, steps: int) -> None:
        if self.key:
            self.post_message(self.Stepped(steps))

    def action_select(self) -> None:
        if self.key:
            self.post_message(self.Selected())

    def on_click(self, event: events.Click) -> None:
        index = event.y + self.scroll_offset.y
        if index < len(self.rows) and (key := self.rows[index].key):
            again, arrow = key == self.key, self.render_line(event.y).crop(event.x, event.x + 1).text
            if not again:
                self.choose(key)
            if arrow in STEPS:
                self.action_step(STEPS[arrow])
            elif again:
                self.action_select()


class PlainRows(Rows):
    """A short list with no values to step."""

    BINDINGS = [Binding("left,minus,right,plus,equals_sign", "step(0)", show=False)]
