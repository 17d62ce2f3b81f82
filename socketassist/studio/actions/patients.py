"""Going between the patients, their pages and their limbs' cases."""

from socketassist.case.case import Case, same_name
from socketassist.core.errors import InputError
from socketassist.forms.intake import patient_from
from socketassist.forms.visit import REVIEW
from socketassist.patients.folder import LimbPlace
from socketassist.patients.removing import remove_patient
from socketassist.patients.taking_in import take_in
from socketassist.studio.actions.arguments import Texts, checked
from socketassist.studio.actions.scans import file_scan
from socketassist.studio.session import Session
from socketassist.workbench.named_version import open_named
from socketassist.workbench.workbench import Workbench

TAKEN_IN = {
    "added": "The case is now among the patients.",
    "known": "That case was here already, and this is it.",
    "updated": "That case was here already. What was new in the file has been added to it.",
    "copy": "That case was here already, with other work in it. Both are kept, on this patient's page.",
}


def show_patient(session: Session, patient: str | None, discard: bool = False) -> None:
    """Go to a patient's page, or to all the patients. `discard` gives up work that can't be kept."""
    session.check_can_leave()
    session.show(patient, discard=discard)


def choose_patient(session: Session, patient: str) -> None:
    """Go to a patient's page. An incoming scan is of their first limb, if they have none yet."""
    record = session.patients.patient(patient)
    show_patient(session, record.id)
    if session.incoming and not record.limbs:
        file_scan(session)


def add_patient(session: Session, texts: Texts, namesake: bool = False) -> None:
    """Someone whose name is there already is added only as a `namesake`."""
    session.check_can_leave()
    details = patient_from(texts)
    found = session.patients.index.search(details.name) if details.name and not namesake else []
    if same := [each.id for each in found if same_name(each.name, details.name)]:
        message = f"there is a patient of that name already ({', '.join(same[:3])}). Is this another person?"
        raise InputError(message, code="namesake")
    choose_patient(session, session.patients.add(details).id)


def erase_patient(session: Session, patient: str) -> None:
    """With all their files. The page has asked first."""
    session.check_can_leave()
    remove_patient(session.patients, patient)
    session.show()


def open_limb(session: Session, limb: str, version: int | None = None) -> None:
    """One of the open patient's cases, at the version that its card names."""
    session.check_can_leave()
    place = LimbPlace(session.patient, limb)
    shown = session.patients.patient(place.patient).limb(limb).summary
    with session.working("read", "Opening the case"):
        session.show(bench=open_named(session.patients, place, shown, version))


def open_taken_in(session: Session, case: Case, patient: str | None) -> str:
    """Take a case in, for this patient or for a new one, and open it. Returns what became of it."""
    session.show(patient)  # which frees the open case, since this may be a copy of it
    taken = take_in(session.patients, case, patient)
    session.show(bench=Workbench.open(session.patients.case_path(taken.place), session.patients))
    return TAKEN_IN[taken.outcome]


def add_to_patients(session: Session) -> str:
    """Go on with a case from a file of its own among the patients. Replies with what became of it."""
    session.check_can_leave()
    session.patients.check_present()
    with session.working("read", "Adding the case"):
        return open_taken_in(session, session.bench.case, None)


def mark_printed(session: Session, limb: str, printed: bool) -> None:
    """Say whether a limb's current shell has been made."""
    session.patients.mark_printed(LimbPlace(session.patient, limb), printed)
    session.announce()


def set_review(session: Session, limb: str, texts: Texts) -> None:
    """Set when a limb is to be seen again."""
    session.patients.set_review(LimbPlace(session.patient, limb), REVIEW.read(texts)["review"])
    session.announce()


def dismiss_outdated_files(session: Session) -> None:
    """Close the notice about exported files that have gone out of date, in every tab."""
    session.bench.dismiss_outdated_files()


def try_again(session: Session) -> None:
    """Look for the patients' folder again, or for whether the open case has been given up by another."""
    if session.open_bench:
        try:
            session.bench.apply(lambda case: case)
        except InputError as error:
            if error.code != "overtaken":  # which only says that the case now has the other's changes
                raise
        session.announce()
    else:
        session.take_in_leftovers()


def cancel(session: Session) -> None:
    """Stop the job in hand."""
    if job := session.job:
        job.cancelled = True


ACTIONS = checked(
    show_patient,
    choose_patient,
    add_patient,
    erase_patient,
    open_limb,
    add_to_patients,
    mark_printed,
    set_review,
    dismiss_outdated_files,
    try_again,
    cancel,
)
