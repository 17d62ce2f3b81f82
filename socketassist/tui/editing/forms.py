"""The workspace's forms. Each gives the changed design or case, or keeps the library's message in view."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import socketassist as sa
from socketassist.core.edits import ZoneMove
from socketassist.fabrication.hardware import Fitting, built_in
from socketassist.geometry.arrays import Array
from socketassist.tui.widgets.dialogs import Field, Form

NONE = "nothing"
ANGLES = "0 is the front, 90 lateral, 180 the back, -90 medial"


def typed(design: sa.Design, control: sa.Control) -> Form:
    field = Field("value", f"New value, {control.unit}", "number", round(control.value, 2), needed=True)
    text = (
        f"{control.about}\nA positive depth is a carve, and a negative one a relief."
        if control.group in ("zones", "patches")
        else control.about
    )
    return Form("Change", [field], lambda values: design.set({control.key: values["value"]}), text=text)


def style(design: sa.Design, library: Path | None) -> Form:
    level, advice = design.limb.level.name, design.recommendation
    names = list(sa.template_files(level))
    fields = [
        Field(
            "template",
            "Template",
            "choice",
            design.template.name if design.template.name in names else advice.template,
            names,
        ),
        Field("other", "Blended with", "choice", NONE, [NONE, *names]),
        Field("share", "Its share, %", "number", 30, needed=True),
        Field("file", "Or your own file", "file", hint="a TOML template"),
        Field("liner", "Liner, mm", "number", design.liner_mm, needed=True),
    ]

    def submit(values: dict[str, Any]) -> sa.Design:
        blend = {values["template"]: 100 - values["share"], values["other"]: values["share"]}
        choice = values["file"] or (
            values["template"] if values["other"] in (NONE, values["template"]) else blend
        )
        return proposed_again(design, design.limb, choice, values["liner"], library)

    return Form("Style", fields, submit, text=f"Recommended: {advice.template}. " + " ".join(advice.reasons))


def learned_from() -> Form:
    def submit(values: dict[str, Any]) -> dict[str, Any]:
        if values["library"]:
            sa.Library(values["library"])
        return values

    text = (
        "This design was learned from a clinic's library. Give the library to keep its way of doing things. "
        "Without it, the next proposal is the template's."
    )
    field = Field("library", "Clinic's library", "file", hint="empty for the template")
    return Form("Which library?", [field], submit, text=text, verb="Continue")


def proposed_again(
    design: sa.Design, limb: sa.Limb, choice: Any, liner_mm: float, library: Path | None
) -> sa.Design:
    """With the design's edits, but for those to zones that the new template lacks."""
    new = sa.propose_socket(limb, choice, liner_mm=liner_mm, library=sa.Library(library) if library else None)
    return new.with_edits(design.edits.for_zones(new.template.zones))


def move(design: sa.Design, zone: str) -> Form:
    now = design.edits.moves.get(zone, ZoneMove())
    fields = [
        Field("up_mm", "Up, mm", "number", now.up_mm, needed=True),
        Field("around_mm", "Around, mm", "number", now.around_mm, needed=True),
        Field("width", "Width, %", "number", 100 * now.width, needed=True),
        Field("height", "Height, %", "number", 100 * now.height, needed=True),
    ]
    text = (
        f"{design.template.zones[zone].label}, from its usual place. Around runs from the front to the "
        "lateral side."
    )
    return Form(
        "Move or resize",
        fields,
        lambda v: design.move_zone(zone, **v | {"width": v["width"] / 100, "height": v["height"] / 100}),
        text=text,
    )


def patch(design: sa.Design, name: str | None, at: Array | None) -> Form:
    """For a new one `at` a place in the limb's frame, or for the one of this name."""
    layout = design.review.layout
    angle, height = (0.0, layout.datum_z - layout.length_mm / 2) if at is None else layout.skin.place_of(at)
    usual = {
        "depth_mm": -2,
        "angle_deg": round(np.degrees(angle)),
        "up_mm": round(height - layout.datum_z),
        "half_width_mm": 20,
        "half_height_mm": 20,
    }
    now = dict(design.edits.patches[name]) if name else usual
    fresh = next(text for n in range(1, 100) if (text := f"Patch {n}") not in design.edits.patches)
    labels = ("Depth, mm", "Angle, degrees", "Height, mm", "Half width, mm", "Half height, mm")
    fields = [
        Field(key, label, "number", now[key], needed=True) for key, label in zip(usual, labels, strict=True)
    ]

    def submit(values: dict[str, Any]) -> sa.Design:
        if values["name"] != name and values["name"] in design.edits.patches:
            raise sa.InputError("another patch has that name. Choose a new one.")
        return (design.remove_patch(name) if name else design).add_patch(**values)

    text = f"Negative is a relief. The place starts at the yellow mark: click the map to move that. {ANGLES}."
    return Form(
        "Carve or relief",
        [*fields, Field("name", "Name", value=name or fresh, needed=True)],
        submit,
        text=text,
    )


def acknowledge(case: sa.Case, flag: sa.Flag) -> Form:
    field = Field(
        "note", "Your note", value=case.acknowledged.get(flag.key), hint="it is printed in the report"
    )
    text = f"{flag.message} {flag.advice}\nEvidence, {flag.source}"
    return Form(
        "Acknowledge this flag",
        [field],
        lambda values: case.acknowledge(flag, values["note"]),
        text=text,
        verb="Acknowledge",
    )


def note(case: sa.Case) -> Form:
    patient = case.design.limb.patient.name
    text = f"Patient: {patient}" if patient else ""
    return Form(
        "Note for the report",
        [Field("note", "Note", value=case.note)],
        lambda values: replace(case, note=values["note"]),
        text=text,
    )


def export(case: sa.Case, folder: Path) -> Form:
    """Gives the folder, the letterhead, and the case with its fabrication settings."""
    now, making, head = case.fabrication, case.design.template.making, sa.Letterhead.saved()
    fittings, fitting = list(built_in(Fitting)), now.fitting or making.fitting
    numbers = {
        "wall_mm": ("Wall, mm", making.wall_mm),
        "flexion_deg": ("Flexion, degrees", making.flexion_deg),
        "contracture_deg": ("Contracture, degrees", 0),
        "adduction_deg": ("Adduction, degrees", making.adduction_deg),
        "anterior_mm": ("Fitting forward, mm", 0),
        "lateral_mm": ("Fitting lateral, mm", 0),
        "extension_mm": ("Extension, mm", 0),
    }
    own = fitting not in fittings
    fields = [
        Field("folder", "Folder", "folder", folder, needed=True),
        Field(
            "fitting",
            "Distal fitting",
            "choice",
            "your own" if own else fitting,
            fittings + ["your own"] * own,
        ),
        *(
            Field(key, label, "number", getattr(now, key), hint=f"{usual:g}")
            for key, (label, usual) in numbers.items()
        ),
        Field("valve", "Valve port", "tick", now.valve),
        Field("vents", "Vents", "tick", now.vents),
        Field("paper", "Paper", "choice", head.paper, ("a4", "letter")),
        Field("clinic", "Clinic's name", value=head.clinic, hint="optional"),
        Field("logo", "Clinic's logo", "file", head.logo, hint="optional: PNG or JPEG"),
    ]

    def submit(values: dict[str, Any]) -> tuple[Path, sa.Letterhead, sa.Case]:
        changes = {key: values[key] for key in numbers} | {
            "vents": values["vents"] or None,
            "valve": (now.valve or True) if values["valve"] else None,
        }
        if values["fitting"] not in (fitting, "your own"):
            changes["fitting"] = values["fitting"]
        made = now.changed(**changes)
        return (
            values["folder"],
            sa.Letterhead(values["paper"], values["clinic"], values["logo"]),
            case if made == now else replace(case, fabrication=made),
        )

    return Form("Export", fields, submit, verb="Export")


def library(case: sa.Case, path: Path | None) -> Form:
    fields = [
        Field("path", "Library file", "new file", path or Path("clinic.library").resolve(), needed=True),
        Field(
            "patient",
            "Patient's id",
            value=case.design.limb.patient.name,
            hint="so that they can be removed later",
        ),
        Field("prosthetist", "Prosthetist", hint="optional"),
        Field("comfort", "Comfort, 0 to 10", "number", hint="optional"),
    ]
    return Form(
        "Add to the clinic's library", fields, verb="Add", text="A file that doesn't exist yet is created."
    )
