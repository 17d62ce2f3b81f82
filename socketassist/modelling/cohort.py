"""A folder of training scans, and the table of the people that they show."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from socketassist.core.errors import InputError
from socketassist.core.level import Level
from socketassist.core.patient import Patient, Sex
from socketassist.core.scan import Side
from socketassist.formats.files import about
from socketassist.formats.meshes import MESH_SUFFIXES
from socketassist.formats.tables import Row, read_table

TABLE = "people.csv"
MARKS = {".json", ".csv", ".pp"}
PLAUSIBLE_SIZE = (0.25, 1.6)  # of the built-in population's mean: from an infant to a giant
_SEXES: dict[str, Sex] = {"m": "male", "male": "male", "f": "female", "female": "female"}


@dataclass(frozen=True)
class Person:
    """One row of the table, with the files that belong to it."""

    id: str
    side: Side
    patient: Patient
    size_mm: float | None  # the intact segment's length, measured or from the height
    synthetic: bool
    files: Mapping[str, Path]  # under "skin", "landmarks" and the bones' names
    unused: tuple[str, ...] = ()  # meshes whose names are no part's


def size_column(level: Level) -> str:
    """The heading for the intact segment's length."""
    return f"{level.anatomy.main_bone if level.anatomy else 'segment'}_length_mm"


def read_cohort(folder: Path, level: Level) -> tuple[list[Person], dict[str, str]]:
    """The people who can be used, and the reason for each of the others."""
    entries = _entries(folder)
    table = next((path for path in entries if path.name.lower() == TABLE), None)
    if table is None:
        raise InputError(f"{folder}: it has no {TABLE}. Add one, with the columns id and side.")
    optional = [(name,) for name in ("height_cm", "age", "sex", size_column(level), "synthetic")]
    people, skipped, seen = [], {}, set()
    for row in read_table(table, ("id", "side"), optional):
        name = row.text("id") or f"line {row.line}"
        if name.lower() in seen:
            raise InputError(f"{table}: {row.error('id', 'is there twice. Give each limb its own id.')}")
        seen.add(name.lower())
        try:
            with about(table):
                people.append(_person(row, level, entries))
        except InputError as error:
            skipped[name] = str(error)
    for path in entries:
        owners = {path.name.lower(), path.stem.lower(), Path(path.stem).stem.lower()}
        if (path.is_dir() or path.suffix.lower() in MESH_SUFFIXES) and not owners & seen:
            skipped[path.name] = f"{path}: it has no row in {TABLE}. Add one to use it."
    return people, skipped


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise InputError(
            f"{folder}: it can't be read as a folder ({error.strerror}). Check the path."
        ) from None


def _person(row: Row, level: Level, entries: list[Path]) -> Person:
    if (sex := row.known("sex")) and sex.lower() not in _SEXES:
        raise row.error("sex", "isn't male or female. Correct it, or leave it empty.")
    patient = Patient("", row.number("height_cm"), row.number("age"), _SEXES[sex.lower()] if sex else None)
    usual, size_mm = level.population().model, row.number(size_column(level))
    if size_mm is not None and not PLAUSIBLE_SIZE[0] < size_mm / usual.size_mm < PLAUSIBLE_SIZE[1]:
        raise row.error(
            size_column(level), f"isn't plausible: about {usual.size_mm:.0f} mm is usual. Correct it."
        )
    side, (files, unused) = row.side(), _files(row, entries, usual.parts)
    synthetic = row.text("synthetic").lower() in ("yes", "true", "1")
    return Person(
        row.text("id"), side, patient, size_mm or level.segment_length_mm(patient), synthetic, files, unused
    )


def _files(row: Row, entries: list[Path], parts: Collection[str]) -> tuple[dict[str, Path], tuple[str, ...]]:
    """ID.stl, ID.PART.stl or ID/PART.stl. The id is only compared with what is there, and makes no path."""
    name, named = row.text("id").lower(), []
    for path in entries:
        if path.name.lower() == name and path.is_dir():
            named += [(inner.stem.lower(), inner) for inner in _entries(path)]
        elif name in (path.stem.lower(), path.name.lower()):
            named.append(("skin" if path.suffix.lower() in MESH_SUFFIXES else "landmarks", path))
        elif path.stem.lower().startswith(f"{name}."):
            named.append((path.stem.lower().removeprefix(f"{name}."), path))
    files: dict[str, Path] = {}
    for stem, path in named:
        part, kind = stem.removesuffix(".mrk"), path.suffix.lower()
        usable = (part in parts and kind in MESH_SUFFIXES) or (part == "landmarks" and kind in MARKS)
        if usable and files.setdefault(part, path) != path:
            raise row.error("id", f"has both {files[part].name} and {path.name}. Keep one.")
    if "skin" not in files:
        raise row.error("id", "has no skin. Add a mesh of that name, or a folder with a mesh called skin.")
    return files, tuple(
        stem for stem, path in named if path.suffix.lower() in MESH_SUFFIXES and stem not in files
    )
