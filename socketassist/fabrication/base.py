"""The reinforced end: the outer sheet drawn out into a pedestal that runs smoothly down to the fitting."""

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull

from socketassist.geometry.arrays import Array, norm, smoothstep, unit
from socketassist.geometry.grid import spoke_angles

LEAN_DEG = 38.0  # the pedestal widens no faster than this, so it prints without supports
FACE_POINTS = 96
FACE_SPARE_MM = 0.3  # for flat faces cutting the corners of the fitting's circle
STEADY_MM = 12.0  # how far inside the face's edge the weight should fall
CENTRE = 0.8  # of the way up the socket's end
FADE = 0.5  # from this share of the pedestal's height on, it fades into the wall


def with_pedestal(outer: Array, rows: int, face_diameter_mm: float, balance: Array | None) -> Array:
    """The outer sheet with its first `rows` pushed straight away from one point inside the socket.

    They land on the convex hull of the socket's end and the fitting's face, which is carried on below z = 0
    so that a plane can cut it flat. Pushing from one point only adds material, and can't make a fold.
    The face is widened to lie under `balance`, if that is given.
    """
    end = outer[:rows]
    centre = CENTRE * end[-1].mean(0) + (1 - CENTRE) * end[0].mean(0)
    points = end[::-2, ::2].reshape(-1, 3)
    hull = ConvexHull(np.vstack([points, _footprint(points, face_diameter_mm / 2 + FACE_SPARE_MM, balance)]))
    sides = hull.equations[hull.equations[:, 2] > -1 + 1e-9]
    planes = np.vstack([sides, [0, 0, -1, -centre[2]]])
    poles = (planes[:, :3] / -(planes[:, :3] @ centre + planes[:, 3])[:, None]).astype(np.float32)
    rays = unit(end - centre)
    reach = 1 / np.array([(row @ poles.T).max(1) for row in rays.astype(np.float32)])
    gain = np.maximum(reach - norm(end - centre), 0)
    gain *= 1 - smoothstep(np.arange(rows), FADE * rows, rows)[:, None]
    return np.vstack([end + gain[..., None] * rays, outer[rows:]])


def _footprint(points: Array, radius: float, balance: Array | None) -> Array:
    """A circle in z = 0, bulging wherever the socket would otherwise overhang it too far, or topple."""
    angles = spoke_angles(FACE_POINTS)
    around = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    needs = (points[:, :2] @ around.T - np.tan(np.radians(LEAN_DEG)) * np.maximum(points[:, 2:], 0)).max(0)
    if balance is not None:
        needs = np.maximum(needs, around @ balance[:2] + STEADY_MM)
    radii = ndimage.gaussian_filter1d(np.maximum(needs, radius), FACE_POINTS / 32, mode="wrap")
    return np.column_stack([radii[:, None] * around, np.zeros(FACE_POINTS)])
