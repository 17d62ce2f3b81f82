"""The places around the elbow that a brim is built on, whatever the scan's flexion."""

from collections.abc import Callable
from functools import partial

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.core.limb import Limb
from socketassist.geometry.arrays import Array, norm
from socketassist.geometry.grid import look_up, spoke_angles
from socketassist.geometry.sections import curve_at, ring_at, section
from socketassist.geometry.spine import arc_lengths, interpolate
from socketassist.socket.measurement import Review

SUPRACONDYLAR_MM = Figure(
    24, "assumed", "how far above an adult's epicondyles the humerus is narrowest to grip"
)
TRICEPS_MM = Figure(22, "assumed", "how far above an adult's olecranon its tendon can bear")
TISSUE_GIVE = Figure(
    0.72, "assumed", "in a bent elbow, the flesh in front is squeezed to this share of its depth"
)
FULLEST_MM = 40.0  # below the joint
BELOW_CREASE_MM, MIN_CREASE_DEG = 4.0, 30


def humerus(limb: Limb) -> Array:
    """The direction up the upper arm, as scanned."""
    flexion = np.radians(limb.fit.flexion_deg)
    return np.array([0, -np.sin(flexion), np.cos(flexion)])


def _supracondylar(epicondyle: str, outwards: int, limb: Limb) -> Array:
    wanted = limb.local(epicondyle) + SUPRACONDYLAR_MM.value * limb.scale * humerus(limb)
    points = limb.chart.points
    side = points[outwards * (points[..., 0] - points[..., 0].mean(1, keepdims=True)) > 0]
    return side[norm(side[:, 1:] - wanted[1:]).argmin()]


def squeezed_depth_mm(limb: Limb) -> float:
    """How far in front of the joint's axis the flesh reaches when the elbow is well bent."""
    points, length = limb.chart.points, -limb.chart.points[..., 2].min()
    width = section(points, -min(FULLEST_MM * limb.scale, 0.55 * length)).width
    return TISSUE_GIVE.value * max(width - limb.local("olecranon")[1] + 2, 0.5 * width)


def cubital_fold(limb: Limb) -> Array:
    """Where the front of the forearm creases at a right angle or, if that is lower, in the scan."""
    chart = limb.chart
    front, half = chart.points[:, 0], np.radians(limb.fit.flexion_deg) / 2
    ring = float(ring_at(chart.heights[:, :1], -squeezed_depth_mm(limb))[0])
    if limb.fit.flexion_deg > MIN_CREASE_DEG:
        inwards = front @ [0, -np.cos(half), -np.sin(half)]
        along = front @ [0, -np.sin(half), np.cos(half)]
        crease = np.where(np.abs(along) < 15 * limb.scale, inwards, np.inf)
        if np.isfinite(crease).any():
            ring = min(ring, crease.argmin() - BELOW_CREASE_MM / chart.spacing[0])
    return curve_at(chart.points[:, :1], np.array([ring]))[0]


def triceps(limb: Limb) -> Array:
    """Over the skin from the olecranon, so that it follows a bent elbow."""
    (ring,), angle, _ = limb.chart.spine.coordinates(limb.local("olecranon")[None])
    rings = np.arange(len(limb.chart.radii), dtype=float)
    line = look_up(limb.chart.points, rings, limb.chart.spoke_of(angle))
    along = arc_lengths(line)
    return interpolate(np.interp([ring], rings, along) + TRICEPS_MM.value * limb.scale, along, line)[0]


PLACES: dict[str, Callable[[Limb], Array]] = {
    "medial_supracondylar": partial(_supracondylar, "medial_epicondyle", 1),
    "lateral_supracondylar": partial(_supracondylar, "lateral_epicondyle", -1),
    "cubital_fold": cubital_fold,
    "triceps": triceps,
}


def epicondyle_width_mm(limb: Limb) -> float:
    return float((limb.local("medial_epicondyle") - limb.local("lateral_epicondyle"))[0])


def above_epicondyles(limb: Limb, points: Array) -> Array:
    """How far up the upper arm each point is, from the epicondyles."""
    middle = (limb.local("medial_epicondyle") + limb.local("lateral_epicondyle")) / 2
    return (points - middle) @ humerus(limb)


def behind_elbow(limb: Limb, points: Array) -> Array:
    """Whether each point is beside or behind the humerus, and not on the forearm's front."""
    return points @ np.cross([1.0, 0, 0], humerus(limb)) < 0.45 * epicondyle_width_mm(limb)


def brim_width_mm(review: Review) -> float | None:
    """The socket's least side-to-side width above the epicondyles; None if it doesn't reach over both."""
    points = review.socket.points[review.inside]
    points = points[behind_elbow(review.limb, points)]
    up, widths = above_epicondyles(review.limb, points), []
    for level in np.arange(6.0, 50, 2):
        x = points[np.abs(up - level) < 1.5, 0]
        if len(x) and np.ptp(x) > 0.6 * epicondyle_width_mm(review.limb):
            widths.append(float(np.ptp(x)))
    return min(widths, default=None)


def free_flexion_deg(review: Review) -> float:
    """How far the elbow bends before the squeezed upper arm meets the front of the brim."""
    x, y, z = curve_at(review.socket.points, review.trim).T
    reach = np.sqrt(np.maximum(squeezed_depth_mm(review.limb) ** 2 - (1.6 * (x - x[0])) ** 2, 0))
    front = (reach > 0) & (np.cos(spoke_angles(len(x))) > 0.5)
    angles = np.arctan2(-y, z) % (2 * np.pi) - np.arcsin(np.minimum(reach / np.hypot(y, z), 1))
    return float(np.degrees(angles[front].min()))
