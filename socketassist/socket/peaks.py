"""The carves and reliefs that stand out in a depth field, and the zones that they belong to."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from socketassist.geometry.arrays import Array
from socketassist.socket.layout import Layout

LIGHT_SMOOTHING_MM = 1.5
PEAK_REACH_MM = 7.0  # a peak is the extreme within this distance
MIN_PEAK_MM = 1.0  # above its surroundings
SURROUNDINGS_MM = 12.0
DOMINANT_SHARE = 0.7  # where a zone has this share, a peak of its sign is its own
# Landmarks are some millimetres off, so a peak belongs to a zone nearly out to its edge.
ZONE_REACH, OTHER_SIGN_PENALTY = 0.85, 1.15
DELIBERATE_MM, WIDER_REACH = 3.2, 1.45  # a carve deeper than any gross sizing may lie this much further off


@dataclass(frozen=True)
class Peak:
    """The deepest node of a carve or a relief, and the zone that it belongs to, if any."""

    node: tuple[int, int]
    depth_mm: float
    zone: str | None


def core_depths(layout: Layout, depth: Array) -> dict[str, float]:
    """For each zone, the value furthest from zero in its middle."""
    cores = {name: depth.take(core) for name, core in layout.cores.items()}
    return {name: float(values[np.abs(values).argmax()]) for name, values in cores.items()}


def _peak_nodes(field: Array, among: Array, size: list[int], wide: list[int]) -> Array:
    """Where a field is the greatest in a window of this `size`, and stands out from a `wide` one."""
    found = among & (field > MIN_PEAK_MM)
    found &= field >= ndimage.maximum_filter(field, size, mode=("nearest", "wrap"))
    rings, spokes = np.nonzero(found)  # so few that their own windows are quicker than a filter
    rows = np.clip(rings[:, None] + np.arange(wide[0]) - wide[0] // 2, 0, len(field) - 1)
    columns = (spokes[:, None] + np.arange(wide[1]) - wide[1] // 2) % field.shape[1]
    around = field[rows[:, :, None], columns[:, None]].min((1, 2))
    found[rings, spokes] = field[rings, spokes] > around + MIN_PEAK_MM
    return found


def find_peaks(layout: Layout, depth: Array, trim: Array) -> tuple[Peak, ...]:
    """Largest first, below the trimline."""
    chart, zones = layout.skin, layout.template.zones
    size, wide = (
        [2 * round(mm / step) + 1 for step in chart.spacing] for mm in (PEAK_REACH_MM, SURROUNDINGS_MM)
    )
    depth = depth[: int(trim.max()) + wide[0]]  # nothing higher bears on a peak below the trimline
    inside = np.arange(len(depth))[:, None] < trim - PEAK_REACH_MM / chart.spacing[0]
    found = _peak_nodes(depth, inside, size, wide) | _peak_nodes(-depth, inside, size, wide)
    rings, spokes = np.nonzero(found)
    peaks: list[Peak] = []
    for index in np.argsort(-np.abs(depth[rings, spokes]))[:200]:
        node = int(rings[index]), int(spokes[index])
        reach = {
            name: distance[node]
            * (OTHER_SIGN_PENALTY if (depth[node] > 0) != (zones[name].depth_mm > 0) else 1)
            for name, distance in layout.distances.items()
        }
        if depth[node] > DELIBERATE_MM:  # too deep to be the gross sizing between two zones
            reach = {name: far / (1 if zones[name].over_bone else WIDER_REACH) for name, far in reach.items()}
        for name, share in layout.shares.items():  # where zones overlap, the dominant one
            if share[node] > DOMINANT_SHARE and (depth[node] > 0) == (zones[name].depth_mm > 0):
                reach[name] = -1.0
        nearest = min(reach, key=reach.__getitem__, default=None)
        peaks.append(
            Peak(node, float(depth[node]), nearest if nearest and reach[nearest] < ZONE_REACH else None)
        )
    return tuple(peaks)


def zone_depths(layout: Layout, depth: Array, peaks: tuple[Peak, ...]) -> dict[str, float]:
    """Each zone's depth: that of its middle, or of a larger peak that belongs to it."""
    depths = core_depths(layout, depth)
    for peak in peaks:
        if peak.zone and abs(peak.depth_mm) > abs(depths[peak.zone]):
            depths[peak.zone] = peak.depth_mm
    return depths
