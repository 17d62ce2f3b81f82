"""The workspace: a design in its views, beside what can be changed about it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.timer import Timer
from textual.widgets import DataTable, Footer, OptionList, Static, TabbedContent, TabPane

import socketassist as sa
from socketassist.core.errors import printable
from socketassist.core.progress import Progress
from socketassist.geometry.grid import grid_mesh
from socketassist.output.pictures.views import Scene
from socketassist.output.results.files import DESIGN_FILES
from socketassist.output.results.previews import preview_glb
from socketassist.tui.editing import forms
from socketassist.tui.editing.controls import ControlTable
from socketassist.tui.editing.history import History
from socketassist.tui.opening.marking import Marking
from socketassist.tui.reviewing.screens import LATER, SOCKETS, compare_with, review_on
from socketassist.tui.viewing import panels
from socketassist.tui.viewing.panes import Views
from socketassist.tui.viewing.screen import Viewing
from socketassist.tui.widgets.dialogs import Ask, Field, Form, plain
from socketassist.workbench import recovery as store

SPARE_DELAY_S = 0.4


class Workspace(Viewing):
    BINDINGS = [
        Binding("e", "export", "Export", tooltip="Export the shell, the mould and the report", id="export"),
        Binding("s,ctrl+s", "save", "Save", tooltip="Save the case", id="save"),
        Binding("u,ctrl+z", "step(True)", "Undo", tooltip="Undo", id="undo"),
        Binding("r,ctrl+y", "step(False)", show=False, tooltip="Redo", id="redo"),
        Binding("t", "style", "Style", tooltip="Choose or blend templates, or set the liner", id="style"),
        Binding("l", "landmarks", "Landmarks", tooltip="Review and move the landmarks", id="landmarks"),
        Binding("m", "move", show=False, tooltip="Move or resize this zone", id="move"),
        Binding("a", "patch", show=False, tooltip="Add a carve or a relief", id="patch"),
        Binding("delete,x", "reset", show=False, tooltip="Take back the edits to this row", id="reset"),
        Binding("c", "first", show=False, tooltip="Compare with the first proposal", id="first"),
        Binding("n", "note", show=False, tooltip="Write a note for the report", id="note"),
        Binding("p", "pdf", show=False, tooltip="Open the PDF report", id="pdf"),
        Binding("g", "preview", show=False, tooltip="Open the 3D preview", id="preview"),
        Binding("S", "save(True)", show=False, tooltip="Save the case under another name", id="save_as"),
        Binding("k", "library", show=False, tooltip="Add this case to the clinic's library", id="library"),
        Binding("o", "review", show=False, tooltip="Review another socket on this limb", id="review"),
        Binding(
            "f", "follow_up", show=False, tooltip="Compare with a later scan, or carry over", id="follow_up"
        ),
        Binding("escape", "close", show=False, tooltip="Close this case", id="close"),
    ]
    AUTO_FOCUS = "ControlTable"
    holds_case = True

    def __init__(self, history: History, source: Path | None = None) -> None:
        super().__init__()
        self.history, self.views, self.table = (
            history,
            Views(Scene(history.case.design.review)),
            ControlTable(),
        )
        named = history.path or source or Path(history.spare.name if history.spare else "synthetic-demo")
        self.stem, self.showing_first = named.resolve().with_suffix(""), False
        self.spare = history.spare = history.spare or store.RecoveryFile.new(self.stem.name)
        self._first: sa.Design | None = None
        self._spare: Timer | None = None

    @property
    def design(self) -> sa.Design:
        return self.history.case.design

    @property
    def first(self) -> sa.Design:
        if self._first is None or self._first.plan is not self.design.plan:
            self._first = self.design.with_edits(sa.Edits()) if self.design.edits else self.design
        return self._first

    def compose(self) -> ComposeResult:
        yield plain("", classes="title")
        with Horizontal():
            yield self.views
            with TabbedContent(id="side"):
                yield TabPane("1 Edit", self.table, plain("", id="about"), Static(id="digest"), id="edit")
                yield TabPane(
                    "2 Flags",
                    panels.Flags(compact=True),
                    plain("Enter or click: acknowledge it", classes="faint"),
                    id="flags",
                )
                yield TabPane("3 Measures", VerticalScroll(Static(id="measures")), id="sizes")
                yield TabPane(
                    "4 Similar",
                    plain("", id="modes", classes="lead"),
                    OptionList(id="similar", compact=True),
                    panels.PastSocket("Its socket"),
                    id="others",
                )
        yield Footer(compact=True, show_command_palette=self.app.size.width > 90)

    def on_mount(self) -> None:
        self.show()

    def on_unmount(self) -> None:
        self.spare.release()

    def on_resize(self) -> None:
        self.table.show(self.design)

    @on(TabbedContent.TabActivated)
    def show_side(self) -> None:
        """Only the tab in view is drawn."""
        case, tab = self.history.case, self.query_one(TabbedContent).active
        if tab == "edit":
            self.query_one("#digest", Static).update(panels.digest(self.design.flags), layout=False)
        elif tab == "flags":
            self.query_one(panels.Flags).show(self.design.flags, case.acknowledged)
        elif tab == "sizes":
            self.query_one("#measures", Static).update(panels.measures(self.design.review, self.first.review))
        elif tab == "others":
            self.query_one("#modes", Static).update(
                "\n".join(f"{mode.words}." for mode in self.design.limb.modes if " than " in mode.words)
            )
            self.query_one("#similar", OptionList).set_options(panels.similar(self.design)).highlighted = 0

    def show(self) -> None:
        shown = self.first if self.showing_first else self.design
        self.views.show(Scene(shown.review))
        self.table.show(self.design)
        self.show_side()
        state = (
            "FIRST PROPOSAL (c returns)"
            if self.showing_first
            else shown.template.name + ", unsaved" * self.history.unsaved
        )
        self.set_title(shown.limb, f"{state}, volume {shown.review.sizing['volume']:+z.1f} %", shown.flags)
        if self._spare:
            self._spare.stop()
        self._spare = self.set_timer(SPARE_DELAY_S, self.history.keep_spare)

    def change(self, new: sa.Design | sa.Case | None) -> None:
        if new is not None and new is not self.history.case:
            self.history.change(new if isinstance(new, sa.Case) else replace(self.history.case, design=new))
            self.showing_first = False
            self.show()

    def edit(self, make: Callable[[], sa.Design]) -> None:
        try:
            self.change(make())
        except sa.SocketAssistError as error:
            self.tell(error)

    def fill_in(self, form: Form) -> None:
        self.app.push_screen(form, self.change)

    @on(ControlTable.Stepped)
    def step_control(self, event: ControlTable.Stepped) -> None:
        control = self.table.control
        self.edit(
            lambda: self.design.set({control.key: round(control.value + event.steps * control.step, 2)})
        )

    @on(DataTable.RowSelected)
    def type_value(self) -> None:
        self.fill_in(forms.typed(self.design, self.table.control))

    @on(DataTable.RowHighlighted)
    def explain(self) -> None:
        control = self.table.control
        self.query_one("#about", Static).update(
            printable(f"{control.about} Enter: type it. m: move. a: add."), layout=False
        )
        if (
            self.table.has_focus
            and self.table.cursor_row + bool(self.views.marked)
            and control.group == "zones"
        ):
            self.views.look_at(self.views.scene.place(control.key))

    @on(OptionList.OptionSelected, "Flags")
    def acknowledge(self) -> None:
        if flag := self.query_one(panels.Flags).flag:
            self.views.look_at(self.views.scene.flag_place(flag))
            self.table.choose(flag.subject)
            self.fill_in(forms.acknowledge(self.history.case, flag))

    @on(OptionList.OptionHighlighted, "#similar")
    def show_past(self, event: OptionList.OptionHighlighted) -> None:
        picture, precedent = self.query_one(panels.PastSocket), self.design.plan.precedent
        picture.display = bool(precedent and precedent.similar)
        if precedent and precedent.similar:
            picture.past, picture.side = precedent.similar[event.option_index], self.design.limb.side
            picture.redraw()

    def action_step(self, back: bool) -> None:
        if self.history.step(back=back):
            self.showing_first = False
            self.show()
        else:
            self.tell(f"Nothing to {'undo' if back else 'redo'}.")

    def action_first(self) -> None:
        self.showing_first = not self.showing_first
        self.show()

    @work(exclusive=True)
    async def action_style(self) -> None:
        if await self.may_propose_again():
            self.fill_in(forms.style(self.design, self.history.library))

    async def may_propose_again(self) -> bool:
        """A case doesn't name the library that it was learned from, and without it the template returns."""
        precedent = self.design.plan.precedent
        if precedent and precedent.used and not self.history.library:
            if not (values := await self.ask(forms.learned_from())):
                return False
            self.history.library = values["library"]
        return True

    def action_note(self) -> None:
        self.fill_in(forms.note(self.history.case))

    def action_patch(self) -> None:
        self.fill_in(forms.patch(self.design, None, next(iter(self.views.marked.values()), None)))

    def action_move(self) -> None:
        control = self.table.control
        if control.group == "zones":
            self.fill_in(forms.move(self.design, control.key))
        elif control.key.startswith("patch."):
            self.fill_in(forms.patch(self.design, control.key.removeprefix("patch."), None))
        else:
            self.tell("Choose a zone first.")

    def action_reset(self) -> None:
        self.edit(lambda: self.design.reset(self.table.control.key))

    @work(exclusive=True)
    async def action_landmarks(self) -> None:
        if not await self.may_propose_again():
            return
        design, limb, scan = self.design, self.design.limb, self.history.scan
        if scan is None:
            skin = limb.frame.place(grid_mesh(limb.chart.points[: limb.chart.edge.max()], open_top=True))
            scan = sa.Scan(skin.vertices, skin.faces, "mm", synthetic=limb.scan.synthetic)
        fit = partial(sa.fit_limb, scan, limb.level.name, limb.side, patient=limb.patient, model=limb.model)
        if new := await self.ask(Marking(scan, limb.level, fit, limb=limb)):
            self.edit(
                lambda: forms.proposed_again(
                    design, new, design.template, design.liner_mm, self.history.library
                )
            )

    @work(exclusive=True)
    async def action_export(self) -> None:
        try:
            folder = (
                self.stem.parent
                if self.stem.name == "design"
                else self.stem.with_name(f"{self.stem.name}-socket")
            )
            answer = await self.ask(forms.export(self.history.case, folder))
        except sa.SocketAssistError as error:
            return self.tell(error)
        if not answer:
            return
        folder, letterhead, case = answer
        self.change(case)
        if not await self.may_replace(folder / name for name in DESIGN_FILES):
            return

        def job(progress: Progress) -> dict[str, Any]:
            return sa.write_design(
                case,
                folder,
                force=True,
                opened_from=self.history.path,
                letterhead=letterhead,
                progress=progress,
            )

        if result := await self.run_job("Exporting", job, writes=True):
            if self.history.path in (None, exported := folder / f"design{store.SUFFIX}"):
                self.history.mark_saved(exported)
            self.show()
            lines = [f"The files are in {folder}.", "Print shell.stl or shell.3mf, and sign report.pdf."]
            lines += [f"\n{name} was left out: {reason}" for name, reason in result["left_out"].items()]
            lines += [
                f"\nAlert: {flag['message']}" for flag in result["flags"] if flag["severity"] == "alert"
            ]
            await self.ask(Ask("Exported", "\n".join(lines)))

    @work(exclusive=True)
    async def action_save(self, anew: bool = False) -> None:
        await self.save(anew)

    async def save(self, anew: bool = False) -> bool:
        path = self.history.path
        if anew or path is None:
            field = Field("path", "Case file", "new file", path or f"{self.stem}{store.SUFFIX}", needed=True)
            if not (values := await self.ask(Form("Save", [field], verb="Save"))):
                return False
            path = Path(str(values["path"]).removesuffix(store.SUFFIX) + store.SUFFIX)
            if not await self.may_replace([path]):
                return False
        try:
            sa.save_case(self.history.case, path)
        except sa.SocketAssistError as error:
            self.tell(error)
            return False
        self.history.mark_saved(path)
        self.show()
        self.tell(f"Saved {path.name}")
        return True

    async def may_leave(self) -> bool:
        if self.history.unsaved:
            answer = await self.ask(
                Ask(
                    "Save this case?",
                    f"{self.stem.name} has changes that aren't saved.",
                    save="Save",
                    discard="Discard",
                    stay="Stay",
                )
            )
            if not (answer == "discard" or (answer == "save" and await self.save())):
                return False
        self.history.saved = self.history.case  # so that no spare copy is written after this one is dropped
        self.history.drop_spare()
        return True

    @work(exclusive=True)
    async def action_close(self) -> None:
        if await self.may_leave():
            self.dismiss()

    @work(exclusive=True)
    async def action_pdf(self) -> None:
        await self.open_outside(
            "report.pdf",
            lambda path: sa.write_report(self.history.case, path, letterhead=sa.Letterhead.saved()),
        )

    @work(exclusive=True)
    async def action_preview(self) -> None:
        await self.open_outside("preview.glb", lambda path: path.write_bytes(preview_glb(self.design)))

    @work(exclusive=True)
    async def action_library(self) -> None:
        if values := await self.ask(forms.library(self.history.case, self.history.library)):
            path, details = (
                values.pop("path"),
                {key: value for key, value in values.items() if key != "path" and value not in (None, "")},
            )

            def add(progress: Progress) -> object:
                library = sa.Library(path, create=True)  # it may be there already, with other notes
                return library.note(library.add(self.history.case, **details), **details)

            if await self.run_job("Adding the case", add, writes=True):
                self.tell(f"The case is in {path.name}")

    @work(exclusive=True)
    async def action_review(self) -> None:
        if values := await self.ask(Form("Review another socket", SOCKETS, verb="Review")):
            await review_on(self, self.design.limb, values, self.design.template, self.design.liner_mm)

    @work(exclusive=True)
    async def action_follow_up(self) -> None:
        values = await self.ask(Form("Compare with a later scan", [LATER], verb="Compare"))
        if values and (later := await compare_with(self, self.design.limb, values, may_carry=True)):
            design = await self.run_job(
                "Carrying the design over", lambda progress: sa.carry_over(self.design, later)
            )
            if design:  # a case of its own, so that saving it can't replace the earlier one
                self.app.push_screen(
                    Workspace(
                        History(sa.Case(design, self.history.case.fabrication), library=self.history.library),
                        values["later"],
                    )
                )
