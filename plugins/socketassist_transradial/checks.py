"""Flags that are particular to a below-elbow limb and its socket."""

from collections.abc import Iterator

from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, Severity, over_limit
from socketassist.core.limb import Limb
from socketassist.geometry.sections import curve_at
from socketassist.socket.descriptors import COHORT_SDS
from socketassist.socket.measurement import Review

from . import elbow
from .descriptors import PAIRS, PAPER, PREDICTORS

_BORROWED = f"{PAPER}, which borrows it from lower-limb volume studies"
GOOD_PERCENT, ACCEPTABLE_PERCENT = Figure(5, "published", _BORROWED), Figure(10, "published", _BORROWED)
_WEIGHT = "a descriptor's flag counts for more the better it predicts (Table 3)"
STRONG_R2, FAIR_R2 = Figure(0.9, "assumed", _WEIGHT), Figure(0.7, "assumed", _WEIGHT)
MIN_CLEARANCE_MM = Figure(2.0, "assumed", "the end of the limb mustn't bear on the socket")
MAX_CLEARANCE_MM = Figure(20, "assumed", "an empty gap makes the limb's end swell")
MIN_WALL_MM = Figure(20, "assumed", "with less wall in front, an adult's limb levers out under load")
MIN_FLEXION_DEG = Figure(90, "assumed", "less keeps the hand from the face")
_STUB = "a short forearm sinks into the upper arm as the elbow bends"
STUB_MM, STUB_FLEXION_DEG = Figure(80, "assumed", _STUB), Figure(70, "assumed", _STUB)
SCANNED_FLEXION_DEG = Figure(105, "assumed", "beyond this, the crease hides the front of the forearm")


def limb_flags(limb: Limb) -> Iterator[Flag]:
    flexion = limb.fit.flexion_deg
    message = (
        f"The elbow is flexed about {flexion:.0f} degrees in the scan, which hides the skin in its crease."
    )
    advice = "Scan again with the elbow flexed about 45 degrees."
    yield from over_limit(flexion, SCANNED_FLEXION_DEG, "flexion", "warning", "elbow", message, advice)
    if limb.measures["length_mm"] < STUB_MM.value * limb.scale:
        message = (
            f"With the elbow flexed {flexion:.0f} degrees, little of the front of this short limb is in "
            "the scan."
        )
        yield from over_limit(flexion, STUB_FLEXION_DEG, "front_hidden", "warning", "elbow", message, advice)


def socket_flags(review: Review) -> Iterator[Flag]:
    for check in (_suspension, _clearance, _front, _flexion, _descriptors, _applicability):
        yield from check(review)


def _suspension(review: Review) -> Iterator[Flag]:
    brim, bones = (
        elbow.brim_width_mm(review),
        elbow.epicondyle_width_mm(review.limb) + 2 * review.layout.liner_mm,
    )
    if brim is None or brim >= bones:
        message = (
            "The brim doesn't reach over both epicondyles, so the socket won't hold itself on."
            if brim is None
            else (
                f"The brim is {brim:.0f} mm wide and the epicondyles {bones:.0f} mm, so it won't hold "
                "itself on."
            )
        )
        advice = "Deepen the supracondylar zones or raise the brim, or suspend it by a liner or a harness."
        source = "assumed: a self-suspending socket is narrower above the epicondyles than over them"
        yield Flag(
            "no_suspension", "warning", "medial_supracondylar", message, advice, source, brim, (0.0, bones)
        )


def _clearance(review: Review) -> Iterator[Flag]:
    gap = float(review.layout.base.points[..., 2].min() - review.socket.points[..., 2].min())
    if gap < MIN_CLEARANCE_MM.value:
        message, advice = (
            f"The distal clearance is {gap:z.1f} mm.",
            "Give the end a relief, and more for a growing child.",
        )
        limit = MIN_CLEARANCE_MM
        yield Flag(
            "no_clearance",
            "warning",
            "distal_end",
            message,
            advice,
            limit.citation,
            gap,
            (limit.value, MAX_CLEARANCE_MM.value),
        )
    message, advice = (
        f"There is a gap of {gap:.0f} mm under the limb's end.",
        "Fill it with a pad, or make it smaller.",
    )
    yield from over_limit(gap, MAX_CLEARANCE_MM, "distal_gap", "warning", "distal_end", message, advice)


def _front(review: Review) -> Iterator[Flag]:
    skin = review.layout.base.points
    wall = float(curve_at(skin, review.trim)[:, 2].min() - skin[..., 2].min())
    if wall < (least := MIN_WALL_MM.value * review.limb.scale):
        message = (
            f"At its lowest, the brim is only {wall:.0f} mm above the limb's end, so it barely holds the "
            "limb."
        )
        advice = (
            "Raise it, or choose a higher style. If the elbow was well bent, scan again at about 45 degrees."
        )
        yield Flag(
            "shallow_socket",
            "warning",
            "trimline",
            message,
            advice,
            MIN_WALL_MM.citation,
            wall,
            (least, 300.0),
        )


def _flexion(review: Review) -> Iterator[Flag]:
    if (free := elbow.free_flexion_deg(review)) < MIN_FLEXION_DEG.value:
        message = f"The front of the brim stops the elbow at about {free:.0f} degrees."
        advice, limit = "Lower the trimline in front, or set the forearm in more flexion.", MIN_FLEXION_DEG
        yield Flag(
            "flexion_limited",
            "warning",
            "trimline",
            message,
            advice,
            limit.citation,
            free,
            (limit.value, 145.0),
        )


def _descriptors(review: Review) -> Iterator[Flag]:
    for name, found in review.descriptors.items():
        predictor, (low, high) = PREDICTORS[name], found.interval
        percent, outside = 100 * (found.socket / found.expected - 1), not low <= found.socket <= high
        # A miss that is smaller than the regression's own usual error is no news.
        if not outside and abs(percent) <= max(GOOD_PERCENT.value, 2 * predictor.mape_percent):
            continue
        applies = review.layout.template.regressions == 1 and not found.extrapolated
        weight = outside + (abs(percent) > ACCEPTABLE_PERCENT.value) + applies
        weight += (predictor.predicted_r2 >= STRONG_R2.value) - (predictor.predicted_r2 < FAIR_R2.value)
        severity: Severity = "alert" if weight == 4 else "warning" if outside and weight >= 2 else "info"
        limit = ACCEPTABLE_PERCENT if abs(percent) > ACCEPTABLE_PERCENT.value else GOOD_PERCENT
        message = (
            f"{predictor.label} is {found.socket:,.0f} {predictor.unit}, {abs(percent):.0f} % "
            f"{'over' if percent > 0 else 'under'} the expected {found.expected:,.0f}"
            f"{f' (more than {limit.value:g} %)' if abs(percent) > limit.value else ''}, and "
            f"{'outside' if outside else 'inside'} the 95 % interval of {low:,.0f} to {high:,.0f}."
        )
        advice = f"Check the fit there. This regression's predicted R² is {predictor.predicted_r2:.2f}."
        yield Flag(
            "descriptor", severity, name, message, advice, predictor.citation, found.socket, found.interval
        )


def _applicability(review: Review) -> Iterator[Flag]:
    if beyond := [PREDICTORS[name].label for name, found in review.descriptors.items() if found.extrapolated]:
        message = (
            f"The limb is outside the range of the {PAIRS} limbs behind the regressions in {len(beyond)} of "
            f"{len(PREDICTORS)} descriptors ({', '.join(beyond[:3])}{', ...' * (len(beyond) > 3)})."
        )
        advice = "Those expected values are extrapolated, and a proposal's sizing fades to the template's."
        yield Flag("extrapolation", "warning", "limb", message, advice, COHORT_SDS.citation, len(beyond))
    if review.layout.template.regressions < 1:
        message = "The regressions describe three-quarter Northwestern sockets from two clinicians."
        advice = "For this style they are only a loose reference."
        yield Flag("other_style", "info", "socket", message, advice, f"published: {PAPER}")
