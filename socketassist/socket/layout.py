"""A template laid out on one limb: the surface that depths start from, and where each zone lies on it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real

import numpy as np

from socketassist.core.edits import ZoneMove
from socketassist.core.errors import InputError
from socketassist.core.evidence import Figure
from socketassist.core.limb import Limb
from socketassist.core.template import Template
from socketassist.geometry.arrays import Array, Value, bell, smoothstep
from socketassist.geometry.chart import Chart
from socketassist.geometry.grid import close_pole
from socketassist.geometry.sections import section, volume_below
from socketassist.socket.places import zone_distance
from socketassist.socket.tissue import tissue_mm

MAX_LINER_MM = 15.0
SKIN_DETAIL_MM = 6.0  # a socket follows the limb, not the wrinkles of its skin
USUAL_RADIUS_MM = 52.0  # a thinner limb has finer features
NORMAL_SMOOTHING_MM = 4.0
MIN_RAY_COSINE = 0.5
# A zone is flat out to this share of its size. Over bone it is wider, to allow for the landmark's error.
FLAT, FLAT_OVER_BONE = 0.08, 0.3
TRIMMED = 0.4  # of the way to a zone's edge
COVERED = 0.05
CORE = 0.9  # a zone is measured where it has at least this share of its own greatest say
THIN_COVER_MM = (4.0, 12.0)
THIN_SHARE = Figure(0.7, "assumed", "thin cover takes this much less of the gross sizing")
KNOTS = (0.0, 0.25, 0.5, 0.75, 1.0)  # of the gross sizing, from the datum to the tip


@dataclass(frozen=True, eq=False)
class Layout(Value):
    limb: Limb
    template: Template
    liner_mm: float
    skin: Chart  # the limb, smoothed
    base: Chart  # and with its liner
    ray_cosine: Array  # (rings, spokes): how much of a step along a ray is a step along the normal
    tissue: Array  # (rings, spokes): the estimated thickness over the bones
    distances: Mapping[str, Array]  # (rings, spokes): 0 in the middle of each zone, and 1 at its edge
    unmoved: "Layout | None" = None

    @classmethod
    def of(cls, limb: Limb, template: Template, liner_mm: float) -> "Layout":
        check_liner(liner_mm)
        if template.level != limb.level.name:
            raise InputError(
                f"the template is for the {template.level} level, not {limb.level.name}. Choose another."
            )
        tissue = tissue_mm(limb)
        skin = _without_wrinkles(limb.chart, tissue)
        base = skin.offset(liner_mm) if liner_mm else skin
        ray_cosine = np.maximum(base.blur(base.ray_cosine, NORMAL_SMOOTHING_MM), MIN_RAY_COSINE)
        distances = {name: zone_distance(limb, skin, zone) for name, zone in template.zones.items()}
        return cls(limb, template, float(liner_mm), skin, base, ray_cosine, tissue, distances)

    def moved(self, moves: Mapping[str, ZoneMove]) -> "Layout":
        home, zones = self.anatomy, self.template.zones
        changed = {
            name: zone_distance(self.limb, self.skin, zones[name], move) for name, move in moves.items()
        }
        return replace(home, distances={**home.distances, **changed}, unmoved=home) if moves else home

    @property
    def anatomy(self) -> "Layout":
        """The zones where the landmarks put them. Moving a relief doesn't move the bone under it."""
        return self.unmoved or self

    @cached_property
    def shares(self) -> dict[str, Array]:
        """(rings, spokes): how much say each zone has; together at most 1."""
        shares, left = {}, np.ones(self.ray_cosine.shape)
        # Later zones replace earlier ones, and those over bone come last, so that no carve can cover one.
        for name, zone in sorted(self.template.zones.items(), key=lambda item: item[1].over_bone)[::-1]:
            shares[name] = left * (
                1 - smoothstep(self.distances[name], FLAT_OVER_BONE if zone.over_bone else FLAT, 1)
            )
            left = left - shares[name]
        return shares

    @cached_property
    def cores(self) -> dict[str, Array]:
        """The flat indices of the nodes where each zone has its say or, if others cover it, of its middle."""
        return {
            name: np.flatnonzero(
                share >= CORE * share.max() if share.max() > COVERED else distance == distance.min()
            )
            for name, distance in self.distances.items()
            for share in [self.shares[name]]
        }

    def above(self, trim: Array) -> frozenset[str]:
        """The zones that a trimline leaves mostly out of the socket."""
        inside = np.arange(len(self.ray_cosine))[:, None] < trim
        return frozenset(name for name, far in self.distances.items() if far[inside].min() > TRIMMED)

    @cached_property
    def profile(self) -> Array:
        """(knots, rings, spokes): smooth bands along the limb, which add up to 1."""
        along = (self.datum_z - self.limb.chart.heights) / self.length_mm
        bands = np.stack([bell(np.clip(along, -0.3, 1.3), knot, 0.17) for knot in KNOTS])
        return bands / bands.sum(0)

    @cached_property
    def below_brim(self) -> Array:
        return 1 - smoothstep(self.limb.chart.heights - self.datum_z, 5, 45 * self.limb.scale)

    @cached_property
    def soft(self) -> Array:
        """(rings, spokes): the gross sizing's say: whatever no zone claims, and less over thin cover."""
        flesh = self.skin.blur(smoothstep(self.tissue, *THIN_COVER_MM), 2 * NORMAL_SMOOTHING_MM)
        return self.below_brim * (1 - sum(self.shares.values())) * (1 - THIN_SHARE.value * (1 - flesh))

    @cached_property
    def datum_z(self) -> float:
        return float(self.limb.local(self.limb.level.datum)[2])

    @cached_property
    def length_mm(self) -> float:
        return self.datum_z - float(self.base.points[..., 2].min())

    @cached_property
    def fractions(self) -> dict[str, float | None]:
        """Where each size is taken. The volume is always among them."""
        return {"volume": None} | {name: sizing.at_fraction for name, sizing in self.template.sizing.items()}

    @cached_property
    def base_sizes(self) -> Array:
        return self.sizes(self.base.points)

    def sizes(self, points: Array) -> Array:
        """The volumes and areas that the template's sizing is about, of any surface on this grid."""
        return np.array(
            [
                volume_below(points, self.datum_z)
                if at is None
                else section(points, self.datum_z - at * self.length_mm).area
                for at in self.fractions.values()
            ]
        )

    def changes_percent(self, socket: Chart) -> dict[str, float]:
        return dict(
            zip(
                self.fractions,
                (100 * (self.sizes(socket.points) / self.base_sizes - 1)).tolist(),
                strict=True,
            )
        )

    def surface(self, depth: Array) -> Chart:
        """The socket of a depth field. It stays on the limb's rays, so it can't fold or cross itself."""
        return self.base.with_radii(self.base.radii - depth / self.ray_cosine)

    def depth(self, socket: Chart) -> Array:
        return (self.base.radii - socket.radii) * self.ray_cosine


def _without_wrinkles(chart: Chart, tissue: Array) -> Chart:
    """Smoothing would also shave the bony points, and their reliefs with them, so those are put back."""
    smooth = chart.smoothed(SKIN_DETAIL_MM * min(float(np.median(chart.radii)) / USUAL_RADIUS_MM, 1))
    shaved = np.maximum(chart.blur(chart.radii - smooth.radii, 1.5), 0) * (
        1 - smoothstep(tissue, *THIN_COVER_MM) ** 2
    )
    radii = smooth.radii + close_pole(chart.blur(shaved, 1.0), 4)
    lost = chart.blur(chart.radii - radii, SKIN_DETAIL_MM).mean(1, keepdims=True)  # so each girth is kept
    return smooth.with_radii(radii + lost)


def check_liner(liner_mm: float) -> None:
    if not isinstance(liner_mm, Real) or not 0 <= liner_mm <= MAX_LINER_MM:
        raise InputError(
            f"a liner of {liner_mm!r} mm isn't plausible. Give its thickness, from 0 to {MAX_LINER_MM:g} mm."
        )
