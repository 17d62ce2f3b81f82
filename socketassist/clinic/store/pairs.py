"""Pairs of files to import: reading a list of them, and turning one into a record."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from socketassist.case.storage import SUFFIX, load_case
from socketassist.clinic.notes import TEXTS, Notes
from socketassist.clinic.record import Record, record_of, record_of_case, style_for
from socketassist.core import registry
from socketassist.core.errors import FitError, InputError
from socketassist.core.level import spoken
from socketassist.core.scan import parse_side
from socketassist.fitting.fit import fit_limb
from socketassist.formats import meshes
from socketassist.formats.files import StrPath, about, read_bytes
from socketassist.formats.landmarks import load_landmarks
from socketassist.formats.tables import Row, read_table
from socketassist.review.existing import check_socket

REQUIRED = ("limb", "socket", "level", "side")
_TIME = "time_since_amputation"
# Each number, and the headings that it may stand under.
HEADINGS = {
    "k_level": ("k_level", "k"),
    "years_since_amputation": ("years_since_amputation", _TIME, f"{_TIME}_years"),
    "comfort": ("comfort", "comfort_score"),
    "age_years": ("age_years", "age"),
}
OPTIONAL = (
    ("patient", "patient_id"),
    *HEADINGS.values(),
    *((name,) for name in ("style", "prosthetist", "cause", "liner_mm", "units", "landmarks", "synthetic")),
)
NAMES_TOO = ("Na", "Nan", "Null")  # elsewhere these mean that a value isn't known
MISMATCHES = ("other_side", "other_limb")


@dataclass(frozen=True)
class Pair:
    """A limb's scan and its socket or, as `limb` alone, a saved case."""

    limb: StrPath
    socket: StrPath | None = None
    level: str = ""
    side: str | None = None
    notes: Notes = field(default_factory=Notes)
    liner_mm: float = 0.0
    units: str | None = None
    landmarks: StrPath | None = None
    line: int | None = None  # in the list that named it

    @property
    def name(self) -> str:
        """How messages refer to it."""
        files = f"{self.limb} and {self.socket}" if self.socket else str(self.limb)
        return files if self.line is None else f"line {self.line}"

    def absolute(self) -> "Pair":
        """For a worker, whose working folder may be another, with other files of the same names."""
        socket, marks = (path and Path(path).absolute() for path in (self.socket, self.landmarks))
        return replace(self, limb=Path(self.limb).absolute(), socket=socket, landmarks=marks)

    def digest(self) -> str:
        """Of the files' content, so that no name is kept and a moved file is still known.

        After a colon follows that of the settings with which they are read.
        """
        files = hashlib.sha256()
        for path in filter(None, (self.limb, self.socket)):
            files.update(_content(path))
            if Path(path).suffix.lower() == ".gltf":  # its vertices may lie in another file
                files.update(meshes.load_scan(path).vertices.tobytes())
        settings = (
            f"{self.level.lower()} {self.side and parse_side(self.side)} {self.liner_mm:g} {self.units}"
        )
        marks = _content(self.landmarks) if self.landmarks else b""
        return f"{files.hexdigest()}:{hashlib.sha256(settings.encode() + marks).hexdigest()[:12]}"

    def differences(self, digest: str, source: str, stored: Notes) -> Iterator[str]:
        """What this pair says otherwise than the case that was stored from the same files."""
        if digest != source:
            yield (
                "it is stored with another level, side, liner, unit or landmarks, and wasn't changed. "
                "To correct it, remove it, then restore it by adding it again."
            )
        if names := [n for n, given in vars(self.notes).items() if given and given != getattr(stored, n)]:
            yield (
                f"it is stored with another {' and '.join(map(spoken, names))}. `library note` changes that."
            )


def _content(path: StrPath) -> bytes:
    with about(path):
        return read_bytes(Path(path), meshes.LIMIT_MB)


@dataclass(frozen=True)
class Skipped:
    """A pair that couldn't be imported, and why. `code` and `argument` are as an error's."""

    name: str
    reason: str
    code: str = InputError.usual_code
    argument: str = ""


def read_pairs(path: StrPath) -> list[Pair | Skipped]:
    """Each row of a table, or why it can't be used. Paths are relative to the table."""
    found: list[Pair | Skipped] = []
    for row in read_table(path, REQUIRED, OPTIONAL):
        try:
            found.append(_pair(row, Path(path).parent))
        except InputError as error:
            reason = str(error).removeprefix(f"line {row.line}: ")
            found.append(Skipped(f"line {row.line}", ": ".join(filter(None, (row.text("limb"), reason)))))
    return found


def _pair(row: Row, folder: Path) -> Pair:
    def file(column: str) -> Path | None:
        return folder / row.text(column).replace("\\", "/") if row.known(column) else None

    if (limb := file("limb")) is None:
        raise InputError("the row names no limb. Give its file.")
    cells = {**row.cells, "patient": row.text("patient") or row.text("patient_id")}
    cells |= {name: re.sub(r"^[kK]\s*", "", row.text(name)) for name in HEADINGS["k_level"]}
    row = Row(row.line, cells)
    numbers = {name: row.number(next(filter(row.text, under), name)) for name, under in HEADINGS.items()}
    texts = {name: row.known(name) for name in TEXTS}
    texts |= {"patient": cells["patient"]} if cells["patient"] in NAMES_TOO else {}
    synthetic = row.text("synthetic").lower() in ("yes", "y", "true", "1")
    level, side = row.text("level"), row.side() if row.known("side") else None
    return Pair(
        limb, file("socket"), level and registry.get_level(level).name, side,
        Notes().but(**texts, **numbers, synthetic=synthetic),
        row.number("liner_mm") or 0.0, row.text("units").lower() or None, file("landmarks"), row.line,
    )  # fmt: skip


def measured(pair: Pair, source: str, trust: bool) -> Record:
    """Unless they are trusted, files that don't seem to belong together are refused."""
    if Path(pair.limb).suffix.lower() == SUFFIX and not pair.socket:
        return record_of_case(load_case(pair.limb), pair.notes, source)
    if not pair.socket or not pair.level:
        raise InputError(f"{pair.limb}: a scan needs its socket and its level. Give both, or a saved case.")
    scan, socket = meshes.load_scan(pair.limb, pair.units), meshes.load_scan(pair.socket)
    marks = load_landmarks(pair.landmarks) if pair.landmarks else None
    with about(pair.limb):
        limb = fit_limb(scan, pair.level, pair.side, landmarks=marks)
    with about(f"{pair.limb} and {pair.socket}"):
        review = check_socket(limb, socket, style_for(limb, pair.notes), liner_mm=pair.liner_mm)
        for flag in review.flags:
            if flag.code in MISMATCHES and flag.severity == "alert" and not trust:
                raise FitError(
                    f"{flag.message} Check the files and the side. If they are right, they can be trusted.",
                    code=flag.code,
                    argument="trust",
                )
    return record_of(review, pair.notes, source)
