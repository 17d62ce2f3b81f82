"""A template laid out on one limb: the surface that depths start from, and where each zone lies on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from socketassist.evidence import Figure
from socketassist.geometry.arrays import Array, Value, dot, smoothstep, wrap
from socketassist.geometry.chart import Chart
from socketassist.geometry.sections import section, volume_below
from socketassist.geometry.spine import interpolate
from socketassist.limb import Limb
from socketassist.template import Place, Template, Zone

SKIN_DETAIL_MM = 6.0  # a socket follows the limb, not the wrinkles of its skin
NORMAL_SMOOTHING_MM = 4.0
LEAST_SQUARENESS = 0.5
WIDENING = Figure(0.8, "assumed", "a relief over bone grows by this share of its landmark's uncertainty")
SURE_MM = 3.0
MOST_WIDENING_MM = 10.0
# A zone is flat out to this share of its size. Over bone it is wider, to allow for the landmark's error.
FLAT, FLAT_OVER_BONE = 0.08, 0.3
COVERED = 0.05
CORE = 0.9  # a zone is measured where it has at least this share of its own greatest say


@dataclass(frozen=True, eq=False)
class Layout(Value):
    limb: Limb
    template: Template
    liner_mm: float
    base: Chart  # the limb with its liner
    squareness: Array  # (rings, spokes): how much of a step along a ray is a step along the normal
    shares: Mapping[str, Array]  # (rings, spokes): how much say each zone has; together at most 1
    cores: Mapping[str, Array]  # the flat indices of the nodes at which each zone is measured

    @classmethod
    def of(cls, limb: Limb, template: Template, liner_mm: float) -> "Layout":
        chart = limb.chart.smoothed(SKIN_DETAIL_MM)
        distances = {name: _distance(limb, chart, zone) for name, zone in template.zones.items()}
        shares: dict[str, Array] = {}
        # Later zones replace earlier ones, and those over bone come last, so that no carve can cover one.
        for name, zone in sorted(template.zones.items(), key=lambda item: item[1].over_bone):
            reach = 1 - smoothstep(distances[name], FLAT_OVER_BONE if zone.over_bone else FLAT, 1)
            shares = {other: share * (1 - reach) for other, share in shares.items()} | {name: reach}
        base = chart.offset(liner_mm) if liner_mm else chart
        squareness = np.maximum(base.blur(base.squareness, NORMAL_SMOOTHING_MM), LEAST_SQUARENESS)
        cores = {name: _core(shares[name], distance) for name, distance in distances.items()}
        return cls(limb, template, liner_mm, base, squareness, shares, cores)

    @cached_property
    def datum_z(self) -> float:
        return float(self.limb.local(self.limb.level.datum)[2])

    @cached_property
    def length_mm(self) -> float:
        return self.datum_z - float(self.base.points[..., 2].min())

    @cached_property
    def base_sizes(self) -> Array:
        return self.sizes(self.base.points)

    def sizes(self, points: Array) -> Array:
        """The volumes and areas that the template's sizing is about, of any surface on this grid."""
        fractions = (sizing.at_fraction for sizing in self.template.sizing.values())
        return np.array(
            [
                volume_below(points, self.datum_z)
                if at is None
                else section(points, self.datum_z - at * self.length_mm).area
                for at in fractions
            ]
        )

    def changes_percent(self, socket: Chart) -> Array:
        return 100 * (self.sizes(socket.points) / self.base_sizes - 1)

    def surface(self, depth: Array) -> Chart:
        """The socket of a depth field. It stays on the limb's rays, so it can't fold or cross itself."""
        return self.base.with_radii(self.base.radii - depth / self.squareness)

    def depth(self, socket: Chart) -> Array:
        return (self.base.radii - socket.radii) * self.squareness


def _place(limb: Limb, chart: Chart, place: Place) -> tuple[float, float]:
    """The angle and the height that a template's place stands for on this limb."""
    at = limb.local(place.landmark)
    angle, height = chart.place_of(at)
    if place.angle_deg is not None:
        angle = np.radians(place.angle_deg)
    ring = chart.spine.coordinates(at[None])[0][0]
    radius = chart.radii[int(np.clip(ring, chart.spine.cap, len(chart.radii) - 1))].mean()
    return angle + place.around_mm * limb.scale / radius, height + place.up_mm * limb.scale


def _core(share: Array, distance: Array) -> Array:
    """Where a zone has its say or, if other zones cover it entirely, its middle."""
    return np.flatnonzero(
        share >= CORE * share.max() if share.max() > COVERED else distance == distance.min()
    )


def _distance(limb: Limb, chart: Chart, zone: Zone) -> Array:
    """0 along the zone's middle, and 1 at its edge."""
    top = _place(limb, chart, zone.at)
    bottom = _place(limb, chart, zone.to) if zone.to else top
    share = np.linspace(0, 1, 8)
    angles, heights = bottom[0] + share * wrap(top[0] - bottom[0]), bottom[1] + share * (top[1] - bottom[1])
    if bottom[1] >= top[1]:  # a short limb has no room for a long zone
        angles, heights = angles.mean(keepdims=True), heights.mean(keepdims=True)
    middle = chart.point_at(angles, heights)
    level = np.clip(chart.heights, heights[0], heights[-1])
    up = chart.heights - level
    offset = chart.points - interpolate(level, heights, middle)
    across_squared = np.maximum(dot(offset, offset) - up**2, 0)

    grown = 0.0
    if zone.over_bone and not zone.to:
        doubt = limb.landmarks[zone.at.landmark].sd_mm - SURE_MM
        grown = float(np.clip(WIDENING.value * doubt, 0, MOST_WIDENING_MM))
    width, height = zone.half_width_mm * limb.scale + grown, zone.half_height_mm * limb.scale + grown
    return np.sqrt(across_squared / width**2 + (up / height) ** 2)
