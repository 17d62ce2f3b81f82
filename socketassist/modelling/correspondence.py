"""Trimming a cohort alike, and giving every limb in it the same vertices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from socketassist.core.errors import FitError
from socketassist.core.level import Level
from socketassist.geometry.anchoring import anchor
from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.closest import Proximity
from socketassist.geometry.mesh import Mesh
from socketassist.geometry.warping import warp
from socketassist.modelling.subjects import Subject
from socketassist.population.specimen import Specimen
from socketassist.statistics.ridge import likeliest_scores

RINGS_BELOW, RINGS_ABOVE, SPOKES, CAP = 34, 14, 48, 10  # about 6 mm apart; below and above the datum
REACHING_PERCENT = 75  # of the scans reach the trim. The chart carries the others on a little
MAX_SHORT_MM, MIN_ABOVE_MM = 25.0, 10.0  # more skin would be invented; the trim stays above the datum
MAX_BONE_MM = 2.5  # RMS, from a bone to the template that was drawn onto it
EXTENT_TOLERANCE_MM = 2.0  # loose, since a stretch takes up the rest


@dataclass(frozen=True, eq=False)
class ReferenceMesh(Value):
    """One of the built-in model's bones, up to the trim."""

    mesh: Mesh
    modes: Array  # (modes, vertices, 3)
    rim: Array  # the vertices of its open top, if it has one

    def onto(self, bone: Mesh) -> Mesh:
        """Shaped by the built-in modes to the bone's extents, stretched to match them, and then warped."""
        vertices, axes = self.mesh.vertices, np.tile(np.arange(3), 2)
        extreme = np.append(vertices.argmin(0), vertices.argmax(0))
        low, high = bone.vertices.min(0), bone.vertices.max(0)
        changes = np.append(low, high) - vertices[extreme, axes]
        scores = likeliest_scores(self.modes[:, extreme, axes].T, changes, EXTENT_TOLERANCE_MM)
        vertices = vertices + np.tensordot(scores, self.modes, 1)
        vertices[self.rim, 2] = vertices[:, 2].max()
        vertices = low + (vertices - vertices.min(0)) * (high - low) / np.ptp(vertices, axis=0)
        return Mesh(warp(Mesh(vertices, self.mesh.faces), bone), self.mesh.faces)


@dataclass(frozen=True, eq=False)
class Baseline(Value):
    """What a cohort's limbs are all registered to."""

    level: Level
    lowered: float  # how far the trim is below the level's own, as a share of the intact segment
    bones: Mapping[str, ReferenceMesh]

    @classmethod
    def of(cls, subjects: Sequence[Subject], level: Level) -> "Baseline":
        """The built-in bones, straightened, and trimmed at a height that most of these scans reach."""
        trims, reaches = np.array([[s.trim_mm / s.size_mm, s.reach_mm / s.size_mm] for s in subjects]).T
        lowered = max(float(np.percentile(trims - reaches, REACHING_PERCENT)), 0)
        model = level.population().model
        straight = model.instance(likeliest_scores(model.flexion_deg[None, 1:], -model.flexion_deg[:1], 0.1))
        top, bones = (np.median(trims) - lowered) * model.size_mm, {}
        for name in subjects[0].bones:
            bone = straight.bones[name]
            cut = level.anatomy is not None and name in level.anatomy.trimmed_bones
            below = (bone.vertices[bone.faces, 2] < top).all(1) | (not cut)
            used = np.unique(bone.faces[below])
            rim = np.flatnonzero(np.isin(used, bone.faces[~below]))
            bones[name] = ReferenceMesh(bone.keep(below), model.modes[:, model.parts[name]][:, used], rim)
        return cls(level, lowered, bones)

    def registered(self, subject: Subject) -> Specimen:
        """The subject on the vertices that the whole cohort shares."""
        datum = subject.height_of(self.level.datum)
        top = max(subject.trim_mm - self.lowered * subject.size_mm, datum + MIN_ABOVE_MM)
        if (short := top - subject.reach_mm) > MAX_SHORT_MM:
            raise FitError(f"the scan ends {short:.0f} mm lower than the others. Scan further up.")
        points = subject.chart.points
        levels = [(datum, RINGS_BELOW), (top, RINGS_ABOVE)]
        skin = anchor(points, subject.heights, levels, SPOKES).resample(points)
        bones = {name: self._bone(name, bone, top) for name, bone in subject.bones.items()}
        return Specimen(skin, CAP, bones, subject.landmarks, subject.size_mm, subject.flexion_deg)

    def _bone(self, name: str, bone: Mesh, top: float) -> Mesh:
        if len(self.bones[name].rim):
            if not (below := (bone.vertices[bone.faces, 2] < top).any(1)).any():
                raise FitError(f"the {name} is all above the trim. Check its name and its position.")
            bone = bone.keep(below)
            bone = Mesh(np.minimum(bone.vertices, [np.inf, np.inf, top]), bone.faces)
        fitted = self.bones[name].onto(bone)
        if not np.median(Proximity(fitted).distances(bone.sample(200))) < MAX_BONE_MM:
            raise FitError(f"the {name} can't be registered: it doesn't look like one. Check that mesh.")
        return fitted
