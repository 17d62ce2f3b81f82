"""The workspace: an open case in its views, beside its tabs. Every rule is the workbench's."""

from typing import TYPE_CHECKING

from textual import work
from textual.binding import Binding
from textual.message import Message

import socketassist as sa
from socketassist.formats.saving import write_file
from socketassist.output.results.previews import preview_glb
from socketassist.tui.opening.marking import Marking
from socketassist.tui.reviewing.screens import SOCKETS, follow_up, review_on
from socketassist.tui.viewing.drawing import Drawing
from socketassist.tui.viewing.flags import Flags
from socketassist.tui.viewing.panes import LAYERS
from socketassist.tui.viewing.screen import Viewing
from socketassist.tui.widgets.dialogs import Ask, sentence
from socketassist.tui.widgets.form import Form
from socketassist.tui.workspace import files, style
from socketassist.tui.workspace.edit import EditTab
from socketassist.tui.workspace.flags import ALREADY_RECTIFIED, FlagsTab, offer_as_is
from socketassist.tui.workspace.girths import GirthsTab
from socketassist.tui.workspace.load import LoadTab
from socketassist.tui.workspace.make import MakeTab
from socketassist.tui.workspace.measures import MeasuresTab
from socketassist.tui.workspace.similar import SimilarTab
from socketassist.tui.workspace.tab import CaseTab
from socketassist.tui.workspace.versions import VersionsTab
from socketassist.workbench.background import Background
from socketassist.workbench.workbench import Workbench

if TYPE_CHECKING:
    from socketassist.studio.server import Studio

TABS = (EditTab, FlagsTab, GirthsTab, LoadTab, MakeTab, VersionsTab, MeasuresTab, SimilarTab)


class Workspace(Viewing):
    """It closes its workbench when it goes."""

    BINDINGS = [
        Binding("e", "export", "Export", tooltip="Export the shell, the mould and the report", id="export"),
        Binding("s,ctrl+s", "save", "Save", tooltip="Save the case", id="save"),
        Binding("u,ctrl+z", "undo", "Undo", tooltip="Undo", id="undo"),
        Binding("r,ctrl+y", "redo", show=False, tooltip="Redo", id="redo"),
        Binding("w", "studio", "3D", tooltip="Open the case in the 3D workspace", id="studio"),
        Binding(
            "t", "style", show=False, tooltip="Choose the style, the suspension or the liner", id="style"
        ),
        Binding("l", "landmarks", show=False, tooltip="Review and move the landmarks", id="landmarks"),
        Binding("i", "patient", show=False, tooltip="Give the patient's weight and details", id="patient"),
        Binding("c", "first", show=False, tooltip="Compare with the first proposal", id="first"),
        Binding("n", "note", show=False, tooltip="Write a note for the report", id="note"),
        Binding("p", "pdf", show=False, tooltip="Open the PDF report", id="pdf"),
        Binding("g", "preview", show=False, tooltip="Open the 3D preview", id="preview"),
        Binding("S", "save(True)", show=False, tooltip="Save the case under another name", id="save_as"),
        Binding("k", "library", show=False, tooltip="Add this case to the clinic's library", id="library"),
        Binding("o", "review", show=False, tooltip="Review another socket on this limb", id="review"),
        Binding(
            "f", "follow_up", show=False, tooltip="Compare with a later scan, and go on from it", id="later"
        ),
        Binding("escape", "close", show=False, tooltip="Close this case", id="close"),
    ]
    holds_case, solid_layers = True, LAYERS
    tabs: list[CaseTab]

    class Behind(Message):
        """The case has changed, or a slow result is there. Any thread may post it."""

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, Workspace.Behind)

    def __init__(self, bench: Workbench, *, is_new: bool = False) -> None:
        super().__init__(Drawing(bench.design.review))
        self.bench, self.is_new = bench, is_new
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
        self.show()
        for alert in self.bench.case.open_alerts():
            if self.is_new and alert.code == ALREADY_RECTIFIED:
                self.run_worker(offer_as_is(self, self.bench, alert))

    def on_unmount(self) -> None:
        self._unsubscribe()
        self._stop_others()
        self.bench.close()

    def _stop_others(self) -> None:
        self.background.clear()
        if self.studio:
            self.studio.stop()
            self.studio = None

    def on_workspace_behind(self) -> None:
        self.show()

    def show(self) -> None:
        case, shown, tab, solid = self.bench.case, self.shown, self.tabs[self.tab_index], self.views.solid
        if not (drawing := tab.drawing(shown)).looks_like(self.views.drawing):
            self.views.show(drawing)
        tab.show()
        if solid.showing == "shell":
            built = self.background.manufacture(case)
            solid.shell = (built.value and built.value.shell) or ("No shell" if built.done else "Building…")
            solid.redraw()
        state = [shown.template.name, *[f"version {case.number}"] * bool(case.others)]
        state += [f"volume {shown.review.sizing['volume']:+z.1f} %", *["unsaved"] * self.bench.unsaved]
        flags = [flag for flag in self.background.flags(case) if flag.key not in case.acknowledged]
        self.set_title(
            shown.limb, "FIRST PROPOSAL (c returns)" if self.showing_first else ", ".join(state), flags
        )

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
        if not self.bench.undo():
            self.tell("Nothing to undo.")

    def action_redo(self) -> None:
        if not self.bench.redo():
            self.tell("Nothing to redo.")

    def action_first(self) -> None:
        self._first_shown_at = None if self.showing_first else self.bench.change_count
        self.show()

    def action_note(self) -> None:
        self.app.push_screen(style.note_form(self.bench))

    def action_patient(self) -> None:
        self.app.push_screen(style.patient_form(self.bench))

    @work(exclusive=True)
    async def action_style(self) -> None:
        if await style.may_propose_again(self, self.bench):
            await self.ask(style.style_form(self.bench))

    @work(exclusive=True)
    async def action_landmarks(self) -> None:
        if await style.may_propose_again(self, self.bench):
            await self.ask(Marking.of(self.bench))

    @work(exclusive=True)
    async def action_export(self) -> None:
        await files.export(self, self.bench)

    @work(exclusive=True)
    async def action_save(self, anew: bool = False) -> None:
        await files.save(self, self.bench, anew=anew)

    @work(exclusive=True)
    async def action_library(self) -> None:
        await files.add_to_library(self, self.bench)

    @work(exclusive=True)
    async def action_pdf(self) -> None:
        case = self.bench.case
        await self.open_outside(
            "report.pdf", lambda path: sa.write_report(case, path, letterhead=sa.Letterhead.saved())
        )

    @work(exclusive=True)
    async def action_preview(self) -> None:
        await self.open_outside("preview.glb", lambda path: write_file(path, preview_glb(self.design)))

    @work(exclusive=True)
    async def action_studio(self) -> None:
        def start() -> None:
            from socketassist.studio.server import serve  # a web server is slow to import

            self.studio = serve(self.bench)

        if not self.studio:
            await self.run_job("Starting the 3D workspace", lambda progress: start(), writes=True)
        if self.studio and self.studio.open_browser():
            self.tell("The case is open in your browser too. Each follows the other.")
        elif self.studio:
            await self.ask(
                Ask("3D workspace", f"Open this in a browser on this computer:\n{self.studio.address}")
            )

    @work(exclusive=True)
    async def action_review(self) -> None:
        design = self.design
        if values := await self.ask(Form("Review another socket", SOCKETS, verb="Review")):
            await review_on(self, design.limb, values, design.template, design.liner_mm)

    @work(exclusive=True)
    async def action_follow_up(self) -> None:
        if later := await follow_up(self, self.bench):
            await self.run_job(
                "Carrying the design over", lambda _: self.bench.continue_with(later), writes=True
            )

    async def may_leave(self) -> bool:
        if self.bench.unsaved:
            text = f"{self.bench.name} has changes that aren't saved."
            answer = await self.ask(Ask("Save this case?", text, save="Save", discard="Discard", stay="Stay"))
            if not (answer == "discard" or (answer == "save" and await files.save(self, self.bench))):
                return False
        self._stop_others()
        self.bench.close(discard=True)
        return True

    @work(exclusive=True)
    async def action_close(self) -> None:
        if await self.may_leave():
            self.dismiss()
