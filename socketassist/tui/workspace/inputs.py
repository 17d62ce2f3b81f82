"""Correcting what a design starts from: the patient, the limb, the style and the tape."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import socketassist as sa
from socketassist.forms.form import Field, Form, Texts
from socketassist.forms.intake import limb_form, patient_form, patient_from, style_form
from socketassist.forms.tape import form_for
from socketassist.tui.opening.fitting import pick_scan, tape_screen
from socketassist.tui.opening.marking import Marking
from socketassist.tui.widgets.dialogs import sentence
from socketassist.tui.widgets.form import FormScreen
from socketassist.tui.widgets.page import Page
from socketassist.workbench.workbench import Workbench


def for_open_version(bench: Workbench, act: Callable[..., Any]) -> Callable[..., Any]:
    """`act`, which is refused if the 3D workspace has opened another version since it was asked about."""
    number = bench.case.number

    def checked(*arguments: Any, **named: Any) -> Any:
        if bench.case.number != number:
            raise sa.InputError(
                f"this was for version {number}, and version {bench.case.number} is open now."
            )
        return act(*arguments, **named)

    return checked


class Corrections:
    """The screens that correct the inputs of the version that is open now."""

    def __init__(self, page: Page, bench: Workbench) -> None:
        self.page, self.bench, self.design = page, bench, bench.design
        self._correct = for_open_version(bench, bench.correct)

    async def make(self, **inputs: Any) -> bool:
        """Where the design was learned from a library that is gone, the user may go on without it."""
        try:
            await self.page.run_job(
                "Designing again", lambda step: self._correct(step, **inputs), writes=True
            )
        except sa.SocketAssistError as error:
            if error.code != "needs_library":
                raise
            await self.page.confirm("Go on without the library?", sentence(error), "Go on")
            await self.make(**inputs, library=None)
        return True

    def patient(self, focus: str = "") -> FormScreen:
        form = patient_form(self.bench.case.patient)

        def submit(texts: Texts) -> Any:
            changed = {name: texts[name] for name in form.changes(texts)}
            return self.make(patient=patient_from(changed, self.bench.case.patient))

        return FormScreen(form, submit, focus=focus)

    def limb(self) -> FormScreen:
        form = limb_form(self.design)

        async def replace_scan(texts: Texts) -> bool:
            scan = await pick_scan(self.page, "Choose the scan that should have been given")
            return await self.make(**form.changes(texts), scan=scan)

        others = {"Replace the scan": replace_scan}
        return FormScreen(form, lambda texts: self.make(**form.changes(texts)), others=others)

    def style(self) -> FormScreen:
        form = style_form(self.design)
        if self.design.as_is:  # a copy has no style
            form = replace(form, about="", fields=tuple(f for f in form.fields if f.name != "template"))
        form = replace(form, about=f"{form.about}\nInterface: {self.design.interface_words}".strip())
        return FormScreen(form, lambda texts: self.make(**form.changes(texts)))

    def tape(self) -> FormScreen:
        limb = self.design.limb
        removable = bool(limb.tape) and not limb.from_measures
        return tape_screen(self.page, form_for(limb), lambda tape: self.make(tape=tape), limb.tape, removable)

    def landmarks(self) -> Marking:
        bench, limb = self.bench, self.design.limb
        return Marking(
            bench.scan,
            limb.level,
            bench.marks,
            lambda marks: self.make(landmarks=marks),
            limb,
            confirm=lambda confirmed: self.make(confirmed=confirmed),
        )

    def note(self) -> FormScreen:
        def submit(texts: Texts) -> None:
            self.bench.apply(lambda case: case.with_note(texts["note"].strip()))

        field = Field("note", "Note", "note", about="The report prints it. Ctrl+J starts a new line.")
        form = Form("Note for the report", (field,), {"note": self.bench.case.note})
        return FormScreen(form, for_open_version(self.bench, submit))
