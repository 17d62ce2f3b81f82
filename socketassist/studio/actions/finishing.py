"""After the shape: flags, fabrication and exporting."""

from socketassist.core.errors import InputError
from socketassist.formats.viewer import open_in_viewer
from socketassist.forms.definitive import definitive_form
from socketassist.forms.settings import settings_form
from socketassist.studio.actions.arguments import Texts, checked
from socketassist.studio.actions.fittings import change_version
from socketassist.studio.session import Session
from socketassist.workbench import other_side


def acknowledge(session: Session, version: int, key: str, note: str = "") -> None:
    """Acknowledge a flag by its key, which holds only while the flag says what the user read."""
    flags = session.background.flags(session.bench.case)
    if (flag := next((flag for flag in flags if flag.key == key), None)) is None:
        raise InputError("that flag has changed. Read it again.", code="overtaken")
    change_version(session, version, lambda case: case.acknowledge(flag, note))


def withdraw_acknowledgement(session: Session, version: int, key: str) -> None:
    """The flag counts again."""
    change_version(session, version, lambda case: case.withdraw_acknowledgement(key))


def set_fabrication(session: Session, texts: Texts) -> None:
    """Change fabrication settings. An empty field puts the usual value back."""
    session.check_idle()
    form = settings_form(session.bench.case)
    if any(field.kind == "file" and texts.get(field.name) for field in form.fields):
        raise InputError("choose the scan's file instead.")
    session.bench.set_fabrication(**form.changes(texts))


def set_note(session: Session, note: str) -> None:
    """The note for the report."""
    session.bench.apply(lambda case: case.with_note(note))


def export(session: Session) -> None:
    """Write the open version's files, in their one place."""
    bench = session.bench
    with session.working("export", "Building the shell") as progress:
        shown = session.background.manufacture(bench.case, start=False).value
        session.held_back = bench.case if bench.export(progress, shown=shown)["held_back_by"] else None


def make_definitive(session: Session, version: int, texts: Texts) -> None:
    """Start the definitive socket, from the accepted version that was on the screen."""
    bench = session.bench
    if bench.case.accepted_number != version:
        raise InputError(f"version {version} isn't the accepted one now.", code="overtaken")
    with session.working("definitive", "Starting the definitive socket") as progress:
        bench.make_definitive(progress, **definitive_form(bench.case.version(version)).read(texts))


def match_other_leg(session: Session) -> None:
    """Stand this side level with the patient's other."""
    session.check_idle()
    other_side.match_other_leg(session.bench)


def order(session: Session, version: int) -> None:
    """Export the open version with its order."""
    bench = session.bench
    if bench.case.number != version:
        raise InputError(f"version {bench.case.number} is open now, so that wasn't done.", code="overtaken")
    with session.working("export", "Writing the order") as progress:
        bench.export(progress, order=True)
        session.held_back = None


def show_folder(session: Session) -> None:
    """Open the version's folder in the computer's file manager."""
    if not open_in_viewer(folder := session.bench.results_folder):
        raise InputError(f"the folder couldn't be opened from here. It is {folder}.", code="no_viewer")


ACTIONS = checked(
    acknowledge,
    withdraw_acknowledgement,
    set_fabrication,
    set_note,
    export,
    make_definitive,
    match_other_leg,
    order,
    show_folder,
)
