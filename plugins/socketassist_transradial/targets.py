"""The depths that depend on the limb: the grip above the epicondyles, and the distal clearance."""

from collections.abc import Iterator

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.design.depths import Target
from socketassist.socket.descriptors import trust
from socketassist.socket.layout import Layout
from socketassist.socket.measurement import top_of
from socketassist.socket.trimline import on_scan, trimline

from . import elbow
from .descriptors import PREDICTORS, describe

GRIP_MM = Figure(4.0, "assumed", "the brim is at least this much narrower than an adult's epicondyles")
DEEPEST_GRIP_MM = Figure(13.0, "assumed", "on each side; more would be hard to don")
MAX_CLEARANCE = Figure(
    0.085, "derived", "of the length; with more, a short socket misses the area regression"
)
WALL_GAINED = 0.7  # of the girth, for each millimetre of clearance, after the sizing's compression
GRIPS = ("medial_supracondylar", "lateral_supracondylar")


def zone_targets(layout: Layout) -> Iterator[tuple[str, Target]]:
    zones = layout.template.zones
    if all(name in zones and zones[name].depth_mm > 0 for name in GRIPS):
        yield from _grip(layout)
    if "distal_end" in zones and layout.template.regressions:
        yield "distal_end", Target(_clearance(layout))


def _grip(layout: Layout) -> Iterator[tuple[str, Target]]:
    """The template's depths, deepened where a full upper arm would leave the brim too wide to suspend."""
    limb, points = layout.limb, layout.skin.points
    level = np.abs(elbow.above_epicondyles(limb, points) - elbow.SUPRACONDYLAR_MM.value * limb.scale) < 2
    shares = [layout.shares[name] for name in GRIPS]
    usual = np.array([layout.template.zones[name].depth_mm for name in GRIPS]) * min(limb.scale, 1)
    wanted = elbow.epicondyle_width_mm(limb) - GRIP_MM.value * limb.scale
    level &= elbow.behind_elbow(limb, points) & (np.arange(len(points))[:, None] < trimline(layout))
    x, medial, lateral = points[level][:, 0], shares[0][level], shares[1][level]
    for extra in np.arange(0, DEEPEST_GRIP_MM.value, 0.25):
        depths = np.minimum(usual + extra, np.maximum(usual, DEEPEST_GRIP_MM.value))
        if not len(x) or np.ptp(x - depths[0] * medial + depths[1] * lateral) < wanted:
            break
    yield from zip(GRIPS, map(Target, depths.tolist()), strict=True)


def _clearance(layout: Layout) -> float:
    """What the length regression asks for, within the template's range: there is always some."""
    zone, own = (
        layout.template.zones["distal_end"],
        describe(layout.base.points, top_of(layout, on_scan(layout, trimline(layout))[0])),
    )
    asked = float(np.clip(own["length"] - PREDICTORS["length"].line.predict(own["length"]), *zone.usual_mm))
    # Length adds wall, and a stout limb's area is near the top of its interval already.
    spare = PREDICTORS["surface_area"].line.interval(own["surface_area"])[1] - own["surface_area"]
    most = min(MAX_CLEARANCE.value * own["length"], spare / (WALL_GAINED * own["circumference_25"]))
    asked = min(max(asked, -most), zone.usual_mm[1])
    return zone.depth_mm + layout.template.regressions * trust(layout.limb.level, own) * (
        asked - zone.depth_mm
    )
