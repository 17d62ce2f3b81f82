"""The forms for what a proposal starts from: the style, the suspension, the liner and the patient."""

from dataclasses import replace
from typing import Any

import socketassist as sa
from socketassist.tui.opening.fitting import patient_fields, patient_of
from socketassist.tui.widgets.form import Field, Form, Values
from socketassist.tui.widgets.page import Page
from socketassist.workbench.workbench import Workbench

NOTHING, RECOMMENDED = "nothing", "recommended"
BLEND_PERCENT = 30  # what the form starts with


def style_form(bench: Workbench) -> Form:
    """Proposes again with whatever is changed in it."""
    design = bench.design
    level, advice, now = design.limb.level.name, design.recommendation, design.template.name
    names = list(sa.template_files(level))
    fields = [
        Field("template", "Template", "choice", now, [*dict.fromkeys([*names, now]), RECOMMENDED]),
        Field("other", "Blended with", "choice", NOTHING, [NOTHING, *names]),
        Field("share", "Its share, %", "number", BLEND_PERCENT, needed=True),
        Field("file", "Or your own file", "file", hint="a TOML template"),
        Field("liner_mm", "Liner, mm", "number", design.liner_mm, needed=True),
        Field("as_is", "The scan as it is", "tick", design.as_is),
    ]
    if suspensions := list(sa.suspension_files(level)):
        choices = [*dict.fromkeys([*suspensions, *filter(None, [design.suspension])])]
        fields.insert(-2, Field("suspension", "Suspension", "choice", design.suspension, choices))

    def submit(values: Values) -> None:
        keys = ("liner_mm", "as_is", "suspension")
        choices: dict[str, Any] = {key: values[key] for key in keys if key in values}
        template = None if values["template"] == RECOMMENDED else values["template"]
        if values["file"]:
            choices["template"] = values["file"]
        elif values["other"] not in (NOTHING, first := template or advice.template):
            choices["template"] = {first: 100 - values["share"], values["other"]: values["share"]}
        elif template != now:
            choices["template"] = template
        if "template" in choices or any(getattr(design, key) != value for key, value in choices.items()):
            bench.propose_again(**choices)

    return Form("Style", fields, submit, text=f"Recommended: {advice.template}. " + " ".join(advice.reasons))


async def may_propose_again(page: Page, bench: Workbench) -> bool:
    """Ask for the library that the design was learned from, where the workbench needs it."""

    def submit(values: Values) -> bool:
        if values["library"]:
            sa.Library(values["library"])
        bench.library = values["library"]
        return True

    text = (
        "This design was learned from a clinic's library. Give the library to keep its way of doing things. "
        "Without it, the next proposal is the template's."
    )
    field = Field("library", "Clinic's library", "file", hint="empty for the template")
    form = Form("Which library?", [field], submit, text=text, verb="Continue")
    return not bench.needs_library or bool(await page.ask(form))


def patient_form(bench: Workbench) -> Form:
    """The patient's details, the weight first."""
    now = bench.design.limb.patient

    def submit(values: Values) -> None:
        if (details := patient_of(values)) != now:
            bench.apply(lambda case: case.with_patient(details))

    fields = sorted(patient_fields(now), key=lambda field: field.name != "weight_kg")
    return Form(
        "Patient",
        fields,
        submit,
        text="With a weight, the load is estimated. No socket changes, and an empty field keeps its value.",
    )


def note_form(bench: Workbench) -> Form:
    """The note that the report prints."""

    def submit(values: Values) -> None:
        bench.apply(lambda case: case if values["note"] == case.note else replace(case, note=values["note"]))

    patient, field = bench.design.limb.patient.name, Field("note", "Note", value=bench.case.note)
    return Form("Note for the report", [field], submit, text=f"Patient: {patient}" * bool(patient))
