"""`locate`: which part of a scan is the limb, at what scale, and how the shape model lies on it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from socketassist.core.level import Level
from socketassist.core.limb import FitQuality
from socketassist.core.scan import Scan, Side
from socketassist.fitting import marks as marking
from socketassist.fitting.cleaning import ScanPieces
from socketassist.fitting.cloud import Cloud
from socketassist.fitting.pose import refusals
from socketassist.fitting.pose.images import Pose
from socketassist.fitting.pose.refinement import Refined, refine
from socketassist.fitting.pose.rival_poses import settle
from socketassist.fitting.pose.search import JointCandidate, search
from socketassist.fitting.registration import Registered, register
from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.mesh import Mesh
from socketassist.geometry.spine import Spine

# The bones' size from the patient's height counts for this much, against the size that the scan suggests.
STATED_SIZE_WEIGHT = 0.7
# The networks know only the generator's limbs. A skin that its model follows less closely gets more doubt.
FAMILIAR_MM, DOUBT_PER_MM = 0.85, 0.5


@dataclass(frozen=True, eq=False)
class Located(Value):
    """A limb in its scan, as a right limb in millimetres."""

    level: Level
    candidate: JointCandidate
    joint: Refined
    pose: Pose
    kept: Array  # (faces,): which of the scan's faces are the limb's
    mesh: Mesh
    cloud: Cloud
    marks: Mapping[str, Array]
    fitted: Registered

    @property
    def units(self) -> str:
        return self.candidate.units

    @property
    def matrix(self) -> Array:
        """(3, 3): the scaling and any mirror, as `scan.vertices @ matrix`."""
        return self.candidate.matrix

    @property
    def mm_per_unit(self) -> float:
        return float(self.matrix[2, 2])

    @property
    def tip(self) -> Array:
        """Roughly where the limb ends."""
        return self.candidate.tip

    @property
    def spine(self) -> Spine:
        """The traced centreline, from just beyond the tip."""
        return self.candidate.spine

    @property
    def pose_sd(self) -> Array:
        """(6,): the pose's uncertainty, as a shift in mm and a turn in radians."""
        return self.joint.pose_sd

    def refitted(self, mesh: Mesh) -> "Located":
        """In the same pose, with the model registered again on a mesh that has been cleaned."""
        cloud, pins = Cloud.of(mesh), {**self.joint.landmarks, **self.marks}
        fitted = register(self.level.population().model, cloud, self.pose, pins, (self.level.tip, self.tip))
        return replace(self, mesh=mesh, cloud=cloud, fitted=fitted)

    def quality(self, chart_rms_mm: float) -> FitQuality:
        """How sure the fit is, given how closely the chart follows the scan."""
        candidate, joint = self.candidate, self.joint
        in_view = 1.0 if any(name in self.marks for name in joint.landmarks) else float(candidate.kinds[2])
        elsewhere = 1 - min(candidate.agreement(joint.pose, shape_alone=True))
        unfamiliar = 1 + DOUBT_PER_MM * max(self.fitted.rms_mm - FAMILIAR_MM, 0)
        return FitQuality(
            rms_mm=chart_rms_mm,
            model_rms_mm=self.fitted.rms_mm,
            flexion_deg=self.fitted.specimen.flexion_deg,
            height_sd_mm=unfamiliar * float(joint.landmark_sd[self.level.settling[0]][2]),
            rotation_sd_deg=float(np.degrees(joint.pose_sd[5])),
            confidence=min(candidate.agreement(joint.pose)) * in_view,
            other_side=candidate.other_side,
            against_marks=elsewhere * float(candidate.kinds[2]) if self.marks else 0.0,
        )


def locate(
    pieces: ScanPieces,
    scan: Scan,
    level: Level,
    side: Side,
    marked: Mapping[str, Array],
    *,
    size_mm: float | None = None,
    mm_per_unit: float | None = None,
    any_scale: bool = False,
) -> Located:
    """Find the limb among a scan's pieces. `marked` is in the scan's own coordinates.

    `size_mm` is the intact segment's length, where the patient's details give it. `mm_per_unit` overrules
    the scan's units. With `any_scale` the units are ignored, and the limb is read at an adult's usual size.
    """
    population, mirror = level.population(), np.diag([-1.0 if side == "left" else 1.0, 1, 1])
    candidate = search(pieces, scan, mirror, level, population, marked, mm_per_unit, any_scale)
    kept = pieces.wall_pieces(candidate.matrix, candidate.spine, 1.6 * candidate.tube.radii.max())
    mesh = pieces.mesh.keep(kept)
    mesh = Mesh(mesh.vertices @ candidate.matrix, mesh.faces)
    cloud, marks = Cloud.of(mesh), {name: at @ candidate.matrix for name, at in marked.items()}
    marking.check(marks, cloud, candidate, level, side)
    refusals.check_candidate(candidate, level, marks)

    near_joint = [mark.name for mark in level.landmarks if mark.near_joint]
    refined = partial(
        refine, cloud.points, tip=candidate.tip, population=population, names=near_joint, marks=marks
    )
    candidate, joint = settle(candidate, refined)
    marking.check_fit(marks, joint, candidate.tip, level)
    pose, model = joint.pose, population.model
    if size_mm:
        pose = Pose(pose.frame, pose.scale * (size_mm / model.size_mm / pose.scale) ** STATED_SIZE_WEIGHT)
    fitted = register(model, cloud, pose, {**joint.landmarks, **marks}, (level.tip, candidate.tip))
    refusals.check_shape(fitted.rms_mm, level)
    return Located(level, candidate, joint, pose, kept, mesh, cloud, marks, fitted)
