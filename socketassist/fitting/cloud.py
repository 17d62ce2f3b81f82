"""A scan as evenly spread points, so that the fit doesn't depend on how it was meshed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.mesh import Mesh

POINTS_PER_MM2 = 0.3
POINT_LIMITS = (10_000, 200_000)


@dataclass(frozen=True, eq=False)
class Cloud(Value):
    points: Array  # (n, 3), in random order

    @classmethod
    def of(cls, mesh: Mesh) -> "Cloud":
        return cls(mesh.sample(int(np.clip(mesh.areas.sum() * POINTS_PER_MM2, *POINT_LIMITS))))

    @cached_property
    def tree(self) -> cKDTree:
        return cKDTree(self.points, balanced_tree=False, compact_nodes=False)

    def nearest(self, points: Array, count: int) -> Array:
        """The mean of the `count` samples closest to each point, which averages the scan's noise."""
        return self.points.take(self.tree.query(points, count, eps=0.1)[1], axis=0).mean(-2)
