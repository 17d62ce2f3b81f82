"""One of a few words, on one line. What looks chosen is what is chosen: there is no separate cursor."""

from collections.abc import Sequence

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.reactive import reactive
from textual.widget import Widget

PADDING = 5  # cells around each word


class Choice(Widget, can_focus=True):
    BINDINGS = [Binding("left", "step(-1)", show=False), Binding("right,space", "step(1)", show=False)]
    value: reactive[str | None] = reactive(None)

    def __init__(self, choices: Sequence[str], value: str | None, id: str) -> None:
        super().__init__(id=id)
        self.choices, self.value = choices, value

    def render(self) -> Content:
        return Content(" ").join(
            Content.styled(f" ● {word} ", "bold $text on $primary")
            if word == self.value
            else Content(f" ○ {word} ")
            for word in self.choices
        )

    def action_step(self, by: int) -> None:
        """From nothing, an arrow takes the word on its own side of a pair."""
        at = self.choices.index(self.value) if self.value else (0 if by > 0 else 1)
        self.value = self.choices[(at + by) % len(self.choices)]

    def on_key(self, event: events.Key) -> None:
        if word := next(
            (word for word in self.choices if word[0] == event.character != (self.value or " ")[0]), None
        ):
            self.value = word

    def on_click(self, event: events.Click) -> None:
        column = event.x
        for word in self.choices:
            if 0 <= column < len(word) + PADDING:
                self.value = word
            column -= len(word) + PADDING
