"""Where a mesh passes through itself."""

import numpy as np

from socketassist.geometry.arrays import TINY, Array, dot, unit
from socketassist.geometry.mesh import Mesh

TOUCHING_MM = 1e-9  # a corner this close to a plane lies in it, as a shared corner does despite rounding
BATCH = 4096  # pairs of faces at a time, which stay in the processor's cache
# Shifts and masks that spread a number's ten bits to every third place.
SPREAD_BITS = ((16, 0x030000FF), (8, 0x0300F00F), (4, 0x030C30C3), (2, 0x09249249))


def self_crossings(mesh: Mesh) -> Array:
    """(n, 2): the pairs of faces of which one's edge passes through the other."""
    first, second, third = (mesh.vertices.take(corner, axis=0) for corner in mesh.faces.T)
    low, high = np.minimum(np.minimum(first, second), third), np.maximum(np.maximum(first, second), third)
    a, b = _overlapping(low, high)
    normals = unit(mesh.area_vectors)
    levels = dot(normals, first)
    planes, corners = np.column_stack([normals, levels]), np.stack([first, second, third], axis=1)
    for _ in range(2):  # each must have corners on both sides of the other's plane
        batches = (slice(start, start + BATCH) for start in range(0, len(a) + 1, BATCH))
        both = np.concatenate([_straddles(planes.take(a[s], 0), corners.take(b[s], 0)) for s in batches])
        a, b = b[both], a[both]
    line = unit(np.cross(normals[a], normals[b]))
    own, theirs = (
        _span(corners[one], normals[other], levels[other], line) for one, other in ((a, b), (b, a))
    )
    shared = np.minimum(own[1], theirs[1]) - np.maximum(own[0], theirs[0])
    return np.stack([a, b], axis=1)[shared > 1e3 * TOUCHING_MM]


def _straddles(planes: Array, corners: Array) -> Array:
    """Whether each (n, 3, 3) triangle has corners on both sides of its (n, 4) normal and level."""
    x, y, z, level = planes.T
    p, q, r = (x * corner[0] + y * corner[1] + z * corner[2] - level for corner in corners.transpose(1, 2, 0))
    return (np.maximum(np.maximum(p, q), r) > TOUCHING_MM) & (np.minimum(np.minimum(p, q), r) < -TOUCHING_MM)


def _span(corners: Array, normals: Array, levels: Array, line: Array) -> tuple[Array, Array]:
    """Where along `line` each triangle's cut by a plane starts and ends."""
    height = np.einsum("nci,ni->cn", corners, normals) - levels
    height[np.abs(height) <= TOUCHING_MM] = 0
    along = np.einsum("nci,ni->cn", corners, line)
    next_height, next_along = np.roll(height, 1, axis=0), np.roll(along, 1, axis=0)
    cut = height * next_height <= 0
    at = along + (next_along - along) * height / np.where(cut, height - next_height, 1)
    return np.where(cut, at, np.inf).min(0), np.where(cut, at, -np.inf).max(0)


def _overlapping(low: Array, high: Array) -> tuple[Array, Array]:
    """Each pair of boxes that overlap, found by descending a binary tree of them a level at a time."""
    order = _near_together((low + high) / 2)
    boxes = np.full((6, 1 << (len(order) - 1).bit_length()), np.inf, np.float32)
    boxes[:, : len(order)] = np.hstack([low, -high])[order].T  # negated, so that a minimum joins both ends
    levels = [boxes]
    while levels[-1].shape[1] > 2:
        levels.append(np.minimum(levels[-1][:, ::2], levels[-1][:, 1::2]))
    a = b = np.zeros(0, np.intp)
    for level in reversed(levels):
        halves = np.ascontiguousarray(level[:, ::2]), np.ascontiguousarray(level[:, 1::2])
        siblings = 2 * np.flatnonzero(_overlap(*halves))
        found = [(siblings, siblings + 1)]
        others = [half.take(b, axis=1) for half in halves]
        for left, half in enumerate(halves):
            one = half.take(a, axis=1)
            for right, other in enumerate(others):
                hit = np.flatnonzero(_overlap(one, other))
                found.append((2 * a.take(hit) + left, 2 * b.take(hit) + right))
        a, b = (np.concatenate(column) for column in zip(*found, strict=True))
    return order[a], order[b]


def _overlap(one: Array, other: Array) -> Array:
    return np.logical_and.reduce((one[:3] <= -other[3:]) & (other[:3] <= -one[3:]))


def _near_together(points: Array) -> Array:
    """Morton order, in which points that are close in the list are close in space."""
    columns = np.ascontiguousarray(points.T)
    columns -= columns.min(1, keepdims=True)
    cells = (columns * (1023 / max(columns.max(), TINY))).astype(np.int32)
    for shift, mask in SPREAD_BITS:
        cells = (cells | cells << shift) & mask
    return np.argsort(cells[0] | cells[1] << 1 | cells[2] << 2)
