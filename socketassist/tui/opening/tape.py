"""The form for a tape's readings: typed in, or read from their file."""

from collections.abc import Sequence

import socketassist as sa
from socketassist.core.level import spoken
from socketassist.core.tape import TapeMeasure, TapeReading
from socketassist.socket.girths import STEP_MM
from socketassist.tui.widgets.form import Field, Form, Values

COLUMNS: dict[TapeMeasure, str] = {"girth": "girth", "ap": "front-back", "ml": "side-side"}
USUAL_LEVELS_MM = tuple(STEP_MM * step for step in range(6))


def tape_form(
    level: sa.Level, tape: sa.Tape | None, levels_mm: Sequence[float] = USUAL_LEVELS_MM, why: str = ""
) -> Form:
    """Gives `{"tape": ...}`, which is None if every reading is left empty."""
    known = {(each.measure, each.below_mm): each.mm for each in (tape.readings if tape else ())}
    rows = [*sorted({*levels_mm, *(below for _, below in known if below is not None)}), None]
    fields = [Field("length", "Length", "number", known.get(("length", None)), hint="to the limb's end")]
    for row, below_mm in enumerate(rows):
        fields.append(Field(f"below{row}", "At this far below", "number", below_mm, hint="another"))
        fields += [
            Field(
                f"{measure}{row}",
                f"The {words}",
                "number",
                known.get((measure, below_mm)),
                hint=words,
                beside=True,
            )
            for measure, words in COLUMNS.items()
        ]

    def submit(values: Values) -> Values:
        if values["tape_file"]:
            return {"tape": sa.load_tape(values["tape_file"])}
        readings = [
            TapeReading(measure, values[f"below{row}"], mm)
            for row in range(len(rows))
            for measure in COLUMNS
            if (mm := values[f"{measure}{row}"]) is not None
        ]
        readings += [TapeReading("length", None, values["length"])] if values["length"] is not None else []
        return {"tape": sa.Tape(tuple(readings)) if readings else None}

    text = (
        f"{why} In millimetres, from the {spoken(level.datum)}. Fill in any that you measured: the girth, "
        "and the widths from front to back and from side to side."
    ).strip()
    return Form(
        "Tape", [*fields, Field("tape_file", "Or a tape file", "file", hint="CSV")], submit, text=text
    )
