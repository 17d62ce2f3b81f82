"""One flag for one cause. A flag that only shows another's effect is folded into it, with its severity."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from socketassist.core.flags import WORST_FIRST, Flag, ranked
from socketassist.geometry.arrays import norm
from socketassist.geometry.grid import node_areas
from socketassist.socket.measurement import Review

# These only say that a number is unusual. Any other flag on the same subject says why that matters.
GENERAL = ("zone_depth", "zone_missed", "unusual_brim")
# These are about where a landmark may be, so they explain no number.
UNCERTAINTY = ("landmark_unconfirmed", "shaped_for_uncertainty")
# On one subject, the first code of each pair explains the second.
CAUSES = (
    ("zone_depth", "zone_missed"),
    ("misplaced_edit", "zone_trimmed"),
    ("bar_misplaced", "zone_misplaced"),
    ("zone_misplaced", "no_relief"),
    ("pressure_on_bone", "zone_misplaced"),
    ("no_suspension", "zone_trimmed"),
    ("no_suspension", "sizing"),
    ("pressure_on_bone", "no_relief"),
    ("pressure_on_bone", "relief_lost"),
    ("relief_lost", "no_relief"),
)
# Several of one of these codes have one cause: a lean limb, a low trimline, another size, crowded zones.
SHARED_CAUSE = ("thin_cover", "zone_trimmed", "sizing", "zone_missed", "relief_lost")
SAME_EDGE_MM = 70.0  # two flags on the trimline are about one part of it within this distance
EVEN_CHANGE = 1.5  # a change of size spares the bones, so the rest moves by this many times the mean


def merged(review: Review, flags: Iterable[Flag]) -> tuple[Flag, ...]:
    """A socket's flags with one for each cause, worst first."""
    kept, by_size = list(ranked(flags)), list[Flag]()
    for index in reversed(range(len(kept))):
        flag, others = kept[index], kept[:index] + kept[index + 1 :]
        if (cause := next((other for other in others if _explains(review, other, flag)), None)) is not None:
            worst = min(cause.severity, flag.severity, key=WORST_FIRST.index)
            kept = [replace(cause, severity=worst) if other is cause else other for other in others]
            if (cause.code, flag.code) == ("sizing", "zone_depth"):
                by_size.insert(0, flag)
    return ranked(_naming(review, flag, by_size) for flag in _joined(review, kept))


def _naming(review: Review, flag: Flag, by_size: list[Flag]) -> Flag:
    """A flag about the size, with each depth that it stands for.

    They go in the advice, since an acknowledgement holds for the message.
    """
    depths = [
        f"{review.label(zone.subject).lower()} {zone.value:z.1f} mm "
        f"(usually {zone.expected[0]:.3g} to {zone.expected[1]:.3g})"
        for zone in by_size
        if zone.expected and ((zone.value or 0) < zone.expected[1]) == _looser(flag)
    ]
    if flag.code != "sizing" or not depths:
        return flag
    return replace(flag, advice=f"{flag.advice} At this size, also check: {', '.join(depths)}.")


def _explains(review: Review, cause: Flag, effect: Flag) -> bool:
    if cause.code in UNCERTAINTY:
        return False
    if (cause.code, effect.code) == ("pressure_on_bone", "landmark_unconfirmed"):
        return cause.severity == "alert" and cause.subject == effect.subject
    if effect.code in GENERAL and cause.code not in GENERAL and cause.subject == effect.subject:
        if cause.position and effect.position:
            return bool(norm(np.subtract(cause.position, effect.position)) < SAME_EDGE_MM)
        return effect.code != "unusual_brim"
    if (cause.code, effect.code) in CAUSES:
        return cause.subject == effect.subject
    if (cause.code, effect.code) == ("no_suspension", "brim_lowered"):
        return cause.value == 0  # there is no grip at all, for want of height
    if (cause.code, effect.code) == ("zone_trimmed", "unusual_brim"):
        return cause.severity != "info"
    if (cause.code, cause.subject, effect.code) == ("sizing", "volume", "zone_depth"):
        return _moved_with_size(review, effect)
    if (effect.code, effect.subject) == ("sizing", "volume") and cause.subject in review.zones:
        return _holds_the_volume(review, cause.subject, effect)
    return False


def _moved_with_size(review: Review, flag: Flag) -> bool:
    """Whether a zone is out of its range by no more than the whole wall has moved that way."""
    layout, (low, high) = review.layout, flag.expected or (0, 0)
    excess = review.wall_zones[flag.subject] - np.clip(review.wall_zones[flag.subject], low, high)
    change = review.wall_sizing["volume"] - layout.template.sizing["volume"].change_percent
    inwards = -change / 100 * float(np.median(layout.base.radii)) / 2
    return bool(excess * inwards > 0 and abs(excess) < EVEN_CHANGE * abs(inwards))


def _holds_the_volume(review: Review, zone: str, flag: Flag) -> bool:
    """Whether the volume would be usual if this one zone had its usual depth."""
    layout, (low, high) = review.layout, flag.expected or (0, 0)
    area = float((node_areas(review.body.points) * layout.shares[zone] * review.inside).sum())
    carved = (review.wall_zones[zone] - layout.template.zones[zone].depth_mm) * area
    return bool(low <= review.wall_sizing["volume"] + 100 * carved / layout.base_sizes[0] <= high)


def _joined(review: Review, flags: list[Flag]) -> Iterable[Flag]:
    """Of each shared cause the worst flag, which then names the others' subjects."""
    template = review.layout.template
    labels = {name: zone.label for name, zone in template.zones.items()}
    labels |= {name: sizing.label for name, sizing in template.sizing.items()}
    for flag in flags:
        alike = [other for other in flags if other.code == flag.code and _looser(other) == _looser(flag)]
        if flag.code not in SHARED_CAUSE or len(alike) == 1:
            yield flag
        elif flag is alike[0]:
            others = ", ".join(labels.get(other.subject, other.subject).lower() for other in alike[1:])
            yield replace(flag, message=f"{flag.message} Likewise: {others}.")


def _looser(flag: Flag) -> bool:
    return flag.code == "sizing" and flag.expected is not None and (flag.value or 0) > flag.expected[1]
