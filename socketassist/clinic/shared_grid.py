"""The coarse grid that every limb of a library shares, and the way to it and back from a limb's own chart."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from socketassist.geometry import grid
from socketassist.geometry.anchoring import Anchoring, anchor
from socketassist.geometry.arrays import Array, Value, smoothstep
from socketassist.geometry.sections import curve_at
from socketassist.socket.layout import Layout

# Near the joint, places keep their distance from the datum. Further down they stretch with the limb.
JOINT_BELOW_MM, JOINT_ABOVE_MM, MAX_JOINT_SHARE = 45.0, 80.0, 0.4
LOWER_RINGS, JOINT_RINGS, UPPER_RINGS = 36, 10, 18
RINGS, SPOKES = LOWER_RINGS + JOINT_RINGS + UPPER_RINGS, 72  # about 5 mm apart: finer than any rectification
DATUM_RING = LOWER_RINGS + JOINT_RINGS - 1
SKIN_STRIDE = 2  # a limb's shape is smoother than its rectification
FADE_MM = 20.0  # a field fades out over this where it is unknown, and so leaves no step


@dataclass(frozen=True, eq=False)
class SharedGrid(Value):
    """The shared grid, laid on one limb."""

    layout: Layout
    anchoring: Anchoring
    points: Array  # the limb's chart, carried on where the scan ends below the grid's top
    top: float

    @classmethod
    def of(cls, layout: Layout) -> "SharedGrid":
        """Anchored at the limb's end, below its joint, at its datum and above it."""
        chart, scale, datum = layout.base, layout.limb.scale, layout.datum_z
        top, step = datum + JOINT_ABOVE_MM * scale, chart.spacing[0]
        rise = step * np.arange(1, max(top - chart.heights[-1].min(), 0) / step + 2)[:, None]
        points = np.concatenate([chart.points, chart.points[-1] + rise[..., None] * chart.spine.axes[-1]])
        heights = np.concatenate([chart.heights, chart.heights[-1] + rise])
        below = datum - min(JOINT_BELOW_MM * scale, MAX_JOINT_SHARE * layout.length_mm)
        levels = (below, LOWER_RINGS), (datum, JOINT_RINGS), (top, UPPER_RINGS)
        return cls(layout, anchor(points, heights, levels, SPOKES), points, top)

    @property
    def skin(self) -> Array:
        """(rings / 2, spokes / 2, 3): the limb, with the middle of its datum's section at the origin."""
        points = self.anchoring.resample(self.points)
        return (points - points[DATUM_RING].mean(0))[::SKIN_STRIDE, ::SKIN_STRIDE]

    @cached_property
    def rings(self) -> Array:
        """(chart rings, spokes): the shared ring of each of the chart's."""
        own = np.arange(len(self.layout.base.radii))
        return np.stack([np.interp(own, column, np.arange(RINGS)) for column in self.anchoring.ring.T], 1)

    @property
    def coverage(self) -> Array:
        """(chart rings, chart spokes): 1 where the shared grid reaches, fading to 0 above it."""
        return 1 - smoothstep(self.layout.base.heights, self.top, self.top + FADE_MM)

    @property
    def landmarks(self) -> dict[str, list[float]]:
        """Each one's shared ring and spoke."""
        limb = self.layout.limb
        ring, angle, _ = limb.chart.spine.coordinates(np.array([limb.local(name) for name in limb.landmarks]))
        spoke = angle / (2 * np.pi) * SPOKES % SPOKES
        places = np.column_stack([grid.look_up(self.rings, ring, spoke), spoke])
        return dict(zip(limb.landmarks, places.tolist(), strict=True))

    def field(self, own: Array) -> Array:
        """A field of the limb's chart, on the shared grid."""
        return self.anchoring.resample(own)

    def curve(self, own: Array) -> Array:
        """A ring for each of the chart's spokes, as one for each shared spoke."""
        return curve_at(self.rings, around(own, SPOKES))

    def back(self, shared: Array) -> Array:
        """A shared field on the chart. Cubic splines keep its peaks, which straight lines would cut."""
        spokes = self.layout.base.radii.shape[1]
        spoke = np.arange(spokes) * SPOKES / spokes
        ring = grid.look_up(self.rings, np.arange(len(self.layout.base.radii))[:, None], spoke[None])
        own = sampled(shared.astype(float), np.array(np.broadcast_arrays(ring, spoke)), order=3)
        return grid.close_pole(own, 0.1 * self.layout.base.spine.cap)


def sampled(field: Array, at: Array, order: int) -> Array:
    """A shared field at (2, ...) fractional rings and spokes, by splines of this order."""
    pad = 2 * order  # rows for the spline to settle in, so that only the spokes wrap round
    padded = field[np.clip(np.arange(-pad, RINGS + pad), 0, RINGS - 1)]
    return ndimage.map_coordinates(
        padded, (at[0].clip(0, RINGS - 1) + pad, at[1]), order=order, mode="grid-wrap"
    )


def around(values: Array, spokes: int) -> Array:
    """One value for each spoke, for another number of spokes."""
    return np.interp(grid.spoke_angles(spokes), grid.spoke_angles(len(values)), values, period=2 * np.pi)


def whole(skin: Array) -> Array:
    """A stored skin, with a point at every node of the shared grid."""
    return grid.look_up(skin, np.arange(RINGS)[:, None] / SKIN_STRIDE, np.arange(SPOKES)[None] / SKIN_STRIDE)


def inside(trim: Array) -> Array:
    """(rings, spokes): whether each node is below this trimline."""
    return np.arange(RINGS)[:, None] < trim


def socket_points(skin: Array, depth: Array) -> Array:
    """(rings, spokes, 3): the socket that lies this deep under a stored skin."""
    points = whole(skin)
    return points - depth[..., None] * grid.normals(points)
