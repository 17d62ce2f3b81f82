"""Principal component analysis."""

from dataclasses import dataclass

import numpy as np

from socketassist.geometry.arrays import Array, Value

NEGLIGIBLE = 1e-10  # of the largest eigenvalue: anything smaller is rounding


def eigenmodes(products: Array, floor: float = 0.0) -> tuple[Array, Array]:
    """Of an (n, n) matrix of dot products: its eigenvalues, largest first, and (n, modes) eigenvectors.

    Modes whose eigenvalue is negligible, or no more than `floor`, are left out.
    """
    values, vectors = np.linalg.eigh(products)
    kept = np.flatnonzero(values > max(NEGLIGIBLE * values[-1], floor))[::-1]
    return values[kept], vectors[:, kept]


def modes_for(variances: Array, share: float) -> int:
    """How many of these modes, largest first, hold this share of the variance."""
    return min(int((np.cumsum(variances) < share * variances.sum()).sum()) + 1, len(variances))


@dataclass(frozen=True, eq=False)
class Pca(Value):
    """The principal components of a set of members. Each component's sign is arbitrary."""

    variances: Array  # (modes,), largest first
    axes: Array  # (modes, coordinates), of unit length
    scores: Array  # (members, modes), in standard deviations

    @classmethod
    def of(cls, centred: Array, min_sd: float = 0.0) -> "Pca":
        """Of (members, coordinates) about their mean, without the modes whose SD is under `min_sd`.

        It decomposes the Gram matrix or the scatter matrix, whichever is the smaller.
        """
        degrees = max(len(centred) - 1, 1)
        wide = centred.shape[1] > len(centred)
        products = centred @ centred.T if wide else centred.T @ centred
        values, vectors = eigenmodes(products, max(degrees * min_sd**2, NEGLIGIBLE))
        other = (centred.T if wide else centred) @ vectors / np.sqrt(values)
        axes, scores = (other, vectors) if wide else (vectors, other)
        return cls(values / degrees, axes.T, scores * np.sqrt(degrees))
