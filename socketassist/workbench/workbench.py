"""`Workbench`: an open case, and the rules for changing, undoing, saving and exporting it."""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from socketassist.case.case import Case
from socketassist.case.definitive import make_definitive
from socketassist.case.manufacture import Manufacture
from socketassist.case.overwriting import is_current_release
from socketassist.case.revision import Revision
from socketassist.case.storage import results_folder_of, save_case
from socketassist.case.undoing import reverted
from socketassist.core.edits import Edits
from socketassist.core.errors import InputError, OutputError
from socketassist.core.patient import Patient
from socketassist.core.progress import Progress, silent
from socketassist.core.scan import Scan
from socketassist.design.proposal import Design
from socketassist.fitting.kept_scan import skin_as_scan
from socketassist.fitting.refit import record_of
from socketassist.formats.files import StrPath
from socketassist.output.letterhead import Letterhead
from socketassist.output.results.files import design_files, write_beside_case
from socketassist.output.results.order import ORDER_FILE
from socketassist.patients.details import with_details
from socketassist.patients.folder import Patients
from socketassist.workbench.autosave import Autosave
from socketassist.workbench.case_file import CaseFile
from socketassist.workbench.undo_stack import Line, UndoState, pushed

MISSED_DETAILS = "The patient's details have been changed elsewhere. This case takes them before any export."


class Workbench:
    """An open case. The terminal UI and the 3D workspace are views of one, and may share it.

    Any thread may call it. A change that raises leaves the case as it was, and every other is saved as it is
    made. While another program has the case open, it can be looked at, and each change is refused.
    """

    def __init__(self, file: CaseFile, case: Case | None = None) -> None:
        """`case` is what the file holds, where that is at hand."""
        self.file, self.locked_by = file, ""
        self.change_count = 0  # rises with every change, for views to tell whether they are behind
        with suppress(InputError):
            self._take_lock()
        try:
            self._state = self._saved = UndoState(file.holding(case) if case else file.read())
        except BaseException:
            file.lock.release()
            raise
        self._details = self._details_saved = file.details()
        self._past: list[UndoState] = []
        self._future: list[UndoState] = []
        self._gesture, self._closed = "", False
        self._first: Design | None = None
        self._listeners: list[Callable[[], None]] = []
        self._lock = threading.RLock()
        self._autosave = Autosave(self._write, self._announce)

    @classmethod
    def open(cls, path: StrPath, patients: Patients | None = None) -> "Workbench":
        """Open a case where it is: in the patients' folder, or anywhere else."""
        return cls(CaseFile(Path(path), patients))

    @property
    def case(self) -> Case:
        """As it is now."""
        return self._state.case

    @property
    def design(self) -> Design:
        """The open version's design."""
        return self.case.design

    @property
    def line(self) -> Line:
        """The points of a line that has been drawn or traced over the scan, and not yet used."""
        return self._state.line

    @property
    def scan(self) -> Scan:
        """The open version's. For a limb from measures it is the estimated skin, which can be marked.

        Multiply it, and the `marks`, by `design.limb.scan.mm_per_unit` to overlay it.
        """
        kept = record_of(self.design.limb).scan
        return kept.value.scan if kept else skin_as_scan(self.design.limb)

    @property
    def marks(self) -> Mapping[str, Any]:
        """The landmarks that the user has marked and the socket uses, in the scan's own units."""
        return record_of(self.design.limb).marks

    @property
    def first_proposal(self) -> Design:
        """The design without its edits."""
        design = self.design
        if self._first is None or self._first.plan is not design.plan:
            self._first = design.with_edits(Edits()) if design.edits else design
        return self._first

    def subscribe(self, listener: Callable[[], None]) -> Callable[[], None]:
        """Call `listener` after each change and each save, on any thread. Returns the way to stop that."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def apply(self, change: Callable[[Case], Case], gesture: str = "") -> None:
        """Change the case, as a step that can be undone: `apply(lambda case: case.acknowledge(flag))`.

        Changes in a row with the same `gesture`, such as one drag of a slider, are one step.
        """
        self._step(lambda state: replace(state, case=change(state.case)), gesture)

    def apply_slowly(self, change: Callable[[Case], Case], progress: Progress, **others: Any) -> None:
        """The same for long work, which blocks no other thread. `progress` can cancel it to the very end."""
        self._check_may_change()
        before = self.case
        after = change(before)
        progress("Finishing", 1.0)

        def unless_overtaken(state: UndoState) -> UndoState:
            if state.case is not before:
                raise InputError("the case was changed meanwhile. Try that again.", code="overtaken")
            return replace(state, case=after, **others)

        self._step(unless_overtaken)

    def edit(self, change: Callable[[Design], Design], gesture: str = "", *, uses_line: bool = False) -> None:
        """Change the design: `edit(lambda design: design.set({"volume": -2}))`.

        Undo brings a used line back.
        """

        def edited(state: UndoState) -> UndoState:
            case = state.case.with_design(change(state.case.design))
            return replace(state, case=case, line=() if uses_line else state.line)

        self._step(edited, gesture)

    def draw(self, points: Sequence[Sequence[float]], gesture: str = "") -> None:
        """Keep a line until it is used, as a step that can be undone. No points clear it."""
        self._step(lambda state: replace(state, line=tuple(tuple(map(float, p)) for p in points)), gesture)

    def set_fabrication(self, **settings: Any) -> None:
        """Change fabrication settings. None puts the usual value back."""
        self.apply(lambda case: case.with_fabrication(case.fabrication.changed(**settings).self_contained()))

    def correct(self, progress: Progress = silent, **inputs: Any) -> None:
        """`Case.correct`. A `patient`'s details also reach their record and their other limbs."""
        self._check_details_current(progress)
        before = self.case.patient
        details = self.file.details_after(before, inputs.get("patient") or before, self._state.details)
        self.apply_slowly(
            lambda case: self.file.corrected(case, progress, **inputs),
            progress,
            details=details or self._state.details,
        )

    def make_definitive(self, progress: Progress = silent, **choices: Any) -> None:
        """`make_definitive`. The weight and the activity also reach the patient's record."""
        self._check_details_current(progress)
        before, given = self.case.patient, {key: value for key, value in choices.items() if key != "material"}
        details = self.file.details_after(before, before.updated(Patient(**given)), self._state.details)
        self.apply_slowly(
            lambda case: make_definitive(case, **choices), progress, details=details or self._state.details
        )

    def mark(self, marks_mm: Mapping[str, Sequence[float] | None], progress: Progress = silent) -> None:
        """Put landmarks at points over the design, or take their marks away with None, and fit again."""
        scale = self.design.limb.scan.mm_per_unit
        moved = {name: None if at is None else np.asarray(at, float) / scale for name, at in marks_mm.items()}
        self.correct(
            progress, landmarks={n: at for n, at in {**self.marks, **moved}.items() if at is not None}
        )

    def propose_balance(self, load_case: str | None = None, progress: Progress = silent) -> Revision:
        """Changes that take load off the bones, for `revise` to take or leave. None may help."""
        from socketassist.case.balancing import propose_balance  # its solvers are slow to import

        return propose_balance(self.case, load_case, progress)

    def revise(self, revision: Revision, take: Collection[str] = (), leave: Collection[str] = ()) -> None:
        """Make a revision's changes, or Balance's.

        They must be of the design and the fittings as they are now.
        """

        def revised(case: Case) -> Case:
            if (case.design, case.visits) != (revision.case.design, revision.case.visits):
                raise InputError("the case was changed meanwhile. Read the changes again.", code="overtaken")
            return replace(revision, case=case).apply(take, leave)

        self.apply(revised)

    def open_version(self, number: int) -> None:
        """Look at another version, or work on it. It is no step of undo."""
        self._set_aside_from_undo(lambda case: case.version(number))

    def keep_draft_visit(self, number: int, typed: Mapping[str, Any]) -> None:
        """Keep a fitting's form with the version that it was typed for, even if another is open by now."""
        self._check_may_change()
        self._set_aside_from_undo(
            lambda case: case.version(number).with_draft_visit(typed).version(case.number)
        )

    def _set_aside_from_undo(self, change: Callable[[Case], Case]) -> None:
        with self._lock:
            self._state, self._gesture = replace(self._state, case=change(self.case)), ""
        self._changed()

    def _step(self, change: Callable[[UndoState], UndoState], gesture: str = "") -> None:
        self._check_may_change()
        with self._lock:
            if (state := change(self._state)) == self._state:
                return
            _ = state.case.flags  # what the checks refuse, such as a setting's scan of no limb, raises here
            if not gesture or gesture != self._gesture:
                self._past = pushed(self._past, self._state, state)
            self._state, self._future, self._gesture = state, [], gesture
        self._changed()

    @property
    def can_undo(self) -> bool:
        """Whether there is a step to take back."""
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        """Whether there is an undone step to make again."""
        return bool(self._future)

    def undo(self) -> bool:
        """Take back the last step.

        A frozen version stays, and a fitting is withdrawn. False if there is none.
        """
        return self._go(back=True)

    def redo(self) -> bool:
        """Make the last undone step again. False if there is none."""
        return self._go(back=False)

    def _go(self, *, back: bool) -> bool:
        with self._lock:
            source, target = (self._past, self._future) if back else (self._future, self._past)
            if not source:
                return False
            state = replace(source[-1], case=reverted(self.case, source[-1].case))
            source.pop()
            target[:] = pushed(target, self._state, state)
            self._state, self._gesture = state, ""
        self._changed()
        return True

    def _take_lock(self) -> None:
        try:
            self.file.lock.acquire()
        except InputError as error:
            self.locked_by = str(error.fields["who"])
            raise

    def _check_may_change(self) -> None:
        """Once the other program has closed the case, this one takes it over, as that one left it."""
        if self._closed:
            raise InputError("this case has been closed.", code="no_case")
        if self.locked_by:
            self._take_lock()
            self.locked_by = ""
            if self.file.is_stale:
                self._state = self._saved = UndoState(self.file.read())
                self._changed()
                raise InputError(
                    "the case has their changes now. Check it, and try that again.", code="overtaken"
                )

    def _check_details_current(self, progress: Progress) -> None:
        """Take details that were changed elsewhere, as a step of its own, and have the user look first."""
        self._check_may_change()
        if details := self.file.missed_details():
            self.apply_slowly(
                lambda case: with_details(self.file.corrected(case, progress, patient=details), details),
                progress,
                details=details,
            )
            self.save()
            self.file.keep_details(details)
            message = (
                "the patient's details were changed elsewhere, and this case has them now. Check it, and try "
                "that again."
            )
            raise InputError(message, code="overtaken")

    def _changed(self) -> None:
        self.change_count += 1
        if not self.saved:
            self._autosave.request()
        self._announce()

    def _announce(self) -> None:
        for listener in list(self._listeners):
            listener()

    @property
    def saved(self) -> bool:
        """Whether the disk has the case as it is now."""
        return bool(self.locked_by) or self.case is self._saved.case

    @property
    def save_problem(self) -> str:
        """Why it isn't saved, or what saving left undone. Saving is tried again until it works."""
        error = self._autosave.error
        if error and not self.saved:
            return f"Not saved, but still here: {error}"
        return self.file.warning or MISSED_DETAILS * self.file.misses_details

    @property
    def outdated_files(self) -> str:
        """Which exported files a change has just put out of date, why, and how to get them back."""
        return " ".join(files.described() for files in self.file.outdated)

    def dismiss_outdated_files(self) -> None:
        """Say no more of those files."""
        self.file.outdated = ()
        self._announce()

    def _write(self) -> None:
        if self.saved:
            return self.file.forget_rescue()
        state = self._state
        details = state.details or self._details
        try:
            self.file.write(state.case, None if details == self._details_saved else details)
        except OutputError:
            self.file.rescue(state.case)
            raise
        self._saved, self._details_saved = state, details
        self.file.feed_library(state.case)

    def save(self) -> None:
        """Return only once the disk has the case as it is now, or raise why it can't."""
        self._autosave.flush()
        if self._autosave.error:
            raise self._autosave.error

    def send_out(self, path: StrPath) -> None:
        """Write a copy of the case, for another clinic or for a script."""
        save_case(self.case.without_release(), path)

    @property
    def results_folder(self) -> Path:
        """The one place of the open version's files."""
        return results_folder_of(self.file.path, self.case.number)

    @property
    def is_released(self) -> bool:
        """Whether that folder holds the open version's files for machines, and they are current."""
        return self.case.record.released == self.case.number and is_current_release(
            self.case, self.results_folder
        )

    def export(
        self,
        progress: Progress = silent,
        *,
        order: bool = False,
        accept: Collection[str] = (),
        letterhead: Letterhead | None = None,
        shown: Manufacture | None = None,
    ) -> dict[str, Any]:
        """Write the open version's files into `results_folder`, and return what `result.json` holds.

        Unless an alert holds the files for machines back, that freezes the version. With `order`, its order
        is among them, or else nothing is written. A version that has been ordered keeps its order.
        The shell that has been `shown` needn't be built again.
        """
        self._check_details_current(progress)
        before = self.case
        head, with_order = letterhead or Letterhead.saved(), order or bool(before.open_version.ordered)
        case, result, files = design_files(before, accept, head, progress, with_order, shown)
        if order and ORDER_FILE in result["left_out"]:
            raise OutputError(result["left_out"][ORDER_FILE], code="not_ordered")
        with self._autosave.disk, self._lock:
            if self.case is not before or self.file.missed_details():
                raise InputError("the case was changed meanwhile. Export it again.", code="overtaken")
            self._state, self._gesture = replace(self._state, case=case), ""
            for states in (self._past, self._future):  # the files that they released are being replaced
                states[:] = [replace(state, case=state.case.without_release()) for state in states]
            try:
                self.save()
                write_beside_case(self.file.path, case, files)
            finally:
                self.file.look_for_stale_reports()
                self._changed()
        return result

    def close(self, *, discard: bool = False) -> None:
        """Save, and let others have the case.

        Work that can't be saved is kept on this computer, and taken in at the next start. If even that fails,
        this raises and the case stays open, unless the user chose to `discard` the work.
        """
        if not (self._closed or discard):
            self._autosave.flush()
            if (error := self._autosave.error) and not self.file.rescue(self.case):
                raise OutputError(str(error), code="not_saved", argument="discard")
        self._closed = True
        self._autosave.stop()
        with self._autosave.disk:
            if discard:
                self.file.forget_rescue()
            if self.saved and self.file.missed_details():
                with suppress(InputError):
                    self.file.read()  # which gives them to the case on the disk
            self.file.lock.release()
