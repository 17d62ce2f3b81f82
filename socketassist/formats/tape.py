"""A tape file: a table of `measure`, `below_mm` and `mm`."""

from typing import cast

from socketassist.core.errors import InputError
from socketassist.core.tape import Tape, TapeMeasure, TapeReading
from socketassist.formats.files import StrPath, about
from socketassist.formats.tables import Row, column_name, read_table

OTHER_NAMES = {"circumference": "girth", "a_p": "ap", "m_l": "ml"}


def load_tape(path: StrPath) -> Tape:
    """Read a CSV file of tape measurements, for `fit_limb(..., tape=)`.

    The measures are `girth`, `ap` and `ml` at `below_mm` under the datum, and `length`. A row whose `mm` is
    empty is a line of the form that wasn't filled in, and is passed over.
    """
    rows = read_table(path, ("measure", "below_mm", "mm"))
    with about(path):
        for row in rows:
            misplaced = column_name(row.text("measure")) == "length" or "mm" not in row.cells
            if misplaced and row.number("mm") is None and row.number("below_mm"):
                raise row.error(
                    "below_mm", "has no reading beside it. If it is the reading, put it under 'mm'."
                )
        return Tape(tuple(_reading(row, mm) for row in rows if (mm := row.number("mm")) is not None))


def _reading(row: Row, mm: float) -> TapeReading:
    name, below_mm = column_name(row.text("measure")), row.number("below_mm")
    try:
        return TapeReading(cast(TapeMeasure, OTHER_NAMES.get(name, name)), below_mm, mm)
    except InputError as error:
        raise InputError(f"line {row.line}: {error}", code=error.code, line=row.line) from None
