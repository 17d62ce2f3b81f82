"""A patient's limb that is being measured, with no scan. All that is typed for it is saved as it is given."""

from socketassist.core import registry
from socketassist.core.errors import InputError
from socketassist.core.level import Level
from socketassist.core.progress import Progress, silent
from socketassist.core.tape import Tape
from socketassist.forms.form import Form, Texts
from socketassist.forms.intake import limb_form
from socketassist.forms.tape import measuring_form, tape_from, without_scan
from socketassist.patients.folder import LimbPlace, Patients
from socketassist.patients.records import ScanForm
from socketassist.patients.waiting_scans import drop_scan, type_for_scan
from socketassist.workbench.intake import Intake
from socketassist.workbench.new_scan import library_of, open_first_case
from socketassist.workbench.workbench import Workbench


class NewMeasures:
    """The measures that wait at a new limb's place."""

    def __init__(self, patients: Patients, place: LimbPlace) -> None:
        entry = patients.patient(place.patient).limbs.get(place.limb)
        if not (entry and entry.scan and entry.scan.from_measures):
            raise InputError("no measures are waiting for their design. Start them again.", code="no_scan")
        self.patients, self.place, self._texts = patients, place, entry.scan.texts

    @classmethod
    def add(cls, patients: Patients, patient: str) -> "NewMeasures":
        """Start a new limb of a patient's."""
        return cls(patients, patients.new_limb(patient, scan=ScanForm(from_measures=True)))

    @property
    def level(self) -> Level | None:
        """Once it has been chosen."""
        return registry.levels().get(self._texts.get("level", ""))

    @property
    def form(self) -> Form:
        """The level, the side and the liner, as far as they have been typed."""
        return without_scan(limb_form()).showing(self._texts)

    @property
    def tape_form(self) -> Form | None:
        """The readings, likewise, once the level is known."""
        return measuring_form(self.level, None, self._texts) if self.level else None

    def type(self, texts: Texts) -> None:
        """Keep what is typed in either form, right or wrong."""
        self._texts = type_for_scan(self.patients, self.place, texts={**self._texts, **texts}).texts

    def set_tape(self, tape: Tape | None) -> None:
        """Fill the readings in from a file's, in place of any that were typed."""
        if not (level := self.level):
            raise InputError("the level isn't known. Choose it first.", argument="level")
        for reading in tape.readings if tape else ():
            reading.check_among(level.tape_measures)
        texts = {**self.form.texts, **measuring_form(level, tape).unrounded_texts}
        self._texts = type_for_scan(self.patients, self.place, texts=texts).texts

    def fit(self, progress: Progress = silent) -> Workbench:
        """Make the limb, and open its case. Measures that are refused go on waiting."""
        values, readings = self.form.read({}), self.tape_form
        intake = Intake(
            None,
            patient=self.patients.patient(self.place.patient).details_today,
            tape=tape_from(readings.texts) if readings else None,
            library=library_of(self.patients),
            **values,
        )
        opened = open_first_case(self.patients, self.place, intake.first_case(progress))
        drop_scan(self.patients, self.place)
        return opened
