"""A scan as evenly spread points, so that the fit doesn't depend on how it was meshed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.mesh import Mesh

POINTS_PER_MM2 = 0.3  # about eight for each cell of the window that places the joint
POINT_LIMITS = (10_000, 200_000)


@dataclass(frozen=True, eq=False)
class Cloud(Value):
    """Points spread evenly over a mesh that is in millimetres."""

    points: Array  # (n, 3), in random order

    @classmethod
    def of(cls, mesh: Mesh) -> "Cloud":
        return cls(mesh.sample(int(np.clip(mesh.areas.sum() * POINTS_PER_MM2, *POINT_LIMITS))))

    @cached_property
    def tree(self) -> cKDTree:
        """Of the first half of the points, which are about 2.5 mm apart."""
        return cKDTree(self.points[: len(self.points) // 2], balanced_tree=False, compact_nodes=False)

    def nearest(self, points: Array, count: int) -> Array:
        """The mean of the `count` samples closest to each point, which averages the scan's noise."""
        return self.points.take(self.tree.query(points, range(1, count + 1), eps=0.2)[1].T, axis=0).mean(0)
