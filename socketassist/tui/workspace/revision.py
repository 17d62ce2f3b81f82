"""A proposed next version, or Balance's changes: each change with its reason, to take or to leave."""

from rich.text import Text
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Button, Static

import socketassist as sa
from socketassist.tui.viewing.drawing import Colouring, Drawing
from socketassist.tui.viewing.flags import stop_wearing
from socketassist.tui.viewing.measures import paragraphs
from socketassist.tui.viewing.screen import Tab, Viewing
from socketassist.tui.widgets.dialogs import plain
from socketassist.tui.widgets.page import flow
from socketassist.tui.widgets.rows import PlainRows, Row
from socketassist.workbench.workbench import Workbench


class RevisionScreen(Viewing):
    """The views show what the changes that are taken would do. Gives True once any are made."""

    BINDINGS = [
        Binding("space", "toggle_change", "Take or leave", id="toggle"),
        Binding("d", "done", "Make the changes", tooltip="Make the changes that are ticked", id="done"),
        Binding("escape", "dismiss", "Not now", id="back"),
    ]

    def __init__(self, bench: Workbench, revision: sa.Revision) -> None:
        super().__init__(Drawing(revision.case.design.review))
        self.bench, self.revision, self.table = bench, revision, PlainRows()
        self.changes = {change.name: change for change in revision.changes}
        self.taken = {change.name for change in revision.changes if change.taken}
        self.shown = revision  # as it reads with the changes that are ticked
        buttons = (
            Button(
                "Make the version" if revision.starts_version else "Make the changes",
                "primary",
                id="done",
                compact=True,
            ),
            Button("Not now", id="dismiss", compact=True),
        )
        conflicts = (plain(f"Conflict: {words}", classes="warning") for words in revision.conflicts)
        reasons = VerticalScroll(*conflicts, Static(id="reasons"))
        urgent = [plain(words, classes="urgent")] if (words := stop_wearing(revision.case)) else []
        self.tabs = [Tab(*urgent, self.table, reasons, Horizontal(*buttons, classes="buttons"))]

    def on_mount(self) -> None:
        self._preview(self.taken)

    def _preview(self, taken: set[str]) -> None:
        """Raises, and changes nothing, if those changes can't be made together."""
        shown = self.revision.ticked(taken, self.changes.keys() - taken)
        case, design = shown.case, shown.design()
        tighter_mm = sa.compare_sockets(case, design, with_load=False).tighter_mm
        self.taken, self.shown = taken, shown
        self.views.show(Drawing(design.review, Colouring.of_difference("Proposed change", tighter_mm)))
        doing = "Revising" if self.revision.starts_version else "Balancing"
        flags = [flag for flag in design.flags if flag.key not in case.acknowledged]
        self.set_title(design.limb, "", flags, Text(f"{doing} version {case.number}"))
        rows = [
            Row(
                change.name,
                f"[{'x' if change.taken else ' '}] {change.label}",
                f" {change.before:z.1f} to {change.after:z.1f} {change.unit:<3} ",
            )
            for change in shown.changes
        ]
        self.table.show(rows or [Row(None, "No change of shape is proposed.")])
        self.on_rows_moved()

    def on_rows_moved(self) -> None:
        parts = [("Advice", list(self.shown.advice))]
        if change := self.changes.get(self.table.key or ""):
            parts.insert(0, ("Why", [change.reason, f"Evidence, {change.source}"]))
            scene = self.views.drawing.scene
            self.views.look_at(change.site.point if change.site else scene.place(change.key))
        self.query_one("#reasons", Static).update(paragraphs(parts))

    def action_toggle_change(self) -> None:
        self.attempt(lambda: self._preview(self.taken ^ {self.table.key} if self.table.key else self.taken))

    on_rows_selected = action_toggle_change

    async def on_button_pressed(self, event: Button.Pressed) -> None:
        await self.run_action(str(event.button.id))

    @flow
    async def action_done(self) -> None:
        self.bench.revise(self.revision, self.taken, self.changes.keys() - self.taken)
        self.dismiss(bool(self.taken) or self.revision.realigns)
