"""Fingers that hold the limb, and that the scanner has fused to it.

They stand well proud of the skin, with steep sides, for several centimetres. A bony point is gentler, a
bone's shaft sinks gradually into the flesh above, a dog-ear is shorter and at the end, and a scar or a crease
is sunken.
"""

import numpy as np
from scipy import ndimage

from socketassist.fitting.charting import Charted
from socketassist.fitting.removal.removal import Removal
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, norm, unit
from socketassist.geometry.chart import Chart
from socketassist.geometry.mesh import Mesh

STEEP, SLOPE_SPAN_MM = 0.75, 2.0  # a rise over the run, measured this far either way
MIN_STEEP_MM2 = 120.0  # the two sides of one finger
FINGER_WIDTH_MM, MIN_LENGTH_MM, MIN_HEIGHT_MM = 22.0, 35.0, 4.5
CREST_SHARE = 0.55  # of its greatest height, which a finger keeps along its length
MARGIN_MM = 5.0  # round the fingers, where the scanner has webbed them to the skin
PROUD_MM = 2.5  # of the fitted model, which follows skin more closely than this
EDGE_BLUR_MM = 2.5
MIN_STEEP_SHARE = 0.15  # of the area that stands proud
MIN_RAISED_SHARE = 0.12  # of the whole region
MAX_HEIGHT_MM = 40.0  # above the joint, where clothing begins
LEDGE_SHARE = 0.62  # of the steep nodes, which face down the limb
MIN_RAY_COSINE = 0.7  # rays that graze the skin, as inside a bent joint, make any fold look steep
# Derived: over this run, synthetic fingers drop by 5 mm or more, and bony ridges and noise by 1 to 3.
STEP_RUN_MM, MIN_STEP_MM = 6.0, 4.0
FOLDING_BEND = np.radians(20)  # assumed: from here on, flesh bunches up inside a joint
FOLD_HALF_ANGLE = np.radians(45)  # round the limb, from the middle of the bend's inside
PALM_MM = 60.0  # what is this far outside the region goes with it
# Skin filled in under a patch may be out by this share of the way to the patch's nearest edge.
ERROR_PER_MM = 0.15


def fingers(mesh: Mesh, charted: Charted) -> Removal | None:
    """The faces of any fingers, with smooth skin to put in their place."""
    chart = charted.chart
    offsets, spacing = charted.first_hits - charted.expected, np.array(chart.spacing)
    steep = (_slopes(offsets, chart) > STEEP) & (chart.heights < MAX_HEIGHT_MM)
    steep[: chart.spine.cap // 3] = False
    if steep.sum() * spacing.prod() < MIN_STEEP_MM2:
        return None
    guide = chart.with_radii(charted.expected)
    steep &= guide.ray_cosine > MIN_RAY_COSINE
    # A side that is turned away from the rays doesn't look steep, but the finger still stands proud there.
    outline = steep | (offsets > PROUD_MM) & _grown(steep, 0.7 * FINGER_WIDTH_MM, spacing)
    rising = np.nan_to_num(np.gradient(offsets, axis=0)) > 0
    # The chart's seam is turned to where there is least to see.
    turn = -int(ndimage.uniform_filter1d(steep.sum(0) * 1.0, 21, mode="wrap").argmin())
    labels = np.roll(_regions(np.roll(outline, turn, 1), spacing), -turn, 1)
    if not labels.any():
        return None
    radii = np.where(np.isfinite(charted.first_hits), charted.first_hits, chart.radii)
    under = grid.fill_gaps(np.where(labels > 0, np.nan, radii), smooth=True)
    raised, heights = radii - under > MIN_HEIGHT_MM, chart.blur(radii - under, SLOPE_SPAN_MM / 2)
    drops = _drops(heights, chart)
    held = [
        number
        for number in np.unique(labels)[1:]
        if _is_fingers(labels == number, raised, steep, chart.edge)
        and _crest_mm(np.where(labels == number, heights, 0), guide.points, turn) > MIN_LENGTH_MM
        and _ends_in_a_step(raised & (labels == number), drops)
        and not _is_fold(raised & (labels == number), chart)
        and not _is_ledge(steep & (labels == number), rising, chart.heights)
    ]
    if not held:
        return None
    region = np.isin(labels, held)
    # The slopes round the fingers are carried far in, so they are filled in again without their noise.
    under = grid.fill_gaps(np.where(region, np.nan, chart.blur(under, EDGE_BLUR_MM)), smooth=True)
    ring, angle, radius = chart.spine.coordinates(mesh.vertices)
    covered = grid.look_up(region * 1.0, ring, chart.spoke_of(angle)) > 0.5
    covered &= radius < grid.look_up(under, ring, chart.spoke_of(angle)) + PALM_MM
    faces = grid.wall_faces(*region.shape)
    patch = Mesh(chart.spine.surface(under).reshape(-1, 3), faces).keep(np.any(region.ravel()[faces], axis=1))
    inset = float(ndimage.distance_transform_edt(np.roll(region, turn, 1), sampling=spacing).max())
    rebuilt = f"The {patch.areas.sum() / 100:.0f} cm² of skin there were filled in from around."
    return Removal("fingers", np.any(covered[mesh.faces], axis=1), patch, ERROR_PER_MM * inset, rebuilt)


def _slopes(field: Array, chart: Chart) -> Array:
    spacing, cap = np.array(chart.spacing), chart.spine.cap
    ring_steps = np.where(np.arange(len(field)) < cap, chart.radii[:cap].mean() * np.pi / 2 / cap, spacing[0])
    rings, spokes = np.maximum(np.rint(SLOPE_SPAN_MM / spacing), 1).astype(int)
    along = np.pad(field[2 * rings :] - field[: -2 * rings], ((rings, rings), (0, 0)))
    around = np.roll(field, spokes, 1) - np.roll(field, -spokes, 1)
    return np.sqrt(
        (along / (2 * rings * ring_steps[:, None])) ** 2 + (around / (2 * spokes * spacing[1])) ** 2
    )


def _drops(field: Array, chart: Chart) -> Array:
    """How far the field falls over a short run up the limb from each node."""
    rings = max(round(STEP_RUN_MM / chart.spacing[0]), 1)
    return np.pad(field[:-rings] - field[rings:], ((0, rings), (0, 0)))


def _regions(steep: Array, spacing: Array) -> Array:
    """What lies between steep sides, with a margin. Parts that are close together share a number."""
    joined = ndimage.binary_fill_holes(_grown(steep, FINGER_WIDTH_MM / 2, spacing))
    solid = ~_grown(~joined, FINGER_WIDTH_MM / 2, spacing)
    return ndimage.label(joined)[0] * _grown(solid, MARGIN_MM, spacing)


def _grown(mask: Array, mm: float, spacing: Array) -> Array:
    return ndimage.distance_transform_edt(~mask, sampling=spacing) <= mm if mask.any() else mask


def _is_fingers(region: Array, raised: Array, steep: Array, edge: Array) -> bool:
    proud = region & raised
    if (
        proud.sum() < MIN_RAISED_SHARE * region.sum()
        or (steep & region).sum() < MIN_STEEP_SHARE * proud.sum()
    ):
        return False
    cuff = (region & (np.arange(len(region))[:, None] >= edge)).any()
    return not (cuff or region.any(0).all())  # nor a band right round the limb


def _crest_mm(heights: Array, points: Array, turn: int) -> float:
    """The length of the largest piece that is near the full height. A bone's head is high but short."""
    pieces = ndimage.label(np.roll(heights >= CREST_SHARE * heights.max(), turn, 1))[0]
    spots = np.roll(points, turn, 1)[pieces == 1 + np.bincount(pieces.ravel())[1:].argmax()]
    furthest = spots[norm(spots - spots.mean(0)).argmax()]
    return float(norm(spots - furthest).max())


def _ends_in_a_step(proud: Array, drops: Array) -> bool:
    """Whether most spokes come down to the skin abruptly, as over a finger's side or its tip."""
    return bool(np.median(np.where(proud, drops, 0).max(0)[proud.any(0)]) > MIN_STEP_MM)


def _is_fold(proud: Array, chart: Chart) -> bool:
    """A roll of flesh above a bent joint, on the inside of the bend."""
    bend = chart.spine.axes[-1] - chart.spine.axes[0]
    facing = chart.spine.rays(proud.shape[1])[1][proud].mean(0)
    inside = unit(facing) @ unit(bend) > np.cos(FOLD_HALF_ANGLE)
    return bool(norm(bend) > FOLDING_BEND and inside and chart.heights[proud].mean() > 0)


def _is_ledge(steep: Array, rising: Array, heights: Array) -> bool:
    """A step outwards near the joint, with no step back: the shelf or the flare of a mould."""
    return bool(rising[steep].mean() > LEDGE_SHARE and heights[steep].mean() > -MAX_HEIGHT_MM)
