"""A proposed next version: each change with its reason, to take or to leave."""

from rich.text import Text
from textual import on
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Button, OptionList
from textual.widgets.option_list import Option

import socketassist as sa
from socketassist.case.changes import Change
from socketassist.core.errors import printable
from socketassist.tui.viewing.drawing import Colouring, Drawing
from socketassist.tui.viewing.flags import SEVERITY
from socketassist.tui.viewing.screen import Tab, Viewing
from socketassist.tui.widgets.dialogs import plain
from socketassist.tui.widgets.rows import HEADING
from socketassist.workbench.workbench import Workbench


class RevisionScreen(Viewing):
    """The views show what the changes that are taken would do."""

    BINDINGS = [
        Binding("space", "toggle_change", "Take or leave", id="toggle"),
        Binding(
            "d", "done", "Make the version", tooltip="Make the next version with these changes", id="done"
        ),
        Binding("escape", "dismiss", "Not now", id="back"),
    ]

    def __init__(self, bench: Workbench, revision: sa.Revision) -> None:
        super().__init__(Drawing(revision.case.design.review))
        self.bench, self.revision = bench, revision
        self.changes = {change.name: change for change in revision.changes}
        self.taken = {change.name for change in revision.chosen()}
        conflicts = [
            Text.assemble((" conflict ", SEVERITY["warning"]), " ", printable(c)) for c in revision.conflicts
        ]
        advice = [Text.assemble(("Advice ", HEADING), printable(words)) for words in revision.advice]
        options: list[Text | Option] = [
            *conflicts,
            *(Option(self._words(c), c.name) for c in revision.changes),
            *advice,
        ]
        lines = [
            part for option in options or [Text("Nothing calls for a change.")] for part in (option, None)
        ]
        self.list = OptionList(*lines, compact=True)
        buttons = (
            Button("Make the version", "primary", id="done", compact=True),
            Button("Not now", id="dismiss", compact=True),
        )
        hint = plain("Space or click: take or leave a change.", classes="hint")
        self.tabs = [Tab(self.list, hint, Horizontal(*buttons, classes="buttons"))]

    def on_mount(self) -> None:
        self._preview(self.taken)

    def _words(self, change: Change) -> Text:
        taken = change.name in self.taken
        step = f"{change.label}: {change.before:z.3g} to {change.after:z.3g} {change.unit}"
        head = Text(f"[{'x' if taken else ' '}] {printable(step)}\n", "bold" if taken else "")
        return Text.assemble(head, printable(change.reason), (f" ({printable(change.source)})", "dim"))

    def _preview(self, taken: set[str]) -> None:
        """Raises, and changes nothing, if those changes can't be made together."""
        case, design = self.revision.case, self.revision.design(taken, self.changes.keys() - taken)
        change = design.review.depth - case.design.review.depth
        self.taken = taken
        self.views.show(Drawing(design.review, Colouring.of_depth("Proposed", change, "looser", "tighter")))
        self.set_title(design.limb, f"revising version {case.number}", design.flags)

    @property
    def change(self) -> Change | None:
        """The one under the cursor."""
        return self.changes.get(option.id or "") if (option := self.list.highlighted_option) else None

    @on(OptionList.OptionHighlighted)
    def look_at_change(self) -> None:
        if change := self.change:
            self.views.look_at(
                change.site.point if change.site else self.views.drawing.scene.place(change.key)
            )

    @on(OptionList.OptionSelected)
    def action_toggle_change(self) -> None:
        if change := self.change:
            try:
                self._preview(self.taken ^ {change.name})
            except sa.SocketAssistError as error:
                return self.tell(error)
            self.list.replace_option_prompt(change.name, self._words(change))

    async def on_button_pressed(self, event: Button.Pressed) -> None:
        await self.run_action(str(event.button.id))

    def action_done(self) -> None:
        try:
            self.bench.revise(self.revision, self.taken, self.changes.keys() - self.taken)
        except sa.SocketAssistError as error:
            self.tell(error)
        self.dismiss()
