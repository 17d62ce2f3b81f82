"""The workspace: an open case in its views, beside its tabs. Every rule is the workbench's."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from rich.text import Text
from textual.binding import Binding
from textual.message import Message
from textual.widgets import Static

import socketassist as sa
from socketassist.core.errors import printable
from socketassist.formats.saving import write_file
from socketassist.output.results.previews import preview_glb
from socketassist.tui.reviewing.screens import review_on
from socketassist.tui.viewing.drawing import Drawing
from socketassist.tui.viewing.flags import SEVERITY, Flags
from socketassist.tui.viewing.panes import LAYERS
from socketassist.tui.viewing.screen import Viewing
from socketassist.tui.widgets.dialogs import Ask, sentence
from socketassist.tui.widgets.page import flow
from socketassist.tui.workspace import files
from socketassist.tui.workspace.edit import EditTab
from socketassist.tui.workspace.flags import ALREADY_RECTIFIED, FlagsTab, offer_as_is
from socketassist.tui.workspace.girths import GirthsTab
from socketassist.tui.workspace.inputs import Corrections
from socketassist.tui.workspace.later_scan import follow_up
from socketassist.tui.workspace.load import LoadTab
from socketassist.tui.workspace.make import MakeTab
from socketassist.tui.workspace.measures import MeasuresTab
from socketassist.tui.workspace.similar import SimilarTab
from socketassist.tui.workspace.tab import CaseTab
from socketassist.tui.workspace.versions import VersionsTab
from socketassist.workbench.background import Background, Task
from socketassist.workbench.workbench import Workbench

if TYPE_CHECKING:
    from socketassist.studio.server import Studio

TABS = (EditTab, FlagsTab, GirthsTab, LoadTab, MakeTab, VersionsTab, MeasuresTab, SimilarTab)
PAUSE_S = 0.8  # the shell is built on every tab, for its flags, but only once the edits pause this long
READING_S = 20  # for a notice of three sentences
ABOUT_FROM_CELLS = 110  # a narrower title has no room for the style


class Workspace(Viewing):
    """It closes its workbench when it goes. Gives True if the case is then to be taken in to the patients."""

    BINDINGS = [
        Binding("e", "export", "Export", tooltip="Export the shell, the mould and the report", id="export"),
        Binding("s,ctrl+s", "save", show=False, id="save"),
        Binding("u,ctrl+z", "undo", "Undo", tooltip="Undo", id="undo"),
        Binding("r,ctrl+y", "redo", show=False, tooltip="Redo", id="redo"),
        Binding("w", "studio", "3D", tooltip="Open the case in the 3D workspace", id="studio"),
        Binding(
            "t", "correct('style')", show=False, tooltip="Choose the style, suspension or liner", id="style"
        ),
        Binding("l", "correct('landmarks')", show=False, tooltip="Move the landmarks", id="landmarks"),
        Binding("L", "correct('limb')", show=False, tooltip="Correct the side, level or scan", id="limb"),
        Binding("i", "patient", show=False, tooltip="Change the patient's weight and details", id="patient"),
        Binding("c", "first", show=False, tooltip="Compare with the first proposal", id="first"),
        Binding("n", "correct('note')", show=False, tooltip="Write a note for the report", id="note"),
        Binding("p", "pdf", show=False, tooltip="Open the PDF report", id="pdf"),
        Binding("g", "preview", show=False, tooltip="Open the 3D preview", id="preview"),
        Binding("O", "folder", show=False, tooltip="Open the folder of this version's files", id="folder"),
        Binding("S", "send_out", show=False, tooltip="Send out a copy of the case", id="send_out"),
        Binding("k", "take_in", show=False, tooltip="Add this case to the patients", id="take_in"),
        Binding("o", "review", show=False, tooltip="Review another socket on this limb", id="review"),
        Binding(
            "f", "follow_up", show=False, tooltip="Compare with a later scan, and go on from it", id="later"
        ),
        Binding("escape", "close", "Close", tooltip="Close this case", id="close"),
    ]
    solid_layers = LAYERS
    tabs: list[CaseTab]

    class Behind(Message):
        """The case has changed, or a slow result is there. Any thread may post it."""

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, Workspace.Behind)

    def __init__(
        self, bench: Workbench, first: Callable[["Workspace"], Awaitable[object]] | None = None
    ) -> None:
        """`first` is a flow to begin with."""
        super().__init__(Drawing(bench.design.review))
        self.bench, self.first, self._seen = bench, first, bench.case
        self._told_outdated = bench.file.outdated
        self.background = Background(self._catch_up, sentence)
        self.tabs = [kind(self, bench, self.background) for kind in TABS]
        self.studio: Studio | None = None
        self._first_shown_at: int | None = None  # the workbench's count of changes, so that an edit ends it

    @property
    def design(self) -> sa.Design:
        return self.bench.design

    @property
    def showing_first(self) -> bool:
        return self._first_shown_at == self.bench.change_count

    @property
    def shown(self) -> sa.Design:
        """The design in the views."""
        return self.bench.first_proposal if self.showing_first else self.design

    def _catch_up(self) -> None:
        self.post_message(self.Behind())

    def on_mount(self) -> None:
        self._unsubscribe = self.bench.subscribe(self._catch_up)
        self._pause = self.set_interval(PAUSE_S, lambda: self.background.manufacture(self.bench.case))
        self.show()
        if first := self.first:
            self.begin(lambda: first(self))

    async def offer_remedies(self) -> None:
        """For a scan that has just been fitted."""
        for alert in self.bench.case.open_alerts():
            if alert.code == ALREADY_RECTIFIED:
                await offer_as_is(self, self.bench, alert)

    def on_unmount(self) -> None:
        self._unsubscribe()
        self._stop_others()
        with suppress(sa.OutputError):  # there is no screen left to ask on
            self.bench.close()

    def _stop_others(self) -> None:
        self.background.clear()
        if self.studio:
            self.studio.stop()
            self.studio = None

    def on_workspace_behind(self) -> None:
        before, case = self._seen, self.bench.case
        if before.frozen and case.parent == before.number and case.number not in before.record.versions:
            self.tell(
                f"Version {before.number} was made or tried, so it stays. This is version {case.number}."
            )
        self._seen = case
        outdated = self.bench.file.outdated
        if self._told_outdated and not outdated:  # an undo or an export has brought them back
            self.app.clear_notifications()
        for each in outdated:
            if each not in self._told_outdated:
                self.notify(printable(each.described()), severity="warning", timeout=READING_S, markup=False)
        self._told_outdated = outdated
        self.show()

    def on_resize(self) -> None:
        self._catch_up()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "take_in" or not self.bench.file.place

    def show(self) -> None:
        case, shown, tab, solid = self.bench.case, self.shown, self.tabs[self.tab_index], self.views.solid
        if not (drawing := tab.drawing(shown)).looks_like(self.views.drawing):
            self.views.show(drawing)
        tab.show()
        built = self.background.manufacture(case, start=solid.showing == "shell")
        self._pause.reset()
        if solid.showing == "shell":
            solid.shell = (built.value and built.value.shell) or ("No shell" if built.done else "Building…")
            solid.redraw()
        flags = [flag for flag in self.background.flags(case) if flag.key not in case.acknowledged]
        about = "a copy" if shown.as_is else shown.template.short_title
        wide, place = self.app.size.width >= ABOUT_FROM_CELLS, self.bench.file.place
        self.set_title(shown.limb, about * wide, flags, self._state(built), place.patient if place else "")
        notice, words = self.query_one("#notice", Static), self._notice()
        if (bool(words), words) != (notice.display, notice.content):
            notice.display = bool(words)
            notice.update(words)

    def _state(self, built: Task) -> Text:
        """The version, and whether it is saved. Once the shell is `built`, every flag is counted."""
        bench, case = self.bench, self.bench.case
        version = f"v{case.number}" + (f" {case.code}" if case.record.released == case.number else "")
        saved = Text("Saved" if bench.saved else "Saving", "dim")
        if bench.locked_by or (bench.save_problem and not bench.saved):
            saved = Text(" Read only " if bench.locked_by else " Not saved ", SEVERITY["alert"])
        checking = "checking… " if not built.done else "not checked " * bool(built.error)
        return Text.assemble((checking, "dim"), (version, "bold"), "  ", saved)

    def _notice(self) -> str:
        if who := self.bench.locked_by:
            return printable(
                f"This case is open for {who}. You can look at it, and change it once they close it."
            )
        first = "FIRST PROPOSAL (c returns)" * self.showing_first
        return printable(self.bench.save_problem) or first or printable(self.bench.file.stale_reports)

    def action_tab(self, index: int) -> None:
        if index < len(self.tabs) and (view := self.tabs[index].view) != self.tabs[self.tab_index].view:
            pane, self.views.solid.showing = view
            self.views.choose(getattr(self.views, pane))
            self.views.solid.redraw()
        flag = self.focused.flag if isinstance(self.focused, Flags) else None
        super().action_tab(index)
        if flag and isinstance(self.tab, EditTab):  # straight to the row that would mend it
            self.tab.table.choose(flag.subject)

    def action_undo(self) -> None:
        self.attempt(self.bench.undo if self.bench.can_undo else lambda: self.tell("Nothing to undo."))

    def action_redo(self) -> None:
        self.attempt(self.bench.redo if self.bench.can_redo else lambda: self.tell("Nothing to redo."))

    def action_first(self) -> None:
        self._first_shown_at = None if self.showing_first else self.bench.change_count
        self.show()

    @flow
    async def action_correct(self, what: str) -> None:
        await self.ask(getattr(Corrections(self, self.bench), what)())

    @flow
    async def action_patient(self) -> None:
        await self.ask(Corrections(self, self.bench).patient("weight_kg"))

    @flow
    async def action_export(self) -> None:
        await files.export(self, self.bench, self.background.manufacture(self.bench.case, start=False).value)

    @flow
    async def action_folder(self) -> None:
        if not self.bench.results_folder.is_dir():
            return self.tell("This version has no files yet. e exports them.")
        await files.show_folder(self, self.bench.results_folder)

    @flow
    async def action_save(self) -> None:
        await self.run_job("Saving", lambda progress: self.bench.save(), writes=True)
        self.tell("Every change is saved as you make it.")

    @flow
    async def action_send_out(self) -> None:
        file, limb = self.bench.file, self.design.limb
        name = file.place.patient if file.place else file.path.stem
        await files.send_out(self, f"{name} {limb.side} {limb.level.name}", self.bench.send_out)

    @flow
    async def action_take_in(self) -> None:
        if await self.may_leave():
            self.dismiss(True)

    @flow
    async def action_pdf(self) -> None:
        case = self.bench.case
        await self.open_outside(
            "report.pdf", lambda path: sa.write_report(case, path, letterhead=sa.Letterhead.saved())
        )

    @flow
    async def action_preview(self) -> None:
        await self.open_outside("preview.glb", lambda path: write_file(path, preview_glb(self.design)))

    @flow
    async def action_studio(self) -> None:
        def start() -> None:
            from socketassist.studio.server import Studio  # a web server is slow to import
            from socketassist.studio.session import Session

            self.studio = Studio(Session(self.bench), 0)

        if not self.studio:
            await self.run_job("Starting the 3D workspace", lambda progress: start(), writes=True)
        if self.studio and self.studio.open_browser():
            self.tell("The case is open in your browser too. Each follows the other.")
        elif self.studio:
            await self.ask(
                Ask("3D workspace", f"Open this in a browser on this computer:\n{self.studio.address}")
            )

    @flow
    async def action_review(self) -> None:
        design = self.design
        await review_on(self, design.limb, design.template, design.interface)

    @flow
    async def action_follow_up(self) -> None:
        await follow_up(self, self.bench)

    async def may_leave(self) -> bool:
        """It asks only if the case's own file can't be written."""
        bench = self.bench
        try:
            if not bench.saved:
                await self.run_job("Saving", lambda progress: bench.save(), writes=True)
        except sa.SocketAssistError as error:
            text = f"{sentence(error)}\n\nIf you close it, the work is kept on this computer for later."
            if await self.ask(Ask("Not saved yet", text, stay="Stay", close="Close it")) != "close":
                return False
        try:
            bench.close()
        except sa.OutputError:
            text = "It can't be kept on this computer either. Stay, and free some room or send it out with S."
            if await self.ask(Ask("Lose the changes?", text, stay="Stay", lose="Lose them")) != "lose":
                return False
            bench.close(discard=True)
        self._stop_others()
        return True

    @flow
    async def action_close(self) -> None:
        if await self.may_leave():
            self.dismiss(False)
