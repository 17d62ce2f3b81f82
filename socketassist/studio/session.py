"""What every tab of one run shares: the patient, the case or the scan that is open, and the job in hand."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from socketassist.case.case import Case
from socketassist.case.inspection import MadeCheck
from socketassist.case.revision import Revision
from socketassist.core.errors import Cancelled, InputError, OutputError
from socketassist.core.progress import Progress
from socketassist.core.scan import Scan
from socketassist.design.proposal import Design
from socketassist.patients.folder import Patients
from socketassist.patients.opening import open_patients
from socketassist.studio.problems import problem
from socketassist.workbench.background import Background
from socketassist.workbench.new_measures import NewMeasures
from socketassist.workbench.new_scan import NewScan
from socketassist.workbench.workbench import Workbench


@dataclass
class Job:
    """Slow work that changes the case, or writes it."""

    kind: str
    step: str
    share: float = 0.0
    cancelled: bool = False


@dataclass(frozen=True)
class Gesture:
    """A drag or a brush stroke. Each step is made on the design from `before` it."""

    name: str
    before: Design
    after: Design


class Session:
    """Nothing is kept in the browser, so a reload or a second tab finds all of it. Any thread may call it."""

    def __init__(self, borrowed: Workbench | None = None) -> None:
        self.borrowed = borrowed is not None  # another front end opened it, and will close it
        self.patients = borrowed.file.patients if borrowed else Patients()
        self.notices: list[str] = []  # about work from earlier runs that couldn't be taken in
        self.incoming: tuple[str, Scan] | None = None  # a scan that has no patient yet, with its file's name
        self.open_bench: Workbench | None = None
        self.revision = self.opened = 0  # counts of the changes, and of the patients, cases and scans opened
        self.job: Job | None = None
        self.background = Background(self.announce, lambda error: problem(error).message)
        self._changes, self._one_job, self._closed = threading.Condition(), threading.Lock(), False
        self._unsubscribe: Callable[[], None] = lambda: None
        self.show(bench=borrowed)
        if not borrowed:
            self.take_in_leftovers()

    def take_in_leftovers(self) -> None:
        """Find the patients' folder, and any work that waits to get into it. The page says if it is gone."""
        try:
            self.patients, self.notices = open_patients()
        except OutputError as error:
            self.notices = [] if error.code == "folder_gone" else [problem(error).message]
        self.announce()

    @property
    def bench(self) -> Workbench:
        """The open case. Another tab may have closed it."""
        if self.open_bench is None:
            raise InputError("no case is open.", code="no_case")
        return self.open_bench

    @property
    def patient(self) -> str:
        """The id of the patient whose page, case or scan is open."""
        if self.open_patient is None:
            raise InputError("no patient is open.", code="no_patient")
        return self.open_patient

    def check_still_on(self, opened: int | None) -> None:
        """Refuse what was asked for while another patient, case or scan was on the screen."""
        if opened not in (None, self.opened):
            message = "something else has been opened since, perhaps in another tab, so that wasn't done."
            raise InputError(message, code="overtaken")

    def check_can_leave(self) -> None:
        """Refuse to close a case that isn't ours, or that is being worked on."""
        self.check_idle()
        if self.borrowed:
            raise InputError("this case belongs to the terminal. Close it there.", code="borrowed")

    def show(
        self,
        patient: str | None = None,
        bench: Workbench | None = None,
        new_scan: NewScan | None = None,
        *,
        measures: NewMeasures | None = None,
        discard: bool = False,
    ) -> None:
        """Go to a scan, measures, a case, a patient's page or else the patients. Any other case is closed."""
        if (earlier := self.open_bench) and earlier is not bench:
            try:
                earlier.close(discard=discard)
            except OutputError:
                if bench:
                    bench.close()
                raise
            if not earlier.saved:
                self.take_in_leftovers()
        self.opened += 1  # before and after, so that no count stands for both what was open and what is
        self._unsubscribe()
        self._unsubscribe = bench.subscribe(self.announce) if bench else lambda: None
        self.background.clear()
        waiting = new_scan or measures
        place = waiting.place if waiting else bench.file.place if bench else None
        self.open_patient: str | None = place.patient if place else patient
        self.open_bench, self.new_scan, self.measures = bench, new_scan, measures
        self.gesture: Gesture | None = None
        self.balance: Revision | None = None  # Balance's changes, until they are taken or left
        self.before_balance: Case | None = None
        self.held_back: Case | None = None  # the case, if its last export left out the files for machines
        self.made_check: MadeCheck | None = None  # the latest of a finished socket, for its map
        self.pressure_top_kpa = 0.0  # of the colour scale that was last shown
        self.marking = False  # whether the new scan's landmarks are being placed
        self.needed: tuple[str, ...] = ()  # the landmarks that its refusal asked for
        self.refusal: Exception | None = None  # why it couldn't be fitted
        self.opened += 1
        self.announce()

    @contextmanager
    def working(self, kind: str, step: str) -> Iterator[Progress]:
        """Do a job, whose progress every tab shows. A correction waits for the one before it."""
        if not ((earlier := self.job) and earlier.kind == kind == "correct"):
            self.check_idle()
        job = Job(kind, step)

        def progress(step: str, share: float) -> None:
            if job.cancelled or self._closed:
                raise Cancelled("it was stopped.")
            job.step, job.share = step, share
            self.announce()

        with self._one_job:
            self.job = job
            try:
                progress(step, 0.0)
                yield progress
            finally:
                self.job = None
                self.announce()

    def check_idle(self) -> None:
        """Refuse an edit that a job in hand would overtake."""
        if job := self.job:
            raise InputError(f"still working: {job.step.lower()}. Try again in a moment.", code="busy")

    def announce(self) -> None:
        """Tell every tab that something has changed."""
        with self._changes:
            self.revision += 1
            self._changes.notify_all()

    def wait(self, after: int, seconds: float) -> int | None:
        """The revision, as soon as it isn't `after` or the time is up. None once the session has closed."""
        with self._changes:
            self._changes.wait_for(lambda: self.revision != after or self._closed, seconds)
            return None if self._closed else self.revision

    def close(self) -> None:
        """Stop any job, and close the case."""
        if self._closed:
            return
        self._closed = True
        self._unsubscribe()
        self._unsubscribe = lambda: None
        self.background.clear()
        self.announce()
        if self.open_bench and not self.borrowed:
            self.open_bench.close()
