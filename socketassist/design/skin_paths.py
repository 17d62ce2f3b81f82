"""Lines that are drawn on the scan, as anatomical places that suit a later scan too, and back."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from socketassist.core.edits import MAX_PATH_POINTS
from socketassist.core.errors import InputError
from socketassist.geometry.arrays import Array, norm, wrap
from socketassist.geometry.grid import look_up
from socketassist.geometry.sections import ring_at
from socketassist.geometry.spine import arc_lengths, interpolate
from socketassist.socket.layout import Layout

Path = Sequence[tuple[float, float]]  # each an angle in degrees, and mm over the skin above the datum's level
# Points are picked on the skin, the mould or the shell, whose shelf stands furthest off.
MAX_INSIDE_MM, MAX_OUTSIDE_MM = 25.0, 50.0
MAX_POINTS = 100_000
LEAP_MM, LEAP_ANGLE = 35.0, np.radians(125)  # a step beyond both passes through the limb


def on_chart(layout: Layout, points: ArrayLike, what: str) -> tuple[Array, Array]:
    """The fractional rings and the angles in radians of (n, 3) points over the scan, or of one point."""
    try:
        given = np.atleast_2d(np.asarray(points, float))
    except (TypeError, ValueError):
        given = np.empty((0, 0))
    if given.shape[1:] != (3,) or not 0 < len(given) <= MAX_POINTS or not (np.abs(given) < 1e7).all():
        message = f"{what} needs 1 to {MAX_POINTS:,} points, each of three numbers in millimetres."
        raise InputError(message, code="bad_points", argument="points")
    skin = layout.skin
    ring, angle, radius = skin.spine.coordinates(layout.limb.frame.to_local(given))
    outside = radius - look_up(skin.radii, ring, skin.spoke_of(angle))
    beyond_top = (ring - len(skin.radii)) * skin.spacing[0]
    if outside.min() < -MAX_INSIDE_MM or max(outside.max(), beyond_top.max()) > MAX_OUTSIDE_MM:
        message = f"{what} isn't on the limb. Give points on its surface, in millimetres."
        raise InputError(message, code="off_limb", argument="points")
    return ring, angle


def path_of(layout: Layout, points: ArrayLike, what: str) -> Path:
    """Points over the scan as a path to store, thinned evenly if there are too many."""
    return _path(layout, *on_chart(layout, points, what))


def loop_of(layout: Layout, points: ArrayLike, what: str) -> Path:
    """The same for an outline. One that leaps through the limb could close either way round it."""
    ring, angle = on_chart(layout, points, what)
    corners = look_up(layout.skin.points, ring, layout.skin.spoke_of(angle))
    is_far = norm(corners - np.roll(corners, 1, axis=0)) > LEAP_MM
    if (is_far & (np.abs(wrap(angle - np.roll(angle, 1))) > LEAP_ANGLE)).any():
        raise InputError(
            f"{what} jumps to the other side of the limb, so its inside is unclear. Draw it again, and keep "
            "to the near wall.",
            code="bad_points",
            argument="points",
        )
    return _path(layout, ring, angle)


def nearest_path(layout: Layout, points: Array) -> Path:
    """The same for (n, 3) points that were on the skin. Any beyond the chart's top is put on its edge."""
    return _path(layout, *layout.skin.spine.coordinates(layout.limb.frame.to_local(points))[:2])


def _path(layout: Layout, ring: Array, angle: Array) -> Path:
    up = look_up(layout.over_skin, ring, layout.skin.spoke_of(angle))
    kept = np.linspace(0, len(up) - 1, min(len(up), MAX_PATH_POINTS)).round().astype(int)
    return tuple(map(tuple, np.column_stack([np.degrees(wrap(angle)), up])[kept].round(2).tolist()))


def nodes_of(layout: Layout, path: Path) -> tuple[Array, Array]:
    """The fractional rings and spokes of a stored path on this limb."""
    angles, ups = np.array(path).T
    spokes = layout.skin.spoke_of(np.radians(angles))
    low, share = np.floor(spokes).astype(int), spokes % 1
    columns = [layout.over_skin.take(low + step, axis=1, mode="wrap") for step in (0, 1)]
    return ring_at(columns[0] * (1 - share) + columns[1] * share, ups), spokes


def line_on_skin(layout: Layout, path: Path, step_mm: float, *, closed: bool = False) -> Array:
    """(n, 3): a path on the skin in the limb's frame, with its points joined up at most `step_mm` apart."""
    skin = layout.skin
    corners = look_up(skin.points, *nodes_of(layout, [*path, path[0]] if closed else path))
    along = arc_lengths(corners)
    count = min(int(along[-1] / step_mm) + 2, 4 * MAX_PATH_POINTS)
    line = interpolate(np.linspace(0, along[-1], count), along, corners)
    if norm(np.diff(corners, axis=0)).max(initial=0) < 2 * step_mm:
        return line
    ring, angle, _ = skin.spine.coordinates(line)  # a long chord runs under the skin
    return look_up(skin.points, ring, skin.spoke_of(angle))
