"""What the views draw: a scene, the field that colours it, and any shell or findings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from rich.text import Text

import socketassist as sa
from socketassist.geometry.arrays import Array
from socketassist.output.pictures import colours, surfaces
from socketassist.output.pictures.views import LimbView

LEGEND_CELLS = 9
DIFFERENCE_MM = 4.0  # a revision moves a wall by a millimetre or two, which the usual scale hardly shows
CUP_RINGS, CUP_STRIDE = 56, 2  # about one face to a block


@dataclass(frozen=True, eq=False)
class Colouring:
    """A (rings, spokes) field on the limb's chart, with its scale."""

    title: str
    values: Array
    ends: tuple[str, str]  # the words for the scale's low and high end
    palette: Callable[[Array], Array] = colours.depth_colours
    limits: tuple[float, float] = (-colours.SCALE_MM, colours.SCALE_MM)

    @classmethod
    def of_depth(cls, title: str, depth_mm: Array, outwards: str, inwards: str) -> "Colouring":
        """Red where the surface has moved inwards, and blue where outwards."""
        return cls(title, depth_mm, (outwards, f"{inwards} ±{colours.SCALE_MM:g} mm"))

    @classmethod
    def of_difference(cls, title: str, tighter_mm: Array) -> "Colouring":
        """From another socket, on a finer scale."""
        ends, limits = ("looser", f"tighter ±{DIFFERENCE_MM:g} mm"), (-DIFFERENCE_MM, DIFFERENCE_MM)
        return cls(
            title,
            tighter_mm,
            ends,
            lambda mm: colours.depth_colours(mm * colours.SCALE_MM / DIFFERENCE_MM),
            limits,
        )

    @classmethod
    def of_pressure(cls, load: "sa.Load | sa.LoadPreview", shown_kpa: float = 0.0) -> "Colouring":
        """Dark where the estimated pressure is high."""
        top = colours.pressure_top_kpa((zone.peak_kpa for zone in load.zones.values()), shown_kpa)
        ends = ("0", f"{top:g} kPa")
        title = "Estimated pressure" if isinstance(load, sa.Load) else "Pressure, being refined"
        return cls(title, load.pressure_kpa, ends, colours.pressure_palette(top), (0, top))

    @classmethod
    def of_strength(cls, strength: sa.Strength) -> "Colouring":
        """Dark where the wall works hardest."""
        return cls(
            "Estimated strength",
            strength.usage,
            ("0", "100 % used"),
            lambda share: colours.usage_colours(100 * share),
            (0, 1),
        )

    @classmethod
    def blank(cls, title: str, review: sa.Review) -> "Colouring":
        """While a field is being worked out, so that an earlier design's is never seen."""
        return cls(title, np.zeros_like(review.depth), ("", ""))

    @property
    def legend(self) -> Text:
        if not any(self.ends):
            return Text()
        shades = (255 * self.palette(np.linspace(*self.limits, LEGEND_CELLS))).astype(int)
        scale = (Text("█", "#{:02x}{:02x}{:02x}".format(*shade)) for shade in shades)
        return Text.assemble(f"{self.ends[0]} ", *scale, f" {self.ends[1]}")


@dataclass(frozen=True, eq=False)
class Drawing:
    """One state of the views. Without a `colouring`, they show the rectification, or the limb's change."""

    subject: sa.Review | sa.Comparison
    colouring: Colouring | None = None
    pins: Mapping[str, Array] = field(default_factory=dict)  # short labels, at places in the limb's frame

    def looks_like(self, other: "Drawing") -> bool:
        """Whether there is nothing to draw again."""
        same = self.subject is other.subject and self.paint.values is other.paint.values
        return same and not (self.pins or other.pins)

    @cached_property
    def scene(self) -> LimbView:
        return LimbView(self.subject)

    @cached_property
    def paint(self) -> Colouring:
        if self.colouring:
            return self.colouring
        if isinstance(self.subject, sa.Review):
            return Colouring.of_depth("Rectification", self.subject.depth, "relief", "carve")
        return Colouring.of_depth("Change", self.subject.shrinkage, "swollen", "shrunk")

    @cached_property
    def cup(self) -> tuple[sa.Mesh, Array]:
        """The socket, or the later limb, up to the trimline, and its vertices' colours."""
        subject, paint = self.subject, self.paint
        chart = subject.socket if isinstance(subject, sa.Review) else subject.later.chart
        return surfaces.painted_cup(
            chart.points, paint.values, subject.trim, CUP_RINGS, CUP_STRIDE, paint.palette
        )

    @cached_property
    def bodies(self) -> dict[str, sa.Mesh]:
        """What a section goes through."""
        return self.scene.anatomy | {"socket": self.cup[0]}

    def map(self, marked: Mapping[str, Array]) -> surfaces.Picture:
        """Unwrapped. Its marks are the landmarks, the zones, the pins and these."""
        subject, paint = self.subject, self.paint
        zones = surfaces.zone_places(subject) if isinstance(subject, sa.Review) else {}
        places = {**zones, **self.pins, **marked}
        return surfaces.field_map(self.scene.limb, paint.values, paint.palette, subject.trim, places)
