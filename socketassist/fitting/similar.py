"""The members of a population that are most like a fitted limb, and how close its own members are."""

import math
from functools import lru_cache

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.core.level import Level
from socketassist.core.limb import SimilarLimb
from socketassist.fitting.registration import Registered
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, dot, norm
from socketassist.population.limbmodel import LimbModel
from socketassist.population.model import ShapeModel

COUNT = 5
ABOVE_JOINT_MM = 30.0  # higher up, the skin shows the scan's flexion more than the limb's shape
FALSE_ALARMS = 0.01
FEW_PROBES, MAX_PROBES = 100, 1200


def similar_limbs(level: Level, model: LimbModel, fitted: Registered) -> tuple[SimilarLimb, ...]:
    """Nearest first, by the RMS distance between the skins after the best rigid alignment."""
    shape = model.shape
    distances = norm(_gaps(shape, fitted.skin, fitted.support))

    def described(index: int) -> SimilarLimb:
        limb = shape.instance(shape.member_scores[index], shape.member_scales[index])
        measures = level.measure(limb.skin, limb.landmarks[level.datum][2])
        source = "synthetic" if model.synthetic_members else "scanned"
        return SimilarLimb(model.member_id(index), float(distances[index]), source, measures)

    return tuple(described(index) for index in np.argsort(distances)[:COUNT])


def furthest_usual_mm(shape: ShapeModel) -> Figure:
    """How far from its nearest member a limb of this population may be.

    Each member's distance from the rest is a sample of that, so the limit is a rank among them, and needs
    no distribution. With few members it is the largest, which one new limb in members + 1 exceeds.
    """
    count = len(nearest := _nearest_mm(shape, MAX_PROBES))
    rank = min(math.ceil((1 - FALSE_ALARMS) * (count + 1)), count)
    odds = (count + 1) / (count + 1 - rank)
    source = f"about one in {odds:.0f} of the population's own limbs is further from its nearest member"
    return Figure(float(nearest[rank - 1]), "derived", source)


def is_plainly_usual(shape: ShapeModel, distance_mm: float) -> bool:
    """Whether a few members already show that a distance is within that limit, which is far quicker."""
    return bool((_nearest_mm(shape, FEW_PROBES) >= distance_mm).sum() > FALSE_ALARMS * (MAX_PROBES + 1))


@lru_cache(maxsize=8)
def _nearest_mm(shape: ShapeModel, count: int) -> Array:
    """For the first members, the distance to the nearest other one, in rising order."""
    gaps = _gaps(shape, shape.mean[shape.coarse_nodes], np.ones(shape.coarse_nodes.shape))
    squares = dot(gaps, gaps)
    apart = squares[:count, None] + squares - 2 * (gaps[:count] @ gaps.T)
    np.fill_diagonal(apart, np.inf)
    return np.sort(np.sqrt(np.maximum(apart.min(1), 0)))


def _gaps(shape: ShapeModel, skin: Array, support: Array) -> Array:
    """(members, nodes): from a skin to each member along its normals, weighted so that a length is an RMS."""
    nodes = shape.coarse_nodes.ravel()
    weight = (grid.node_areas(skin) * support).ravel() * (shape.mean[nodes, 2] < ABOVE_JOINT_MM)
    used = weight > 0
    nodes, at, root = nodes[used], skin.reshape(-1, 3)[used], np.sqrt(weight[used] / weight.sum())
    normal = grid.normals(skin).reshape(-1, 3)[used] * root[:, None]
    motions = np.linalg.qr(np.hstack([normal, np.cross(at, normal)]))[0]
    modes = (shape.modes.take(nodes, axis=1).swapaxes(0, 1) @ normal[..., None].astype(np.float32))[..., 0].T
    fields = np.vstack([dot(at, normal), dot(shape.mean[nodes], normal), modes])
    fields = (fields - fields @ motions @ motions.T).astype(np.float32)
    scores, scales = shape.member_scores.astype(np.float32), shape.member_scales.astype(np.float32)
    return (scales[:, None] * np.column_stack([np.ones_like(scales), scores])) @ fields[1:] - fields[0]
