"""The brim: the template's curve, kept on skin that was really scanned. It is one ring for each spoke."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

import numpy as np
from scipy import ndimage

from socketassist.core.edits import BrimMove
from socketassist.core.errors import InputError
from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, over_limit
from socketassist.core.template import TrimPoint
from socketassist.geometry.arrays import Array, norm, read_only, smoothstep, wrap
from socketassist.geometry.chart import Chart
from socketassist.geometry.grid import look_up, spoke_angles
from socketassist.geometry.sections import curve_at, ring_at
from socketassist.socket.layout import Layout
from socketassist.socket.places import direction, radius_at, spot

EDGE_MARGIN_MM = Figure(3.0, "assumed", "a scan's last few millimetres are unreliable")
NOTABLE_MM = 2.0
ROUNDING_MM = 2.0  # of the corner where the curve meets a low edge
CORNER = np.radians(7)  # the template's corners are rounded over about this angle
LOWEST_CAP_SHARE = 0.7  # a step down the skin stops here, so that a very short limb keeps a cup
_USUAL = WeakKeyDictionary[Layout, Array]()


def over_skin(chart: Chart) -> Array:
    """(rings, spokes): the distance from the apex along each spoke."""
    return np.cumsum(norm(np.diff(chart.points, axis=0, prepend=chart.points[:1])), axis=0)


def trimline(layout: Layout) -> Array:
    """The template's brim, which may lie above the scan's edge."""
    chart, angles = layout.skin, spoke_angles(layout.skin.radii.shape[1])
    along = over_skin(chart)
    at, rings = np.array([_point(layout, point, along) for point in layout.template.trimline.points]).T
    return ndimage.gaussian_filter1d(
        np.interp(angles, at, rings, period=2 * np.pi), CORNER / angles[1], mode="wrap"
    )


def _point(layout: Layout, point: TrimPoint, along: Array) -> tuple[float, float]:
    limb, chart = layout.limb, layout.skin
    start = spot(limb, point.landmark or layout.template.trimline.landmark)
    angle, height = chart.place_of(start)
    if point.angle_deg is not None:
        angle = np.radians(point.angle_deg)
    angle += point.around_mm * limb.scale / radius_at(chart, start)
    rings = np.arange(len(chart.radii), dtype=float)
    column = look_up(along if point.landmark else chart.heights, rings, chart.spoke_of(np.array(angle)))
    if point.landmark:
        height = float(np.interp(chart.spine.coordinates(start[None])[0][0], rings, column))
    wanted = height + point.up_mm * limb.scale
    ring = float(ring_at(column[:, None], wanted)[0]) + max(wanted - column.max(), 0) / chart.spacing[0]
    return angle, max(ring, LOWEST_CAP_SHARE * chart.spine.cap) if point.landmark else ring


def moved(layout: Layout, trim: Array, moves: Iterable[BrimMove]) -> Array:
    angles, lift = np.degrees(spoke_angles(len(trim))), np.zeros(len(trim))
    for move in moves:
        away = np.abs(wrap(np.radians(angles - move.angle_deg))) * (move.half_width_deg < 360)
        lift += move.up_mm * (1 - smoothstep(np.degrees(away), 0, move.half_width_deg))
    if not lift.any():
        return trim
    along, last = over_skin(layout.skin), len(layout.skin.radii) - 1
    wanted = curve_at(along, trim) + np.maximum(trim - last, 0) * layout.skin.spacing[0] + lift
    return ring_at(along, wanted) + np.maximum(wanted - along[-1], 0) / layout.skin.spacing[0]


def on_scan(layout: Layout, wanted: Array) -> tuple[Array, list[Flag]]:
    """The brim kept below the scan's edge, and a flag if it had to be lowered."""
    chart, angles = layout.skin, spoke_angles(len(wanted))
    if wanted.min() < chart.spine.cap / 3:
        raise InputError("the trimline reaches the end of this limb, which leaves no socket. Raise it.")
    step, width = chart.spacing[0], CORNER / angles[1]
    # Taking the lowest edge nearby before blurring keeps the blurred curve under a ragged edge.
    edge = ndimage.minimum_filter1d(
        chart.edge - EDGE_MARGIN_MM.value / step, 2 * int(2 * width) + 1, mode="wrap"
    )
    edge = ndimage.gaussian_filter1d(edge, width, mode="wrap", radius=int(2 * width))
    trim = -np.logaddexp(-wanted * step / ROUNDING_MM, -edge * step / ROUNDING_MM) * ROUNDING_MM / step
    shortfall = (wanted - trim) * step
    message = (
        f"The scan ends below the brim, which was lowered by up to {shortfall.max():.0f} mm "
        f"{direction(angles[shortfall.argmax()])}."
    )
    advice = f"A lower brim gives less support. Scan further above the {layout.limb.level.joint}."
    curve = layout.template.trimline
    limit = Figure(NOTABLE_MM, curve.basis, curve.source)
    return trim, list(
        over_limit(float(shortfall.max()), limit, "brim_lowered", "warning", "trimline", message, advice)
    )


def usual(layout: Layout) -> Array:
    """The template's brim on this scan. Every edit is checked against it, so it is kept."""
    if (home := layout.anatomy) not in _USUAL:
        _USUAL[home] = read_only(on_scan(home, trimline(home))[0])
    return _USUAL[home]
