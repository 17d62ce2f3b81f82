"""The Flags tab, and dealing with a flag."""

from textual import work
from textual.app import ComposeResult

import socketassist as sa
from socketassist.tui.viewing.flags import Flags
from socketassist.tui.widgets.dialogs import Ask, plain
from socketassist.tui.widgets.form import Field, Form, Values
from socketassist.tui.widgets.page import Page
from socketassist.tui.workspace.tab import CaseTab
from socketassist.workbench.workbench import Workbench

ALREADY_RECTIFIED = "already_rectified"


class FlagsTab(CaseTab):
    """It has the shell built, for the few flags that only the shell shows."""

    label = "Flags"

    def compose(self) -> ComposeResult:
        yield from (Flags(compact=True), plain("", classes="hint"))

    def show(self) -> None:
        case = self.bench.case
        built = self.background.manufacture(case)
        self.query_one(Flags).show(self.background.flags(case), case.acknowledged)
        self.set_text(
            ".hint", built.error or "Enter: acknowledge it." + " Checking the shell…" * (not built.done)
        )

    @work(exclusive=True)
    async def on_option_list_option_selected(self) -> None:
        if flag := self.query_one(Flags).flag:
            await deal_with(self.page, self.bench, flag)


async def deal_with(page: Page, bench: Workbench, flag: sa.Flag) -> bool:
    """Offer a flag's remedy if it has one, and else to acknowledge it. False if the user did neither."""
    if flag.code == ALREADY_RECTIFIED and (answer := await offer_as_is(page, bench, flag)) != "template":
        return answer == "as_is"

    def acknowledge(values: Values) -> bool:
        bench.apply(lambda case: case.acknowledge(flag, values["note"]))
        return True

    field = Field(
        "note", "Your note", value=bench.case.acknowledged.get(flag.key), hint="the report prints it"
    )
    text = f"{flag.message} {flag.advice}\nEvidence, {flag.source}"
    return bool(
        await page.ask(Form("Acknowledge this flag", [field], acknowledge, text=text, verb="Acknowledge"))
    )


async def offer_as_is(page: Page, bench: Workbench, flag: sa.Flag) -> str | None:
    """Ask whether to open a rectified shape as it is, and do so. Gives "as_is", "template" or None."""
    question = Ask("Open it as it is?", flag.message, as_is="Open it as it is", template="Keep the template")
    if (answer := await page.ask(question)) == "as_is":
        await page.run_job(
            "Opening it as it is", lambda progress: bench.propose_again(as_is=True), writes=True
        )
        return "as_is" if bench.design.as_is else None
    return "template" if answer else None
