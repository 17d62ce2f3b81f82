"""Reading a user's file, and writing results whole or not at all."""

import io
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path

from socketassist.core.errors import InputError, OutputError, SocketAssistError

StrPath = str | PathLike[str]
MB = 1_000_000
ZIP_ENCRYPTED = 0x1  # a bit of an entry's flags


@contextmanager
def about(path: StrPath) -> Iterator[None]:
    """Put a file's name in front of any of the library's errors."""
    try:
        yield
    except SocketAssistError as error:
        error.args = (f"{path}: {error}",)
        raise


def check_size(size: int, limit_mb: int, what: str = "the file is") -> None:
    if size > limit_mb * MB:
        raise InputError(
            f"{what} {size / MB:,.0f} MB, over the limit of {limit_mb} MB. Export a smaller one."
        )


def read_bytes(path: Path, limit_mb: int) -> bytes:
    try:
        if not path.is_file():
            raise InputError(
                "it isn't a file. Check the path." if path.exists() else "no such file. Check the path."
            )
        check_size(path.stat().st_size, limit_mb)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(
            f"it can't be read ({error.strerror}). Check the path and its permissions."
        ) from None
    if not data or data.isspace():
        raise InputError("the file is empty. Save or export it again.")
    return data


def check_folder(folder: StrPath, names: Iterable[str], *, force: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse a folder that can't take these files, holds one already, or where one would replace an input."""
    folder = Path(folder)
    try:
        if folder.exists() and not folder.is_dir():
            raise OutputError(f"{folder}: this is a file, not a folder. Choose another folder.")
        earlier = [folder / name for name in names if (folder / name).exists()]
        for given in inputs:
            if given.exists() and any(target.samefile(given) for target in earlier):
                raise OutputError(
                    f"{given}: a result of the same name would replace this scan. Choose another folder."
                )
        if earlier and not force:
            raise OutputError(
                f"{folder}: it holds earlier results ({earlier[0].name}). Replace them, or write elsewhere.",
                code="earlier_results",
                argument="force",
            )
    except OSError as error:
        raise OutputError(f"{folder}: it can't be used ({error.strerror}). Choose another folder.") from None


def open_zip(data: bytes, limit_mb: int) -> zipfile.ZipFile:
    """A zip in memory, once its files are known to fit within the limit."""
    archive = zipfile.ZipFile(io.BytesIO(data))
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


def unzipped(data: bytes, limit_mb: int) -> dict[str, bytes]:
    """All the files of a zip, by name."""
    archive = open_zip(data, limit_mb)
    return {entry.filename: read_entry(archive, entry) for entry in archive.infolist()}


def write_all(folder: Path, files: Mapping[str, bytes | None]) -> None:
    """Write the files into the folder, replacing earlier ones only once every new one is on the disk.

    None removes an earlier file that the new results don't have.
    """
    created = [parent for parent in (folder, *folder.parents) if not parent.exists()]
    staging = None
    try:
        for name in files:
            if (folder / name).is_dir():
                raise IsADirectoryError(0, f"{name} is a folder")
        folder.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(prefix=".writing-", dir=folder))
        for name, data in files.items():
            if data is not None:
                (staging / name).write_bytes(data)
        _swap(folder, staging, list(files))
        created = []
    except OSError as error:
        raise OutputError(
            f"{folder}: the results can't be written ({error.strerror}). "
            "Close any program that has them open, free some space or choose another folder."
        ) from None
    finally:
        if staging:
            shutil.rmtree(staging, ignore_errors=True)
        for parent in created:
            with suppress(OSError):
                parent.rmdir()


def _swap(folder: Path, staging: Path, names: list[str]) -> None:
    """Move the staged files in, and undo it all if one is locked, as an open PDF is on Windows."""
    moves = [(folder / name, staging / f"earlier-{name}") for name in names if len(names) > 1]
    moves += [(staging / name, folder / name) for name in names]
    done = []
    try:
        for source, target in moves:
            if source.exists():
                source.replace(target)
                done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.replace(source)
        raise
