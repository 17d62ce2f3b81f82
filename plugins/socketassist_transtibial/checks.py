"""Flags that are particular to a below-knee limb and its socket."""

from collections.abc import Iterator

from socketassist.evidence import Figure
from socketassist.flags import Flag
from socketassist.limb import Limb
from socketassist.review.review import Review

_FLEXION = "a bent knee changes the shape of the hamstrings and the patellar tendon"
FLEXION_WARNING_DEG = Figure(30, "assumed", _FLEXION)
FLEXION_ALERT_DEG = Figure(45, "assumed", _FLEXION)
DISTAL_GAP_MM = Figure(6, "assumed", "an empty gap makes the limb's end swell")
THIN_COVER_MM = Figure(8, "assumed", "a fibular head this close to the skin is prominent")
LEAST_RELIEF_MM = 0.5
CHILD_SCALE = Figure(0.78, "derived", "three SDs below the mean adult tibia; Table 3 describes adults only")


def limb_flags(limb: Limb) -> Iterator[Flag]:
    flexion = limb.fit.flexion_deg
    if flexion > FLEXION_WARNING_DEG.value:
        severe = flexion > FLEXION_ALERT_DEG.value
        yield Flag(
            "flexion",
            "alert" if severe else "warning",
            "knee",
            f"The knee is flexed about {flexion:.0f} degrees in the scan, which distorts the brim.",
            "Scan again with the knee flexed about 10 to 20 degrees."
            if severe
            else "Check the brim, or scan again with less flexion.",
            FLEXION_WARNING_DEG.citation,
            flexion,
            (0.0, FLEXION_WARNING_DEG.value),
        )
    if limb.scale < CHILD_SCALE.value or (limb.patient.age_years or 18) < 18:
        yield Flag(
            "child",
            "warning",
            "limb",
            f"The limb may be a child's: its knee is {limb.scale:.0%} of an adult's size. The published "
            "depths are for adults.",
            "Depths shrink with a small knee, which is an assumption. Check each one, and allow for growth.",
            CHILD_SCALE.citation,
            limb.scale,
        )


def socket_flags(review: Review) -> Iterator[Flag]:
    gap = -review.zones.get("distal_end", 0.0)
    if gap > DISTAL_GAP_MM.value + 0.05:
        yield Flag(
            "distal_gap",
            "warning",
            "distal_end",
            f"There is a gap of {gap:.1f} mm under the limb's end.",
            "Fill it with a distal pad, or make it smaller.",
            DISTAL_GAP_MM.citation,
            gap,
            (0.0, DISTAL_GAP_MM.value),
        )
    cover = review.limb.cover_mm("fibular_head")
    if cover < THIN_COVER_MM.value and review.zones.get("fibular_head", 0.0) > -LEAST_RELIEF_MM:
        yield Flag(
            "no_relief",
            "warning",
            "fibular_head",
            f"The fibular head has no relief, and an estimated {cover:.0f} mm of tissue over it.",
            "Palpate it. If it is prominent, add a relief of 1.5 to 3 mm.",
            THIN_COVER_MM.citation,
            cover,
        )
