"""From a file, a demo or unsaved work to an open case, and marking landmarks on the way."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import sep
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator

from socketassist.case.storage import SUFFIX, load_case
from socketassist.core.errors import Cancelled, InputError, LandmarksNeededError, SocketAssistError
from socketassist.core.patient import Patient, Sex
from socketassist.core.registry import get_level
from socketassist.core.scan import Side
from socketassist.formats.meshes import KINDS, SCAN_SUFFIXES, load_scan
from socketassist.formats.tape import load_tape
from socketassist.socket.layout import check_liner
from socketassist.studio.actions.arguments import Number, Point, TypedPath, checked
from socketassist.studio.problems import sentence
from socketassist.studio.session import NewScan, Session
from socketassist.workbench import recovery
from socketassist.workbench.intake import Intake
from socketassist.workbench.workbench import Workbench

Purpose = Literal["open", "later_scan", "tape", "setting"]


class Details(BaseModel):
    """What is typed about a patient."""

    name: str = ""
    height_cm: Number = None
    age_years: Number = None
    sex: Annotated[Sex | None, BeforeValidator(lambda sex: sex or None)] = None
    weight_kg: Number = None

    def patient(self) -> Patient:
        return Patient(**{key: getattr(self, key) for key in Details.model_fields})


class ScanDetails(Details):
    """And about a new scan."""

    level: str
    side: str
    units: str = ""
    liner_mm: Number = None
    as_is: bool = False
    library: TypedPath = None


def open_path(session: Session, path: Path) -> None:
    """Open a case or a scan that is on this computer."""
    if path.suffix.lower() == SUFFIX:
        session.open(Workbench.open(path))
    else:
        session.take_scan(NewScan(load_scan(path), path))


def take_files(session: Session, paths: list[Path], purpose: Purpose, key: str, discard: bool) -> None:
    """Use uploaded files, which are deleted afterwards. A scan may come with its materials and images."""
    if not paths:
        raise InputError("no file was given.")
    try:
        if purpose == "tape":
            _refit(session, tape=load_tape(paths[0]))
        elif purpose == "setting":
            with session.working("read", "Reading the file"):
                session.bench.set_fabrication(**{key: paths[0]})
        elif purpose == "later_scan":
            _take_later_scan(session, _main_file(paths, SCAN_SUFFIXES))
        else:
            _open_upload(session, _main_file(paths, (*SCAN_SUFFIXES, SUFFIX)), discard)
    except SocketAssistError as error:
        error.args = (str(error).replace(f"{paths[0].parent}{sep}", ""),)  # the user never saw that folder
        raise


def _main_file(paths: list[Path], suffixes: tuple[str, ...]) -> Path:
    found = [path for path in paths if path.suffix.lower() in suffixes]
    if len(found) > 1:
        raise InputError("there are several scans among those files. Choose one at a time.")
    if not found:
        raise InputError(f"{paths[0].name}: this isn't a scan. Use {KINDS}.", code="unknown_format")
    return found[0]


def _open_upload(session: Session, path: Path, discard: bool) -> None:
    """A browser doesn't say where a file came from, so its results are offered the working folder."""
    session.check_can_open(discard=discard)
    with session.working("read", "Reading the file"):
        if path.suffix.lower() == SUFFIX:
            bench = Workbench(load_case(path), recovered=recovery.RecoveryFile.new(path.stem))
            session.open(bench, discard=discard)
        else:
            scan = load_scan(path)
            session.open(None, discard=discard)
            session.take_scan(NewScan(scan, Path(path.name)))


def _take_later_scan(session: Session, path: Path) -> None:
    with session.working("read", "Reading the file"):
        intake = session.bench.intake.for_later(load_scan(path))
    session.take_scan(NewScan(intake.scan, Path(path.name), intake, marking=True))
    fit_marks(session)


def open_demo(session: Session, level: str) -> None:
    """A synthetic patient."""
    session.check_can_open(discard=False)
    with session.working("fit", "Generating a limb") as progress:
        session.open(Workbench.start(Intake.demo(level), progress))


def open_recent(session: Session, path: Path) -> None:
    """One of the recent cases, and no other file."""
    session.check_can_open(discard=False)
    if path not in recovery.recent():
        raise InputError("that case has been moved or deleted. Choose its file instead.")
    with session.working("read", "Opening the case"):
        session.open(Workbench.open(path))


def recover(session: Session, name: str, discard: bool = False) -> None:
    """Open work that an earlier run left unsaved, or throw it away."""
    session.check_can_open(discard=False)
    for file in recovery.unsaved():
        if file.path.name == name and discard:
            file.drop()
        elif file.path.name == name:
            with session.working("read", "Recovering your work"):
                session.open(Workbench.recover(file))
    session.announce()


def close(session: Session, discard: bool = False) -> None:
    """Back to the start."""
    session.check_idle()
    session.check_can_open(discard=discard)
    session.open(None, discard=discard)


def fit_scan(session: Session, details: ScanDetails) -> None:
    """Fit the new scan with these details. If marks would settle its anatomy, go on to marking."""
    new = _new_scan(session)
    check_liner(details.liner_mm or 0)
    intake = Intake(
        replace(new.scan, units=details.units or None),
        get_level(details.level).name,
        details.side,
        details.patient(),
        liner_mm=details.liner_mm or 0,
        as_is=details.as_is,
        library=details.library,
        source=new.source,
    )
    if new.intake and new.intake.level != intake.level:
        session.marks = {}
    session.new_scan = replace(new, intake=intake)
    fit_marks(session)


def set_marking(session: Session, marking: bool) -> None:
    """Go between a new scan's details and its landmarks. Leaving a later scan's goes back to the case."""
    session.check_idle()
    new = _new_scan(session)
    if session.open_bench and not marking:
        session.take_scan(None)
    else:
        session.new_scan = replace(new, marking=marking and new.intake is not None)
        session.announce()


def mark(session: Session, name: str, position: Point | None) -> None:
    """Put a landmark at a point, or take its mark away. An open case is fitted again at once."""
    marks = _marks(session)
    marks.pop(name, None)
    if position:
        mm_per_unit = 1.0 if session.new_scan else session.bench.mm_per_unit
        marks[name] = [coordinate / mm_per_unit for coordinate in position]
    session.marks = marks
    session.announce()
    if not session.new_scan:
        fit_marks(session)


def drop_marks(session: Session) -> None:
    """Forget the marks that couldn't be fitted."""
    session.marks, session.refusal = {}, None
    session.announce()


def fit_marks(session: Session) -> None:
    """Fit with the marks so far. If that fails, they stay to be corrected."""
    marks, new = session.marks, session.new_scan
    with _noting_refusal(session):
        if new and new.intake:
            _fit_new(session, replace(new.intake, landmarks=marks))
        else:
            _refit(session, landmarks=marks)
            if session.marks is marks:
                drop_marks(session)


def set_side(session: Session, side: Side) -> None:
    """Fit the open case again as the other side's limb."""
    if side != session.bench.design.limb.side:
        _refit(session, side=side)


def _marks(session: Session) -> dict[str, Any]:
    return dict(session.marks if session.marks or session.new_scan else session.bench.intake.landmarks)


def _fit_new(session: Session, intake: Intake) -> None:
    with session.working("fit", "Finding the anatomy") as progress:
        if session.open_bench:
            session.bench.continue_with(intake.fit(progress))
            session.take_scan(None)
        else:
            session.open(Workbench.start(intake, progress))


def _refit(session: Session, **details: Any) -> None:
    with session.working("fit", "Fitting again") as progress:
        session.bench.refit(progress, **details)


@contextmanager
def _noting_refusal(session: Session) -> Iterator[None]:
    """A refusal is part of the state, so that it is still there after a reload."""
    session.refusal = None
    try:
        yield
    except Cancelled:
        raise
    except SocketAssistError as error:
        session.refusal = sentence(str(error))
        if session.new_scan and isinstance(error, LandmarksNeededError):
            session.new_scan = replace(session.new_scan, marking=True, needed=error.landmarks)
        session.announce()


def _new_scan(session: Session) -> NewScan:
    if session.new_scan is None:
        raise InputError("no scan is waiting to be fitted.", code="no_scan")
    return session.new_scan


def cancel(session: Session) -> None:
    """Stop the job in hand."""
    if job := session.job:
        job.cancelled = True


def keep_draft(session: Session, name: Literal["details", "visit", "line", "choices"], value: Any) -> None:
    """Remember a form that is half filled in, or a line that hasn't been used yet."""
    session.drafts = {**session.drafts, name: value}
    session.announce()


ACTIONS = checked(
    open_demo,
    open_recent,
    recover,
    close,
    fit_scan,
    set_marking,
    mark,
    drop_marks,
    fit_marks,
    set_side,
    cancel,
    keep_draft,
)
