"""The brim: the template's curve, kept on skin that was really scanned."""

import numpy as np
from scipy import ndimage

from socketassist.errors import InputError
from socketassist.evidence import Figure
from socketassist.flags import Flag
from socketassist.geometry.arrays import Array
from socketassist.geometry.grid import spoke_angles
from socketassist.geometry.sections import curve_at, ring_at
from socketassist.review.layout import Layout

EDGE_MARGIN_MM = Figure(3.0, "assumed", "a scan's last few millimetres are unreliable")
NOTABLE_MM = 2.0
ROUNDING_MM = 2.0  # of the corner where the curve meets a low edge
CORNER_DEG = 7.0  # the template's corners are rounded over about this angle
_DIRECTIONS = ("at the front", "laterally", "at the back", "medially")


def trimline(layout: Layout) -> tuple[Array, list[Flag]]:
    """The fractional ring of the brim on each spoke, and a flag if it had to be lowered."""
    limb, curve = layout.limb, layout.template.trimline
    chart, degrees = limb.chart, np.degrees(spoke_angles(layout.base.radii.shape[1]))
    width = CORNER_DEG / degrees[1]
    up = np.interp(degrees, [p.angle_deg for p in curve.points], [p.up_mm for p in curve.points], period=360)
    wanted = chart.place_of(limb.local(curve.landmark))[1] + limb.scale * ndimage.gaussian_filter1d(
        up, width, mode="wrap"
    )

    if wanted.min() < chart.heights[chart.spine.cap // 3].max():
        raise InputError(
            "the template's trimline reaches the end of this limb, which leaves no socket. Raise it."
        )

    # Taking the lowest edge nearby before blurring keeps the blurred curve under a ragged edge.
    edge = curve_at(chart.heights, chart.edge.astype(float)) - EDGE_MARGIN_MM.value
    radius = int(2 * width)
    edge = ndimage.minimum_filter1d(edge, 2 * radius + 1, mode="wrap")
    edge = ndimage.gaussian_filter1d(edge, width, mode="wrap", radius=radius)
    heights = -ROUNDING_MM * np.logaddexp(-wanted / ROUNDING_MM, -edge / ROUNDING_MM)
    shortfall = wanted - heights
    flags = []
    if shortfall.max() > NOTABLE_MM:
        where = _DIRECTIONS[round(degrees[shortfall.argmax()] / 90) % 4]
        flags.append(
            Flag(
                "brim_lowered",
                "warning",
                "trimline",
                "The scan ends below the template's brim, which was lowered by up to "
                f"{shortfall.max():.0f} mm {where}.",
                f"A lower brim gives less side-to-side support. Scan further above the {limb.level.joint}.",
                curve.citation,
                float(shortfall.max()),
                (0.0, NOTABLE_MM),
            )
        )
    return ring_at(chart.heights, heights), flags
