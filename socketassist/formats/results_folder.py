"""A folder of results: written whole or not at all, and never over a file that this program didn't write.

A hidden record in the folder keeps each result's digest and the job that wrote it, such as "design".
"""

import glob
import hashlib
import json
import os
import shutil
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from socketassist.core.errors import OutputError
from socketassist.formats.files import StrPath
from socketassist.formats.saving import (
    OWN_PREFIX,
    move,
    replace_files,
    sync_folder,
    write_file,
    write_synced,
    writing_to,
)

RECORD, LOCK, STAGING = (f"{OWN_PREFIX}{ending}" for ending in (".json", ".lock", ".writing"))
RECORD_FORMAT = 1
CASE_SUFFIX, OUTDATED = ".socketcase", "outdated"
DESIGN_CASE = f"design{CASE_SUFFIX}"
WAIT_S = 60  # for another run to finish writing

# Version 0.1 kept no record. It wrote these files within moments, in this order, and signed all but the last.
UNRECORDED_JOBS = (
    (
        *("socket.stl", "limb.stl", "bones.stl", "shell.stl", "shell.3mf", "socket.aop", "preview.glb"),
        *("trimline.obj", "design.socketcase", "report.pdf", "result.json"),
    ),
    ("limb.stl", "socket.stl", "alignment.json"),
)
UNRECORDED_SPREAD_S = 10  # on a slow share
SIGNATURES = (b"socketassist", b'{"kind": "case"')


class Written(NamedTuple):
    """What is known of an earlier result: its job, and the digests that it may have."""

    job: str
    sha256: list[str]


def check_folder(
    folder: StrPath,
    names: Iterable[str],
    *,
    job: str,
    force: bool,
    inputs: Iterable[StrPath | None] = (),
    updates: Iterable[StrPath | None] = (),
) -> None:
    """Refuse now, before any long work, what `write_results` would refuse for files of these names."""
    try:
        _replaced(Path(folder), dict.fromkeys(names), job, force, inputs, updates)
    except OSError as error:
        raise OutputError(f"{folder}: it can't be used ({error.strerror}). Choose another folder.") from None


def write_results(
    folder: StrPath,
    files: Mapping[str, bytes | None],
    *,
    job: str,
    force: bool,
    inputs: Iterable[StrPath | None] = (),
    updates: Iterable[StrPath | None] = (),
    check: Callable[[], None] = lambda: None,
) -> None:
    """Write a job's files into a folder: all of them, or none.

    With `force` they replace the job's earlier results there, including those that the new set lacks, but
    only if this program wrote each and it hasn't changed since. A name that maps to None must not exist
    afterwards. No file of `inputs` is ever replaced. `updates` are case files whose work the new case carries
    on, which may be replaced although they were saved again. `check` is called once no other run can write
    there, and may raise.

    Raises `OutputError` with the code `earlier_results` (which `force` settles), `not_our_file`,
    `input_in_the_way`, `holds_a_design`, `folder_busy` or `not_written`. Nothing has then changed.
    """
    real = Path(os.path.realpath(folder))
    if real.is_file():
        raise _not_a_folder(folder)
    with locked_folder(real, folder) as staging:
        check()
        record, replaced = _replaced(Path(folder), files, job, force, inputs, updates)
        # The earlier digests stay on record, so that a write that is cut short can be repeated.
        record |= {name: Written(job, [digest]) for name, digest in replaced.items()}
        for name, data in files.items():
            if data is not None:
                write_synced(staging / name, data, like=real / name)
                earlier = [replaced[name]] if name in replaced else []
                record[name] = Written(job, [hashlib.sha256(data).hexdigest(), *earlier])
        write_synced(staging / RECORD, _record_bytes(record))
        names = list(dict.fromkeys([RECORD, *replaced, *files]))
        replace_files(real, staging, names, [RECORD, *filter(_is_case, files)])


def put_results_aside(folder: Path) -> list[str]:
    """Mark a design's results as outdated, with an ending that no slicer opens. Hold `locked_folder` for it.

    The next results that are written there replace them. Returns the names that it took away, which lack
    that of a report that a viewer holds: see `stale_reports`.
    """
    record = _read_record(folder)
    moulds = ("socket.stl", f"socket.stl.{OUTDATED}")  # a report may be left over from an earlier time
    jobs = {entry.job for name, entry in record.items() if _is_case(name) or name in moulds}
    names = [n for n in record if record[n].job in jobs and not (_is_case(n) or OUTDATED in n)]
    # A report stays a PDF, so that it can still be read.
    marked = {n: f"{OUTDATED}-{n}" if n.endswith(".pdf") else f"{n}.{OUTDATED}" for n in names}
    if marked:
        write_file(
            folder / RECORD, _record_bytes(record | {new: record[name] for name, new in marked.items()})
        )
        for name, new in marked.items():
            _rename_result(folder / name, folder / new)
        sync_folder(folder)
    return [name for name in marked if not (folder / name).exists()]


def results_folders(case_path: Path) -> list[Path]:
    """Where a case's results are: in its own folder if `design` wrote it, or else in one for each version."""
    if case_path.name == DESIGN_CASE:
        return [case_path.parent]
    beside = case_path.parent.glob(f"{glob.escape(case_path.stem)}-version-*")
    return [folder for folder in beside if folder.is_dir() and not (folder / DESIGN_CASE).exists()]


def stale_reports(case_path: Path) -> str:
    """A warning of each of a case's reports that couldn't be renamed with its results, or else nothing."""
    with suppress(OSError):
        return " ".join(
            f"The file report.pdf in {folder.name} is out of date. It couldn't be renamed, probably because "
            "it was open in a viewer. Close it, and don't print or sign it."
            for folder in results_folders(case_path.resolve())
            if (folder / f"result.json.{OUTDATED}").exists() and (folder / "report.pdf").exists()
        )
    return ""


def bring_results_back(folder: Path) -> None:
    """The inverse of `put_results_aside`, for results that are current again."""
    marked = {n.removeprefix(f"{OUTDATED}-").removesuffix(f".{OUTDATED}"): n for n in _read_record(folder)}
    if back := {name: outdated for name, outdated in marked.items() if name != outdated}:
        record = _read_record(folder)
        write_file(folder / RECORD, _record_bytes(record | {name: record[old] for name, old in back.items()}))
        for name in sorted(back, key=lambda name: name.endswith(".json")):  # which tells that it is done
            _rename_result(folder / back[name], folder / name)
        sync_folder(folder)


def _rename_result(source: Path, target: Path) -> None:
    if source.suffix == ".pdf":
        with suppress(PermissionError):  # on Windows, a viewer locks it for as long as it is shown
            source.replace(target)
    else:
        move(source, target)


def _record_bytes(record: Mapping[str, Written]) -> bytes:
    entries = {name: entry._asdict() for name, entry in record.items()}
    return json.dumps({"format": RECORD_FORMAT, "files": entries}).encode()


@contextmanager
def locked_folder(folder: Path, shown: StrPath) -> Iterator[Path]:
    """Create a folder if need be and keep other runs out. An `OSError` becomes an `OutputError`."""
    with writing_to(folder, shown), _locked(folder, shown) as staging:
        yield staging


@contextmanager
def _locked(folder: Path, shown: StrPath) -> Iterator[Path]:
    """Keep other runs out, and give an empty subfolder to stage files in. A kill frees the lock."""
    from filelock import FileLock, Timeout  # slow to import

    # A plain folder passes its parent's access on to its files, which `mkdtemp`'s doesn't on Windows. Only
    # the lock's holder may touch it, as Windows puts off removing a folder that another run is looking at.
    staging = folder / STAGING
    try:
        with FileLock(folder / LOCK, timeout=WAIT_S):
            try:
                shutil.rmtree(staging, ignore_errors=True)
                staging.mkdir(exist_ok=True)
                yield staging
            finally:
                shutil.rmtree(staging, ignore_errors=True)
                with suppress(OSError):  # filelock notices a removed file; on Windows it removes it itself
                    (folder / LOCK).unlink()
    except Timeout:
        raise OutputError(
            f"{shown}: another run is writing there. Wait for it, or choose another folder.",
            code="folder_busy",
        ) from None


def _replaced(
    folder: Path,
    files: Mapping[str, bytes | None],
    job: str,
    force: bool,
    inputs: Iterable[StrPath | None],
    updates: Iterable[StrPath | None],
) -> tuple[dict[str, Written], dict[str, str]]:
    """The folder's record, and the digest of each file that would go. Raises if one of them may not."""
    if not folder.exists():
        return {}, {}
    if not folder.is_dir():
        raise _not_a_folder(folder)
    record = _read_record(folder)
    clashing = [name for name in files if os.path.lexists(folder / name)]
    # One job's results belong together, so another job's go as a whole where a name clashes.
    jobs = {job, *(record[name].job for name in clashing if name in record)}
    going = list(dict.fromkeys([*clashing, *(name for name in record if record[name].job in jobs)]))
    carried_on = _among(folder, filter(_is_case, going), updates)
    for name in _among(folder, going, inputs) - carried_on:
        raise OutputError(
            f"{folder / name}: a result would replace this scan or other input. Choose another folder.",
            code="input_in_the_way",
            file=name,
        )
    if job == "design" and not any(map(_is_case, files)):  # its case is saved apart, and stays
        unreplaced = {f"{name}.{OUTDATED}" for name, data in files.items() if data is None}
        going = [name for name in going if not (_is_case(name) or name in unreplaced)]
    if any(map(_is_case, going)) and not any(map(_is_case, files)):
        raise OutputError(
            f"{folder}: it holds a design, whose files would be replaced. Choose another folder.",
            code="holds_a_design",
        )
    digests = {name: _digest(folder / name) for name in going}
    unchanged = {name for name in going if name in record and digests[name] in record[name].sha256}
    same_as_new = {
        n for n in going if (new := files.get(n)) and digests[n] == hashlib.sha256(new).hexdigest()
    }
    if others := [name for name in going if name not in carried_on | unchanged | same_as_new]:
        raise _not_ours(folder, others)
    if going and not force:
        raise OutputError(
            f"{folder}: it holds earlier results ({going[0]}). Replace them, or write elsewhere.",
            code="earlier_results",
            argument="force",
        )
    return record, digests


def _among(folder: Path, names: Iterable[str], paths: Iterable[StrPath | None]) -> set[str]:
    """The names that are one of these files, by whatever path or link."""
    given = [Path(path) for path in paths if path and Path(path).exists()]
    return {name for name in names if (folder / name).exists() and any(map((folder / name).samefile, given))}


def _is_case(name: str) -> bool:
    return name.endswith(CASE_SUFFIX)


def _digest(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_record(folder: Path) -> dict[str, Written]:
    """The earlier results that are still there. A damaged record vouches for none."""
    present = {path.name for path in folder.iterdir()}
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        entries = json.loads((folder / RECORD).read_bytes())["files"].items()
        recorded = {name: Written(str(entry["job"]), list(entry["sha256"])) for name, entry in entries}
        return {name: entry for name, entry in recorded.items() if name in present}
    return {name: entry for names in UNRECORDED_JOBS for name, entry in _unrecorded(folder, names, present)}


def _unrecorded(
    folder: Path, names: tuple[str, ...], present: Collection[str]
) -> Iterator[tuple[str, Written]]:
    """The files of version 0.1 that are signed, and no newer than the figures that it wrote last."""
    *others, last = names
    try:
        finished = (folder / last).stat().st_mtime
        if json.loads((folder / last).read_bytes())["format"] != 1:
            return
    except (OSError, ValueError, TypeError, KeyError):
        return
    found = [
        name
        for name in others
        if name in present
        and (folder / name).is_file()
        and 0 <= finished - (folder / name).stat().st_mtime <= UNRECORDED_SPREAD_S
        and _is_signed(folder / name)
    ]
    if found:
        yield from ((name, Written(last, [_digest(folder / name)])) for name in (*found, last))
        # A case that was saved again still makes the folder a design's.
        yield from ((n, Written(last, [])) for n in others if _is_case(n) and n in present and n not in found)


def _is_signed(path: Path) -> bool:
    contents = [path.read_bytes()]
    with suppress(Exception), zipfile.ZipFile(path) as archive:  # most aren't zips
        contents += [archive.open(entry).read(1000) for entry in archive.infolist()]
    return any(signature in data for data in contents for signature in SIGNATURES)


def _not_ours(folder: Path, names: list[str]) -> OutputError:
    which = f"{names[0]} was" if len(names) == 1 else f"{', '.join(names[:12])} were"
    return OutputError(
        f"{folder}: {which} changed since this program wrote there, or put there by another, and won't be "
        f"replaced. Move {'it' if len(names) == 1 else 'them'} away, or choose another folder.",
        code="not_our_file",
        files=tuple(names),
    )


def _not_a_folder(folder: StrPath) -> OutputError:
    return OutputError(f"{folder}: this is a file, not a folder. Choose another folder.")
