"""After the shape: flags, fabrication, saving and exporting, fittings and versions."""

from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import BaseModel

from socketassist.case.sites import finding_at
from socketassist.case.visits import Finding, FittingVisit
from socketassist.core.errors import InputError
from socketassist.fabrication.settings import setting_named
from socketassist.formats.viewer import open_in_viewer
from socketassist.studio.actions.arguments import Number, Point, TypedPath, checked
from socketassist.studio.session import Session
from socketassist.studio.slow_results import SlowResults
from socketassist.studio.view import View


class TypedVisit(BaseModel):
    """A fitting as its form has it."""

    findings: list[dict[str, Any]] = []
    comfort: Number = None
    sock_ply: Number = None
    pistoning_mm: Number = None
    note: str = ""


def acknowledge(session: Session, key: str, note: str = "") -> None:
    """Acknowledge a flag by its key, which holds only while the flag says what the user read."""
    session.check_idle()
    flags = SlowResults(session, session.bench.case, View()).flags
    if (flag := next((flag for flag in flags if flag.key == key), None)) is None:
        raise InputError("that flag has changed. Read it again.", code="overtaken")
    session.bench.apply(lambda case: case.acknowledge(flag, note))


def set_fabrication(session: Session, key: str, text: str) -> None:
    """Set a fabrication setting as it was typed. Nothing typed puts the usual value back."""
    session.check_idle()
    setting = setting_named(key)
    if setting.kind == "scan" and text:
        raise InputError("choose the scan's file instead.")
    session.bench.set_fabrication(**{key: setting.parse(text)})


def set_note(session: Session, note: str) -> None:
    """The note for the report."""
    session.bench.apply(lambda case: case if note == case.note else replace(case, note=note))


def save(session: Session, path: TypedPath = None, force: bool = False) -> str:
    """Replies with where it was saved."""
    return str(session.bench.save(path, force=force))


def export(session: Session, folder: TypedPath = None, force: bool = False) -> None:
    """Write the design's files."""
    bench = session.bench
    case, folder = bench.case, (folder or bench.usual_folder).resolve()
    with session.working("export", "Building the shell") as progress:
        session.exported = case, folder, bench.export(folder, force=force, progress=progress)


def show_folder(session: Session) -> None:
    """Open the last export's folder in the computer's file manager."""
    if not session.exported or not open_in_viewer(session.exported[1]):
        raise InputError("the folder couldn't be opened from here.", code="no_viewer")


def describe_finding(
    session: Session, kind: str, position: Point | None = None, place: str = ""
) -> dict[str, Any]:
    """Replies with a finding for the fitting's form: at a point, at a named place, or with neither."""
    design = session.bench.design
    finding = (
        finding_at(kind, np.array(position), design)
        if position
        else Finding.model_validate({"kind": kind, "place": place})
    )
    return finding.model_dump()


def record_visit(session: Session, visit: TypedVisit) -> None:
    """Record a fitting of the open version."""
    session.check_idle()
    session.bench.apply(lambda case: case.record_visit(FittingVisit.model_validate(visit.model_dump())))
    session.drafts = {**session.drafts, "visit": None, "choices": None}
    session.announce()


def apply_revision(session: Session, take: list[str], leave: list[str]) -> None:
    """Make the next version, from the revision that the page was shown."""
    session.check_idle()
    if (revision := SlowResults(session, session.bench.case, View()).revision.value) is None:
        raise InputError("the case was changed meanwhile. Read the changes again.", code="overtaken")
    session.bench.revise(revision, take, leave)
    session.drafts = {**session.drafts, "choices": None}
    session.announce()


def open_version(session: Session, number: int) -> None:
    """Work on another version."""
    session.check_idle()
    session.bench.apply(lambda case: case.version(number))


def branch(session: Session) -> None:
    """Start a new version from the open one."""
    session.check_idle()
    session.bench.apply(lambda case: case.branch())


def accept_version(session: Session) -> None:
    """The open version is the one that fits."""
    session.check_idle()
    session.bench.apply(lambda case: case.accept())


ACTIONS = checked(
    acknowledge,
    set_fabrication,
    set_note,
    save,
    export,
    show_folder,
    describe_finding,
    record_visit,
    apply_revision,
    open_version,
    branch,
    accept_version,
)
