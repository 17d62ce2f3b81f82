"""Flags about a measured socket, for any level."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from socketassist.core import registry
from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, decimals_apart, grade, milder, over_limit
from socketassist.geometry.grid import spoke_angles
from socketassist.geometry.sections import curve_at
from socketassist.socket import trimline
from socketassist.socket.measurement import Review
from socketassist.socket.merging import merged
from socketassist.socket.peaks import find_peaks
from socketassist.socket.places import direction
from socketassist.socket.surface_checks import findings
from socketassist.socket.zone_places import cut_by_brim, misplaced_zones, trimmed_zones

# The 10th and 90th percentiles lie this many SDs from the median.
USUAL_SDS = 1.2816
MIN_SD_MM = Figure(1.0, "assumed", "two prosthetists differ by about 2 mm on one limb")
_BONE = "bone just under the skin doesn't tolerate pressure, whatever the published ranges allow"
BONE_WARNING_MM = Figure(1.0, "assumed", _BONE)
BONE_ALERT_MM = Figure(2.5, "assumed", _BONE)
BRIM_OFF_MM = Figure(25, "assumed", "for an average limb; brims of one style differ by less")
ROUNDING_MM, ASSUMED_SLACK_MM = 0.05, 0.5  # by which a depth may pass a published, or an assumed, range
NOTABLE_PERCENT = 0.5
FLUSH_MM = 0.3  # less than this is neither a carve nor a relief


@registry.hook
def check_socket(review: Review) -> Iterable[Flag]:
    """Flags about a measured socket, of any level."""
    return review.limb.level.check_socket(review)


def flagged(review: Review) -> Review:
    """The review with its flags: one for each cause, worst first."""
    return replace(review, flags=merged(review, socket_flags(review)))


def socket_flags(review: Review) -> Iterator[Flag]:
    """Everything that the core and the plugins find, before it is merged."""
    for check in (
        _pressure_on_bone,
        misplaced_zones,
        _zone_depths,
        _sizing,
        trimmed_zones,
        _brim,
        _liner,
        findings,
    ):
        yield from check(review)
    if (
        not review.layout.template.as_is
    ):  # their checks need the limb, and the scan of a mould doesn't show it
        yield from check_socket(review)


def _liner(review: Review) -> Iterator[Flag]:
    suspension = review.layout.template.suspension
    if suspension and suspension.needs_liner and not review.layout.interface.has_liner:
        yield Flag(
            "no_liner",
            "alert",
            "suspension",
            f"{suspension.label} needs a liner, and the socket has no room for one.",
            "Name the liner or give its thickness. If it was scanned, say that it is in the scan.",
            suspension.citation,
        )


def _pressure_on_bone(review: Review) -> Iterator[Flag]:
    """A landmark is some millimetres off, so a carve that only reaches into a bone's zone merely warns."""
    anatomy = review.layout.anatomy
    peaks = review.peaks if anatomy is review.layout else find_peaks(anatomy, review.zoned_depth, review.trim)
    for name, zone in anatomy.template.zones.items():
        core = review.made_depth.ravel()[anatomy.cores[name][review.inside.ravel()[anatomy.cores[name]]]]
        carves = [float(review.made_depth[peak.node]) for peak in peaks if peak.zone == name]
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
    """The room that a flare or a seat adds doesn't count against a zone."""
    for name, zone in review.layout.template.zones.items():
        if zone.on_brim and review.origin:  # its range counts from the brim's shape, which isn't known
            continue
        depth, (low, high) = review.zones[name], zone.usual_mm
        bound = min(max(depth, low), high)
        excess = max(depth - high, low - max(depth, review.wall_zones[name]))
        slack = ASSUMED_SLACK_MM if zone.basis == "assumed" else ROUNDING_MM
        if excess > slack and name not in review.trimmed and (depth > high or not cut_by_brim(review, name)):
            # The ranges are skewed, so each side has its own spread.
            sd = max(abs(bound - min(max(zone.depth_mm, low), high)) / USUAL_SDS, MIN_SD_MM.value)
            sds = USUAL_SDS + excess / sd
            tighter, whose = depth > high, "the assumed" if zone.basis == "assumed" else "the experts'"
            found = f"{'a carve' if depth > 0 else 'a relief'} of {abs(depth):.1f} mm"
            found = found if abs(depth) >= FLUSH_MM else "the wall follows the limb"
            yield Flag(
                "zone_depth",
                milder(grade(sds)) if zone.basis == "assumed" else grade(sds),  # a guess counts for less
                name,
                f"{zone.label}: {found}, "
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
    layout, limb = review.layout, review.limb
    usual = trimline.usual_trimline(layout)
    follows_mould = layout.template.as_is or (review.origin and not review.origin.trimline_found)
    if follows_mould or np.array_equal(usual, review.trim):
        return
    own, theirs = (curve_at(layout.skin.points, trim) for trim in (review.trim, usual))
    apart = cKDTree(theirs).query(own)[0] / limb.scale
    spoke = int(apart.argmax())
    higher = review.trim[spoke] > usual[spoke]
    message = (
        f"The brim is {apart[spoke] * limb.scale:.0f} mm {'higher' if higher else 'lower'} than this "
        f"style's {direction(spoke_angles(len(usual))[spoke])}."
    )
    advice = f"Check that the {limb.level.joint} {'bends freely' if higher else 'is held well enough'}."
    for flag in over_limit(
        float(apart[spoke]), BRIM_OFF_MM, "unusual_brim", "warning", "trimline", message, advice
    ):
        yield replace(flag, position=tuple(limb.frame.to_world(own[spoke]).tolist()))


def _sizing(review: Review) -> Iterator[Flag]:
    for name, sizing in review.layout.template.sizing.items():
        change, (low, high) = review.wall_sizing[name], usual_sizing(sizing.change_percent, sizing.sd)
        if not low <= change <= high:
            loose, whole = change > high, review.sizing[name]
            decimals = max(decimals_apart(each, high if loose else low, 1) for each in (change, whole))
            aside = without_flare(review, name, decimals, always=low <= whole <= high)
            yield Flag(
                "sizing",
                grade((change - sizing.change_percent) / sizing.sd),
                name,
                f"The socket is {'looser' if loose else 'tighter'} than usual. {sizing.label} is "
                f"{whole:+z.{decimals}f} % against the limb's{aside}, "
                f"where most are {low:+z.{decimals}f} to {high:+z.{decimals}f} %.",
                "The limb may sink or piston in the socket."
                if loose
                else "The limb may not get all the way in.",
                sizing.citation,
                change,
                (low, high),
            )


def without_flare(review: Review, name: str, decimals: int = 1, *, always: bool = False) -> str:
    """Words to follow a size, where a notable part of it is room that isn't meant to touch the limb."""
    wall = review.wall_sizing[name]
    parts = "flare or seat" if review.shaping is None else "the brim's shape"
    is_notable = always or abs(review.sizing[name] - wall) > NOTABLE_PERCENT
    return f" ({wall:+z.{decimals}f} % without {parts})" * is_notable


def usual_sizing(change_percent: float, sd: float) -> tuple[float, float]:
    """The 10th and 90th percentiles of a sizing with this mean and SD."""
    return change_percent - USUAL_SDS * sd, change_percent + USUAL_SDS * sd
