"""Messages, with the patient's measures in the user's units.

They are composed in metric, and restated only as they are shown. An acknowledgement holds for a flag's very
words and a history is stored, so neither may depend on the settings of one computer.
"""

import re

from socketassist.core.display_units import DIGITS, DisplayUnits
from socketassist.core.errors import SocketAssistError
from socketassist.core.flags import Flag, decimals_apart

# Every length in these is the patient's, or is taken with a tape. In any other, it is a depth or a part's.
MEASURED_FLAGS = frozenset(
    {"tape_disagrees", "measure_out_of_line", "top_unmeasured", "patient_details"}
    | {"girth_missed", "liner_left_out"}
)
MEASURED_ERRORS = frozenset(
    {"measures_disagree", "too_few_measures", "bad_patient_detail", "patient_contradicts_scan"}
)
_GIRTH_EDIT = re.compile(r"(girth|ap|ml)_-?\d")
_MEASURED_CHANGE = re.compile(r"Height: |Tape, |(Girth|A-P width|M-L width) (at|[\d.]+ mm) ")
_UNITS = {"kg": "kg", "kilograms": "kg", "mm": "mm", "millimetres": "mm", "cm": "cm", "centimetres": "cm"}
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[+-]\d+)?"
_FIGURE = re.compile(
    rf"(?P<lead>Give |from |every )?(?<![\w.])(?:(?P<first>{_NUMBER})(?P<link> to | and ))?"
    rf"(?P<last>{_NUMBER}) (?P<unit>{'|'.join(_UNITS)})\b(?! liner| of )"
)
_FOR_MILLIMETRES = re.compile(r" It may be in [a-z ]+: convert it\.")


def restated(text: str, units: DisplayUnits, *, lengths: bool = True) -> str:
    """With every weight, and every length too unless `lengths` is off. A liner keeps its millimetres."""

    def figure(match: re.Match[str]) -> str:
        metric, lead, last = _UNITS[match["unit"]], match["lead"] or "", float(match["last"])
        if units.unit(metric) == metric or not (lengths or metric == "kg"):
            return match[0]
        if lead == "every ":  # a tape in inches is taken at whole ones
            return f"every {max(round(units.value(last, metric)), 1)} {units.unit(metric)}"
        if not match["first"]:
            return lead + _beside(last, others.get(metric, []), metric, units)
        if lead:
            return lead + units.span((float(match["first"]), last), metric)
        return units.number(float(match["first"]), metric) + match["link"] + units.text(last, metric)

    others: dict[str, list[float]] = {}
    for found in _FIGURE.finditer(text):
        others.setdefault(_UNITS[found["unit"]], []).append(float(found["last"]))
    if lengths and units.lengths != "mm":
        text = _FOR_MILLIMETRES.sub("", text)
    return _FIGURE.sub(figure, text)


def _beside(value: float, others: list[float], metric: str, units: DisplayUnits) -> str:
    """A figure, with more decimals if it would otherwise read the same as another one of its message."""
    shown, unit = units.value(value, metric), units.unit(metric)
    usual = DIGITS.get(unit, 0)
    decimals = max(decimals_apart(shown, units.value(other, metric), usual) for other in others)
    return f"{shown:z.{decimals}f} {unit}"


def flag_message(flag: Flag, units: DisplayUnits) -> str:
    """What a flag says."""
    return restated(flag.message, units, lengths=flag.code in MEASURED_FLAGS)


def flag_advice(flag: Flag, units: DisplayUnits) -> str:
    """What a flag advises."""
    return restated(flag.advice, units, lengths=flag.code in MEASURED_FLAGS)


def change_line(line: str, units: DisplayUnits) -> str:
    """Sentences that say how a version differs from another."""
    sentences = re.split(r"(?<=\.) (?=[A-Z])", line)
    return " ".join(restated(each, units, lengths=bool(_MEASURED_CHANGE.match(each))) for each in sentences)


def is_about_measures(error: SocketAssistError) -> bool:
    """Whether its figures are the patient's. A tape's file is metric, so a refusal of one isn't."""
    is_girth = error.code == "bad_edit" and _GIRTH_EDIT.match(str(error.fields.get("key")))
    return error.code in MEASURED_ERRORS or bool(is_girth)
