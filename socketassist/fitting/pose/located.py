"""What a level's locator gives back: a limb in its scan, with the shape model lying on it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from socketassist.core.level import Level
from socketassist.core.limb import FitQuality
from socketassist.fitting.cloud import Cloud
from socketassist.fitting.pose.images import Pose
from socketassist.fitting.pose.refinement import Refined
from socketassist.fitting.pose.scene import LimbEnd, Scene
from socketassist.fitting.registration import Registered, register
from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.mesh import Mesh

# The bones' size from the patient's height counts for this much, against the size that the scan suggests.
STATED_SIZE_WEIGHT = 0.7
# A skin that the model follows less closely than the first is unfamiliar, and gets more doubt.
FAMILIAR_MM, DOUBT_PER_MM = 0.65, 0.9
WALL_REACH = 1.6  # in the tube's largest radius: what lies further out is no piece of the limb


@dataclass(frozen=True, eq=False)
class LimbSurface(Value):
    """The pieces of a scene that one limb's end leads to, as a right limb in millimetres."""

    end: LimbEnd
    kept: Array  # (faces,): which of the scan's faces are the limb's
    mesh: Mesh
    cloud: Cloud
    marks: Mapping[str, Array]

    @classmethod
    def of(cls, scene: Scene, end: LimbEnd) -> "LimbSurface":
        kept = scene.pieces.wall_pieces(end.matrix, end.spine, WALL_REACH * end.tube.radii.max())
        mesh = scene.pieces.mesh.keep(kept)
        mesh = Mesh(mesh.vertices @ end.matrix, mesh.faces)
        return cls(
            end, kept, mesh, Cloud.of(mesh), {name: at @ end.matrix for name, at in scene.marked.items()}
        )

    def registered(self, scene: Scene, joint: Refined) -> "Located":
        """With the level's shape model fitted to it, around a joint that has been placed."""
        level, pose = scene.level, joint.pose
        model = level.population().model
        if scene.size_mm:
            stated = scene.size_mm / model.size_mm
            pose = Pose(pose.frame, pose.scale * (stated / pose.scale) ** STATED_SIZE_WEIGHT)
        fitted = register(
            model, self.cloud, pose, {**joint.landmarks, **self.marks}, (level.tip, self.end.tip)
        )
        return Located(self.end, self.kept, self.mesh, self.cloud, self.marks, level, joint, pose, fitted)


@dataclass(frozen=True, eq=False)
class Located(LimbSurface):
    """A limb's surface with its pose. A locator that doubts its answer sets the fields with defaults."""

    level: Level
    joint: Refined
    pose: Pose  # the joint's, with the patient's stated size allowed for
    fitted: Registered
    confidence: float = 1.0  # in this pose rather than any other
    other_side: float = 0.0  # the belief that the shape is the other side's
    against_marks: float = 0.0  # the belief, from the shape alone, in a pose other than the marks'
    resembles: str = ""  # what else the shape is likely to be, in words

    @property
    def matrix(self) -> Array:
        """(3, 3): the scaling and any mirror, as `scan.vertices @ matrix`."""
        return self.end.matrix

    @property
    def mm_per_unit(self) -> float:
        return float(self.matrix[2, 2])

    @property
    def tip(self) -> Array:
        """Roughly where the limb ends."""
        return self.end.tip

    @property
    def pose_sd(self) -> Array:
        """(6,): the pose's uncertainty, as a shift in mm and a turn in radians."""
        return self.joint.pose_sd

    def quality(self, chart_rms_mm: float) -> FitQuality:
        """How sure the fit is, given how closely the chart follows the scan."""
        unfamiliar = 1 + DOUBT_PER_MM * max(self.fitted.rms_mm / self.pose.scale - FAMILIAR_MM, 0)
        return FitQuality(
            rms_mm=chart_rms_mm,
            model_rms_mm=self.fitted.rms_mm,
            flexion_deg=self.fitted.specimen.flexion_deg,
            height_sd_mm=unfamiliar * float(self.joint.landmark_sd[self.level.settling[0]][2]),
            rotation_sd_deg=float(np.degrees(self.pose_sd[5])),
            confidence=self.confidence,
            other_side=self.other_side,
            against_marks=self.against_marks,
            resembles=self.resembles,
        )
