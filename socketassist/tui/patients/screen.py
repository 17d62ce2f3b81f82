"""A patient's page: their details, and their limbs side by side."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalScroll
from textual.widgets import Footer, OptionList, Static

import socketassist as sa
from socketassist.case.storage import SUFFIX, results_folder_of
from socketassist.core.errors import printable
from socketassist.core.level import lower_first
from socketassist.core.progress import Progress
from socketassist.forms.form import Texts
from socketassist.forms.intake import patient_form, patient_from
from socketassist.forms.visit import REVIEW
from socketassist.patients.details import change_details
from socketassist.patients.folder import LimbPlace, Patients
from socketassist.patients.records import PatientRecord
from socketassist.patients.removing import removal_question, remove_patient
from socketassist.patients.taking_in import take_in_leftovers
from socketassist.patients.waiting_scans import drop_scan
from socketassist.tui.opening.fitting import ask_and_fit, pick_scan
from socketassist.tui.opening.measuring import ask_and_make
from socketassist.tui.patients.choosing import take_in_case
from socketassist.tui.patients.limb import LimbPanel
from socketassist.tui.widgets.dialogs import Ask, plain, sentence
from socketassist.tui.widgets.form import FormScreen
from socketassist.tui.widgets.page import Page, dropped_file, flow
from socketassist.tui.widgets.picker import Picker
from socketassist.tui.workspace.files import send_out, show_folder
from socketassist.tui.workspace.later_scan import follow_up
from socketassist.tui.workspace.screen import Workspace
from socketassist.workbench.named_version import open_named
from socketassist.workbench.new_measures import NewMeasures
from socketassist.workbench.new_scan import NewScan
from socketassist.workbench.workbench import Workbench

NEED_A_CASE = ("later", "send_out", "folder", "printed", "review")


class PatientPage(Page):
    """Its keys act on the limb that has the focus. It reads the record again after each of them."""

    BINDINGS = [
        Binding("a", "add", "Add a scan", tooltip="Add a scan", id="add_scan"),
        Binding("m", "measure", "Measures", tooltip="Add a limb from measures alone", id="add_measures"),
        Binding("f", "later", "Later scan", tooltip="Add a later scan of this limb", id="later_scan"),
        Binding("i", "details", "Details", tooltip="Change the patient's details", id="details"),
        Binding("p", "printed", show=False, tooltip="Mark the shell as printed, or undo that", id="printed"),
        Binding("d", "review", show=False, tooltip="Set the date of the review", id="review_date"),
        Binding("O", "folder", show=False, tooltip="Open the folder of this limb's files", id="files"),
        Binding("k", "take_in", show=False, tooltip="Take in a case file", id="take_in_file"),
        Binding("S", "send_out", show=False, tooltip="Send out a copy of this limb's case", id="send_limb"),
        Binding("x,delete", "discard", show=False, tooltip="Remove the scan that waits", id="discard_scan"),
        Binding("X", "remove", show=False, tooltip="Remove this patient", id="remove_patient"),
        Binding("left", "app.focus_previous", show=False, priority=True),
        Binding("right", "app.focus_next", show=False, priority=True),
        Binding("escape", "dismiss", "Patients", id="patients"),
    ]

    def __init__(
        self,
        patients: Patients,
        patient: str,
        limb: str = "",
        first: Callable[["PatientPage"], Awaitable[object]] | None = None,
    ) -> None:
        """`first` is a flow to begin with."""
        super().__init__()
        self.patients, self.record, self.limb, self.first = patients, patients.patient(patient), limb, first

    def compose(self) -> ComposeResult:
        yield from (plain("", classes="title"), plain("", id="details"), plain("", id="notice"))
        yield HorizontalScroll(id="limbs", can_focus=False)
        yield Footer(compact=True)

    async def on_mount(self) -> None:
        await self._show()
        if first := self.first:
            self.begin(lambda: first(self))

    async def after_flow(self) -> None:
        if self.is_active:
            notice, before = self.query_one("#notice", Static), self.record
            try:
                self.record, notice.display = self.patients.patient(before.id), False
            except sa.SocketAssistError as error:
                notice.display = True
                notice.update(printable(sentence(error)))
            if self.record != before:
                await self._show()

    async def _show(self) -> None:
        record, limbs = self.record, self.query_one("#limbs")
        self.limb = chosen = self.limb if self.limb in record.limbs else next(iter(record.limbs), "")
        name = printable(record.details.name) or "(no name)"
        self.query_one(".title", Static).update(Text.assemble(record.id, "  ", (name, "bold")))
        self.query_one("#details", Static).update(_details(record))
        panels = [
            LimbPanel(record, limb, self.patients.stale_reports(LimbPlace(record.id, limb)))
            for limb in record.limbs
        ]
        empty = OptionList(
            Text("▸ Add a scan", "bold"),
            Text("▸ Take in a case file"),
            Text("▸ Start from measures"),
            id="first",
            compact=True,
        )
        self.set_focus(None)
        await limbs.remove_children()
        await limbs.mount_all(panels or [empty])
        self.set_focus(next((each.query_one(OptionList) for each in panels if each.limb == chosen), empty))
        self.refresh_bindings()

    def on_descendant_focus(self) -> None:
        if self.focused and isinstance(panel := self.focused.parent, LimbPanel):
            self.limb = panel.limb
            self.refresh_bindings()

    @property
    def place(self) -> LimbPlace:
        """Of the limb that has the focus."""
        return LimbPlace(self.record.id, self.limb)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        entry = self.record.limbs.get(self.limb)
        if action == "discard":
            return bool(entry and entry.scan)
        return action not in NEED_A_CASE or bool(entry and entry.summary)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if not isinstance(panel := event.option_list.parent, LimbPanel):
            return (self.action_add, self.action_take_in, self.action_measure)[event.option_index]()
        self.limb, version = panel.limb, panel.version_at(event.option_index)
        self.begin(self._resume if version is None else lambda: self._open(version))

    def on_paste(self, event: events.Paste) -> None:
        if path := dropped_file(event.text):
            (self.action_take_in if path.suffix.lower() == SUFFIX else self.action_add)(path)

    async def _open(
        self, version: int = 0, first: Callable[[Workspace], Awaitable[object]] | None = None
    ) -> None:
        place, shown = self.place, self.record.limb(self.limb).summary

        def job(progress: Progress) -> Workbench:
            take_in_leftovers(self.patients)  # work that couldn't be saved when its case was closed
            return open_named(self.patients, place, shown, version)

        await self.ask(Workspace(await self.run_job("Opening the case", job, writes=True), first))

    async def _resume(self) -> None:
        if self.record.limb(self.limb).measures_wait:
            return await self._measure(NewMeasures(self.patients, self.place))
        await self._design(
            await self.run_job("Reading the scan", lambda _: NewScan(self.patients, self.place))
        )

    async def _design(self, new: NewScan) -> None:
        self.limb = new.place.limb
        if new.is_later:
            return await self._open(first=lambda workspace: follow_up(workspace, workspace.bench, new))
        await self.ask(Workspace(await ask_and_fit(self, new, new.fit), Workspace.offer_remedies))

    async def _measure(self, new: NewMeasures) -> None:
        self.limb = new.place.limb
        await self.ask(Workspace(await ask_and_make(self, new), Workspace.offer_remedies))

    async def fit_at_once(self, new: NewScan) -> None:
        """For a scan that needs no form."""
        await self.ask(Workspace(await self.run_job("Finding the anatomy", new.fit, writes=True)))

    async def add_scan(self, scan: sa.Scan) -> None:
        """Keep it, as a new limb's or a later one of a limb that they have, and go on to its design."""
        known = {
            limb: entry.title for limb, entry in self.record.limbs.items() if entry.summary and not entry.scan
        }
        limb, text = None, "A later scan of a limb goes on with its design and its history."
        if known and not (
            limb := await self.ask(Ask("Which limb is it?", text, **known, new="Another limb"))
        ):
            return
        limb = limb if limb in known else None
        await self._design(
            await self.run_job(
                "Keeping the scan",
                lambda _: NewScan.add(self.patients, self.record.id, scan, limb),
                writes=True,
            )
        )

    @flow
    async def action_add(self, path: Path | None = None) -> None:
        await self.add_scan(await pick_scan(self, "Choose the scan", path))

    @flow
    async def action_measure(self) -> None:
        await self._measure(NewMeasures.add(self.patients, self.record.id))

    @flow
    async def action_later(self) -> None:
        await self._open(first=lambda workspace: follow_up(workspace, workspace.bench))

    @flow
    async def action_discard(self) -> None:
        place, text = self.place, "It hasn't been fitted. The file that it was read from is left as it is."
        question = "Remove the scan that waits?"
        if self.record.limb(self.limb).measures_wait:
            question, text = "Remove this limb?", "What has been typed for it is lost."
        await self.confirm(question, text, "Remove it", "Keep it")
        await self.run_job("Removing the scan", lambda _: drop_scan(self.patients, place), writes=True)

    @flow
    async def action_details(self) -> None:
        patients, patient = self.patients, self.record.id
        form = patient_form(patients.patient(patient).details_today)

        def job(texts: Texts, progress: Progress) -> None:
            changed = {name: texts[name] for name in form.changes(texts)}
            change_details(
                patients, patient, patient_from(changed, patients.patient(patient).details_today), progress
            )

        form = replace(form, about="They reach every limb. An empty field clears its detail.")
        await self.ask(
            FormScreen(form, lambda texts: self.run_job("Changing", partial(job, texts), writes=True))
        )

    @flow
    async def action_printed(self) -> None:
        shown, now = (each.limb(self.limb) for each in (self.record, self.patients.patient(self.record.id)))
        if shown.summary != now.summary:
            raise sa.InputError("this limb's case has changed meanwhile. Check it, and try that again.")
        self.patients.mark_printed(self.place, shown.waiting != "fitting")

    @flow
    async def action_review(self) -> None:
        place, entry = self.place, self.record.limb(self.limb)
        if not self.record.review_date(self.limb):
            return self.tell("A review follows an accepted socket. Accept a version first.")
        form = REVIEW.showing({"review": entry.review})
        await self.ask(
            FormScreen(form, lambda texts: self.patients.set_review(place, form.read(texts)["review"]))
        )

    @flow
    async def action_folder(self) -> None:
        summary = self.record.limb(self.limb).summary
        if not (
            summary
            and (folder := results_folder_of(self.patients.case_path(self.place), summary.version)).is_dir()
        ):
            return self.tell("This version has no files yet. Open it, and export them.")
        await show_folder(self, folder)

    @flow
    async def action_take_in(self, path: Path | None = None) -> None:
        if path := path or await self.ask(Picker("Choose a case to take in", [SUFFIX])):
            case = await self.run_job("Reading the case", lambda progress: sa.load_case(path))
            self.limb = (await take_in_case(self, self.patients, case, self.record.id)).limb

    @flow
    async def action_send_out(self) -> None:
        path, name = (
            self.patients.case_path(self.place),
            f"{self.record.id} {self.record.limb(self.limb).title.lower()}",
        )
        await send_out(self, name, lambda to: sa.save_case(sa.load_case(path).without_release(), to))

    @flow
    async def action_remove(self) -> None:
        record = self.patients.patient(self.record.id)
        await self.confirm("Remove this patient?", removal_question(record), "Erase them", "Keep them")
        await self.run_job("Erasing", lambda progress: remove_patient(self.patients, record.id), writes=True)
        self.tell(f"Erased {record.name} ({record.id}).")
        self.dismiss()


def _details(record: PatientRecord) -> str:
    form = patient_form(record.details_today)
    given = [
        f"{each.label} {lower_first(each.choices.get(text, text))} {each.unit}".strip()
        for each in form.fields
        if each.name != "name" and (text := form.texts[each.name])
    ]
    return "   ".join(given) or "No details yet. i adds them."
