"""Questions, messages, forms, and slow work with its progress."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Input, Label, ProgressBar, Select, Static

from socketassist.core.errors import Cancelled, InputError, SocketAssistError, printable
from socketassist.core.progress import Progress
from socketassist.tui.widgets.choice import Choice

PATHS = ("file", "new file", "folder")


def plain(text: str, **options: Any) -> Static:
    """Text as it was typed: never markup, and never a control sequence."""
    return Static("\n".join(map(printable, text.split("\n"))), markup=False, **options)


def sentence(error: Exception) -> str:
    if not isinstance(error, SocketAssistError):  # its text could hold patient data, and means nothing here
        return f"Something unexpected went wrong ({type(error).__name__}). Nothing was changed."
    text = str(error)
    return text if ": " in text[:300] else text[:1].upper() + text[1:]


class Ask(ModalScreen[str | None]):
    """Gives the chosen answer's id, or None for Escape. The first answer has the focus."""

    BINDINGS = [
        Binding("escape", "dismiss(None)", "Close"),
        Binding("left", "app.focus_previous", show=False),
        Binding("right", "app.focus_next", show=False),
    ]
    AUTO_FOCUS = "Button"

    def __init__(self, heading: str, text: str, **answers: str) -> None:
        super().__init__()
        self.heading, self.text, self.answers = heading, text, answers or {"ok": "OK"}

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = self.heading
            yield VerticalScroll(plain(self.text))
            with Horizontal(classes="buttons"):
                for index, (name, label) in enumerate(self.answers.items()):
                    yield Button(label, "default" if index else "primary", id=name, compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.dismiss(event.button.id)


class Busy(ModalScreen[Any]):
    """Runs a job in a thread, and gives its result or its error. A cancelled job's result never shows."""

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
        if not self.writes:  # otherwise wait, so as to say truly whether the files were written
            self.dismiss(Cancelled("cancelled"))


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    kind: Literal["text", "number", "file", "new file", "folder", "choice", "tick"] = "text"
    value: Any = None
    choices: Sequence[str] = ()
    hint: str = ""
    needed: bool = False


class Form(ModalScreen[Any]):
    """Gives what `submit` makes of the values. If that raises, the form stays, with the message."""

    BINDINGS = [Binding("escape", "dismiss(None)", "Cancel"), Binding("enter,ctrl+s", "submit", "OK")]
    AUTO_FOCUS = "Input, Choice, Select"

    def __init__(
        self,
        heading: str,
        fields: Sequence[Field],
        submit: Callable[[dict[str, Any]], Any] = dict,
        *,
        verb: str = "OK",
        text: str = "",
        error: str = "",
    ) -> None:
        super().__init__()
        self.heading, self.fields, self.submit, self.verb, self.text, self.error = (
            heading,
            fields,
            submit,
            verb,
            text,
            error,
        )

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title, box.border_subtitle = (
                self.heading,
                "Tab: next   ←→: choose   Enter: OK   Esc: cancel",
            )
            with VerticalScroll(can_focus=False):
                if self.text:
                    yield plain(self.text, classes="lead")
                for field in self.fields:
                    with Horizontal(classes="field"):
                        yield from (Label(field.label, markup=False), _control(field))
                        if field.kind in PATHS:
                            yield Button("Browse", name=field.name, compact=True, classes="browse")
            yield plain(self.error, id="error")
            with Horizontal(classes="buttons"):
                yield from (
                    Button(self.verb, "primary", id="ok", compact=True),
                    Button("Cancel", id="cancel", compact=True),
                )

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.name:
            from socketassist.tui.widgets.picker import picker_for  # the first screen doesn't wait for it

            kind = next(field.kind for field in self.fields if field.name == event.button.name)
            box = self.query_one(f"#{event.button.name}", Input)
            self.app.push_screen(picker_for(kind), lambda path: setattr(box, "value", str(path or box.value)))
        elif event.button.id == "ok":
            self.action_submit()
        else:
            self.dismiss(None)

    @on(Input.Submitted)
    def action_submit(self) -> None:
        try:
            outcome = self.submit({field.name: self._value(field) for field in self.fields})
        except SocketAssistError as error:
            self.query_one("#error", Static).update(printable(sentence(error)))
        else:
            self.dismiss(outcome)

    def _value(self, field: Field) -> Any:
        control: Any = self.query_one(f"#{field.name}")
        if isinstance(control, Input):
            value = _typed(field, control.value.strip())
        else:
            value = control.selection if isinstance(control, Select) else control.value
        value = value == "yes" if field.kind == "tick" else value
        if field.needed and value in (None, ""):
            control.focus()
            raise InputError(f"{field.label} is needed.")
        return value


def _control(field: Field) -> Widget:
    if field.kind == "tick":
        return Choice(("no", "yes"), "yes" if field.value else "no", field.name)
    if field.kind == "choice" and sum(len(choice) + 5 for choice in field.choices) < 48:
        return Choice(field.choices, field.value, field.name)
    if field.kind == "choice":
        value = Select.NULL if field.value is None else field.value
        return Select(
            ((choice, choice) for choice in field.choices),
            value=value,
            allow_blank=field.value is None,
            id=field.name,
            compact=True,
        )
    shown = "" if field.value is None else f"{field.value:g}" if field.kind == "number" else str(field.value)
    return Input(shown, placeholder=field.hint, id=field.name, compact=True)


def _typed(field: Field, text: str) -> Any:
    if field.kind in PATHS:
        return Path(text.strip("'\"")).expanduser() if text else None
    if field.kind != "number":
        return text
    try:
        return float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-")) if text else None
    except ValueError:
        raise InputError(f"{field.label} should be a number, not {text[:30]!r}.") from None


def with_values(fields: Sequence[Field], values: Mapping[str, Any]) -> list[Field]:
    return [Field(**vars(field) | {"value": values.get(field.name, field.value)}) for field in fields]
