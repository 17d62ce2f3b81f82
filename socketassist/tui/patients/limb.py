"""One limb on a patient's page: what it waits for, its plots, and its history."""

from datetime import date

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import OptionList, Static

from socketassist.core.errors import printable
from socketassist.core.restating import change_line
from socketassist.formats.user_settings import saved_units
from socketassist.patients.records import Event, PatientRecord
from socketassist.tui.patients.listing import DUE
from socketassist.tui.patients.plots import Plots


class LimbPanel(Vertical):
    """Its list begins with the next step. The other lines open the version that they are about."""

    def __init__(self, record: PatientRecord, limb: str, warning: str = "") -> None:
        super().__init__()
        self.warning = warning
        self.record, self.limb, self.entry = record, limb, record.limbs[limb]
        self.events = self.entry.summary.events if self.entry.summary else ()
        self.border_title = Text(printable(self.entry.title))

    def compose(self) -> ComposeResult:
        yield Static(self._status(), classes="status")
        for warning in filter(None, (self.entry.stop_wearing, self.warning)):
            yield Static(Text(printable(warning), DUE), classes="status")
        if self.events:
            (plots := Plots()).events = self.events
            yield plots
        summary, history = self.entry.summary, map(_line, self.events[::-1])
        step = f"Open version {summary.version}" if summary else "Open the case"
        step = f"Go on with the {'later ' * bool(summary)}scan" if self.entry.scan else step
        step = "Go on with the measures" if self.entry.measures_wait else step
        yield OptionList(Text(f"▸ {step}", "bold"), *history, compact=True)

    def version_at(self, line: int) -> int | None:
        """The version that a line of the list opens. None is the scan that waits."""
        if line:
            return self.events[-line].version
        return None if self.entry.scan else self.entry.summary.version if self.entry.summary else 0

    def _status(self) -> Text:
        entry, summary, review = self.entry, self.entry.summary, self.record.review_date(self.limb)
        if entry.problem:
            return Text(printable(entry.problem), DUE)
        if entry.lost_files and not entry.scan:
            return _two("New details have outdated its files", "Open it, check it and export it again", DUE)
        if entry.measures_wait:
            return _two("This limb is being measured", "x removes it")
        if entry.scan or not summary:
            return _two("A scan is waiting for its design", "x removes it")
        if review:
            due = review <= date.today()
            words = f"Review {'due since' if due else 'on'} {review}"
            if entry.waiting == "definitive":
                return _two(
                    "Waiting for its definitive socket",
                    f"Version {summary.version} fits. {words}",
                    DUE if due else "bold",
                )
            return _two(words, f"Version {summary.version} fits. d sets the date", DUE if due else "bold")
        if entry.waiting == "print":
            return _two(f"Shell {summary.code} is waiting to be printed", "p marks it as printed")
        if entry.waiting == "fitting":
            return _two(f"Shell {summary.code} is waiting to be tried on", "Printed. p takes that back")
        if summary.stage == "tried":
            waits = "Waiting to be revised" + " or accepted" * (not summary.stop_wearing)
            return _two(waits, f"Version {summary.version} has been tried on")
        return _two("Waiting to be checked and exported", f"Version {summary.version} has no current files")


def _two(first: str, second: str, look: str = "bold") -> Text:
    return Text.assemble((first, look), "\n", (second, "dim"))


def _line(event: Event) -> Text:
    text = change_line(event.text, saved_units()) if event.kind == "version" else event.text
    words, look = printable(" ".join(text.split())), "bold" * (event.kind in ("fitting", "accepted"))
    return Text.assemble((f"{event.date or 'undated'!s:<10} ", "dim"), f"v{event.version} ", (words, look))
