"""Flags about a measured socket, for any level."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from scipy.spatial import cKDTree

from socketassist.core import registry
from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, grade, milder, over_limit, ranked
from socketassist.geometry.grid import spoke_angles
from socketassist.geometry.sections import curve_at
from socketassist.socket import trimline
from socketassist.socket.measurement import Review
from socketassist.socket.peaks import find_peaks
from socketassist.socket.places import direction
from socketassist.socket.surface_checks import findings

# The 10th and 90th percentiles lie this many SDs from the median.
USUAL_SDS = 1.2816
MIN_SD_MM = Figure(1.0, "assumed", "two prosthetists differ by about 2 mm on one limb")
_BONE = "bone just under the skin doesn't tolerate pressure, whatever the published ranges allow"
BONE_WARNING_MM = Figure(1.0, "assumed", _BONE)
BONE_ALERT_MM = Figure(2.5, "assumed", _BONE)
BRIM_OFF_MM = Figure(25, "assumed", "for an average limb; brims of one style differ by less")
ROUNDING_MM, ASSUMED_SLACK_MM = 0.05, 0.5


@registry.hook
def check_socket(review: Review) -> Iterable[Flag]:
    """Flags about a measured socket, of any level."""
    return ()


def flagged(review: Review) -> Review:
    own = [
        *_pressure_on_bone(review),
        *_zone_depths(review),
        *_sizing(review),
        *_brim(review),
        *findings(review),
    ]
    return replace(review, flags=ranked([*own, *check_socket(review)]))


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
        slack = ASSUMED_SLACK_MM if zone.basis == "assumed" else ROUNDING_MM
        if abs(depth - bound) > slack and name not in review.trimmed:
            # The ranges are skewed, so each side has its own spread.
            sd = max(abs(bound - min(max(zone.depth_mm, low), high)) / USUAL_SDS, MIN_SD_MM.value)
            sds = USUAL_SDS + abs(depth - bound) / sd
            tighter, whose = depth > high, "the assumed" if zone.basis == "assumed" else "the experts'"
            yield Flag(
                "zone_depth",
                milder(grade(sds)) if zone.basis == "assumed" else grade(sds),  # a guess counts for less
                name,
                f"{zone.label}: {'a carve' if depth > 0 else 'a relief'} of {abs(depth):.1f} mm, "
                f"{abs(depth - bound):.1f} mm "
                f"{'tighter' if tighter else 'looser'} "
                f"than {whose} range of {low:.3g} to {high:.3g} mm.",
                "Check that the tissue there tolerates it."
                if tighter
                else "Check that the limb is still supported there.",
                zone.citation,
                depth,
                (low, high),
            )


def _brim(review: Review) -> Iterator[Flag]:
    layout = review.layout
    usual = trimline.usual(layout)
    for name in sorted(review.trimmed and review.trimmed - layout.anatomy.above(usual)):
        zone = layout.template.zones[name]
        yield Flag(
            "zone_trimmed",
            "warning" if zone.depth_mm > 0 else "info",
            name,
            f"{zone.label} lies above the trimline, so the socket doesn't have it.",
            "Raise the brim there, unless the limb does without that support.",
            layout.template.trimline.citation,
        )
    own, theirs = (curve_at(layout.skin.points, trim) for trim in (review.trim, usual))
    apart = cKDTree(theirs).query(own)[0] / review.limb.scale
    spoke = int(apart.argmax())
    higher = review.trim[spoke] > usual[spoke]
    message = (
        f"The brim is {apart[spoke] * review.limb.scale:.0f} mm {'higher' if higher else 'lower'} than this "
        f"style's {direction(spoke_angles(len(usual))[spoke])}."
    )
    advice = (
        f"Check that the {review.limb.level.joint} {'bends freely' if higher else 'is held well enough'}."
    )
    yield from over_limit(
        float(apart[spoke]), BRIM_OFF_MM, "unusual_brim", "warning", "trimline", message, advice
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
