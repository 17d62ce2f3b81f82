"""Questions, messages, and slow work with its progress."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, ProgressBar, Static

from socketassist.core.errors import Cancelled, SocketAssistError, printable
from socketassist.core.progress import Progress
from socketassist.forms.refusals import as_typed

Answer = TypeVar("Answer")
ROW_CELLS, BUTTON_CELLS = 72, 4  # a dialog's width, and what a button adds to its label


def plain(text: str, **options: Any) -> Static:
    """Text as it was typed: never markup, and never a control sequence."""
    return Static("\n".join(map(printable, text.split("\n"))), markup=False, **options)


def sentence(error: Exception) -> str:
    """An error as it is shown: with a capital, unless it starts with a file's name."""
    if not isinstance(error, SocketAssistError):  # its text could hold patient data, and means nothing here
        return f"Something unexpected went wrong ({type(error).__name__}). Nothing was changed."
    text = as_typed(error)
    return text if ": " in text[:300] else text[:1].upper() + text[1:]


class Dialog(ModalScreen[Answer]):
    """A box over the page."""

    def dismiss(self, result: Any = None) -> Any:
        """Only once, or a double click would close the screen beneath it too."""
        return super().dismiss(result) if self.is_active else None


class Ask(Dialog[str | None]):
    """Gives the chosen answer's id, or None for Escape. The first answer has the focus."""

    BINDINGS = [
        Binding("escape", "dismiss(None)", "Close"),
        Binding("left,up", "app.focus_previous", show=False),
        Binding("right,down", "app.focus_next", show=False),
    ]
    AUTO_FOCUS = "Button"

    def __init__(self, heading: str, text: str, **answers: str) -> None:
        super().__init__()
        self.heading, self.text, self.answers = heading, text, answers or {"ok": "OK"}

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = self.heading
            yield VerticalScroll(plain(self.text))
            too_wide = sum(len(label) + BUTTON_CELLS for label in self.answers.values()) > ROW_CELLS
            with Horizontal(classes="buttons stacked" if too_wide else "buttons"):
                for index, (name, label) in enumerate(self.answers.items()):
                    yield Button(label, "default" if index else "primary", id=name, compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.dismiss(event.button.id)


class Busy(Dialog[Any]):
    """Runs a job in a thread, and gives its result or its error. A cancelled job's result never shows.

    A job that `writes`, to the disk or to the case, is waited for even so.
    """

    BINDINGS = [Binding("escape", "cancel", "Cancel")]

    def __init__(self, heading: str, job: Callable[[Progress], Any], *, writes: bool = False) -> None:
        super().__init__()
        self.heading, self.job, self.writes, self.stop = heading, job, writes, threading.Event()

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = self.heading
            yield from (plain("Starting", id="step"), ProgressBar(1, show_eta=False))
            yield Horizontal(Button("Cancel", id="cancel", compact=True), classes="buttons")

    def on_mount(self) -> None:
        self.app.run_worker(self._work, thread=True, description="job")

    def _work(self) -> None:
        try:
            outcome = self.job(self._progress)
        except Exception as error:  # shown as a plain message by whoever started the job
            outcome = error
        if (self.writes or not self.stop.is_set()) and self.app.is_running:
            self.app.call_from_thread(self._finish, outcome)

    def _progress(self, step: str, share: float) -> None:
        if self.stop.is_set() or not self.app.is_running:
            raise Cancelled("cancelled")
        self.app.call_from_thread(self._show, step, share)

    def _show(self, step: str, share: float) -> None:
        if self.is_attached:
            self.query_one("#step", Static).update(printable(step))
            self.query_one(ProgressBar).update(progress=share)

    def _finish(self, outcome: Any) -> None:
        if self.is_active:
            self.dismiss(outcome)
        elif self in self.app.screen_stack:  # a question lies on top
            self.set_timer(0.1, lambda: self._finish(outcome))

    @on(Button.Pressed)
    def action_cancel(self) -> None:
        self.stop.set()
        if not self.writes:  # otherwise wait, so as to say truly whether it was done
            self.dismiss(Cancelled("cancelled"))
