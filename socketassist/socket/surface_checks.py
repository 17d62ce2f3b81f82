"""What the named zones miss: stray carves, voids and sharp steps, anywhere below the trimline."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, Severity, over_limit
from socketassist.core.level import spoken
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, norm
from socketassist.socket.measurement import Review
from socketassist.socket.peaks import MIN_PEAK_MM, Peak
from socketassist.socket.places import direction

THIN_TISSUE_MM = Figure(7.0, "assumed", "with less estimated cover than this, a carve presses on bone")
BONY_CARVE_MM = Figure(2.5, "assumed", "bone just under the skin doesn't tolerate pressure")
STRAY_CARVE_MM = Figure(6.0, "assumed", "deeper than the gross sizing, where no usual zone lies")
VOID_MM = Figure(4.5, "assumed", "tissue swells into a gap that no usual relief explains")
STEP_MM = Figure(1.8, "assumed", "an edge in the wall concentrates pressure and shear")
STEP_BLUR_MM = (1.0, 2.2)  # an edge loses its slope between these two blurs; a smooth zone keeps it
SLOPE_LOST_PER_MM = 0.1  # of an edge's height, on the chart
BRIM_MM = 10.0  # the flare is meant to leave the limb
ALERT_FACTOR = 2.0
APART_MM = 25.0


def _is_beside_zone(review: Review, peak: Peak) -> bool:
    """Whether a change of size has made a deep carve, which its zone's figure doesn't show."""
    depth_mm = review.wall_zones.get(peak.zone or "", 0.0)
    return peak.depth_mm > max(STRAY_CARVE_MM.value, depth_mm + MIN_PEAK_MM)


def findings(review: Review) -> Iterator[Flag]:
    """A flag for each stray carve and each void, and for the sharpest step."""
    points, seen = review.layout.skin.points, list[Array]()
    for peak in review.peaks:
        relief_in_carve = peak.zone and peak.depth_mm < 0 < review.layout.template.zones[peak.zone].depth_mm
        is_zones_own = peak.zone and not (relief_in_carve or _is_beside_zone(review, peak))
        if is_zones_own or any(norm(points[peak.node] - other) < APART_MM for other in seen):
            continue
        seen.append(points[peak.node])
        size, cover = abs(peak.depth_mm), review.layout.tissue[peak.node]
        if peak.depth_mm < 0:
            is_on_brim = review.shaping and abs(review.made_depth[peak.node] - peak.depth_mm) > MIN_PEAK_MM
            what = f"a void of {size:.1f} mm" + " (from the wall around it, not from the limb)" * bool(
                is_on_brim
            )
            advice = "Fill it, unless it relieves a scar or a tender spot."
            yield from _found(review, peak.node, size, VOID_MM, "void", what, advice)
        elif cover < THIN_TISSUE_MM.value:
            what = f"a carve of {size:.1f} mm over bone with an estimated {cover:.0f} mm of cover"
            yield from _found(
                review,
                peak.node,
                size,
                BONY_CARVE_MM,
                "carve_over_bone",
                what,
                "Palpate it, and take the carve off the bone.",
            )
        else:
            what, advice = f"a carve of {size:.1f} mm outside the usual zones", "Check that it is meant."
            yield from _found(review, peak.node, size, STRAY_CARVE_MM, "stray_carve", what, advice)
    steps = step_heights(review)
    ring, spoke = map(int, np.unravel_index(steps.argmax(), steps.shape))
    what = f"a sharp step of about {steps.max():.0f} mm"
    yield from _found(
        review, (ring, spoke), float(steps.max()), STEP_MM, "sharp_step", what, "Blend it into the wall."
    )


def step_heights(review: Review) -> Array:
    """Up to the trimline: the height of an edge that neither the skin nor a zone's own slope explains."""
    layout, depth = review.layout, review.layout.depth(review.body)
    sharpness = _sharpness(review, depth)
    if sharpness.max() > STEP_MM.value:
        detail = (layout.limb.chart.radii - layout.skin.radii) * layout.ray_cosine
        zones = sum(review.wall_zones[name] * share for name, share in layout.shares.items())
        sharpness = np.minimum.reduce(
            [sharpness, _sharpness(review, depth + detail), _sharpness(review, depth - zones)]
        )
    return sharpness


def _sharpness(review: Review, depth: Array) -> Array:
    """The slope that a second blur takes off a depth field, as the height of the edge that would lose it."""
    chart = review.layout.skin
    depth = depth[: int(review.trim.max()) + 1]  # nothing higher is judged
    lost = chart.blur(depth, STEP_BLUR_MM[0]) - chart.blur(depth, STEP_BLUR_MM[1])
    along, around = (
        np.maximum(length[: len(depth)], usual)
        for length, usual in zip(chart.steps, chart.spacing, strict=True)
    )
    across = (np.roll(lost, -1, 1) - np.roll(lost, 1, 1)) / 2
    slope = np.sqrt((np.gradient(lost, axis=0) / along) ** 2 + (across / around) ** 2)
    rings = np.arange(len(depth))[:, None]
    judged = (rings < np.minimum(review.trim, chart.edge) - BRIM_MM / chart.spacing[0]) & (
        rings > chart.spine.cap / 2
    )
    return slope * judged / SLOPE_LOST_PER_MM


def _found(
    review: Review, node: tuple[int, int], size: float, limit: Figure, code: str, what: str, advice: str
) -> Iterator[Flag]:
    layout = review.layout
    below = layout.datum_z - layout.skin.heights[node]
    where = direction(grid.spoke_angles(len(review.trim))[node[1]])
    message = (
        f"There is {what}, {where}, {abs(below):.0f} mm {'below' if below > 0 else 'above'} the "
        f"{spoken(review.limb.level.datum)}."
    )
    severity: Severity = "alert" if size > ALERT_FACTOR * limit.value else "warning"
    for flag in over_limit(size, limit, code, severity, "socket", message, advice):
        x, y, z = review.limb.frame.to_world(layout.skin.points[node]).tolist()
        yield replace(flag, position=(x, y, z))
