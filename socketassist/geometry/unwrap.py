"""Points around an axis, unwrapped into a coarse image of radii."""

import numpy as np
from scipy import ndimage

from socketassist.geometry.arrays import Array

# A point this far beyond the innermost one of its cell belongs to something else in view.
LAYER_MM = 14.0


def unwrap(row: Array, angle: Array, radius: Array, shape: tuple[int, int]) -> Array:
    """The mean radius of the innermost surface around each (ring, spoke); NaN where none was seen."""
    rings, spokes = shape
    inside = (row > -1) & (row < rings)
    row, column, radius = row[inside] + 1, (angle[inside] / (2 * np.pi) + 1) * spokes, radius[inside]
    size = (rings + 2) * spokes
    cell = np.rint(row).astype(int) * spokes + np.rint(column).astype(int) % spokes
    innermost = np.full(size, np.inf)
    np.minimum.at(innermost, cell, radius)
    near = radius < innermost[cell] + LAYER_MM
    low, left = row.astype(int), column.astype(int)
    up, right = row - low, column - left
    weights, totals = np.zeros(size), np.zeros(size)
    for step, share in ((0, (1 - up) * near), (1, up * near)):
        for turn, part in ((0, 1 - right), (1, right)):
            cell, weight = (low + step) * spokes + (left + turn) % spokes, share * part
            weights += np.bincount(cell, weight, size)
            totals += np.bincount(cell, weight * radius, size)
    return (totals / np.where(weights > 0.25, weights, np.nan)).reshape(-1, spokes)[1:-1]


def local_mean(images: Array, width: float) -> Array:
    """A blur of (..., rings, spokes) images that leaves their NaNs out."""
    seen = np.isfinite(images)
    both = np.stack([np.where(seen, images, 0), seen]).astype(np.float32)
    total, weight = ndimage.gaussian_filter(
        both, width, mode=("constant", "wrap"), axes=(-2, -1), truncate=2.5
    )
    return total / np.maximum(weight, 1e-6)
