"""The file that an open case lives in, whether that is a patient's or one of its own."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from uuid import uuid4

from socketassist.case.case import Case
from socketassist.case.outdated_files import OutdatedFiles
from socketassist.case.storage import SUFFIX, case_bytes, check_replaceable, load_case, write_case
from socketassist.core.errors import InputError, OutputError, SocketAssistError
from socketassist.core.patient import Patient
from socketassist.core.progress import Progress
from socketassist.formats.home import home
from socketassist.formats.results_folder import stale_reports
from socketassist.formats.saving import write_file
from socketassist.patients.details import corrected, keeping_files, store_details, with_current_details
from socketassist.patients.folder import UNSAVED, Patients
from socketassist.patients.library_feed import update_library
from socketassist.patients.locks import CaseLock
from socketassist.patients.stamp import stamp_of


class CaseFile:
    """It is written only while it is as this program last saw it, even where a share ignores locks."""

    def __init__(self, path: Path, patients: Patients | None = None) -> None:
        self.path, self.patients = path.resolve(), patients or Patients()
        self.place, self.lock = self.patients.place_of(self.path), CaseLock(self.path)
        self.warning = ""  # about something that saving should also have done
        self.misses_details = False  # as of its last saving
        self.outdated: tuple[OutdatedFiles, ...] = ()  # what saving last put out of date, until that is read
        self.look_for_stale_reports()
        self._stamp: str | None = None
        self._rescued: Path | None = None

    def read(self) -> Case:
        """The case as it is on the disk. With the lock, it first takes any details that it has missed."""
        self._stamp, case = stamp_of(self.path), load_case(self.path)
        if self.place and self.lock.held:
            try:
                if (current := with_current_details(self.patients, self.place, case)) is not case:
                    self._stamp, case = stamp_of(self.path), current
            except (InputError, OutputError) as error:
                self.warning = f"The patient's new details haven't reached this case: {error}"
        return case

    def holding(self, case: Case) -> Case:
        """Take the file for this case, which has just been written to it."""
        self._stamp = stamp_of(self.path)
        return case

    @property
    def is_stale(self) -> bool:
        """Whether another program has written the file since."""
        return stamp_of(self.path) != self._stamp

    def write(self, case: Case, details: Patient | None = None) -> None:
        """Raises `OutputError`, with the file as it was.

        `details` are the patient's, if they have changed.
        """

        def check() -> None:
            if self.is_stale and self.path.exists():
                raise OutputError(
                    "another program has changed this case since it was opened here. Close it and open it "
                    "again: both sets of changes are then kept.",
                    code="changed_elsewhere",
                )
            if self._stamp is None:
                check_replaceable(case, self.path)

        self.misses_details = not details and bool(self.missed_details())
        case = case.without_release() if self.misses_details else case  # or its files would be current again
        if self.place:
            try:
                outdated = self.patients.write_case(self.place, case, check)
            except InputError as error:
                raise OutputError(f"{self.path}: {error}", code=error.code) from None
        elif self.path.parent.is_dir():
            outdated = write_case(case, self.path, check)
        else:
            raise OutputError(
                f"{self.path}: its folder can't be reached. Connect its drive.", code="folder_gone"
            )
        self._stamp = stamp_of(self.path)
        self.look_for_stale_reports()
        still = (files for files in self.outdated if files.version != case.record.released)
        self.outdated = tuple(outdated or still)
        self.forget_rescue()
        if details:
            self.keep_details(details)
        if place := self.place:
            current = {"outdated_at": "", "before_correction": None} if case.record.released else {}
            self.patients.change(place.patient, lambda record: record.with_limb(place.limb, **current))

    def look_for_stale_reports(self) -> None:
        """Keep a warning of each report beside the case that is out of date and still has its name."""
        self.stale_reports = stale_reports(self.path)

    def corrected(self, case: Case, progress: Progress, **inputs: Any) -> Case:
        """`Case.correct`. A correction that is taken back makes a patient's exported files current again."""
        after = corrected(case, progress, **inputs)
        with suppress(SocketAssistError):  # without their folder, the files just stay outdated
            return keeping_files(self.patients, self.place, case, after) if self.place else after
        return after

    def keep_details(self, details: Patient) -> None:
        """Give the patient's record, and their other limbs, the details that this case was saved with."""
        if self.place:
            store_details(self.patients, self.place.patient, details, [self.place.limb])
            self.misses_details = False

    def details_after(
        self, before: Patient, after: Patient, on_record: Patient | None = None
    ) -> Patient | None:
        """The patient's details once a version's have changed so.

        That version's others may be out of date.
        """
        changed = {key: value for key, value in vars(after).items() if value != getattr(before, key)}
        return replace(on_record or self.details() or before, **changed) if changed else None

    def details(self) -> Patient | None:
        """Those of the patient whose folder the case is in, if that can be read."""
        with suppress(SocketAssistError):
            return self.place and self.patients.patient(self.place.patient).details_today
        return None

    def missed_details(self) -> Patient | None:
        """The patient's details, if they were changed elsewhere while this case was open."""
        with suppress(SocketAssistError):
            if self.place and (record := self.patients.patient(self.place.patient)):
                return record.details_today if record.limb(self.place.limb).details_changed else None
        return None

    def feed_library(self, case: Case) -> None:
        """Bring the clinic's library up to date with a patient's case."""
        if self.place and self.patients.library:
            self.warning = update_library(self.patients, self.place, case)

    def rescue(self, case: Case) -> bool:
        """Keep unsaved work on this computer's own disk, from where the next start takes it in."""
        # Its name tells which saved state it goes on from.
        path = self._rescued or home() / UNSAVED / f"{uuid4().hex}-{self._stamp}{SUFFIX}"
        with suppress(OutputError):
            write_file(path, case_bytes(case))
            self._rescued = path
            return True
        return False

    def forget_rescue(self) -> None:
        """Erase that copy, once the work has been saved, taken back or given up."""
        if self._rescued:
            with suppress(OSError):
                self._rescued.unlink()
            self._rescued = None
