"""From a scan to a fitted limb, by way of its form, and of marks or a tape where the scan needs them."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import socketassist as sa
from socketassist.core.progress import Progress
from socketassist.formats.meshes import SCAN_SUFFIXES
from socketassist.forms.form import Form, Texts
from socketassist.forms.tape import tape_form, tape_from
from socketassist.tui.opening.marking import Marking, Marks
from socketassist.tui.widgets.dialogs import sentence
from socketassist.tui.widgets.form import FormScreen
from socketassist.tui.widgets.page import Page
from socketassist.tui.widgets.picker import Picker
from socketassist.workbench.intake import Intake
from socketassist.workbench.new_scan import NewScan


@dataclass
class LooseScan:
    """A scan that is only reviewed or compared. It is filled in as a `NewScan` is, but nothing is kept."""

    scan: sa.Scan
    form: Form
    known: dict[str, Any] = field(default_factory=dict)  # the arguments of `Intake` that aren't asked for
    marks: dict[str, Any] = field(default_factory=dict)
    tape: sa.Tape | None = None

    def type(self, texts: Texts) -> None:
        self.marks = self.marks if texts.get("level") == self.form.texts.get("level") else {}
        self.form = self.form.showing(texts)

    def mark(self, name: str, position: Sequence[float] | None) -> None:
        self.marks = {each: at for each, at in {**self.marks, name: position}.items() if at is not None}

    def set_tape(self, tape: sa.Tape | None) -> None:
        self.tape = tape

    def intake(self) -> Intake:
        return Intake(self.scan, landmarks=self.marks, tape=self.tape, **self.known, **self.form.read({}))


async def pick_file(page: Page, heading: str, suffixes: Sequence[str], given: Path | None = None) -> Path:
    """The file that was `given`, or else one that is picked: from the folder, if that is what was given."""
    if given and not given.is_dir():
        return given
    Picker.folder = given or Picker.folder
    if not (path := await page.ask(Picker(heading, suffixes))):
        raise sa.Cancelled
    return path


async def pick_scan(page: Page, heading: str, given: Path | None = None) -> sa.Scan:
    """`pick_file` for a scan, which is then read."""
    path = await pick_file(page, heading, SCAN_SUFFIXES, given)
    return await page.run_job("Reading the scan", lambda progress: sa.load_scan(path))


async def ask_and_fit(
    page: Page, new: NewScan | LooseScan, fit: Callable[[Progress], Any] | None = None
) -> Any:
    """Show a scan's form until `fit` works, and give its result: by default, the limb."""
    job = fit or (lambda progress: new.intake().fit(progress))
    run = partial(page.run_job, "Finding the anatomy", job, writes=bool(fit))

    async def with_marks(marks: Marks) -> Any:
        return await run()

    async def ask_tape(texts: Texts, why: str = "") -> bool:
        new.type(texts)
        form = tape_form(sa.levels()[new.intake().level], new.tape)
        return bool(await page.ask(tape_screen(page, form, new.set_tape, new.tape, bool(new.tape), why)))

    async def tape(texts: Texts) -> bool:
        await ask_tape(texts)
        return False  # the scan's form stays open

    async def submit(texts: Texts) -> Any:
        new.type(texts)
        level = sa.levels()[new.intake().level]
        try:
            return await run()
        except sa.LandmarksNeededError as refusal:
            marking = Marking(new.scan, level, new.marks, with_marks, refusal=refusal, keep=new.mark)
            return await page.ask(marking) or False
        except sa.SocketAssistError as error:
            if error.argument != "tape":
                raise
            return await ask_tape(texts, sentence(error)) and await submit(texts)

    form = FormScreen(new.form, submit, verb="Continue", others={"Tape": tape}, keep=new.type)
    if not (fitted := await page.ask(form)):
        raise sa.Cancelled
    return fitted


def tape_screen(
    page: Page,
    form: Form,
    take: Callable[[sa.Tape | None], Awaitable[Any] | None],
    earlier: sa.Tape | None,
    removable: bool,
    why: str = "",
) -> FormScreen:
    """The readings are typed, read from their file, or removed."""

    async def from_file(texts: Texts) -> Any:
        path = await page.ask(Picker("Choose the tape's file"))
        taken = take(sa.load_tape(path)) if path else False
        return await taken if isinstance(taken, Awaitable) else taken

    others: dict[str, Any] = {"From a file": from_file} | (
        {"Remove": lambda _: take(None)} if removable else {}
    )
    form = replace(form, about=f"{why} {form.about}".strip())
    return FormScreen(form, lambda texts: take(tape_from(texts, earlier)), others=others)
