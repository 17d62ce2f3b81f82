"""Intact limbs of every age and build, from the Anny body model.

Anny is by NAVER (Apache-2.0), on MakeHuman's CC0 shapes. Only its own rig and topology are used, which come
in its wheel. Its joints are those of an animation rig, so they teach the joint's level only roughly.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from trimesh.triangles import points_to_barycentric

from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, norm, smoothstep, unit
from socketassist.geometry.frames import Frame, angle_deg
from socketassist.geometry.mesh import Mesh
from socketassist.geometry.spine import Spine
from socketassist.modelling.training.intact import RING_HEIGHTS, SPOKES, IntactLimb
from socketassist.modelling.training.scanner import Rng

BODIES, BATCH = 1000, 50
# On Anny's own scales from 0 to 1. These ages run from a toddler's to old age.
PHENOTYPES = {"age": (0.15, 1), "height": (0.15, 0.75)}
# On its scale from -1 to 1. Several changes act on each segment's length, and add up.
GIRTH_CHANGE_SD, LENGTH_CHANGE_SD = 0.25, 0.05
UPPER_SHARE = 0.68  # of the upper segment. Above that, it merges with the trunk


@dataclass(frozen=True)
class BodyLimb:
    """One of Anny's right limbs, by the names of the bones that start at its three joints."""

    upper: str
    hinge: str
    lower: str
    front: tuple[float, float, float] | None  # in the body's frame; None where it is the inside of the bend

    def draw(self, rng: Rng) -> IntactLimb:
        """A random body's limb, as it is at rest."""
        vertices, upper, segment_mm = self._at_rest(int(rng.integers(BODIES)))
        sampling, heights, skinning = _charted(self)
        width = rng.uniform(0.7, 1.5)  # takes out the facets of its coarse mesh
        skin = grid.blur((sampling @ vertices).reshape(-1, SPOKES, 3), width, width)
        flexion = angle_deg(upper * [0, 1, 1], np.array([0, 0, 1.0]))
        return IntactLimb(skin, heights * segment_mm, segment_mm, flexion, skinning)

    def with_hand_or_foot(self, rng: Rng) -> tuple[Mesh, Array]:
        """A whole limb, cut off at random above its last joint, and (n, 3) points along its inside."""
        vertices, upper, segment_mm = self._at_rest(int(rng.integers(BODIES)))
        top_mm, model = rng.uniform(-0.5, 0.5) * segment_mm, _anny()
        along = np.where(vertices[:, 2] > 0, vertices @ unit(upper), vertices[:, 2])
        kept = (_weight_below(self.upper) > 0.9) & (along < top_mm)
        faces = model.faces.numpy()
        inside = np.linspace(-0.8, -0.55, 8)[:, None] * [0, 0, segment_mm]
        return Mesh(vertices, faces).keep(kept[faces].all(1)), inside

    def _at_rest(self, body: int) -> tuple[Array, Array, float]:
        """In the limb's frame: the body's vertices and the upper joint. Then the distal segment's length."""
        vertices, joints = (part[body] for part in _bodies())
        upper, hinge, lower = (
            joints[_anny().bone_labels.index(n)] for n in (self.upper, self.hinge, self.lower)
        )
        frame = Frame.facing(
            hinge, upper - hinge if self.front is None else np.array(self.front), hinge - lower
        )
        return frame.to_local(vertices), frame.to_local(upper), float(norm(hinge - lower))


@cache
def _anny() -> Any:
    import anny

    return anny.Anny(local_changes="default", phenotypes="all", skinning_method="lbs").to(dtype=torch.float32)


@cache
def _bodies() -> tuple[Array, Array]:
    """Their vertices and their joints at rest, in millimetres. The first is the average body."""
    model, rng = _anny(), np.random.default_rng(4)
    batches: list[list[Array]] = []
    for _ in range(BODIES // BATCH):
        phenotypes = {
            name: rng.uniform(*PHENOTYPES.get(name, (0, 1)), BATCH) for name in model.phenotype_labels
        }
        changes = {name: rng.normal(0, _change_sd(name), BATCH) for name in model.local_change_labels}
        for values, average in ((phenotypes, 0.5), (changes, 0)):
            for name, column in values.items():
                column[0] = column[0] if batches else average
                values[name] = torch.tensor(column, dtype=torch.float32)
        with torch.no_grad():
            bodies = model(phenotype_kwargs=phenotypes, local_changes_kwargs=changes)
        batches.append([1000 * bodies[key].numpy() for key in ("rest_vertices", "rest_bone_heads")])
    vertices, joints = map(np.concatenate, zip(*batches, strict=True))
    return vertices, joints.astype(float)


def _change_sd(name: str) -> float:
    return LENGTH_CHANGE_SD if any(word in name for word in ("height", "length", "vert")) else GIRTH_CHANGE_SD


@cache
def _weight_below(bone: str) -> Array:
    """(vertices,): how far each follows this bone, or any that hangs from it."""
    model = _anny()
    below = {model.bone_labels.index(bone)}
    for index, parent in enumerate(model.bone_parents):
        if parent in below:
            below.add(index)
    return (model.vertex_bone_weights.numpy() * np.isin(model.vertex_bone_indices.numpy(), [*below])).sum(1)


@cache
def _charted(limb: BodyLimb) -> tuple[csr_array, Array, Array]:
    """Rings and spokes on the average body, which hold for every other, as they share one mesh.

    Gives the matrix from vertices to nodes, the rings' heights in distal segments, and the skinning weights.
    """
    vertices, upper, segment_mm = limb._at_rest(0)
    heights = RING_HEIGHTS[RING_HEIGHTS * segment_mm < UPPER_SHARE * norm(upper)]
    z = heights[:, None] * segment_mm
    centres = z * np.where(z > 0, unit(upper), [0, 0, 1])
    share = smoothstep(z, -60, 60)
    spine = Spine.along(centres, share * unit(upper) + (1 - share) * [0, 0, 1], np.array([0, -1.0, 0]))
    faces = _anny().faces.numpy()
    faces = faces[(_weight_below(limb.upper)[faces] > 0.1).all(1)]
    node, distance, face = spine.hits(Mesh(vertices, faces), SPOKES)
    order = np.lexsort([distance, node])
    first = order[np.unique(node[order], return_index=True)[1]]
    corners = faces[face[first]]
    weights = points_to_barycentric(
        vertices[corners], spine.surface(distance[first].reshape(-1, SPOKES)).reshape(-1, 3)
    )
    sampling = csr_array(
        (weights.ravel(), (node[first].repeat(3), corners.ravel())), (len(first), len(vertices))
    )
    return sampling, heights, 1 - (sampling @ _weight_below(limb.hinge)).reshape(-1, SPOKES)
