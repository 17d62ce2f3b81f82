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
MIN_DOME = 0.6  # of the distance from the rays' origin to the dish, so that every ray meets the sphere


def seat_diameter_mm(layout: Layout, seat: Seat) -> float:
    """The seat's diameter on this limb."""
    width = 2 * float(layout.base.radii[layout.base.spine.cap].mean())
    return min(seat.diameter_mm * layout.limb.size, MAX_SHARE.value * width)


def seat_build_up(layout: Layout, body: Chart, seat: Seat) -> Array:
    """(rings, spokes): what the dish adds to the radii. It lies outside the body, and so presses nowhere."""
    spine, diameter = body.spine, seat_diameter_mm(layout, seat)
    cosine = np.maximum(-dot(spine.rays(body.radii.shape[1])[1], spine.axes[0]), 0)
    sine, rings = np.sqrt(1 - np.minimum(cosine, 1) ** 2), np.arange(len(cosine))[:, None]
    down, aside = body.radii * cosine, body.radii * sine
    dome = max(DOME.value * diameter, MIN_DOME * float(down.max()))
    under = (aside <= diameter / 2) & (rings < spine.cap)
    apex = float((down[under] + dome - np.sqrt(dome**2 - aside[under] ** 2)).max())
    centre = apex + seat.depth_mm * layout.limb.size - dome
    dish = centre * cosine + np.sqrt(np.maximum(dome**2 - (centre * sine) ** 2, 0))
    rim = int(((dish * sine)[: spine.cap, 0] < diameter / 2).sum())
    blend = 1 - smoothstep(rings, rim, rim + BLEND_SHARE * spine.cap)
    added = np.maximum(dish - body.radii, 0) * blend
    return added + smoothstep(rings, rim - 3, rim) * (body.blur(added, 2.0) - added)
