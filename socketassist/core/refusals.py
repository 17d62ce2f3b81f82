"""The words in which a value is refused."""

import math
from collections.abc import Mapping
from typing import Any

from socketassist.core.level import spoken

UNIT_WORDS = {"deg": "degrees", "percent": "%", "x": "times"}
_SUFFIXES = ("mm", "cm", "kg", "deg", "percent")
# For each kind of pydantic's errors. The figures are those of its context.
_RULES = {
    "greater_than_equal": "Give at least {ge:g}{unit}.",
    "greater_than": "Give more than {gt:g}{unit}.",
    "less_than_equal": "Give at most {le:g}{unit}.",
    "less_than": "Give less than {lt:g}{unit}.",
    "too_long": "Give at most {max_length}.",
    "too_short": "Give at least {min_length}.",
    "string_too_long": "Give at most {max_length} characters.",
    "string_too_short": "Don't leave it empty.",
    "literal_error": "Choose {expected}.",
    "missing": "It is needed.",
}
_KINDS = {"int": "a whole number", "float": "a number", "finite": "a number", "bool": "true or false"}


def amount(value: object, unit: str = "") -> str:
    """A number with its unit in words. Anything else is quoted."""
    if isinstance(value, bool) or not isinstance(value, int | float) or abs(value) > 1e300:
        return f"{value!r:.40}"
    return f"{value:zg} {UNIT_WORDS.get(unit, unit)}".strip()


def out_of_range(subject: str, value: float, limits: tuple[float, float], unit: str) -> str:
    """Such as "Flare can't be 200 %. Give -100 to 100 %."."""
    least, most = math.ceil(10 * limits[0]) / 10, math.floor(10 * limits[1]) / 10  # inwards, to be typed
    return f"{subject} can't be {amount(value, unit)}. Give {least:zg} to {amount(most, unit)}."


def name_and_unit(key: str) -> tuple[str, str]:
    """A key's words, and the unit that it ends with: "half_width_mm" is a "half width" in "mm"."""
    stem, _, last = key.rpartition("_")
    return (spoken(stem), last) if stem and last in _SUFFIXES else (spoken(key), "")


def broken_rule(error: Mapping[str, Any], unit: str = "") -> str:
    """What to do about one of the errors of a `ValidationError`."""
    if rule := _RULES.get(error["type"]):
        return rule.format(**error.get("ctx", {}), unit=f" {UNIT_WORDS.get(unit, unit)}".rstrip())
    if kind := _KINDS.get(error["type"].partition("_")[0]):
        return f"Give {kind}."
    return f"{error['msg'].removeprefix('Value error, ').replace('Input should', 'It should')}."


def refused(subject: str, error: Mapping[str, Any], unit: str = "") -> str:
    """The message for one of the errors of a `ValidationError`."""
    if isinstance(value := error["input"], list | tuple | dict) and error["type"].startswith("too_"):
        return f"{subject} can't number {len(value)}. {broken_rule(error)}"
    return f"{subject} can't be {amount(value, unit)}. {broken_rule(error, unit)}"
