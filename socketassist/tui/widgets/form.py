"""A form: fields to fill in, which stays open with the library's message until its values are taken."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Input, Label, Static

from socketassist.core.errors import InputError, SocketAssistError, printable
from socketassist.tui.widgets.choice import Choice
from socketassist.tui.widgets.dialogs import plain, sentence

PATHS = ("file", "new file", "folder")
Values = dict[str, Any]


@dataclass(frozen=True)
class Field:
    """Name it after the library's argument, and an error about that argument puts the focus on it."""

    name: str
    label: str
    kind: Literal["text", "number", "file", "new file", "folder", "choice", "tick"] = "text"
    value: Any = None
    choices: Sequence[str] = ()
    hint: str = ""
    needed: bool = False
    beside: bool = False  # on the line of the field before it, with no label shown


class Form(ModalScreen[Any]):
    """Gives what `submit` makes of the values. If that raises, the form stays, with the message."""

    BINDINGS = [
        Binding("escape", "dismiss(None)", "Cancel"),
        Binding("enter,ctrl+s", "submit", "OK"),
        Binding("down", "app.focus_next", show=False, priority=True),
        Binding("up", "app.focus_previous", show=False, priority=True),
    ]
    AUTO_FOCUS = "Input, Choice"

    def __init__(
        self,
        heading: str,
        fields: Sequence[Field],
        submit: Callable[[Values], Any] = dict,
        *,
        verb: str = "OK",
        text: str = "",
        error: Exception | None = None,
    ) -> None:
        super().__init__()
        self.heading, self.fields, self.submit = heading, fields, submit
        self.verb, self.text, self.error = verb, text, error

    def compose(self) -> ComposeResult:
        lines: list[list[Widget]] = []
        for field in self.fields:
            if not field.beside:
                lines.append([Label(printable(field.label), markup=False)])
            lines[-1] += _inputs(field)
        with Vertical(classes="dialog") as box:
            box.border_title = self.heading
            box.border_subtitle = "Tab: next   ←→: choose   Enter: OK   Esc: cancel"
            with VerticalScroll(can_focus=False):
                if self.text:
                    yield plain(self.text, classes="lead")
                yield from (Horizontal(*line, classes="field") for line in lines)
            yield plain("", id="error")
            with Horizontal(classes="buttons"):
                yield Button(self.verb, "primary", id="ok", compact=True)
                yield Button("Cancel", id="cancel", compact=True)

    def on_mount(self) -> None:
        if self.error:
            self._refuse(self.error)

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
            self._refuse(error)
        else:
            self.dismiss(outcome)

    def _refuse(self, error: Exception) -> None:
        self.query_one("#error", Static).update(printable(sentence(error)))
        if isinstance(error, SocketAssistError):
            for field in self.fields:
                if field.name in (error.argument, error.fields.get("detail")):
                    self.query_one(f"#{field.name}").focus()

    def _value(self, field: Field) -> Any:
        box: Any = self.query_one(f"#{field.name}")
        value = _typed(field, box.value.strip()) if isinstance(box, Input) else box.value
        if field.needed and value in (None, ""):
            raise InputError(f"{field.label} is needed.", argument=field.name)
        return value == "yes" if field.kind == "tick" else value


def _inputs(field: Field) -> Iterator[Widget]:
    if field.kind == "tick":
        yield Choice(("no", "yes"), "yes" if field.value else "no", field.name)
    elif field.kind == "choice":
        yield Choice(field.choices, field.value, field.name)
    else:
        text = "" if field.value is None else format(field.value, "zg" if field.kind == "number" else "")
        yield Input(
            text, placeholder=field.hint, id=field.name, compact=True, classes="beside" * field.beside
        )
    if field.kind in PATHS:
        yield Button("Browse", name=field.name, compact=True, classes="browse")


def _typed(field: Field, text: str) -> Any:
    if field.kind in PATHS:
        return Path(text.strip("'\"")).expanduser() if text else None
    if field.kind != "number":
        return text
    try:
        return float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-")) if text else None
    except ValueError:
        raise InputError(
            f"{field.label} should be a number, not {text[:30]!r}.", argument=field.name
        ) from None


def with_values(fields: Sequence[Field], values: Mapping[str, Any]) -> list[Field]:
    """The fields as they were last filled in."""
    return [replace(field, value=values.get(field.name, field.value)) for field in fields]
