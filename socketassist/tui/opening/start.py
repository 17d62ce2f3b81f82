"""The start screen."""

import importlib
from datetime import datetime
from pathlib import Path
from typing import Any

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import Footer, OptionList
from textual.widgets.option_list import Option

from socketassist.core.errors import printable
from socketassist.tui.widgets.dialogs import plain
from socketassist.tui.widgets.page import Page
from socketassist.workbench import recovery

JOBS = {
    "open": ("Design a socket", "from a scan, or open a saved case"),
    "demo": ("Try a demo patient", "synthetic, with no file needed"),
    "review": ("Review an existing socket", "on its limb"),
    "compare": ("Compare two scans", "of one limb"),
}


class Start(Page):
    """The jobs, any unsaved work, and the recent cases."""

    BINDINGS = [
        Binding("o", "begin('open')", "Open", tooltip="Open a scan or a case", id="open"),
        Binding("d", "begin('demo')", "Demo", tooltip="Try a demo patient", id="demo"),
        Binding("r", "begin('review')", "Review", tooltip="Review an existing socket", id="review"),
        Binding("c", "begin('compare')", "Compare", tooltip="Compare two scans", id="compare"),
        Binding("q", "app.quit", "Quit", id="quit"),
    ]

    def __init__(self, path: Path | None) -> None:
        super().__init__()
        self.first_path = path

    def compose(self) -> ComposeResult:
        with Vertical(id="welcome"):
            yield plain("socketassist", id="name")
            yield plain("From a scan of a residual limb to an explained, printable socket.", classes="lead")
            yield OptionList()
            yield plain("It supports your judgement, and is not a certified device.", classes="faint")
        yield Footer()

    def on_mount(self) -> None:
        recovery.sweep()
        self.on_screen_resume()
        if self.first_path:
            self.action_begin("open", self.first_path)
        else:  # the library loads while the user reads
            self.set_timer(0.2, lambda: self.run_worker(_flows, thread=True, exit_on_error=False))

    def on_screen_resume(self) -> None:
        def line(head: str, rest: str) -> Text:
            return Text.assemble(
                (printable(head), "bold"), "  ", (printable(rest), "dim"), no_wrap=True, overflow="ellipsis"
            )

        options: list[Option | None] = [Option(line(*words), job) for job, words in JOBS.items()]
        lost = [
            Option(
                line(
                    "Recover unsaved work",
                    f"{file.name}, {datetime.fromtimestamp(file.path.stat().st_mtime):%Y-%m-%d %H:%M}",
                ),
                f"recover {file.path}",
            )
            for file in recovery.unsaved()
        ]
        recent = [
            Option(line(f"{path.parent.name}/{path.stem}", "recent case"), f"open {path}")
            for path in recovery.recent()
        ]
        menu = self.query_one(OptionList).set_options(
            options + ([None, *lost, *recent] if lost or recent else [])
        )
        menu.highlighted = 0

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        job, _, path = str(event.option.id).partition(" ")
        self.action_begin(job, Path(path) if path else None)

    @work(exclusive=True, group="flow")
    async def action_begin(self, job: str, path: Path | None = None) -> None:
        if flows := await self.run_job("Starting", lambda progress: _flows()):
            await flows.JOBS[job](self, path)


def _flows() -> Any:
    importlib.import_module("socketassist").levels()
    return importlib.import_module("socketassist.tui.opening.flows")
