"""The recent cases, and unsaved work that is kept in case of a crash. A read-only home only loses both."""

import json
from contextlib import suppress
from pathlib import Path

from socketassist.errors import SocketAssistError
from socketassist.formats.files import write_all
from socketassist.formats.home import home

SUFFIX, MOST_RECENT = ".socketcase", 8


def recent() -> list[Path]:
    with suppress(OSError, ValueError, TypeError, KeyError):
        return [
            path
            for name in json.loads((home() / "recent.json").read_bytes())["cases"]
            if (path := Path(name)).is_file()
        ]
    return []


def remember(path: Path) -> None:
    names = [*dict.fromkeys(map(str, [path.resolve(), *recent()]))][:MOST_RECENT]
    with suppress(SocketAssistError):
        write_all(home(), {"recent.json": json.dumps({"format": 1, "cases": names}).encode()})


def unsaved_folder() -> Path:
    return home() / "unsaved"


def unsaved() -> list[Path]:
    """Newest first."""
    with suppress(OSError):
        return sorted(unsaved_folder().glob(f"*{SUFFIX}"), key=lambda path: -path.stat().st_mtime)
    return []
