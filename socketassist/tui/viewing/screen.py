"""What the screens that show a scene share: the keys for the views, and flags that jump to their place."""

from collections.abc import Callable
from pathlib import Path
from uuid import uuid4

from rich.text import Text
from textual import on
from textual.binding import Binding
from textual.widgets import OptionList, Static, TabbedContent, TabPane

import socketassist as sa
from socketassist.core.errors import printable
from socketassist.formats.viewer import open_in_viewer
from socketassist.tui.viewing.panels import Flags, flag_count
from socketassist.tui.viewing.panes import SECTION_STEP_MM, TURN_DEG, Views
from socketassist.tui.widgets.page import Page
from socketassist.workbench import recovery as store

NAME_CELLS = 24


class Viewing(Page):
    BINDINGS = [
        Binding("v", "pane", "View", tooltip="Show the next view: 3D, map or section", id="view"),
        Binding("b", "layer", show=False, tooltip="Show the socket, the limb or the bones", id="layer"),
        Binding("comma", f"turn({-TURN_DEG})", show=False),
        Binding("full_stop", f"turn({TURN_DEG})", show=False),
        Binding("left_square_bracket", f"section({-SECTION_STEP_MM})", show=False),
        Binding("right_square_bracket", f"section({SECTION_STEP_MM})", show=False),
        *(Binding(str(number), f"tab({number - 1})", show=False) for number in range(1, 5)),
    ]
    views: Views

    def set_title(self, limb: sa.Limb, about: str, flags: tuple[sa.Flag, ...]) -> None:
        name = Text(printable(" ".join(limb.patient.name.split())), "bold")
        name.truncate(max(self.app.size.width - 56, NAME_CELLS), overflow="ellipsis")
        parts = [
            flag_count(flags),
            name,
            Text(f"{limb.side.capitalize()} {limb.level.name}"),
            Text(printable(about)),
        ]
        self.query_one(".title", Static).update(Text("  ").join(part for part in parts if part), layout=False)

    def action_pane(self) -> None:
        self.views.next_pane()

    def action_layer(self) -> None:
        self.views.next_layer()

    def action_turn(self, degrees: float) -> None:
        self.views.solid.action_turn(degrees)

    def action_section(self, up_mm: float) -> None:
        self.views.section.action_move(up_mm)

    def action_tab(self, index: int) -> None:
        if index < len(panes := self.query(TabPane)):
            self.query_one(TabbedContent).active = str(panes[index].id)
            self.call_after_refresh(next(part for part in panes[index].query("*") if part.can_focus).focus)

    @on(OptionList.OptionHighlighted, "Flags")
    def jump_to_flag(self) -> None:
        if (flags := self.query_one(Flags)).has_focus and flags.flag:
            self.views.look_at(self.views.scene.flag_place(flags.flag))

    def on_descendant_focus(self) -> None:
        self.jump_to_flag()

    async def open_outside(self, name: str, write: Callable[[Path], object]) -> None:
        path = store.scratch() / f"{uuid4().hex[:6]}-{name}"
        status = await self.run_job("Preparing it", lambda progress: (write(path), open_in_viewer(path)))
        if status and not status[1]:
            self.tell(f"No viewer opened it. Until you quit, it is at {path}")
