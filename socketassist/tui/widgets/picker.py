"""The file picker."""

from collections.abc import Sequence
from pathlib import Path

from textual import events
from textual.screen import ModalScreen
from textual.widgets import Input
from textual_fspicker import FileOpen, Filters, SelectDirectory


class Picker(FileOpen):
    def __init__(
        self, heading: str = "Choose a file", suffixes: Sequence[str] = (), *, must_exist: bool = True
    ) -> None:
        shown = Filters(("Shown", lambda path: not suffixes or path.suffix.lower() in suffixes))
        super().__init__(".", heading, filters=shown, must_exist=must_exist)

    def on_key(self, event: events.Key) -> None:
        """Typing goes to the name, wherever the focus is."""
        if event.is_printable and event.character:
            event.stop()
            event.prevent_default()
            box = self.query_one(Input)
            box.select_on_focus = False
            self.set_focus(box)
            box.insert_text_at_cursor(event.character)


def picker_for(kind: str) -> ModalScreen[Path | None]:
    return SelectDirectory(".", "Choose a folder") if kind == "folder" else Picker(must_exist=kind == "file")
