"""Refining the sighting's best pose and, where the search is torn between two facings, its second too."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from socketassist.fitting import images
from socketassist.fitting.images import Pose
from socketassist.fitting.refinement import Refined
from socketassist.fitting.search import Sighting
from socketassist.geometry.arrays import wrap

RIVAL_BELIEF = 0.15
RIVAL_ANGLE = np.radians(60)
# The refinement is less sure of a wrong facing. The odds move by this power of the ratio of the two SDs.
EVIDENCE_POWER = 6


def settle(sighting: Sighting, refine: Callable[[Pose], Refined]) -> tuple[Sighting, Refined]:
    """The refined joint, and the sighting with its belief brought up to date."""
    angles = images.cell_places()[1]
    away = np.abs(wrap(angles - angles[sighting.peak[1]])) > RIVAL_ANGLE
    first = refine(sighting.pose)
    if sighting.belief[:, away].sum() < RIVAL_BELIEF:
        return sighting, first
    second = refine(replace(sighting, belief=sighting.belief * away).pose)
    odds = (first.pose_sd[2] / second.pose_sd[2]) ** EVIDENCE_POWER
    belief = sighting.belief * np.where(away, odds, 1)
    belief /= belief.sum()
    return replace(sighting, belief=belief), second if belief[:, away].sum() > 0.5 else first
