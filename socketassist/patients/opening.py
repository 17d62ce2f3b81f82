"""What every front end does first with the patients' folder."""

import shutil
import time
from contextlib import suppress

from socketassist.formats.home import home
from socketassist.formats.results_folder import CASE_SUFFIX
from socketassist.formats.saving import ABANDONED_S
from socketassist.patients.folder import ID, PASSING, RECENT, UNSAVED, Patients


def open_patients() -> tuple[Patients, list[str]]:
    """The folder, with any work that was left outside it taken in, and a line for each piece that couldn't
    be.
    """
    patients = Patients()
    patients.check_present()
    _finish_erasing(patients)
    if not ((home() / RECENT).exists() or any((home() / UNSAVED).glob(f"*{CASE_SUFFIX}"))):
        return patients, []
    from socketassist.patients.taking_in import take_in_leftovers  # cases are slow to import

    return patients, take_in_leftovers(patients)


def _finish_erasing(patients: Patients) -> None:
    """Remove what a killed program left."""
    for folder in (patients.folder / PASSING).glob("*"):
        with suppress(OSError):
            if ID.fullmatch(folder.name) or time.time() - folder.stat().st_mtime > ABANDONED_S:
                shutil.rmtree(folder)
