"""What was measured on the patient with a tape and calipers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from socketassist.core.display_units import METRIC, DisplayUnits
from socketassist.core.errors import InputError, unknown_name
from socketassist.core.numbers import INCH_MM
from socketassist.geometry.arrays import Array

# From an infant's forearm to the largest thigh. A reading in centimetres or inches mostly falls below.
PLAUSIBLE_MM = {"girth": (70, 1000), "ap": (20, 350), "ml": (20, 350), "length": (15, 500)}
WIDTH_NAMES = {"ap": "A-P width", "ml": "M-L width"}
STEP_MM = 25.0  # about the inch by which limbs are measured
PLAUSIBLE_BELOW_MM = (-200, 500)


@dataclass(frozen=True)
class TapeMeasure:
    """A measure of a level's own, in millimetres, which is taken at no distance from the datum."""

    name: str  # in a tape file, in lower case with underscores
    label: str  # in a form, with a capital
    limits_mm: tuple[float, float]  # the least and the most that anyone has
    how: str  # a sentence or two on how to take it


@dataclass(frozen=True)
class TapeReading:
    """A girth, or a front-to-back (`ap`) or side-to-side (`ml`) width, `below_mm` under the level's datum.

    `below_mm` is negative above the datum. A `length` runs from the datum to the limb's end, and has none.
    Nor has a level's own `TapeMeasure`.
    """

    measure: str
    below_mm: float | None
    mm: float

    def __post_init__(self) -> None:
        if not self.is_of_skin:
            if self.below_mm is not None:
                raise _bad(unknown_name("measure", str(self.measure), PLAUSIBLE_MM))
            return
        self._check_within(PLAUSIBLE_MM[self.measure])
        if self.measure == "length":
            if self.below_mm not in (None, 0, self.mm):
                raise _bad("a length runs to the limb's end, so leave its distance below empty.")
            object.__setattr__(self, "below_mm", None)
        elif self.below_mm is None or not PLAUSIBLE_BELOW_MM[0] <= self.below_mm <= PLAUSIBLE_BELOW_MM[1]:
            raise _bad(f"the {self.name} of {self.mm:g} mm needs its distance below. Give that too.")

    @property
    def is_of_skin(self) -> bool:
        """Whether it is one of the four that every level has, which a scan shows too."""
        return self.measure in PLAUSIBLE_MM

    def check_among(self, further: Sequence[TapeMeasure]) -> None:
        """Refuse it unless it is of the skin, or is one of these measures and within its limits."""
        if self.is_of_skin:
            return
        if not (limits := [each.limits_mm for each in further if each.name == self.measure]):
            names = {*PLAUSIBLE_MM, *(each.name for each in further)}
            raise _bad(unknown_name("measure", str(self.measure), names))
        self._check_within((min(least for least, _ in limits), max(most for _, most in limits)))

    def _check_within(self, limits_mm: tuple[float, float]) -> None:
        least, most = limits_mm
        if not least <= self.mm <= most:
            raise _bad(
                f"{self.mm:g} mm isn't a plausible {self.name}. "
                f"Give {least:g} to {most:g} millimetres." + units_hint(self.mm, limits_mm)
            )

    @property
    def name(self) -> str:
        """Its measure, in words."""
        return WIDTH_NAMES.get(self.measure, self.measure.replace("_", " "))

    @property
    def label(self) -> str:
        """Such as "girth 50 mm below"."""
        if self.below_mm is None:
            return self.name
        return f"{self.name} {abs(self.below_mm):g} mm {'above' if self.below_mm < 0 else 'below'}"

    def on_surface(self, points: Array, datum_z: float) -> float | None:
        """The same measure of a (rings, spokes, 3) grid in a limb's frame. None beyond either of its ends."""
        from socketassist.geometry.sections import (  # the patients' list needs no SciPy
            measure_of,
            whole_section,
        )

        if not self.is_of_skin:
            return None
        end_z = float(points[..., 2].min())
        if self.below_mm is None:
            return datum_z - end_z
        if not end_z < datum_z - self.below_mm < points[-1, :, 2].min():
            return None
        return measure_of(whole_section(points, datum_z - self.below_mm), self.measure)


@dataclass(frozen=True)
class Tape:
    """A limb's tape measurements: `Tape([("girth", 50, 320), ("length", None, 142)])`, or `load_tape`."""

    readings: tuple[TapeReading, ...]

    def __post_init__(self) -> None:
        try:
            readings = tuple(r if isinstance(r, TapeReading) else TapeReading(*r) for r in self.readings)
        except TypeError:
            raise _bad("each reading of a tape needs a measure, `below_mm` and `mm`.") from None
        if not readings:
            raise _bad("the tape has no readings. Give at least one girth.")
        labels = [reading.label for reading in readings]
        if len(set(labels)) < len(labels):
            raise _bad(f"the {max(labels, key=labels.count)} is given twice. Keep one.")
        object.__setattr__(self, "readings", readings)

    @property
    def of_skin(self) -> tuple[TapeReading, ...]:
        """The girths, the widths and the length."""
        return tuple(reading for reading in self.readings if reading.is_of_skin)

    def mm(self, measure: str, below_mm: float | None = None) -> float | None:
        """One reading, or None if it wasn't taken."""
        return next((r.mm for r in self.readings if (r.measure, r.below_mm) == (measure, below_mm)), None)


def steps_mm(count: int, taped_mm: Collection[float] = (), units: DisplayUnits = METRIC) -> list[float]:
    """The first levels to measure at. They are whole inches if the tape's are, or else if the `units` are."""
    in_inches = [round(below / INCH_MM, 6).is_integer() for below in taped_mm if below]
    step = INCH_MM if (all(in_inches) if in_inches else units.lengths == "in") else STEP_MM
    return [round(step * number, 6) for number in range(count)]


def units_hint(typed: float, limits_mm: tuple[float, float]) -> str:
    """A sentence, after a space, if the number would be within these limits in other units."""
    least, most = limits_mm
    units = [words for words, mm in (("centimetres", 10), ("inches", 25.4)) if least <= typed * mm <= most]
    return f" It may be in {' or '.join(units)}: convert it." if units else ""


def _bad(message: str) -> InputError:
    return InputError(message, code="bad_tape", argument="tape")
