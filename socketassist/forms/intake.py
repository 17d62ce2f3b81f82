"""The forms for what a design starts from: the patient, the limb in its scan, and the style."""

from dataclasses import replace
from typing import Any

from socketassist.core import registry
from socketassist.core.display_units import DisplayUnits
from socketassist.core.interface import MAX_LINER_MM, MAX_PLY, WITHOUT_LINER, Interface
from socketassist.core.level import spoken
from socketassist.core.model_words import BUILTIN
from socketassist.core.patient import ACTIVITY_LABELS, FIRMNESS_LABELS, SKIN_LABELS, Patient
from socketassist.core.restating import restated
from socketassist.core.scan import MM_PER_UNIT, parse_side
from socketassist.design.proposal import Design
from socketassist.formats.liners import liner_files, load_liner
from socketassist.formats.models import installed_models
from socketassist.formats.templates import load_template, suspension_files, template_files
from socketassist.formats.user_settings import saved_units
from socketassist.forms.form import Field, Form, Texts
from socketassist.forms.tape import without_scan

YES_OR_NO = {"yes": "Yes", "no": "No"}


def parse_switch(text: str) -> bool:
    """Yes or no, in any of the words that a switch takes."""
    return bool(Field("answer", "Answer", "switch").read(text))


# fmt: off
PATIENT = Form("Patient", (
    Field("name", "Name", about="A name or a number, for the report.", option="patient"),
    Field("weight_kg", "Weight", "number", "kg", "With it, the load is estimated.", option="weight"),
    Field("height_cm", "Height", "number", "cm", "With the age and the sex, it sizes an adult's bones.",
          option="height"),
    Field("age_years", "Age", "number", "years", "A child's socket is gentler.", option="age"),
    Field("sex", "Sex", "choice", blank="not given", choices={"female": "Female", "male": "Male"},
          option="sex"),
    Field("skin", "Skin", "choice", blank="sound", choices=SKIN_LABELS, option="skin",
          about="Fragile or numb skin makes the advice and the load's limits more careful."),
    Field("tissue", "Tissue", "choice", blank="not given, so medium", choices=FIRMNESS_LABELS,
          option="tissue", about="How the flesh feels. Above the knee, a softer limb is reduced more."),
    Field("activity", "Activity", "choice", blank="not given, so moderate", choices=ACTIVITY_LABELS,
          option="activity", about="A leg's socket is made stronger for running, sport or heavy work."),
))
SIDE = Field("side", "Side", "choice", about="It has no default, but an AOP file or a case may state it.",
             choices={"left": "Left", "right": "Right"}, option="side", parse=parse_side)
UNITS = Field("units", "Units", "choice", about="The scan's. They are usually clear from the limb's size.",
              blank="automatic", choices={name: name for name in MM_PER_UNIT}, option="units")
INTERFACE = Field("interface", "Interface", "choice", blank="not stated, so bare skin", option="interface",
                  about="What is worn in the socket: skin, socks, or a liner by its name or its file.",
                  group="Interface", parse=str)
LINER = Field("liner_mm", "Liner", "number", "mm", "Another liner, by its thickness alone.", "none",
              limits=(0, MAX_LINER_MM), group="Interface", option="liner")
# These are choices, and not switches, because leaving one empty has a meaning of its own.
IN_SCAN = Field("liner_in_scan", "Liner is in the scan", "choice", blank="no", choices=YES_OR_NO,
                about="The limb was scanned over its liner, so no room is added for it.", group="Interface",
                option="liner-in-scan", parse=parse_switch)
SOCKS = Field("socks", "Socks", "number", "ply", "To make room for, on the skin or over the liner.",
              "none, or 3 if the interface is socks", limits=(0, MAX_PLY), whole=True, group="Interface",
              option="socks")
FOR_A_CHILD = tuple(
    Field(name, label, "choice", about=about, blank="by the patient's age", choices=YES_OR_NO,
          group="For a child", option=name.replace("_", "-"), parse=parse_switch)
    for name, label, about in (
        ("gentle_depths", "Gentle depths", "Shallower carves, and less tightening."),
        ("soft_end", "Soft end", "A soft pad under the limb's end."),
        ("growth_room", "Room to grow", "Socks to leave off, and an end pad to trim, as the limb grows."),
    )
)
AS_IS = Field("as_is", "Copy this socket", "switch", option="as-is",
              about="The scan is a mould, a shell or a worn socket: copy it, and apply no template.")
TEMPLATE = Field("template", "Style", "choice", about="A template, its file, or a blend such as a=0.7,b=0.3.",
                 blank="recommended", option="template", parse=str)
SUSPENSION = Field("suspension", "Suspension", "choice", about="What holds the socket on: a name or a file.",
                   blank="the style's own", option="suspension", parse=str)
# fmt: on


def patient_form(patient: Patient | None = None, units: DisplayUnits | None = None) -> Form:
    """Any of these can be left empty, or emptied later. With no `units`, they are the user's."""
    units = units or saved_units()
    form = replace(PATIENT, fields=tuple(each.in_units(units) for each in PATIENT.fields))
    return form.showing(vars(patient or Patient()))


def patient_from(texts: Texts, earlier: Patient | None = None, units: DisplayUnits | None = None) -> Patient:
    """The `earlier` details with what was typed. An empty field clears its detail."""
    changes = patient_form(earlier, units).changes(texts)
    if "name" in changes:
        changes["name"] = changes["name"] or ""
    return replace(earlier or Patient(), **changes)


def interface_fields(earlier: Interface | None = None) -> tuple[Field, ...]:
    """A liner that came from a file is among the choices, and choosing it needs no file."""
    own = {earlier.liner.name: earlier.liner} if earlier and earlier.liner else {}
    liners = {name: load_liner(name) for name in liner_files()} | own
    worn = replace(INTERFACE, choices=WITHOUT_LINER | {name: liner.label for name, liner in liners.items()})
    return replace(worn, parse=lambda text: own.get(text, text)) if own else worn, LINER, IN_SCAN, SOCKS


def _interface_values(interface: Interface) -> dict[str, Any]:
    return interface.inputs | {
        "interface": interface.liner.name if interface.liner else interface.interface,
        "liner_mm": interface.liner_mm or None,
        "liner_in_scan": interface.liner_in_scan or None,
    }


def limb_form(design: Design | None = None) -> Form:
    """For a new scan, or for correcting what a design's scan was said to be."""
    levels = {name: spoken(name).capitalize() for name in registry.levels()}
    level = Field("level", "Level", "choice", about="The level of amputation.", choices=levels, needed=True)
    level = replace(level, option="level", parse=lambda text: registry.get_level(text).name)
    models = {
        name: name
        for name in (*installed_models(), *([design.limb.model] if design else ()))
        if name != BUILTIN
    }
    model = Field("model", "Shape model", "choice", about="It gives the bones and the similar limbs.")
    model = replace(model, blank="built-in", choices=models, option="model", parse=str)
    form = Form(
        "Limb", (level, SIDE, UNITS, AS_IS, model, *interface_fields(design.interface if design else None))
    )
    if design is None:
        return form.showing({"as_is": False})
    limb = design.limb
    units = limb.scan.units if limb.scan.units_source == "given" else None
    chosen = {"level": limb.level.name, "side": limb.side, "units": units, "model": models.get(limb.model)}
    form = without_scan(form) if limb.from_measures else form
    return form.showing(chosen | _interface_values(design.interface) | {"as_is": design.as_is})


def style_form(design: Design) -> Form:
    """Its `changes` are arguments of `Case.correct`, as those of `limb_form` are."""
    level, choice, advice = design.limb.level.name, design.choice, design.recommendation
    styles = {name: load_template(level, name).title for name in template_files(level)}
    held = {name: spoken(name).capitalize() for name in suspension_files(level)}
    chosen: dict[str, Any] = {
        "template": choice.template and choice.template.name,
        "suspension": choice.suspension,
    }
    if choice.template:
        styles.setdefault(choice.template.name, choice.template.title)
    if choice.suspension:
        held.setdefault(choice.suspension, spoken(design.suspension or choice.suspension).capitalize())
    fields = (
        replace(TEMPLATE, choices=styles),
        *[replace(SUSPENSION, choices=held)] * bool(held),
        AS_IS,
        *interface_fields(design.interface),
        *FOR_A_CHILD * bool(design.limb.level.child_allowance),
    )
    about = " ".join([f"Recommended: {styles.get(advice.template, advice.template)}.", *advice.reasons])
    about = restated(about, saved_units())
    values = chosen | _interface_values(design.interface) | {"as_is": design.as_is}
    form = Form("Style", fields, about=about)
    return (without_scan(form) if design.limb.from_measures else form).showing(values)
