"""What `make_shell` returns: the shell, and every part that goes with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from socketassist.core.flags import Flag
from socketassist.fabrication.solid import volume_mm3
from socketassist.fabrication.specification import Specification
from socketassist.geometry.arrays import Array, Value, dot
from socketassist.geometry.frames import Frame
from socketassist.geometry.mesh import Mesh
from socketassist.strength.result import Strength

THINNEST_WALL, THICKEST_WALL = "thinnest_wall_mm", "thickest_wall_mm"  # the keys of those dimensions


@dataclass(frozen=True, eq=False)
class Part(Value):
    """One sound solid to print. Its `name` is also its file's."""

    name: str
    label: str
    mesh: Mesh  # standing on z = 0, as it is printed
    frame: Frame  # rigid: `frame.place(mesh)` lies over the scan, assembled with the other parts
    material: str  # "rigid" or "flexible"
    density_g_ml: float

    @property
    def size_mm(self) -> Array:
        """(3,): its bounding box, as it is printed."""
        return np.ptp(self.mesh.vertices, axis=0)

    @cached_property
    def volume_ml(self) -> float:
        """Of its material."""
        return volume_mm3(self.mesh) / 1000

    @property
    def mass_g(self) -> float:
        """If it is printed solid."""
        return self.volume_ml * self.density_g_ml


@dataclass(frozen=True)
class Dimension:
    """A figure that was measured on the parts, for the report and result.json."""

    key: str  # with its unit, as "length_mm"
    label: str
    value: float
    unit: str = "mm"
    about: str = ""

    @property
    def shown(self) -> str:
        """With its unit. A wall is thin enough for a tenth of a millimetre to matter."""
        digits = 1 if self.key in (THINNEST_WALL, THICKEST_WALL) else 0
        return f"{self.value:z.{digits}f} {self.unit}"


@dataclass(frozen=True, eq=False)
class Shell(Value):
    """A design as parts to print. `mesh`, `frame`, the size and the mass are the first's: the shell."""

    parts: tuple[Part, ...]
    specification: Specification
    bench: Frame  # over the scan: upright, with the adapter at the origin and the front towards -y
    features: Mapping[str, tuple[Mesh, ...]]  # what was added or cut, by name, in the bench's coordinates
    plumb_lines: Mapping[str, Array]  # (n, 3) down the outside, in the bench's coordinates, by side
    least_wall_mm: float  # the brim's edge and the holes aside
    flare_length_mm: float  # further than this from the trimline, the inside is the design
    build_height_mm: float  # from the adapter's face to the lowest point inside
    overhang_mm2: float
    undercut_mm: float
    dimensions: tuple[Dimension, ...] = ()
    flags: tuple[Flag, ...] = ()
    strength: Strength | None = None  # of a shell that is stood on, where the patient's weight is known

    @property
    def mesh(self) -> Mesh:
        """Upright on z = 0, with the adapter at the origin and the front towards -y."""
        return self.parts[0].mesh

    @property
    def frame(self) -> Frame:
        """Rigid: `frame.place(mesh)` lies over the scan."""
        return self.parts[0].frame

    @property
    def size_mm(self) -> Array:
        """(3,): the shell's bounding box."""
        return self.parts[0].size_mm

    @property
    def volume_ml(self) -> float:
        """Of the shell's material."""
        return self.parts[0].volume_ml

    @property
    def mass_g(self) -> float:
        """If it is printed solid."""
        return self.parts[0].mass_g

    def dimension(self, key: str) -> float:
        """The value of one of `dimensions`, or 0 if these parts have none."""
        return next((each.value for each in self.dimensions if each.key == key), 0.0)

    @property
    def wall_range_mm(self) -> tuple[float, float]:
        """The thinnest and the thickest wall as it was built, between the socket's end and its brim."""
        return self.dimension(THINNEST_WALL), self.dimension(THICKEST_WALL)

    @property
    def topples(self) -> bool:
        """Whether the centre of its volume lies further out than its base reaches on that side."""
        vertices, faces = self.mesh.vertices, self.mesh.faces
        volumes = dot(self.mesh.area_vectors, vertices[faces[:, 0]])
        centre = (volumes @ vertices[faces, :2].sum(1)) / (4 * volumes.sum())
        return bool((vertices[vertices[:, 2] == 0, :2] @ centre).max() < centre @ centre)

    @property
    def vents(self) -> int:
        """How many were cut."""
        return len(self.features.get("vent", ()))
