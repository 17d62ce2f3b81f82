"""`propose_socket`, and the `Design` that it returns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from os import fspath
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from socketassist.core.edits import BrushKind, Edits, ZoneMove
from socketassist.core.errors import InputError, unknown_name
from socketassist.core.flags import Flag, ranked
from socketassist.core.interface import Interface, Liner
from socketassist.core.level import Recommendation, plain_name
from socketassist.core.limb import Limb
from socketassist.core.template import Template
from socketassist.design.brim_sizing import brim_size_flags, resized_widths
from socketassist.design.controls import Control, controls_of
from socketassist.design.copying import copy_flags
from socketassist.design.depths import depth_field, lost_reliefs, missed
from socketassist.design.edit_flags import edit_flags
from socketassist.design.girth_targets import forgotten_liner, missed_targets, resized_targets
from socketassist.design.handles import dragged, handles_of
from socketassist.design.handwork import Handwork
from socketassist.design.interface_flags import interface_flags
from socketassist.design.keys import PLACING, Setting, unknown_key, with_lift, with_settings
from socketassist.design.later_scan import later_scan_flags
from socketassist.design.plan import Plan, gross_sizing, plan_for
from socketassist.design.skin_paths import loop_of, on_chart, path_of
from socketassist.design.surface import (
    BRIM_EDITS,
    BrimShape,
    all_round_depths,
    built_up,
    edited_body,
    edited_stages,
    local_edits,
    size_edits,
)
from socketassist.design.trimline_edits import with_drawn
from socketassist.formats.files import StrPath
from socketassist.formats.liners import interface_of
from socketassist.formats.templates import load_template
from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.chart import Chart
from socketassist.geometry.grid import look_up
from socketassist.geometry.mesh import Mesh
from socketassist.socket.checks import socket_flags
from socketassist.socket.girths import GirthRow
from socketassist.socket.layout import Layout
from socketassist.socket.measurement import BrimShaping, Review
from socketassist.socket.merging import merged
from socketassist.socket.styles import Style, lay_out, liners_advice

SIZE_KEYS = ("sock_ply", "all_round", "volume")  # these change it all over, so typed girths move with them


@dataclass(frozen=True)
class StyleChoice:
    """What was asked of `propose_socket`. What wasn't asked for follows the limb, when that is corrected."""

    template: Template | None = None
    suspension: str | None = None
    library: str | None = None  # its file


@dataclass(frozen=True, eq=False)
class Design(Value):
    """A proposed socket with its edits. Every edit returns a new design, measured and flagged again.

    Points are in millimetres over the scan, as `socket.vertices` are. They may be picked on the skin or the
    socket. Angles are 0 at the front and 90 lateral. A depth is positive for a carve, negative for a relief.
    """

    review: Review  # the socket, as measured on its own surface
    plan: Plan
    edits: Edits
    handwork: Handwork
    brim: BrimShape
    choice: StyleChoice = StyleChoice()

    @classmethod
    def of(
        cls,
        layout: Layout,
        plan: Plan,
        edits: Edits,
        socket: Chart | None = None,
        *,
        trim: Array | None = None,
        handwork: Handwork | None = None,
        earlier: "Design | None" = None,
    ) -> "Design":
        """`socket` and `trim` are the surface and its trimline, where they were stored.

        An `earlier` design of this plan, or `handwork` on this limb, saves working out what is the same.
        """
        depths = _depths(plan, edits)
        handwork = Handwork.of(layout, edits, earlier.handwork if earlier else handwork)
        brim = BrimShape.of(layout, plan, edits, earlier.brim if earlier else None)
        brim = brim if trim is None else replace(brim, trim=trim)
        gross = gross_sizing(layout, plan)
        depth = depth_field(layout, depths, gross)
        stages = edited_stages(layout, depth, edits, handwork, brim)
        *_, body = stages.values()
        whole = built_up(layout, body, brim)
        if socket:
            body, whole = socket.with_radii(socket.radii - (whole.radii - body.radii)), socket
        shaping = None
        if brim.shape is not None:
            edited = local_edits(layout, plan, edits, depth + handwork.depth, stages)
            shaping = BrimShaping(brim.shape, layout.under_zones(gross), edited)
        review = Review.of(layout, whole, brim.trim, body, shaping, size_edits(stages))

        flags = [*brim.flags, *socket_flags(review), *edit_flags(review, edits, handwork, stages)]
        flags += [
            *missed_targets(layout, whole, edits.girths),
            *forgotten_liner(layout, edits.girths, stages),
            *lost_reliefs(review, depths, all_round_depths(layout, stages)),
            *brim_size_flags(review, brim.fitted, edits),
        ]
        flags += [t.flag for name, t in plan.targets.items() if t.flag and name not in edits.depths]
        # Any other edit is meant to change the zones' depths.
        if not any(
            value
            for name, value in edits
            if name not in ("depths", "picked", "set_aside", "anatomy_moved_mm", *BRIM_EDITS)
        ):
            flags += missed(review, depths)
        review = replace(
            review, flags=merged(review, plan.precedent.annotate(flags) if plan.precedent else flags)
        )
        return cls(review, plan, edits, handwork, brim, earlier.choice if earlier else StyleChoice())

    @property
    def limb(self) -> Limb:
        """The limb that the socket is for."""
        return self.review.limb

    @property
    def template(self) -> Template:
        """The style that was applied, with its suspension, before it was suited to this patient."""
        return self.review.layout.style

    @property
    def suspension(self) -> str | None:
        """The suspension's name; None where the template has none."""
        return self.template.suspension.name if self.template.suspension else None

    @property
    def as_is(self) -> bool:
        """Whether the scan was opened as a socket's shape, with no template applied."""
        return self.template.as_is

    @property
    def recommendation(self) -> Recommendation:
        """The style that suits this limb and its liner, and why, whichever was applied."""
        return (None if self.as_is else liners_advice(self.limb, self.interface)) or self.plan.recommendation

    @property
    def interface(self) -> Interface:
        """What lies between the skin and the socket."""
        return self.review.layout.interface

    @property
    def intended_ply(self) -> int:
        """The socks that it is meant to be worn with: the interface's, and any that an edit made room for."""
        return self.interface.ply + max(self.edits.sock_ply, 0)

    @property
    def interface_words(self) -> str:
        """What it is worn with, in a few sentences."""
        return self.interface.described(self.edits.sock_ply)

    @property
    def liner_mm(self) -> float:
        """The thickness of the liner and the socks that were added to the scan, halfway down the limb."""
        return self.review.layout.liner_mm

    @property
    def zones(self) -> Mapping[str, float]:
        """Each zone's depth in mm, measured on the socket."""
        return self.review.zones

    @property
    def girths(self) -> tuple[GirthRow, ...]:
        """The girths and widths of the limb, the tape and the socket, from the datum down."""
        return self.review.girths

    @property
    def socket(self) -> Mesh:
        """The socket's inner shape as a closed positive mould, over the scan."""
        return self.review.mould

    @property
    def trimline(self) -> Array:
        """(n, 3): the brim as a closed loop on the mould."""
        return self.review.trimline

    @property
    def flags(self) -> tuple[Flag, ...]:
        """The limb's and the socket's, worst first."""
        flags = [*later_scan_flags(self.limb, self.liner_mm), *self.limb.flags, *self.review.flags]
        flags += interface_flags(self.template, self.interface, self.intended_ply)
        return ranked(copy_flags(self.review, self.edits, flags) if self.as_is else flags)

    @cached_property
    def controls(self) -> tuple[Control, ...]:
        """Every number that `set` can change, with what was asked for and what the socket has."""
        return controls_of(self.review, self.plan, self.edits, self.handwork)

    def control(self, key: str) -> Control:
        """One of `controls`."""
        for control in self.controls:
            if control.key == key:
                return control
        raise unknown_key(key, self.controls)

    @property
    def handles(self) -> dict[str, Array]:
        """What `drag` can move: each zone, patch and trimline point by its key, and where it is."""
        return handles_of(self.review, self.edits)

    def target_mm(self, zone: str) -> float:
        """The depth that was asked of a zone, by an edit or else by the proposal."""
        return self.edits.depths.get(zone, self.plan.targets[zone].depth_mm)

    def with_edits(self, edits: Edits) -> "Design":
        """The first proposal with these edits instead of the present ones."""
        for name in (edits.depths.keys() | edits.moves.keys()) - self.template.zones.keys():
            raise InputError(unknown_name("zone", name, self.template.zones), code="unknown_key", key=name)
        for name in edits.brim_sizes.keys() - self.review.brim_sizes.keys():
            raise unknown_key(f"brim.{name}", self.controls)
        if (mm := edits.deepest_carve_mm) > (most := self.limb.level.deepest_carve_mm):
            raise InputError(f"a carve can't be {mm:g} mm deep. Give at most {most:g} mm.", code="bad_edit")
        layout = self.review.layout
        layout = layout if edits.moves == self.edits.moves else layout.moved(edits.moves)
        return Design.of(layout, self.plan, edits, earlier=self)

    def with_limb(self, limb: Limb) -> "Design":
        """The very same socket, for a limb that differs only in its details or its tape."""
        layout = replace(self.review.layout.anatomy, limb=limb).moved(self.edits.moves)
        return Design.of(layout, self.plan, self.edits, self.review.socket, earlier=self)

    def _but(self, **changes: Any) -> "Design":
        return self.with_edits(self.edits.but(**changes))

    def set(self, settings: Mapping[str, Setting]) -> "Design":
        """With these keys of `controls` at these values. None, or "reset", takes a key's edit back.

        `girth_N`, `ap_N` and `ml_N` take any distance N below the datum. A new patch needs three keys:
        `patch.NAME` (its depth), `patch.NAME.angle_deg` and `patch.NAME.up_mm`.

        Socks and volume change the socket all over, so a girth that was typed before them moves with them.
        """
        edits, batch = self.edits, dict[str, Setting]()
        sizing = [key for key in settings if plain_name(str(key)) in SIZE_KEYS]
        placing = {key: value for key, value in settings.items() if str(key).strip().startswith("patch.")}
        for key, value in settings.items():
            if key in sizing:
                edits, batch = self.edits_with(batch, edits), {}
                edits = self._resized(edits, self.edits_with({key: value}, edits))
            elif key not in placing:
                batch[key] = value
        edits = self.edits_with(batch | placing, edits)
        return self if edits == self.edits else self.with_edits(edits)

    def edits_with(self, settings: Mapping[str, Setting], edits: Edits) -> Edits:
        """Some edits to this design, with these keys set."""
        return (
            with_settings(self.review.layout, edits, settings, lambda: self.controls) if settings else edits
        )

    def _resized(self, before: Edits, after: Edits) -> Edits:
        """`after`, with its typed girths and widths changed as its size has since `before`."""
        if not (after.girths or after.brim_sizes) or after == before:
            return after
        layout = self.review.layout
        depth = depth_field(layout, _depths(self.plan, self.edits), gross_sizing(layout, self.plan))
        was, now = (
            edited_body(layout, depth, each.but(girths={}), self.handwork) for each in (before, after)
        )
        widths = resized_widths(self.brim.fitted, after.brim_sizes, was, now)
        return after.but(girths=resized_targets(after.girths, layout, was, now), brim_sizes=widths)

    def reset(self, *keys: str) -> "Design":
        """Without the edits of these keys. A zone goes back to its place too; a patch or an outline goes.

        "brush" takes back every stroke, and "drawn_trimline" the line of `follow_trimline`.
        """
        return self.set(dict.fromkeys(keys))

    def adjust(self, /, **depths_mm: float) -> "Design":
        """These zones at these depths. The rest stays."""
        return self._but(depths=self.edits.depths | depths_mm) if depths_mm else self

    def move_zone(self, zone: str, **move: float) -> "Design":
        """Set `up_mm` and `around_mm` from the zone's usual place, and `width` and `height` as factors."""
        moves = self.edits.moves | {zone: dict(self.edits.moves.get(zone, ZoneMove())) | move}
        typed = zone if move.keys() & PLACING else None
        return self._but(moves=moves, picked=[key for key in self.edits.picked if key != typed])

    def drag(self, key: str, to: ArrayLike) -> "Design":
        """With one of `handles` moved to a point, or as near to it as it may go."""
        edits = self.edits_with(dragged(self.review.layout, self.plan.trim, self.edits, key, to), self.edits)
        return self if edits == self.edits else self.with_edits(edits.but(picked=(*edits.picked, key)))

    def add_patch(self, name: str, depth_mm: float, at: ArrayLike | None = None, **patch: float) -> "Design":
        """An oval carve or relief `at` a point, or at an `angle_deg` and `up_mm` from the datum."""
        if at is not None:
            layout = self.review.layout
            ring, angle = on_chart(layout, at, repr(name))
            height = float(look_up(layout.skin.heights, ring, layout.skin.spoke_of(angle))[0])
            patch |= {"angle_deg": float(np.degrees(angle[0])), "up_mm": height - layout.datum_z}
        picked = {*self.edits.picked} - {f"patch.{name}"} | ({f"patch.{name}"} if at is not None else set())
        return self._but(patches=self.edits.patches | {name: {"depth_mm": depth_mm, **patch}}, picked=picked)

    def remove_patch(self, name: str) -> "Design":
        """Without the patch of this name."""
        if name not in self.edits.patches:
            raise InputError(unknown_name("patch", name, self.edits.patches), code="unknown_key", key=name)
        return self._but(patches={key: patch for key, patch in self.edits.patches.items() if key != name})

    def add_outline(self, name: str, points: ArrayLike, depth_mm: float) -> "Design":
        """A carve or relief inside a loop of (n, 3) points, in their order. Its key is `outline.NAME`."""
        outline = {"depth_mm": depth_mm, "path": loop_of(self.review.layout, points, f"the outline {name!r}")}
        return self._but(outlines=self.edits.outlines | {name: outline})

    def brush(
        self, kind: BrushKind, points: ArrayLike, radius_mm: float = 15, depth_mm: float = 1
    ) -> "Design":
        """With one more stroke along (n, 3) points, which fades out at `radius_mm` from them.

        "carve" and "relieve" add `depth_mm`, whatever its sign. "smooth" evens out the surface, and "erase"
        takes back earlier strokes. While a stroke is being drawn, repeat it on the design from before it.
        """
        path = path_of(self.review.layout, points, "the stroke")
        depth = abs(depth_mm) if isinstance(depth_mm, int | float) else depth_mm
        stroke = {"kind": kind, "path": path, "radius_mm": radius_mm, "depth_mm": depth}
        return self._but(strokes=(*self.edits.strokes, stroke))

    def resize(self, *, percent: float = 0, sock_ply: int = 0) -> "Design":
        """More room than the proposal's, or less where negative."""
        return self.with_edits(
            self._resized(self.edits, self.edits.but(volume_percent=percent, sock_ply=sock_ply))
        )

    def lengthen(self, mm: float) -> "Design":
        """The distal part stretched by this much, or shortened where negative."""
        return self._but(lengthen_mm=mm)

    def smooth(self, mm: float) -> "Design":
        """The rectification blurred over this distance."""
        return self._but(smooth_mm=mm)

    def move_trimline(self, angle_deg: float, up_mm: float, half_width_deg: float = 50) -> "Design":
        """Set how far the trimline is raised around one angle."""
        return self._but(brim=with_lift(self.edits.brim, angle_deg, half_width_deg, up_mm))

    def follow_trimline(self, points: ArrayLike) -> "Design":
        """The trimline over a line of (n, 3) points on the skin. Only the stretch that is drawn changes.

        The brim flares out from that line, which is then `review.trimline_on_limb`. Past its ends, a line
        rejoins the trimline as it was. One that goes all the way round replaces every earlier edit to it.
        """
        layout = self.review.layout
        return self.with_edits(with_drawn(layout, self.edits, path_of(layout, points, "the trimline")))


def _depths(plan: Plan, edits: Edits) -> dict[str, float]:
    return {name: target.depth_mm for name, target in plan.targets.items()} | edits.depths


class Adviser(Protocol):
    """A source of experience, such as a clinic's library."""

    path: Path

    def propose(
        self, limb: Limb, template: Style, interface: Interface, suspension: StrPath | None
    ) -> Design:
        """What `propose_socket` returns, changed by that experience."""
        ...


def propose_socket(
    limb: Limb,
    template: Style = None,
    *,
    interface: Liner | StrPath | None = None,
    liner_mm: float = 0.0,
    liner_in_scan: bool = False,
    socks: int | None = None,
    gentle_depths: bool | None = None,
    soft_end: bool | None = None,
    growth_room: bool | None = None,
    library: Adviser | None = None,
    suspension: StrPath | None = None,
    as_is: bool = False,
) -> Design:
    """A socket from a template, a file or a blend; with none, from the one recommended for this limb.

    `interface` is "skin", "socks", or a liner by its name or its file. `liner_mm` gives a liner by its
    thickness alone. Either is added to the scan, unless `liner_in_scan`, and so are `socks`, in ply. A child
    gets `gentle_depths`, a `soft_end` and `growth_room`, unless they are False.

    With a clinic's `library`, the proposal is what that clinic does for such a limb, if that is known to beat
    the template. `suspension` is a name or a file, instead of the template's own. With `as_is`, the scan is a
    mould, a shell or a worn socket, and the design is a copy of it, with its own trimline and alignment where
    it shows them.
    """
    if not (template is None or isinstance(template, Template)):
        template = load_template(limb.level.name, template)
    worn = interface_of(
        interface=interface, liner_mm=liner_mm, liner_in_scan=liner_in_scan, socks=socks,
        gentle_depths=gentle_depths, soft_end=soft_end, growth_room=growth_room,
    )  # fmt: skip
    if library and not (as_is or (template and template.as_is)):
        design = library.propose(limb, template, worn, suspension)
    else:
        layout = lay_out(limb, template, worn, suspension, as_is=as_is)
        design = Design.of(layout, plan_for(layout), Edits())
    held, learned = suspension and fspath(suspension), library and str(library.path.resolve())
    return replace(design, choice=StyleChoice(template, held or None, learned or None))
