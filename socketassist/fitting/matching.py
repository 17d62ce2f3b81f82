"""A limb in the terms of the chosen model: its scores, and its bones with their uncertainty."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag

from socketassist.core.level import Level
from socketassist.core.limb import BoneEstimate
from socketassist.fitting.cloud import Cloud
from socketassist.fitting.pose.images import Pose
from socketassist.fitting.registration import Registered, register
from socketassist.formats.models import builtin_model
from socketassist.geometry.arrays import Array, Value, dot
from socketassist.geometry.mesh import Mesh, join
from socketassist.population.coordinates import Coordinates
from socketassist.population.limbmodel import LimbModel
from socketassist.population.model import ShapeModel
from socketassist.population.prediction import BonePredictor
from socketassist.population.widening import lent_modes, with_modes

FITTED_MODES = 80  # later ones are finer than a scan's noise
# The built-in model's variety is added at this share of its size. It is that of a model of `FEW_MEMBERS`.
LENT_SHARE, FEW_MEMBERS = 0.5, 30
SCALE_SD = 0.06
MOTIONS = 7


@dataclass(frozen=True, eq=False)
class Match(Value):
    model: LimbModel
    fitted: Registered
    pose: Pose
    pose_sd: Array  # shift in mm, turn in radians
    scores: Array
    bones: Mapping[str, Mesh]  # in millimetres, in the pose's frame
    estimate: BoneEstimate | None

    @classmethod
    def builtin(cls, level: Level, fitted: Registered, pose: Pose, pose_sd: Array) -> "Match":
        """From the fit that held the pose, whose own uncertainty therefore adds to the bones'."""
        model = builtin_model(level.name)
        covariance = block_diag(fitted.covariance, np.eye(MOTIONS))
        modes = np.concatenate([model.shape.modes, _motions(model.shape, pose, pose_sd)], dtype=np.float32)
        bones = fitted.specimen.bones
        estimate = _estimate(model, bones, modes, covariance, pose.scale)
        return cls(model, fitted, pose, pose_sd, fitted.scores, bones, estimate)

    def with_model(
        self, model: LimbModel, cloud: Cloud, tip: tuple[str, Array], marks: Mapping[str, Array]
    ) -> "Match":
        """Fit another model, widened, and free to move as far as the pose is uncertain."""
        shape, pose = model.shape, self.pose
        main = replace(
            shape,
            modes=shape.modes[:FITTED_MODES],
            flexion_deg=shape.flexion_deg[: FITTED_MODES + 1],
            member_scores=shape.member_scores[:, :FITTED_MODES],
        )
        share = LENT_SHARE * np.sqrt(FEW_MEMBERS / len(shape.member_scales))
        lent, flexion = lent_modes(shape, self.model.shape)
        motions = _motions(shape, pose, self.pose_sd)
        wide = with_modes(with_modes(main, share * lent, share * flexion), motions)
        pins = {name: at for name, at in marks.items() if name in shape.landmark_names}
        fitted = register(wide, cloud, pose, pins, tip)
        moved = np.tensordot(fitted.scores[-MOTIONS:], motions, 1)
        points = shape.mean + np.tensordot(fitted.scores[:-MOTIONS], wide.modes[:-MOTIONS], 1)
        if model.method != "posterior":  # which is what the registration has already found
            nodes = shape.coarse_nodes.ravel()
            skin = fitted.skin.reshape(-1, 3) / pose.scale - moved[nodes]
            points = shape.mean + np.tensordot(predicted_scores(model, nodes, skin), shape.modes, 1)
        placed = pose.scale * (points + moved)
        bones = {name: Mesh(placed[shape.parts[name]], faces) for name, faces in shape.bone_faces.items()}
        estimate = _estimate(model, bones, wide.modes, fitted.covariance, pose.scale)
        return Match(model, fitted, pose, self.pose_sd, shape.project(points), bones, estimate)


def predicted_scores(model: LimbModel, nodes: Array, skin: Array) -> Array:
    """By the model's own method, from the positions of some of its skin's nodes at a scale of 1."""
    shape = model.shape
    whole, seen, middle = Coordinates.of(shape), Coordinates.of(shape, nodes), shape.member_scores.mean(0)
    scores = shape.member_scores - middle
    predictor = BonePredictor(scores @ whole.from_scores, scores @ seen.from_scores)
    observed = seen.from_offsets(skin - shape.mean[nodes]) - middle @ seen.from_scores
    return middle + predictor.predict(model.method, observed, model.noise_mm) @ whole.to_scores


def _motions(shape: ShapeModel, pose: Pose, pose_sd: Array) -> Array:
    """(7, points, 3): shifts, small turns and a scaling, each by one standard deviation."""
    axes = np.eye(3)[:, None]
    shifts = np.broadcast_to(axes / pose.scale, (3, *shape.mean.shape))
    motions = np.concatenate([shifts, np.cross(axes, shape.mean), shape.mean[None]])
    return motions * np.append(pose_sd, SCALE_SD)[:, None, None]


def _estimate(
    model: LimbModel, bones: Mapping[str, Mesh], modes: Array, covariance: Array, scale: float
) -> BoneEstimate | None:
    if not bones:
        return None
    across = dot(modes[:, model.shape.bone_points], join(bones.values()).vertex_normals.astype(np.float32))
    spread = scale * np.sqrt((across * (covariance @ across)).sum(0).mean())
    unseen = max(model.bone_error_mm or 0, model.bone_detail_mm)
    return BoneEstimate(model.name, model.shape.synthetic, model.method, float(np.hypot(spread, unseen)))
