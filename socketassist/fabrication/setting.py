"""One fabrication setting: what it means, what it accepts, and how it is typed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from numbers import Real
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated, Any, Literal, NoReturn, Self

import numpy as np
from pydantic import Field

from socketassist.core.errors import InputError, unknown_name
from socketassist.core.level import plain_name, spoken
from socketassist.core.numbers import parse_number
from socketassist.core.refusals import amount
from socketassist.core.scan import Scan
from socketassist.fabrication.hardware import Checked, Hardware, built_in, load_hardware
from socketassist.geometry.mesh import Mesh

Kind = Literal["number", "choice", "switch", "text", "scan", "size"]
MAX_TEXT = 400
SCAN_CELLS = 200  # across a stored scan's diagonal: about 3 mm on a whole limb, which keeps a case small
MAX_SCAN_FACES = 400_000
SWITCH_WORDS = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}


class StoredScan(Checked):
    """A thinned copy of a scan file, which a case can hold."""

    vertices: Annotated[tuple[tuple[float, float, float], ...], Field(max_length=MAX_SCAN_FACES, repr=False)]
    faces: Annotated[tuple[tuple[int, int, int], ...], Field(max_length=MAX_SCAN_FACES, repr=False)]
    stated_units: str | None = None

    @classmethod
    def read(cls, path: str) -> Self:
        from socketassist.formats.meshes import load_scan  # few designs need a second scan

        scan = load_scan(path)
        cell = float(np.linalg.norm(np.ptp(scan.vertices, axis=0))) / SCAN_CELLS
        mesh = Mesh(scan.vertices, scan.faces).clustered(cell).keep(slice(None))
        return cls(vertices=mesh.vertices.tolist(), faces=mesh.faces.tolist(), stated_units=scan.stated_units)

    @cached_property
    def scan(self) -> Scan:
        return Scan(np.array(self.vertices), np.array(self.faces), stated_units=self.stated_units)


@dataclass(frozen=True)
class Setting:
    """A choice about how a design is made. Front ends build their forms from these.

    A "size" is three numbers, and a "scan" is the path of a mesh file. With `hardware`, a "choice" or a
    "switch" also takes the path of a TOML file of that kind.

    Where it is declared, `usual` may be a function of the `Specification`. `settings_for` gives its value.
    """

    key: str
    label: str
    kind: Kind = "number"
    usual: Any = None
    unit: str = ""
    limits: tuple[float, float] | None = None  # of a number or a size, or of a text's length
    choices: tuple[str, ...] = ()
    about: str = ""
    group: str = "Shell"
    basis: str = "assumed"  # of the usual value
    level: str | None = None  # the only level that has it, if it comes from the `register_settings` hook
    applies: Callable[[Any], bool] | None = None  # of the `Specification`: whether a form should show it
    option: str = ""  # a command-line option of its own, as "wall" for --wall
    check: Callable[[str], None] | None = None  # raises `InputError` for a text that won't do
    whole: bool = False  # a number without a fraction
    hardware: type[Hardware] | None = None
    value: Any = None  # from `settings_for`: what the user chose, or None

    @property
    def subject(self) -> str:
        """Its label, as a sentence about it starts."""
        return f"the {self.label if self.label[1:2].isupper() else self.label.lower()}"

    def checked(self, value: Any) -> Any:
        """The value as `Fabrication` keeps it. Raises `InputError` if this setting can't take it."""
        value = fspath(value) if isinstance(value, PathLike) else value
        if stored := (StoredScan if self.kind == "scan" else self.hardware):
            if isinstance(value, dict | stored):
                return stored.model_validate(value)
            if isinstance(value, str) and value:
                return value
        match self.kind:
            case "number":
                return self._number(value)
            case "size" if isinstance(value, list | tuple) and len(value) == 3:
                return tuple(self._number(part) for part in value)
            case "switch" if isinstance(value, bool):
                return value
            case "choice" if isinstance(value, str):
                if (name := plain_name(value)) not in self.choices:
                    message = unknown_name(f"choice for {self.subject}", value, self.choices)
                    raise InputError(message, code="bad_setting", key=self.key)
                return name
            case "text" if isinstance(value, str):
                if len(value) > (longest := self.limits[1] if self.limits else MAX_TEXT):
                    self._refuse(value, f"at most {longest:g} characters")
                if self.check:
                    self.check(value)
                return value
        wanted = {"size": "three numbers", "switch": "true or false", "scan": "a scan file", "text": "text"}
        self._refuse(value, wanted.get(self.kind, "a name"))

    def parse(self, text: str) -> Any:
        """The value of what a user typed, such as "5,5 mm", "yes" or "250x210x220". Nothing typed is None."""
        if not (text := text.strip()):
            return None
        if self.kind == "switch":
            return self.checked(SWITCH_WORDS.get(text.lower(), text))
        if self.kind not in ("number", "size"):
            return self.checked(text)
        try:
            parts = text.lower().split("x") if self.kind == "size" else [text]
            numbers = [parse_number(part, self.unit, self.subject) for part in parts]
        except InputError as error:
            raise InputError(str(error), code="bad_setting", key=self.key) from None
        return self.checked(numbers[0] if len(numbers) == 1 else numbers)

    def format(self, value: Any) -> str:
        """A value as a user would type it, without its unit."""
        match value:
            case None:
                return ""
            case bool():
                return "yes" if value else "no"
            case Hardware():
                return value.title
            case StoredScan() | Scan():
                return "a scan"
            case tuple():
                return "x".join(f"{part:g}" for part in value)
        return value if isinstance(value, str) else f"{value:g}"

    def words(self, text: str) -> str:
        """What `format` gave, as it is read: "PETG" for "petg". The name of a user's file stays as it is."""
        if self.hardware and text.lower() in built_in(self.hardware):
            return load_hardware(self.hardware, text).short_title
        return spoken(text) if text in self.choices else text

    def self_contained(self, value: Any) -> Any:
        """The value with the file that it names read in."""
        if isinstance(value, str) and self.kind == "scan":
            return _read_scan(value, Path(value).stat().st_mtime_ns if Path(value).is_file() else 0)
        if isinstance(value, str) and self.hardware and value.lower() not in built_in(self.hardware):
            return load_hardware(self.hardware, value)
        return value

    def loaded(self, value: Any) -> Any:
        """The value as a part is built from it: hardware for its name, and a `Scan` for its file."""
        value = self.self_contained(value)
        if self.hardware:
            name = next(iter(built_in(self.hardware))) if value is True else value
            return load_hardware(self.hardware, name) if name else None
        return value.scan if isinstance(value, StoredScan) else value

    def _number(self, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, Real) or not np.isfinite(number := float(value)):
            self._refuse(value, "a number")
        low, high = self.limits or (-np.inf, np.inf)
        if not low <= number <= high:
            self._refuse(value, f"from {low:g} to {high:g} {self.unit}".strip())
        if self.whole and not number.is_integer():
            self._refuse(value, "a whole number")
        return int(number) if self.whole else number

    def _refuse(self, value: Any, rule: str) -> NoReturn:
        message = f"{self.subject} can't be {amount(value, self.unit)}. It should be {rule}."
        raise InputError(message, code="bad_setting", key=self.key)


@lru_cache(maxsize=1)
def _read_scan(path: str, modified_ns: int) -> StoredScan:
    """Every edit checks the settings again, so the file is read only when it has changed."""
    return StoredScan.read(path)
