"""The Fittings tab: the case's versions, how each was found at its fittings, and the way to the next."""

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Static

import socketassist as sa
from socketassist.tui.viewing.drawing import Colouring, Drawing
from socketassist.tui.viewing.measures import paragraphs
from socketassist.tui.viewing.screen import Viewing
from socketassist.tui.widgets.rows import PlainRows, Row
from socketassist.tui.workspace.revision import RevisionScreen
from socketassist.tui.workspace.tab import CaseTab
from socketassist.tui.workspace.visit import VisitScreen, pins_of
from socketassist.workbench.background import Background, Task
from socketassist.workbench.workbench import Workbench

KEYS = [
    "P  Print a sheet to mark at the fitting",
    "a  Record a fitting",
    "m  Revise from the last fitting",
    "B  Branch a new version from this one",
    "A  Accept it as the one that fits",
]


class VersionsTab(CaseTab):
    """With the cursor on another version, the views show how the open one differs from it."""

    label = "Fittings"
    BINDINGS = [
        Binding("a", "record", "Add fitting", tooltip="Record a fitting", id="record"),
        Binding(
            "m", "revise", "Revise", tooltip="Revise: propose the next version from the fitting", id="revise"
        ),
        Binding("B", "branch", show=False, tooltip="Branch a new version from this one", id="branch"),
        Binding("A", "accept", show=False, tooltip="Accept this version as the one that fits", id="accept"),
        Binding("P", "sheet", "Sheet", tooltip="Print the fitting sheet", id="sheet"),
    ]

    def __init__(self, page: Viewing, bench: Workbench, background: Background) -> None:
        super().__init__(page, bench, background)
        self.table, self._open = PlainRows(), 0

    def compose(self) -> ComposeResult:
        yield from (self.table, VerticalScroll(Static(id="version")))

    @property
    def chosen(self) -> sa.Case:
        """The version under the cursor."""
        case = self.bench.case
        return next((other for other in case.others if str(other.number) == self.table.key), case)

    def _difference(self) -> Task | None:
        case, other = self.bench.case, self.chosen
        return None if other is case else self.background.difference(other, case)

    def drawing(self, design: sa.Design) -> Drawing:
        if design is not self.bench.design or not (task := self._difference()):
            visits = self.bench.case.visits
            return Drawing(design.review, pins=pins_of(visits[-1].findings, design) if visits else {})
        title = f"Against version {self.chosen.number}"
        if task.value is None:
            return Drawing(design.review, Colouring.blank(title, design.review))
        return Drawing(design.review, Colouring.of_difference(title, task.value.tighter_mm))

    def show(self) -> None:
        case = self.bench.case
        self.table.show([_row(version, case.number) for version in case.versions])
        if self._open != case.number:
            self._open = case.number
            self.table.choose(str(case.number))
        chosen, middle = self.chosen, [("Next", KEYS)]
        if task := self._difference():
            heading = f"From version {chosen.number} to {case.number} (Enter opens {chosen.number})"
            waiting = [(heading, [task.error or "Comparing…"])]
            middle = _differences(heading, task.value) if task.value else waiting
        fittings = [
            (f"Fitting on {visit.date}", [f"{visit.described()}.", *filter(None, [visit.note])])
            for visit in chosen.visits
        ]
        origin = f"Made from version {chosen.parent}", list(chosen.reasons)
        self.query_one("#version", Static).update(paragraphs([*fittings, *middle, origin]))

    def on_rows_moved(self) -> None:
        self.page.show()

    def on_rows_selected(self) -> None:
        number = self.chosen.number
        self.attempt(lambda: self.bench.apply(lambda case: case.version(number)))

    def action_branch(self) -> None:
        number = self.chosen.number
        self.attempt(lambda: self.bench.apply(lambda case: case.version(number).branch()))

    def action_accept(self) -> None:
        number = self.chosen.number
        self.attempt(lambda: self.bench.apply(lambda case: case.version(number).accept()))

    @work(exclusive=True)
    async def action_record(self) -> None:
        if await self.page.ask(VisitScreen(self.bench)):
            await self._revise(only_with_news=True)

    @work(exclusive=True)
    async def action_revise(self) -> None:
        await self._revise()

    async def _revise(self, *, only_with_news: bool = False) -> None:
        case = self.bench.case
        if not (
            revision := await self.page.run_job("Working out the changes", lambda progress: sa.revise(case))
        ):
            return
        if revision.changes or revision.advice or not only_with_news:
            await self.page.ask(RevisionScreen(self.bench, revision))
        else:
            self.page.tell("Nothing calls for a change. A accepts this version.")

    @work(exclusive=True)
    async def action_sheet(self) -> None:
        case = self.bench.case
        await self.page.open_outside(
            "fitting-sheet.pdf",
            lambda path: sa.write_fitting_sheet(case, path, letterhead=sa.Letterhead.saved()),
        )


def _row(version: sa.Case, open_number: int) -> Row:
    is_open = version.number == open_number
    state = "" if version.comfort is None else f"comfort {version.comfort:g}"
    state = "accepted" if version.accepted else state or "tried" * bool(version.visits)
    label = f"{'●' if is_open else ' '} Version {version.number}"
    return Row(str(version.number), label, f"{state:>11} {version.date or ''!s:>10} ", is_open)


def _differences(heading: str, found: sa.SocketComparison) -> list[tuple[str, list[str]]]:
    """The edits, the size, the girths and the load."""
    size = (
        f"Measured: volume {found.volume_change_percent:+z.1f} %, length {found.length_change_mm:+z.0f} mm."
    )
    girths = [
        f"{below_mm:zg} mm below: {before:.0f} to {after:.0f} mm"
        for below_mm, (before, after) in found.girths_mm.items()
        if round(before) != round(after)
    ]
    parts = [(heading, [*(flag.message for flag in found.flags), *found.edits, size])]
    parts += [("Girths", girths)]
    return parts + ([("Load", [*found.load.described(), sa.Load.caveat])] if found.load else [])
