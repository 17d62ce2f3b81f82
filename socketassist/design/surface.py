"""From the zones' depths to the socket's surface, with every other edit made to it in turn."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from socketassist.core.edits import Edits
from socketassist.core.flags import Flag
from socketassist.design.brim_sizing import FittedBrim
from socketassist.design.depths import depth_field
from socketassist.design.girth_targets import sized
from socketassist.design.handwork import Handwork
from socketassist.design.plan import Plan
from socketassist.design.seat import seat_build_up
from socketassist.design.trimline_edits import edited_trimline
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value, smoothstep, wrap
from socketassist.geometry.chart import POLE_SHARE, Chart
from socketassist.geometry.sections import volume_below
from socketassist.socket.brim import build_up
from socketassist.socket.layout import Layout
from socketassist.socket.socks import thickness_mm
from socketassist.socket.trimline import lowered_to_scan

LENGTHENED_SHARE = 0.45  # of the limb, from its tip, over which extra length is spread
MIN_STRETCHED = 3  # and over at least this many times the extra length, so that shortening can't fold it
BRIM_EDITS = ("brim", "trim_points", "drawn_trimline", "earlier_trimlines", "shelf_mm", "flare_percent")
SIZE_EDITS = ("volume_percent", "sock_ply", "all_round_mm", "girths", "brim_sizes")
LOCAL_EDITS = ("depths", "moves", "patches", "outlines", "strokes")
GIRTH_ROUNDS = 3  # typed girths and a brim's typed sizes move each other, and are met in turn
_PROPOSED_VOLUMES = WeakKeyDictionary[Plan, float]()  # every edit asks about the same proposal
_PROPOSED_DEPTHS = WeakKeyDictionary[Plan, Array]()


@dataclass(frozen=True, eq=False)
class BrimShape(Value):
    """The trimline and the brim of some edits. It is kept, because most edits leave it as it is."""

    edits: tuple[object, ...]  # the values of `BRIM_EDITS`
    trim: Array  # (spokes,)
    build_up: Array  # (rings, spokes): what the flare and the shelf add to the radii
    flags: tuple[Flag, ...]
    fitted: FittedBrim | None = None  # where it has a shape of its own
    size_edits: tuple[object, ...] = ()  # the values of `SIZE_EDITS` that it was fitted to, if any is typed

    @classmethod
    def of(cls, layout: Layout, plan: Plan, edits: Edits, earlier: "BrimShape | None" = None) -> "BrimShape":
        """`earlier` must be of the same proposal."""
        own = tuple(getattr(edits, name) for name in BRIM_EDITS)
        if earlier and earlier.edits == own:
            return earlier._sized(layout, plan, edits)
        trim, flags = lowered_to_scan(layout, edited_trimline(layout, plan.trim, edits))
        flare = build_up(layout, trim, edits.shelf_mm, edits.flare_percent)
        shape = (earlier.fitted, earlier.size_edits) if earlier else (FittedBrim.of(layout, plan), ())
        return cls(own, trim, flare, tuple(flags), *shape)._sized(layout, plan, edits)

    def _sized(self, layout: Layout, plan: Plan, edits: Edits) -> "BrimShape":
        """With its typed sizes met on the proposal, at the size that the edits give that."""
        own = tuple(getattr(edits, name) for name in SIZE_EDITS) if edits.brim_sizes else ()
        if not self.fitted or own == self.size_edits:
            return self
        brim = replace(self, fitted=replace(self.fitted, added=self.fitted.proposed), size_edits=own)
        resized = Edits(**dict(zip(SIZE_EDITS, own, strict=False)))
        for _ in range(bool(own) * (GIRTH_ROUNDS if edits.girths else 1)):
            body = _proposed_body(layout.anatomy, plan, resized, brim)
            brim = replace(brim, fitted=self.fitted.with_sizes(edits.brim_sizes, body))
        return brim

    @property
    def shape(self) -> Array | None:
        """(rings, spokes): what its own shape adds to the radii, if it has one."""
        return self.fitted.added if self.fitted else None


def edited_body(
    layout: Layout, depth: Array, edits: Edits, handwork: Handwork, brim: BrimShape | None = None
) -> Chart:
    """The socket without its brim, from the depth of its zones and its gross sizing.

    Typed girths and widths are met on the mould that it makes with this `brim`.
    """
    return [*edited_stages(layout, depth, edits, handwork, brim).values()][-1]


def edited_stages(
    layout: Layout, depth: Array, edits: Edits, handwork: Handwork, brim: BrimShape | None = None
) -> dict[str, Chart]:
    """That body after each step in turn, by the field of `Edits` that the step makes."""
    depth = depth + handwork.depth
    if edits.smooth_mm:
        depth = grid.close_pole(layout.skin.blur(depth, edits.smooth_mm), POLE_SHARE * layout.skin.spine.cap)
    body = layout.surface(depth + layout.finish - thickness_mm(edits.sock_ply))
    if edits.smooth_mm and layout.template.as_is:  # its rectification is in the shape itself
        body = body.smoothed(edits.smooth_mm)
    stages = {"depths": body}
    if edits.all_round_mm:
        body = stages["all_round_mm"] = _all_round(layout, body, edits.all_round_mm, handwork)
    if edits.volume_percent:
        more_mm3 = edits.volume_percent / 100 * layout.base_sizes[0]
        body = stages["volume_percent"] = _resized(layout, body, more_mm3)
    if edits.lengthen_mm:
        body = stages["lengthen_mm"] = _lengthened(layout, body, edits.lengthen_mm)
    body = stages["strokes"] = handwork.brush(layout, body)
    if edits.girths:
        stages["girths"] = sized(
            layout, body, edits.girths, lambda wall: built_up(layout, wall, brim) if brim else wall
        )
    return stages


def all_round_depths(layout: Layout, stages: Mapping[str, Chart]) -> dict[str, float]:
    """How much of each zone's depth comes from the change of size all round."""
    if "all_round_mm" not in stages:
        return dict.fromkeys(layout.cores, 0.0)
    added = layout.depth(stages["all_round_mm"]) - layout.depth(stages["depths"])
    return {name: float(np.median(added.take(core))) for name, core in layout.cores.items()}


def local_edits(
    layout: Layout, plan: Plan, edits: Edits, depth: Array, stages: Mapping[str, Chart]
) -> Array | None:
    """(rings, spokes): what the edits to zones, patches, outlines and strokes add to the radii, if any do.

    `depth` is that of the gross sizing, with the zones, the patches and the outlines as they were edited.
    """
    if not any(getattr(edits, name) for name in LOCAL_EDITS):
        return None
    names = list(stages)
    brushed = stages["strokes"].radii - stages[names[names.index("strokes") - 1]].radii
    return brushed + (_proposed_depth(layout.anatomy, plan) - depth) / layout.ray_cosine


def size_edits(stages: Mapping[str, Chart]) -> Array | None:
    """(rings, spokes): what the size all round, the volume and typed girths add to the radii, if set."""
    steps = [
        after.radii - before.radii
        for (_, before), (name, after) in pairwise(stages.items())
        if name in SIZE_EDITS
    ]
    return np.sum(steps, axis=0) if steps else None


def built_up(layout: Layout, body: Chart, brim: BrimShape) -> Chart:
    """The true inner surface: the body with its brim, and with its suspension's seat."""
    suspension, added = layout.template.suspension, brim.build_up
    if brim.shape is not None:
        added = added + brim.shape
    if suspension and suspension.seat:
        added = added + seat_build_up(layout, body, suspension.seat)
    return body.with_radii(body.radii + added) if added.any() else body


def proposed_volume_percent(layout: Layout, plan: Plan) -> float:
    """By how much the mould's volume differed from the limb's before any edit."""
    if plan not in _PROPOSED_VOLUMES:
        home, edits = layout.anatomy, Edits()
        mould = built_up(home, _proposed_body(home, plan, edits), BrimShape.of(home, plan, edits))
        _PROPOSED_VOLUMES[plan] = home.changes_percent(mould)["volume"]
    return _PROPOSED_VOLUMES[plan]


def _proposed_body(home: Layout, plan: Plan, edits: Edits, brim: BrimShape | None = None) -> Chart:
    """With the plan's own depths, whatever the edits have."""
    return edited_body(home, _proposed_depth(home, plan), edits, Handwork.of(home, edits, None), brim)


def _proposed_depth(home: Layout, plan: Plan) -> Array:
    if plan not in _PROPOSED_DEPTHS:
        depths = {name: target.depth_mm for name, target in plan.targets.items()}
        _PROPOSED_DEPTHS[plan] = depth_field(home, depths, plan.gross)
    return _PROPOSED_DEPTHS[plan]


def _all_round(layout: Layout, body: Chart, mm: float, handwork: Handwork) -> Chart:
    """A limb shrinks in its flesh, so the reliefs stay, and the soft tissue takes their share.

    So does a relief that was made by hand, wherever it is at least as deep as the change.
    """
    step = mm / layout.ray_cosine
    even = body.with_radii(body.radii + step)
    if mm > 0:
        return even
    free = 1 - np.clip((handwork.depth + handwork.brushed) / mm, 0, 1)
    spared = body.with_radii(body.radii + step * (1 - layout.reliefs) * free)
    short_mm3 = volume_below(even.points, layout.datum_z) - volume_below(spared.points, layout.datum_z)
    return _resized(layout, spared, short_mm3, free)


def _resized(layout: Layout, body: Chart, more_mm3: float, free: Array | float = 1.0) -> Chart:
    """Everything but the reliefs moves in or out, by an amount that secants find."""
    step = free * layout.below_brim * layout.yielding / layout.ray_cosine
    start, mm = volume_below(body.points, layout.datum_z), 1.0
    for _ in range(2):
        gain = volume_below(body.spine.surface(body.radii + mm * step), layout.datum_z) - start
        mm = more_mm3 / max(gain / mm, 1.0)
        if abs(mm) < 1e-6:
            break
    return body.with_radii(body.radii + mm * step)


def _lengthened(layout: Layout, body: Chart, mm: float) -> Chart:
    """The end is drawn out along the limb's axis, and put back on the rays by rings, then by spokes."""
    z, (rings, spokes) = body.points[..., 2], body.radii.shape
    stretch = max(LENGTHENED_SHARE * layout.length_mm, MIN_STRETCHED * abs(mm))
    drop = mm * (1 - smoothstep(z, z.min(), z.min() + stretch))
    reach = min(int(np.flatnonzero(drop.any(1)).max()) + 3, rings)
    stretched = body.points[:reach] - drop[:reach, :, None] * np.array([0, 0, 1])
    ring, angle, radius = (v.reshape(reach, spokes) for v in body.spine.coordinates(stretched.reshape(-1, 3)))
    ring, rows = np.maximum.accumulate(ring), np.arange(reach, dtype=float)
    turn = body.spoke_of(wrap(angle - grid.spoke_angles(spokes)))
    radius, turn = (
        np.column_stack([np.interp(rows, *column) for column in zip(ring.T, values.T, strict=True)])
        for values in (radius, turn)
    )
    radii = body.radii.copy()
    radii[:reach] = grid.look_up(radius, rows[:, None], np.arange(spokes) - turn)
    change = grid.close_pole(np.where(drop != 0, radii - body.radii, 0), POLE_SHARE * body.spine.cap)
    return body.with_radii(body.radii + change)
