"""Flags about the scan, the fit and the limb, for any level."""

from collections.abc import Iterator

from socketassist.evidence import Figure
from socketassist.flags import Flag, grade
from socketassist.level import spoken
from socketassist.limb import Limb

_TUNED = "set on spoiled public and synthetic limbs"
LEAST_CONFIDENCE = Figure(0.9, "derived", _TUNED)
DOUBTFUL_HEIGHT_MM = Figure(8.0, "derived", _TUNED)
DOUBTFUL_ROTATION_DEG = Figure(10.0, "derived", _TUNED)
OTHER_SIDE = Figure(0.95, "derived", _TUNED)
UNCERTAIN_LANDMARK_MM = Figure(9.0, "assumed", "about a third of the width of a bony prominence's relief")
MARKS_MISFIT_SDS = Figure(
    5.0, "assumed", "marks this far from the shape's own estimate are rarely both right"
)
UNLIKE_MODEL_MM = Figure(1.8, "derived", _TUNED)
FILLED_PERCENT = Figure(5.0, "assumed", "larger holes can hide a bony prominence")
ROUGH_MM = Figure(0.5, "assumed", "about the error of a hand-held scanner")
UNUSUAL_SDS = Figure(2.0, "assumed", "one limb in twenty lies further out")


def fit_flags(limb: Limb, marks_misfit: float) -> Iterator[Flag]:
    yield from _doubts(limb, marks_misfit)
    yield from _uncertain_landmarks(limb)
    yield from _scan_quality(limb)
    yield from _unusual_measures(limb)


def _doubts(limb: Limb, marks_misfit: float) -> Iterator[Flag]:
    fit, level = limb.fit, limb.level
    unmarked = [name for name in level.settling if limb.landmarks[name].source == "fitted"]
    advice = (
        f"Check the landmarks against the limb. Mark the {' and the '.join(map(spoken, unmarked))}, and "
        "run it again."
    )
    doubts = [
        (
            fit.confidence < LEAST_CONFIDENCE.value,
            f"another reading of the shape has {1 - fit.confidence:.0%} of the belief",
        ),
        (
            fit.height_sd_mm > DOUBTFUL_HEIGHT_MM.value * min(limb.scale, 1),
            f"its level is uncertain by {fit.height_sd_mm:.0f} mm",
        ),
        (
            fit.rotation_sd_deg > DOUBTFUL_ROTATION_DEG.value,
            f"its facing is uncertain by {fit.rotation_sd_deg:.0f} degrees",
        ),
    ]
    if unmarked and (reasons := [reason for doubtful, reason in doubts if doubtful]):
        message = (
            f"The fit of the {level.joint} is doubtful: {'; '.join(reasons)}. Every zone is placed from it."
        )
        expected = (LEAST_CONFIDENCE.value, 1.0)
        yield Flag(
            "fit_doubtful",
            "alert",
            level.datum,
            message,
            advice,
            LEAST_CONFIDENCE.citation,
            fit.confidence,
            expected,
        )
    if marks_misfit > MARKS_MISFIT_SDS.value:
        message = (
            f"The marked landmarks are {marks_misfit:.0f} SD from where the shape puts them. The marks "
            "were used."
        )
        advice = "Check the marks, their names and the side."
        expected = (0.0, MARKS_MISFIT_SDS.value)
        yield Flag(
            "fit_marks",
            "warning",
            level.datum,
            message,
            advice,
            MARKS_MISFIT_SDS.citation,
            marks_misfit,
            expected,
        )
    if fit.other_side > OTHER_SIDE.value:
        other = "left" if limb.side == "right" else "right"
        message = (
            f"The limb was given as {limb.side}, but its shape looks like a {other} one "
            f"({fit.other_side:.0%} belief)."
        )
        advice = (
            "Check the side, and that the scan wasn't mirrored. The wrong side puts reliefs on the "
            "wrong bones."
        )
        yield Flag(
            "wrong_side",
            "alert",
            "side",
            message,
            advice,
            OTHER_SIDE.citation,
            fit.other_side,
            (0.0, OTHER_SIDE.value),
        )
    if fit.model_rms_mm > UNLIKE_MODEL_MM.value + limb.scan.noise_mm:
        message = (
            f"The limb is unlike the model's: the closest shape is {fit.model_rms_mm:.1f} mm RMS from "
            "the skin."
        )
        advice = "The estimated bones may be wrong. Palpate them, and check each relief."
        expected = (0.0, UNLIKE_MODEL_MM.value)
        yield Flag(
            "fit_unlike_model",
            "warning",
            "limb",
            message,
            advice,
            UNLIKE_MODEL_MM.citation,
            fit.model_rms_mm,
            expected,
        )


def _uncertain_landmarks(limb: Limb) -> Iterator[Flag]:
    limit = UNCERTAIN_LANDMARK_MM
    for spec in limb.level.landmarks:
        sd_mm = limb.landmarks[spec.name].sd_mm
        if spec.outwards is not None and sd_mm > limit.value:
            yield Flag(
                "landmark_uncertain",
                "warning" if spec.near_joint else "info",  # skin never shows the others well
                spec.name,
                f"The {spoken(spec.name)} is placed only to within about {sd_mm:.0f} mm. The design "
                "allows for that.",
                "Palpate it and compare. Marking it gives a closer-fitting zone.",
                limit.citation,
                sd_mm,
                (0.0, limit.value),
            )


def _scan_quality(limb: Limb) -> Iterator[Flag]:
    scan = limb.scan
    if (scan.units, scan.units_source) == ("in", "inferred"):
        yield Flag(
            "scan_units",
            "warning",
            "scan",
            f"The scan was read in inches, which makes the limb {limb.measures['length_mm']:.0f} mm long.",
            "Check that against the patient: an infant's limb in centimetres gives the same numbers.",
            limb.level.girth_mm[0].citation,
        )
    if scan.filled_percent > FILLED_PERCENT.value:
        message = (
            f"{scan.filled_percent:.0f} % of the skin ({scan.filled_area_mm2 / 100:.0f} cm2) wasn't "
            "scanned and was filled in."
        )
        advice = "Scan again if the holes lie over bone or under a zone."
        expected = (0.0, FILLED_PERCENT.value)
        yield Flag(
            "scan_holes",
            "warning",
            "scan",
            message,
            advice,
            FILLED_PERCENT.citation,
            scan.filled_percent,
            expected,
        )
    if scan.noise_mm > ROUGH_MM.value:
        message = (
            f"The surface is rough ({scan.noise_mm:.1f} mm), and was smoothed over "
            f"{scan.smoothing_mm:.0f} mm."
        )
        advice = "If a sock or a bandage is in the scan, its thickness counts as limb."
        yield Flag(
            "scan_rough",
            "info",
            "scan",
            message,
            advice,
            ROUGH_MM.citation,
            scan.noise_mm,
            (0.0, ROUGH_MM.value),
        )


def _unusual_measures(limb: Limb) -> Iterator[Flag]:
    for key, usual in limb.level.measures.items():
        value, reach = limb.measures[key], UNUSUAL_SDS.value * usual.sd
        if abs(sds := (value - usual.mean) / usual.sd) > UNUSUAL_SDS.value:
            yield Flag(
                "unusual_limb",
                # An unusual limb is no fault, so it is graded one step lower than a socket would be.
                "warning" if grade(sds) == "alert" else "info",
                key,
                f"{usual.label} is {f'{value:.3g} {usual.unit}'.strip()}, {abs(sds):.1f} SD "
                f"{'above' if sds > 0 else 'below'} the reference group's mean of {usual.mean:g}.",
                "The published depths and sizing come from more typical limbs. Check that they suit "
                "this one.",
                f"{usual.basis}: {usual.source}",
                value,
                (usual.mean - reach, usual.mean + reach),
            )
