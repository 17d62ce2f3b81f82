"""Points around an axis, unwrapped into a coarse image of radii."""

from functools import cache

import numpy as np

from socketassist.geometry.arrays import Array, bell

# A point this far beyond the innermost one of its cell belongs to something else in view.
LAYER_MM = 14.0


def unwrap(row: Array, angle: Array, radius: Array, shape: tuple[int, int]) -> Array:
    """The mean radius of the innermost surface around each (ring, spoke); NaN where none was seen.

    Points are binned into half cells, which are then averaged over a tent, two cells wide, around each node.
    """
    rings, spokes = shape
    inside = ((row > -1) & (row < rings - 1e-3)).nonzero()[0]
    radius, size = radius[inside], 4 * (rings + 1) * spokes
    column = (angle[inside] * (spokes / np.pi) + 2 * spokes).astype(np.int32) % (2 * spokes)
    half_cell = ((2 * row[inside] + 2).astype(np.int32) * (2 * spokes) + column).astype(np.intp)
    innermost: Array = np.full(size, np.inf, radius.dtype)
    np.minimum.at(innermost, half_cell, radius)
    innermost = innermost.reshape(-1, 2 * spokes)
    innermost = np.minimum(innermost, np.minimum(np.roll(innermost, 1, 1), np.roll(innermost, -1, 1)))
    innermost[1:-1] = np.minimum(innermost[1:-1], np.minimum(innermost[:-2], innermost[2:]))
    near = radius < innermost.ravel()[half_cell] + LAYER_MM
    sums = np.array([np.bincount(half_cell, part, size) for part in (near, near * radius)], np.float32)
    along, around = _tents(rings, spokes)
    weights, totals = along @ sums.reshape(2, -1, 2 * spokes) @ around
    return totals / np.where(weights > 0.25, weights, np.nan)


def local_mean(images: Array, width: float) -> Array:
    """A Gaussian blur of (..., rings, spokes) images that leaves their NaNs out. `width` is in cells."""
    seen = np.isfinite(images)
    along, around = _gaussians(*images.shape[-2:], width)
    total, weight = along @ np.array([np.where(seen, images, 0), seen], np.float32) @ around
    return total / np.maximum(weight, 1e-6)


# On images this small, a filter is quickest as a matrix on each side.
@cache
def _tents(rings: int, spokes: int) -> tuple[Array, Array]:
    along = np.arange(rings)[:, None] - (np.arange(2 * rings + 2) / 2 - 0.75)
    around = _round_the_back(np.arange(2 * spokes)[:, None] / 2 + 0.25 - np.arange(spokes), spokes)
    return np.maximum(1 - np.abs(along), 0).astype("f"), np.maximum(1 - np.abs(around), 0).astype("f")


@cache
def _gaussians(rings: int, spokes: int, width: float) -> tuple[Array, Array]:
    def kernel(gaps: Array) -> Array:
        return (bell(gaps, 0, width) * (np.abs(gaps) < 3 * width)).astype(np.float32)

    along, around = (np.arange(count)[:, None] - np.arange(count) for count in (rings, spokes))
    return kernel(along), kernel(_round_the_back(around, spokes))


def _round_the_back(gaps: Array, spokes: int) -> Array:
    """Gaps between spokes, taken the shorter way round."""
    return (gaps + spokes / 2) % spokes - spokes / 2
