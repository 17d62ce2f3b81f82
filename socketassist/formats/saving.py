"""Putting files on the disk so that a kill or a power cut leaves the earlier ones or the new ones, whole."""

import ctypes
import glob
import os
import shutil
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from socketassist.core.errors import OutputError
from socketassist.formats.files import StrPath, when_free
from socketassist.formats.home import OWNER_ONLY, is_private, make_private_folder

ABANDONED_S = 600  # no save takes this long, so an older unfinished copy was left by a kill
BEING_READ_S = 2  # a file that is denied for longer is open in a viewer
NAME_IN_COPY = 40  # characters of a file's name in its unfinished copy's, which must fit the system's limit
OWN_PREFIX = ".socketassist"  # of the hidden files that keep order in a results folder
OUR_NAMES = "names"  # a list, beside a twin, of the files in it that are ours to remove
MAX_LINKS = 1000  # in a fuller folder, a twin would take a noticeable time to build
AT_FDCWD, RENAME_EXCHANGE = -100, 2  # from Linux's fcntl.h and fs.h; macOS's RENAME_SWAP is 2 as well


def write_file(path: StrPath, data: bytes, *, replace: bool = True) -> None:
    """Write one file. An earlier one stays whole until the new one is on the disk.

    It keeps an earlier file's permissions, and is private to its owner in the user's own folder.
    Raises `OutputError` if it can't be written, or exists and isn't to be replaced.
    """
    with replacing(path, replace=replace) as file:
        file.write(data)


@contextmanager
def replacing(path: StrPath, *, replace: bool = True, private: bool = False) -> Iterator[BinaryIO]:
    """`write_file` for content that comes piece by piece."""
    target = Path(os.path.realpath(path))  # a link keeps pointing at the saved file
    prefix = f".{target.name[:NAME_IN_COPY]}."
    unfinished = target.with_name(f"{prefix}{uuid4().hex[:8]}.writing")
    with writing_to(target.parent, path):
        if not replace and target.exists():
            message = f"{path}: it exists. Choose another file, or replace it."
            raise OutputError(message, code="earlier_results", argument="force")
        if is_private(target):
            private = True
            make_private_folder(target.parent)
        try:
            with _created(unfinished, None if private else target, private) as file:
                yield file
            move(unfinished, target)
        finally:
            with suppress(OSError):
                unfinished.unlink()
        sync_folder(target.parent)
    with suppress(OSError):
        for left in target.parent.glob(f"{glob.escape(prefix)}{'[0-9a-f]' * 8}.writing"):
            if time.time() - left.stat().st_mtime > ABANDONED_S:
                left.unlink()


def move(source: Path, target: Path) -> None:
    """Rename a file or a folder in one step, once no one is reading it or the file that it replaces."""
    when_free(lambda: source.replace(target), BEING_READ_S)


@contextmanager
def writing_to(folder: Path, shown: StrPath) -> Iterator[None]:
    """Create a folder, and remove it again if the block fails. An `OSError` becomes an `OutputError`."""
    created: list[Path] = []
    try:
        created = [parent for parent in (folder, *folder.parents) if not parent.exists()]
        folder.mkdir(parents=True, exist_ok=True)
        yield
        for parent in created:
            sync_folder(parent.parent)
        created = []
    except OSError as error:
        raise OutputError(
            f"{shown}: it can't be written ({error.strerror or error}). Close any program that has its files "
            "open, free some space or choose another folder."
        ) from None
    finally:
        for parent in created:
            with suppress(OSError):
                parent.rmdir()


def write_synced(path: Path, data: bytes, *, like: Path | None = None) -> None:
    """Create a file and wait until it is on the disk. It has the permissions of `like`, or its folder's."""
    with _created(path, like, private=False) as file:
        file.write(data)


@contextmanager
def _created(path: Path, like: Path | None, private: bool) -> Iterator[BinaryIO]:
    with open(
        path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if private else 0o666)
    ) as file:
        if like and sys.platform != "win32":  # there, the only permission to copy is "read-only"
            with suppress(OSError):
                shutil.copymode(like, path)
        yield file
        file.flush()
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Wait until renames are on the disk. Windows and some shares can't be asked to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def replace_files(folder: Path, staging: Path, names: Collection[str], in_place: Collection[str]) -> None:
    """Give the folder the files of these names from `staging`, its subfolder. Any not staged is removed.

    Where the system can swap two folders, a twin with the finished state stands in while the files are moved,
    so the change is one step. The folder itself is then swapped back, since a shell may be open in it.
    Elsewhere (Windows, shares, a folder with subfolders) the order of `_move_in` keeps each moment safe.
    """
    twin = folder.parent / f".{folder.name}.writing" / "twin"
    _discard_twin(twin, folder)  # a kill may have left one
    try:
        if _built_twin(twin, folder, staging, names) and _swapped(twin, folder):
            try:
                sync_folder(folder.parent)
                _move_in(twin, twin / staging.name, names, in_place)
            finally:
                _swapped(twin, folder)
                sync_folder(folder.parent)
        else:
            _move_in(folder, staging, names, in_place)
    finally:
        _discard_twin(twin, folder)


def _move_in(folder: Path, staging: Path, names: Collection[str], in_place: Collection[str]) -> None:
    """Earlier files go aside before any new one comes, so the two are never side by side.

    Those `in_place` are replaced in between, so they are never absent. If a file is locked, as an open PDF is
    on Windows, all is undone.
    """
    aside = staging / ".earlier"
    aside.mkdir()
    earlier = [name for name in names if os.path.lexists(folder / name)]
    staged = sorted((n for n in names if (staging / n).exists()), key=lambda name: name not in in_place)
    copied = [name for name in earlier if name in in_place and name in staged]
    for name in copied:
        shutil.copy2(folder / name, aside / name)
    moves = [(folder / name, aside / name) for name in reversed(earlier) if name not in copied]
    moves += [(staging / name, folder / name) for name in staged]
    try:
        for source, target in moves:
            move(source, target)
    except BaseException as error:
        stuck = source.name
        for source, target in reversed(moves):
            if os.path.lexists(source):
                continue
            if source.name in copied:
                move(aside / source.name, target)
            else:
                move(target, source)
        if isinstance(error, PermissionError):
            raise OutputError(
                f"{stuck} can't be replaced ({error.strerror}). Close any program that has it open, and "
                "try again."
            ) from None
        raise
    sync_folder(folder)


def _built_twin(twin: Path, folder: Path, staging: Path, names: Collection[str]) -> bool:
    """Hard-link the staged files and the folder's other files into a new folder. False if that can't be."""
    with suppress(OSError):
        others = [path for path in folder.iterdir() if path.name not in names and path != staging]
        if sys.platform in ("linux", "darwin") and len(others) <= MAX_LINKS:
            twin.parent.mkdir(OWNER_ONLY)
            write_synced(twin.with_name(OUR_NAMES), b"/".join(map(os.fsencode, names)))
            twin.mkdir()
            shutil.copystat(folder, twin)
            for path in (*others, *staging.iterdir()):
                os.link(path, twin / path.name, follow_symlinks=False)
            sync_folder(twin)
            return True
    return False


def _discard_twin(twin: Path, folder: Path) -> None:
    """Remove our own files and the links. What another program saved there meanwhile goes to the folder."""
    with suppress(OSError):
        if sys.platform == "win32" or twin.parent.lstat().st_uid != os.getuid():  # never another account's
            return
        ours = os.fsdecode(twin.with_name(OUR_NAMES).read_bytes()).split("/")
        for path in list(twin.iterdir()):
            same_name = folder / path.name
            if path.name in ours or path.name.startswith(OWN_PREFIX):
                (shutil.rmtree if path.is_dir() else os.unlink)(path)
            elif not os.path.lexists(same_name):
                path.rename(same_name)
            elif os.path.samestat(path.lstat(), same_name.lstat()):
                path.unlink()
        twin.rmdir()
    with suppress(OSError):
        if not twin.exists():
            twin.with_name(OUR_NAMES).unlink(missing_ok=True)
            twin.parent.rmdir()


def _swapped(first: Path, second: Path) -> bool:
    """Exchange two folders' names in one step, which Python has no call for. False if the system can't."""
    system, one, other = ctypes.CDLL(None), os.fsencode(first), os.fsencode(second)
    if hasattr(system, "renameat2"):
        return system.renameat2(AT_FDCWD, one, AT_FDCWD, other, RENAME_EXCHANGE) == 0
    return hasattr(system, "renamex_np") and system.renamex_np(one, other, RENAME_EXCHANGE) == 0
