"""Telling a mould from a limb. A rectified shape has grooves where no limb has; a level says where."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from scipy import ndimage

from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag
from socketassist.core.limb import Limb
from socketassist.core.scan import Scan
from socketassist.fitting.open_edge import BRIM_WARP
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, dot, norm, unit
from socketassist.geometry.chart import Chart

CHORD_MM = 10.0  # each way from a groove, in an adult
ALONG_GROOVE_MM = 7.0  # each way. A thumb's dent is shorter
WRINKLE_PERCENTILE = 75  # high enough to see patchy wrinkles, and too low for one scar or a liner's edge
# Derived: on wrinkled synthetic legs the deepest is about twice that. A mould's bar is 3 to 45 times.
MIN_TIMES_WRINKLES = 3.0


def groove_mm(limb: Limb, near: Array, within_mm: float, times_wrinkles: float = MIN_TIMES_WRINKLES) -> float:
    """The depth of the deepest groove that runs across the limb, near a point in its frame.

    It is the skin's sag under a short chord along the limb, where that holds for a centimetre or two round.
    It is 0 unless it is `times_wrinkles` as deep as the wrinkles and lumps further down: a mould is smooth.
    """
    return deepest_groove(limb, near, within_mm, times_wrinkles)[0]


def deepest_groove(
    limb: Limb, near: Array, within_mm: float, times_wrinkles: float = MIN_TIMES_WRINKLES
) -> tuple[float, Array]:
    """`groove_mm`, and the point at the bottom of that groove."""
    chart = limb.chart
    ring, angle, _ = chart.spine.coordinates(near[None])
    reach, chord = (round(mm * limb.scale / chart.spacing[0]) for mm in (within_mm, CHORD_MM))
    side = max(round(ALONG_GROOVE_MM * limb.scale / chart.spacing[1]), 1)
    spoke = round(float(chart.spoke_of(angle)[0]))
    edge = chart.edge.take(spoke + np.arange(-side, side + 1), mode="wrap").min()
    (sags, ripples), rings = _sags(chart, chord, side), np.arange(chord, len(chart.points) - chord)
    nearby = (np.abs(rings - round(ring[0])) <= reach) & (rings + chord < edge)
    along = np.where(nearby, sags[:, spoke % sags.shape[1]], 0)
    depth, bottom = float(along.max()), chart.points[rings[along.argmax()], spoke % sags.shape[1]]
    lower = ripples[(rings > chart.spine.cap // 2) & (rings < ring[0] - chord)]
    wrinkles = np.percentile(lower, WRINKLE_PERCENTILE) if lower.size else 0.0
    return depth if depth > times_wrinkles * wrinkles else 0.0, bottom


@lru_cache(maxsize=1)  # a limb is searched for several grooves
def _sags(chart: Chart, chord: int, side: int) -> tuple[Array, Array]:
    """(rings - 2 * chord, spokes): the sag under each chord, averaged over `side` spokes each way.

    The second array has its ripples: the limb's own curve along its length is no wrinkle.
    """
    points = chart.points
    below, middle, above = points[: -2 * chord], points[chord:-chord], points[2 * chord :]
    outwards = unit(np.cross(above - below, np.roll(middle, -side, 1) - np.roll(middle, side, 1)))
    # Rings spread and crowd round a bend, and a sag grows with the square of its chord.
    sags = dot((below + above) / 2 - middle, outwards) * 2 * CHORD_MM / norm(above - below)
    sags = ndimage.uniform_filter1d(sags, 2 * side + 1, axis=1, mode="wrap")
    return sags, np.abs(sags - grid.blur(sags, chord, 0))


def rectified_flags(depth_mm: float, limit: Figure, what: str) -> Iterator[Flag]:
    """The `already_rectified` alert, if a groove, which `what` names, is over its limit."""
    if depth_mm > limit.value:
        found = f"This looks like a mould or a socket, and not a limb: it already has {what}."
        yield _alert(found, limit.citation, depth_mm)


def stated_mould_flags(scan: Scan) -> Iterator[Flag]:
    """The `already_rectified` alert, if the scan's own file calls it a mould."""
    if scan.rectified:
        yield _alert("This file is a socket's mould, and not a limb.", "derived: the file's own header")


def scanned_socket_flags(limb: Limb) -> Iterator[Flag]:
    """The `already_rectified` alert, if the scan has a finished socket's brim or base."""
    if limb.scanned_socket:
        yield _alert("This is a finished socket, and not a limb.", "derived: its brim or its base")


def brim_flags(limb: Limb) -> Iterator[Flag]:
    """The `already_rectified` alert, for a shape that has a brim where a limb would have its joint."""
    found = f"This looks like a socket: it has no {limb.level.joint}, and its edge rises and falls."
    yield _alert(found, BRIM_WARP.citation)


def _alert(found: str, source: str, depth_mm: float | None = None) -> Flag:
    message = f"{found} A template would rectify it a second time."
    advice = (
        "To copy it, design as it is (--as-is), with no template. Otherwise check the level and the file."
    )
    return Flag("already_rectified", "alert", "scan", message, advice, source, depth_mm)
