"""Reading a user's file, or a zip, within a limit of size."""

import io
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import BinaryIO, TypeVar

from socketassist.core.errors import InputError, SocketAssistError

StrPath = str | PathLike[str]
MB = 1_000_000
EMPTY = "the file is empty. Save or export it again."
ZIP_ENCRYPTED = 0x1  # a bit of an entry's flags
BEING_REPLACED_S, RETRY_S = 0.2, 0.01

T = TypeVar("T")


def when_free(step: Callable[[], T], within_s: float) -> T:
    """Do something to a file, and again while it is denied.

    Windows denies renaming a file that anyone is reading, such as a colleague's list of patients or a virus
    scanner, and reading one that is being renamed.
    """
    deadline = time.monotonic() + within_s
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return step()
        time.sleep(RETRY_S)
    return step()


def open_to_read(path: Path) -> BinaryIO:
    """It waits for a file that is being saved at this moment."""
    return when_free(lambda: path.open("rb"), BEING_REPLACED_S)


@contextmanager
def about(path: StrPath) -> Iterator[None]:
    """Put a file's name in front of any of the library's errors."""
    try:
        yield
    except SocketAssistError as error:
        error.args = (f"{path}: {error}",)
        raise


def check_size(size: int, limit_mb: int, what: str = "the file is") -> None:
    """Refuse a size in bytes that is over the limit."""
    if size > limit_mb * MB:
        raise InputError(
            f"{what} {size / MB:,.0f} MB, over the limit of {limit_mb} MB. Export a smaller one."
        )


@contextmanager
def opened(path: Path, limit_mb: int) -> Iterator[BinaryIO]:
    """A file to read. One that is missing, empty or too large is an `InputError`."""
    try:
        if not path.is_file():
            raise InputError(
                "it isn't a file. Check the path." if path.exists() else "no such file. Check the path."
            )
        check_size(size := path.stat().st_size, limit_mb)
        if not size:
            raise InputError(EMPTY)
        with open_to_read(path) as file:
            yield file
    except OSError as error:
        raise InputError(
            f"it can't be read ({error.strerror}). Check the path and its permissions.", code="unreadable"
        ) from None


def read_bytes(path: Path, limit_mb: int) -> bytes:
    """A file's content, within the same limits."""
    with opened(path, limit_mb) as file:
        if (data := file.read()).isspace():
            raise InputError(EMPTY)
    return data


def open_zip(data: bytes | BinaryIO, limit_mb: int) -> zipfile.ZipFile:
    """A zip, once its files are known to fit within the limit."""
    archive = zipfile.ZipFile(io.BytesIO(data) if isinstance(data, bytes) else data)
    entries = archive.infolist()
    check_size(sum(entry.file_size for entry in entries), limit_mb, "unzipped, it is")
    if any(entry.flag_bits & ZIP_ENCRYPTED for entry in entries):
        raise InputError("it is locked with a password. Unzip it first.", code="locked_zip")
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        # zipfile inflates the other kinds with no bound on memory.
        raise InputError("it is damaged, or zipped in an unusual way. Unzip it first.", code="damaged")
    return archive


def read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """A file of a zip. It isn't inflated past the size that it states, so a false size can't take memory."""
    return archive.open(entry).read(entry.file_size + 1)


def unzipped(data: bytes | BinaryIO, limit_mb: int) -> dict[str, bytes]:
    """All the files of a zip, by name."""
    archive = open_zip(data, limit_mb)
    return {entry.filename: read_entry(archive, entry) for entry in archive.infolist()}
