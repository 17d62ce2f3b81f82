"""Keeping the bar off the patella and the tuberosity, and the wall off the fibular head, on an uncertain fit.

Shape comes first: the bar is narrower and a little lower, and the relief is larger. What that can't make safe
is an alert.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from socketassist.plugin import Figure, Flag, Limb, Review
from socketassist.toolkits.geometry import Array, Chart
from socketassist.toolkits.sockets import (
    Prominence,
    Zone,
    ZoneMove,
    covariance_of,
    uncertain_bone_flags,
    zone_distance,
)

TENDON, TUBEROSITY, HEAD = "patellar_tendon", "tibial_tuberosity", "fibular_head"
_TENDON_LENGTH = (
    "half of the tendon's length, 43 mm (SD 5) in 50 cadavers: the abstract of doi:10.1007/s43465-020-00046-1"
)
HALF_TENDON_MM, HALF_TENDON_SD_MM = (
    Figure(21.5, "derived", _TENDON_LENGTH),
    Figure(2.6, "derived", _TENDON_LENGTH),
)
MARGIN_SDS = Figure(
    2.0, "assumed", "the bar is shaped to stay this far from the patella, the more harmful way"
)
NARROWEST = Figure(0.75, "assumed", "of its usual height: a narrower bar digs into the tendon")
LOWEST_MM = Figure(5.0, "assumed", "a bar that is lowered further only trades one bone for the other")
HALF_DEPTH_AT = 0.55  # of a carve's half size, it has half of its depth
# A bar's edge may put half of its depth on bone, within these limits.
LEAST_ON_BONE_MM = Figure(2.5, "assumed", "a socket's even tightening presses about this much anywhere")
MOST_ON_BONE_MM = Figure(4.5, "derived", "half of the deepest usual bar: Dickinson et al. 2021, Table 3")
MIN_BAR_MM = 3.0  # anything shallower is only the socket's even tightening
HEAD_RADIUS_MM = Figure(8.0, "assumed", "the part of the fibular head that a finger feels")
ON_HEAD_MM = Figure(1.0, "assumed", "the peroneal nerve lies against the fibular head")
SURE_MM, MOST_GROWTH_MM = 3.0, 10.0  # a relief grows by as much as an SD exceeds the first, up to the second
FLUSH_GROWTH = 1.6  # with no depth, only its middle is spared, so it grows this many times as much
NOTABLE_MM = 1.0


def _height_covariance(limb: Limb) -> Array:
    """Of either end of the tendon: its middle's, and that of its length."""
    return covariance_of(limb, TENDON) + np.diag([0, 0, (HALF_TENDON_SD_MM.value * limb.scale) ** 2])


def bar_allowance(limb: Limb, zone: Zone) -> tuple[float, float]:
    """How many millimetres lower the bar lies, and its share of the template's height. It narrows first."""
    if not zone.shallower_if_uncertain:  # then it is no bar
        return 0.0, 1.0
    usual, sd_mm = HALF_DEPTH_AT * zone.half_height_mm * limb.scale, np.sqrt(_height_covariance(limb)[2, 2])
    room_mm = HALF_TENDON_MM.value * limb.scale - MARGIN_SDS.value * sd_mm
    share = np.clip(room_mm / usual, NARROWEST.value, 1)
    return float(np.clip(share * usual - room_mm, 0, LOWEST_MM.value * limb.scale)), float(share)


def relief_growth_mm(limb: Limb, zone: Zone) -> tuple[float, float]:
    """What a relief gains at each side and at each end, beyond what any relief over bone does."""
    x, y, z = np.sqrt(np.diag(covariance_of(limb, zone.at.landmark)))
    around, along = np.clip(np.array([max(x, y), z]) - SURE_MM, 0, MOST_GROWTH_MM) * (
        1 if zone.depth_mm < 0 else FLUSH_GROWTH
    )
    return float(around), float(along)


def _bar(limb: Limb, chart: Chart, zone: Zone, move: ZoneMove) -> Array:
    lower_mm, share = bar_allowance(limb, zone)
    at = zone.at.model_copy(update={"up_mm": zone.at.up_mm - lower_mm / limb.scale})
    changes = {"shape": None, "at": at, "half_height_mm": share * zone.half_height_mm}
    return zone_distance(limb, chart, zone.model_copy(update=changes), move)


def _wide_relief(limb: Limb, chart: Chart, zone: Zone, move: ZoneMove) -> Array:
    around, along = (mm / limb.scale for mm in relief_growth_mm(limb, zone))
    sizes = {"half_width_mm": zone.half_width_mm + around, "half_height_mm": zone.half_height_mm + along}
    return zone_distance(limb, chart, zone.model_copy(update={"shape": None, **sizes}), move)


SHAPES = {"bar": _bar, "wide_relief": _wide_relief}


@lru_cache(maxsize=1)  # every edit asks again
def _pole(limb: Limb, skin: Chart) -> Array:
    angle, height = skin.place_of(limb.local(TENDON))
    return skin.point_at(np.array([angle]), np.array([height + HALF_TENDON_MM.value * limb.scale]))[0]


def patella(review: Review) -> Prominence:
    """Its lower pole, which is nearest to the bar."""
    limb = review.limb
    pole = _pole(limb, review.layout.skin)
    least_mm = LEAST_ON_BONE_MM.value * min(limb.size, 1)
    tolerates_mm = float(np.clip(review.zones.get(TENDON, 0.0) / 2, least_mm, MOST_ON_BONE_MM.value))
    return Prominence("the patella", pole, _height_covariance(limb), 0.0, tolerates_mm, TENDON)


def _has_bar(review: Review) -> bool:
    """A style with no bar has one once it is carved beyond its range."""
    if (zone := review.layout.template.zones.get(TENDON)) is None:
        return False
    least_mm = zone.usual_mm[1] if zone.follows_sizing else MIN_BAR_MM * min(review.limb.size, 1)
    return review.zones[TENDON] > least_mm


def uncertainty_flags(review: Review) -> Iterator[Flag]:
    """What the shape allows for, and an alert if that isn't enough."""
    limb = review.limb
    radius_mm = HEAD_RADIUS_MM.value * limb.scale
    bones = [Prominence.at_landmark(limb, HEAD, "the fibular head", radius_mm, ON_HEAD_MM.value)]
    if _has_bar(review):
        pole = patella(review)
        below = Prominence.at_landmark(limb, TUBEROSITY, "the tibial tuberosity", 0.0, pole.tolerates_mm)
        bones = [pole, replace(below, settled_by=TENDON), *bones]
    yield from uncertain_bone_flags(review, bones)
    if not review.origin:
        yield from _allowances(review)


def _allowances(review: Review) -> Iterator[Flag]:
    limb, said = review.limb, []
    for name, zone in review.layout.style.zones.items():
        if zone.shape == "bar":
            lower_mm, share = bar_allowance(limb, zone)
            less_mm = 2 * (1 - share) * zone.half_height_mm * limb.scale
            said += [(name, zone, ((less_mm, "less tall"), (lower_mm, "lower")))]
        elif zone.shape == "wide_relief":
            around, along = relief_growth_mm(limb, zone)
            said += [(name, zone, ((2 * along, "taller"), (2 * around, "wider")))]
    changes = {
        name: f"the {zone.label.lower()} is {' and '.join(words)}"
        for name, zone, amounts in said
        if (words := [f"{mm:.0f} mm {how}" for mm, how in amounts if mm >= NOTABLE_MM])
    }
    if changes:
        message = f"To keep pressure off bones whose places are uncertain, {', and '.join(changes.values())}."
        advice = "Mark or confirm the landmarks to get the usual shape."
        yield Flag(
            "shaped_for_uncertainty", "info", next(iter(changes)), message, advice, HALF_TENDON_MM.citation
        )
