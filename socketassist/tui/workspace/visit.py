"""Recording a fitting: its findings, each by name or at the mark, and then its scores."""

from collections.abc import Iterable

from rich.text import Text
from textual import on, work
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Button, OptionList, Static
from textual.widgets.option_list import Option

import socketassist as sa
from socketassist.case import sites, visits
from socketassist.core.errors import printable
from socketassist.geometry.arrays import Array
from socketassist.tui.viewing.drawing import Drawing
from socketassist.tui.viewing.screen import Tab, Viewing
from socketassist.tui.widgets.dialogs import Ask, plain
from socketassist.tui.widgets.form import Field, Form, Values
from socketassist.tui.widgets.rows import HEADING
from socketassist.tui.workspace.edit import HOW_TO_MARK
from socketassist.workbench.workbench import Workbench

AT_MARK, WHOLE = "at the mark", "the whole socket"  # no place's name has a space
SCORES = [
    Field("comfort", "Comfort, 0 to 10", "number", hint="optional: 10 is best"),
    Field("sock_ply", "Socks worn, ply", "number", hint="optional"),
    Field("pistoning_mm", "Pistoning, mm", "number", hint="optional"),
    Field("note", "Note", hint="optional"),
]


def pins_of(findings: Iterable[sa.Finding], design: sa.Design) -> dict[str, Array]:
    """The views' labels for those that have a place on this design."""
    known = ("", *visits.places(design))
    return {
        f"{number} {finding.kind} ": sites.point_of(finding, design)
        for number, finding in enumerate(findings, 1)
        if finding.is_local and finding.place in known
    }


class VisitScreen(Viewing):
    """Its one list offers the kinds of finding, and then a kind's places. Gives True once it is recorded."""

    BINDINGS = [
        Binding("d", "done", "Done", tooltip="Give the comfort score, and record the fitting", id="done"),
        Binding("escape", "back", "Back", id="back"),
    ]

    def __init__(self, bench: Workbench) -> None:
        super().__init__(Drawing(bench.design.review))
        self.bench, self.design, self.list = bench, bench.design, OptionList(compact=True)
        self.findings: list[sa.Finding] = []
        self.kind: str | None = None  # while its place is being chosen
        buttons = (
            Button("Done", "primary", id="done", compact=True),
            Button("Back", id="back", compact=True),
        )
        self.tabs = [Tab(self.list, plain("", classes="about"), Horizontal(*buttons, classes="buttons"))]

    def on_mount(self) -> None:
        self.set_title(self.design.limb, f"a fitting of version {self.bench.case.number}", ())
        self._offer(None)

    def _offer(self, kind: str | None) -> None:
        def heading(words: str) -> Option:
            return Option(Text(words, HEADING), disabled=True)

        if kind:
            places = {WHOLE: "The whole socket"} if kind not in visits.NEEDS_PLACE else {}
            places |= {AT_MARK: "At the yellow mark", **visits.places(self.design)}
            options = [heading(f"{visits.LABELS[kind]}: where?")]
            options += [Option(Text(f" {printable(label)}"), name) for name, label in places.items()]
        else:
            options = [heading("What did you find?")]
            options += [Option(f" {label}", name) for name, label in visits.LABELS.items()]
            options += [heading("Found (Enter removes)")] * bool(self.findings)
            options += [
                Option(Text(f" {n + 1} {each.described()}"), str(n)) for n, each in enumerate(self.findings)
            ]
        self.kind, self.list.set_options(options).highlighted = kind, 1
        hint = f"To place the mark: {HOW_TO_MARK}" if kind else "Add each finding, if any. Then press d."
        self.query_one(".about", Static).update(hint)
        self.views.show(Drawing(self.design.review, pins=pins_of(self.findings, self.design)))

    @on(OptionList.OptionHighlighted)
    def look_at_place(self, event: OptionList.OptionHighlighted) -> None:
        if self.kind and event.option.id in visits.places(self.design):
            self.views.look_at(self.views.drawing.scene.place(event.option.id))

    def on_views_marked(self) -> None:
        if self.kind:
            self.list.highlighted = self.list.get_option_index(AT_MARK)

    @on(OptionList.OptionSelected)
    def take(self, event: OptionList.OptionSelected) -> None:
        name, kind, mark = str(event.option.id), self.kind, self.views.mark
        if not kind and name.isdigit():
            del self.findings[int(name)]
        elif not kind and name not in visits.NO_PLACE:
            return self._offer(name)
        elif not kind or name == WHOLE:
            self.findings.append(sa.Finding.parse(kind or name))
        elif name != AT_MARK:
            self.findings.append(sa.Finding.parse(f"{kind}={name}"))
        elif mark is None:
            return self.tell(f"There is no mark yet. {HOW_TO_MARK}")
        else:
            self.findings.append(sites.finding_at(kind, self.design.limb.frame.to_world(mark), self.design))
        self._offer(None)

    async def on_button_pressed(self, event: Button.Pressed) -> None:
        self.set_focus(self.list)
        await self.run_action(str(event.button.id))

    @work(exclusive=True)
    async def action_done(self) -> None:
        def record(values: Values) -> bool:
            visit = sa.FittingVisit.model_validate({"findings": self.findings, **values})
            self.bench.apply(lambda case: case.record_visit(visit))
            return True

        if self.kind:  # or the fitting would be recorded without this finding
            return self.tell(f"{visits.LABELS[self.kind]} has no place yet. Choose one, or press Esc.")
        found = sa.FittingVisit.model_construct(findings=tuple(self.findings)).described()
        if await self.ask(Form("Record the fitting", SCORES, record, verb="Record", text=f"{found}.")):
            self.dismiss(True)

    async def may_leave(self) -> bool:
        question = Ask(
            "Discard the findings?", "They haven't been recorded yet.", stay="Stay", discard="Discard"
        )
        return not self.findings or await self.ask(question) == "discard"

    @work(exclusive=True)
    async def action_back(self) -> None:
        if self.kind:
            self._offer(None)
        elif await self.may_leave():
            self.dismiss(False)
