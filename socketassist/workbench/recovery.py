"""What the UI keeps on the disk: recent cases, unsaved work and files for viewers. Any may fail unheard."""

import json
import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from uuid import uuid4

from filelock import BaseFileLock, FileLock

from socketassist.core.errors import SocketAssistError
from socketassist.formats.home import home, make_private_folder
from socketassist.formats.saving import write_file

SUFFIX, MAX_RECENT, MAX_NAME = ".socketcase", 8, 40
SCRATCH = "socketassist-viewed-"


def recent() -> list[Path]:
    """The cases that were last opened or saved and still exist, newest first."""
    with suppress(OSError, ValueError, TypeError, KeyError):
        return [
            path
            for name in json.loads((home() / "recent.json").read_bytes())["cases"]
            if (path := Path(name)).is_file()
        ]
    return []


def remember(path: Path) -> None:
    """Put a case at the top of `recent`."""
    names = [*dict.fromkeys(map(str, [path.resolve(), *recent()]))][:MAX_RECENT]
    with suppress(SocketAssistError):
        write_file(home() / "recent.json", json.dumps({"format": 1, "cases": names}).encode())


class RecoveryFile:
    """The copy of a case that a crash leaves behind. While its window is open, no other is offered it."""

    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, _lock(path)
        self.name = path.stem.partition("-")[2]

    @classmethod
    def new(cls, name: str) -> "RecoveryFile":
        return cls(home() / "unsaved" / f"{uuid4().hex}-{name[:MAX_NAME]}{SUFFIX}")

    def hold(self) -> bool:
        """False if another window has it."""
        with suppress(OSError):  # which a time-out is
            make_private_folder(self.path.parent)  # even the files' names tell of patients
            return self._lock.is_locked or bool(self._lock.acquire())
        return False

    def release(self) -> None:
        self._lock.release()

    def drop(self) -> None:
        self.release()
        for path in (self.path, Path(self._lock.lock_file)):
            with suppress(OSError):
                path.unlink()


def _lock(path: Path) -> BaseFileLock:
    """The system frees it when its process dies."""
    return FileLock(path.with_suffix(".lock"), blocking=False, thread_local=False)


def _is_abandoned(path: Path) -> bool:
    with suppress(OSError), _lock(path):
        return True
    return False


def unsaved() -> list[RecoveryFile]:
    """What closed windows have left, newest first."""
    with suppress(OSError):
        found = filter(_is_abandoned, (home() / "unsaved").glob(f"*{SUFFIX}"))
        return [RecoveryFile(path) for path in sorted(found, key=lambda path: -path.stat().st_mtime)]
    return []


@cache
def _scratch() -> tuple[tempfile.TemporaryDirectory[str], BaseFileLock]:
    folder = tempfile.TemporaryDirectory(prefix=SCRATCH, ignore_cleanup_errors=True)
    (lock := _lock(Path(folder.name, "owner"))).acquire()

    def hung_up(number: int, frame: object) -> None:
        folder.cleanup()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    for name in {"SIGHUP", "SIGTERM"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], hung_up)
    return folder, lock


def scratch() -> Path:
    """A private folder for what a viewer opens. It goes when the program ends or its terminal closes."""
    return Path(_scratch()[0].name)


@contextmanager
def short_lived_folder() -> Iterator[Path]:
    """A private folder that goes when the block ends or, if the program is killed, at the next `sweep`."""
    with (
        tempfile.TemporaryDirectory(prefix=SCRATCH, ignore_cleanup_errors=True) as folder,
        _lock(Path(folder, "owner")),
    ):
        (inner := Path(folder, "files")).mkdir()
        yield inner


def sweep() -> None:
    """Remove what a killed program left for its viewers."""
    for owner in Path(tempfile.gettempdir()).glob(f"{SCRATCH}*/owner.lock"):
        if _is_abandoned(owner):
            shutil.rmtree(owner.parent, ignore_errors=True)
