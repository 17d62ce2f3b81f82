"""The file picker."""

from collections.abc import Sequence
from pathlib import Path

from textual import events
from textual.widgets import Input
from textual_fspicker import FileOpen, Filters
from textual_fspicker.parts import DirectoryNavigation


class Picker(FileOpen):
    """It starts where the last file was opened. With a `name`, it gives a place to write that.

    It then starts where the last file was written, or else in the home folder. A scan's folder may be on a
    scanner or a share, which is no place for what names the patients.
    """

    folder = Path()
    written: Path | None = None

    def __init__(self, heading: str = "Choose a file", suffixes: Sequence[str] = (), name: str = "") -> None:
        shown = Filters(("Shown", lambda path: not suffixes or path.suffix.lower() in suffixes))
        last, usual = (Picker.written, Path.home()) if name else (Picker.folder, Path())
        super().__init__(
            last if last and last.is_dir() else usual,
            f"{heading}   ↑↓ Enter: go into a folder   Tab Enter: write here" if name else heading,
            open_button="Write" if name else "Open",
            filters=shown,
            must_exist=not name,
            default_file=name,
        )
        self.writes = bool(name)

    def _should_return(self, candidate: Path) -> bool:
        if self.writes:
            Picker.written = candidate.parent
        else:
            Picker.folder = candidate.parent
        return super()._should_return(candidate)

    def on_key(self, event: events.Key) -> None:
        """Typing goes to the name, and the arrows to the list, wherever the focus is."""
        if event.key in ("up", "down"):
            self.query_one(DirectoryNavigation).focus()
        elif event.is_printable and event.character:
            event.stop()
            event.prevent_default()
            box = self.query_one(Input)
            box.select_on_focus = False
            self.set_focus(box)
            box.insert_text_at_cursor(event.character)
