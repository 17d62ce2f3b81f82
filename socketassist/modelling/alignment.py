"""Aligning imaged bones: their units, and the iterative closest point fit of the main one."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from scipy.spatial import cKDTree

from socketassist.core.errors import FitError
from socketassist.core.scan import MM_PER_UNIT
from socketassist.fitting.pose.images import Pose
from socketassist.geometry.arrays import Array, dot, norm, rms, unit
from socketassist.geometry.closest import Proximity
from socketassist.geometry.frames import Frame
from socketassist.geometry.mesh import Mesh
from socketassist.population.anatomy import Anatomy, Bones
from socketassist.population.model import ShapeModel
from socketassist.statistics.pca import Pca
from socketassist.statistics.point_to_plane import cauchy, point_to_plane_step

SAMPLES, SCREENING_STEPS, MAX_STEPS = 500, 6, 25  # a few steps tell a wrong axis; few bones need all 25
MODES, NOISE_MM = 6, 6.0  # the noise is large because neighbouring samples err together
CLEAR_AXIS = 1.6  # the first principal axis is the shaft's where the bone is this much longer than wide
_MIXES = np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (1, -1, 0), (0, 1, 1), (0, 1, -1)])
FREE_POSE = 1e-6  # the prior's precision: no limit, but a blob that fixes no pose still gives an answer
DENSE_SAMPLES = 6000  # so close together that the nearest stands for the surface
CONVERGED_MM = 0.03  # far below a segmentation's own error
OUTLIER_MM = 3.0  # about how far a real bone lies from the built-in one
MAX_RMS_MM = 4.5  # public bones are within 3.3 mm of the built-in one; a ball is 5.5 mm off
WRONG_SIDE_MM = 36.0  # sideways, from a bone's usual place


def bone_units(bone: Mesh, usual: Mesh) -> str:
    """The unit that makes the bone about as thick as usual. Its length says little, since it was cut."""
    own, wanted = (np.sqrt(np.linalg.eigvalsh(np.cov(mesh.sample(SAMPLES).T))[1]) for mesh in (bone, usual))
    return min(MM_PER_UNIT, key=lambda name: abs(np.log(MM_PER_UNIT[name] * max(own, 1e-9) / wanted)))


def align(bones: Bones, anatomy: Anatomy, model: ShapeModel) -> Pose:
    """The joint's pose: a principal axis, the level's frame about it, then ICP onto the built-in bone."""
    name = anatomy.main_bone
    bone, modes = bones[name], model.modes[:, model.parts[name]]
    pca = Pca.of(modes.reshape(len(modes), -1).astype(float))
    sizes = np.sqrt(pca.variances[:MODES] * (len(modes) - 1))
    main = (sizes[:, None] * pca.axes[:MODES]).reshape(-1, *modes.shape[1:])
    fit = partial(_icp, bone, Mesh(model.mean[model.parts[name]], model.bone_faces[name]), main)
    variances, axes = np.linalg.eigh(np.cov(bone.sample(SAMPLES).T))
    # A bone that was cut short is no longer than it is wide, and any axis, or none, may be its shaft's.
    shafts = axes.T[2:] if variances[2] > CLEAR_AXIS**2 * variances[1] else unit(_MIXES @ axes.T)
    tried = [fit(Pose(anatomy.frame(bones, axis)), SCREENING_STEPS) for axis in shafts]
    pose, misfit = fit(min(tried, key=lambda fitted: fitted[1])[0], MAX_STEPS)
    if not misfit < MAX_RMS_MM:
        raise FitError(
            f"the {name} doesn't look like one: it is {misfit:.0f} mm off. Check the files' names."
        )
    # The joint's level is a matter of definition, which no fit of the whole bone should move.
    rise = pose.frame.to_local(anatomy.frame(bones, pose.frame.proximal).origin) * [0, 0, 1]
    pose = Pose(pose.frame.then(Frame(rise, np.eye(3))), pose.scale)
    _check_side({name: pose.to_local(bone.sample(SAMPLES)) for name, bone in bones.items()}, model)
    return pose


def _icp(bone: Mesh, usual: Mesh, modes: Array, pose: Pose, steps: int) -> tuple[Pose, float]:
    """Point to plane, while the usual bone changes by its main modes. The first of those is its length."""
    points, end, scores = bone.sample(SAMPLES), usual.vertices[:, 2].argmin(), np.zeros(len(modes))
    prior = np.append(np.full(7, FREE_POSE), np.full(len(modes) - 1, NOISE_MM**2))
    for _ in range(steps):
        local, lowest = pose.to_local(points), pose.to_local(bone.vertices)[:, 2].min()
        scores[0] += (lowest - usual.vertices[end, 2] - scores @ modes[:, end, 2]) / modes[0, end, 2]
        shaped = Mesh(usual.vertices + np.tensordot(scores, modes, 1), usual.faces)
        found = Proximity(shaped).closest(local)
        at, normal = found.points, unit(shaped.area_vectors[found.faces])
        gap = dot(local - at, normal)
        shaping = dot(modes[1:, usual.faces[found.faces, 0]], normal).T
        rows = np.column_stack([normal, np.cross(at, normal), dot(at, normal), shaping])
        current = np.append(np.zeros(7), scores[1:])
        change, weights, _ = point_to_plane_step(rows, gap, 1.0, cauchy, OUTLIER_MM, current, prior)
        pose = pose.corrected(np.append(change[:6], np.clip(change[6], -0.1, 0.1)))
        scores[1:] += change[7:]
        if rms(np.sqrt(weights) * (rows @ change)) < CONVERGED_MM:
            break
    # Both ways, or any blob would pass for the part of the bone that it lies along.
    unmet = cKDTree(pose.to_local(bone.sample(DENSE_SAMPLES))).query(shaped.sample(SAMPLES))[0]
    return pose, max(pose.scale, 1) * max(rms(norm(local - at)), rms(unmet))


def _check_side(points: Mapping[str, Array], model: ShapeModel) -> None:
    for name, own in points.items():
        if (off := abs(own[:, 0].mean() - model.mean[model.parts[name], 0].mean())) > WRONG_SIDE_MM:
            raise FitError(
                f"the {name} is {off:.0f} mm to one side of its usual place. Check the side, and that every "
                "mesh is in the same position."
            )


def moved(mesh: Mesh, frame: Frame) -> Mesh:
    """The mesh in this frame's coordinates."""
    return Mesh(frame.to_local(mesh.vertices), mesh.faces)
