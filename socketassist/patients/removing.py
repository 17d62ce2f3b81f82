"""Erasing a patient: their cases, their files, and their entries in the index and the clinic's library."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from socketassist.case.case import Case
from socketassist.case.storage import SUFFIX, load_case, read_record
from socketassist.core.errors import InputError
from socketassist.formats.home import home
from socketassist.formats.saving import move, writing_to
from socketassist.patients.folder import PASSING, UNSAVED, LimbPlace, Patients
from socketassist.patients.library_feed import erase_from_library
from socketassist.patients.locks import CaseLock
from socketassist.patients.records import PatientRecord


def removal_question(record: PatientRecord) -> str:
    """What every front end asks first."""
    limbs = " and ".join(entry.title.lower() for entry in record.limbs.values())
    return (
        f"Erase {record.name} ({record.id}{f', {limbs}' * bool(limbs)}), with every scan, version, fitting "
        "and file, and their sockets in the clinic's library? This can't be undone. Backups and copies that "
        "were sent out are not touched."
    )


def remove_patient(patients: Patients, patient: str) -> None:
    """Refused, with nothing erased, while someone has one of their cases open or the library can't be
    reached.
    """
    record, folder = patients.patient(patient), patients.folder_of(patient)
    cases = {entry.summary.case_id for entry in record.limbs.values() if entry.summary}
    with ExitStack() as locks:
        paths = [patients.case_path(LimbPlace(record.id, limb)) for limb in record.limbs]
        for path in paths:
            locks.enter_context(CaseLock(path))
        erase_from_library(patients, _readable(paths), record.id)
    for path in (home() / UNSAVED).glob(f"*{SUFFIX}"):  # which would otherwise bring them back
        with suppress(InputError, OSError):
            if read_record(path).id in cases:
                path.unlink()
    with writing_to(patients.folder, folder), patients.logging(record.id):
        patients.make_folder(patients.folder / PASSING)
        move(folder, leaving := patients.folder / PASSING / record.id)  # so that none is left half erased
        shutil.rmtree(leaving)
    patients.index.update()


def _readable(paths: Iterable[Path]) -> Iterator[Case]:
    """A damaged case mustn't stand in the way of erasing."""
    for path in paths:
        with suppress(InputError):
            yield load_case(path)
