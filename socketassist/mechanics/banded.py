"""Factors of a mesh's stiffness, by LAPACK's band solver.

A limb is a tube that is numbered ring by ring, so its band is about one ring wide. Single precision is enough
for a Newton step, whose residual is always taken in double.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from socketassist.geometry.arrays import Array, Value

# A row at the band's edge becomes the pivot only if the diagonal is under this share of its entry. A swap
# with a far row would double the factors' width. Sparse solvers have such a threshold too.
FARTHEST_PIVOT = 0.01
# Gives the solutions for (unknowns, n) right-hand sides. Threads may share one.
Factors = Callable[[Array], Array]


@dataclass(frozen=True, eq=False)
class Band(Value):
    """Where the 3 x 3 blocks of pairs of nodes go in a band matrix of the free unknowns."""

    pairs: Array  # (2, pairs)
    free: Array  # (nodes, 3): whether each displacement is unknown

    def _entries(self) -> tuple[Array, Array, Array]:
        """Each used entry's place among the blocks, its column, and its row less its column."""
        number = np.where(self.free, np.cumsum(self.free).reshape(-1, 3) - 1, -1)
        rows, columns = np.repeat(number[self.pairs[0]], 3, axis=1), np.tile(number[self.pairs[1]], 3)
        used = np.flatnonzero((rows >= 0) & (columns >= 0))
        return used, columns.ravel()[used], (rows - columns).ravel()[used]

    @cached_property
    def _width(self) -> int:
        return int(self._entries()[2].max())

    @cached_property
    def _whole(self) -> tuple[Array, Array]:
        used, columns, below = self._entries()
        return used, columns * (3 * self._width + 1) + 2 * self._width + below

    @cached_property
    def _lower(self) -> tuple[Array, Array]:
        used, columns, below = self._entries()
        return used[below >= 0], (columns * (self._width + 1) + below)[below >= 0]

    @cached_property
    def _favouring(self) -> Array:
        return _favour(self._entries()[2], self._width)

    def _stored(self, blocks: Array, layout: tuple[Array, Array], rows: int, scale: Array | int = 1) -> Array:
        matrix = np.zeros((int(self.free.sum()), rows), np.float32)
        matrix.ravel()[layout[1]] = blocks.ravel()[layout[0]] * scale
        return matrix.T

    def factorise(self, blocks: Array, *, symmetric: bool) -> Factors:
        """The factors of (pairs, 3, 3) blocks. If they are singular, the solutions aren't finite.

        Cholesky's take a third of the time, and serve if the matrix is symmetric and positive definite.
        """
        width = self._width
        if symmetric:
            lower, failed = lapack.spbtrf(
                self._stored(blocks, self._lower, width + 1), lower=True, overwrite_ab=True
            )
            if not failed:
                return lambda columns: lapack.spbtrs(lower, columns, lower=True)[0].astype(float)
        return _lu(self._stored(blocks, self._whole, 3 * width + 1, self._favouring), width)


def _favour(below: Array, width: int) -> Array:
    """What an entry this far below the diagonal is scaled by. The scaling keeps the matrix's eigenvalues."""
    return np.asarray(FARTHEST_PIVOT ** (below / max(width, 1)), np.float32)


def _lu(favoured: Array, width: int) -> Factors:
    """The factors of a band whose entries have been scaled by `_favour`, as those of the band itself.

    `sgbtrf` swaps a few rows, but not in the columns of L that it has already made. So `sgbtrs` goes through
    L one column at a time, and through twice the width of U. With those swaps finished, both are plain
    triangular bands, which solve three times as fast.
    """
    lu, pivots, singular = lapack.sgbtrf(favoured, width, width, overwrite_ab=True)
    rows = np.arange(len(pivots))
    swaps = [(row, int(pivots[row])) for row in np.flatnonzero(pivots != rows).tolist()]
    order, reach = rows.copy(), width
    for row, other in swaps:
        order[[row, other]] = order[[other, row]]
        reach = max(reach, width + other - int(order[other]))
    lower = np.zeros((len(rows), reach + 1), np.float32)
    lower[:, : width + 1] = lu[2 * width :].T
    flat = lower.ravel()  # row i of column j is at j * reach + i
    for row, other in swaps:
        first = max(other - reach, 0) * reach
        one, two = (slice(first + each, row * reach + each, reach) for each in (row, other))
        flat[one], flat[two] = flat[two].copy(), flat[one].copy()
    lower /= _favour(np.arange(reach + 1), width)
    above = width + min(int((order - rows).max()), width)
    upper = lu[2 * width - above : 2 * width + 1].T / _favour(np.arange(-above, 1), width)
    scale = _favour(order - rows, width)[:, None] * (np.nan if singular else 1)

    def solve(columns: Array) -> Array:
        halfway = lapack.stbtrs(lower.T, scale * columns[order], uplo="L", diag="U")[0]
        return np.asarray(lapack.stbtrs(upper.T, halfway, uplo="U")[0], float)

    return solve
