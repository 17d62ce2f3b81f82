"""One of a few words, on one line. What looks chosen is what is chosen: there is no separate cursor."""

from collections.abc import Mapping

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.message import Message
from textual.reactive import reactive
from textual.widget import Widget

from socketassist.core.errors import printable

PADDING = 5  # cells around each word
CHOSEN = "bold $text on $primary"


class Choice(Widget, can_focus=True):
    """Where the words don't all fit, only the chosen one shows. A letter chooses the next that it starts."""

    BINDINGS = [Binding("left", "step(-1)", show=False), Binding("right,space", "step(1)", show=False)]
    value: reactive[str] = reactive("")

    class Changed(Message):
        """Another word has been chosen."""

    def __init__(self, choices: Mapping[str, str], value: str, id: str) -> None:
        """`choices` has the words for each value."""
        super().__init__(id=id)
        self.words, self.names = {name: printable(words) for name, words in choices.items()}, list(choices)
        self.set_reactive(Choice.value, value)

    @property
    def all_fit(self) -> bool:
        return sum(len(word) + PADDING for word in self.words.values()) <= self.size.width + 1

    @property
    def place(self) -> int:
        """Of the chosen word, from 1. With none, it is 0."""
        return self.names.index(self.value) + 1 if self.value in self.words else 0

    def render(self) -> Content:
        if not self.all_fit:
            chosen = f" {self.words.get(self.value, 'choose')} "
            return Content.assemble(" ◂ ", (chosen, CHOSEN), f" ▸  {self.place} of {len(self.names)}")
        return Content(" ").join(
            Content.styled(f" ● {word} ", CHOSEN) if name == self.value else Content(f" ○ {word} ")
            for name, word in self.words.items()
        )

    def watch_value(self) -> None:
        self.post_message(self.Changed())

    def action_step(self, by: int) -> None:
        """From nothing, right takes the first word and left the last."""
        self.value = self.names[(self.place - 1 + by) % len(self.names) if self.place else -(by < 0)]

    def on_key(self, event: events.Key) -> None:
        in_turn, letter = self.names[self.place :] + self.names[: self.place], event.character
        self.value = next((name for name in in_turn if self.words[name][:1].lower() == letter), self.value)

    def on_click(self, event: events.Click) -> None:
        if not self.all_fit:
            return self.action_step(-1 if event.x < len(" ◂ ") else 1)
        column = event.x
        for name, word in self.words.items():
            if 0 <= column < len(word) + PADDING:
                self.value = name
            column -= len(word) + PADDING
