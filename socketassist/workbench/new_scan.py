"""A patient's scan on its way to a design. All that is typed or marked for it is saved as it is given."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from uuid import uuid4

from socketassist.case.case import Case
from socketassist.core.errors import InputError
from socketassist.core.patient import Patient
from socketassist.core.progress import Progress, silent
from socketassist.core.scan import Scan
from socketassist.core.tape import Tape
from socketassist.forms.form import Form, Texts
from socketassist.forms.intake import limb_form
from socketassist.modelling.synthetic import synthetic_scan
from socketassist.patients.folder import LimbPlace, Patients
from socketassist.patients.waiting_scans import drop_scan, keep_scan, type_for_scan, waiting_scan
from socketassist.workbench.case_file import CaseFile
from socketassist.workbench.intake import DEMO_NAME, Intake
from socketassist.workbench.workbench import Workbench

# The fields that the earlier design doesn't settle.
OF_A_LATER_SCAN = ("units", "interface", "liner_mm", "liner_in_scan", "socks")


def library_of(patients: Patients) -> Path | None:
    """The clinic's, if it has one that can be reached."""
    return patients.library if patients.library and patients.library.exists() else None


def open_first_case(patients: Patients, place: LimbPlace, case: Case) -> Workbench:
    """Save a new limb's case at its place, and open it."""
    own_id, path = uuid4().hex[:12], patients.case_path(place)  # even for two with one name and one scan
    case = Case.of(replace(case.record, id=own_id, patient_id=place.patient))
    CaseFile(path, patients).write(case)
    return Workbench(CaseFile(path, patients), case)


class NewScan:
    """The scan that waits at a limb's place: its first or, if the limb has a case, a later one."""

    def __init__(self, patients: Patients, place: LimbPlace) -> None:
        self.patients, self.place = patients, place
        self.scan, self._typed = waiting_scan(patients, place)

    @classmethod
    def add(cls, patients: Patients, patient: str, scan: Scan, limb: str | None = None) -> "NewScan":
        """Keep a scan of a new limb, or a later one of a `limb` that the patient has."""
        return cls(patients, keep_scan(patients, patient, scan, limb))

    @classmethod
    def demo(cls, patients: Patients, level: str) -> "NewScan":
        """A new, synthetic patient's, ready to fit."""
        scan = synthetic_scan(level)
        (new := cls.add(patients, patients.add(Patient(DEMO_NAME)).id, scan)).type({"level": level})
        return new

    @property
    def is_later(self) -> bool:
        """Whether the limb has a case already, whose design will be carried over."""
        return self.patients.case_path(self.place).exists()

    @property
    def form(self) -> Form:
        """As far as it has been typed."""
        form = limb_form().showing(self._typed.texts)
        if not self.is_later:
            return form
        fields = [replace(f, blank="as before") if f.name != "units" else f for f in form.fields]
        return replace(form, title="Later scan", fields=tuple(f for f in fields if f.name in OF_A_LATER_SCAN))

    @property
    def marks(self) -> Mapping[str, Sequence[float]]:
        """In the scan's own units."""
        return self._typed.marks

    @property
    def tape(self) -> Tape | None:
        """It scales a scan that has no scale of its own."""
        return self._typed.tape

    def type(self, texts: Texts) -> None:
        """Keep what is typed in the `form`, right or wrong. Marks belong to one level, and go with it."""
        before = self._typed.texts
        after = {**before, **texts}
        self._keep(texts=after, marks=self.marks if before.get("level") == after.get("level") else {})

    def mark(self, name: str, position: Sequence[float] | None) -> None:
        """Put a landmark at a point, in the scan's own units, or take its mark away."""
        self._keep(marks={n: at for n, at in {**self.marks, name: position}.items() if at is not None})

    def set_tape(self, tape: Tape | None) -> None:
        """None removes it."""
        self._keep(tape=tape)

    def _keep(self, **changes: Any) -> None:
        self._typed = type_for_scan(self.patients, self.place, **changes)

    def intake(self) -> Intake:
        """Raises `InputError`, whose `argument` is the field's name, for a form that isn't filled in."""
        record, values = self.patients.patient(self.place.patient), self.form.read({})
        if case := record.limbs[self.place.limb].summary:
            values |= {"level": case.level, "side": case.side}
        return Intake(
            self.scan,
            patient=record.details_today,
            landmarks=self.marks,
            tape=self.tape,
            library=library_of(self.patients),
            **values,
        )

    def fit(self, progress: Progress = silent, bench: Workbench | None = None) -> Workbench:
        """Fit the scan, and open the limb's case on it. Give its `bench` if that is open already.

        If the scan is refused, it goes on waiting. `LandmarksNeededError` says which marks would settle it.
        """
        intake, path = self.intake(), self.patients.case_path(self.place)
        if not self.is_later:
            opened = open_first_case(self.patients, self.place, intake.first_case(progress))
        else:
            opened = bench or Workbench.open(path, self.patients)
            try:
                if opened.file.path != path:
                    raise InputError("that scan is of another limb than the open case.", code="overtaken")
                shown = self.patients.patient(self.place.patient).limb(self.place.limb).summary
                if shown and not bench:  # the version on the patient's page, whichever was last looked at
                    opened.open_version(shown.version)
                opened.apply_slowly(lambda case: intake.carried(case, progress), progress)
                opened.save()
            except BaseException:
                if not bench:
                    opened.close()
                raise
        self.discard()
        return opened

    def discard(self) -> None:
        """Erase the waiting scan."""
        drop_scan(self.patients, self.place)
