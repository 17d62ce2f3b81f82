"""Distal fittings and valve ports, as data."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, TypeVar, cast

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, Strict, ValidationError, model_validator

from socketassist.core.errors import InputError, unknown_name
from socketassist.core.evidence import Basis, Cited
from socketassist.core.refusals import broken_rule
from socketassist.core.template import Angle, Text
from socketassist.formats.files import about
from socketassist.formats.toml import read_toml
from socketassist.geometry.arrays import Array

MIN_RIM_MM = 2.0  # of material around a hole

Size = Annotated[float, Strict(), Field(ge=1, le=120)]
Across = Annotated[float, Strict(), Field(ge=-60, le=60)]


class Checked(BaseModel):
    """Frozen data whose faults are `InputError`s that name the key."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="wrap")
    @classmethod
    def _plainly(cls, data: Any, handler: Any) -> Any:
        try:
            return handler(data)
        except ValidationError as errors:
            # A misspelt key also shows as a missing one; the misspelling is the cause.
            error = min(errors.errors(), key=lambda error: error["type"] != "extra_forbidden")
        key = str(error["loc"][0]) if error["loc"] else "this"
        if error["type"] == "extra_forbidden":
            raise InputError(unknown_name("key", key, cls.model_fields))
        if error["type"] == "missing":
            raise InputError(f"{key} is missing. Add it.")
        raise InputError(f"{key} can't be {error['input']!r:.60}. {broken_rule(error)}")


class Hardware(Checked, Cited):
    """A bought component's dimensions. A subclass adds its own fields, and a `Setting` offers it."""

    folder: ClassVar[Path]  # of the built-in ones, each a TOML file under its name

    title: Text
    basis: Basis
    source: Text

    @property
    def short_title(self) -> str:
        """For a list of choices: the title, without the details that follow its first comma."""
        return self.title.partition(", ")[0]


class Hole(Checked):
    """A hole up from the flat base. The front is towards -y."""

    x_mm: Across = 0
    y_mm: Across = 0
    diameter_mm: Size
    depth_mm: Size | None = None  # without it, the hole opens into the socket
    nut: bool = False


class SideHole(Checked):
    """A level hole to the outside. Angles run clockwise from the front, so 90 is a right limb's lateral."""

    angle_deg: Angle
    height_mm: Size
    diameter_mm: Size
    from_mm: Annotated[float, Strict(), Field(ge=0, le=60)] = 0  # where it starts, from the adapter's axis
    mirrored: bool = False  # on a left limb, so that it stays medial or lateral


class Nut(Checked):
    across_flats_mm: Size
    thickness_mm: Size
    seat_mm: Size  # the material between the base and the nut
    washer_mm: Size | None = None  # the width of a slot for a washer under the nut
    washer_thickness_mm: Size = 2.4

    @property
    def bearing_mm(self) -> float:
        """Across what presses on the seat."""
        return self.washer_mm or self.across_flats_mm

    @property
    def slots(self) -> tuple[tuple[float, float], ...]:
        """The width of the nut's slot and of any washer's, with the height of each above the seat."""
        under = self.washer_thickness_mm if self.washer_mm else 0.0
        nut = (self.across_flats_mm, under + self.thickness_mm)
        return (nut, (self.washer_mm, under)) if self.washer_mm else (nut,)


class DistalFitting(Hardware):
    """The socket's flat end, and the holes for what is fixed to it."""

    folder: ClassVar[Path] = Path(__file__).parent / "fittings"

    face_diameter_mm: Annotated[Size, Field(ge=15)]
    face_width_mm: Annotated[Size, Field(ge=15)] | None = None  # makes the face a square with round corners
    body_diameter_mm: Size | None = None  # the base widens to this above its face
    holes: Annotated[tuple[Hole, ...], Field(max_length=24)] = ()
    side_holes: Annotated[tuple[SideHole, ...], Field(max_length=12)] = ()
    nut: Nut | None = None
    bears_weight: bool = True  # false for one that must never be stood on
    max_weight_kg: Annotated[float, Strict(), Field(ge=5, le=500)] | None = None  # of the patient

    @model_validator(mode="after")
    def _buildable(self) -> Self:
        for hole in self.holes:
            reach = abs(complex(hole.x_mm, hole.y_mm)) + hole.diameter_mm / 2 + MIN_RIM_MM
            if 2 * reach > self.face_diameter_mm:
                raise InputError(
                    f"a hole is too near the edge. Make face_diameter_mm at least {2 * reach + 0.05:.1f}."
                )
            reach = max(abs(hole.x_mm), abs(hole.y_mm)) + hole.diameter_mm / 2 + MIN_RIM_MM
            if 2 * reach > (self.face_width_mm or self.face_diameter_mm):
                raise InputError(f"a hole is too near the edge. Make face_width_mm at least {2 * reach:g}.")
            if hole.nut and not (self.nut and self.nut.across_flats_mm > hole.diameter_mm):
                raise InputError("a hole has a nut. Add a [nut] table, with a nut wider than the hole.")
        return self

    @property
    def opens(self) -> bool:
        """Whether a hole leads into the socket, as for a liner's pin."""
        return any(hole.depth_mm is None for hole in self.holes)

    def face(self, directions: Array) -> Array:
        """(n, 3): the outline of the face, at the points that lie furthest in these level directions."""
        radius = self.face_diameter_mm / 2
        half = min(self.face_width_mm / 2, radius) if self.face_width_mm else radius
        corner = max((half * 2**0.5 - radius) / (2**0.5 - 1), 0)  # so that the diagonal is the diameter
        return (half - corner) * np.sign(directions) + corner * directions

    @property
    def height_mm(self) -> float:
        """How far above the base the closed holes and the nuts reach."""
        tops = [hole.depth_mm or 0.0 for hole in self.holes]
        tops += [hole.height_mm + hole.diameter_mm / 2 for hole in self.side_holes]
        return max([*tops, self.nut.seat_mm + self.nut.slots[0][1] if self.nut else 0.0])


class Valve(Hardware):
    """A bore through the wall, and the flat seat around it."""

    folder: ClassVar[Path] = Path(__file__).parent / "valves"

    diameter_mm: Annotated[Size, Field(le=40)]
    seat_diameter_mm: Annotated[Size, Field(le=50)]

    @model_validator(mode="after")
    def _seated(self) -> Self:
        if self.seat_diameter_mm < (least := self.diameter_mm + 2 * MIN_RIM_MM):
            raise InputError(f"the valve's seat is too narrow. Make seat_diameter_mm at least {least:g}.")
        return self


P = TypeVar("P", bound=Hardware)


def built_in(kind: type[Hardware]) -> dict[str, Path]:
    """The files that come with this kind of hardware, by name."""
    return {path.stem: path for path in sorted(kind.folder.glob("*.toml"))}


def load_hardware(kind: type[P], choice: P | str) -> P:
    """Hardware of this kind, by name or by path."""
    if not isinstance(choice, str):
        return choice
    known = built_in(kind)
    if choice.lower() in known:
        return cast(P, _read_built_in(kind, known[choice.lower()]))
    if not (path := Path(choice)).suffix:
        raise InputError(unknown_name(kind.__name__.lower(), choice, known) + " Or give a TOML file.")
    with about(path):
        return kind.model_validate(read_toml(path))


@cache
def _read_built_in(kind: type[Hardware], path: Path) -> Hardware:
    with about(path):
        return kind.model_validate(read_toml(path))
