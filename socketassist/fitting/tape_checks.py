"""The tape against the scan: the scale that it gives a scan that has none, and whether the two agree."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from socketassist.core.errors import FitError, InputError
from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag
from socketassist.core.limb import Limb
from socketassist.core.scan import MM_PER_UNIT
from socketassist.core.tape import Tape, TapeReading
from socketassist.fitting.skin import SkinSearch

_AGREEMENT = "a tape and a scan agree on girths to about 3 %"
GIRTHS_PERCENT = Figure(4.0, "assumed", f"{_AGREEMENT}; this is for their mean")
READING_PERCENT = {
    "girth": Figure(6.0, "assumed", f"{_AGREEMENT}; this is for any one"),
    "ap": Figure(9.0, "assumed", "calipers press into flesh"),
    "ml": Figure(9.0, "assumed", "calipers press into flesh"),
    "length": Figure(4.0, "assumed", "the end of a limb is soft"),
}
DATUM_SDS, TAPE_DATUM_MM = 1.5, 4.0  # the fit and the tape may each start from a slightly different level
# A scan whose units leave it this close to the tape is taken to be in those units, and the tape to differ.
# Few scanners write centimetres or inches, so those are less readily believed.
SAME_SCALE = {"mm": 0.15, "m": 0.15, "cm": 0.05, "in": 0.05}
SCALING_ROUNDS, SETTLED = 3, 0.004
SCALE_WEIGHTS = {"girth": 1.0, "ap": 0.3, "ml": 0.3, "length": 0.1}  # by how closely each is measured
CHECK_FIRST = "Fit a check socket first."


def scaled_by_tape(skin: SkinSearch, tape: Tape | None) -> tuple[SkinSearch, list[Flag]]:
    """The search at the tape's scale, unless the scan's units were given or are borne out by the tape."""
    if tape is None or not tape.of_skin or skin.scan.units:
        return skin, []
    try:
        plausible_mm = skin.located.mm_per_unit
    except (InputError, FitError):
        skin, plausible_mm = replace(skin, any_scale=True), None
    if plausible_mm and not any(r.on_surface(skin.charted.chart.points, skin.datum_z) for r in tape.readings):
        return skin, []  # the scan keeps its own size, and `tape_flags` says that the tape misses it
    for _ in range(SCALING_ROUNDS):  # the datum is found a little differently at each scale
        factor = _factor(skin, tape)
        mm = factor * skin.located.mm_per_unit
        for units, exact in MM_PER_UNIT.items():
            if abs(mm / exact - 1) < SAME_SCALE[units]:
                return skin if exact == skin.located.mm_per_unit else _at_scale(skin, exact), []
        if abs(factor - 1) < SETTLED:
            break
        skin = _at_scale(skin, mm)
    return skin, [_scale_flag(skin.located.mm_per_unit, plausible_mm)]


def _at_scale(skin: SkinSearch, mm_per_unit: float) -> SkinSearch:
    return replace(skin, mm_per_unit=mm_per_unit, any_scale=False)


def _factor(skin: SkinSearch, tape: Tape) -> float:
    """What the skin must be multiplied by to meet the tape. Each reading's level moves with that factor."""
    points, factor = skin.charted.chart.points, 1.0
    for _ in range(4):
        scanned = [reading.on_surface(factor * points, factor * skin.datum_z) for reading in tape.readings]
        pairs = [(reading, mm) for reading, mm in zip(tape.readings, scanned, strict=True) if mm]
        if not pairs:
            raise InputError(
                "none of the tape's readings lies on the scanned limb. Check each one's distance below.",
                code="bad_tape",
                argument="tape",
            )
        weights = [SCALE_WEIGHTS[reading.measure] for reading, _ in pairs]
        factor *= float(
            np.exp(np.average([np.log(reading.mm / mm) for reading, mm in pairs], weights=weights))
        )
    return factor


def _scale_flag(mm_per_unit: float, plausible_mm: float | None) -> Flag:
    source = GIRTHS_PERCENT.citation
    if plausible_mm is None:
        message = "The scan has no scale of its own, so its size was taken from the tape."
        advice = "The socket is only as true as the tape: 1 % of girth is 3 % of volume. Measure twice."
        return Flag("scale_from_tape", "warning", "scan", message, advice, source, mm_per_unit)
    percent = 100 * (mm_per_unit / plausible_mm - 1)
    message = (
        f"The tape disagrees with the scan's own size, so the scan was made {abs(percent):.0f} % "
        f"{'larger' if percent > 0 else 'smaller'} to meet it."
    )
    advice = "That is right for a scan from photographs. If the scanner measures true sizes, give its units."
    return Flag("scale_from_tape", "alert", "scan", message, advice, source, percent)


def from_measures_words(limb: Limb) -> str:
    """What follows a limb's name wherever it is shown. It is empty for a scanned one."""
    return f"from measures alone (skin to about {limb.fit.rms_mm:.0f} mm)" * limb.from_measures


def from_measures_flags(limb: Limb) -> Iterator[Flag]:
    """The warning that every limb without a scan has."""
    message = (
        "The limb is from measures alone, with no scan. It has the typed measures, and the rest of its "
        f"shape is the population's likeliest: expect its skin to be about {limb.fit.rms_mm:.0f} mm out "
        "(RMS)."
    )
    advice = f"No scar, bony point or hollow of this patient's is in it. {CHECK_FIRST}"
    source = "derived: the spread of the population's limbs that have these measures"
    yield Flag("from_measures", "warning", "scan", message, advice, source, round(limb.fit.rms_mm, 1))


def tape_flags(limb: Limb) -> Iterator[Flag]:
    """One alert if readings are further from the scan than a tape errs, or if all lie above its top."""
    if limb.tape is None or limb.from_measures:
        return
    gaps = {reading: gap for reading in limb.tape.of_skin if (gap := _gap_percent(limb, reading)) is not None}
    levelled = [reading for reading in limb.tape.readings if reading.below_mm is not None]
    if levelled and gaps.keys().isdisjoint(levelled):  # all lie above the scan, as when their sign is wrong
        gaps |= dict.fromkeys(levelled, -100.0)
    apart = [reading for reading, gap in gaps.items() if abs(gap) > READING_PERCENT[reading.measure].value]
    girths = [reading for reading in gaps if reading.measure == "girth"]
    limit = READING_PERCENT[apart[0].measure] if apart else GIRTHS_PERCENT
    if not apart and len(girths) > 1 and abs(np.mean([gaps[reading] for reading in girths])) > limit.value:
        apart = girths
    if apart:
        worst = max(apart, key=lambda reading: abs(gaps[reading]))
        scanned = limb.scanned_mm(worst)
        message = (
            f"The tape and the scan disagree: the {worst.label} is {worst.mm:.0f} mm by the tape, and "
            + (f"{scanned:.0f} mm in the scan." if scanned else "the scanned limb doesn't reach so far.")
            + (f" {len(apart)} of the {len(gaps)} readings are out." if len(apart) > 1 else "")
        )
        advice = "Check that both are of this limb on one day, over the same liner, and the scanner's scale."
        span = (-limit.value, limit.value)
        yield Flag("tape_disagrees", "alert", "scan", message, advice, limit.citation, gaps[worst], span)


def _gap_percent(limb: Limb, reading: TapeReading) -> float | None:
    """By how much the scan exceeds a reading, once the datum has moved as far as it may to suit."""
    datum = limb.level.datum
    room = DATUM_SDS * float(np.hypot(limb.landmarks[datum].sd_mm / np.sqrt(2), TAPE_DATUM_MM))
    levels = limb.local(datum)[2] + np.array([-room, 0, room])
    scanned = [mm for z in levels if (mm := reading.on_surface(limb.chart.points, z))]
    if not scanned:  # above the scan's top there is nothing to compare; below the limb's end, no limb
        return -100.0 if (reading.below_mm or 0) > 0 else None
    return 100 * float(np.clip(reading.mm, min(scanned), max(scanned)) / reading.mm - 1)
