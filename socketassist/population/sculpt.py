"""Shapes from which a level's generator builds bones and skin."""

import numpy as np

from socketassist.geometry.arrays import Array
from socketassist.geometry.grid import blur, close_pole, spoke_angles
from socketassist.geometry.spine import Spine

POLE_RINGS = 3.5


def loft_ellipses(centres: Array, z: Array, half_width: Array, half_depth: Array, bulge: Array) -> Array:
    """A grid of ellipses around (n, 2) centres, each spoke stretched by the (n, spokes) `bulge`."""
    angle = spoke_angles(bulge.shape[1])
    x = centres[:, :1] - half_width[:, None] * np.sin(angle) * bulge
    y = centres[:, 1:] - half_depth[:, None] * np.cos(angle) * bulge
    return np.stack([x, y, np.broadcast_to(z[:, None], x.shape)], axis=-1)


def ellipsoid(half_sizes: Array, rings: int, spokes: int) -> Array:
    """(rings, spokes, 3), around the origin."""
    polar = (np.arange(rings) + 0.3) / (rings - 0.4) * np.pi
    sphere = loft_ellipses(
        np.zeros((rings, 2)), -np.cos(polar), np.sin(polar), np.sin(polar), np.ones((rings, spokes))
    )
    return sphere * half_sizes


def round_off(points: Array, height: float) -> Array:
    """The grid with a dome added: on top for a positive height, underneath for a negative one."""
    ring = points[-1 if height > 0 else 0]
    centre = ring.mean(0)
    dome = [
        centre + (ring - centre) * shrink + [0, 0, height * rise] for shrink, rise in ((0.8, 0.65), (0.3, 1))
    ]
    return np.concatenate([points, dome] if height > 0 else [dome[::-1], points])


def ellipse_radii(half_width: Array, half_depth: Array, spokes: int) -> Array:
    """(rings, spokes): the radii of an ellipse at each ring."""
    angle = spoke_angles(spokes)
    return 1 / np.hypot(np.sin(angle) / half_width[:, None], np.cos(angle) / half_depth[:, None])


def with_cap(wall: Array, spine: Spine, height: float, exponent: float) -> Array:
    """The wall's radii, preceded by those of a superellipsoid that closes its first ring."""
    down = -spine.rays(1)[1][: spine.cap] @ spine.axes[0]
    inverse = (np.sqrt(1 - down**2) / wall[0]) ** exponent + (down / height) ** exponent
    # The dome leaves the wall at the wall's own slope, so that no collar shows.
    step = spine.centres[1] - spine.centres[0]
    flare = (wall[1] - wall[0] + spine.rays(wall.shape[1])[1][spine.cap] @ step) / (step @ spine.axes[0])
    return np.concatenate([inverse ** (-1 / exponent) * (1 - flare * down * (1 - down) ** 1.5), wall])


def drape(flesh: Array, obstacles: Array, span: float, stretch: float) -> Array:
    """Radii of a skin that lies on the flesh and bridges over whatever stands out from it.

    It bridges about `span` nodes around the limb, and `stretch` times as many along it.
    """
    proud = np.maximum(obstacles - flesh, 0)
    lift = proud
    for width in (1.5, 1.3, 1.1, 0.9, 0.7, 0.6):
        lift = np.maximum(close_pole(blur(lift, stretch * width * span, width * span), POLE_RINGS), proud)
    return flesh + close_pole(blur(lift, 0.6 * stretch * span, 0.7 * span), POLE_RINGS)


def most_along(points: Array, direction: Array) -> Array:
    """The extreme point, blended with its near rivals so that it doesn't jump between vertices."""
    reach = points @ direction
    return np.average(points, axis=0, weights=np.exp((reach - reach.max()) / 0.6))
