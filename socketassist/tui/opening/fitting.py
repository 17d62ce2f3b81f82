"""From a file to a fitted limb: the short form, and marking landmarks where the scan needs them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import socketassist as sa
from socketassist.tui.opening.marking import Marking
from socketassist.tui.widgets.dialogs import Field, Form, sentence, with_values
from socketassist.tui.widgets.page import Page

AUTOMATIC = "automatic"
UNITS = Field("units", "Units", "choice", AUTOMATIC, (AUTOMATIC, "mm", "cm", "m", "in"))


@dataclass(frozen=True)
class Fitted:
    limb: sa.Limb
    scan: sa.Scan
    values: dict[str, Any]


def limb_fields(side: str | None = None) -> list[Field]:
    levels = list(sa.levels())
    return [
        Field("level", "Level", "choice", levels[0] if len(levels) == 1 else None, levels, needed=True),
        Field("side", "Side", "choice", side, ("left", "right"), needed=True),
        Field("patient", "Patient", hint="optional: a name or a number"),
    ]


def patient_of(values: dict[str, Any]) -> sa.Patient:
    return sa.Patient(values.get("patient", ""), values.get("height"), values.get("age"), values.get("sex"))


async def ask_and_fit(
    page: Page,
    heading: str,
    fields: Sequence[Field],
    path: Path | None = None,
    check: Callable[[dict[str, Any]], object] = dict,
) -> Fitted | None:
    """Ask until the scan fits, or the user gives up. With no `path`, the form has it as `scan`."""

    def checked(values: dict[str, Any]) -> dict[str, Any]:
        patient_of(values)
        check(values)
        return values

    values: dict[str, Any] | None = {}
    error = ""
    while values := await page.ask(
        Form(
            heading,
            with_values(fields, values or {}),
            checked,
            verb="Continue",
            text=path.name if path else "",
            error=error,
        )
    ):
        outcome = await fit_file(page, path or values["scan"], values)
        if isinstance(outcome, Fitted):
            return outcome
        error = "" if isinstance(outcome, sa.Cancelled) else sentence(outcome)
    return None


async def fit_file(page: Page, path: Path, values: dict[str, Any]) -> Fitted | Exception:
    units = None if values.get("units", AUTOMATIC) == AUTOMATIC else values["units"]
    scan = await page.attempt("Reading the scan", lambda progress: sa.load_scan(path, units))
    if isinstance(scan, Exception):
        return scan
    fit = partial(
        sa.fit_limb,
        scan,
        values["level"],
        values["side"],
        patient=patient_of(values),
        model=values.get("model") or "builtin",
    )
    limb = await page.attempt("Finding the anatomy", lambda progress: fit(progress=progress))
    if isinstance(limb, sa.LandmarksNeededError):
        level = sa.levels()[values["level"]]
        limb = await page.ask(Marking(scan, level, fit, refusal=limb)) or sa.Cancelled()
    return limb if isinstance(limb, Exception) else Fitted(limb, scan, values)
