"""Exporting a version's files, and sending a case out."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from socketassist.case.manufacture import Manufacture, manufacture
from socketassist.case.outdated_files import outdated_by_export
from socketassist.case.storage import SUFFIX
from socketassist.core.restating import MEASURED_FLAGS, restated
from socketassist.formats.user_settings import saved_units
from socketassist.formats.viewer import open_in_viewer
from socketassist.tui.widgets.dialogs import Ask
from socketassist.tui.widgets.page import Page
from socketassist.tui.widgets.picker import Picker
from socketassist.tui.workspace.flags import deal_with
from socketassist.tui.workspace.inputs import for_open_version
from socketassist.workbench.workbench import Workbench


async def send_out(page: Page, name: str, write: Callable[[Path], None]) -> None:
    """Write a copy of a case where the user picks. `name` is suggested for it."""
    if not (picked := await page.ask(Picker("Send out", [SUFFIX], f"{name}{SUFFIX}".replace(" ", "-")))):
        return
    path = picked if picked.suffix == SUFFIX else picked.with_name(picked.name + SUFFIX)
    if path.exists():
        await page.confirm("Replace it?", f"{path.name} is there already.", "Replace", "Keep it")
    await page.run_job("Writing the copy", lambda progress: write(path), writes=True)
    page.tell(f"A copy is at {path}. It names the patient.")


async def show_folder(page: Page, folder: Path) -> None:
    """In the computer's file manager."""
    if not await page.run_job("Opening the folder", lambda progress: open_in_viewer(folder)):
        await page.ask(Ask("The files", f"No file manager opened them. They are in\n{folder}"))


async def export(page: Page, bench: Workbench, shown: Manufacture | None) -> None:
    """Where alerts hold back the files for machines, offer to acknowledge them and export again."""
    case, write = bench.case, for_open_version(bench, partial(bench.export, shown=shown))
    text = (
        f"Version {case.number}, with the wall, the parts and the alignment of the Make tab. Once its files "
        f"are written it stays as it is, and an edit starts version {max(case.record.versions) + 1}."
        f"\n\n{outdated_by_export(case)}"
    ).strip()
    if await page.ask(Ask("Export", text, export="Export", cancel="Cancel")) != "export":
        return
    while (result := await page.run_job("Exporting", write, writes=True))["held_back_by"]:
        if not await _release(page, bench, result):
            return
    folder, left_out = bench.results_folder, result["left_out"]
    lines = [f"The files of version {bench.case.number} are in\n{folder}\n"]
    if "shell.stl" not in left_out:
        lines.append(
            f"Print each part's STL file, and sign report.pdf. Both carry the code {bench.case.code}."
        )
    lines += result["not_made"]  # which says so if there is no shell
    lines += [f"{name} was left out: {reason}" for name, reason in left_out.items() if name != "shell.stl"]
    if await page.ask(Ask("Exported", "\n".join(lines), ok="OK", show="Open the folder")) == "show":
        await show_folder(page, folder)


async def _release(page: Page, bench: Workbench, result: dict[str, Any]) -> bool:
    """Say what was held back, and why. True once the user has dealt with every alert."""
    units = saved_units()
    held = [
        restated(f"{flag['message']} {flag['advice']}", units, lengths=flag["code"] in MEASURED_FLAGS)
        for flag in result["flags"]
        if flag["severity"] == "alert" and flag["code"] in result["held_back_by"]
    ]
    lines = [
        *(f"Alert: {words}\n" for words in held),
        f"Left out while an alert stands: {', '.join(result['left_out'])}.",
        f"The report is in {bench.results_folder}",
    ]
    question = Ask(
        "Held back by an alert", "\n".join(lines), leave="Leave them out", acknowledge="Acknowledge"
    )
    if await page.ask(question) != "acknowledge":
        return False
    built = await page.run_job("Checking the shell", lambda progress: manufacture(bench.case))
    for alert in built.open_alerts:
        # A remedy changes the socket, which is then to be seen first.
        if not await deal_with(page, bench, alert):
            return False
        if bench.design is not built.case.design:
            page.tell("The design has been worked out again. Look at it, and then export it with e.")
            return False
    return True
