"""The case file: writing it, reading it, and opening earlier formats."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from socketassist.case import schema
from socketassist.case.case import Case
from socketassist.case.visits import FittingVisit
from socketassist.core import registry
from socketassist.core.errors import InputError
from socketassist.core.level import Level
from socketassist.core.limb import Limb
from socketassist.core.template import Template
from socketassist.design.plan import Plan
from socketassist.design.proposal import Design
from socketassist.fitting.landmarks import with_all_landmarks
from socketassist.formats.archive import archive_bytes, read_archive
from socketassist.formats.files import StrPath, about, read_bytes
from socketassist.formats.saving import write_file
from socketassist.geometry.chart import Chart
from socketassist.socket.layout import Layout

FORMAT, SUFFIX, LIMIT_MB = 2, ".socketcase", 150


def case_bytes(case: Case) -> bytes:
    """The content of a case file."""
    versions = case.versions
    limbs = list(dict.fromkeys(version.design.limb for version in versions))
    tree = {
        "level": case.design.limb.level.name,
        "limbs": schema.written(limbs),
        "versions": [_stored(version, limbs.index(version.design.limb)) for version in versions],
        "open": case.number,
    }
    return archive_bytes("case", FORMAT, tree)


def _stored(version: Case, limb: int) -> dict[str, Any]:
    design = version.design
    return {
        "number": version.number,
        "parent": version.parent,
        "date": version.date and version.date.isoformat(),
        "reasons": version.reasons,
        "visits": version.visits,
        "accepted": version.accepted,
        "limb": limb,
        "template": design.template,
        "liner_mm": design.liner_mm,
        "plan": schema.written(design.plan),
        "edits": design.edits,
        "socket": design.review.socket.radii,
        "fabrication": version.fabrication.self_contained(),
        "note": version.note,
        "acknowledged": version.acknowledged,
    }


def save_case(case: Case | Design, path: StrPath) -> None:
    """Write a case file. An earlier one of that name stays whole until the new one is on the disk."""
    write_file(path, case_bytes(Case.of(case)))


def load_case(path: StrPath) -> Case:
    """Reopen a case at the version that was open. It needs neither its scans, template, model nor library."""
    with about(path):
        tree = read_archive(read_bytes(Path(path), LIMIT_MB), "case", FORMAT, LIMIT_MB, {1: _from_format_1})
        level = registry.get_level(str(tree.get("level")))
        try:
            with np.errstate(divide="raise", invalid="raise", over="raise"):
                return _case(schema.StoredCase.model_validate(tree), level)
        except (ValueError, IndexError, KeyError, TypeError, AttributeError, ArithmeticError):
            raise InputError("its content doesn't make a case. Use a backup, or design it again.") from None


def _from_format_1(tree: dict[str, Any]) -> dict[str, Any]:
    """Format 1 held one limb and one undated design, which becomes version 1."""
    history: dict[str, Any] = {
        "number": 1,
        "parent": None,
        "date": None,
        "reasons": [],
        "visits": [],
        "accepted": False,
    }
    version = tree | history | {"limb": 0}
    return {"level": tree.get("level"), "limbs": [tree.get("limb")], "versions": [version], "open": 1}


def _case(stored: schema.StoredCase, level: Level) -> Case:
    limbs = [_checked(with_all_landmarks(schema.read(Limb, limb, level=level))) for limb in stored.limbs]
    layouts: list[Layout] = []  # most versions share one, which is the slow part of opening
    versions = {
        version.number: Case(
            _design(version, _layout(layouts, limbs[version.limb], version.template, version.liner_mm)),
            version.fabrication,
            version.note,
            version.acknowledged,
            number=version.number,
            parent=version.parent,
            date=version.date,
            reasons=version.reasons,
            visits=version.visits,
            accepted=version.accepted,
        )
        for version in stored.versions
    }
    if len(versions) < len(stored.versions) or {v.parent for v in versions.values()} - {None, *versions}:
        raise ValueError("its versions' numbers disagree")
    return replace(versions.pop(stored.open), others=(*versions.values(),))


def _checked(limb: Limb) -> Limb:
    level = limb.level
    if not 0.1 < limb.scale < 5 or min(limb.chart.spacing) < 0.02:
        raise ValueError("it is no limb's size")
    measured = [limb.measures, *(other.measures for other in limb.similar)]
    if (
        not all(level.measures.keys() <= measures.keys() for measures in measured)
        or not {"length_mm", "volume_ml"} <= limb.measures.keys()
        or limb.landmarks.keys() != {spec.name for spec in level.landmarks}
    ):
        raise ValueError("it lacks a measure or a landmark")
    return limb


def _layout(known: list[Layout], limb: Limb, template: Template, liner_mm: float) -> Layout:
    for layout in known:
        if (layout.limb, layout.template, layout.liner_mm) == (limb, template, liner_mm):
            return layout
    known.append(Layout.of(limb, template, liner_mm))
    return known[-1]


def _design(stored: schema.StoredVersion, layout: Layout) -> Design:
    chart, plan = layout.limb.chart, schema.read(Plan, stored.plan)
    shape = chart.radii.shape
    if not shape == stored.socket.shape == plan.gross.shape or plan.trim.shape != shape[1:]:
        raise ValueError("its arrays disagree")
    if plan.targets.keys() != stored.template.zones.keys():
        raise ValueError("its plan isn't its template's")
    if plan.precedent and not all("length_mm" in past.measures for past in plan.precedent.similar):
        raise ValueError("it lacks a measure")
    socket = Chart(chart.spine, stored.socket, chart.edge)
    return Design.of(layout.moved(stored.edits.moves), plan, stored.edits, socket)


def lost_fittings(case: Case, path: Path) -> int:
    """How many of a case file's fittings `case` lacks, and would erase. 0 if the file can't be read."""
    try:
        stored = read_archive(read_bytes(path, LIMIT_MB), "case", FORMAT, LIMIT_MB, {1: _from_format_1})
        theirs = [FittingVisit.model_validate(v) for version in stored["versions"] for v in version["visits"]]
    except (InputError, KeyError, TypeError):
        return 0
    return len(set(theirs) - {visit for version in case.versions for visit in version.visits})
