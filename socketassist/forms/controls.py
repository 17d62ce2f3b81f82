"""The field in which one of a design's controls is typed."""

from dataclasses import replace

from socketassist.core.display_units import DisplayUnits
from socketassist.core.restating import restated
from socketassist.design.controls import Control
from socketassist.forms.form import Field


def in_units(control: Control, units: DisplayUnits) -> Control:
    """With a girth's or a width's words as the tape gives it. Its numbers stay in millimetres."""
    if control.group != "girths":
        return control
    return replace(control, label=restated(control.label, units), about=restated(control.about, units))


def control_field(control: Control, units: DisplayUnits) -> Field:
    """A girth or a width is typed as the tape gives it. Depths are always in millimetres."""
    label = "Depth" if control.group in ("zones", "patches") else "Value"
    field = Field("value", label, "number", control.unit, needed=True)
    return field.in_units(units) if control.group == "girths" else field
