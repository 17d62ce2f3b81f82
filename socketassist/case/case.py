"""A case: a design with everything that the prosthetist has decided about it, and the file that holds one."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np
from pydantic import BaseModel, ConfigDict, create_model

from socketassist.core import registry
from socketassist.core.edits import Edits
from socketassist.core.errors import InputError
from socketassist.core.flags import Flag
from socketassist.core.limb import Limb
from socketassist.core.template import Template
from socketassist.design.proposal import Design, Plan
from socketassist.fabrication.settings import Fabrication
from socketassist.fitting.landmarks import with_all_landmarks
from socketassist.formats.archive import archive_bytes, read_archive
from socketassist.formats.files import StrPath, about, read_bytes, write_all
from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.chart import Chart
from socketassist.socket.layout import Layout

FORMAT, SUFFIX, LIMIT_MB = 1, ".socketcase", 50
MAX_NOTE = 20_000
_LIMB_FIELDS = [part.name for part in fields(Limb) if part.name != "level"]


@dataclass(frozen=True, eq=False)
class Case(Value):
    design: Design
    fabrication: Fabrication = field(default_factory=Fabrication)
    note: str = ""
    acknowledged: Mapping[str, str] = field(
        default_factory=dict
    )  # each flag's `key`, and what was said of it

    def __post_init__(self) -> None:
        if any(
            not isinstance(text, str) or len(text) > MAX_NOTE
            for text in (self.note, *self.acknowledged.values())
        ):
            raise InputError(f"a note must be text of at most {MAX_NOTE:,} characters. Shorten it.")
        super().__post_init__()

    @classmethod
    def of(cls, subject: "Case | Design") -> "Case":
        return subject if isinstance(subject, Case) else cls(subject)

    def acknowledge(self, flag: Flag, note: str) -> "Case":
        """The note is printed beside the flag until its severity or its value changes."""
        return replace(self, acknowledged={**self.acknowledged, flag.key: note})


def case_bytes(case: Case) -> bytes:
    design = case.design
    tree = {
        "level": design.limb.level.name,
        "limb": {name: getattr(design.limb, name) for name in _LIMB_FIELDS},
        "template": design.template,
        "liner_mm": design.liner_mm,
        "plan": design.plan,
        "edits": design.edits,
        "socket": design.review.socket.radii,  # so that a later version opens the very same socket
        "fabrication": case.fabrication.self_contained(),
        "note": case.note,
        "acknowledged": case.acknowledged,
    }
    return archive_bytes("case", FORMAT, tree)


def save_case(case: Case | Design, path: StrPath) -> None:
    """Write a case file. An earlier one of that name stays whole until the new one is on the disk."""
    write_all(Path(path).parent, {Path(path).name: case_bytes(Case.of(case))})


def load_case(path: StrPath) -> Case:
    """Reopen a case. It needs neither its scan, nor its template, model or library."""
    with about(path):
        tree = read_archive(read_bytes(Path(path), LIMIT_MB), "case", FORMAT, LIMIT_MB)
        level = registry.get_level(str(tree.get("level")))
        try:
            with np.errstate(divide="raise", invalid="raise", over="raise"):
                return _rebuilt(_schema().model_validate(tree), level)
        except (ValueError, IndexError, KeyError, TypeError, ArithmeticError):
            raise InputError("its content doesn't make a case. Use a backup, or design it again.") from None


@cache
def _schema() -> type[BaseModel]:
    config, hints = ConfigDict(arbitrary_types_allowed=True), get_type_hints(Limb)
    limb: dict[str, Any] = {
        part.name: (hints[part.name], ... if part.default is MISSING else part.default)
        for part in fields(Limb)
        if part.name in _LIMB_FIELDS
    }
    return create_model(
        "StoredCase", __config__=config, limb=(create_model("StoredLimb", __config__=config, **limb), ...),
        template=(Template, ...), liner_mm=(float, ...), plan=(Plan, ...), edits=(Edits, ...),
        socket=(Array, ...), fabrication=(Fabrication, ...), note=(str, ...),
        acknowledged=(dict[str, str], ...),
    )  # fmt: skip


def _rebuilt(stored: Any, level: Any) -> Case:
    limb, plan = with_all_landmarks(Limb(level=level, **dict(stored.limb))), stored.plan
    shape = limb.chart.radii.shape
    if (
        not shape == stored.socket.shape == plan.gross.shape
        or plan.trim.shape != shape[1:]
        or not 0.1 < limb.scale < 5
    ):
        raise ValueError("its arrays disagree")
    if plan.targets.keys() != stored.template.zones.keys() or min(limb.chart.spacing) < 0.02:
        raise ValueError("its plan isn't its template's")
    measured = [limb.measures, *(other.measures for other in limb.similar)]
    if (
        not all(level.measures.keys() <= measures.keys() for measures in measured)
        or not {"length_mm", "volume_ml"} <= limb.measures.keys()
        or not all(
            "length_mm" in past.measures for past in (plan.precedent.similar if plan.precedent else ())
        )
        or limb.landmarks.keys() != {spec.name for spec in level.landmarks}
    ):
        raise ValueError("it lacks a measure or a landmark")
    layout = Layout.of(limb, stored.template, stored.liner_mm).moved(stored.edits.moves)
    design = Design.of(layout, plan, stored.edits, Chart(limb.chart.spine, stored.socket, limb.chart.edge))
    return Case(design, stored.fabrication, stored.note, stored.acknowledged)
