"""Fitting the shape model to a scan whose pose is known: point to plane, with the population as the prior.

The pose is not an unknown here. On real limbs a model of synthetic ones slides its joint by 10 mm to
gain a fraction of a millimetre on the skin.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from socketassist.fitting.cloud import Cloud
from socketassist.fitting.pose.images import Pose
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value, bell, dot, norm, smoothstep, unit
from socketassist.population.model import ShapeModel
from socketassist.population.specimen import Specimen
from socketassist.statistics.point_to_plane import cauchy, point_to_plane_step

NOISE_MM = 2.0  # of one node, including the detail that neither modes nor waves describe
OUTLIER_MM = 3.0
PIN_MM = 2.0
NEIGHBOURS = 5
WIDE_FLEXION_DEG = (
    90  # from the mean of a population that bends over more than this, the fit may not get there
)
# Factors on the noise, one for each step. They are large while the model is still far from the scan.
SLACK = (100, 12, 6, 3, 2, 1, 1, 1, 1)
TIP_SLACK = 3  # the rough tip guides only the steps with more slack than this
# Smooth waves take up what the population can't describe, so that it doesn't drag the bones along.
WAVE_MM = 2.0
WAVE_ORDERS = (7, 4)  # along the limb, and around it


@dataclass(frozen=True, eq=False)
class Registered(Value):
    """The model on a scan, in millimetres in the pose's frame."""

    specimen: Specimen  # without the waves
    skin: Array  # (rings, spokes / 2, 3), with them
    support: Array  # (rings, spokes / 2): how far the scan backs each node, from 0 to 1
    rms_mm: float
    sd_mm: Mapping[str, float]  # of each landmark, given the pose
    scores: Array  # (modes,)
    covariance: Array  # (modes, modes): of the scores


def register(
    model: ShapeModel, cloud: Cloud, pose: Pose, pins: Mapping[str, Array], tip: tuple[str, Array]
) -> Registered:
    """Fit with the model's landmarks drawn to `pins`. The rough `tip` guides only the first steps."""
    nodes = model.coarse_nodes
    mean = model.mean[nodes]
    fields = np.concatenate([model.modes[:, nodes.ravel()], _waves(mean)], dtype=np.float32)
    basis, modes = np.ascontiguousarray(fields.transpose(1, 2, 0)), len(model.modes)
    areas = grid.node_areas(mean).ravel()
    shares = np.minimum(areas / np.median(areas), 1.5)

    def landmark_rows(name: str) -> Array:
        return np.pad(model.modes[:, model.landmark_index(name)].T, ((0, 0), (0, len(fields) - modes)))

    scores = np.pad(_start(model, cloud, pose), (0, len(fields) - modes))
    skin = mean + (basis @ scores.astype(np.float32)).reshape(mean.shape)
    for slack in SLACK:
        at, normal = skin.reshape(-1, 3), grid.normals(skin).reshape(-1, 3)
        offset = pose.to_local(cloud.nearest(pose.to_world(at), NEIGHBOURS)) - at
        gap = dot(offset, normal)
        # A match that lies to one side is the edge of a hole or of the scan, not this node's skin.
        aside = norm(offset - gap[:, None] * normal) - 0.6 * np.abs(gap)
        support = 1 - smoothstep(aside * pose.scale, 1.5 + slack, 4 + slack)
        jacobian, gaps = (normal.astype(np.float32)[:, None] @ basis)[:, 0], gap
        for name, position in {**dict([tip] if slack > TIP_SLACK else []), **pins}.items():
            landmark = model.mean[model.landmark_index(name)] + landmark_rows(name) @ scores
            jacobian = np.vstack([jacobian, landmark_rows(name)])
            gaps = np.append(gaps, pose.to_local(position) - landmark)
        pinned = np.ones(len(gaps) - len(gap))
        weights = np.append(shares * support / (NOISE_MM * slack) ** 2, pinned / PIN_MM**2)
        outlier_mm = np.append(np.full(len(gap), OUTLIER_MM * slack), pinned * np.inf)
        step = point_to_plane_step(jacobian, gaps, weights, cauchy, outlier_mm, scores)
        scores = scores + step.change
        skin = mean + (basis @ scores.astype(np.float32)).reshape(mean.shape)

    def spread(rows: Array) -> float:
        return pose.scale * float(np.sqrt(np.trace(step.covariance(rows))))

    below_joint = shares * support * (at[:, 2] < 0) + 1e-9
    return Registered(
        specimen=model.instance(scores[:modes], pose.scale),
        skin=skin * pose.scale,
        support=support.reshape(nodes.shape),
        rms_mm=pose.scale * float(np.sqrt(np.average(gap**2, weights=below_joint))),
        sd_mm={name: spread(landmark_rows(name)) for name in model.landmark_names},
        scores=scores[:modes],
        covariance=step.covariance(np.eye(modes, len(fields))),
    )


def _start(model: ShapeModel, cloud: Cloud, pose: Pose) -> Array:
    """The scores of the usual limb at whichever flexion best meets the scan above the joint."""
    flexions = model.flexion_deg[0] + model.member_scores @ model.flexion_deg[1:]
    if np.ptp(flexions) < WIDE_FLEXION_DEG:
        return np.zeros(len(model.modes))
    weights = bell(flexions, np.percentile(flexions, [5, 20, 40, 60, 80, 95])[:, None], 7.0)
    starts = weights @ model.member_scores / weights.sum(1, keepdims=True)
    points, nodes = pose.to_local(cloud.points[:3000]), model.coarse_nodes.ravel()
    points = points[norm(points) < 130]
    skins = model.mean[nodes] + np.tensordot(starts, model.modes[:, nodes], 1)
    return starts[np.argmin([np.minimum(cKDTree(skin).query(points)[0], 30).sum() for skin in skins])]


def _waves(skin: Array) -> Array:
    """(waves, nodes, 3): cosines along and around the limb, which move the skin outwards."""
    rings, spokes = skin.shape[:2]
    along, angle = np.linspace(0, np.pi, rings)[:, None], grid.spoke_angles(spokes)
    outwards = skin - skin.mean(1, keepdims=True)
    girth = norm(outwards).mean(1)[:, None, None]
    outwards = unit(outwards) * np.minimum(girth / np.median(girth), 1)
    amplitudes = np.stack(
        [
            np.cos(i * along) * phase(j * angle) / (1 + (i / 3) ** 2 + (j / 2.5) ** 2)
            for i in range(WAVE_ORDERS[0] + 1)
            for j in range(WAVE_ORDERS[1] + 1)
            for phase in ((np.cos, np.sin) if j else (np.cos,))
        ]
    )
    amplitudes *= WAVE_MM / np.sqrt((amplitudes**2).sum(0).mean())
    return (amplitudes[..., None] * outwards).reshape(len(amplitudes), -1, 3)
