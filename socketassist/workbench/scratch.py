"""Private folders for files that a viewer opens, or that a browser uploads."""

import atexit
import shutil
import signal
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock

from socketassist.formats.saving import ABANDONED_S

SCRATCH = "socketassist-viewed-"


def _lock(path: Path) -> BaseFileLock:
    """The system frees it when its process dies."""
    return FileLock(path.with_suffix(".lock"), blocking=False, thread_local=False)


def _is_abandoned(folder: Path) -> bool:
    with suppress(OSError):
        if not (owner := folder / "owner.lock").exists():  # on Windows, a file in a viewer outlasts the lock
            return time.time() - folder.stat().st_mtime > ABANDONED_S
        with _lock(owner):
            return True
    return False


@cache
def _scratch() -> tuple[tempfile.TemporaryDirectory[str], BaseFileLock]:
    folder = tempfile.TemporaryDirectory(prefix=SCRATCH, ignore_cleanup_errors=True)
    (lock := _lock(Path(folder.name, "owner"))).acquire()
    atexit.register(lock.release)  # before the folder goes, as Windows won't remove an open file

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
    for folder in Path(tempfile.gettempdir()).glob(f"{SCRATCH}*"):
        if _is_abandoned(folder):
            shutil.rmtree(folder, ignore_errors=True)
