"""A patient's details are typed once, and reach the case of each of their limbs."""

import datetime
import hashlib
import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic_core import to_json

from socketassist.case.case import Case
from socketassist.case.decisions import decisions_of
from socketassist.case.storage import check_replaceable, load_case, put_all_results_aside
from socketassist.core.errors import InputError, OutputError
from socketassist.core.patient import Patient
from socketassist.core.progress import Progress, silent
from socketassist.patients.folder import LimbPlace, Patients
from socketassist.patients.locks import CaseLock
from socketassist.patients.records import PatientRecord
from socketassist.patients.stamp import stamp_of

# What a report may give of any version, apart from its design.
REPORTED = ("number", "seal", "patient", "note", "acknowledgements", "visit_log", "ordered", "inspections")


def corrected(case: Case, progress: Progress = silent, **inputs: Any) -> Case:
    """`Case.correct`, with the library that the design was proposed with, if that is still there."""
    if "library" not in inputs and (path := case.design.choice.library):
        from socketassist.clinic.library import Library  # slow to import

        with suppress(InputError):  # then a design that needs it says so
            inputs["library"] = Library(path)
    return case.correct(progress, **inputs)


def with_details(case: Case, details: Patient) -> Case:
    """With all of a patient's present details, even those that its open version happens to have already."""
    case = corrected(case, patient=details)
    return case if (record := case.record.knowing(details)) is case.record else Case.of(record)


def keeping_files(patients: Patients, place: LimbPlace, before: Case, after: Case) -> Case:
    """A corrected case. If that puts it back exactly as it was when it had files, they are current again."""
    if after.record.released:
        return after
    if before.record.released:
        was = before.record.released, _digest(before)
        patients.change(place.patient, lambda r: r.with_limb(place.limb, before_correction=was), touch=False)
        return after
    number, digest = patients.patient(place.patient).limb(place.limb).before_correction or (0, "")
    if number not in after.record.versions:
        return after
    released = Case.of(replace(after.record, released=number))
    return released if _digest(released) == digest else after


def _digest(case: Case) -> str:
    """Of all that was given, decided and recorded. Its arrays may change in their last digits on saving."""
    record, released = case.record, case.version(case.record.released or case.number)
    versions = [
        [own.decisions.value, *(getattr(own, name) for name in REPORTED)] for own in record.versions.values()
    ]
    facts = vars(record) | {"versions": versions, "now": decisions_of(released.design, released.fabrication)}
    plain = json.loads(to_json(facts), parse_int=float)  # 74 kg is 74.0 once it has been saved
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:24]


def change_details(
    patients: Patients, patient: str, details: Patient, progress: Progress = silent
) -> PatientRecord:
    """Change a patient's details, unless they contradict one of their scans.

    A case that someone has open takes them before it is exported or closed. Its files go out of date at once.
    """
    record = patients.patient(patient)
    if details == record.details_today:
        return record
    for limb, entry in record.limbs.items():
        if entry.summary:
            corrected(load_case(patients.case_path(LimbPlace(record.id, limb))), progress, patient=details)
    store_details(patients, patient, details)
    return patients.patient(patient)


def store_details(patients: Patients, patient: str, details: Patient, done: Collection[str] = ()) -> None:
    """Keep the details, and give them to each limb's case but those that are `done`."""

    def changed(record: PatientRecord) -> PatientRecord:
        record = record.model_copy(update={"details": details, "age_given": datetime.date.today()})
        for limb, entry in record.limbs.items():
            record = record.with_limb(limb, details_changed=bool(entry.summary) and limb not in done)
        return record

    record = patients.change(patient, changed)
    for place in (
        LimbPlace(record.id, limb) for limb, entry in record.limbs.items() if entry.details_changed
    ):
        try:
            with CaseLock(path := patients.case_path(place)):
                with_current_details(patients, place, load_case(path))
        except InputError:
            with suppress(OutputError):
                if put_all_results_aside(path):
                    _note_outdated(patients, place)


def _note_outdated(patients: Patients, place: LimbPlace) -> None:
    stamp = stamp_of(patients.case_path(place)) or ""
    patients.change(place.patient, lambda record: record.with_limb(place.limb, outdated_at=stamp))


def with_current_details(patients: Patients, place: LimbPlace, case: Case) -> Case:
    """The case with any details that it has missed, saved. Hold its `CaseLock` for this."""
    record = patients.patient(place.patient)
    if not record.limbs[place.limb].details_changed:
        return case
    had_files = bool(case.record.released or record.limbs[place.limb].lost_files)
    case = keeping_files(patients, place, case, with_details(case, record.details_today))
    patients.write_case(place, case, lambda: check_replaceable(case, patients.case_path(place)))
    patients.change(
        place.patient, lambda record: record.with_limb(place.limb, details_changed=False, outdated_at="")
    )
    if had_files and not case.record.released:
        _note_outdated(patients, place)
    return case
