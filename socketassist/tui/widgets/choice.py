"""One of a few words, on one line. What looks chosen is what is chosen: there is no separate cursor."""

from collections.abc import Sequence

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.reactive import reactive
from textual.widget import Widget

from socketassist.core.errors import printable

PADDING = 5  # cells around each word
CHOSEN = "bold $text on $primary"


class Choice(Widget, can_focus=True):
    """Where the words don't all fit, only the chosen one shows. A letter chooses the next that it starts."""

    BINDINGS = [Binding("left", "step(-1)", show=False), Binding("right,space", "step(1)", show=False)]
    value: reactive[str | None] = reactive(None)

    def __init__(self, choices: Sequence[str], value: str | None, id: str) -> None:
        super().__init__(id=id)
        self.choices, self.value = list(choices), value

    @property
    def all_fit(self) -> bool:
        return sum(len(word) + PADDING for word in self.choices) <= self.size.width + 1

    def render(self) -> Content:
        if not self.all_fit:
            count = f" ▸  {self.choices.index(self.value) + 1 if self.value else 0} of {len(self.choices)}"
            return Content.assemble(" ◂ ", (f" {printable(self.value or 'choose')} ", CHOSEN), count)
        return Content(" ").join(
            Content.styled(f" ● {printable(word)} ", CHOSEN)
            if word == self.value
            else Content(f" ○ {printable(word)} ")
            for word in self.choices
        )

    def action_step(self, by: int) -> None:
        """From nothing, an arrow takes the word at its own end."""
        if self.value:
            self.value = self.choices[(self.choices.index(self.value) + by) % len(self.choices)]
        else:
            self.value = self.choices[-(by > 0)]

    def on_key(self, event: events.Key) -> None:
        after = self.choices.index(self.value) + 1 if self.value else 0
        in_turn = self.choices[after:] + self.choices[:after]
        self.value = next((word for word in in_turn if word[0] == event.character), self.value)

    def on_click(self, event: events.Click) -> None:
        if not self.all_fit:
            return self.action_step(-1 if event.x < len(" ◂ ") else 1)
        column = event.x
        for word in self.choices:
            if 0 <= column < len(word) + PADDING:
                self.value = word
            column -= len(word) + PADDING
