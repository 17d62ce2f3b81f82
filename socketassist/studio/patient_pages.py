"""The state of the two screens that have no 3D view: all the patients, and one patient's page."""

import datetime
from typing import Any

from socketassist.core.registry import levels
from socketassist.core.restating import change_line
from socketassist.formats.meshes import KINDS
from socketassist.formats.user_settings import saved_units
from socketassist.forms.intake import patient_form
from socketassist.forms.visit import REVIEW
from socketassist.patients.folder import LimbPlace, Patients
from socketassist.patients.index import ListedPatient
from socketassist.patients.records import Event, PatientRecord, Waiting
from socketassist.patients.removing import removal_question
from socketassist.studio.messages import Form, Shown, State
from socketassist.studio.session import Session

LISTED, WAITING_LISTED = 30, 50  # a search finds the rest
HEADINGS = {
    "scan": "Scan",
    "measures": "Measures",
    "version": "Designed",
    "made": "Exported",
    "fitting": "Fitting",
    "accepted": "Acceptance",
}


class PatientsState(State):
    found: list[ListedPatient]  # the recent ones, until something is searched for
    more: bool
    waiting: dict[Waiting, list[ListedPatient]]
    most_waiting: int = WAITING_LISTED
    new_patient: Form
    levels: list[str]
    kinds: str
    notices: list[str]


class HistoryLine(Event):
    heading: str


class LimbCard(Shown):
    limb: str
    title: str
    waiting: Waiting
    problem: str
    notice: str
    scan_waits: bool
    measures_wait: bool  # and what waits is a tape alone
    version: int | None  # None until its first scan has been fitted
    code: str
    review: datetime.date | None
    review_form: Form
    events: list[HistoryLine]


class PatientState(State):
    limbs: list[LimbCard]
    details: Form
    removal_question: str


def patients_state(session: Session, search: str, common: dict[str, Any]) -> PatientsState:
    """Only the index is read, so it takes as long for any number of patients."""
    found = session.patients.index.search(search, LISTED + 1)
    return PatientsState(
        **common,
        found=found[:LISTED],
        more=len(found) > LISTED,
        waiting=session.patients.index.waiting(WAITING_LISTED),
        new_patient=Form.drawing(patient_form()),
        levels=list(levels()),
        kinds=KINDS,
        notices=session.notices,
    )


def _history_line(event: Event) -> HistoryLine:
    heading, text = HEADINGS[event.kind], event.text
    if event.kind == "version":
        text = change_line(text, saved_units())
    elif event.kind == "made" and ": " in text:  # an order, or a check of the finished socket, names itself
        heading, text = text.split(": ", 1)
    return HistoryLine.model_validate(dict(event) | {"heading": heading, "text": text})


def patient_state(patients: Patients, record: PatientRecord, common: dict[str, Any]) -> PatientState:
    """No case is opened for it."""
    cards = [
        LimbCard.of(
            entry,
            limb=limb,
            notice=f"{entry.notice} {patients.stale_reports(LimbPlace(record.id, limb))}".strip(),
            scan_waits=entry.scan is not None,
            version=entry.summary and entry.summary.version,
            code=entry.summary.code if entry.summary else "",
            review=record.review_date(limb),
            review_form=Form.drawing(REVIEW.showing({"review": entry.review})),
            events=list(map(_history_line, entry.summary.events)) if entry.summary else [],
        )
        for limb, entry in record.limbs.items()
    ]
    details = Form.drawing(patient_form(record.details_today))
    return PatientState(**common, limbs=cards, details=details, removal_question=removal_question(record))
