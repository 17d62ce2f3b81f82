"""A socket measured on its limb. A proposed socket is judged by its surface, as any other would be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from socketassist.core.errors import InputError
from socketassist.core.flags import Flag
from socketassist.core.limb import Limb
from socketassist.geometry.arrays import Array, Value, read_only
from socketassist.geometry.chart import Chart
from socketassist.geometry.grid import fair_mesh, spoke_angles
from socketassist.geometry.mesh import Mesh
from socketassist.geometry.sections import curve_at
from socketassist.socket.brim import without_brim
from socketassist.socket.brim_shape import estimated_shape
from socketassist.socket.brim_sizes import SizeReading, read_sizes
from socketassist.socket.descriptors import Descriptor, Sensitivity, described, slope_sensitivity, tilted
from socketassist.socket.girths import GirthRow, girth_table
from socketassist.socket.layout import Layout
from socketassist.socket.peaks import LIGHT_SMOOTHING_MM, Peak, find_peaks, zone_depths
from socketassist.socket.trimline import template_points
from socketassist.socket.zone_depths import ZoneDepth, made_zones


@dataclass(frozen=True)
class Origin:
    """How a socket that was made elsewhere came to lie on the limb."""

    units: str
    realigned: bool
    mismatch_mm: float  # what neither its pose nor any usual rectification explains
    trimline_found: bool  # otherwise the template's stands in
    matrix: tuple[tuple[float, ...], ...]  # 4 x 4: from the socket's file, scaled to mm, onto the scan


@dataclass(frozen=True, eq=False)
class BrimShaping(Value):
    """What a brim with a shape of its own does to a socket. Each is (rings, spokes)."""

    added: Array  # to the body's radii
    under_zones: Array  # the depth of the sizing and the fairing, to which the zones on the brim are added
    edited: Array | None = None  # what edited zones and shaping by hand add to the radii, if there are any


@dataclass(frozen=True, eq=False)
class Review(Value):
    """A socket on its limb, with its measures and flags.

    Every figure that is shown is of `socket`, the mould that is made: `zones`, `sizing`, `girths`,
    `descriptors` and `made_depth`. A flare is no looseness, so a fit is judged, and learned from, by the wall
    that bears on the limb: `body`, with its `depth`, `peaks`, `wall_zones` and `wall_sizing`.
    """

    layout: Layout
    socket: Chart  # the true inner surface, on the limb's rays and in the limb's frame
    body: Chart  # the same without what isn't meant to touch the limb: its flare, its shelf and any seat
    trim: Array  # (spokes,): the fractional ring of the trimline
    depth: Array  # (rings, spokes): positive for a carve
    zoned_depth: Array  # the same, as the zones count it: without the sizing under a brim's own shape
    peaks: tuple[Peak, ...]
    wall_zones: Mapping[str, float]  # each zone's peak depth, whatever the brim leaves of it
    wall_sizing: Mapping[str, float]  # per cent
    descriptors: Mapping[str, Descriptor]
    flags: tuple[Flag, ...] = ()
    origin: Origin | None = None
    shaping: BrimShaping | None = None  # where its brim has a shape of its own
    zone_peaks: tuple[Peak, ...] = ()  # where the zones' depths are read, apart from their middles

    @classmethod
    def of(
        cls,
        layout: Layout,
        socket: Chart,
        trim: Array,
        body: Chart | None = None,
        shaping: BrimShaping | None = None,
        resized: Array | None = None,
    ) -> "Review":
        """Measure a socket, without flagging it. Where its `body` isn't known, that is estimated.

        `resized` is what changes of size have added to the body's radii. A zone's depth is read where it
        was without them, or a small one could move that place to a hollow of the wall beside the zone.
        """
        if not body and (shape := estimated_shape(layout, socket, trim)) is not None:
            body = socket.with_radii(socket.radii - shape)
            shaping = BrimShaping(shape, layout.even(layout.depth(body)) * layout.soft)
        body = body or without_brim(layout, socket, trim)
        depth = own = layout.limb.chart.blur(layout.depth(body), LIGHT_SMOOTHING_MM)
        if shaping:
            own = depth - layout.limb.chart.blur(shaping.under_zones, LIGHT_SMOOTHING_MM)
        peaks, top = find_peaks(layout, own, trim), top_of(layout, trim)
        descriptors = dict(described(layout.limb.level, layout.base.points, socket.points, top))
        read = peaks
        if resized is not None:
            unsized = layout.depth(body.with_radii(body.radii - resized))
            unsized = own - depth + layout.limb.chart.blur(unsized, LIGHT_SMOOTHING_MM)
            read = tuple(replace(p, depth_mm=float(own[p.node])) for p in find_peaks(layout, unsized, trim))
        zones, sizing = zone_depths(layout, own, read), layout.changes_percent(body)
        measured = depth, own, peaks, zones, sizing, descriptors
        return cls(layout, socket, body, trim, *measured, shaping=shaping, zone_peaks=read)

    @property
    def limb(self) -> Limb:
        """The limb that the socket is on."""
        return self.layout.limb

    @cached_property
    def made_depth(self) -> Array:
        """(rings, spokes): how far the mould lies inside the limb with its liner, after light smoothing."""
        if self.socket is self.body:
            return self.depth
        return self.limb.chart.blur(self.layout.depth(self.socket), LIGHT_SMOOTHING_MM)

    @cached_property
    def zone_depths(self) -> Mapping[str, ZoneDepth]:
        """Each zone's depth on the mould below the trimline, and where that is.

        That of a zone on the brim counts from the brim's own shape. In a socket from elsewhere the two
        can't be told apart, so it counts from the limb.
        """
        whole = self.depth + self.brim_depth
        if not self.shaping or self.origin:
            return made_zones(self.layout, whole, self.made_depth, self.zone_peaks, self.trim)
        made = self.made_depth - (whole - self.zoned_depth)
        return made_zones(self.layout, self.zoned_depth, made, self.zone_peaks, self.trim)

    @cached_property
    def brim_depth(self) -> Array:
        """(rings, spokes): the part of `made_depth` that is a brim's own shape."""
        if self.shaping is None:
            return np.zeros(self.depth.shape)
        return self.limb.chart.blur(-self.shaping.added * self.layout.ray_cosine, LIGHT_SMOOTHING_MM)

    @cached_property
    def brim_sizes(self) -> Mapping[str, SizeReading]:
        """The widths and angles of a brim that has a shape of its own, on the mould."""
        return read_sizes(self.layout, self.socket, self.shaping.edited if self.shaping else None)

    @cached_property
    def unflared(self) -> Chart:
        """The body with a brim's own shape: the whole wall that bears on the limb."""
        return (
            self.body if self.shaping is None else self.body.with_radii(self.body.radii + self.shaping.added)
        )

    @cached_property
    def brim_heights_mm(self) -> Mapping[str, float]:
        """How far the mould's edge is above the datum, where the template has each point of its trimline."""
        return {name: self.brim_height_mm(angle) for name, (angle, _) in template_points(self.layout).items()}

    def brim_height_mm(self, angle: float) -> float:
        """How far the mould's edge is above the datum, at an angle in radians."""
        heights = curve_at(self.socket.points, self.trim)[:, 2] - self.layout.datum_z
        return float(np.interp(angle, spoke_angles(len(heights)), heights, period=2 * np.pi))

    @cached_property
    def brim_below_mm(self) -> float:
        """How far below the datum the trimline reaches; negative if it stays above."""
        return self.layout.datum_z - float(curve_at(self.socket.points, self.trim)[:, 2].min())

    @cached_property
    def zones(self) -> Mapping[str, float]:
        """The depths alone. A zone that the brim has cut away has none."""
        return {name: found.depth_mm for name, found in self.zone_depths.items()}

    @cached_property
    def sizing(self) -> Mapping[str, float]:
        """By how many per cent the mould's volume and areas differ from those of the limb with its liner."""
        return self.wall_sizing if self.socket is self.body else self.layout.changes_percent(self.socket)

    @cached_property
    def mould(self) -> Mesh:
        """The socket's inner shape as a closed positive mould, over the scan."""
        return self.limb.frame.place(fair_mesh(self.socket.points))

    @property
    def trimline(self) -> Array:
        """(n, 3): the brim as a closed loop on the mould."""
        return self.limb.frame.to_world(curve_at(self.socket.points, self.trim))

    @property
    def trimline_on_limb(self) -> Array:
        """(n, 3): the loop on the skin that lies under the trimline, where one would draw it."""
        return self.limb.frame.to_world(curve_at(self.limb.chart.points, self.trim))

    @cached_property
    def girths(self) -> tuple[GirthRow, ...]:
        """The girths and widths of the limb, the tape and the socket, from the datum down."""
        return girth_table(self.layout, self.socket)

    @cached_property
    def trimmed(self) -> frozenset[str]:
        """The zones that lie mostly above the trimline."""
        return self.layout.above(self.trim)

    def label(self, zone: str) -> str:
        """A zone's name for a reader, which says so if the zone is cut away."""
        return self.layout.template.zones[zone].label + " (above the brim)" * (zone in self.trimmed)

    @cached_property
    def inside(self) -> Array:
        """(rings, spokes): whether each node is below the trimline."""
        return read_only(np.arange(len(self.depth))[:, None] < self.trim)


def top_of(layout: Layout, trim: Array) -> float:
    """The height of the trimline's highest point, where the descriptors end."""
    return float(curve_at(layout.base.points, trim)[:, 2].max())


def sensitivity(reviews: Sequence[Review]) -> dict[str, Sensitivity]:
    """How each descriptor's regression over these pairs moves when every limb is turned in its socket."""
    if not reviews or len({review.limb.level.name for review in reviews}) > 1:
        raise InputError("a sensitivity analysis needs several pairs of one level.")
    level = reviews[0].limb.level
    tilts = [tilted(level, r.layout.base.points, top_of(r.layout, r.trim)) for r in reviews]
    return {
        name: slope_sensitivity(
            [review.descriptors[name].limb for review in reviews],
            [review.descriptors[name].socket for review in reviews],
            np.array([[turned[name] for turned in pair] for pair in tilts]),
        )
        for name in level.predictors
    }
