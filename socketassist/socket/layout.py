"""A template laid out on one limb: the surface that depths start from, and where each zone lies on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from socketassist.core.edits import ZoneMove
from socketassist.core.errors import InputError
from socketassist.core.evidence import Figure
from socketassist.core.interface import MAX_LINER_MM, Interface
from socketassist.core.limb import Limb
from socketassist.core.template import Place, Template
from socketassist.formats.liners import check_liner
from socketassist.geometry.arrays import TINY, Array, Value, bell, norm, smoothstep
from socketassist.geometry.chart import Chart
from socketassist.geometry.sections import curve_at, ring_at, section, volume_below
from socketassist.socket import fairing
from socketassist.socket.places import zone_distance
from socketassist.socket.socks import thickness_mm
from socketassist.socket.suiting import suited_template
from socketassist.socket.tissue import THIN_COVER_MM, tissue_mm

NORMAL_SMOOTHING_MM = 4.0
TAPER_BLEND_MM = 8.0  # takes the corners out of a liner's taper
MIN_RAY_COSINE = 0.5
# A zone is flat out to this share of its size. Over bone it is wider, to allow for the landmark's error.
FLAT, FLAT_OVER_BONE = 0.08, 0.3
TRIMMED = 0.4  # a zone is cut away if nothing within this share of its size is below the trimline
UNSHAVED = (0.6, 1.3)  # of a bony zone's size: between these, fairing may again take from the limb
UNSHAVED_BLEND_MM = 3.0  # takes out the crease between a hollow that is filled and a bump that is kept
COVERED = 0.05  # a zone whose share is nowhere above this lies wholly under others
CORE = 0.9  # a zone is measured where it has at least this share of its own greatest share
THIN_SHARE = Figure(0.7, "assumed", "thin cover takes this much less of the gross sizing")
CARVED_SHARE = Figure(0.5, "assumed", "a carve takes this much less of a typed size's change")
SPARED_BLEND_MM = 14.0  # about the half width of a relief
KNOTS = (0.0, 0.25, 0.5, 0.75, 1.0)  # of the gross sizing, from the datum to the tip


@dataclass(frozen=True, eq=False)
class Layout(Value):
    """Where a template's zones lie on one limb. Each field is (rings, spokes), on the limb's chart."""

    limb: Limb
    style: Template  # as it was given
    template: Template  # and as it suits this limb and its interface
    interface: Interface
    liner_mm: float  # all that the interface adds to the scan, halfway down the limb
    skin: Chart  # the limb, smoothed
    base: Chart  # and with its liner and its socks
    ray_cosine: Array  # (rings, spokes): how much of a step along a ray is a step along the normal
    tissue: Array  # (rings, spokes): the estimated thickness over the bones
    distances: Mapping[str, Array]  # (rings, spokes): 0 in the middle of each zone, and 1 at its edge
    unmoved: "Layout | None" = None
    moves: Mapping[str, ZoneMove] = field(default_factory=dict)  # that `distances` have, against `unmoved`'s

    @classmethod
    def of(cls, limb: Limb, template: Template, interface: Interface | float) -> "Layout":
        """The template on this limb, over an interface, or over an even layer of this thickness."""
        if not isinstance(interface, Interface):
            check_liner(interface)
            interface = Interface(liner_mm=interface)
        if template.level != limb.level.name:
            raise InputError(
                f"the template is for the {template.level} level, not {limb.level.name}. Choose another."
            )
        tissue = tissue_mm(limb)
        skin = limb.chart if template.as_is else fairing.without_wrinkles(limb.chart, tissue)
        liner_mm, added = _added_mm(limb, skin, interface)
        base = skin.offset(added) if liner_mm else skin
        ray_cosine = np.maximum(base.blur(base.ray_cosine, NORMAL_SMOOTHING_MM), MIN_RAY_COSINE)
        distances = {name: zone_distance(limb, skin, zone) for name, zone in template.zones.items()}
        suited = suited_template(template, limb, interface)
        return cls(limb, template, suited, interface, liner_mm, skin, base, ray_cosine, tissue, distances)

    def moved(self, moves: Mapping[str, ZoneMove]) -> "Layout":
        """With these zones moved from where the landmarks put them, and no others."""
        home, zones = self.anatomy, self.template.zones
        if not moves:
            return home
        changed = {
            name: self.distances[name]
            if self.moves.get(name) == move
            else zone_distance(self.limb, self.skin, zones[name], move)
            for name, move in moves.items()
        }
        return replace(home, distances={**home.distances, **changed}, unmoved=home, moves=moves)

    @property
    def anatomy(self) -> "Layout":
        """The zones where the landmarks put them. Moving a relief doesn't move the bone under it."""
        return self.unmoved or self

    @cached_property
    def shares(self) -> dict[str, Array]:
        """(rings, spokes): each zone's share of the depth at a node; together at most 1."""
        shares, left = {}, np.ones(self.ray_cosine.shape)
        # Later zones replace earlier ones, and those over bone come last, so that no carve can cover one.
        for name, _ in sorted(self.template.zones.items(), key=lambda item: item[1].over_bone)[::-1]:
            shares[name] = left * self._alone[name]
            left = left - shares[name]
        return shares

    @cached_property
    def _alone(self) -> dict[str, Array]:
        """The share that each zone would have if there were no others."""
        finish, alone = self.template.finish, dict(self.unmoved._alone) if self.unmoved else {}
        for name in self.moves if self.unmoved else self.distances:
            flat = FLAT_OVER_BONE if self.template.zones[name].over_bone else FLAT
            alone[name] = 1 - smoothstep(self.distances[name], flat, 1)
            if finish and finish.blend_mm:
                blurred = self.skin.even_blur(alone[name], finish.blend_mm * min(self.limb.size, 1))
                alone[name] = blurred * alone[name].max() / max(blurred.max(), TINY)
        return alone

    @cached_property
    def cores(self) -> dict[str, Array]:
        """The flat indices at which a zone is measured: its core or, under others, its middle."""
        return {
            name: np.flatnonzero(
                share >= CORE * share.max() if share.max() > COVERED else distance == distance.min()
            )
            for name, distance in self.distances.items()
            for share in [self.shares[name]]
        }

    def above(self, trim: Array) -> frozenset[str]:
        """The zones that a trimline leaves mostly out of the socket."""
        return frozenset(name for name, lowest in self._lowest_rings.items() if (lowest >= trim).all())

    @cached_property
    def _lowest_rings(self) -> dict[str, Array]:
        near = {name: distance <= TRIMMED for name, distance in self.distances.items()}
        return {name: np.where(nodes.any(0), nodes.argmax(0), np.inf) for name, nodes in near.items()}

    @cached_property
    def stacked_shares(self) -> Array:
        """(zones, rings, spokes): `shares`, in the order of its keys."""
        return np.array(list(self.shares.values())).reshape(-1, *self.tissue.shape)

    @cached_property
    def reliefs(self) -> Array:
        """(rings, spokes): the share of each place that the template's reliefs and bony zones have."""
        zones = (self.template.zones[name] for name in self.shares)
        return self.stacked_shares[np.array([z.over_bone or z.depth_mm < 0 for z in zones], bool)].sum(0)

    @cached_property
    def yielding(self) -> Array:
        """(rings, spokes): the share of a typed size's change that each place takes.

        Reliefs take none, and the wall around them takes it up gradually. Carves take less than plain wall,
        because they are already pressed. Otherwise a tighter socket has trenches beside each relief.
        """
        zones = [self.template.zones[name] for name in self.shares]
        carved = self.stacked_shares[np.array([z.depth_mm > 0 for z in zones], bool)].sum(0)
        near = self.skin.even_blur(self.reliefs, SPARED_BLEND_MM * min(self.limb.size, 1))
        return (1 - self.reliefs) * (1 - near) * (1 - CARVED_SHARE.value * carved)

    @cached_property
    def finish(self) -> Array:
        """The depth that fairs the wall, and relieves thinly covered bone between the zones."""
        if self.unmoved:
            return self.unmoved.finish
        if not (finish := self.template.finish):
            return np.zeros(self.tissue.shape)
        unclaimed = 1 - self.stacked_shares.sum(0)
        relief = fairing.thin_relief(self.skin, self.tissue, finish, self.limb.size) * unclaimed
        bumps = fairing.bumps(self.skin, self.tissue, finish.fairing_mm)
        for name, zone in self.template.zones.items():
            if zone.over_bone:  # no bump near it is shaved
                bumps = np.maximum(bumps, 0) * smoothstep(self.distances[name], *UNSHAVED) + np.minimum(
                    bumps, 0
                )
            if zone.over_bone or zone.at == Place(landmark=zone.at.landmark):  # the shape there is anatomy
                bumps = bumps * smoothstep(self.distances[name], FLAT_OVER_BONE / 2, 1)
        return self.skin.even_blur(bumps, UNSHAVED_BLEND_MM) + relief

    @cached_property
    def over_skin(self) -> Array:
        """The distance along each spoke from the level of the datum; negative below it.

        Where a brim has a shape of its own, the wall isn't the skin's, so above the cap this is the height.
        """
        if self.unmoved:
            return self.unmoved.over_skin
        points = self.skin.points
        steps = np.diff(points, axis=0, prepend=points[:1])
        if self.template.shaped_brim:
            steps[self.skin.spine.cap + 1 :, :, :2] = 0
        along = np.cumsum(norm(steps), axis=0)
        return along - curve_at(along, ring_at(self.skin.heights, self.datum_z))

    @cached_property
    def profile(self) -> Array:
        """(knots, rings, spokes): smooth bands along the limb, which add up to 1."""
        along = (self.datum_z - self.limb.chart.heights) / self.length_mm
        bands = np.stack([bell(np.clip(along, -0.3, 1.3), knot, 0.17) for knot in KNOTS])
        return bands / bands.sum(0)

    @cached_property
    def below_brim(self) -> Array:
        """1 up to the datum, fading to 0 over the joint, where a socket isn't tightened."""
        if self.unmoved:
            return self.unmoved.below_brim
        return 1 - smoothstep(self.limb.chart.heights - self.datum_z, 5, 45 * self.limb.scale)

    @cached_property
    def soft(self) -> Array:
        """(rings, spokes): the gross sizing's share: whatever no zone claims, and less over thin cover."""
        flesh = self.skin.even_blur(smoothstep(self.tissue, *THIN_COVER_MM), 2 * NORMAL_SMOOTHING_MM)
        free = 1 - sum(share for name, share in self.shares.items() if not self.counts_from_brim(name))
        return self.below_brim * free * (1 - THIN_SHARE.value * (1 - flesh))

    def counts_from_brim(self, zone: str) -> bool:
        """Whether a zone is added to a sized and shaped brim, instead of replacing the sizing."""
        return bool(self.template.shaped_brim and self.template.zones[zone].on_brim)

    def under_zones(self, gross: Array) -> Array:
        """(rings, spokes): what the zones' depths leave out. Only a brim with its own shape has any."""
        return gross + self.finish if self.template.shaped_brim else np.zeros(gross.shape)

    def even(self, depth: Array) -> Array:
        """(rings, 1): how much of `soft` each ring of a depth field has."""
        return (depth * self.soft).sum(1, keepdims=True) / np.maximum(
            (self.soft**2).sum(1, keepdims=True), 1.0
        )

    @cached_property
    def datum_z(self) -> float:
        """The height of the level's datum in the limb's frame."""
        return float(self.limb.local(self.limb.level.datum)[2])

    @cached_property
    def length_mm(self) -> float:
        """From the datum to the end of the limb with its liner."""
        return self.datum_z - float(self.base.points[..., 2].min())

    @cached_property
    def fractions(self) -> dict[str, float | None]:
        """Where each size is taken. The volume is always among them."""
        return {"volume": None} | {name: sizing.at_fraction for name, sizing in self.template.sizing.items()}

    @cached_property
    def base_sizes(self) -> Array:
        """`sizes` of the limb with its liner."""
        return self.unmoved.base_sizes if self.unmoved else self.sizes(self.base.points)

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
        """How much larger each of `sizes` is in a socket than in the limb with its liner."""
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
        """The depth field of a socket: the inverse of `surface`."""
        return (self.base.radii - socket.radii) * self.ray_cosine


def _added_mm(limb: Limb, skin: Chart, interface: Interface) -> tuple[float, Array | float]:
    """What is worn and isn't in the scan: its thickness halfway down the limb, and all over it."""
    even = 0.0 if interface.liner_in_scan else interface.liner_mm
    if interface.in_shape:
        return even, even
    middle = even = even + thickness_mm(interface.ply)
    field: Array | float = even
    if interface.liner and not interface.liner_in_scan:
        thickness = interface.liner.thickness
        middle += float(thickness.at(limb.measures["length_mm"] / 2))
        field = even + skin.even_blur(thickness.at(skin.heights - skin.heights.min()), TAPER_BLEND_MM)
    if middle > MAX_LINER_MM:
        raise InputError(
            f"the liner and the socks are {middle:.1f} mm thick together. Give at most {MAX_LINER_MM:g} mm.",
            argument="socks" if interface.own_ply else "growth_room" if interface.ply else "interface",
        )
    return middle, field
