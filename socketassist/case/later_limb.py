"""A later scan of a limb, on the earlier scan's skeleton, so that a design keeps its places on it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from socketassist.core.confirmation import doubt_mm, is_palpated
from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, Severity
from socketassist.core.level import spoken
from socketassist.core.limb import Limb
from socketassist.core.limb_record import EarlierScan
from socketassist.fitting.colour.chart_colours import chart_colours
from socketassist.fitting.limb_flags import flagged
from socketassist.fitting.refit import record_of
from socketassist.review.limb_change import GOOD_PERCENT, Comparison, compare_limbs

_OTHER = "more than shrinking, swelling and the error of finding the joint explain"
OTHER_LENGTH_MM, OTHER_SECTION_PERCENT = Figure(30, "assumed", _OTHER), Figure(25, "assumed", _OTHER)
BONY_PERCENTILE = 25  # the quarter of the wall with the thinnest cover


def on_earlier_skeleton(later: Limb, earlier: EarlierScan) -> Limb:
    """The later limb, whose record then has the earlier one and how the limb has changed since.

    A limb from measures has no skeleton to lend, and no shape to be aligned by. The later one keeps its own.
    """
    if (kept := record_of(later).scan) is None or earlier.limb.from_measures:
        earlier = replace(earlier, thicker_mm=0.0, flags=tuple(_size_flags(earlier.limb, later)))
        return flagged(replace(later, record=replace(record_of(later), earlier=earlier)))
    change, record = compare_limbs(replace(earlier.limb, patient=later.patient), later), record_of(later)
    earlier = replace(earlier, thicker_mm=_growth_over_bone_mm(change), flags=tuple(_change_flags(change)))
    carried = {  # a mark on the earlier scan is no mark on this one, and the alignment adds its own error
        name: replace(
            mark, source="fitted", sd_mm=float(np.hypot(doubt_mm(earlier.limb, name), change.mismatch_mm))
        )
        for name, mark in change.later.landmarks.items()
        if is_palpated(earlier.limb, name) and later.landmarks[name].source != "marked"
    }
    limb = replace(change.later, landmarks={**change.later.landmarks, **carried})
    colours = chart_colours(kept.value.scan, later.scan.mm_per_unit, limb.frame, limb.chart)
    return flagged(
        replace(limb, patient=later.patient, colours=colours, record=replace(record, earlier=earlier))
    )


def _size_flags(earlier: Limb, later: Limb) -> Iterator[Flag]:
    """How two limbs differ in their length and their stoutness, which is all that measures can show."""
    (was_mm, was_ml), (now_mm, now_ml) = (
        (limb.measures["length_mm"], limb.measures["volume_ml"]) for limb in (earlier, later)
    )
    percent = 100 * (now_ml / now_mm / (was_ml / was_mm) - 1)
    was, now = ("the measures" if limb.from_measures else "the scan" for limb in (earlier, later))
    message = (
        f"The limb was {was_mm:.0f} mm long and {was_ml:.0f} ml by {was}, and is now {now_mm:.0f} mm and "
        f"{now_ml:.0f} ml by {now}."
    )
    if abs(now_mm - was_mm) > OTHER_LENGTH_MM.value or abs(percent) > OTHER_SECTION_PERCENT.value:
        advice = f"Check that both are of one limb, over the same liner, and the {spoken(later.level.datum)}."
        yield Flag("other_limb", "alert", "limb", message, advice, OTHER_LENGTH_MM.citation, percent)
    else:
        severity: Severity = "warning" if abs(percent) > GOOD_PERCENT.value else "info"
        advice = "The design was carried over. Check that both were taken over the same liner, or none."
        yield Flag("volume_change", severity, "volume", message, advice, GOOD_PERCENT.citation, percent)


def _change_flags(change: Comparison) -> Iterator[Flag]:
    for flag in change.flags:
        if flag.code == "other_limb":
            yield flag
        elif flag.code == "local_change" and flag.position:
            x, y, z = change.later.frame.to_world(
                change.earlier.frame.to_local(np.array(flag.position))
            ).tolist()
            advice = "The new socket follows that. Find its cause, and check that it will last."
            yield replace(flag, advice=advice, position=(x, y, z))
        elif flag.code == "volume_change":
            advice = "The design was carried over to the new shape."
            if flag.severity == "alert":  # a new socket is what is being made, so it is no alert here
                advice += " Check that its edits still suit, and that the limb isn't swollen for now."
            yield replace(
                flag, severity="warning" if flag.severity == "alert" else flag.severity, advice=advice
            )


def _growth_over_bone_mm(change: Comparison) -> float:
    tissue = change.layout.tissue
    rings = np.arange(len(tissue))[:, None]
    wall = (rings < change.trim) & (rings >= min(change.layout.skin.spine.cap, change.trim.min() - 1))
    bony = wall & (tissue <= np.percentile(tissue[wall], BONY_PERCENTILE))
    return -float(np.median(change.shrinkage[bony]))
