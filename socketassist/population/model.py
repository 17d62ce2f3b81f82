"""A statistical shape model of skin, bones and landmarks together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.mesh import Mesh
from socketassist.population.specimen import Specimen


@dataclass(frozen=True, eq=False)
class ShapeModel(Value):
    """A PCA of limbs scaled to one size. Its points are the skin grid, each bone, then the landmarks.

    Scores count standard deviations. A scale of 1 is a limb whose intact segment is `size_mm` long.
    """

    name: str
    synthetic: bool
    mean: Array  # (points, 3)
    modes: Array  # (modes, points, 3): the change for one standard deviation
    flexion_deg: Array  # (1 + modes,): the mean, then the change for each mode
    rings: int
    spokes: int
    cap: int
    bone_faces: Mapping[str, Array]
    landmark_names: tuple[str, ...]
    size_mm: float
    member_scores: Array  # (members, modes)
    member_scales: Array  # (members,)

    @classmethod
    def build(cls, name: str, members: Sequence[Specimen], modes: int, *, synthetic: bool) -> "ShapeModel":
        first = members[0]
        sizes = np.array([limb.size_mm for limb in members])
        scales = sizes / sizes.mean()
        shapes = np.stack([_points(limb) for limb in members]) / scales[:, None, None]
        mean = shapes.mean(0)
        centred = (shapes - mean).reshape(len(members), -1)
        # There are far fewer limbs than coordinates, so decompose the small Gram matrix.
        vectors = np.linalg.eigh(centred @ centred.T)[1][:, ::-1][:, : min(modes, len(members) - 1)]
        vectors = vectors * np.sign(vectors[0])
        degrees = np.sqrt(len(members) - 1)
        flexion = np.array([limb.flexion_deg for limb in members])
        return cls(
            name=name,
            synthetic=synthetic,
            mean=mean,
            modes=(vectors.T @ centred / degrees).reshape(-1, *mean.shape),
            flexion_deg=np.concatenate([[flexion.mean()], flexion @ vectors / degrees]),
            rings=first.skin.shape[0],
            spokes=first.skin.shape[1],
            cap=first.cap,
            bone_faces={name: bone.faces for name, bone in first.bones.items()},
            landmark_names=tuple(first.landmarks),
            size_mm=float(sizes.mean()),
            member_scores=vectors * degrees,
            member_scales=scales,
        )

    @property
    def coarse_nodes(self) -> Array:
        """(rings, spokes / 2): the indices of every other spoke's skin points, which are enough to fit."""
        return np.arange(self.rings * self.spokes).reshape(self.rings, self.spokes)[:, ::2]

    def landmark_index(self, name: str) -> int:
        return len(self.mean) - len(self.landmark_names) + self.landmark_names.index(name)

    def bearing(self, name: str) -> tuple[float, float]:
        """A landmark's usual angle around the limb, and its distance from the limb's middle."""
        usual, centres = self.mean[self.landmark_index(name)], self.mean[self.coarse_nodes].mean(1)
        x, y, _ = usual - centres[np.abs(centres[:, 2] - usual[2]).argmin()]
        return float(np.arctan2(-x, -y)), float(np.hypot(x, y))

    def instance(self, scores: Array, scale: float = 1.0) -> Specimen:
        points = scale * (self.mean + np.tensordot(scores.astype(self.modes.dtype), self.modes, 1))
        counts = [self.rings * self.spokes, *(faces.max() + 1 for faces in self.bone_faces.values())]
        skin, *bones, landmarks = np.split(points, np.cumsum(counts))
        return Specimen(
            skin=skin.reshape(self.rings, self.spokes, 3),
            cap=self.cap,
            bones={
                name: Mesh(vertices, faces)
                for (name, faces), vertices in zip(self.bone_faces.items(), bones, strict=True)
            },
            landmarks=dict(zip(self.landmark_names, landmarks, strict=True)),
            size_mm=scale * self.size_mm,
            flexion_deg=float(self.flexion_deg[0] + scores @ self.flexion_deg[1:]),
        )


def _points(limb: Specimen) -> Array:
    bones = [bone.vertices for bone in limb.bones.values()]
    return np.vstack([limb.skin.reshape(-1, 3), *bones, *limb.landmarks.values()])
