"""What the report says of the parts. It is worded from the settings, so a plugin's appear by themselves."""

import math
from collections.abc import Iterator
from typing import Any

from reportlab.platypus import Flowable, Spacer

from socketassist.case.manufacture import Manufacture
from socketassist.fabrication.adapters import TAKES_UP
from socketassist.fabrication.parts import THICKEST_WALL, THINNEST_WALL, Dimension, Shell
from socketassist.fabrication.setting import Setting
from socketassist.fabrication.specification import Specification
from socketassist.output.as_made import adapter_line, pylon_line, wall_line
from socketassist.output.pdf import tables
from socketassist.output.pdf.document import WIDTH
from socketassist.output.pdf.text import SMALL, heading, paragraph

ALWAYS_SHOWN = ("flexion_deg", "adduction_deg")  # on the first page, with those that were chosen
MEASURED = ("wall_mm", "light_wall_mm", "fitting")  # the first page has what was built instead
SAME_FIGURE = 1.0  # in mm or degrees
NO_STRENGTH = "No claim of strength is made: there is no standard for sockets alone. Test what you print."
AOP_UNTRIED = (
    "The direction of an AOP file's spokes hasn't been tried on a carver: check your first mould's side."
)


def summary(built: Manufacture) -> Iterator[str]:
    """A few lines for the first page."""
    if not (shell := built.shell):
        yield "No shell could be made, so there is nothing to print."
        return
    settings = shell.specification.settings
    transfer = shell.specification.transfer
    always = (*ALWAYS_SHOWN, *(key for key in TAKES_UP if transfer and transfer.settings[key]))
    shown = (s for s in settings if s.value is not None or s.key in always or _departs(s, shell))
    chosen = (f"{s.label}: {_as_built(s, shell)}" for s in shown if s.key not in MEASURED)
    yield "; ".join([wall_line(shell), *chosen]) + "."
    yield f"{shell.specification.fitting.title}. {adapter_line(shell)} {pylon_line(shell)}".strip()
    yield "; ".join(f"{part.label}: {part.mass_g:.0f} g" for part in shell.parts) + ", printed solid."
    if strength := built.strength:
        yield f"Estimated safety factor: {strength.worst.shown}, which {strength.verdict}."
    yield from built.not_made


def details(built: Manufacture) -> Iterator[Flowable]:
    """Every part, dimension and setting."""
    yield from heading("Parts and settings", 170)
    rows = [(f"No {name}", reason) for name, reason in built.failures.items()]
    if shell := built.shell:
        rows += [
            (
                f"{part.label} ({part.name}.stl)",
                "{:.0f} by {:.0f} by {:.0f} mm".format(*part.size_mm)
                + f", {part.material}, {part.mass_g:.0f} g if solid",
            )
            for part in shell.parts
        ]
        rows += [
            (d.label, f"{d.shown}. {d.about}")
            for d in shell.dimensions
            if d.key not in (THINNEST_WALL, THICKEST_WALL)
        ]
        rows += [
            (
                "Wall as built",
                wall_line(shell).partition(": ")[2] + ". The socket's end and its brim are thicker.",
            ),
            (
                "Build height",
                f"{shell.build_height_mm:.0f} mm from the adapter's face to the socket's inside",
            ),
            ("Overhang", f"{shell.overhang_mm2 / 100:.0f} cm² may need support in printing"),
            ("Undercut", f"{shell.undercut_mm:.0f} mm narrower than the limb that has to pass it"),
        ]
        groups: dict[str, list[str]] = {}
        for setting in shell.specification.settings:
            if value := _as_built(setting, shell):
                basis = "" if setting.value is not None else "*" * (setting.basis != "assumed")
                groups.setdefault(setting.group, []).append(f"{setting.label}: {value}{basis}")
        rows += [(group, "; ".join(lines)) for group, lines in groups.items()]
    yield from (tables.table((), rows, (0.27, 0.73), WIDTH), Spacer(0, 3))
    yield paragraph(
        "A setting that wasn't chosen has its usual value, which is assumed, or derived where it has a star. "
        f"{NO_STRENGTH} {AOP_UNTRIED * bool(built.aop)}",
        SMALL,
    )


def _departs(setting: Setting, shell: Shell) -> Dimension | None:
    """The shell's own figure for a setting, where it couldn't be built as asked."""
    asked = getattr(shell.specification, setting.key)
    own = next((each for each in shell.dimensions if each.key == setting.key), None)
    if own is None or asked is None:
        return None
    apart = math.remainder(own.value - asked, 360) if own.unit == "degrees" else own.value - asked
    return own if abs(apart) >= SAME_FIGURE else None


def _as_built(setting: Setting, shell: Shell) -> str:
    value, built = _value(setting, shell.specification), _departs(setting, shell)
    return f"{built.shown} as built, instead of {value}" if built else value


def _value(setting: Setting, specification: Specification) -> str:
    value: Any = getattr(specification, setting.key)
    text = setting.format(round(value, 2) if isinstance(value, float) else value)
    text = setting.words(text)
    unit = "°" if setting.unit == "degrees" else f" {setting.unit}".rstrip()
    return text and tables.shortened(text) + unit
