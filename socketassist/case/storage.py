"""The case file: writing it without losing what an earlier one recorded, and reading it."""

import os
import warnings
import zipfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from socketassist.case import schema
from socketassist.case.case import Case
from socketassist.case.decisions import Decision
from socketassist.case.encoding import (
    BLOB_LIMIT_MB,
    FORMAT,
    Blob,
    Reader,
    blob_of,
    content_blob,
    parts_blob,
    read_parts,
    refusing_damage,
)
from socketassist.case.outdated_files import OutdatedFiles, outdated_files
from socketassist.case.overwriting import check_nothing_lost, is_current_release
from socketassist.case.record import CaseRecord
from socketassist.case.version import Version
from socketassist.core.deferred import Deferred
from socketassist.core.errors import InputError, OutputError
from socketassist.core.patient import Patient
from socketassist.design.proposal import Design
from socketassist.formats.archive import archive_bytes, read_archive
from socketassist.formats.files import MB, StrPath, about, opened
from socketassist.formats.results_folder import (
    CASE_SUFFIX,
    DESIGN_CASE,
    OUTDATED,
    bring_results_back,
    locked_folder,
    put_results_aside,
    results_folders,
    stale_reports,
)
from socketassist.formats.saving import write_file

SUFFIX, CASE_FILE = CASE_SUFFIX, DESIGN_CASE
LIMIT_MB = 2000  # about a thousand versions with their parts
_KEPT_AS_THEY_ARE = set(schema.StoredVersion.model_fields) - {"patient", "content", "parts", "decisions"}


def case_bytes(case: Case) -> bytes:
    """The content of a case file."""
    blobs: dict[str, Any] = {}

    def listed(blob: Blob) -> str:
        if blob.name not in blobs:
            blobs[blob.name] = {
                "data": blob.data,
                "needs": {role: listed(b) for role, b in blob.needs.items()},
            }
        return blob.name

    def stored(version: Version) -> schema.StoredVersion:
        return schema.StoredVersion(
            **{name: getattr(version, name) for name in sorted(_KEPT_AS_THEY_ARE)},
            patient=schema.written(version.patient),
            decisions=dict(version.decisions.value),
            content=listed(blob_of(version.content, content_blob)),
            parts=listed(blob_of(version.parts, parts_blob)) if version.parts else None,
        )

    tree = vars(case.record) | {"versions": [stored(version) for version in case.record.versions.values()]}
    data = archive_bytes("case", FORMAT, tree | {"blobs": blobs})
    if len(data) > LIMIT_MB * MB:
        raise OutputError(f"the case is over the limit of {LIMIT_MB} MB. Start a new case.", code="case_full")
    return data


def save_case(case: Case | Design, path: StrPath) -> None:
    """Write a case file. An earlier one of that name stays whole until the new one is on the disk.

    It is refused if the earlier one is another patient's, or records a fitting or an acceptance that this one
    lacks. Results beside it that the case has gone on from are marked as outdated, with a warning if their
    report can't be.
    """
    write_case(Case.of(case), Path(path), lambda: check_replaceable(Case.of(case), Path(path)))
    if words := stale_reports(Path(path)):
        warnings.warn(words, stacklevel=2)


def write_case(case: Case, path: Path, check: Callable[[], None]) -> list[OutdatedFiles]:
    """Write a case if `check` doesn't raise. No other process can write there in between.

    Returns the exported files that this put out of date.
    """
    data, folder = case_bytes(case), path.resolve().parent
    outdated = []
    with locked_folder(folder, path):
        check()
        for results in results_folders(path.resolve()):  # first, so that a kill leaves no outdated shell
            if not is_current_release(case, results):
                outdated.append(outdated_files(case, results, put_results_aside(results)))
        write_file(path, data)
        for results in results_folders(path.resolve()):  # an undo can make them current again
            if is_current_release(case, results, f"result.json.{OUTDATED}"):
                bring_results_back(results)
    return list(filter(None, outdated))


def put_all_results_aside(path: Path) -> bool:
    """Mark every result beside a case as outdated, and leave the case as it is. Whether any was current."""
    with locked_folder(path.resolve().parent, path):
        current = [each for each in results_folders(path.resolve()) if (each / "result.json").exists()]
        for results in current:
            put_results_aside(results)
    return bool(current)


def results_folder_of(path: Path, version: int) -> Path:
    """Where a version's files go: the case's own folder if `design` wrote it, or else one beside it."""
    return path.parent if path.name == CASE_FILE else path.with_name(f"{path.stem}-version-{version}")


def check_replaceable(case: Case, path: Path) -> None:
    """Refuse to write `case` over a case file whose record would be lost."""
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return
    try:
        earlier = read_record(path)
    except InputError as reason:
        message = f"{reason} It may hold fittings, so it won't be replaced. Move it away, or write elsewhere."
        raise OutputError(message, code="unreadable_case") from None
    with about(path):
        check_nothing_lost(case.record, earlier)


def load_case(path: StrPath) -> Case:
    """Reopen a case at the version that was open. It needs none of the files that it was made from."""
    case = Case.of(read_record(Path(path)))
    with about(path), refusing_damage():
        _ = case.flags
    return case


def read_record(path: Path) -> CaseRecord:
    """A case file's record. Its designs are read when they are asked for, so this is quick."""
    with about(path), refusing_damage(), opened(path, LIMIT_MB) as file:
        size_mb = os.fstat(file.fileno()).st_size // MB + 1
        limit_mb = max(BLOB_LIMIT_MB, size_mb)  # we don't compress, so only a false zip grows
        tree = read_archive(file, "case", FORMAT, limit_mb, {n: partial(_migrated, n) for n in (1, 2)})
        record = tree["migrated"] if isinstance(tree.get("migrated"), CaseRecord) else _record(tree)
        named = {v.parent for v in record.versions.values()} | {each.version for each in record.acceptances}
        if (named | {record.open, record.released}) - {None, *record.versions}:
            raise ValueError("its versions' numbers disagree")
        return record


def _migrated(number: int, tree: dict[str, Any]) -> dict[str, Any]:
    from socketassist.case.migration import migrated  # which most runs never need

    return {"migrated": migrated(number, tree)}


def _record(tree: dict[str, Any]) -> CaseRecord:
    stored, reader = schema.StoredCase.model_validate(tree), Reader()

    @cache
    def blob(name: str) -> Blob:
        entry = stored.blobs[name]
        return Blob(name, entry.data, {role: blob(other) for role, other in entry.needs.items()})

    def version(own: schema.StoredVersion) -> Version:
        patient, of_content = schema.read(Patient, own.patient), blob(own.content)
        content, of_parts = Deferred(lambda: reader.content(of_content, patient), of_content), own.parts
        return Version(
            **{name: getattr(own, name) for name in _KEPT_AS_THEY_ARE},
            patient=patient,
            content=content,
            decisions=Deferred.of({label: Decision(*each) for label, each in own.decisions.items()}),
            parts=Deferred(
                lambda: read_parts(blob(of_parts), content.value, bool(own.earlier_format)), blob(of_parts)
            )
            if of_parts
            else None,
        )

    versions = {own.number: version(own) for own in sorted(stored.versions, key=lambda own: own.number)}
    if len(versions) < len(stored.versions):
        raise ValueError("two versions have one number")
    return CaseRecord(
        stored.id,
        versions,
        stored.open,
        stored.acceptances,
        stored.released,
        stored.patient_id,
        stored.reported,
        stored.details,
    )
