"""How much soft tissue lies between the skin and the estimated bones."""

import numpy as np
from scipy.spatial import cKDTree

from socketassist.core.limb import Limb
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, dot
from socketassist.geometry.mesh import join

STRIDE = 4  # the thickness is smooth, so it is found at some of the nodes
BONE_POINTS = 14_000
THIN_COVER_MM = (4.0, 12.0)  # assumed: up to the first a place is bony, and from the second fleshy
NO_BONES_MM = 20.0  # stands for soft tissue everywhere


def tissue_mm(limb: Limb) -> Array:
    """(rings, spokes): the distance from the skin to the nearest estimated bone."""
    rings, spokes = limb.chart.radii.shape
    if not limb.local_bones:
        return np.full((rings, spokes), NO_BONES_MM)
    bones = join(limb.local_bones.values()).sample(BONE_POINTS)
    skin = limb.chart.points[::STRIDE, ::STRIDE]
    gap = skin - bones[cKDTree(bones, balanced_tree=False, compact_nodes=False).query(skin, eps=0.02)[1]]
    return grid.look_up(
        np.sqrt(dot(gap, gap)), np.arange(rings)[:, None] / STRIDE, np.arange(spokes)[None] / STRIDE
    )
