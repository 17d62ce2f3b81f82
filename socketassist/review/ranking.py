"""Which of several sockets looks soundest, and why."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from socketassist.core.errors import InputError
from socketassist.core.evidence import Figure
from socketassist.core.flags import WORST_FIRST
from socketassist.geometry.arrays import rms
from socketassist.socket.checks import MIN_SD_MM, USUAL_SDS
from socketassist.socket.measurement import Review

PENALTY = {"alert": 0.7, "warning": 0.12, "info": 0.015}  # assumed: an alert halves the score
ON_BONE, BONE_WEIGHT = (
    ("pressure_on_bone", "carve_over_bone"),
    3,
)  # these injure, so each adds this many warnings
DEVIATION_PENALTY = Figure(0.04, "assumed", "orders sockets; it doesn't measure comfort")


@dataclass(frozen=True)
class Ranked:
    """One socket's place in a ranking, with a summary and its worst flags as `reasons`."""

    name: str
    review: Review
    score: float  # 100 for a socket with no flag, in the middle of every range
    reasons: tuple[str, ...]


def rank_sockets(reviews: Mapping[str, Review]) -> tuple[Ranked, ...]:
    """Best first. A socket with fewer alerts always comes before one with more."""
    if not reviews:
        raise InputError("there is no socket to rank. Give at least one.")
    scored = [_scored(name, review) for name, review in reviews.items()]
    return tuple(sorted(scored, key=lambda entry: -entry.score))


def _scored(name: str, review: Review) -> Ranked:
    template = review.layout.template
    sds = [
        (review.sizing[key] - sizing.change_percent) / sizing.sd for key, sizing in template.sizing.items()
    ]
    sds += [
        (review.zones[key] - zone.depth_mm) / max(np.ptp(zone.usual_mm) / (2 * USUAL_SDS), MIN_SD_MM.value)
        for key, zone in template.zones.items()
        if key not in review.trimmed
    ]
    deviation = rms(np.array(sds)) if sds else 0.0
    counts = {severity: sum(flag.severity == severity for flag in review.flags) for severity in WORST_FIRST}
    minor = DEVIATION_PENALTY.value * deviation + sum(PENALTY[s] * counts[s] for s in ("warning", "info"))
    minor += PENALTY["warning"] * BONE_WEIGHT * sum(flag.code in ON_BONE for flag in review.flags)
    # All the lesser faults together cost less than one alert.
    alert = PENALTY["alert"]
    score = 100 * np.exp(-alert * (counts["alert"] + minor / (minor + alert)))
    summary = (
        f"Alerts: {counts['alert']}. Warnings: {counts['warning']}. Its zones and sizing are "
        f"{deviation:.1f} SD (RMS) from the template {template.name!r}."
    )
    worst = [flag.message for flag in review.flags if flag.severity != "info"][:3]
    return Ranked(name, review, float(score), (summary, *worst))
