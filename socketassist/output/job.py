"""What a fabricator is told. Every line is built here, and none from the patient's name or notes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from socketassist.case.manufacture import Manufacture
from socketassist.fabrication.arrival import ArrivalCheck, arrival_checks
from socketassist.fabrication.bases import WASHER_CLEARANCE_MM
from socketassist.fabrication.hardware import DistalFitting, Hardware, built_in, load_hardware
from socketassist.fabrication.height import FITTING_TO_FLOOR, PYLON_CHANGE
from socketassist.fabrication.parts import Shell
from socketassist.fabrication.settings import CHECK
from socketassist.output.anonymity import identifies
from socketassist.output.as_made import adapter_line, offset_adapter_mm, stage_line, wall_line

RATING_STEP_KG = 10  # a component's rating is all that the fabricator needs of the weight
WITHHELD = "as agreed with the clinic (its title is left out)"
PLACES = {
    "inner_socket": "The inner socket must slide fully into the frame.",
    "distal_pad": "The distal pad lies in the socket's end.",
}
Row = tuple[str, str]


@dataclass(frozen=True)
class Job:
    """The content of a work order."""

    code: str
    stage: str
    shell: Shell
    instructions: tuple[Row, ...]
    checks: tuple[ArrivalCheck, ...]

    @classmethod
    def of(cls, built: Manufacture, shell: Shell) -> "Job":
        rows = [*_socket(built, shell), *_printing(built, shell), *_assembly(built, shell)]
        rows = [(label, text) for label, text in rows if text]
        return cls(built.case.code, built.case.stage, shell, tuple(rows), tuple(arrival_checks(shell)))


def _typed(text: str, hardware: Hardware, built: Manufacture) -> str:
    """Words from a hardware's file, unless that is the user's own and they tell whose socket this is."""
    kind = type(hardware)
    is_ours = any(hardware == load_hardware(kind, name) for name in built_in(kind))
    return text if is_ours or not identifies(text, built.case) else WITHHELD


def _socket(built: Manufacture, shell: Shell) -> Iterator[Row]:
    case, made = built.case, shell.specification
    limb = case.design.limb
    yield "Socket", f"{stage_line(made)}. {limb.side.capitalize()} {limb.level.name}, version {case.number}."
    if made.marks and not any(flag.code == "not_marked" for flag in shell.flags):
        yield "Marks", f"The job's code is raised on the outside{', under CHECK' * (made.stage == CHECK)}."
    else:
        words = ["CHECK"] * (made.stage == CHECK) + [limb.side.upper(), case.code]
        yield "Marks", f"Write on the outside, in permanent ink: {' '.join(words)}."


def _printing(built: Manufacture, shell: Shell) -> Iterator[Row]:
    made = shell.specification
    material, strength = made.material, built.strength
    soft = " A flexible part needs a skin-safe elastomer." * any(p.material != "rigid" for p in shell.parts)
    yield "Material", f"{_typed(material.title, material, built)}. Don't use another without asking.{soft}"
    yield "Orientation", "As in the files: upright, in millimetres. Don't tilt, scale, mirror or repair them."
    lines = [_typed(line, material, built) for line in material.printing.lines] or ["Print it solid."]
    if material.process == "filament":
        lines += [f"About {shell.overhang_mm2 / 100:.0f} cm² overhang, and may need supports."] * (
            shell.overhang_mm2 >= 100
        )
        lines += ["Hold it to the bed with a brim: it would topple."] * any(
            f.code == "topples" for f in shell.flags
        )
    yield "Printing", " ".join(lines)
    yield (
        "Finishing",
        f"{wall_line(shell)}. Smooth the brim and any marks of supports, but don't thin the wall.",
    )
    if strength:
        factors = f"{strength.weakest.shown} under one overload, and {strength.fatigue.shown} in fatigue"
        failed = "" if strength.passes else "IT FAILS ITS ESTIMATE, which the clinic has acknowledged. "
        yield "Strength", f"{failed}Safety factor {factors}, only as ordered here. {strength.caveat}"


def _hardware(built: Manufacture, shell: Shell) -> Iterator[str]:
    made = shell.specification
    used = [(each.label, getattr(made, each.key)) for each in made.settings if each.hardware]
    yield from (f"{label}: {_typed(h.title, h, built)}." for label, h in used if h and h is not made.material)
    yield from _bolts(made.fitting)
    if made.fitting.opens:
        pin_mm = min(hole.diameter_mm for hole in made.fitting.holes if not hole.depth_mm)
        yield f"A lock, and its pin for the liner, which passes a hole of {pin_mm:g} mm."
    if valve := made.valve:
        yield (
            f"A one-way valve with its seal, for a bore of {valve.diameter_mm:g} mm and a seat "
            f"{valve.seat_diameter_mm:g} mm across."
        )
    if made.builder.bears_weight and (offset_mm := offset_adapter_mm(shell)):
        yield f"A slide or offset adapter that reaches {offset_mm:.0f} mm."
    if made.builder.bears_weight and (weight_kg := built.case.patient.weight_kg):
        rating_kg = RATING_STEP_KG * math.ceil(weight_kg / RATING_STEP_KG)
        yield f"Adapters, bolts and any lock must be rated for at least {rating_kg} kg."
    yield from made.builder.hardware(shell)


def _bolts(fitting: DistalFitting) -> Iterator[str]:
    if not ((nut := fitting.nut) and (holes := [hole for hole in fitting.holes if hole.nut])):
        return
    depths = [hole.depth_mm for hole in holes if hole.depth_mm]
    most = f", and at most {min(depths):g} mm" if depths else ""
    yield (
        f"{len(holes)} bolts for holes of {holes[0].diameter_mm:g} mm, and {len(holes)} nuts for slots "
        f"{nut.across_flats_mm:g} mm wide. A bolt must reach {nut.seat_mm + nut.slots[0][1]:.0f} mm into the "
        f"base{most}."
    )
    if nut.washer_mm:
        across, thick = (mm - WASHER_CLEARANCE_MM for mm in nut.slots[1])
        yield f"Each nut needs a steel washer under it, {across:g} mm across and at most {thick:g} mm thick."


def _assembly(built: Manufacture, shell: Shell) -> Iterator[Row]:
    made = shell.specification
    yield "Hardware", "\n".join(_hardware(built, shell))
    lines = ["Slide each nut into its slot from the side."] * any(hole.nut for hole in made.fitting.holes)
    lines += [PLACES[part.name] for part in shell.parts if part.name in PLACES]
    yield "Assembly", " ".join([*lines, *made.builder.assembly(shell)])
    if made.builder.bears_weight:
        lines = [adapter_line(shell) or "It is built into the base: start with neutral adapters."]
        lines += [
            f"{flag.message} {flag.advice}" for flag in shell.flags if flag.code == "slide_not_built_in"
        ]
        heights = (each for each in shell.dimensions if each.key in (FITTING_TO_FLOOR, PYLON_CHANGE))
        yield "Alignment", " ".join([*lines, *(f"{d.label}: {d.value:z.0f} mm. {d.about}" for d in heights)])
    yield "Left out", " ".join(built.not_made)
