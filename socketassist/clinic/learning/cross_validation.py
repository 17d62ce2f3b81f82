"""A library's own test: does its design beat the template, for patients who are left out one at a time?"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import ndimage
from scipy.special import stdtrit

from socketassist.core.evidence import Figure
from socketassist.geometry.arrays import Array
from socketassist.statistics import ridge

MIN_PATIENTS = Figure(5, "assumed", "with fewer, a test can't tell a habit from chance")
TEMPLATE_WORTH = Figure(2.0, "assumed", "the template counts as this many of the clinic's patients")
MIN_GAIN = Figure(0.05, "assumed", "a smaller gain isn't worth leaving a published design for")
CONFIDENCE = 0.975  # one-sided, so the usual 95 % interval must exclude no gain
# The share of the template that is kept under what is learned. Where a clinic's zones are like the
# template's, keeping it lets them follow each limb's own landmarks.
KEPT = (0.0, 0.5, 1.0)
# Fine detail mostly shows where a landmark was out, so its trends need this much more evidence.
DETAIL_PENALTY, DETAIL_NODES = 8.0, 2.0


@dataclass(frozen=True)
class DesignValidation:
    """How well each design predicts left-out patients' sockets: RMS, by area below the trimline."""

    patients: int
    learned_mm: float
    mean_mm: float  # of the clinic's mean design
    template_mm: float
    won: bool  # the learned design clearly beats the template
    penalty: float  # the best of the ridge's
    kept: float  # the best of `KEPT`


def share_learned(evidence: Array | float) -> Array:
    """How far the design moves from the template, on this many patients' worth of evidence."""
    return np.asarray(evidence / (evidence + TEMPLATE_WORTH.value))


def broad(fields: Array) -> Array:
    """(..., rings, spokes) fields without their fine detail."""
    return ndimage.gaussian_filter(fields, DETAIL_NODES, mode=("nearest", "wrap"), axes=(-2, -1))


def cross_validate(features: Array, weights: Array, people: Array, fields: Array) -> DesignValidation:
    """Leave each patient out in turn, choosing the ridge's penalty and how much of the template to keep.

    `fields` is (cases, 3, rings, spokes): each socket's depth, the template's, and each node's area.
    """
    smooth = broad(fields[:, :2].astype(np.float32)).reshape(len(fields), 2, -1).swapaxes(0, 1)
    depth, usual, areas = fields.reshape(len(fields), 3, -1).astype(np.float32).swapaxes(0, 1)
    areas /= areas.sum(1, keepdims=True)
    own = np.bincount(people, weights)

    def errors(predicted: Array) -> Array:
        squared = np.einsum("cn,cn->c", areas, (predicted - depth) ** 2)
        return np.bincount(people, weights * squared) / own

    evidence = np.minimum(own, 1)
    share = share_learned(evidence.sum() - evidence)[people, None].astype(np.float32)
    tried = []
    for penalty in ridge.PENALTIES:
        free, stiff = (
            ridge.left_out(features, weights, people, penalty * more) for more in (1, DETAIL_PENALTY)
        )
        sockets, expected = (
            stiff @ whole + (free - stiff) @ part for whole, part in zip((depth, usual), smooth, strict=True)
        )
        tried += [errors(usual + share * (sockets + kept * (usual - expected) - usual)) for kept in KEPT]
    costs = np.array(tried) * own
    # Each patient is judged by the settings that suit the others, so that choosing them flatters nothing.
    learned = np.array(tried)[(costs.sum(1, keepdims=True) - costs).argmin(0), np.arange(len(own))]
    template = errors(usual)
    mean = errors(ridge.left_out(features[:, :1], weights, people, 0) @ depth)
    penalty, kept = list(product(ridge.PENALTIES, KEPT))[costs.sum(1).argmin()]
    learned_mm, mean_mm, template_mm = np.sqrt(np.average([learned, mean, template], 1, own)).tolist()
    won = beats(np.sqrt(learned), np.sqrt(template), own)
    return DesignValidation(len(own), learned_mm, mean_mm, template_mm, won, penalty, kept)


def beats(errors: Array, usual: Array, weights: Array) -> bool:
    """Whether these patients' errors are smaller than the usual ones, by a margin and by a paired t test."""
    count, gains = weights.sum() ** 2 / (weights**2).sum(), usual - errors
    if len(errors) < MIN_PATIENTS.value or count < 2:
        return False
    gain = np.average(gains, weights=weights)
    standard_error = np.sqrt(np.average((gains - gain) ** 2, weights=weights) / (count - 1))
    doubt = stdtrit(count - 1, CONFIDENCE) * standard_error
    return bool(gain > max(doubt, MIN_GAIN.value * np.average(usual, weights=weights)))
