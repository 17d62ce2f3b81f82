"""The typed height, age and weight against the scan. Inches, pounds and slips of the finger show here.

Each detail implies a girth at the joint. People vary a great deal about that, so only a gross difference is
refused, and a large one is an alert.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from socketassist.core.errors import InputError
from socketassist.core.flags import Flag
from socketassist.core.level import Level
from socketassist.core.limb import Limb
from socketassist.core.patient import ADULT_YEARS, PLAUSIBLE, Patient
from socketassist.geometry.sections import section

SOURCE = "assumed: a joint's girth grows in step with height, and with weight to the power of 0.4"
ADULT_HEIGHT_CM, ADULT_WEIGHT_KG, WEIGHT_POWER = 170.0, 75.0, 0.4
# Assumed: years, and the height in centimetres halfway through that year of life.
GROWTH = ((0, 1, 2, 5, 10, 14, ADULT_YEARS), (70, 82, 92, 113, 141, 164, ADULT_HEIGHT_CM))
SEGMENT_RANGE = (0.45, 1.5)  # of the model's own size: what the registration can be given
LONGEST_STUMP = 1.15  # of the intact segment, with flesh over its end and the datum above it


class Limits(NamedTuple):
    """On the scanned girth over the implied one."""

    usual: tuple[float, float]
    possible: tuple[float, float]


BY_HEIGHT = Limits((0.64, 1.6), (0.5, 1.9))  # from tall and wasted to short and obese
BY_CHILDS_AGE = Limits((0.64, 1.4), (0.5, 1.6))
BY_WEIGHT = Limits((0.76, 1.4), (0.67, 1.7))  # a weight in pounds gives 0.73 of the true ratio
UNITS_HINT = {
    "height_cm": "Centimetres and inches may have been mixed up.",
    "age_years": "Give it in years.",
    "weight_kg": "Kilograms, pounds and stones may have been mixed up.",
}


def stated_size_mm(level: Level, patient: Patient) -> float | None:
    """The intact segment's length from the patient's details. An absurd one is left to `patient_flags`."""
    size_mm, usual_mm = level.segment_length_mm(patient), level.population().model.size_mm
    return size_mm if size_mm and SEGMENT_RANGE[0] < size_mm / usual_mm < SEGMENT_RANGE[1] else None


def patient_flags(limb: Limb) -> Iterator[Flag]:
    """One alert for the details that hardly suit the limb. One that can't be right raises `InputError`."""
    patient, doubtful = limb.patient, []
    for detail, implied, limits in _implied_girths(patient):
        ratio = limb.girth_ratio / implied
        if not limits.possible[0] < ratio < limits.possible[1]:
            raise _contradiction(limb, detail, _girth_words(limb))
        if not limits.usual[0] < ratio < limits.usual[1]:
            doubtful.append(detail)
    size_mm, length_mm = limb.level.segment_length_mm(patient), limb.measures["length_mm"]
    if size_mm is not None and length_mm > LONGEST_STUMP * size_mm:
        raise _contradiction(limb, "height_cm", f"the limb is {length_mm:.0f} mm long")
    # A stated size that shrinks or swells the skeleton changes the depths, so it is held to the girth too.
    usual_mm, (least, most) = limb.level.population().model.size_mm, BY_HEIGHT.usual
    if size_mm and not least < limb.girth_ratio * usual_mm / size_mm < most and "height_cm" not in doubtful:
        doubtful.append("height_cm")
    if doubtful:
        details = " and ".join(_stated(patient, detail) for detail in doubtful)
        message = (
            f"The patient's details hardly suit the {_given(limb)}: {details}, but {_girth_words(limb)}."
        )
        advice = f"Check them, and that the {_given(limb)} is this patient's. {UNITS_HINT[doubtful[0]]}"
        yield Flag("patient_details", "alert", doubtful[0], message, advice, SOURCE, limb.girth_ratio)


def _implied_girths(patient: Patient) -> Iterator[tuple[str, float, Limits]]:
    """For each detail that was given, the joint's girth that it implies, against a usual adult's."""
    if patient.height_cm is not None:
        yield "height_cm", patient.height_cm / ADULT_HEIGHT_CM, BY_HEIGHT
    if (age := patient.age_years) is not None:
        implied = float(np.interp(age, *GROWTH)) / ADULT_HEIGHT_CM
        yield "age_years", implied, BY_CHILDS_AGE if age < GROWTH[0][-3] else BY_HEIGHT
    if patient.weight_kg is not None:
        yield "weight_kg", (patient.weight_kg / ADULT_WEIGHT_KG) ** WEIGHT_POWER, BY_WEIGHT


def _stated(patient: Patient, detail: str) -> str:
    words, unit, *_ = PLAUSIBLE[detail]
    return f"{words} of {getattr(patient, detail):g} {unit}"


def _given(limb: Limb) -> str:
    return "tape" if limb.from_measures else "scan"


def _girth_words(limb: Limb) -> str:
    return f"the {limb.level.joint} is {section(limb.chart.points, 0).girth:.0f} mm round"


def _contradiction(limb: Limb, detail: str, found: str) -> InputError:
    return InputError(
        f"{_stated(limb.patient, detail)} contradicts the {_given(limb)}, in which {found}. "
        f"{UNITS_HINT[detail]} If it is right, check the {_given(limb)} and its units.",
        code="patient_contradicts_scan",
        argument="patient",
        detail=detail,
    )
