"""Each job of the start screen, as the questions that it asks and the screen that it ends in."""

from pathlib import Path

import socketassist as sa
from socketassist.core.progress import Progress
from socketassist.formats.meshes import SCAN_SUFFIXES
from socketassist.socket.layout import check_liner
from socketassist.tui.opening.fitting import (
    TAPE,
    UNITS,
    ask_and_fit,
    fit,
    intake_of,
    limb_fields,
    patient_fields,
    read_scan,
)
from socketassist.tui.reviewing.screens import LATER, SOCKETS, review_on, show_change
from socketassist.tui.widgets.dialogs import Ask, sentence
from socketassist.tui.widgets.form import Field, Form, Values
from socketassist.tui.widgets.page import Page
from socketassist.tui.widgets.picker import Picker
from socketassist.tui.workspace.screen import Workspace
from socketassist.workbench import recovery
from socketassist.workbench.intake import Intake
from socketassist.workbench.workbench import Workbench

SUFFIXES = (*SCAN_SUFFIXES, recovery.SUFFIX)
LINER = Field("liner_mm", "Liner, mm", "number", hint="only if it isn't in the scan")


async def open_file(page: Page, path: Path | None) -> None:
    """A case, or a scan to design for. With no path, it is asked for."""
    path = path or await page.ask(Picker("Open a scan or a case", SUFFIXES))
    if path and path.suffix.lower() == recovery.SUFFIX:
        if bench := await page.run_job("Opening the case", lambda progress: Workbench.open(path)):
            page.app.push_screen(Workspace(bench))
    elif path:
        await _design(page, path)


async def _design(page: Page, path: Path) -> None:
    fields = [
        *limb_fields(),
        *patient_fields(),
        LINER,
        TAPE,
        UNITS,
        Field("model", "Shape model", hint="builtin"),
        Field("library", "Clinic's library", "file", hint="optional"),
    ]

    def read(values: Values) -> Intake:
        check_liner(values["liner_mm"] or 0)
        if values["library"]:
            sa.Library(values["library"])
        return intake_of(path, values)

    if not (fitted := await ask_and_fit(page, "New socket", fields, read, path.name)):
        return
    # The workbench comes only once the job can't be cancelled, as it starts a recovery file.
    if design := await page.run_job(
        "Proposing a socket", lambda progress: fitted.intake.propose(fitted.limb)
    ):
        page.app.push_screen(Workspace(Workbench(sa.Case(design), intake=fitted.intake), is_new=True))


async def recover(page: Page, path: Path) -> None:
    """Work that was left unsaved. If it can't be read, the user may discard it."""
    file = recovery.RecoveryFile(path)
    outcome = await page.attempt("Recovering", lambda progress: Workbench.recover(file), writes=True)
    if isinstance(outcome, Workbench):
        page.app.push_screen(Workspace(outcome))
    elif isinstance(outcome, sa.SocketAssistError) and outcome.code == "already_recovered":
        page.tell(outcome)
    elif await page.ask(Ask("Discard it?", sentence(outcome), keep="Keep", discard="Discard")) == "discard":
        file.drop()


async def demo(page: Page, path: None) -> None:
    """A synthetic patient."""
    if values := await page.ask(Form("Synthetic demo patient", limb_fields()[:1], verb="Continue")):

        def job(progress: Progress) -> Workbench:
            return Workbench.start(Intake.demo(values["level"]), progress)

        if bench := await page.run_job("Generating and fitting a limb", job):
            page.app.push_screen(Workspace(bench))


def _read(values: Values) -> Intake:
    return intake_of(values["scan"], values)


async def review(page: Page, path: None) -> None:
    """Sockets that were made elsewhere, on their limb."""
    scan = Field("scan", "Scan of the limb", "file", needed=True)
    fields = [scan, *SOCKETS, *limb_fields(), patient_fields()[0], LINER, UNITS]
    if fitted := await ask_and_fit(page, "Review an existing socket", fields, _read):
        await review_on(page, fitted.limb, fitted.values, None, fitted.intake.liner_mm)


async def compare(page: Page, path: None) -> None:
    """Two scans of one limb."""
    fields = [
        Field("scan", "Earlier scan", "file", needed=True),
        LATER,
        *limb_fields(),
        patient_fields()[0],
        UNITS,
    ]
    if not (earlier := await ask_and_fit(page, "Compare two scans", fields, _read)):
        return
    scan = await page.run_job(
        "Reading the scan", lambda _: read_scan(earlier.values["later"], earlier.values)
    )
    later = await fit(page, earlier.intake.for_later(scan)) if scan else sa.Cancelled()
    if not isinstance(later, Exception):
        await show_change(page, earlier.limb, later[0])
    elif not isinstance(later, sa.Cancelled):
        await page.ask(Ask("The later scan can't be used", sentence(later)))


JOBS = {"open": open_file, "recover": recover, "demo": demo, "review": review, "compare": compare}
