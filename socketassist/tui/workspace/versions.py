"""The Fittings tab: the case's versions, how each was found at its fittings, and the way to the next."""

from collections.abc import Iterator

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Static

import socketassist as sa
from socketassist.case.alignment import carried_words
from socketassist.case.definitive import awaits_definitive
from socketassist.case.outcome import suggests_accepting
from socketassist.core.restating import change_line
from socketassist.fabrication.settings import DEFINITIVE
from socketassist.formats.user_settings import saved_units
from socketassist.tui.viewing.drawing import Colouring, Drawing
from socketassist.tui.viewing.flags import stop_wearing
from socketassist.tui.viewing.measures import paragraphs
from socketassist.tui.viewing.screen import Viewing
from socketassist.tui.widgets.dialogs import plain
from socketassist.tui.widgets.page import flow
from socketassist.tui.widgets.rows import PlainRows, Row
from socketassist.tui.workspace.definitive import make_definitive
from socketassist.tui.workspace.revision import RevisionScreen
from socketassist.tui.workspace.tab import CaseTab
from socketassist.tui.workspace.visit import VisitScreen, pins_of
from socketassist.workbench.accepting import reasons_to_ask
from socketassist.workbench.background import Background, Task
from socketassist.workbench.workbench import Workbench

FITTING_KEYS = ["Enter  Correct this fitting", "x      Withdraw it"]


class VersionsTab(CaseTab):
    """With the cursor on another version, the views show how the open one differs from it."""

    label = "Fittings"
    BINDINGS = [
        Binding("a", "record", "Add fitting", tooltip="Record a fitting", id="record"),
        Binding(
            "m", "revise", "Revise", tooltip="Revise: propose the next version from the fitting", id="revise"
        ),
        Binding("B", "branch", show=False, tooltip="Branch a new version from this one", id="branch"),
        Binding(
            "A",
            "accept",
            show=False,
            tooltip="Accept this version as the one that fits, or undo that",
            id="accept",
        ),
        Binding("D", "definitive", show=False, tooltip="Make the definitive socket", id="definitive"),
        Binding("x,delete", "withdraw", show=False, tooltip="Withdraw this fitting", id="withdraw_fitting"),
        Binding("P", "sheet", "Sheet", tooltip="Print the fitting sheet", id="sheet"),
    ]

    def __init__(self, page: Viewing, bench: Workbench, background: Background) -> None:
        super().__init__(page, bench, background)
        self.table, self._open = PlainRows(), 0

    def compose(self) -> ComposeResult:
        yield from (plain("", classes="urgent"), self.table, VerticalScroll(Static(id="version")))

    @property
    def chosen(self) -> sa.Case:
        """The version under the cursor."""
        case, number = self.bench.case, int((self.table.key or "0").partition(".")[0])
        return case.version(number) if number in case.record.versions else case

    @property
    def fitting(self) -> int | None:
        """The number of the fitting under the cursor."""
        return int((self.table.key or "").partition(".")[2] or 0) or None

    def _difference(self) -> Task | None:
        case, other = self.bench.case, self.chosen
        return None if other is case or self.fitting else self.background.difference(other, case)

    def drawing(self, design: sa.Design) -> Drawing:
        if design is not self.bench.design or not (task := self._difference()):
            own = self.bench.case.numbered_visits if self.chosen is self.bench.case else {}
            visits = [visit for number, visit in own.items() if self.fitting in (None, number)]
            return Drawing(design.review, pins=pins_of(visits[-1].findings, design) if visits else {})
        title = f"Against version {self.chosen.number}"
        if task.value is None:
            return Drawing(design.review, Colouring.blank(title, design.review))
        return Drawing(design.review, Colouring.of_difference(title, task.value.tighter_mm))

    def show(self) -> None:
        case = self.bench.case
        self.table.show([row for version in case.versions for row in _rows(version, case.number)])
        self.set_notice(".urgent", stop_wearing(case))
        if self._open != case.number:
            self._open = case.number
            self.table.choose(str(case.number))
        chosen, middle = self.chosen, [("Next", FITTING_KEYS if self.fitting else _keys(self.chosen))]
        if task := self._difference():
            heading = f"From version {chosen.number} to {case.number} (Enter opens {chosen.number})"
            waiting = [(heading, [task.error or "Comparing…"])]
            middle = _differences(heading, task.value) if task.value else waiting
        fittings = [
            (f"{name}, on {day}", words.split("\n"))
            for name, day, words in chosen.open_version.visit_history()
            if not self.fitting or name == f"Fitting {self.fitting}"
        ]
        made = f"Its files were written on {chosen.open_version.made}, with the code {{}}."
        released = "Made", [made.format(chosen.code)] if chosen.open_version.made else []
        released[1].extend(
            f"{name}, {day}: {words}" for name, day, words in case.record.making_history(chosen.number)
        )
        origin = (
            f"From version {chosen.parent}",
            [change_line(line, saved_units()) for line in chosen.reasons],
        )
        parts = [*fittings, *middle] if self.fitting else [*middle, *fittings, released, origin]
        if not self.fitting and len(fittings) > len(chosen.visits):  # a withdrawn one has no row of its own
            parts = [*fittings, *middle, released, origin]
        if not self.fitting:
            past = case.record.past_acceptances(chosen.number)
            parts += [(f"{name}, on {day}", [words]) for name, day, words in past]
        self.query_one("#version", Static).update(paragraphs(parts))

    def on_rows_moved(self) -> None:
        self.page.show()

    def _open_chosen(self) -> None:
        """Every key acts on the version under the cursor."""
        self._open = self.chosen.number
        self.bench.open_version(self._open)

    @flow
    async def on_rows_selected(self) -> None:
        was_open = self.bench.case.number
        self._open_chosen()
        if "." in (self.table.key or ""):
            await self._record(self.fitting)
            self._open = was_open
            self.bench.open_version(was_open)

    def action_branch(self) -> None:
        number = self.chosen.number
        self.page.attempt(lambda: self.bench.apply(lambda case: case.version(number).branch()))

    @flow
    async def action_accept(self) -> None:
        number = self.chosen.number
        if self.chosen.accepted:
            text = f"Version {number} is accepted. Any definitive socket of its shape is then held back."
            await self.page.confirm("Withdraw the acceptance?", text, "Withdraw")
            self.bench.apply(
                lambda case: case.withdraw_acceptance() if case.accepted_number == number else case
            )
        else:
            if reasons := reasons_to_ask(self.chosen):
                await self.page.confirm(f"Accept version {number}?", "\n\n".join(reasons), "Accept it anyway")
            self.bench.apply(lambda case: case.version(number).accept())
            if awaits_definitive(self.bench.case):
                self.page.tell("This one fits. D makes the definitive socket from it.")

    @flow
    async def action_definitive(self) -> None:
        await make_definitive(self.page, self.bench)

    @flow
    async def action_withdraw(self) -> None:
        if not (number := self.fitting):
            return self.page.tell("Choose a fitting first.")
        version, visit = self.chosen.number, self.chosen.numbered_visits[number]
        text = f"Version {version}, on {visit.date}: {visit.described()}. The history keeps what it said."
        await self.page.confirm("Withdraw this fitting?", text, "Withdraw")
        self.bench.apply(lambda case: case.version(version).correct_visit(number, None).version(case.number))

    @flow
    async def action_record(self) -> None:
        self._open_chosen()
        await self._record()

    async def _record(self, fitting: int | None = None) -> None:
        case = self.bench.case
        self.bench.keep_draft_visit(case.number, case.open_version.draft_visit)  # refused now, if at all
        if await self.page.ask(screen := VisitScreen(self.bench, fitting)) and not screen.earlier:
            await self._revise(only_with_news=True)

    @flow
    async def action_revise(self) -> None:
        self._open_chosen()
        await self._revise()

    async def _revise(self, *, only_with_news: bool = False) -> None:
        case = self.bench.case
        revision = await self.page.run_job("Working out the changes", lambda progress: sa.revise(case))
        # The definitive socket takes a good fitting's alignment, so that alone calls for no revision.
        carried = " ".join(carried_words(case.open_version))
        is_aligned = suggests_accepting(case) and {*revision.advice} <= {
            carried,
            *revision.warnings,
            *revision.effects,
        }
        if revision.changes or (revision.advice and not is_aligned) or not only_with_news:
            await self.page.ask(RevisionScreen(self.bench, revision))
        elif suggests_accepting(case):
            self.page.tell(
                f"The fitting is recorded, and this one seems to fit. A accepts it. {carried}".strip()
            )
        else:
            self.page.tell("The fitting is recorded. It gives no finding that calls for a change.")

    @flow
    async def action_sheet(self) -> None:
        case = self.chosen
        await self.page.open_outside(
            "fitting-sheet.pdf",
            lambda path: sa.write_fitting_sheet(case, path, letterhead=sa.Letterhead.saved()),
        )


def _keys(version: sa.Case) -> list[str]:
    accept = ["A  Withdraw its acceptance" if version.accepted else "A  Accept it as the one that fits"]
    suggested = suggests_accepting(version)
    return [
        *["D  Make the definitive socket (suggested)"] * awaits_definitive(version),
        *["A  This one fits: accept it (suggested)"] * suggested,
        "P  Print a sheet to mark at the fitting",
        "a  Go on with the unrecorded fitting" if version.open_version.draft_visit else "a  Record a fitting",
        *["m  Revise from the last fitting"] * bool(version.visits),
        "B  Branch a new version from this one",
        *accept * (not suggested),
    ]


def _rows(version: sa.Case, open_number: int) -> Iterator[Row]:
    """A version, and its fittings under it."""
    number, own, is_open = version.number, version.open_version, version.number == open_number
    state = "accepted" if version.accepted else "tried" if version.visits else "made" if own.made else "draft"
    label = f"{'●' if is_open else ' '} {'Definitive' if version.stage == DEFINITIVE else 'Version'} {number}"
    yield Row(str(number), label, f"{state:>11} {version.date or ''!s:>10} ", is_open)
    for each, visit in version.numbered_visits.items():
        comfort = "" if visit.comfort is None else f"comfort {visit.comfort:g}"
        yield Row(f"{number}.{each}", f"    Fitting {each}", f"{comfort:>11} {visit.date} ")
    if own.draft_visit:
        yield Row(f"{number}.0", "    A fitting", "not recorded yet ")


def _differences(heading: str, found: sa.SocketComparison) -> list[tuple[str, list[str]]]:
    """The edits, the size, the girths and the load."""
    size = (
        f"Measured: volume {found.volume_change_percent:+z.1f} %, length {found.length_change_mm:+z.0f} mm."
    )
    units = saved_units()
    girths = [
        f"{units.text(below_mm)} below: {units.number(before)} to {units.text(after)}"
        for below_mm, (before, after) in found.girths_mm.items()
        if round(before) != round(after)
    ]
    parts = [
        (
            heading,
            [
                *(flag.message for flag in found.flags),
                *(change_line(line, units) for line in found.edits),
                size,
            ],
        )
    ]
    parts += [("Girths", girths)]
    return parts + ([("Load", [*found.load.described(), sa.Load.caveat])] if found.load else [])
