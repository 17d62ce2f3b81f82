"""Flags about the scan, the fit and the limb, for any level."""

from collections.abc import Iterable, Iterator

from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, Severity, grade, milder, over_limit
from socketassist.core.level import Measure, spoken
from socketassist.core.limb import Limb
from socketassist.core.registry import hook
from socketassist.core.scan import MM_PER_UNIT
from socketassist.geometry.sections import section

_TUNED = "set on spoiled public and synthetic limbs"
OTHER_READING = Figure(0.28, "derived", _TUNED)
DOUBTFUL_HEIGHT_MM = Figure(7.0, "derived", _TUNED)
DOUBTFUL_ROTATION_DEG = Figure(5.4, "derived", _TUNED)
OTHER_SIDE = Figure(0.9, "derived", _TUNED)
AGAINST_MARKS = Figure(0.98, "assumed", "a shape this clear and a mark that contradicts it aren't both right")
UNLIKE_MODEL_MM = Figure(1.8, "derived", _TUNED)
UNCERTAIN_LANDMARK_MM = Figure(10.0, "assumed", "about half the width of a bony prominence")
FILLED_PERCENT = Figure(5.0, "assumed", "larger holes can hide a bony prominence")
ROUGH_MM = Figure(0.5, "assumed", "about the error of a hand-held scanner")
UNUSUAL_SDS = Figure(2.0, "assumed", "one limb in twenty lies further out")
NEARLY = 0.92


@hook
def check_limb(limb: Limb) -> Iterable[Flag]:
    """Flags about a fitted limb, of any level."""
    return ()


def fit_flags(limb: Limb) -> Iterator[Flag]:
    for check in (_doubtful_pose, _contradictions, _uncertain_landmarks, _scan_quality, _unusual_measures):
        yield from check(limb)


def _doubtful_pose(limb: Limb) -> Iterator[Flag]:
    fit, level = limb.fit, limb.level
    if not (unmarked := [name for name in level.settling if limb.landmarks[name].source == "fitted"]):
        return
    doubts = (
        (
            1 - fit.confidence,
            OTHER_READING,
            f"other readings of the shape have {1 - fit.confidence:.0%} of the belief",
        ),
        (fit.height_sd_mm, DOUBTFUL_HEIGHT_MM, f"its level is uncertain by {fit.height_sd_mm:.0f} mm (SD)"),
        (
            fit.rotation_sd_deg,
            DOUBTFUL_ROTATION_DEG,
            f"its facing is uncertain by {fit.rotation_sd_deg:.0f} degrees (SD)",
        ),
    )
    value, limit, reason = max(doubts, key=lambda doubt: doubt[0] / doubt[1].value)
    message = f"The fit of the {level.joint} is doubtful: {reason}. Every zone is placed from it."
    advice = f"Mark the {' and the '.join(map(spoken, unmarked))}, and run it again."
    yield from over_limit(value, limit, "fit_doubtful", "alert", level.datum, message, advice)


def _contradictions(limb: Limb) -> Iterator[Flag]:
    fit, level = limb.fit, limb.level
    marked = [name for name, mark in limb.landmarks.items() if mark.source == "marked"]
    if marked:
        message = (
            f"The marks were used, but the shape puts the {level.joint} elsewhere "
            f"({fit.against_marks:.0%} belief)."
        )
        advice = "Check where each mark is, and its name."
        yield from over_limit(
            fit.against_marks, AGAINST_MARKS, "fit_marks", "alert", marked[0], message, advice
        )
    if not set(level.settling) <= set(marked):  # those marks show the side, and have been checked against it
        other = "left" if limb.side == "right" else "right"
        message = (
            f"The limb was given as {limb.side}, but it looks like a {other} one ({fit.other_side:.0%} "
            "belief)."
        )
        advice = (
            "Check the side, and that the scan wasn't mirrored. The wrong side puts reliefs on the "
            "wrong bones."
        )
        yield from over_limit(fit.other_side, OTHER_SIDE, "wrong_side", "alert", "side", message, advice)
    message = (
        f"The limb is unlike the model's: the closest shape is {fit.model_rms_mm:.1f} mm RMS from the skin."
    )
    advice = "The estimated bones may be wrong. Palpate them, and check each relief."
    yield from over_limit(
        fit.model_rms_mm, UNLIKE_MODEL_MM, "fit_unlike_model", "warning", "limb", message, advice
    )


def _uncertain_landmarks(limb: Limb) -> Iterator[Flag]:
    for spec in limb.level.landmarks:
        if spec.outwards is not None:
            sd_mm = limb.landmarks[spec.name].sd_mm
            severity: Severity = "warning" if spec.near_joint else "info"  # skin never shows the others well
            message = f"The {spoken(spec.name)} is placed only to within about {sd_mm:.0f} mm."
            advice = "The design allows for that. Palpate it and compare, or mark it for a closer fit."
            yield from over_limit(
                sd_mm, UNCERTAIN_LANDMARK_MM, "landmark_uncertain", severity, spec.name, message, advice
            )


def _scan_quality(limb: Limb) -> Iterator[Flag]:
    scan = limb.scan
    if (scan.units, scan.units_source) == ("in", "inferred"):
        message = (
            f"The scan was read in inches, which makes the limb {limb.measures['length_mm']:.0f} mm long."
        )
        advice = "Check that against the patient: an infant's limb in centimetres gives the same numbers."
        least, in_cm = (
            limb.level.girth_mm[0],
            section(limb.chart.points, 0).girth * MM_PER_UNIT["cm"] / MM_PER_UNIT["in"],
        )
        severity: Severity = "alert" if in_cm > NEARLY * least.value else "warning"
        yield Flag("scan_units", severity, "scan", message, advice, least.citation)
    message = f"{scan.filled_percent:.0f} % of the skin wasn't scanned, and was filled in."
    advice = "Scan again if the holes lie over bone or under a zone."
    yield from over_limit(
        scan.filled_percent, FILLED_PERCENT, "scan_holes", "warning", "scan", message, advice
    )
    message = (
        f"The surface is rough ({scan.noise_mm:.1f} mm), and was smoothed over {scan.smoothing_mm:.0f} mm."
    )
    advice = "If a sock or a bandage is in the scan, its thickness counts as limb."
    yield from over_limit(scan.noise_mm, ROUGH_MM, "scan_rough", "info", "scan", message, advice)


def _unusual_measures(limb: Limb) -> Iterator[Flag]:
    for key, usual in limb.level.measures.items():
        value = limb.measures[key]
        if abs(sds := (value - usual.mean) / usual.sd) > UNUSUAL_SDS.value:
            # An unusual limb is no fault, so it is graded one step lower than a socket would be.
            severity = milder(grade(sds))
            message = (
                f"{usual.label} is {usual.shown(value)}, {abs(sds):.1f} SD {'above' if sds > 0 else 'below'} "
                f"the reference group's {usual.shown(usual.mean)}."
            )
            advice = "Check that the published depths suit such a limb."
            yield Flag(
                "unusual_limb", severity, key, message, advice, usual.citation, value, usual_span(usual)
            )


def usual_span(usual: Measure) -> tuple[float, float]:
    return usual.mean - UNUSUAL_SDS.value * usual.sd, usual.mean + UNUSUAL_SDS.value * usual.sd
