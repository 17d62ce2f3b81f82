"""`Workbench`: an open case, and the rules for changing, undoing, saving and exporting it."""

import threading
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from socketassist.case.carry_over import carry_over
from socketassist.case.case import Case
from socketassist.case.revision import Revision
from socketassist.case.storage import SUFFIX, load_case, save_case
from socketassist.core.edits import Edits
from socketassist.core.errors import InputError, OutputError
from socketassist.core.limb import Limb
from socketassist.core.progress import Progress, silent
from socketassist.design.proposal import Design
from socketassist.formats.files import StrPath
from socketassist.output.letterhead import Letterhead
from socketassist.output.results.files import CASE_FILE, write_design
from socketassist.workbench import recovery
from socketassist.workbench.autosave import Autosave
from socketassist.workbench.intake import Intake
from socketassist.workbench.recovery import RecoveryFile

MAX_UNDO_STEPS = 200  # each holds about 1 MB of arrays


class Workbench:
    """An open case. The terminal UI and the 3D workspace are views of one, and may share it.

    Any thread may call it. A change that raises leaves the case as it was. Unsaved work is written to a
    recovery file until it is saved or discarded.
    """

    def __init__(
        self,
        case: Case,
        *,
        intake: Intake | None = None,
        path: Path | None = None,
        recovered: RecoveryFile | None = None,
    ) -> None:
        self.case, self.path = case, path
        self.library = intake.library if intake else None
        self.change_count = 0  # rises with every change, for views to tell whether they are behind
        source = path or (intake and intake.source) or Path(recovered.name if recovered else "synthetic-demo")
        self._stem = source.resolve().with_suffix("")
        self._scans = {case.design.limb.chart: intake} if intake else {}
        self._saved: Case | None = case if path else None
        self._on_disk = _stamp(path) if path else None
        self._past: list[Case] = []
        self._future: list[Case] = []
        self._gesture = ""
        self._first: Design | None = None
        self._listeners: list[Callable[[], None]] = []
        self._lock = threading.RLock()
        self._autosave = Autosave(recovered or RecoveryFile.new(self.name))
        if intake and intake.scan.synthetic:  # nothing is lost by leaving a demo untouched
            self._saved = case
        elif not path:
            self._autosave.keep(case)

    @classmethod
    def start(cls, intake: Intake, progress: Progress = silent) -> "Workbench":
        """Fit a scan and propose its first socket."""
        return cls(Case(intake.propose(intake.fit(progress))), intake=intake)

    @classmethod
    def open(cls, path: StrPath) -> "Workbench":
        """Open a case file, and put it on the list of recent ones."""
        bench = cls(load_case(path), path=Path(path).resolve())
        recovery.remember(Path(path))
        return bench

    @classmethod
    def recover(cls, file: RecoveryFile) -> "Workbench":
        """Open one of `recovery.unsaved()`. If it can't be read, it stays for the user to discard."""
        if not file.hold():
            raise InputError("another window has recovered this work.", code="already_recovered")
        try:
            return cls(load_case(file.path), recovered=file)
        except BaseException:
            file.release()
            raise

    @property
    def design(self) -> Design:
        """The open version's design."""
        return self.case.design

    @property
    def name(self) -> str:
        """For titles and files: that of the case's file, or else of its scan."""
        return self._stem.name

    @property
    def first_proposal(self) -> Design:
        """The design without its edits."""
        design = self.design
        if self._first is None or self._first.plan is not design.plan:
            self._first = design.with_edits(Edits()) if design.edits else design
        return self._first

    @property
    def intake(self) -> Intake:
        """The open version's scan and marks, with its present patient, style, liner and library."""
        design = self.design
        if (chart := design.limb.chart) not in self._scans:
            self._scans[chart] = Intake.of(design)
        return replace(
            self._scans[chart],
            patient=design.limb.patient,
            template=None if design.as_is else design.template,
            liner_mm=design.liner_mm,
            suspension=design.suspension,
            as_is=design.as_is,
            library=self.library,
        )

    @property
    def mm_per_unit(self) -> float:
        """The factor from the coordinates of `intake.scan`, and of its marks, to the design's."""
        return 1.0 if self.intake.scan.units == "mm" else self.design.limb.scan.mm_per_unit

    def subscribe(self, listener: Callable[[], None]) -> Callable[[], None]:
        """Call `listener` after each change, on the thread that made it. Returns the way to stop that."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def apply(self, change: Callable[[Case], Case], gesture: str = "") -> None:
        """Change the case, as a step that can be undone: `apply(lambda case: case.acknowledge(flag))`.

        Changes in a row with the same `gesture`, such as one drag of a slider, are one step.
        """
        with self._lock:
            if (case := change(self.case)) is self.case:
                return
            if not gesture or gesture != self._gesture:
                self._past = [*self._past, self.case][-MAX_UNDO_STEPS:]
            self.case, self._future, self._gesture = case, [], gesture
        self._changed()

    def edit(self, change: Callable[[Design], Design], gesture: str = "") -> None:
        """Change the design: `edit(lambda design: design.set({"volume": -2}))`."""
        self.apply(lambda case: case.with_design(change(case.design)), gesture)

    def set_fabrication(self, **settings: Any) -> None:
        """Change fabrication settings. None puts the usual value back."""

        def changed(case: Case) -> Case:
            case = case.with_fabrication(case.fabrication.changed(**settings).self_contained())
            case.open_alerts()  # a setting that the checks refuse, such as a scan of no limb, raises here
            return case

        self.apply(changed)

    @property
    def needs_library(self) -> bool:
        """Whether to ask for `library` before proposing again: the design was learned from one that a case
        doesn't name, and without it the template's returns."""
        advice = self.design.plan.precedent
        return bool(advice and advice.used and not self.library)

    def propose_again(self, **choices: Any) -> None:
        """With another `template`, `liner_mm`, `suspension` or `as_is`. The edits stay where they can."""
        intake = replace(self.intake, **choices)
        self.edit(lambda design: _with_edits_of(design, intake.propose(design.limb)))

    def refit(self, progress: Progress = silent, **details: Any) -> None:
        """Fit the scan again with other `landmarks` or another `tape`, and keep the style and the edits."""
        intake = replace(self.intake, **details)
        proposal = intake.propose(intake.fit(progress))
        self._scans[proposal.limb.chart] = intake
        self.edit(lambda design: _with_edits_of(design, proposal))

    def balance(self, load_case: str | None = None, progress: Progress = silent) -> bool:
        """Take load off the bones, as an edit like any other. False if no change helps."""
        from socketassist.mechanics.balancing import balance  # its solvers are slow to import

        before = self.design
        balanced = balance(before, load_case=load_case, progress=progress)

        def unless_overtaken(design: Design) -> Design:
            if design is not before:
                raise InputError("the design was changed meanwhile. Balance it again.", code="overtaken")
            return balanced

        self.edit(unless_overtaken)
        return balanced is not before

    def revise(self, revision: Revision, take: Collection[str] = (), leave: Collection[str] = ()) -> None:
        """Go on to the version that `revision.apply` makes. It must be of the case as it is now."""

        def revised(case: Case) -> Case:
            if case is not revision.case:
                raise InputError("the case was changed meanwhile. Read the changes again.", code="overtaken")
            return revision.apply(take, leave)

        self.apply(revised)

    def continue_with(self, later: Limb) -> None:
        """Carry the design over to a later scan of the limb, as the next version."""
        self.apply(lambda case: carry_over(case, later))

    @property
    def can_undo(self) -> bool:
        """Whether there is a step to take back."""
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        """Whether there is an undone step to make again."""
        return bool(self._future)

    def undo(self) -> bool:
        """Take back the last step. False if there is none."""
        return self._step(back=True)

    def redo(self) -> bool:
        """Make the last undone step again. False if there is none."""
        return self._step(back=False)

    def _step(self, *, back: bool) -> bool:
        with self._lock:
            source, target = (self._past, self._future) if back else (self._future, self._past)
            if not source:
                return False
            target.append(self.case)
            self.case, self._gesture = source.pop(), ""
        self._changed()
        return True

    def _changed(self) -> None:
        with self._lock:
            self.change_count += 1
            if self.unsaved:
                self._autosave.keep(self.case)
            else:
                self._autosave.drop()
        for listener in list(self._listeners):
            listener()

    @property
    def unsaved(self) -> bool:
        """Whether closing now would lose anything."""
        return self.case is not self._saved

    @property
    def usual_path(self) -> Path:
        """Where to offer to save."""
        return self.path or Path(f"{self._stem}{SUFFIX}")

    @property
    def usual_folder(self) -> Path:
        """Where to offer to export: the case's own folder if it came from an export."""
        exported = self.usual_path.name == CASE_FILE
        return self.usual_path.parent if exported else self._stem.with_name(f"{self.name}-socket")

    def save(self, path: StrPath | None = None, *, force: bool = False) -> Path:
        """Save to `path`, or to `usual_path`.

        Another file of that name, or one that something else has changed since it was opened, is replaced
        only with `force`: the error's `argument` says so.
        """
        path = Path(str(path or self.usual_path).removesuffix(SUFFIX) + SUFFIX).resolve()
        case, found = self.case, _stamp(path)
        if found and not force and (path, found) != (self.path, self._on_disk):
            cause = "it has been changed since it was opened" if path == self.path else "it exists"
            raise OutputError(f"{path}: {cause}.", code="file_exists", argument="force", path=path)
        save_case(case, path)
        self._mark_saved(case, path)
        return path

    def export(
        self,
        folder: StrPath | None = None,
        *,
        force: bool = False,
        letterhead: Letterhead | None = None,
        progress: Progress = silent,
    ) -> dict[str, Any]:
        """`write_design` into `folder` or `usual_folder`. A case with no file yet is saved there."""
        folder, case = Path(folder or self.usual_folder).resolve(), self.case
        unchanged = self.path and _stamp(self.path) == self._on_disk  # or it has work that this case lacks
        result = write_design(
            case,
            folder,
            force=force,
            opened_from=self.path if unchanged else None,
            letterhead=letterhead or Letterhead.saved(),
            progress=progress,
        )
        if self.path in (None, folder / CASE_FILE):
            self._mark_saved(case, folder / CASE_FILE)
        return result

    def _mark_saved(self, case: Case, path: Path) -> None:
        with self._lock:
            self._saved, self.path, self._on_disk, self._gesture = case, path, _stamp(path), ""
        recovery.remember(path)
        self._changed()

    def flush(self) -> None:
        """Return only once the recovery file has the present case."""
        self._autosave.flush()

    def close(self, *, discard: bool = False) -> None:
        """Unsaved work is offered for recovery next time, unless the user chose to `discard` it."""
        if discard or not self.unsaved:
            self._autosave.drop()
        else:
            self._autosave.flush()
            self._autosave.file.release()


def _with_edits_of(earlier: Design, proposal: Design) -> Design:
    return proposal.with_edits(earlier.edits.for_zones(proposal.template.zones))


def _stamp(path: Path) -> tuple[int, int] | None:
    """What changes when a file is written; None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
