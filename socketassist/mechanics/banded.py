"""LU factors of a mesh's stiffness, by LAPACK's band solver.

A limb is a tube that is numbered ring by ring, so its band is about one ring wide. Single precision is enough
for a Newton step, whose residual is always taken in double.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from socketassist.geometry.arrays import Array, Value


@dataclass(frozen=True, eq=False)
class Factors(Value):
    """A factorised matrix, which threads may share."""

    lu: Array
    pivots: Array
    width: int

    def solve(self, columns: Array) -> Array:
        """The solutions for (unknowns, n) right-hand sides."""
        # SciPy renumbers the pivots in place during the call, so each call has its own.
        return lapack.sgbtrs(self.lu, self.width, self.width, columns, self.pivots.copy())[0].astype(float)


@dataclass(frozen=True, eq=False)
class Band(Value):
    """Where the 3 x 3 blocks of pairs of nodes go in a band matrix of the free unknowns."""

    pairs: Array  # (2, pairs)
    free: Array  # (nodes, 3): whether each displacement is unknown

    @cached_property
    def _places(self) -> tuple[int, Array, Array]:
        number = np.where(self.free, np.cumsum(self.free).reshape(-1, 3) - 1, -1)
        rows, columns = np.repeat(number[self.pairs[0]], 3, axis=1), np.tile(number[self.pairs[1]], 3)
        used = np.flatnonzero((rows >= 0) & (columns >= 0))
        rows, columns = rows.ravel()[used], columns.ravel()[used]
        width = int(np.abs(rows - columns).max())
        return width, used, columns * (3 * width + 1) + 2 * width + rows - columns

    def factorise(self, blocks: Array) -> Factors:
        """The factors of (pairs, 3, 3) blocks. If they are singular, its solutions aren't finite."""
        width, used, places = self._places
        matrix = np.zeros((int(self.free.sum()), 3 * width + 1), np.float32)
        matrix.ravel()[places] = blocks.ravel()[used]
        lu, pivots, _ = lapack.sgbtrf(matrix.T, width, width, overwrite_ab=True)
        return Factors(lu, pivots, width)
