"""Taking case files into the patients' folder. A case that is there already stays one case."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from filelock import FileLock

from socketassist.case.case import Case
from socketassist.case.merging import merged
from socketassist.case.outdated_files import OutdatedFiles
from socketassist.case.storage import SUFFIX, check_replaceable, load_case
from socketassist.core.errors import InputError, SocketAssistError
from socketassist.formats.files import StrPath
from socketassist.formats.home import home
from socketassist.patients.folder import RECENT, UNSAVED, LimbPlace, Patients
from socketassist.patients.library_feed import update_library
from socketassist.patients.locks import CaseLock
from socketassist.patients.stamp import stamp_of


@dataclass(frozen=True)
class TakenIn:
    """What became of a case. A `copy` records fittings that the one here lacks, and the reverse."""

    place: LimbPlace
    outcome: Literal["added", "known", "updated", "copy"]
    outdated: Sequence[OutdatedFiles] = ()  # that had been exported here


def take_in(patients: Patients, case: Case, patient: str | None = None, *, after: str = "") -> TakenIn:
    """Add a case as a limb of this patient, or of a new one. A name alone never joins it to another's.

    If it is known to go on from the saved state with the stamp `after`, it simply takes that state's place.
    """
    case = case if after else case.without_release()  # any files that it released are elsewhere
    copies = [LimbPlace(*place) for place in patients.index.holding(case.record.id)]
    for place in copies:
        if joined := _joined(patients, place, case, after):
            return joined
    owner = copies[0].patient if copies else patient
    record = patients.patient(owner) if owner else None
    if record and not copies:
        case = case.of_patient(record.details.name)
    record = record or patients.add(case.patient)
    place = patients.new_limb(record.id)
    _write(patients, place, case.rename(record.details.name))
    return TakenIn(place, "copy" if copies else "added")


def _joined(patients: Patients, place: LimbPlace, case: Case, after: str) -> TakenIn | None:
    path = patients.case_path(place)
    if stamp_of(path) != after and merged(kept := load_case(path), case) is kept:
        return TakenIn(place, "known")
    with CaseLock(path):
        if one := case if stamp_of(path) == after else merged(load_case(path), case):
            return TakenIn(place, "updated", _write(patients, place, one))
    return None


def _write(patients: Patients, place: LimbPlace, case: Case) -> list[OutdatedFiles]:
    case = Case.of(replace(case.record, patient_id=place.patient))
    outdated = patients.write_case(place, case, lambda: check_replaceable(case, patients.case_path(place)))
    patients.change(place.patient, lambda record: record)
    update_library(patients, place, case)
    return outdated


def case_files(paths: Iterable[StrPath]) -> Iterator[Path]:
    """Each file, and every case file anywhere under each folder."""
    for path in map(Path, paths):
        if not path.is_dir():
            yield path
        elif found := sorted(each for each in path.rglob(f"*{SUFFIX}") if not each.name.startswith(".")):
            yield from found
        else:
            raise InputError(f"{path}: there is no case file in it.", code="no_case")


def take_in_leftovers(patients: Patients) -> list[str]:
    """Take in work that was left unsaved, and version 0.2's recent cases. Returns a line for each failure.

    What can't be taken in stays where it is, for the next time.
    """
    problems, recent, names = [], home() / RECENT, []
    with suppress(OSError, ValueError, TypeError, KeyError):
        names = [name for name in json.loads(recent.read_bytes())["cases"] if Path(name).is_file()]
    for name in names[::-1]:
        try:
            take_in(patients, load_case(name))
            names.remove(name)
        except SocketAssistError as error:
            problems.append(str(error))
    if not names:
        recent.unlink(missing_ok=True)
    for path in sorted((home() / UNSAVED).glob(f"*{SUFFIX}"), key=lambda path: path.stat().st_mtime):
        try:
            with FileLock(path.with_suffix(".lock"), blocking=False):
                take_in(patients, load_case(path), after=path.stem.partition("-")[2])
                path.unlink()
            path.with_suffix(".lock").unlink(missing_ok=True)
        except SocketAssistError as error:
            problems.append(str(error))
        except OSError:  # which a time-out is: a window that is still open has it
            continue
    return problems
