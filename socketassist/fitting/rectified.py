"""Telling a mould from a limb. A rectified shape has grooves where no limb has; a level says where."""

from collections.abc import Iterator

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag
from socketassist.core.limb import Limb
from socketassist.core.scan import Scan
from socketassist.geometry.arrays import Array, dot, norm, unit

CHORD_MM = 10.0  # each way from a groove, in an adult
ALONG_GROOVE_MM = 7.0  # each way. A thumb's dent or a wrinkle is shorter


def groove_mm(limb: Limb, near: Array, within_mm: float) -> float:
    """The depth of the deepest groove that runs across the limb, near a point in its frame.

    It is the skin's sag under a short chord along the limb, where that holds for a centimetre or two round.
    """
    chart = limb.chart
    ring, angle, _ = chart.spine.coordinates(near[None])
    reach, chord = (round(mm * limb.scale / chart.spacing[0]) for mm in (within_mm, CHORD_MM))
    side = max(round(ALONG_GROOVE_MM * limb.scale / chart.spacing[1]), 1)
    spokes = (round(float(chart.spoke_of(angle)[0])) + np.arange(-side, side + 1)) % chart.radii.shape[1]
    low, high = (
        max(round(ring[0]) - reach - chord, 0),
        min(round(ring[0]) + reach + chord, chart.edge[spokes].min()),
    )
    lines = chart.points[low:high, spokes]
    if len(lines) <= 2 * chord:
        return 0.0
    below, middle, above = lines[: -2 * chord], lines[chord:-chord], lines[2 * chord :]
    outwards = unit(np.cross(above - below, middle[:, -1:] - middle[:, :1]))
    # Rings spread and crowd round a bend, and a sag grows with the square of its chord.
    sag = dot((below + above) / 2 - middle, outwards) * 2 * CHORD_MM / norm(above - below)
    return float(sag.mean(1).max())


def rectified_flags(depth_mm: float, limit: Figure, what: str) -> Iterator[Flag]:
    """The `already_rectified` alert, if a groove, which `what` names, is over its limit."""
    if depth_mm > limit.value:
        found = f"This looks like a mould or a socket, and not a limb: it already has {what}."
        yield _alert(found, limit.citation, depth_mm)


def stated_mould_flags(scan: Scan) -> Iterator[Flag]:
    """The `already_rectified` alert, if the scan's own file calls it a mould."""
    if scan.rectified:
        yield _alert("This file is a socket's mould, and not a limb.", "derived: the file's own header")


def _alert(found: str, source: str, depth_mm: float | None = None) -> Flag:
    message = f"{found} A template would rectify it a second time."
    advice = "Design as it is, with no template, or use a scan of the limb itself."
    return Flag("already_rectified", "alert", "scan", message, advice, source, depth_mm)
