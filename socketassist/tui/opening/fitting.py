"""From a form to a fitted limb, by way of marks or a tape where the scan needs them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import socketassist as sa
from socketassist.core.scan import MM_PER_UNIT
from socketassist.tui.opening.marking import Marking
from socketassist.tui.opening.tape import tape_form
from socketassist.tui.widgets.dialogs import sentence
from socketassist.tui.widgets.form import Field, Form, Values, with_values
from socketassist.tui.widgets.page import Page
from socketassist.workbench.intake import Intake

AUTOMATIC = "automatic"
UNITS = Field("units", "Units", "choice", AUTOMATIC, (AUTOMATIC, *MM_PER_UNIT))
TAPE = Field("tape", "Tape file", "file", hint="optional: or type it in later")


@dataclass(frozen=True)
class Fitted:
    """A limb, with what it was fitted from and what was typed in its form."""

    limb: sa.Limb
    intake: Intake
    values: Values


def limb_fields() -> list[Field]:
    """The level starts at the first. The side has no default."""
    levels = list(sa.levels())
    return [
        Field("level", "Level", "choice", levels[0], levels, needed=True),
        Field("side", "Side", "choice", None, ("left", "right"), needed=True),
    ]


def patient_fields(patient: sa.Patient | None = None) -> list[Field]:
    """Named as `Patient`'s fields are. The first is the name."""
    fields = [
        Field("name", "Patient", hint="optional: a name or a number"),
        Field("weight_kg", "Weight, kg", "number", hint="optional: for the load estimate"),
        Field("height_cm", "Height, cm", "number", hint="optional"),
        Field("age_years", "Age, years", "number", hint="optional"),
        Field("sex", "Sex", "choice", None, ("female", "male")),
    ]
    return with_values(fields, vars(patient) if patient else {})


def patient_of(values: Values) -> sa.Patient:
    """From whichever of `patient_fields` a form has."""
    return sa.Patient(
        **{field.name: values[field.name] for field in patient_fields() if field.name in values}
    )


def read_scan(path: Path, values: Values) -> sa.Scan:
    """In the units of the form's `UNITS`."""
    return sa.load_scan(path, None if values["units"] == AUTOMATIC else values["units"])


def intake_of(path: Path, values: Values) -> Intake:
    """Read a scan, and put with it whatever its form has."""
    return Intake(
        read_scan(path, values),
        values["level"],
        values["side"],
        patient_of(values),
        tape=values.get("tape") and sa.load_tape(values["tape"]),
        model=values.get("model") or "builtin",
        liner_mm=values.get("liner_mm") or 0,
        library=values.get("library"),
        source=path,
    )


async def ask_and_fit(
    page: Page, heading: str, fields: Sequence[Field], read: Callable[[Values], Intake], text: str = ""
) -> Fitted | None:
    """Ask until the scan that `read` gives is fitted, or the user gives up. The form keeps what was typed."""
    error = None
    while values := await page.ask(Form(heading, fields, verb="Continue", text=text, error=error)):
        intake = await page.attempt("Reading the scan", lambda progress, values=values: read(values))  # type: ignore[misc]
        outcome = intake if isinstance(intake, Exception) else await fit(page, intake)
        if not isinstance(outcome, Exception):
            return Fitted(*outcome, values)
        fields, error = with_values(fields, values), None if isinstance(outcome, sa.Cancelled) else outcome
    return None


async def fit(page: Page, intake: Intake) -> tuple[sa.Limb, Intake] | Exception:
    """The limb, and the intake with any marks or tape that it took. Or else the error."""
    outcome, level = await page.attempt("Finding the anatomy", intake.fit), sa.levels()[intake.level]
    if isinstance(outcome, sa.LandmarksNeededError):
        return await page.ask(Marking.after_refusal(intake, outcome)) or sa.Cancelled()
    if isinstance(outcome, sa.SocketAssistError) and outcome.argument == "tape":
        typed = await page.ask(tape_form(level, intake.tape, why=sentence(outcome)))
        return await fit(page, replace(intake, **typed)) if typed else outcome
    return outcome if isinstance(outcome, Exception) else (outcome, intake)
