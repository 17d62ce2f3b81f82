"""The members of a population that are most like a fitted limb."""

import numpy as np

from socketassist.fitting.registration import Registered
from socketassist.geometry import grid
from socketassist.geometry.arrays import dot
from socketassist.level import Level
from socketassist.limb import SimilarLimb
from socketassist.population.model import ShapeModel

COUNT = 5
ABOVE_JOINT_MM = 30.0  # higher up, the skin shows the scan's flexion more than the limb's shape


def similar_limbs(level: Level, model: ShapeModel, fitted: Registered) -> tuple[SimilarLimb, ...]:
    """Nearest first, by the RMS distance between the skins after the best rigid alignment."""
    nodes = model.coarse_nodes.ravel()
    weight = (
        grid.node_areas(fitted.skin).ravel()
        * fitted.support.ravel()
        * (model.mean[nodes, 2] < ABOVE_JOINT_MM)
    )
    root = np.sqrt(weight / weight.sum())
    at, normal = fitted.skin.reshape(-1, 3), grid.normals(fitted.skin).reshape(-1, 3) * root[:, None]
    shapes = dot(model.mean[nodes], normal) + model.member_scores @ dot(model.modes[:, nodes], normal)
    gaps = model.member_scales[:, None] * shapes - dot(at, normal)
    motions = np.linalg.qr(np.hstack([normal, np.cross(at, normal)]))[0]
    distances = np.sqrt(np.maximum((gaps**2).sum(1) - ((gaps @ motions) ** 2).sum(1), 0))

    def described(index: int) -> SimilarLimb:
        limb = model.instance(model.member_scores[index], model.member_scales[index])
        measures = level.measure(limb.skin, limb.landmarks[level.datum][2])
        source = "synthetic" if model.synthetic else "scanned"
        return SimilarLimb(f"{model.name}-{index}", float(distances[index]), source, measures)

    return tuple(described(index) for index in np.argsort(distances)[:COUNT])
