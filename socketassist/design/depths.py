"""The depth field: zones and gross sizing, solved together so that nothing is carved twice."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.optimize import lsq_linear

from socketassist.evidence import Figure
from socketassist.fitting.checks import UNCERTAIN_LANDMARK_MM
from socketassist.flags import Flag, over_limit
from socketassist.geometry.arrays import Array, bell, smoothstep
from socketassist.level import spoken
from socketassist.review.layout import Layout
from socketassist.review.review import LIGHT_SMOOTHING_MM, Review, peaks

FULL_DEPTH_SCALE = Figure(0.78, "assumed", "below this size of joint, depths shrink in proportion")
SHALLOWEST = Figure(0.5, "assumed", "an uncertain carve keeps at least this share of its depth")
FADE_MM = 8.0  # of further uncertainty, over which it gets there
GROSS_MM = (
    Figure(-1.5, "assumed", "looser than this loses contact"),
    Figure(4.0, "assumed", "tighter is hard to don"),
)
MISSED_MM = Figure(0.5, "assumed", "about the error of making a socket")
KNOTS = (0.0, 0.25, 0.5, 0.75, 1.0)  # of the gross sizing, from the datum to the tip
GROSS_SD_MM, GROSS_STEP_SD_MM = 1.5, 0.6
# Each target is weighted by its spread. The volume sets how deep the limb sits, so it counts most.
VOLUME_TOLERANCE, AREA_TOLERANCE = 0.03, 0.25


@dataclass(frozen=True)
class Target:
    depth_mm: float
    flag: Flag | None = None


def targets(layout: Layout) -> Iterator[tuple[str, Target]]:
    """The template's depths, made safe for this limb's size and for what is unsure about it."""
    limb = layout.limb
    for name, zone in layout.template.zones.items():
        depth, flag = zone.depth_mm * min(limb.scale / FULL_DEPTH_SCALE.value, 1), None
        sd_mm = limb.landmarks[zone.at.landmark].sd_mm
        if zone.shallower_if_uncertain and (doubt := sd_mm - UNCERTAIN_LANDMARK_MM.value) > 0:
            depth *= 1 - (1 - SHALLOWEST.value) * min(doubt / FADE_MM, 1)
            flag = Flag(
                "zone_reduced",
                "warning",
                name,
                f"{zone.label} is {depth:.1f} mm instead of {zone.depth_mm:.1f} mm, because its place is "
                "uncertain by "
                f"{sd_mm:.0f} mm and it could land on bone.",
                f"Check and mark the {spoken(zone.at.landmark)} to get the full depth.",
                SHALLOWEST.citation,
                depth,
                zone.usual_mm,
            )
        yield name, Target(depth, flag)


def depth_field(layout: Layout, depths: Mapping[str, float], gross: Array) -> Array:
    """The gross sizing with the zones on it, each scaled until its measured peak is the depth asked for."""
    amplitudes = dict(depths)
    for _ in range(3):
        field = gross + sum(amplitudes[name] * share for name, share in layout.shares.items())
        for name, peak in peaks(layout, layout.limb.chart.blur(field, LIGHT_SMOOTHING_MM)).items():
            # A neighbour's peak can't be undone from here, so the correction is bounded.
            room = 0.35 * abs(depths[name])
            amplitudes[name] = float(
                np.clip(amplitudes[name] + depths[name] - peak, depths[name] - room, depths[name] + room)
            )
    return field


def missed(review: Review, depths: Mapping[str, float]) -> Iterator[Flag]:
    """A flag for each zone that couldn't be given the depth asked for."""
    for name, zone in review.layout.template.zones.items():
        message = f"{zone.label} is {review.zones[name]:.1f} mm instead of {depths[name]:.1f} mm."
        advice = "Other zones overlap it, or it lies off the limb. Check the map."
        yield from over_limit(
            abs(review.zones[name] - depths[name]), MISSED_MM, "zone_missed", "info", name, message, advice
        )


def solve_gross(layout: Layout, depths: Mapping[str, float]) -> Array:
    """The even tightening of the soft tissue that, with these zones, best meets the sizing targets."""
    nothing = np.zeros(layout.base.radii.shape)
    if not (sizing := list(layout.template.sizing.values())):
        return nothing
    along = (layout.datum_z - layout.limb.chart.heights) / layout.length_mm
    knots = np.stack([bell(np.clip(along, -0.3, 1.3), knot, 0.17) for knot in KNOTS])
    below_brim = 1 - smoothstep(layout.limb.chart.heights - layout.datum_z, 5, 45 * layout.limb.scale)
    fields = knots / knots.sum(0) * below_brim * (1 - sum(layout.shares.values(), nothing))

    zones = depth_field(layout, depths, nothing)
    start = layout.changes_percent(layout.surface(zones))
    slopes = np.stack(
        [layout.changes_percent(layout.surface(zones + field)) - start for field in fields], axis=1
    )
    tolerance = np.array(
        [s.sd * (VOLUME_TOLERANCE if s.at_fraction is None else AREA_TOLERANCE) for s in sizing]
    )
    gentle = np.vstack(
        [np.eye(len(KNOTS)) / GROSS_SD_MM, np.diff(np.eye(len(KNOTS)), axis=0) / GROSS_STEP_SD_MM]
    )
    wanted = (np.array([s.change_percent for s in sizing]) - start) / tolerance
    rows, values = np.vstack([slopes / tolerance[:, None], gentle]), np.pad(wanted, (0, len(gentle)))
    solution = lsq_linear(rows, values, [bound.value for bound in GROSS_MM], method="bvls")
    return np.tensordot(solution.x, fields, 1)
