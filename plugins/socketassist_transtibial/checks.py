"""Flags that are particular to a below-knee limb and its socket."""

from collections.abc import Iterator

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, Severity, over_limit
from socketassist.core.limb import Limb
from socketassist.socket.measurement import Review

from .measures import ADULT_YEARS

_FLEXION = "a bent knee changes the shape of the hamstrings and the patellar tendon"
FLEXION_WARNING_DEG = Figure(30, "assumed", _FLEXION)
FLEXION_ALERT_DEG = Figure(45, "assumed", _FLEXION)
DISTAL_GAP_MM = Figure(6, "assumed", "an empty gap makes the limb's end swell")
THIN_COVER_MM = Figure(8, "assumed", "a fibular head this close to the skin is prominent")
MIN_RELIEF_MM = 0.5
BAR_OFF_MM = Figure(12, "assumed", "further off, a bar reaches the tuberosity or the patella")
BAR_ALERT_MM = Figure(18, "assumed", "this far off, a bar is on bone even if the landmark is 10 mm out")
BAR_LEAST_MM, BAR_INSET_MM = 3.0, 3.5
BAR_WINDOW_MM = (-48, 42, 22)  # below, above and to either side of the tendon
CHILD_SCALE = Figure(0.78, "derived", "three SDs below the mean adult tibia; Table 3 describes adults only")


def limb_flags(limb: Limb) -> Iterator[Flag]:
    flexion = limb.fit.flexion_deg
    message = f"The knee is flexed about {flexion:.0f} degrees in the scan, which distorts the brim."
    if flexion > FLEXION_ALERT_DEG.value:
        advice = "Scan again with the knee flexed 10 to 20 degrees."
        yield from over_limit(flexion, FLEXION_ALERT_DEG, "flexion", "alert", "knee", message, advice)
    else:
        advice = "Check the brim, or scan again with less flexion."
        yield from over_limit(flexion, FLEXION_WARNING_DEG, "flexion", "warning", "knee", message, advice)
    age = limb.patient.age_years
    if limb.scale < CHILD_SCALE.value if age is None else age < ADULT_YEARS:
        message = (
            f"The published depths are for adults, and this knee is {limb.scale:.0%} of an adult's size."
        )
        advice = "Depths shrink with a small knee, which is an assumption. Check each, and allow for growth."
        yield Flag("child", "warning", "limb", message, advice, CHILD_SCALE.citation, limb.scale)


def socket_flags(review: Review) -> Iterator[Flag]:
    gap = round(-review.zones.get("distal_end", 0.0), 1)
    message, advice = (
        f"There is a gap of {gap} mm under the limb's end.",
        "Fill it with a distal pad, or make it smaller.",
    )
    yield from over_limit(gap, DISTAL_GAP_MM, "distal_gap", "warning", "distal_end", message, advice)
    yield from _misplaced_bar(review)
    cover = review.limb.cover_mm("fibular_head")
    if cover < THIN_COVER_MM.value and review.zones.get("fibular_head", 0.0) > -MIN_RELIEF_MM:
        message = f"The fibular head has no relief, and an estimated {cover:.0f} mm of tissue over it."
        advice = "Palpate it. If it is prominent, give it a relief."
        yield Flag("no_relief", "warning", "fibular_head", message, advice, THIN_COVER_MM.citation, cover)


def _misplaced_bar(review: Review) -> Iterator[Flag]:
    """The bar is the deepest carve in the middle of the front, near the knee."""
    below, above, aside = (review.limb.scale * mm for mm in BAR_WINDOW_MM)
    x, y, z = np.moveaxis(review.layout.skin.points - review.limb.local("patellar_tendon"), -1, 0)
    inset = np.minimum.reduce([z - below, above - z, aside - np.abs(x), 2 * aside - y])
    node = np.where(inset > 0, review.depth, -np.inf).argmax()
    if review.depth.flat[node] < BAR_LEAST_MM or inset.flat[node] < BAR_INSET_MM:
        return  # no bar, or the flank of some other carve
    off = float(z.flat[node])
    message = f"The patellar bar is {abs(off):.0f} mm {'above' if off > 0 else 'below'} the patellar tendon."
    advice = (
        f"It may press on the {'patella' if off > 0 else 'tibial tuberosity'}. Palpate the tendon, and "
        "compare."
    )
    severity: Severity = "alert" if abs(off) > BAR_ALERT_MM.value else "warning"
    yield from over_limit(abs(off), BAR_OFF_MM, "bar_misplaced", severity, "patellar_tendon", message, advice)
