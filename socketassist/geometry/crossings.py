"""Where a mesh passes through itself."""

import numpy as np

from socketassist.geometry.arrays import Array, dot, unit
from socketassist.geometry.mesh import Mesh

TOUCHING_MM = 1e-9  # a corner this close to a plane lies in it, as a shared corner does despite rounding


def self_crossings(mesh: Mesh) -> Array:
    """(n, 2): the pairs of faces of which one's edge passes through the other."""
    corners = mesh.vertices[mesh.faces]
    a, b = _overlapping(corners.min(1), corners.max(1))
    normals = unit(mesh.area_vectors)
    levels = dot(normals, corners[:, 0])
    by_corner = [np.ascontiguousarray(corners[:, corner]) for corner in range(3)]
    for _ in range(2):  # each must have corners on both sides of the other's plane
        normal, level = normals.take(a, axis=0), levels.take(a)
        p, q, r = (dot(normal, corner.take(b, axis=0)) - level for corner in by_corner)
        both = (np.maximum(np.maximum(p, q), r) > TOUCHING_MM) & (
            np.minimum(np.minimum(p, q), r) < -TOUCHING_MM
        )
        a, b = b[both], a[both]
    line = unit(np.cross(normals[a], normals[b]))
    first, second = (
        _span(corners[one], normals[other], levels[other], line) for one, other in ((a, b), (b, a))
    )
    shared = np.minimum(first[1], second[1]) - np.maximum(first[0], second[0])
    return np.stack([a, b], axis=1)[shared > 1e3 * TOUCHING_MM]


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
    """An order in which each half, quarter and so on of the points is compact."""
    count = 1 << (len(points) - 1).bit_length()
    order: Array = np.arange(count)
    padded = np.vstack([points, np.full((count - len(points), 3), np.nan)]).astype(np.float32).T
    groups = 1
    while groups * 2 < count:
        order = order.reshape(groups, -1)
        members = padded.take(order, axis=1)
        spread = np.nan_to_num(np.fmax.reduce(members, 2) - np.fmin.reduce(members, 2))
        keys = members[spread.argmax(0), np.arange(groups)]
        order = np.take_along_axis(order, np.argsort(keys, axis=1), 1).ravel()  # NaNs sort last
        groups *= 2
    return order[order < len(points)]
