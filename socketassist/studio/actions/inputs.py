"""Giving, changing and clearing what a design starts from, for a new scan or for the open case."""

from typing import Any

from socketassist.core.tape import Tape
from socketassist.forms.intake import limb_form, patient_from, style_form
from socketassist.forms.tape import tape_from
from socketassist.patients.details import change_details
from socketassist.studio.actions.arguments import Point, Texts, checked
from socketassist.studio.session import Session

WORKING = "correct", "Working it out again"


def set_patient(session: Session, texts: Texts) -> None:
    """Change the details that are given. They reach each of the patient's limbs."""
    with session.working(*WORKING) as progress:
        if bench := session.open_bench:
            bench.correct(progress, patient=patient_from(texts, bench.case.patient))
        else:
            details = patient_from(texts, session.patients.patient(session.patient).details_today)
            change_details(session.patients, session.patient, details, progress)


def set_limb(session: Session, texts: Texts) -> None:
    """Change the level, the side or whatever else the scan was said to be."""
    if new := session.new_scan:
        new.form.changes(texts)  # which refuses a slip now, and not at the fit
        new.type(texts)
        session.announce()
    else:
        with session.working(*WORKING) as progress:
            session.bench.correct(progress, **limb_form(session.bench.design).changes(texts))


def set_style(session: Session, texts: Texts) -> None:
    """Propose again with another style, suspension or liner."""
    with session.working(*WORKING) as progress:
        session.bench.correct(progress, **style_form(session.bench.design).changes(texts))


def leave_library(session: Session) -> None:
    """Propose again without the clinic's library that the design was learned from."""
    correct(session, library=None)


def set_tape(session: Session, texts: Texts) -> None:
    """From all of the tape's form. With no readings, the tape is removed."""
    if session.new_scan:
        earlier = session.new_scan.tape
    else:
        earlier = None if session.measures else session.bench.design.limb.tape
    use_tape(session, tape_from(texts, earlier))


def use_tape(session: Session, tape: Tape | None) -> None:
    """For the new scan or the new measures, or else for the open case."""
    if new := session.new_scan or session.measures:
        new.set_tape(tape)
        session.announce()
    else:
        correct(session, tape=tape)


def mark(session: Session, name: str, position: Point | None) -> None:
    """Put a landmark at a point, or take its mark away. An open case is fitted again at once."""
    if new := session.new_scan:
        new.mark(name, position)
        session.announce()
    else:
        with session.working(*WORKING) as progress:
            session.bench.mark({name: position}, progress)


def confirm_landmarks(session: Session, confirmed: bool) -> None:
    """Record that the landmarks were palpated and are where they are shown, or withdraw that."""
    correct(session, confirmed=confirmed)


def correct(session: Session, **inputs: Any) -> None:
    """`Workbench.correct`, as a job."""
    with session.working(*WORKING) as progress:
        session.bench.correct(progress, **inputs)


ACTIONS = checked(set_patient, set_limb, set_style, leave_library, set_tape, mark, confirm_landmarks)
