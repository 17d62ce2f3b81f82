"""The Flags tab, and dealing with a flag."""

from textual.app import ComposeResult
from textual.binding import Binding

import socketassist as sa
from socketassist.core import confirmation
from socketassist.core.restating import flag_advice, flag_message
from socketassist.formats.user_settings import saved_units
from socketassist.forms.form import Field, Form, Texts
from socketassist.tui.viewing.flags import Flags
from socketassist.tui.widgets.dialogs import Ask, plain
from socketassist.tui.widgets.form import FormScreen
from socketassist.tui.widgets.page import Page
from socketassist.tui.workspace.inputs import Corrections, for_open_version
from socketassist.tui.workspace.tab import CaseTab
from socketassist.workbench.workbench import Workbench

ALREADY_RECTIFIED, SET_ASIDE, LOCK_WITHOUT_PIN = "already_rectified", "edits_set_aside", "lock_without_pin"
NOTE = Field("note", "Your note", about="The report prints it. It holds while the flag says just this.")


class FlagsTab(CaseTab):
    """With those that only the built shell and the load estimate show."""

    label = "Flags"
    BINDINGS = [
        Binding("x,delete", "withdraw", show=False, tooltip="Withdraw an acknowledgement", id="withdraw")
    ]

    def compose(self) -> ComposeResult:
        yield from (Flags(compact=True), plain("", classes="hint"))

    def show(self) -> None:
        case = self.bench.case
        self.query_one(Flags).show(self.background.flags(case), case.acknowledged)
        self.set_text(
            ".hint", self.background.manufacture(case).error or "Enter: acknowledge it. x: withdraw that."
        )

    def on_option_list_option_selected(self) -> None:
        if flag := self.query_one(Flags).flag:
            self.page.begin(lambda: deal_with(self.page, self.bench, flag))

    def action_withdraw(self) -> None:
        if (flag := self.query_one(Flags).flag) and flag.key in self.bench.case.acknowledged:
            self.page.attempt(lambda: self.bench.apply(lambda case: case.withdraw_acknowledgement(flag)))
        else:
            self.page.tell("This flag hasn't been acknowledged.")


async def deal_with(page: Page, bench: Workbench, flag: sa.Flag) -> bool:
    """Offer a flag's remedy if it has one, and else to acknowledge it. False if the user did neither."""
    if flag.code == ALREADY_RECTIFIED and (answer := await offer_as_is(page, bench, flag)) != "template":
        return answer == "as_is"
    if (
        confirmation.would_settle(bench.design.limb, flag)
        and flag.key not in bench.case.acknowledged
        and (answer := await offer_confirming(page, bench, flag)) != "acknowledge"
    ):
        return answer == "done"
    apply, notes, others = for_open_version(bench, bench.apply), bench.case.acknowledged, {}

    def acknowledge(texts: Texts) -> None:
        apply(lambda case: case.acknowledge(flag, texts["note"].strip()))

    if flag.key in notes:
        others["Withdraw"] = lambda _: apply(lambda case: case.withdraw_acknowledgement(flag))
    if flag.code == SET_ASIDE:
        others["Drop those edits"] = lambda _: apply(
            lambda case: case.with_design(case.design.reset("set_aside"))
        )
    if flag.code == LOCK_WITHOUT_PIN:
        others["Use pin suspension"] = lambda _: Corrections(page, bench).make(suspension="pin")
    units = saved_units()
    text = f"{flag_message(flag, units)} {flag_advice(flag, units)}\nEvidence, {flag.source}"
    form = Form("Acknowledge this flag", (NOTE,), {"note": notes.get(flag.key, "")}, text)
    return bool(await page.ask(FormScreen(form, acknowledge, verb="Acknowledge", others=others)))


async def offer_confirming(page: Page, bench: Workbench, flag: sa.Flag) -> str | None:
    """Offer to show the landmarks or confirm them, and do so. Gives "done", "acknowledge" or None."""
    corrections = Corrections(page, bench)
    text = f"{flag.message}\nConfirming says: {confirmation.statement(bench.design.limb)}"
    question = Ask(
        "Check the landmarks", text, look="Show them", confirm="Confirm", acknowledge="Acknowledge"
    )
    match answer := await page.ask(question):
        case "look":
            return "done" if await page.ask(corrections.landmarks()) else None
        case "confirm":
            return "done" if await corrections.make(confirmed=True) else None
    return answer


async def offer_as_is(page: Page, bench: Workbench, flag: sa.Flag) -> str | None:
    """Ask whether to copy a rectified shape, and do so. Gives "as_is", "template" or None."""
    corrections = Corrections(page, bench)
    question = Ask("Copy this socket?", flag.message, as_is="Copy this socket", template="Keep the template")
    if (answer := await page.ask(question)) == "as_is":
        await corrections.make(as_is=True)
    return answer
