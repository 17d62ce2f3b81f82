"""Whether a tape's readings can make a limb by themselves. Each refusal names the readings at fault."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from socketassist.core.errors import InputError
from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, Severity, over_limit
from socketassist.core.level import Level, spoken
from socketassist.core.tape import Tape, TapeReading, units_hint
from socketassist.fitting.tape_posterior import Slope, foretold
from socketassist.geometry.arrays import Array

LEAST_GIRTHS = 2
LONGEST_GAP_MM = Figure(100, "assumed", "a longer stretch of limb can swell or narrow unseen")
_CREASE = "a crease or the crotch may keep a tape from the top of a limb"
FIRST_GIRTH_MM = (
    Figure(80, "assumed", _CREASE),
    Figure(150, "assumed", _CREASE),
)  # for an alert, and at most
HIGHEST_MM = Figure(
    100, "assumed", "no socket reaches further above the landmark that its measures start from"
)
CLOSEST_MM = Figure(8, "assumed", "a tape is wider than this, so no one takes every level closer together")
LONGEST_SHARE = Figure(1.45, "assumed", "of a usual intact segment: a very tall person's, with flesh over it")
NEAR_DATUM_SHARES = (0.8, 1.15)  # of the level's least and most girth at the joint, for the fullest one
_SECTIONS = "no section of the public limbs or casts is outside this, with room for calipers that press"
OF_ELLIPSE = (Figure(0.9, "derived", _SECTIONS), Figure(1.15, "derived", _SECTIONS))  # a girth, by its widths
OF_CIRCLE = (Figure(0.65, "derived", _SECTIONS), Figure(1.35, "derived", _SECTIONS))  # a width, by its girth
# How fast the radius may change down the limb: about twice the most that a public limb's or a cast's does.
_STEEPEST = "the public limbs widen by up to 0.13 and narrow by up to 0.25, or 0.45 out of a bent joint"
WIDENING, NARROWING, NARROWING_AT_TOP = (Figure(slope, "derived", _STEEPEST) for slope in (0.35, 0.5, 0.9))
SLIP_MM = Figure(8, "assumed", "two girths that are taken side by side may differ by this")
MATCHED_MM = {"girth": 1.5, "length": 1.5, "ap": 6.0, "ml": 6.0}
# A reading against what the others lead one to expect: it must be out by so many SDs, and by such a share.
_LEFT_OUT = "set on the public limbs and casts, with each reading foretold from its limb's others"
DOUBTFUL = (Figure(3.5, "derived", _LEFT_OUT), 0.06)
IMPOSSIBLE = (Figure(6.0, "derived", _LEFT_OUT), 0.15)


def check_readings(level: Level, tape: Tape) -> None:
    """Refuse readings that are too few, in other units, or at odds with each other on their face."""
    for reading in tape.readings:
        reading.check_among(level.tape_measures)
    girths = sorted((r for r in tape.readings if r.measure == "girth"), key=lambda r: r.below_mm or 0)
    length_mm, datum = tape.mm("length"), spoken(level.datum)
    if length_mm is None:
        raise _too_few(f"the length is missing. Measure it from the {datum} to the limb's end.")
    if len(girths) < LEAST_GIRTHS:
        raise _too_few(
            f"there is {'only one' if girths else 'no'} girth, and a limb needs at least {LEAST_GIRTHS}. "
            f"Take one every 25 mm down from the {datum}."
        )
    _check_units(level, girths, length_mm)
    _check_levels(tape, girths, length_mm, datum)
    _check_jumps(girths, length_mm)
    for below_mm in dict.fromkeys(reading.below_mm for reading in girths):
        _check_section({each.measure: each for each in tape.readings if each.below_mm == below_mm})


def _check_units(level: Level, girths: Sequence[TapeReading], length_mm: float) -> None:
    fullest = max(girths, key=lambda reading: reading.mm)
    least, most = (share * mm.value for share, mm in zip(NEAR_DATUM_SHARES, level.girth_mm, strict=True))
    if not least <= fullest.mm <= most:
        raise _at_odds(
            f"the largest girth, {_said(fullest)}, is no {spoken(level.name)} limb's: those are {least:.0f} "
            f"to {most:.0f} mm round.{units_hint(fullest.mm, (least, most))} Check the level too."
        )
    longest_mm = LONGEST_SHARE.value * level.population().model.size_mm
    if length_mm > longest_mm:
        raise _at_odds(f"the length of {length_mm:g} mm is too long: give at most {longest_mm:.0f} mm.")
    levels = [reading.below_mm or 0 for reading in girths]
    if max(np.diff(levels)) < CLOSEST_MM.value and levels[-1] < length_mm / 2:
        raise _at_odds(
            f"the girths are only {levels[0]:g} to {levels[-1]:g} mm down a limb of {length_mm:g} mm. "
            "Check the units of those distances, which may be centimetres or inches."
        )


def _check_levels(tape: Tape, girths: Sequence[TapeReading], length_mm: float, datum: str) -> None:
    levelled = sorted((r for r in tape.readings if r.below_mm is not None), key=lambda r: r.below_mm or 0)
    if (lowest_mm := levelled[-1].below_mm or 0) >= length_mm:
        raise _at_odds(
            f"the {levelled[-1].label} is beyond the limb's end, as the length is {length_mm:g} mm."
            f"{units_hint(length_mm, (lowest_mm, lowest_mm + LONGEST_GAP_MM.value))} Take both from the "
            f"{datum}."
        )
    if lowest_mm <= 0:
        raise _too_few(f"no girth is below the {datum}. Give distances below it without a minus sign.")
    if (levelled[0].below_mm or 0) < -HIGHEST_MM.value:
        raise _at_odds(f"the {levelled[0].label} is above any socket. Leave it out, or correct its sign.")
    levels = [max(reading.below_mm or 0, 0) for reading in girths]
    for upper, lower in pairwise([0] * (levels[0] > FIRST_GIRTH_MM[1].value) + [*levels, length_mm]):
        if lower - upper > LONGEST_GAP_MM.value:
            raise _too_few(
                f"there is no girth between {upper:g} and {lower:g} mm below the {datum}"
                f"{', where the limb ends' * (lower == length_mm)}. Take one at least every "
                f"{LONGEST_GAP_MM.value:g} mm, and better every 25 mm."
            )


def _check_jumps(girths: Sequence[TapeReading], length_mm: float) -> None:
    for upper, lower in pairwise(girths):
        above_mm, below_mm = upper.below_mm or 0, lower.below_mm or 0
        slope = (abs(lower.mm - upper.mm) - SLIP_MM.value) / (2 * np.pi) / (below_mm - above_mm)
        if lower.mm < upper.mm and length_mm - below_mm < upper.mm / (2 * np.pi):  # where the end rounds off
            continue
        at_top = upper is girths[0] or above_mm <= 0
        if slope > (WIDENING if lower.mm > upper.mm else NARROWING_AT_TOP if at_top else NARROWING).value:
            raise _at_odds(
                f"no limb goes from the {upper.label}, {upper.mm:g} mm, to the {lower.label}, {lower.mm:g} "
                "mm. Measure both again."
            )


def _check_section(taken: dict[str, TapeReading]) -> None:
    girth, widths = taken["girth"], [taken[name] for name in ("ap", "ml") if name in taken]
    for width in widths:
        least, most = (share.value * girth.mm / np.pi for share in OF_CIRCLE)
        if not least <= width.mm <= most:
            raise _at_odds(
                f"the {width.label}, {width.mm:g} mm, can't go with the girth there of {girth.mm:g} mm, "
                f"which allows {least:.0f} to {most:.0f} mm.{units_hint(width.mm, (least, most))} Measure "
                "both again."
            )
    if len(widths) == 2:
        a, b = (width.mm / 2 for width in widths)
        ellipse = np.pi * (3 * (a + b) - np.sqrt((3 * a + b) * (a + 3 * b)))  # Ramanujan's
        least, most = (share.value * ellipse for share in OF_ELLIPSE)
        if not least <= girth.mm <= most:
            raise _at_odds(
                f"the {girth.label}, {girth.mm:g} mm, can't go with the A-P and M-L widths there of "
                f"{2 * a:g} and {2 * b:g} mm, which allow {least:.0f} to {most:.0f} mm. Measure all three "
                "again."
            )


def unmeasured_top_flags(level: Level, readings: Sequence[TapeReading]) -> Iterator[Flag]:
    """An alert if the girths start so low that the size of the socket's top is a guess."""
    first_mm = min(reading.below_mm or 0 for reading in readings if reading.measure == "girth")
    message = (
        f"The highest girth is {first_mm:g} mm below the {spoken(level.datum)}, so the size of the socket's "
        "top is only estimated."
    )
    advice = "Take girths as high as the tape will go."
    yield from over_limit(first_mm, FIRST_GIRTH_MM[0], "top_unmeasured", "alert", "tape", message, advice)


def out_of_line_flags(level: Level, readings: Sequence[TapeReading]) -> Iterator[Flag]:
    """An alert for the reading that the others foretell worst. One that no limb could have is refused.

    An end may be pointed, and a folding joint bent more than usual, so the length and the readings beside
    such a joint are judged one step more mildly.
    """
    typed, (expected, sd) = np.array([reading.mm for reading in readings]), foretold(level, readings)
    sds, shares = (np.abs(typed - expected) / by for by in (sd, typed))
    grades = np.sum([(sds > limit.value) & (shares > share) for limit, share in (DOUBTFUL, IMPOSSIBLE)], 0)
    if not grades.any():
        return
    worst = int(np.argmax(sds * (grades > 0)))
    reading, others = readings[worst], f"the other measures point to about {expected[worst]:.0f} mm"
    top_mm = min(each.below_mm for each in readings if each.below_mm is not None)
    mild = reading.below_mm is None or (level.folds and reading.below_mm == top_mm)
    if (grade := grades[worst] - mild) == 2:
        raise _at_odds(f"the {reading.label} can't be {reading.mm:g} mm: {others}. Measure it again.")
    message = f"The {reading.label} is {reading.mm:g} mm, where {others}. The socket follows it."
    advice = "Measure it again. If the limb really has that shape, a scan or a cast will show it better."
    severity: Severity = "alert" if grade else "warning"
    yield Flag("measure_out_of_line", severity, "tape", message, advice, DOUBTFUL[0].citation, reading.mm)


def check_matched(readings: Sequence[TapeReading], skin: Array, datum_z: float) -> None:
    """Refuse a reading that no smooth limb gives together with the others."""
    found = {each: Slope.of(each.measure, skin, datum_z, each.below_mm).mm for each in readings}
    misses = {each: abs(mm - each.mm) / MATCHED_MM[each.measure] for each, mm in found.items()}
    if misses[worst := max(misses, key=misses.__getitem__)] > 1:
        raise _at_odds(
            f"no smooth limb has a {worst.label} of {worst.mm:g} mm together with the measures beside it. "
            "Measure them again."
        )


def _said(reading: TapeReading) -> str:
    return f"{reading.mm:g} mm at {reading.label.removeprefix('girth ')}"


def _too_few(message: str) -> InputError:
    return InputError(message, code="too_few_measures", argument="tape")


def _at_odds(message: str) -> InputError:
    return InputError(message, code="measures_disagree", argument="tape")
