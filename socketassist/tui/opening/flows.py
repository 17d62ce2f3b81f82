"""Each job of the start screen, as the questions that it asks and the screen that it ends in."""

from pathlib import Path
from typing import Any

import socketassist as sa
from socketassist.core.progress import Progress
from socketassist.formats.meshes import SCAN_SUFFIXES
from socketassist.socket.layout import check_liner
from socketassist.tui.editing.history import History
from socketassist.tui.editing.workspace import Workspace
from socketassist.tui.opening.fitting import UNITS, ask_and_fit, limb_fields
from socketassist.tui.reviewing.screens import LATER, SOCKETS, compare_with, review_on
from socketassist.tui.widgets.dialogs import Ask, Field, Form
from socketassist.tui.widgets.page import Page
from socketassist.tui.widgets.picker import Picker
from socketassist.workbench import recovery as store

SUFFIXES = (*SCAN_SUFFIXES, store.SUFFIX)
LINER = Field("liner", "Liner, mm", "number", hint="only if it isn't in the scan")
SCAN = Field("scan", "Scan of the limb", "file", needed=True)


async def open_file(page: Page, path: Path | None) -> None:
    path = path or await page.ask(Picker("Open a scan or a case", SUFFIXES))
    if path and path.suffix.lower() == store.SUFFIX:
        if case := await page.run_job("Opening the case", lambda progress: sa.load_case(path)):
            store.remember(path)
            page.app.push_screen(Workspace(History(case, path=path, saved=case)))
    elif path:
        await _design(page, path)


async def _design(page: Page, path: Path) -> None:
    fields = [
        *limb_fields(),
        LINER,
        Field("height", "Height, cm", "number", hint="optional"),
        Field("age", "Age, years", "number", hint="optional"),
        Field("sex", "Sex", "choice", None, ("female", "male")),
        UNITS,
        Field("model", "Shape model", hint="builtin"),
        Field("library", "Clinic's library", "file", hint="optional"),
    ]

    def check(values: dict[str, Any]) -> None:
        check_liner(values["liner"] or 0)
        if values["library"]:
            sa.Library(values["library"])

    if fitted := await ask_and_fit(page, "New socket", fields, path, check):
        library, liner = fitted.values["library"], fitted.values["liner"] or 0

        def propose(progress: Progress) -> sa.Design:
            return sa.propose_socket(fitted.limb, liner_mm=liner, library=library and sa.Library(library))

        if design := await page.run_job("Proposing a socket", propose):
            page.app.push_screen(Workspace(History(sa.Case(design), fitted.scan, library=library), path))


async def recover(page: Page, path: Path) -> None:
    if not (spare := store.RecoveryFile(path)).hold():
        page.tell("Another window has recovered it.")
    elif case := await page.run_job("Recovering", lambda progress: sa.load_case(path)):
        page.app.push_screen(Workspace(History(case, spare=spare)))
    elif (
        await page.ask(Ask("Discard it?", "The unsaved work wasn't opened.", keep="Keep", discard="Discard"))
        == "discard"
    ):
        spare.drop()
    else:
        spare.release()


async def demo(page: Page, path: None) -> None:
    levels = list(sa.levels())
    if not (
        values := await page.ask(
            Form(
                "Synthetic demo patient",
                [Field("level", "Level", "choice", levels[0], levels)],
                verb="Continue",
            )
        )
    ):
        return

    def job(progress: Progress) -> History:
        scan, patient = sa.synthetic_scan(values["level"]), sa.Patient("Synthetic demo patient")
        case = sa.Case(
            sa.propose_socket(sa.fit_limb(scan, values["level"], patient=patient, progress=progress))
        )
        return History(case, scan, saved=case)  # nothing is lost by leaving it untouched

    if history := await page.run_job("Generating and fitting a limb", job):
        page.app.push_screen(Workspace(history))


async def review(page: Page, path: None) -> None:
    if fitted := await ask_and_fit(
        page, "Review an existing socket", [SCAN, *SOCKETS, *limb_fields(), LINER, UNITS]
    ):
        await review_on(page, fitted.limb, fitted.values, None, fitted.values["liner"] or 0)


async def compare(page: Page, path: None) -> None:
    fields = [Field("scan", "Earlier scan", "file", needed=True), LATER, *limb_fields(), UNITS]
    if fitted := await ask_and_fit(page, "Compare two scans", fields):
        await compare_with(page, fitted.limb, fitted.values)


JOBS = {"open": open_file, "recover": recover, "demo": demo, "review": review, "compare": compare}
