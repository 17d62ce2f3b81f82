"""Flags about a measured socket, for any level."""

from collections.abc import Iterator
from dataclasses import replace

from socketassist import registry
from socketassist.evidence import Figure
from socketassist.flags import Flag, grade, milder, ranked
from socketassist.review.findings import findings
from socketassist.review.peaks import find_peaks
from socketassist.review.review import Review

# The 10th and 90th percentiles lie this many SDs from the median.
USUAL_SDS = 1.2816
LEAST_SD_MM = Figure(1.0, "assumed", "two prosthetists differ by about 2 mm on one limb")
_BONE = "bone just under the skin doesn't tolerate pressure, whatever the published ranges allow"
BONE_WARNING_MM = Figure(1.0, "assumed", _BONE)
BONE_ALERT_MM = Figure(2.5, "assumed", _BONE)
ROUNDING_MM, ASSUMED_SLACK_MM = 0.05, 0.5


def flagged(review: Review) -> Review:
    own = [*_pressure_on_bone(review), *_zone_depths(review), *_sizing(review), *findings(review)]
    return replace(review, flags=ranked([*own, *registry.collect("check_socket", review=review)]))


def _pressure_on_bone(review: Review) -> Iterator[Flag]:
    """A landmark is some millimetres off, so a carve that only reaches into a bone's zone merely warns."""
    anatomy = review.layout.anatomy
    peaks = review.peaks if anatomy is review.layout else find_peaks(anatomy, review.depth, review.trim)
    for name, zone in anatomy.template.zones.items():
        core = review.depth.ravel()[anatomy.cores[name][review.inside.ravel()[anatomy.cores[name]]]]
        carves = [peak.depth_mm for peak in peaks if peak.zone == name]
        if (
            zone.over_bone
            and len(core)
            and (pressed := max([core.max(), *carves])) > BONE_WARNING_MM.value + ROUNDING_MM
        ):
            yield Flag(
                "pressure_on_bone",
                "alert" if max([core.min(), *carves]) > BONE_ALERT_MM.value else "warning",
                name,
                f"{zone.label}: the socket presses in by {pressed:.1f} mm over bone.",
                "Give it a relief (a negative depth), or move the carve beside it away.",
                BONE_WARNING_MM.citation,
                float(pressed),
                (zone.usual_mm[0], BONE_WARNING_MM.value),
            )


def _zone_depths(review: Review) -> Iterator[Flag]:
    for name, zone in review.layout.template.zones.items():
        depth, (low, high) = review.zones[name], zone.usual_mm
        bound = min(max(depth, low), high)
        if abs(depth - bound) > (ASSUMED_SLACK_MM if zone.basis == "assumed" else ROUNDING_MM):
            # The ranges are skewed, so each side has its own spread.
            sd = max(abs(bound - min(max(zone.depth_mm, low), high)) / USUAL_SDS, LEAST_SD_MM.value)
            sds = USUAL_SDS + abs(depth - bound) / sd
            tighter, whose = depth > high, "the assumed" if zone.basis == "assumed" else "the experts'"
            yield Flag(
                "zone_depth",
                milder(grade(sds)) if zone.basis == "assumed" else grade(sds),  # a guess counts for less
                name,
                f"{zone.label} is {depth:.1f} mm, {abs(depth - bound):.1f} mm "
                f"{'tighter' if tighter else 'looser'} "
                f"than {whose} range of {low:.3g} to {high:.3g} mm.",
                "Check that the tissue there tolerates it."
                if tighter
                else "Check that the limb is still supported there.",
                zone.citation,
                depth,
                (low, high),
            )


def _sizing(review: Review) -> Iterator[Flag]:
    for name, sizing in review.layout.template.sizing.items():
        change = review.sizing[name]
        if abs(sds := (change - sizing.change_percent) / sizing.sd) > USUAL_SDS:
            yield Flag(
                "sizing",
                grade(sds),
                name,
                f"{sizing.label} changes by {change:+.1f} %, {abs(sds):.1f} SD "
                f"{'looser' if sds > 0 else 'tighter'} "
                f"than the usual {sizing.change_percent:+.1f} %.",
                "The limb may sink or piston in the socket."
                if sds > 0
                else "The limb may not get all the way in.",
                sizing.citation,
                change,
                usual_sizing(sizing.change_percent, sizing.sd),
            )


def usual_sizing(change_percent: float, sd: float) -> tuple[float, float]:
    return change_percent - USUAL_SDS * sd, change_percent + USUAL_SDS * sd
