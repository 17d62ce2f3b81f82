"""Sentences about what is made, which the report, the command and the front ends share."""

from collections.abc import Iterator

import numpy as np

from socketassist.core.display_units import DisplayUnits
from socketassist.core.edits import MEASURE_LABELS, Edits
from socketassist.core.evidence import Figure
from socketassist.design.edit_words import described
from socketassist.design.proposal import Design
from socketassist.fabrication.adapters import Adapters
from socketassist.fabrication.height import PYLON_CHANGE
from socketassist.fabrication.parts import Shell
from socketassist.fabrication.settings import CHECK
from socketassist.fabrication.specification import Specification
from socketassist.socket.measurement import Review
from socketassist.strength.result import Strength

ADAPTER_MM = Figure(5.0, "assumed", "a plain pyramid adapter has no slide, and takes up about this much")
SAME_DEPTH_MM, SAME_GIRTH_MM = 0.05, 0.5  # each is lost in rounding
SAME_VOLUME_PERCENT = 0.25  # half of its control's step


def edit_lines(design: Design, units: DisplayUnits) -> Iterator[str]:
    """Each edit in words. A typed figure that the mould doesn't have gives way to the one that it has."""
    edits = design.edits
    zones, volume = design.template.zones, edits.volume_percent
    made_percent = (design.control("volume").measured or 0) if volume else 0
    is_as_set = abs(made_percent - volume) < SAME_VOLUME_PERCENT
    plain = edits.but(depths={}, girths={}, brim_sizes={}, volume_percent=volume if is_as_set else 0)
    shapes = design.controls if edits.patches or edits.outlines else ()
    yield from described(plain, zones, {control.key: control.measured for control in shapes})
    if volume and not is_as_set:
        yield f"Volume from the proposal: {made_percent:+z.1f} % as made."
    for control in (design.control(f"brim.{name}") for name in edits.brim_sizes):
        unit = control.unit.replace("deg", "degrees")
        yield f"{control.label} edited, and {control.measured:z.0f} {unit} as made."
    for name, asked in edits.depths.items():
        if abs(design.zones[name] - asked) < SAME_DEPTH_MM:
            yield from described(Edits(depths={name: asked}), zones)
        else:
            yield f"{zones[name].label}: depth edited, and {design.zones[name]:z.1f} mm as made."
    for key, asked in edits.girths.items():
        made, (measure, below) = design.control(key).measured or asked, key.split("_")
        level = f"{units.text(abs(float(below)))} {'up' if below.startswith('-') else 'down'} the limb"
        if abs(made - asked) < SAME_GIRTH_MM:
            yield f"{MEASURE_LABELS[measure]} {level}: set to {units.text(asked)}."
        else:
            yield f"{MEASURE_LABELS[measure]} {level}: edited, and {units.text(made)} as made."


def girths_above_brim(review: Review, units: DisplayUnits) -> str:
    """A sentence on the levels at which the mould runs on past the socket, if there are any."""
    if not any(row.below_mm < review.brim_below_mm for row in review.girths):
        return ""
    return (
        f"The trimline reaches down to {units.text(review.brim_below_mm)}. Above that, a level goes round "
        "parts of the mould that the socket doesn't have."
    )


def wall_line(shell: Shell) -> str:
    """The wall's thickness, from its thinnest to its thickest."""
    span = " to ".join(dict.fromkeys(f"{mm:.1f}" for mm in shell.wall_range_mm))
    hollow = shell.least_wall_mm < shell.wall_range_mm[0] - SAME_DEPTH_MM
    return f"Wall: {span} mm" + f", and {shell.least_wall_mm:.1f} mm beyond the socket's end" * hollow


def strength_line(strength: Strength, units: DisplayUnits) -> str:
    """The verdict, both safety factors and the weakest place."""
    return (
        f"At {units.text(strength.weight_kg, 'kg')} it {strength.verdict}: the safety factor is "
        f"{strength.weakest.shown} under one overload, and {strength.fatigue.shown} in fatigue. "
        f"It is weakest at {strength.worst.place}."
    )


def stage_line(specification: Specification) -> str:
    """What kind of socket it is."""
    return (
        "Check socket: for trying on under supervision"
        if specification.stage == CHECK
        else "Definitive socket"
    )


def pylon_line(shell: Shell) -> str:
    """The change of length that a fitting, or another base, leaves for the pylon, if there is any."""
    if not ((transfer := shell.specification.transfer) and (mm := round(shell.dimension(PYLON_CHANGE)))):
        return ""
    return (
        f"Make the pylon {abs(mm)} mm {'longer' if mm > 0 else 'shorter'} than version {transfer.version}'s "
        "was before its fitting."
    )


def _plumb_mm(shell: Shell) -> tuple[float, float]:
    return shell.dimension("plumb_anterior_mm"), shell.dimension("plumb_lateral_mm")


def offset_adapter_mm(shell: Shell) -> float:
    """How far a slide or an offset adapter must reach; 0 where none is known to be needed."""
    if shell.specification.transfer:
        return next((flag.value or 0 for flag in shell.flags if flag.code == "slide_not_built_in"), 0)
    off = float(np.hypot(*_plumb_mm(shell)))
    return off * (off > ADAPTER_MM.value)


def adapter_line(shell: Shell) -> str:
    """What it takes to bring the pylon under the plumb line; nothing where a plain adapter will do."""
    forward, lateral = _plumb_mm(shell)
    off = float(np.hypot(forward, lateral))
    if transfer := shell.specification.transfer:  # the patient's walk has overruled the plumb line
        if left_mm := offset_adapter_mm(shell):
            return (
                f"The alignment of version {transfer.version}'s fitting is built in, except for a slide of "
                f"{left_mm:.0f} mm, which needs an adapter."
            )
        turn = Adapters(toe_out_deg=transfer.adapters.toe_out_deg)
        slid = transfer.adapters.foot_forward_mm or transfer.adapters.foot_lateral_mm
        return (
            f"The alignment of version {transfer.version}'s fitting is built in: start with neutral adapters."
            + f" That includes its {turn.described()}." * (not turn.are_neutral)
            + " Any earlier slide is built in too. If an offset adapter was still used, use the same one."
            * (off > ADAPTER_MM.value and not slid)
        )
    if off <= ADAPTER_MM.value:
        return ""
    ways = [
        f"{abs(mm):.0f} mm {more if mm > 0 else less}"
        for mm, more, less in ((forward, "in front of", "behind"), (lateral, "lateral to", "medial to"))
        if abs(mm) >= 0.5
    ]
    return (
        f"The plumb line falls {' and '.join(ways)} the adapter. To bring the pylon under it, use a "
        f"slide or offset adapter that reaches {off:.0f} mm."
    )
