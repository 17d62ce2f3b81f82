"""Saving, exporting, and adding to the clinic's library."""

from pathlib import Path
from typing import Any

import socketassist as sa
from socketassist.case.manufacture import manufacture
from socketassist.core.progress import Progress
from socketassist.tui.widgets.dialogs import Ask
from socketassist.tui.widgets.form import Field, Form, Values
from socketassist.tui.widgets.page import Page
from socketassist.tui.workspace.flags import deal_with
from socketassist.workbench.workbench import Workbench


async def save(page: Page, bench: Workbench, *, anew: bool = False) -> bool:
    """Ask where, unless the case has its file. False if it wasn't saved."""
    path = bench.path
    if anew or path is None:
        field = Field("path", "Case file", "new file", bench.usual_path, needed=True)
        if not (values := await page.ask(Form("Save", [field], verb="Save"))):
            return False
        path = values["path"]
    if saved := await page.write("Saving", lambda progress, force: bench.save(path, force=force)):
        page.tell(f"Saved {saved.name}")
    return bool(saved)


async def export(page: Page, bench: Workbench) -> None:
    """Where alerts hold back the files for machines, offer to acknowledge them and export again."""
    try:
        form = _export_form(bench)
    except sa.SocketAssistError as error:
        return page.tell(error)
    if not (answer := await page.ask(form)):
        return
    (folder, letterhead), again = answer, False

    def job(progress: Progress, force: bool) -> dict[str, Any]:
        return bench.export(folder, force=force, letterhead=letterhead, progress=progress)

    while result := await page.write("Exporting", job, force=again):
        if not result["held_back_by"]:
            lines = [f"The files are in {folder}.", "Print each part's STL file, and sign report.pdf."]
            lines += [f"\n{name} was left out: {reason}" for name, reason in result["left_out"].items()]
            return await page.ask(Ask("Exported", "\n".join(lines)))
        if not (again := await _release(page, bench, folder, result)):
            return


def _export_form(bench: Workbench) -> Form:
    head = sa.Letterhead.saved()
    fields = [
        Field("folder", "Folder", "folder", bench.usual_folder, needed=True),
        Field("paper", "Paper", "choice", head.paper, ("a4", "letter")),
        Field("clinic", "Clinic's name", value=head.clinic, hint="optional"),
        Field("logo", "Clinic's logo", "file", head.logo, hint="optional: PNG or JPEG"),
    ]

    def submit(values: Values) -> tuple[Path, sa.Letterhead]:
        return values["folder"], sa.Letterhead(values["paper"], values["clinic"], values["logo"])

    text = f"Version {bench.case.number}, with the wall, the parts and the alignment of the Make tab."
    return Form("Export", fields, submit, verb="Export", text=text)


async def _release(page: Page, bench: Workbench, folder: Path, result: dict[str, Any]) -> bool:
    """Say what was held back, and why. True once the user has dealt with every alert."""
    held = [
        flag
        for flag in result["flags"]
        if flag["severity"] == "alert" and flag["code"] in result["held_back_by"]
    ]
    lines = [
        f"The report and the case are in {folder}.",
        f"Left out while an alert stands: {', '.join(result['left_out'])}.",
        *(f"\nAlert: {flag['message']}" for flag in held),
    ]
    question = Ask(
        "Held back by an alert", "\n".join(lines), leave="Leave them out", acknowledge="Acknowledge"
    )
    if await page.ask(question) != "acknowledge":
        return False
    if not (built := await page.run_job("Checking the shell", lambda progress: manufacture(bench.case))):
        return False
    for alert in built.open_alerts:
        if not await deal_with(page, bench, alert):
            return False
        if (
            bench.design is not built.case.design
        ):  # a remedy has changed the socket, which is to be seen first
            return False
    return True


async def add_to_library(page: Page, bench: Workbench) -> None:
    """Add the case, or bring its notes there up to date."""
    case = bench.case
    fields = [
        Field(
            "path", "Library file", "new file", bench.library or Path("clinic.library").resolve(), needed=True
        ),
        Field(
            "patient", "Patient's id", value=case.design.limb.patient.name, hint="to remove them by, later"
        ),
        Field("prosthetist", "Prosthetist", hint="optional"),
        Field("comfort", "Comfort, 0 to 10", "number", case.comfort, hint="optional"),
    ]
    text = "A file that doesn't exist yet is created."
    if not (values := await page.ask(Form("Add to the clinic's library", fields, verb="Add", text=text))):
        return
    path = values.pop("path")
    details = {key: value for key, value in values.items() if value not in (None, "")}

    def add(progress: Progress) -> object:
        library = sa.Library(path, create=True)
        return library.note(library.add(case, **details), **details)

    if await page.run_job("Adding the case", add, writes=True):
        page.tell(f"The case is in {path.name}")
