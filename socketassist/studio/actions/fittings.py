"""Fittings, revisions and versions. Each action names the version that it was asked about."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import BaseModel

from socketassist.case.case import Case
from socketassist.case.fitting_dates import check_typed_date
from socketassist.case.sites import finding_at
from socketassist.case.visits import LABELS, Finding, Kind
from socketassist.core.errors import InputError
from socketassist.forms.visit import visit_form, visit_from
from socketassist.studio.actions.arguments import Point, Texts, checked
from socketassist.studio.session import Session
from socketassist.studio.slow_results import SlowResults
from socketassist.studio.view import View


class Draft(BaseModel):
    """A fitting as far as it has been typed, which is saved with its version."""

    texts: Texts = {}
    findings: list[Finding] = []
    unplaced: Kind | None = None  # a finding whose place hasn't been given yet
    corrects: int | None = None  # the recorded fitting that it is to replace
    came_from: int | None = None  # the version that was open before that correction was started

    @classmethod
    def of(cls, case: Case) -> "Draft":
        return cls.model_validate(case.open_version.draft_visit)

    @property
    def is_empty(self) -> bool:
        return not (self.findings or self.unplaced or self.corrects or any(self.texts.values()))


def change_version(session: Session, version: int, change: Callable[[Case], Case]) -> None:
    """Change the open version, if it is still the one that was on the screen."""
    session.check_idle()

    def checked_change(case: Case) -> Case:
        if case.number != version:
            raise InputError(f"version {case.number} is open now, so that wasn't done.", code="overtaken")
        return change(case)

    session.bench.apply(checked_change)


def _draft(session: Session, version: int) -> Draft:
    return Draft.of(session.bench.case.version(version))


def _keep(session: Session, version: int, draft: Draft, **changes: Any) -> None:
    draft = draft.model_copy(update=changes)
    session.bench.keep_draft_visit(version, {} if draft.is_empty else draft.model_dump(mode="json"))


def type_visit(session: Session, version: int, texts: Texts) -> None:
    """Keep what is typed in a fitting's form, right or wrong."""
    draft = _draft(session, version)
    _keep(session, version, draft, texts=draft.texts | texts)


def await_place(session: Session, version: int, kind: str | None) -> None:
    """Keep a finding until its place is given, or leave it out."""
    draft = _draft(session, version)
    _keep(session, version, Draft.model_validate(dict(draft) | {"unplaced": kind}))


def add_finding(
    session: Session, version: int, kind: str, position: Point | None = None, place: str = ""
) -> None:
    """At a point, at a named place, or with neither. The same finding is listed once."""
    draft, design = _draft(session, version), session.bench.case.version(version).design
    finding = (
        finding_at(kind, np.array(position), design)
        if position
        else Finding.model_validate({"kind": kind, "place": place})
    )
    _keep(session, version, draft, findings=list(dict.fromkeys([*draft.findings, finding])), unplaced=None)


def remove_finding(session: Session, version: int, index: int) -> None:
    """From the fitting that is being typed."""
    draft = _draft(session, version)
    _keep(session, version, draft, findings=[each for at, each in enumerate(draft.findings) if at != index])


def drop_draft(session: Session, version: int) -> None:
    """Empty the fitting's form. A correction that is given up goes back to the version that was open."""
    came_from = _draft(session, version).came_from
    _keep(session, version, Draft())
    case = session.bench.case
    if came_from and came_from in case.record.versions and case.number == version:
        open_version(session, came_from)


def record_visit(session: Session, version: int) -> None:
    """Record the fitting that was typed, or its correction. Asked twice, it finds the form empty."""

    def recorded(case: Case) -> Case:
        if (draft := Draft.of(case)).is_empty:
            return case
        if draft.unplaced:
            raise InputError(f"{LABELS[draft.unplaced]} has no place yet. Give one, or leave it out.")
        visit = visit_from(draft.texts, draft.findings)
        check_typed_date(case.open_version, visit, draft.corrects)
        if draft.corrects:
            case = case.correct_visit(draft.corrects, visit).with_draft_visit({})
            return case.version(back) if (back := draft.came_from or 0) in case.record.versions else case
        return case.record_visit(visit)

    change_version(session, version, recorded)


def correct_visit(session: Session, version: int, number: int) -> None:
    """Put a recorded fitting back in the form, with its version open."""
    session.check_idle()
    if not _draft(session, version).is_empty:
        raise InputError(f"a fitting of version {version} is being typed. Record it or clear it first.")
    if (visit := session.bench.case.version(version).numbered_visits.get(number)) is None:
        raise InputError("that fitting has been withdrawn meanwhile.", code="overtaken")
    draft = Draft(texts=dict(visit_form(visit).texts), findings=list(visit.findings), corrects=number)
    _keep(session, version, draft, came_from=session.bench.case.number)
    session.bench.open_version(version)


def withdraw_visit(session: Session, version: int, number: int) -> None:
    """The history keeps what it said."""
    session.check_idle()
    session.bench.apply(lambda case: case.version(version).correct_visit(number, None).version(case.number))


def apply_revision(session: Session, version: int, take: list[str], leave: list[str]) -> None:
    """Make the next version, from the revision that the page was shown."""
    session.check_idle()
    revision = SlowResults(session, session.bench.case, View()).revision.value
    if revision is None or revision.case.number != version:
        raise InputError("the case was changed meanwhile. Read the changes again.", code="overtaken")
    session.bench.revise(revision, take, leave)


def open_version(session: Session, version: int) -> None:
    """Work on another version."""
    session.check_idle()
    session.bench.open_version(version)


def branch(session: Session, version: int) -> None:
    """Start a new version from the open one."""
    change_version(session, version, Case.branch)


def set_accepted(session: Session, version: int, accepted: bool) -> None:
    """Say that the open version is the one that fits, or take that back."""
    change_version(session, version, Case.accept if accepted else Case.withdraw_acceptance)


ACTIONS = checked(
    type_visit,
    await_place,
    add_finding,
    remove_finding,
    drop_draft,
    record_visit,
    correct_visit,
    withdraw_visit,
    apply_revision,
    open_version,
    branch,
    set_accepted,
)
