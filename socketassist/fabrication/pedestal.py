"""The reinforced end: the outer sheet drawn out into a pedestal that runs smoothly down to the fitting."""

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull, cKDTree

from socketassist.fabrication.hardware import Fitting
from socketassist.fabrication.wall import Wall
from socketassist.geometry import grid
from socketassist.geometry.arrays import TINY, Array, norm, smoothstep, unit

LEAN_DEG = 38.0  # the pedestal widens no faster than this, so it prints without supports
FACE_POINTS = 96
FACE_SPARE_MM = 0.3  # for flat faces cutting the corners of the fitting's circle
STEADY_MM = 12.0  # how far inside the face's edge the weight should fall
REACH = 1.7  # the pedestal takes in this many times the rings that close the chart's end
FADE = 0.6  # from this share of them on, it fades into the wall
UNDER_LIP_MM = 5.0  # it also fades over this distance from a flare that overhangs it
CLEAR_MM = 3.0  # around the fitting, the pedestal has not begun to fade
MIN_CENTRE = 0.3  # of the way from the socket's end to the centre of its cap


def with_pedestal(wall: Wall, cap: int, cap_centre: Array, fitting: Fitting) -> Array | None:
    """The outer sheet with its end pushed straight away from one point inside the socket.

    It lands on the convex hull of that end and the fitting, which is carried on below z = 0 so that a plane
    can cut it flat. Pushing what can be seen from one point only adds material, and can't make a fold.
    None if the fitting is too close to the brim for the end to close around it.
    """
    outer, radius = wall.outer, fitting.face_diameter_mm / 2 + FACE_SPARE_MM
    # Under a very low brim, only a low point sees the wall all round the fitting.
    share = np.clip(1 - np.cos(min(wall.rings[wall.below_flare].min() / cap, 1) * np.pi / 2), MIN_CENTRE, 1)
    centre = share * cap_centre + (1 - share) * wall.inner[0].mean(0)
    say = _say(wall, centre, cap)
    rays = unit(outer - centre)
    if _meets(centre, rays[say < 1], radius + CLEAR_MM, fitting.height_mm):
        return None

    angles = grid.spoke_angles(FACE_POINTS)
    around = np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)
    points = outer[::2, ::2][say[::2, ::2] > 0]
    # A fitting's face keeps its size. Without one, the socket must stand by itself.
    weight = None if fitting.holes else np.average(outer.reshape(-1, 3), 0, grid.node_areas(outer).ravel())
    face = _footprint(points, around, radius, weight)
    hull = np.vstack([points, face, radius * around + [0, 0, fitting.height_mm]])
    gain = np.zeros(say.shape)
    gain[say > 0] = _exits(hull, centre, rays[say > 0]) - norm(outer - centre)[say > 0]
    return outer + (say * np.maximum(gain, 0))[..., None] * rays


def _say(wall: Wall, centre: Array, cap: int) -> Array:
    """(rows, columns): how much of its push each node takes. None at the brim, or where it can't be seen."""
    hidden, rows = wall.hidden_from(centre), np.arange(len(wall.rings))[:, None]
    reach = min(REACH * cap, wall.rings[hidden & (rows < wall.below_flare)].min(initial=np.inf))
    say = 1 - smoothstep(wall.rings, FADE * reach, reach)
    say *= 1 - smoothstep(rows, wall.below_flare, wall.below_edge)
    away = cKDTree(wall.outer[hidden]).query(wall.outer[say > 0], distance_upper_bound=UNDER_LIP_MM)[0]
    say[say > 0] *= smoothstep(away, 0, UNDER_LIP_MM)
    return say


def _exits(points: Array, centre: Array, rays: Array) -> Array:
    """How far each ray from `centre` goes within the points' hull, whose floor is dropped far below z = 0."""
    planes = ConvexHull(np.vstack([points, centre + np.array([0, 0, 1.0])])).equations
    planes = np.vstack([planes[planes[:, 2] > -1 + 1e-9], [0, 0, -1, -centre[2]]])
    poles = (planes[:, :3] / -(planes[:, :3] @ centre + planes[:, 3])[:, None]).astype(np.float32)
    batches = np.array_split(rays.astype(np.float32), len(rays) // 128 + 1)
    return 1 / np.concatenate([(batch @ poles.T).max(1) for batch in batches])


def _meets(centre: Array, rays: Array, radius: float, height: float) -> bool:
    """Whether any ray from above comes down inside an upright cylinder on the origin."""
    steps = (centre[2] - np.linspace(0, height, 3)[:, None]) / np.maximum(-rays[:, 2], TINY)
    return bool((norm(centre[:2] + steps[..., None] * rays[:, :2]) < radius).any())


def _footprint(points: Array, around: Array, radius: float, weight: Array | None) -> Array:
    """A circle in z = 0, bulging wherever the socket would otherwise overhang it too far, or topple."""
    needs = (points @ around.T - np.tan(np.radians(LEAN_DEG)) * np.maximum(points[:, 2:], 0)).max(0)
    if weight is not None:
        needs = np.maximum(needs, around @ weight + STEADY_MM)
    return (
        ndimage.gaussian_filter1d(np.maximum(needs, radius), len(around) / 32, mode="wrap")[:, None] * around
    )
