"""Recording a fitting: its findings, each by name or at the mark, and then its scores."""

from collections.abc import Iterable
from dataclasses import replace

from rich.text import Text
from textual import on
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Button, OptionList, Static
from textual.widgets.option_list import Option

import socketassist as sa
from socketassist.case import sites, visits
from socketassist.case.fitting_dates import check_typed_date
from socketassist.case.offered_findings import offered_findings
from socketassist.core.errors import printable
from socketassist.forms.form import Texts
from socketassist.forms.visit import visit_form, visit_from
from socketassist.geometry.arrays import Array
from socketassist.tui.viewing.drawing import Drawing
from socketassist.tui.viewing.screen import Tab, Viewing
from socketassist.tui.widgets.dialogs import Ask, plain
from socketassist.tui.widgets.form import FormScreen
from socketassist.tui.widgets.page import flow
from socketassist.tui.widgets.rows import HEADING
from socketassist.tui.workspace.edit import HOW_TO_MARK
from socketassist.workbench.workbench import Workbench

AT_MARK, WHOLE = "at the mark", "the whole socket"  # no place's name has a space


def pins_of(findings: Iterable[sa.Finding], design: sa.Design) -> dict[str, Array]:
    """The views' labels for those that have a place on this design."""
    known = ("", *visits.places(design))
    return {
        f"{number} {finding.kind} ": sites.point_of(finding, design)
        for number, finding in enumerate(findings, 1)
        if finding.is_local and finding.place in known
    }


class VisitScreen(Viewing):
    """Its one list offers the kinds of finding, and then a kind's places. Gives True once it is recorded.

    It is kept with its version as it is typed. With a `number`, it corrects that fitting.
    """

    BINDINGS = [
        Binding("d", "done", "Done", tooltip="Give the comfort score, and record the fitting", id="done"),
        Binding("x", "clear", "Clear", tooltip="Clear all that has been typed for this fitting", id="clear"),
        Binding("escape", "back", "Back", id="back"),
    ]

    def __init__(self, bench: Workbench, number: int | None = None) -> None:
        super().__init__(Drawing(bench.design.review))
        self.bench, self.design, self.list = bench, bench.design, OptionList(compact=True)
        case, draft = bench.case, bench.case.open_version.draft_visit
        drafted = draft.get("corrects") if draft.get("corrects") in case.numbered_visits else None
        self.version, self.number = case.number, number or drafted
        self.earlier = case.numbered_visits.get(self.number or 0)
        self.is_draft = not draft or self.number == drafted  # a version has room for one
        draft = draft if self.is_draft else {}
        found = draft.get("findings", self.earlier.findings if self.earlier else ())
        self.findings = [sa.Finding.model_validate(each) for each in found]
        self.form = visit_form(self.earlier, self.design.limb.level).showing(draft.get("texts", {}))
        self.kind: str | None = draft.get("unplaced")  # while its place is being chosen
        buttons = (
            Button("Done", "primary", id="done", compact=True),
            Button("Back", id="back", compact=True),
        )
        self.stop_wearing = plain(f"{visits.STOP_WEARING}.", classes="urgent")
        self.tabs = [
            Tab(
                self.stop_wearing,
                self.list,
                plain("", classes="about"),
                Horizontal(*buttons, classes="buttons"),
            )
        ]

    def on_mount(self) -> None:
        doing = f"Correcting fitting {self.number}" if self.number else "A fitting"
        self.set_title(self.design.limb, "", (), Text(f"{doing} of version {self.version}"))
        self._offer(self.kind)

    def _offer(self, kind: str | None) -> None:
        def heading(words: str) -> Option:
            return Option(Text(words, HEADING), disabled=True)

        first = 1
        if kind:
            places = {WHOLE: "The whole socket"} if kind not in visits.NEEDS_PLACE else {}
            places |= {AT_MARK: "At the yellow mark", **visits.places(self.design)}
            options = [heading(f"{visits.LABELS[kind]}: where?")]
            options += [Option(Text(f" {printable(label)}"), name) for name, label in places.items()]
        else:
            options = [heading("Found (Enter removes)")] * bool(self.findings)
            options += [
                Option(Text(f" {n + 1} {each.described()}"), str(n)) for n, each in enumerate(self.findings)
            ]
            first = len(options) + 1  # the kinds fill a small terminal, so what was found is above them
            options += [heading("What did you find?")]
            offered = offered_findings(self.design.limb.level.name)
            options += [Option(f" {label}", name) for name, label in offered.items()]
        self.kind, self.list.set_options(options).highlighted = kind, first
        hint = f"To place the mark: {HOW_TO_MARK}" if kind else "Add each finding, if any. Then press d."
        self.query_one(".about", Static).update(hint)
        self.stop_wearing.display = any(each.kind in visits.BROKEN_SKIN for each in self.findings)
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
            self._offer(name)
            self.attempt(lambda: self._keep(self.form.texts))
            return None
        elif not kind or name == WHOLE:
            self.findings.append(sa.Finding.parse(kind or name))
        elif name != AT_MARK:
            self.findings.append(sa.Finding.parse(f"{kind}={name}"))
        elif mark is None:
            return self.tell(f"There is no mark yet. {HOW_TO_MARK}")
        else:
            self.findings.append(sites.finding_at(kind, self.design.limb.frame.to_world(mark), self.design))
        self.findings = list(dict.fromkeys(self.findings))
        self._offer(None)
        self.attempt(lambda: self._keep(self.form.texts))

    def _keep(self, texts: Texts) -> None:
        self.form = replace(self.form, texts=texts)
        if self.is_draft:
            findings = [each.model_dump(mode="json") for each in self.findings]
            draft = {
                "texts": dict(texts),
                "findings": findings,
                "unplaced": self.kind,
                "corrects": self.number,
            }
            self.bench.keep_draft_visit(self.version, draft if self.is_changed else {})

    @property
    def is_changed(self) -> bool:
        """From a blank form, or from the fitting that is being corrected."""
        first, found = visit_form(self.earlier).texts, self.earlier.findings if self.earlier else ()
        typed = any(text != first.get(name, "") for name, text in self.form.texts.items())
        return typed or bool(self.kind) or tuple(self.findings) != found

    @flow
    async def action_clear(self) -> None:
        await self.confirm("Start again?", "What hasn't been recorded of this fitting goes.", "Clear it")
        self.findings = list(self.earlier.findings if self.earlier else ())
        self._offer(None)
        self._keep(visit_form(self.earlier).texts)

    async def on_button_pressed(self, event: Button.Pressed) -> None:
        self.set_focus(self.list)
        await self.run_action(str(event.button.id))

    @flow
    async def action_done(self) -> None:
        def record(texts: Texts) -> None:
            visit, number = visit_from(texts, self.findings), self.number

            def recorded(case: sa.Case) -> sa.Case:
                own = case.version(self.version)
                check_typed_date(own.open_version, visit, number)
                own = own.correct_visit(number, visit) if number else own.record_visit(visit)
                return own.with_draft_visit({}) if self.is_draft else own

            self.bench.apply(recorded)

        if self.kind:  # or the fitting would be recorded without this finding
            return self.tell(f"{visits.LABELS[self.kind]} has no place yet. Choose one, or press Esc.")
        found = sa.FittingVisit.model_construct(findings=tuple(self.findings)).described()
        ply = self.bench.case.version(self.version).design.intended_ply
        about = (
            f"{found}." if self.findings else "No findings were added.",
            f"Interface: {self.design.interface_words}",
            f"It is meant for {f'{ply} ply of' if ply else 'no'} socks.",
        )
        form = replace(self.form, about="\n".join(about))
        if await self.ask(FormScreen(form, record, verb="Record", keep=self._keep, focus="comfort")):
            self.dismiss(True)

    async def may_leave(self) -> bool:
        if self.is_draft or not self.is_changed:
            return True
        question = Ask(
            "Discard the correction?", "It hasn't been recorded yet.", stay="Stay", discard="Discard"
        )
        return await self.ask(question) == "discard"

    @flow
    async def action_back(self) -> None:
        if self.kind:
            self._offer(None)
            self.attempt(lambda: self._keep(self.form.texts))
        elif await self.may_leave():
            self.dismiss(False)
