"""The depth that each zone should have on one limb, and the field that gives it that."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from socketassist.core import registry
from socketassist.core.confirmation import doubt_mm
from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, decimals_apart, over_limit
from socketassist.core.level import spoken
from socketassist.fitting.checks import UNCERTAIN_LANDMARK_MM
from socketassist.geometry.arrays import Array
from socketassist.socket.checks import FLUSH_MM
from socketassist.socket.layout import Layout
from socketassist.socket.measurement import Review
from socketassist.socket.peaks import LIGHT_SMOOTHING_MM, core_depths

FULL_DEPTH_SCALE = Figure(0.78, "assumed", "below this size of joint, depths shrink in proportion")
SHALLOWEST = Figure(0.5, "assumed", "an uncertain carve keeps at least this share of its depth")
FADE_MM = 8.0  # of further uncertainty, over which it gets there
DEEPENING = Figure(0.5, "assumed", "a relief deepens by this share of the cover that is missing")
CORRECTIONS, MAX_CORRECTION = 2, 0.35  # of a zone's amplitude, for what smoothing takes off its peak
FINISH_CORRECTION_MM = 1.0  # even a zone of no depth must make up for what blending brings into it
MISSED_MM = Figure(0.5, "assumed", "about the error of making a socket")


@dataclass(frozen=True)
class Target:
    """The depth that a zone should have on one limb, and why, if that isn't the template's."""

    depth_mm: float
    flag: Flag | None = None


@registry.hook
def zone_targets(layout: Layout) -> Iterable[tuple[str, Target]]:
    """Depths for some of a template's zones on this limb, of any level, instead of the template's own."""
    return layout.limb.level.zone_targets(layout)


def targets(layout: Layout) -> Iterator[tuple[str, Target]]:
    """The template's depths, made safe for this limb's size and for what is unsure about it.

    A plugin's targets come last, and replace these.
    """
    limb, template = layout.limb, layout.template
    own = template.suspension.depths_mm if template.suspension else {}
    for name, zone in template.zones.items():
        depth, flag = own.get(name, zone.depth_mm) * min(limb.size / FULL_DEPTH_SCALE.value, 1), None
        sd_mm = doubt_mm(limb, zone.at.landmark)
        if zone.shallower_if_uncertain and (doubt := sd_mm - UNCERTAIN_LANDMARK_MM.value) > 0:
            depth -= (less_mm := depth * (1 - SHALLOWEST.value) * min(doubt / FADE_MM, 1))
            decimals = decimals_apart(depth, zone.depth_mm, 1)
            flag = Flag(
                "zone_reduced",
                "warning" if less_mm > MISSED_MM.value else "info",
                name,
                f"{zone.label} is {depth:.{decimals}f} mm instead of {zone.depth_mm:.{decimals}f} mm, "
                f"because its place is uncertain by {sd_mm:.0f} mm and it could land on bone.",
                f"Mark or confirm the {spoken(zone.at.landmark)} to get the full depth.",
                SHALLOWEST.citation,
                depth,
                zone.usual_mm,
            )
        yield name, _for_thin_cover(layout, name, Target(depth, flag))
    if not template.as_is:
        yield from zone_targets(layout)


def _for_thin_cover(layout: Layout, name: str, target: Target) -> Target:
    zone = layout.template.zones[name]
    cover = float(np.percentile(layout.tissue.ravel()[layout.cores[name]], 25))
    if cover >= zone.thin_cover_mm:
        return target
    depth = min(target.depth_mm, 0) - DEEPENING.value * (zone.thin_cover_mm - cover)
    decimals = decimals_apart(depth, target.depth_mm, 1)
    message = (
        f"{zone.label} is {depth:.{decimals}f} mm instead of {target.depth_mm:z.{decimals}f} mm, because the "
        f"bone there has an estimated {cover:.1f} mm of cover."
    )
    advice = "Palpate it: the bones are estimated from the skin. Set the depth yourself if the cover is good."
    return Target(
        depth,
        Flag(
            "thin_cover",
            "warning" if target.depth_mm - depth > MISSED_MM.value else "info",
            name,
            message,
            advice,
            DEEPENING.citation,
            cover,
            (zone.thin_cover_mm, 60.0),
        ),
    )


def depth_field(layout: Layout, depths: Mapping[str, float], gross: Array) -> Array:
    """The gross sizing with the zones on it, each scaled until its measured peak is the depth asked for.

    The peaks allow for the layout's `finish`, which is not in the field.
    """
    wanted = np.array([depths[name] for name in layout.shares])
    # A neighbour's peak can't be undone from here, so the correction is bounded.
    room = np.maximum(MAX_CORRECTION * np.abs(wanted), FINISH_CORRECTION_MM if layout.template.finish else 0)
    amplitudes, under = wanted, gross + layout.finish - layout.under_zones(gross)
    for _ in range(CORRECTIONS):
        field = under + np.tensordot(amplitudes, layout.stacked_shares, 1)
        peaks = core_depths(layout, layout.limb.chart.blur(field, LIGHT_SMOOTHING_MM))
        short = wanted - [peaks[name] for name in layout.shares]
        amplitudes = np.clip(amplitudes + short, wanted - room, wanted + room)
    return gross + np.tensordot(amplitudes, layout.stacked_shares, 1)


def lost_reliefs(
    review: Review, depths: Mapping[str, float], sized_mm: Mapping[str, float]
) -> Iterator[Flag]:
    """A flag for each zone that was to be a relief, and that other edits have made a carve.

    `sized_mm` is what a size all round adds to each. That stands for flesh which has shrunk since the scan.
    """
    for name, zone in review.layout.template.zones.items():
        found, shrunk_mm = review.zones[name], 0 if zone.over_bone else max(sized_mm[name], 0)
        if depths[name] < -FLUSH_MM and found > shrunk_mm and name not in review.trimmed:
            yield Flag(
                "relief_lost",
                "warning",
                name,
                f"{zone.label}: its relief of {-depths[name]:.1f} mm is lost, and the socket presses in by "
                f"{found:.1f} mm.",
                "Deepen the relief, or ease the size or the edit that covers it.",
                "derived: the depth that was asked for against the socket's",
                found,
                zone.usual_mm,
            )


def missed(review: Review, depths: Mapping[str, float]) -> Iterator[Flag]:
    """A flag for each zone that couldn't be given the depth asked for."""
    for name, zone in review.layout.template.zones.items():
        miss = min(abs(found[name] - depths[name]) for found in (review.zones, review.wall_zones))
        message = f"{zone.label} is {review.zones[name]:.1f} mm instead of {depths[name]:.1f} mm."
        advice = "Other zones overlap it, or it lies off the limb. Check the map."
        yield from over_limit(miss, MISSED_MM, "zone_missed", "info", name, message, advice)
