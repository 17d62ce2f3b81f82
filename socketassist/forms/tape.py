"""The form for a tape's readings: the limb's length, and a row for each level."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import count, takewhile
from typing import Any

from socketassist.core.display_units import DisplayUnits
from socketassist.core.edits import MEASURE_LABELS
from socketassist.core.errors import InputError
from socketassist.core.level import Level, spoken
from socketassist.core.limb import Limb
from socketassist.core.restating import restated
from socketassist.core.tape import STEP_MM, Tape, TapeMeasure, TapeReading, steps_mm
from socketassist.fitting.tape_taking import how_to_measure, sheet_rows
from socketassist.formats.tape import further_measures
from socketassist.formats.user_settings import saved_units
from socketassist.forms.form import Field, Form, Texts

USUAL_ROWS = 6
LENGTH = Field("length", "Length", "number", "mm", "To the limb's end.")


def _row(number: int, units: DisplayUnits) -> dict[str, Field]:
    labels = {"below": "Distance below", **MEASURE_LABELS}
    return {
        name: Field(f"{name}{number}", words, "number", "mm", group=f"row{number}").in_units(units)
        for name, words in labels.items()
    }


def _lone_fields(measures: Iterable[TapeMeasure], units: DisplayUnits) -> list[Field]:
    further = (Field(m.name, m.label, "number", "mm", m.how, limits=m.limits_mm) for m in measures)
    return [each.in_units(units) for each in (LENGTH, *further)]


def tape_form(level: Level, tape: Tape | None, rows: int = USUAL_ROWS) -> Form:
    """Each row is a `group` of four fields. The last is empty, for a level of the user's own."""
    known = {(each.measure, each.below_mm): each.mm for each in (tape.readings if tape else ())}
    taped, units = {below for _, below in known if below is not None}, saved_units()
    levels = [*sorted({*steps_mm(rows, taped, units), *taped}), None]
    fields = _lone_fields(level.tape_measures, units)
    values = {each.name: known.get((each.name, None)) for each in fields}
    for number, below_mm in enumerate(levels):
        for name, each in _row(number, units).items():
            fields.append(each)
            values[each.name] = below_mm if name == "below" else known.get((name, below_mm))
    about = (
        f"Measure down from the {spoken(level.datum)}. Fill in any that you took. With none, the tape is "
        "removed."
    )
    return Form("Tape", tuple(fields), about=about).showing(values)


def measuring_form(level: Level, tape: Tape | None, typed: Texts | None = None) -> Form:
    """For a limb that has no scan, with enough rows for a long one and for all that was `typed` before."""
    rows = next(number for number in count() if f"below{number}" not in (typed or {}))
    form = tape_form(level, tape, max(sheet_rows(level), rows - 1)).showing(typed or {})
    return replace(form, title="Measures", about=how_to_measure(level, saved_units()))


def form_for(limb: Limb) -> Form:
    """For correcting a limb's tape."""
    if limb.from_measures:
        return measuring_form(limb.level, limb.tape)
    return tape_form(limb.level, limb.tape, math.ceil(limb.measures["length_mm"] / STEP_MM))


def without_scan(form: Form) -> Form:
    """A limb's or a style's form, for a limb from measures."""
    worn = {"label": "Measured over the liner", "about": "The tape went over it, so no room is added for it."}
    kept = (each for each in form.fields if each.name not in ("units", "as_is"))
    return replace(form, fields=tuple(replace(f, **worn) if f.name == "liner_in_scan" else f for f in kept))  # type: ignore[arg-type]


def tape_from(texts: Texts, earlier: Tape | None = None) -> Tape | None:
    """From all of the form's texts. None if every reading is empty.

    A figure that still reads as the `earlier` tape's was shown keeps its exact value.
    """
    units, before = saved_units(), earlier.readings if earlier else ()

    def read(field: Field, known: Iterable[float | None]) -> Any:
        text = texts.get(field.name, "").strip()
        return next((mm for mm in known if text and field.text(mm) == text), field.read(text))

    def reading(field: Field, measure: str, below_mm: float | None) -> list[TapeReading]:
        mm = read(field, (r.mm for r in before if (r.measure, r.below_mm) == (measure, below_mm)))
        try:
            return [] if mm is None else [TapeReading(measure, below_mm, mm)]
        except InputError as error:
            row = "" if below_mm is None else f"at {below_mm:g} mm below, "
            raise InputError(restated(f"{row}{error}", units), code=error.code, argument=field.name) from None

    taken = [r for each in _lone_fields(further_measures(), units) for r in reading(each, each.name, None)]
    for number in takewhile(lambda number: f"below{number}" in texts, count()):
        row = _row(number, units)
        below_mm = read(row["below"], (r.below_mm for r in before))
        taken += [r for measure in MEASURE_LABELS for r in reading(row[measure], measure, below_mm)]
    try:
        return Tape(tuple(taken)) if taken else None
    except InputError as error:
        raise InputError(restated(str(error), units), code=error.code, argument=error.argument) from None
