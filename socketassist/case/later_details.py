"""A version keeps the details that it was designed with. These flags say where the patient has changed."""

from collections.abc import Iterator, Mapping
from typing import Any

from socketassist.case.version import Version
from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, Severity
from socketassist.core.patient import SKIN_LABELS
from socketassist.fabrication.builder import bears_weight

WATCHED = ("weight_kg", "activity", "skin")  # the details by which a finished socket is judged
SAME_WEIGHT = Figure(0.02, "assumed", "a weight changes by this share with clothes, and through the day")
_ADVICE = "Give the present details again, which judges this shape by them, or open a version that has them."


def later_details_flags(version: Version, latest: Mapping[str, Any]) -> Iterator[Flag]:
    """An alert where a leg's socket would carry more than it was judged for, and otherwise a warning."""
    own, is_leg = version.patient, bears_weight(version.content.value.design.limb.level)

    def flag(subject: str, message: str, *, loads_more: bool = False) -> Flag:
        severity: Severity = "alert" if loads_more and is_leg else "warning"
        return Flag("details_changed", severity, subject, message, _ADVICE, SAME_WEIGHT.citation)

    was_kg, now_kg = own.weight_kg, latest.get("weight_kg")
    if is_leg and was_kg and now_kg and abs(now_kg / was_kg - 1) > SAME_WEIGHT.value:
        message = f"This version was judged for {was_kg:.0f} kg. The patient now weighs {now_kg:.0f} kg."
        yield flag("weight", message, loads_more=now_kg > was_kg)
    if is_leg and latest.get("activity") == "high" != own.activity:
        message = "This version wasn't judged for high activity, which the patient now has."
        yield flag("activity", message, loads_more=True)
    if (skin := latest.get("skin")) and skin != own.skin:
        message = f"The skin is now given as {SKIN_LABELS[skin].lower()}, which this version doesn't have."
        yield flag("skin", message)


def corrected_limb_flags(version: Version, versions: Mapping[int, Version]) -> Iterator[Flag]:
    """An alert for a version that has the side or the level from before it was last corrected."""

    def limb(each: Version) -> str:
        return f"{each.limb.side} {each.limb.level}"

    corrections = [v for v in versions.values() if limb(v) != limb(versions.get(v.parent or 0, v))]
    if corrections and limb(latest := corrections[-1]) != limb(version):
        yield Flag(
            "limb_corrected",
            "alert",
            "limb",
            f"This version is for a {limb(version)} limb. Version {latest.number} corrected that to "
            f"{limb(latest)}.",
            f"Go on from version {latest.number}. If that correction was the mistake, take it back there.",
            "derived: the case's versions",
        )
