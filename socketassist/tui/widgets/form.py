"""Draws any declared form. It stays open, with the library's message, until its texts are taken."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from inspect import isawaitable
from itertools import groupby
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widget import Widget
from textual.widgets import Button, Input, Label, Static, TextArea

from socketassist.core.errors import Cancelled, SocketAssistError, printable
from socketassist.forms.form import Field, Form, Texts
from socketassist.tui.widgets.choice import Choice
from socketassist.tui.widgets.dialogs import Dialog, plain, sentence
from socketassist.tui.widgets.inputs import FileBox, Note

OTHER = "\0"  # the choice that is typed or picked in the line below it
Submit = Callable[[Texts], Any]


class FormScreen(Dialog[Any]):
    """Gives what `submit` makes of the texts, or True. If that raises or gives False, the form stays.

    `submit` may be a coroutine, and so may `others`, which are further buttons by their labels. `keep` is
    given the texts whenever they change.
    """

    BINDINGS = [
        Binding("escape", "dismiss(None)", "Cancel"),
        Binding("enter,ctrl+s", "submit", "OK"),
        # With priority, the focus moves before the next key is delivered, however soon that follows.
        Binding("tab", "app.focus_next", show=False, priority=True),
        Binding("shift+tab", "app.focus_previous", show=False, priority=True),
        Binding("down", "move(1)", show=False, priority=True),
        Binding("up", "move(-1)", show=False, priority=True),
    ]
    AUTO_FOCUS = ""

    def __init__(
        self,
        form: Form,
        submit: Submit | None = None,
        *,
        verb: str = "OK",
        others: Mapping[str, Submit] | None = None,
        keep: Submit | None = None,
        focus: str = "",
    ) -> None:
        super().__init__()
        self.form, self.heading, self.verb, self.keep, self.first = form, form.title, verb, keep, focus
        self.buttons, self._busy = {verb: submit or form.read, **(others or {})}, False

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = self.heading
            box.border_subtitle = "Tab: next   ←→: choose   Enter: OK   Esc: cancel"
            with Fields(can_focus=False):
                yield from self.beside()
                if self.form.about:
                    yield plain(self.form.about, classes="lead")
                yield from self._lines()
            yield from (plain("", id="help"), plain("", id="error"))
            with Horizontal(classes="buttons"):
                for label in self.buttons:
                    yield Button(
                        label, "primary" if label == self.verb else "default", name=label, compact=True
                    )
                yield Button("Cancel", compact=True)

    def beside(self) -> Iterator[Widget]:
        """Anything that stands beside the fields."""
        return iter(())

    def _lines(self) -> Iterator[Widget]:
        """Groups with the same labels are the rows of a table. Any other group is listed under its name."""
        groups = [list(fields) for _, fields in groupby(self.form.fields, lambda field: field.group)]
        labels = [[field.label for field in fields] for fields in groups]
        for index, fields in enumerate(groups):
            if labels.count(labels[index]) > 1:
                if labels.index(labels[index]) == index:
                    yield Horizontal(*map(_label, fields), classes="columns")
                yield Horizontal(*map(self._box, fields), classes="columns")
                continue
            if fields[0].group and len(groups) > 1:
                yield plain(fields[0].group, classes="group")
            for field in fields:
                yield from self._field_lines(field)

    def _field_lines(self, field: Field) -> Iterator[Widget]:
        yield Horizontal(_label(field), self._box(field), classes="field")
        if _is_open(field):
            typed, picked = Input(id=f"{field.name}-typed", compact=True), FileBox("", f"{field.name}-file")
            yield Horizontal(Label(""), typed, picked, id=f"{field.name}-other", classes="field other")

    def _box(self, field: Field) -> Widget:
        text, box = self.form.texts.get(field.name, ""), None
        if field.kind in ("choice", "switch"):
            usual = next((words for name, words in field.choices.items() if field.blank in (name, words)), "")
            words = {"": f"{usual} (usual)" if usual else field.blank} if field.blank else {}
            words |= {"no": "No", "yes": "Yes"} if field.kind == "switch" else field.choices
            words |= {text: text} if text and text not in words else {}
            box = Choice(words | ({OTHER: "other"} if _is_open(field) else {}), text, field.name)
        other = {"file": FileBox, "note": Note}.get(field.kind)
        drawn = box or (other and other(text, field.name))
        return (drawn or Input(text, field.blank, id=field.name, compact=True)).add_class("box")

    @property
    def texts(self) -> dict[str, str]:
        """What is typed, by the fields' names."""

        def text(name: str) -> str:
            value = getattr(self.query_one(f"#{name}"), "value", "")
            return text(f"{name}-file") or text(f"{name}-typed") if value == OTHER else value

        return {field.name: text(field.name) for field in self.form.fields}

    def on_mount(self) -> None:
        """The words above the fields stay in view, as far as there is room."""
        box = self.query_one(f"#{self.first}") if self.first else self.query(".box").first()
        self.set_focus(box, scroll_visible=False)
        self.call_after_refresh(box.scroll_visible, animate=False)

    def on_descendant_focus(self) -> None:
        name = str(self.focused and self.focused.id).partition("-")[0]
        about = next((field.about for field in self.form.fields if field.name == name), "")
        self.query_one("#help", Static).update(printable(about))

    @on(Input.Changed)
    @on(TextArea.Changed)
    @on(Choice.Changed)
    def _changed(self) -> None:
        for field in filter(_is_open, self.form.fields):
            shown = self.query_one(f"#{field.name}", Choice).value == OTHER
            self.query_one(f"#{field.name}-other").display = shown
        try:
            if self.keep and not self._busy:
                self.keep(self.texts)
        except SocketAssistError as error:
            self._refuse(error)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.name:
            self.action_submit(event.button.name)
        else:
            self.dismiss(None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """A note of several lines keeps the arrows for itself."""
        return action != "move" or not isinstance(self.focused, Note)

    def action_move(self, by: int) -> None:
        """In a table, to the box above or below."""
        boxes, line = [*self.query(".columns > .box")], self.focused and self.focused.parent
        if line and self.focused in boxes:
            at = boxes.index(self.focused) + by * len(line.children)
            self.set_focus(boxes[min(max(at, 0), len(boxes) - 1)])
            if 0 <= at < len(boxes):
                return
        (self.focus_next if by > 0 else self.focus_previous)()

    def on_input_submitted(self) -> None:
        self.action_submit()

    def action_submit(self, button: str = "") -> None:
        if not self._busy:  # a second press must not do it twice
            self._busy = True
            self.run_worker(self._submit(self.buttons[button or self.verb]))

    async def _caught_up(self) -> None:
        """After a burst of keys, a box may still be taking its own when Enter reaches another."""
        for box in self.query(Input):
            taken = asyncio.Event()
            if box.message_queue_size and box.call_later(taken.set):
                await taken.wait()

    async def _submit(self, submit: Submit) -> None:
        await self._caught_up()
        try:
            outcome = await outcome if isawaitable(outcome := submit(self.texts)) else outcome
        except SocketAssistError as error:
            outcome = False
            self._refuse(error)
        if outcome is False:
            self._busy = False
        else:
            self.dismiss(True if outcome is None else outcome)

    def _refuse(self, error: SocketAssistError) -> None:
        self.query_one("#error", Static).update(
            "" if isinstance(error, Cancelled) else printable(sentence(error))
        )
        for field in self.form.fields:
            if field.name in (error.argument, error.fields.get("detail")):
                self.query_one(f"#{field.name}").focus()


class Fields(VerticalScroll, inherit_bindings=False):
    """It scrolls to the field that has the focus, and leaves the arrow keys to the form."""


def _label(field: Field) -> Label:
    return Label(printable(", ".join(filter(None, (field.label, field.unit)))), markup=False)


def _is_open(field: Field) -> bool:
    """Whether it takes more than its choices, such as a blend or a file."""
    return field.kind in ("choice", "switch") and field.parse is str
