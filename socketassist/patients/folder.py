"""`Patients`: a clinic's patients, each in a folder that is named by their id.

P-7K3M9Q/patient.json          their details, and what each limb is waiting for
P-7K3M9Q/limb-1.socketcase     a limb's case
P-7K3M9Q/limb-1.socketscan     a scan of it that hasn't been fitted yet
P-7K3M9Q/limb-1-version-2/     the files of one version
"""

import datetime
import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pydantic import ValidationError

from socketassist.core.errors import InputError, OutputError, SocketAssistError
from socketassist.core.patient import Patient
from socketassist.formats.files import StrPath, about, read_bytes
from socketassist.formats.home import OWNER_ONLY, home
from socketassist.formats.results_folder import CASE_SUFFIX, locked_folder, stale_reports
from socketassist.formats.saving import move, write_file, writing_to
from socketassist.formats.user_settings import user_settings
from socketassist.patients.index import LOGS, Index
from socketassist.patients.locks import this_user
from socketassist.patients.records import FORMAT, REVIEWED, PatientRecord
from socketassist.patients.stamp import stamp_of

if TYPE_CHECKING:  # cases bring in the geometry, which is slow to import, and the lists need none
    from socketassist.case.case import Case
    from socketassist.case.outdated_files import OutdatedFiles

RECORD_FILE, SCAN_SUFFIX, RECORD_LIMIT_MB = "patient.json", ".socketscan", 50
ID_LETTERS, ID_LENGTH = "23456789ABCDEFGHJKMNPQRSTUVWXYZ", 6  # without those that are misread for each other
ID, LIMB = re.compile(rf"P-[{ID_LETTERS}]{{{ID_LENGTH}}}"), re.compile(r"limb-\d{1,4}")
PASSING = ".passing"  # holds the folders of patients who are being added or erased
# In the user's own folder: work that couldn't be saved to its place, and version 0.2's list of recent cases.
UNSAVED, RECENT = "unsaved", "recent.json"


class LimbPlace(NamedTuple):
    """Where one limb's files are."""

    patient: str
    limb: str


class Patients:
    """The patients' folder: the one that `settings.toml` names, or else one in the user's own folder.

    It holds nothing open, so any thread may use it, and other computers may use the folder meanwhile.
    """

    def __init__(self, folder: StrPath | None = None) -> None:
        settings = user_settings()
        self.folder = Path(folder or settings.get("patients") or home() / "patients").resolve()
        self.library: Path | None = settings.get("library")
        self._index = Index(self.folder, self.ids, self._listed)

    @property
    def index(self) -> Index:
        """For searching, and for who is waiting."""
        self.check_present()
        return self._index

    def check_present(self) -> None:
        """Make the folder at first use.

        One that has been used and is gone, as a share can be, is an error.
        """
        if (self.folder / LOGS).is_dir():
            return
        own = self.folder == (home() / "patients").resolve()
        known = self._index.path.exists() and not (self.folder.is_dir() and self.ids())
        if not own and (known or not self.folder.parent.is_dir()):
            raise OutputError(
                f"the patients' folder {self.folder} can't be reached. Connect its drive or its share, or "
                "correct `patients` in settings.toml.",
                code="folder_gone",
            )
        with writing_to(self.folder.parent, self.folder):
            self.folder.mkdir(OWNER_ONLY, exist_ok=True)  # one that is there already keeps its access
            self.make_folder(self.folder / LOGS)
        self._index.update()

    def make_folder(self, folder: Path) -> None:
        """A folder inside, which whoever shares the patients' folder can use too."""
        folder.mkdir(exist_ok=True)
        with suppress(OSError):
            shutil.copymode(self.folder, folder)

    def ids(self) -> set[str]:
        """Every patient's, by looking at the folder itself."""
        return set(filter(ID.fullmatch, os.listdir(self.folder)))  # noqa: PTH208

    def folder_of(self, patient: str) -> Path:
        """Raises `InputError` if there is no such patient."""
        self.check_present()
        name = f"P-{patient.strip().upper().removeprefix('P-')}"
        if not (ID.fullmatch(name) and (self.folder / name).is_dir()):
            message = f"there is no patient {patient[:40]!r}. `patients list` shows their ids."
            raise InputError(message, code="unknown_patient")
        return self.folder / name

    def case_path(self, place: LimbPlace) -> Path:
        """The limb's case, which any command opens."""
        if not (ID.fullmatch(place.patient) and LIMB.fullmatch(place.limb)):
            raise InputError("there is no such limb.", code="unknown_limb")
        return self.folder / place.patient / f"{place.limb}{CASE_SUFFIX}"

    def place_of(self, path: Path) -> LimbPlace | None:
        """Whose case a file is, if it is in this folder."""
        real = path.resolve()
        inside = (
            real.parent.parent == self.folder and ID.fullmatch(real.parent.name) and LIMB.fullmatch(real.stem)
        )
        return LimbPlace(real.parent.name, real.stem) if inside else None

    def add(self, details: Patient) -> PatientRecord:
        """A new patient, even if another has the same name."""
        self.check_present()
        name = "P-" + "".join(secrets.choice(ID_LETTERS) for _ in range(ID_LENGTH))
        record = PatientRecord(id=name, details=details, age_given=datetime.date.today(), changed=_now())
        with self.arriving(name) as staging:
            write_file(staging / RECORD_FILE, record.model_dump_json(indent=1).encode())
        return record

    @contextmanager
    def arriving(self, patient: str) -> Iterator[Path]:
        """An empty folder to fill, which then becomes a patient's in one step."""
        staging = self.folder / PASSING / secrets.token_hex(4)  # where what a kill leaves is swept away
        with writing_to(self.folder, self.folder), self.logging(patient):
            try:
                self.make_folder(staging.parent)
                self.make_folder(staging)
                yield staging
                move(staging, self.folder / patient)
            finally:
                shutil.rmtree(staging, ignore_errors=True)

    def patient(self, patient: str) -> PatientRecord:
        """With a summary of each limb's case as it is now."""
        folder = self.folder_of(patient)
        if (record := _refreshed(folder, stored := _read(folder))) != stored:
            with suppress(SocketAssistError):  # it is only saved to spare the next reader that work
                return self.change(patient, lambda same: same, touch=False)
        return record

    def _listed(self, patient: str) -> PatientRecord | None:
        folder = self.folder / patient
        if not (ID.fullmatch(patient) and folder.is_dir()):
            return None
        try:
            return _refreshed(folder, _read(folder))
        except InputError:  # one patient's damaged file mustn't hide the others
            return _blank(folder)

    def change(
        self, patient: str, change: Callable[[PatientRecord], PatientRecord], *, touch: bool = True
    ) -> PatientRecord:
        """Change a patient's record as it is on the disk at that moment, so that no other change is lost."""
        folder = self.folder_of(patient)
        with self.logging(folder.name), locked_folder(folder, folder):
            record = change(_refreshed(folder, _read(folder)))
            record = record.model_copy(update={"changed": _now()}) if touch else record
            write_file(folder / RECORD_FILE, record.model_dump_json(indent=1).encode())
        return record

    def new_limb(self, patient: str, **entry: object) -> LimbPlace:
        """A place for one more of a patient's limbs."""

        def added(record: PatientRecord) -> PatientRecord:
            return record.with_limb(
                next(name for n in count(1) if (name := f"limb-{n}") not in record.limbs), **entry
            )

        record = self.change(patient, added)
        return LimbPlace(record.id, [*record.limbs][-1])

    def mark_printed(self, place: LimbPlace, printed: bool = True) -> None:
        """Say that a limb's current release has been made, so that it waits for its fitting."""

        def marked(record: PatientRecord) -> PatientRecord:
            summary = record.limb(place.limb).summary
            if not (summary and summary.stage == "released"):
                raise InputError(
                    "this limb has no current release. Export its design first.", code="not_released"
                )
            return record.with_limb(place.limb, printed=summary.code * printed)

        self.change(place.patient, marked)

    def set_review(self, place: LimbPlace, day: datetime.date | None) -> None:
        """Set when a limb with an accepted socket is to be seen again. None gives the usual interval."""

        def dated(record: PatientRecord) -> PatientRecord:
            if record.limb(place.limb).waiting not in REVIEWED:
                raise InputError("a review follows an accepted socket. Accept a version first.")
            if day and day < datetime.date.today():
                raise InputError(f"{day} has passed. Give the day of the next review.", argument="review")
            return record.with_limb(place.limb, review=day)

        self.change(place.patient, dated)

    def write_case(self, place: LimbPlace, case: "Case", check: Callable[[], None]) -> "list[OutdatedFiles]":
        """Write a limb's case, unless `check` raises. Returns the files that this put out of date."""
        from socketassist.case.storage import write_case

        self.folder_of(place.patient)
        with self.logging(place.patient):
            return write_case(case, self.case_path(place), check)

    def stale_reports(self, place: LimbPlace) -> str:
        """A warning of each of a limb's reports that is out of date and still has its name."""
        return stale_reports(self.case_path(place))

    @contextmanager
    def logging(self, patient: str) -> Iterator[None]:
        """Tell every index that a patient changes: after it, and before in case this program is killed."""
        log = self.folder / LOGS / f"{hashlib.sha256(this_user().encode()).hexdigest()[:12]}.log"

        def append() -> None:
            with suppress(OSError), log.open("ab") as file:
                file.write(f"{patient}\n".encode())

        append()
        try:
            yield
        finally:
            append()


def _now() -> datetime.datetime:
    return datetime.datetime.now(datetime.UTC)


def _read(folder: Path) -> PatientRecord:
    """If `patient.json` is missing or damaged, the details are taken from a case."""
    path = folder / RECORD_FILE
    try:
        with about(path):
            record = PatientRecord.model_validate_json(read_bytes(path, RECORD_LIMIT_MB))
    except (ValidationError, InputError) as error:
        if isinstance(error, InputError) and error.code == "unreadable":  # it may be whole, so it must stay
            raise
        return _from_cases(folder)
    if record.format != FORMAT:
        raise InputError(
            f"{path}: it is of format {record.format}, and this version reads {FORMAT}. Update socketassist."
        )
    return record.model_copy(update={"id": folder.name})


def _blank(folder: Path, details: Patient | None = None) -> PatientRecord:
    changed = datetime.datetime.fromtimestamp(folder.stat().st_mtime, datetime.UTC)
    return PatientRecord(
        id=folder.name, details=details or Patient(), age_given=changed.date(), changed=changed
    )


def _case(path: Path) -> "Case":
    from socketassist.case.case import Case
    from socketassist.case.storage import read_record

    return Case.of(read_record(path))


def _from_cases(folder: Path) -> PatientRecord:
    for path in sorted(folder.glob(f"limb-*{CASE_SUFFIX}")):
        with suppress(InputError):
            return _blank(folder, _case(path).patient)
    return _blank(folder)


def _refreshed(folder: Path, record: PatientRecord) -> PatientRecord:
    """With a new summary of each case that has changed."""
    for path in sorted(folder.glob(f"limb-*{CASE_SUFFIX}")):
        entry, stamp = record.limbs.get(path.stem), stamp_of(path)
        if (
            stamp
            and LIMB.fullmatch(path.stem)
            and not (entry and entry.summary and entry.summary.stamp == stamp)
        ):
            from socketassist.patients.summary import summary_of

            try:
                summary = summary_of(_case(path), stamp)
                record = record.with_limb(path.stem, summary=summary, problem="")
            except InputError as error:
                record = record.with_limb(path.stem, problem=str(error))
    return record
