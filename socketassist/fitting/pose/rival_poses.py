"""Refining the candidate's best pose and, where the search is torn between two facings, its second too."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from socketassist.fitting.pose import images
from socketassist.fitting.pose.images import Pose
from socketassist.fitting.pose.refinement import Refined
from socketassist.fitting.pose.search import JointCandidate
from socketassist.geometry.arrays import wrap

RIVAL_BELIEF = 0.15
RIVAL_ANGLE = np.radians(60)
# The refinement is less sure of a wrong facing. The odds move by this power of the ratio of the two SDs.
EVIDENCE_POWER = 6


def settle(candidate: JointCandidate, refine: Callable[[Pose], Refined]) -> tuple[JointCandidate, Refined]:
    """The refined joint, and the candidate with its belief brought up to date."""
    angles = images.cell_places()[1]
    away = np.abs(wrap(angles - angles[candidate.peak[1]])) > RIVAL_ANGLE
    first = refine(candidate.pose)
    if candidate.belief[:, away].sum() < RIVAL_BELIEF:
        return candidate, first
    second = refine(replace(candidate, belief=candidate.belief * away).pose)
    odds = (first.pose_sd[2] / second.pose_sd[2]) ** EVIDENCE_POWER
    belief = candidate.belief * np.where(away, odds, 1)
    belief /= belief.sum()
    return replace(candidate, belief=belief), second if belief[:, away].sum() > 0.5 else first
