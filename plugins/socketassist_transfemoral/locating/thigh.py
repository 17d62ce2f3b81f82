"""Which thing in a scan is the thigh, in what units, and what its shape alone says of it."""

from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from socketassist.plugin import Scene
from socketassist.toolkits.geometry import Array, Mesh, Value, norm, unit
from socketassist.toolkits.scans import LandmarksNeededError, ScanPieces

from . import outline, refusals
from .belief import Belief, from_hips, from_top, usual_size
from .hips import Hips, find_hips
from .shaft import Shaft, find_shafts, thinned

RIVAL = 1.6  # in likeness: an end that is this near to the best may be the limb
# Below the ischium by this share of the length, within these limits, the buttock no longer pulls the axis.
CLEAR_SHARE, CLEAR_OF_HIPS_MM = 0.37, np.array([30.0, 85.0])
CROTCH, PAST_MIDLINE = "crotch", "past_midline"  # the names under which a cropped scan keeps its hips
AXIS_END, AXIS_UP = "axis_end", "axis_up"  # and the axis that the whole scan showed
SLIM_END_MM, STOUT_END_MM = 370.0, 650.0  # assumed: girths near the end of a usual shank, and an obese one
PARALLEL = 0.7  # the cosine between two directions that are taken for the same
FURTHEST_MARK = 2.3  # in radii: the buttock of a flexed hip reaches about twice as far as the thigh
CLEAR_FRONT = np.radians(15)
SIDE_SEARCH_MM, NEAR_MIDLINE_MM = np.array([-20.0, 0, 20]), 40.0


_SHAFTS: WeakKeyDictionary[ScanPieces, dict[str, list[tuple[Shaft, Mesh]]]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Thigh(Value):
    """A right limb in millimetres."""

    shaft: Shaft
    hips: Hips | None
    mm_per_unit: float
    size: float  # its femur against the nominal one
    rough_axis: Array  # (2, 3): the limb's end and a radius above it, on the axis that takes the buttock in

    @cached_property
    def belief(self) -> Belief:
        """In the ischium's level and the limb's front, from the shape alone."""
        return from_hips(self.shaft, self.hips, self.size) if self.hips else from_top(self.shaft, self.size)

    @property
    def may_be_another_limb(self) -> bool:
        """Whether it is slim enough for a shank or an arm, or shows neither the hips nor a buttock."""
        plainly_thigh = self.hips is not None or self.belief.front_sd < CLEAR_FRONT
        return 2 * np.pi * self.shaft.radius < (SLIM_END_MM if plainly_thigh else STOUT_END_MM)

    @cached_property
    def other_side(self) -> float:
        """The belief that the buttock lies in front. Without the hips, the shape doesn't show the side."""
        if not self.hips:
            return 0.0
        level, front = self.belief.level, round(self.belief.front / (2 * np.pi) * outline.SPOKES)
        levels, top = level + self.size * SIDE_SEARCH_MM, level + 110 * self.size
        past = self.hips.beyond(self.shaft.points) > -NEAR_MIDLINE_MM * self.size
        own_side = replace(self.shaft, radii=np.where(past, np.nan, self.shaft.radii))
        own, other = (
            outline.log_likelihood(own_side, levels, self.size, top, mirrored)[
                :, spoke % outline.SPOKES
            ].max()
            for mirrored, spoke in ((False, front), (True, front + outline.SPOKES // 2))
        )
        return float(1 + np.tanh((other - own) / 2)) / 2


def find_thigh(scene: Scene) -> Thigh:
    """The one limb in view, or that of two which is marked or is on the stated side."""
    found = _shafts(scene)
    if not found:
        raise refusals.not_a_thigh("nothing in it is a tube with a closed end")
    rivals = [(shaft, light) for shaft, light in found if shaft.likeness > found[0][0].likeness - RIVAL]
    if marks := [at @ scene.matrix(1.0) for at in scene.marks.values()]:
        rivals = [
            (shaft, light)
            for shaft, light in rivals
            if not any(_is_marked_instead(shaft, other, np.array(marks)) for other, _ in rivals)
        ]
    limbs: list[tuple[Shaft, Mesh]] = []
    for shaft, light in rivals:
        limbs += [(shaft, light)] if all(_is_elsewhere(shaft, other) for other, _ in limbs) else []
    # A head or a heel is a closed end too, but doesn't lead to the hips.
    whole = _mapped(scene.pieces.mesh, scene.matrix(1.0))
    hips = [_kept_hips(scene, shaft) or find_hips(whole, light, shaft) for shaft, light in limbs]
    # Seen from a corner of the trunk, the limb's own tube mirrors itself. No midline lies square to a limb.
    hips[1:] = [
        None if found and abs(found.medial @ limbs[0][0].frame.proximal) > PARALLEL else found
        for found in hips[1:]
    ]
    on_hips = [_read(scene, *limb, found) for limb, found in zip(limbs, hips, strict=True) if found]
    on_hips[1:] = [thigh for thigh in on_hips[1:] if _is_beside(on_hips[0].shaft, thigh.shaft)]
    if len(on_hips) > 1 and not marks:
        on_hips = [thigh for thigh in on_hips if thigh.other_side < 0.5] or on_hips
    side_by_side = not on_hips and any(_is_beside(limbs[0][0], other) for other, _ in limbs[1:])
    if (len(on_hips) > 1 or side_by_side) and not marks:
        message = "two limbs are in view. Crop one out, or mark the ischium of the one to fit."
        raise LandmarksNeededError(message, ("ischium",), code="two_limbs")
    return on_hips[0] if on_hips else _read(scene, *limbs[0], None)


def _shafts(scene: Scene) -> list[tuple[Shaft, Mesh]]:
    """Each with the thinned mesh that it is in. A fit searches more than once, so they are kept.

    A limb that was cut out of a standing scan has the one that was found in the whole of it.
    """
    if {AXIS_END, AXIS_UP} <= scene.scan.landmarks.keys():
        end, above = (scene.scan.landmarks[name] @ scene.matrix(1.0) for name in (AXIS_END, AXIS_UP))
        light = thinned(_mapped(scene.pieces.mesh, scene.matrix(1.0)))
        return [(Shaft.cast(light, above, unit(above - end), float(norm(above - end))), light)]
    known = _SHAFTS.setdefault(scene.pieces, {})
    if scene.side not in known:
        lights = [thinned(_mapped(mesh, scene.matrix(1.0))) for mesh in scene.pieces.candidates()]
        found = [(shaft, light) for light in lights for shaft in find_shafts(light)]
        known[scene.side] = sorted(found, key=lambda pair: -pair[0].likeness)
    return known[scene.side]


def _mapped(mesh: Mesh, matrix: Array) -> Mesh:
    return Mesh(mesh.vertices @ matrix, mesh.faces)


def _off_axis(shaft: Shaft, points: Array) -> float:
    return float(norm(shaft.frame.to_local(points)[:, :2]).mean() / shaft.upper_radius())


def _is_marked_instead(shaft: Shaft, other: Shaft, marks: Array) -> bool:
    """Marks choose between two legs. A line across the hip lies nearer to them still, but is no leg."""
    own = _off_axis(shaft, marks)
    may_lose = shaft.frame.proximal @ other.frame.proximal > PARALLEL or own > FURTHEST_MARK
    return bool(may_lose and _off_axis(other, marks) < own - 0.5)


def _is_elsewhere(shaft: Shaft, other: Shaft) -> bool:
    return bool(norm(shaft.frame.origin - other.frame.origin) > 1.5 * max(shaft.radius, other.radius))


def _is_beside(shaft: Shaft, other: Shaft) -> bool:
    alike = 0.6 < other.upper_radius() / shaft.upper_radius() < 1 / 0.6
    parallel = float(shaft.frame.proximal @ other.frame.proximal) > PARALLEL
    as_likely = other.likeness > shaft.likeness - RIVAL / 2
    return (
        alike and parallel and as_likely and other.closed and _off_axis(shaft, other.frame.origin[None]) > 1.7
    )


def _read(scene: Scene, shaft: Shaft, light: Mesh, hips: Hips | None) -> Thigh:
    """In millimetres, and with its axis taken again from below the buttock."""
    mm = refusals.mm_per_unit(scene, 2 * np.pi * shaft.upper_radius())
    shaft, light = shaft.scaled(mm), _mapped(light, mm * np.eye(3))
    hips = hips and Hips(mm * hips.crotch, hips.medial, mm * hips.doubt)
    axis = shaft.frame.to_world(np.array([[0, 0, 0], [0, 0, shaft.radius]]))
    rough = Thigh(shaft, hips, mm, usual_size(shaft.upper_radius(), scene.size_mm), axis)
    level = scene.length_mm or rough.belief.level + rough.belief.level_sd / 2
    if "ischium" in scene.marks:
        level = float(shaft.frame.to_local(scene.marks["ischium"] @ scene.matrix(mm))[2])
    clear_mm = np.clip(CLEAR_SHARE * level, *rough.size * CLEAR_OF_HIPS_MM)
    return replace(rough, shaft=shaft.straightened(light, max(level - clear_mm, 1.2 * shaft.radius)))


def _kept_hips(scene: Scene, shaft: Shaft) -> Hips | None:
    if not {CROTCH, PAST_MIDLINE} <= scene.scan.landmarks.keys():
        return None
    crotch, past = (scene.scan.landmarks[name] @ scene.matrix(1.0) for name in (CROTCH, PAST_MIDLINE))
    if not 0 < shaft.frame.to_local(crotch)[2] < shaft.heights[-1] or _off_axis(shaft, crotch[None]) > 2.5:
        return None
    medial = unit(past - crotch)
    medial *= np.sign(shaft.frame.to_local(crotch)[:2] @ (shaft.frame.axes @ medial)[:2])
    return Hips(crotch, medial, float(norm(past - crotch)))


def to_keep(thigh: Thigh) -> dict[str, Array]:
    """What only the whole of a standing scan shows: the hips, and the axis that takes the buttock in.

    The hips are two points, which lie as far apart as the crotch's level is uncertain.
    """
    if not (hips := thigh.hips):
        return {}
    axis = dict(zip((AXIS_END, AXIS_UP), thigh.rough_axis, strict=True))
    return {CROTCH: hips.crotch, PAST_MIDLINE: hips.crotch + hips.doubt * hips.medial, **axis}
