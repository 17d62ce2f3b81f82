"""Marked landmarks: their names, and whether they can be believed."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np

from socketassist.errors import InputError, unknown_name
from socketassist.fitting.cloud import Cloud
from socketassist.fitting.search import MARK_OFF_SKIN_MM
from socketassist.formats.landmarks import as_point
from socketassist.geometry.arrays import Array, norm
from socketassist.level import Level, plain_name, spoken
from socketassist.population.model import ShapeModel
from socketassist.scan import Scan

# Two marks near the joint must be between these multiples of their usual distance apart.
PLAUSIBLE_SPAN = (0.3, 2.2)


def gather(level: Level, scan: Scan, given: Mapping[str, Any]) -> dict[str, Array]:
    """The user's marks, over those of the scan's own file. A file's other landmarks are not ours to judge."""
    marks = {}
    for text, position in given.items():
        if (name := level.landmark_named(text)) is None:
            raise InputError(
                unknown_name("landmark", plain_name(text), [spec.name for spec in level.landmarks])
            )
        if name in marks:
            raise InputError(f"the landmark {name!r} is given twice. Keep one.")
        marks[name] = np.array(as_point(name, position))
    return {name: at for text, at in scan.landmarks.items() if (name := level.landmark_named(text))} | marks


def check(marks: Mapping[str, Array], cloud: Cloud, level: Level, model: ShapeModel) -> None:
    """Refuse marks, in millimetres, that can't be on this limb."""
    for name, at in marks.items():
        if (distance := cloud.tree.query(at)[0]) > MARK_OFF_SKIN_MM:
            raise InputError(
                f"the landmark {name!r} is {distance:.0f} mm from the skin. "
                "Mark it on this scan's surface, in the scan's own units and position."
            )
    near_joint = [spec.name for spec in level.landmarks if spec.near_joint and spec.name in marks]
    for a, b in combinations(near_joint, 2):
        span, usual = (
            norm(marks[a] - marks[b]),
            norm(model.mean[model.landmark_index(a)] - model.mean[model.landmark_index(b)]),
        )
        if not PLAUSIBLE_SPAN[0] < span / usual < PLAUSIBLE_SPAN[1]:
            raise InputError(
                f"the marked {spoken(a)} and {spoken(b)} are {span:.0f} mm apart, where about "
                f"{usual:.0f} mm is usual. "
                "Check both."
            )
