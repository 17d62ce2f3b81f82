"""Flags about the scan, the fit and the limb, for any level."""

from collections.abc import Iterable, Iterator

from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, Severity, grade, milder, over_limit
from socketassist.core.level import Measure, spoken
from socketassist.core.limb import Limb
from socketassist.core.registry import hook
from socketassist.core.scan import MM_PER_UNIT
from socketassist.fitting.pose.flags import pose_flags
from socketassist.geometry.sections import section

AGAINST_MARKS = Figure(0.98, "assumed", "a shape this clear and a mark that contradicts it aren't both right")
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
    for check in (pose_flags, _contradictions, _uncertain_landmarks, _scan_quality, _unusual_measures):
        yield from check(limb)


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
