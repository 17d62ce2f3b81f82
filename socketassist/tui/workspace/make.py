"""The Make tab: every fabrication setting that `settings_for` gives, and the parts that they make."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding

import socketassist as sa
from socketassist.core.restating import flag_advice, flag_message
from socketassist.formats.user_settings import saved_units
from socketassist.forms.form import Form, Texts
from socketassist.forms.settings import field_of
from socketassist.tui.viewing.drawing import Colouring, Drawing
from socketassist.tui.viewing.screen import Viewing
from socketassist.tui.widgets.dialogs import plain
from socketassist.tui.widgets.form import FormScreen
from socketassist.tui.widgets.page import flow
from socketassist.tui.widgets.rows import Row, Rows, stepper
from socketassist.tui.workspace.definitive import check_made, order
from socketassist.tui.workspace.inputs import for_open_version
from socketassist.tui.workspace.tab import CaseTab
from socketassist.workbench.background import Background
from socketassist.workbench.other_side import match_other_leg
from socketassist.workbench.workbench import Workbench

MAX_VALUE_CELLS = 18
FINE_STEP, FINE_BELOW = 0.5, 20  # a number that can't pass this is stepped by halves


class MakeTab(CaseTab):
    """It names no setting and no part, so a plugin's appear by themselves."""

    label, view = "Make", ("solid", "shell")
    BINDINGS = [
        Binding("x,delete", "reset", "Usual", tooltip="Put this setting back to its usual value", id="usual"),
        Binding("z", "order", "Order", tooltip="Write an order: one zip for a fabricator", id="order"),
        Binding("C", "check_made", "Check", tooltip="Check a scan of the finished socket", id="check_made"),
        Binding("M", "match", show=False, tooltip="Match the other leg's height", id="match"),
    ]

    def __init__(self, page: Viewing, bench: Workbench, background: Background) -> None:
        super().__init__(page, bench, background)
        self.table = Rows()
        self.settings: dict[str, sa.Setting] = {}
        self.results: dict[str, str] = {}  # the words under each row that is no setting

    def compose(self) -> ComposeResult:
        yield from (
            self.table,
            plain("", classes="caution"),
            plain("", classes="about"),
            plain("", classes="hint"),
        )

    @property
    def setting(self) -> sa.Setting | None:
        """The one under the cursor."""
        return self.settings.get(self.table.key or "")

    def drawing(self, design: sa.Design) -> Drawing:
        built = self.background.manufacture(self.bench.case).value
        if design is self.bench.design and built and built.strength:
            return Drawing(design.review, Colouring.of_strength(built.strength))
        return super().drawing(design)

    def show(self) -> None:
        case = self.bench.case
        self.settings = {each.key: each for each in sa.settings_for(case.design, case.fabrication)}
        task, self.results = self.background.manufacture(case), {}
        shell = task.value and task.value.shell
        self.table.show([*self._setting_rows(), *(self._result_rows(shell) if shell else ())])
        masses = ", ".join(f"{part.label} {part.mass_g:.0f} g" for part in shell.parts) if shell else ""
        if shell and shell.strength:
            masses += f". Safety factor {shell.strength.worst.shown}"
        self.set_text(".hint", masses or ("No shell: see Flags." if task.done else "Building…"))
        units = saved_units()
        caused = [
            f"{flag.severity.capitalize()}: {flag_message(flag, units)} {flag_advice(flag, units)}"
            for flag in self.background.flags(case)
            if flag.subject in self.settings
            and flag.severity == "alert"
            and flag.key not in case.acknowledged
        ]
        self.set_notice(".caution", "\n".join([*caused, *(task.value.not_made if task.value else ())]))
        self.on_rows_moved()

    def _setting_rows(self) -> Iterator[Row]:
        for group, settings in groupby(self.settings.values(), lambda each: each.group):
            yield Row(None, group)
            for each in settings:
                text = each.words(each.format(_in_force(each)))
                text = f"{text} {each.unit}".strip() if text else ""
                yield Row(
                    each.key, f" {each.label}", stepper(f" {text[:MAX_VALUE_CELLS]} "), each.value is not None
                )

    def _result_rows(self, shell: sa.Shell) -> Iterator[Row]:
        if strength := shell.strength:
            yield Row(None, "Estimated safety factor")
            for test, place in strength.tests.items():
                about = f"{place.load_n:.0f} N: weakest at {place.place}. {strength.caveat}"
                self.results[key := f"strength {test}"] = about
                yield Row(key, f" {test}", f"{place.shown}  ")
        yield Row(None, "As built")
        for part in shell.parts:
            size = " x ".join(f"{mm:.0f}" for mm in part.size_mm)
            self.results[key := f"part {part.name}"] = f"{part.name}.stl: {part.material}, {size} mm."
            yield Row(key, f" {part.label}", f"{part.mass_g:.0f} g  ")
        for each in shell.dimensions:
            self.results[key := f"dimension {each.key}"] = f"{each.label}. {each.about}"
            yield Row(key, f" {each.label}", f"{each.shown}  ")

    def on_rows_moved(self) -> None:
        about = (
            f"{_about(self.setting)} Enter: type it."
            if self.setting
            else self.results.get(self.table.key or "")
        )
        self.set_text(".about", about or "")

    def on_rows_stepped(self, event: Rows.Stepped) -> None:
        if not (setting := self.setting):
            return
        value, choices = _in_force(setting), setting.choices
        if setting.kind == "switch":
            value = not value
        elif setting.kind == "choice":
            value = choices[(choices.index(value) + event.steps) % len(choices) if value in choices else 0]
        elif setting.kind == "number" and value is not None:
            fine = not setting.whole and setting.limits and setting.limits[1] <= FINE_BELOW
            value = round(value + event.steps * (FINE_STEP if fine else 1), 2)
        else:
            return self.on_rows_selected()
        self.page.attempt(lambda: self.bench.set_fabrication(**{setting.key: value}))

    def on_rows_selected(self) -> None:
        if not (setting := self.setting):
            return
        field = field_of(setting)
        form = Form("Change", (field,), {field.name: setting.format(setting.value)}, _about(setting))

        def submit(texts: Texts) -> None:
            self.bench.set_fabrication(**form.changes(texts))

        drawn = replace(
            field, about="", blank="usual" if setting.kind in ("choice", "switch") else field.blank
        )
        drawn = replace(drawn, parse=str) if setting.hardware else drawn  # which may be a file of one's own
        screen = FormScreen(replace(form, fields=(drawn,)), for_open_version(self.bench, submit))
        self.page.begin(lambda: self.page.ask(screen))

    def action_order(self) -> None:
        self.page.begin(lambda: order(self.page, self.bench))

    def action_check_made(self) -> None:
        self.page.begin(lambda: check_made(self.page, self.bench))

    @flow
    async def action_match(self) -> None:
        await self.page.run_job(
            "Reading the other leg", lambda progress: match_other_leg(self.bench), writes=True
        )
        self.page.tell("The two sides now stand level. The heights are under As built.")

    def action_reset(self) -> None:
        if setting := self.setting:
            self.page.attempt(lambda: self.bench.set_fabrication(**{setting.key: None}))


def _in_force(setting: sa.Setting) -> Any:
    return setting.usual if setting.value is None else setting.value


def _about(setting: sa.Setting) -> str:
    usual = setting.words(setting.format(setting.usual))
    return setting.about + f" Usually {usual} {setting.unit}".rstrip() * bool(usual) + "." * bool(usual)
