"""The units in which a patient's measures are shown and typed. What is stored is always metric."""

import math
from dataclasses import dataclass

from socketassist.core.errors import InputError, unknown_name
from socketassist.core.numbers import converted

LENGTHS, WEIGHTS = ("mm", "in"), ("kg", "lb")
DIGITS = {"in": 2, "lb": 0, "kg": 1}  # after the point, for about the precision of a tape or of scales


@dataclass(frozen=True)
class DisplayUnits:
    """`lengths` is "mm" or "in", and `weights` is "kg" or "lb"."""

    lengths: str = "mm"
    weights: str = "kg"

    def __post_init__(self) -> None:
        for kind, unit, known in (("length", self.lengths, LENGTHS), ("weight", self.weights, WEIGHTS)):
            if unit not in known:
                raise InputError(unknown_name(f"unit of {kind}", str(unit), known))

    def unit(self, metric: str) -> str:
        """The unit that is shown in place of this one."""
        if metric in ("mm", "cm") and self.lengths == "in":
            return "in"
        return self.weights if metric == "kg" else metric

    def value(self, value: float, metric: str = "mm") -> float:
        """A metric value in the unit that is shown."""
        return converted(value, metric, self.unit(metric))

    def number(self, value: float, metric: str = "mm", sign: str = "") -> str:
        """For a table, whose heading has the unit. A `sign` of "+" shows a change."""
        unit = self.unit(metric)
        digits = f"{self.value(value, metric):{sign}z.{DIGITS.get(unit, 0)}f}"
        return digits.removesuffix(".0") if unit == "kg" else digits

    def change(self, mm: float) -> str:
        """A small change of length, such as "+0.4 mm" or "-0.02 in"."""
        return f"{mm:+z.1f} mm" if self.lengths == "mm" else f"{self.number(mm, sign='+')} {self.lengths}"

    def span(self, limits: tuple[float, float], metric: str = "mm") -> str:
        """Such as "2.76 to 39.37 in". Each limit is rounded inwards, so that it can be typed."""
        scale = 10 ** DIGITS.get(unit := self.unit(metric), 0)
        least, most = (round(self.value(limit, metric) * scale, 6) for limit in limits)
        return f"{math.ceil(least) / scale:zg} to {math.floor(most) / scale:zg} {unit}"

    def text(self, value: float, metric: str = "mm") -> str:
        """Such as "12.50 in"."""
        return f"{self.number(value, metric)} {self.unit(metric)}"


METRIC = DisplayUnits()
