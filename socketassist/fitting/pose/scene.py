"""What a level's locator is given: a scan's pieces, and the ends of the tubes in them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from socketassist.core.level import Level
from socketassist.core.scan import Scan, Side
from socketassist.fitting.cleaning import ScanPieces
from socketassist.fitting.pose import images
from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.spine import Spine
from socketassist.geometry.tubes import LEAD_RINGS, Tube


@dataclass(frozen=True, eq=False)
class Scene(Value):
    """A scan in which to find a limb, and what the user has said of it."""

    pieces: ScanPieces
    scan: Scan
    level: Level
    side: Side
    marked: Mapping[str, Array]  # in the scan's own coordinates
    size_mm: float | None = None  # the intact segment's length, where the patient's details give it
    mm_per_unit: float | None = None  # overrules the scan's units
    any_scale: bool = False  # ignore the units, and read the limb at an adult's usual size

    def matrix(self, mm_per_unit: float) -> Array:
        """(3, 3): from the scan's coordinates to a right limb in millimetres."""
        return mm_per_unit * np.diag([-1.0 if self.side == "left" else 1.0, 1, 1])


@dataclass(frozen=True, eq=False)
class LimbEnd(Value):
    """One end of one tube, read at one scale, as a right limb in millimetres."""

    units: str
    matrix: Array  # from the scan's coordinates
    tube: Tube  # from this end
    points: Array  # of the piece that holds it
    closed: bool

    @cached_property
    def _unwrapped(self) -> tuple[Spine, Array]:
        return images.tube_image(self.points, self.tube)

    @property
    def spine(self) -> Spine:
        """Evenly spaced rings along the tube, from just beyond this end."""
        return self._unwrapped[0]

    @property
    def image(self) -> Array:
        """(channels, rings, spokes): the skin around the spine."""
        return self._unwrapped[1]

    @property
    def tip(self) -> Array:
        """Roughly where the limb ends."""
        return self.spine.centres[0] + LEAD_RINGS * images.TUBE_SPACING_MM * self.spine.axes[0]

    @cached_property
    def traced_rings(self) -> range:
        """Those of the spine's rings that follow the tube. The rest run straight on."""
        first, last = self.spine.coordinates(self.tube.path[[0, -1]])[0].clip(0, self.spine.rings - 1)
        return range(int(first), max(int(last), int(first)) + 1)

    @property
    def missing(self) -> float:
        """The share of the traced wall that wasn't scanned."""
        return float(1 - self.image[0, self.traced_rings].mean())
