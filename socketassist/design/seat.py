"""The seat for a locking liner's umbrella: a spherical dish about the axis of the socket's end."""

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.core.template import Seat
from socketassist.geometry.arrays import Array, dot, smoothstep
from socketassist.geometry.chart import Chart
from socketassist.socket.layout import Layout

MAX_SHARE = Figure(0.75, "assumed", "an umbrella is no wider than this share of the limb above its end")
DOME = Figure(0.7, "assumed", "an umbrella's radius of curvature, as a share of its diameter")
BLEND_SHARE = 0.6  # of the cap's rings, over which the dish blends into the wall
TANGENT_ROUNDS = 3  # each end of a common tangent is found from the other in turn
MIN_DOME = 0.6  # of the distance from the rays' origin to the dish, so that every ray meets the sphere


def seat_diameter_mm(layout: Layout, seat: Seat) -> float:
    """The seat's diameter on this limb."""
    width = 2 * float(layout.base.radii[layout.base.spine.cap].mean())
    return min(seat.diameter_mm * layout.limb.size, MAX_SHARE.value * width)


def seat_build_up(layout: Layout, body: Chart, seat: Seat) -> Array:
    """(rings, spokes): what the dish adds to the radii. It lies outside the body, and so presses nowhere."""
    spine, diameter = body.spine, seat_diameter_mm(layout, seat)
    radii = body.radii[: 2 * spine.cap]  # the blend ends below this
    cosine = np.maximum(-dot(spine.rays(radii.shape[1])[1][: len(radii), :1], spine.axes[0]), 0)
    sine, rings = np.sqrt(1 - np.minimum(cosine, 1) ** 2), np.arange(len(cosine))[:, None]
    down, aside = radii * cosine, radii * sine
    dome = max(DOME.value * diameter, MIN_DOME * float(down.max()))
    under = (aside <= diameter / 2) & (rings < spine.cap)
    apex = float((down[under] + dome - np.sqrt(dome**2 - aside[under] ** 2)).max())
    centre = apex + seat.depth_mm * layout.limb.size - dome
    dish = centre * cosine + np.sqrt(np.maximum(dome**2 - (centre * sine) ** 2, 0))
    rim = int(((dish * sine)[: spine.cap, 0] < diameter / 2).sum())
    blend = 1 - smoothstep(rings, rim, rim + BLEND_SHARE * spine.cap)
    added = np.maximum(dish - radii, 0) * blend
    cap = slice(spine.cap + 1)
    added[cap] = _bridged(radii[cap], added[cap], np.arctan2(sine, cosine)[cap, 0])
    added += smoothstep(rings, rim - 3, rim) * (body.blur(added, 2.0) - added)
    return np.pad(added, ((0, len(body.radii) - len(added)), (0, 0)))


def _bridged(radii: Array, added: Array, polar: Array) -> Array:
    """What is added, with a straight wall from the dish to where it touches the body, instead of a step.

    Rows are the cap's rings, at these angles from its axis. Along a straight line, 1 / radius is a sinusoid.
    """
    inverse, rows = 1 / (radii + added), np.arange(len(radii))[:, None]
    columns, last = np.arange(radii.shape[1]), (rows * (added > 0)).max(0)
    start = added.argmax(0).clip(max=len(radii) - 2)
    cos, sin = np.cos(polar[:, None] - polar), np.sin(polar[:, None] - polar)
    for _ in range(TANGENT_ROUNDS):
        end = np.where(
            rows >= np.minimum(last + 1, len(radii) - 1), _lean(inverse, cos, sin, start), np.inf
        ).argmin(0)
        start = np.where(rows <= np.minimum(last, end - 1), _lean(inverse, cos, sin, end), -np.inf).argmax(0)
    line = inverse[start, columns] * cos[:, start]
    line += _lean(inverse, cos, sin, start)[end, columns] * sin[:, start]
    between = (rows > start) & (rows < end)
    return np.where(between, np.maximum(1 / np.where(between, line, 1) - radii, added), added)


def _lean(inverse: Array, cos: Array, sin: Array, rings: Array) -> Array:
    """The slope of 1 / radius at each spoke's ring, along the straight line to each of its other nodes."""
    own = inverse[rings, np.arange(len(rings))]
    return (inverse - own * cos[:, rings]) / np.where(sin == 0, 1, sin)[:, rings]
