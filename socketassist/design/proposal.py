"""`propose_socket`, and the `Design` that it returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from socketassist.core.edits import Edits, ZoneMove
from socketassist.core.errors import InputError, unknown_name
from socketassist.core.flags import Flag, ranked
from socketassist.core.level import Recommendation
from socketassist.core.limb import Limb
from socketassist.core.template import Template
from socketassist.design.depths import Target, depth_field, missed, targets
from socketassist.design.editing import edited_surface, without_effect
from socketassist.design.library_advice import LibraryAdvice
from socketassist.design.sizing import solve_gross
from socketassist.formats.landmarks import as_point
from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.chart import Chart
from socketassist.geometry.mesh import Mesh
from socketassist.socket import trimline as brim
from socketassist.socket.checks import flagged
from socketassist.socket.layout import Layout
from socketassist.socket.measurement import Review
from socketassist.socket.styles import Style, lay_out

OFF_SOCKET_MM = 25.0


@dataclass(frozen=True, eq=False)
class Plan(Value):
    """A proposal before any edit."""

    recommendation: Recommendation
    targets: Mapping[str, Target]
    gross: Array  # (rings, spokes): the depth that lies under the zones
    trim: Array  # (spokes,): the brim that is wanted, whatever was scanned
    precedent: LibraryAdvice | None = None  # what a clinic's library had to say


class Adviser(Protocol):
    def advise(self, layout: Layout, plan: Plan) -> Plan: ...


@dataclass(frozen=True, eq=False)
class Design(Value):
    """Every edit returns a new design, measured and flagged again."""

    review: Review  # the socket, as measured on its own surface
    plan: Plan
    edits: Edits = field(default_factory=Edits)

    @classmethod
    def of(cls, layout: Layout, plan: Plan, edits: Edits, socket: Chart | None = None) -> "Design":
        """`socket` is the surface, where it is known already."""
        depths = {name: target.depth_mm for name, target in plan.targets.items()} | edits.depths
        if socket is None:
            # A moved zone takes its hole in the gross sizing along.
            gross = plan.gross if layout.unmoved is None else _regrown(layout, plan.gross)
            socket = edited_surface(layout, depth_field(layout, depths, gross), edits)
        trim, notes = brim.on_scan(layout, brim.moved(layout, plan.trim, edits.brim))
        review = flagged(Review.of(layout, socket, trim))
        notes += [t.flag for name, t in plan.targets.items() if t.flag and name not in edits.depths]
        if not edits.but(depths={}, brim=()):  # other edits are meant to change the zones' depths
            notes += missed(review, depths)
        flags = [*notes, *without_effect(review, edits), *review.flags]
        return cls(
            replace(review, flags=ranked(plan.precedent.annotate(flags) if plan.precedent else flags)),
            plan,
            edits,
        )

    @property
    def limb(self) -> Limb:
        return self.review.limb

    @property
    def template(self) -> Template:
        return self.review.layout.template

    @property
    def recommendation(self) -> Recommendation:
        return self.plan.recommendation

    @property
    def liner_mm(self) -> float:
        return self.review.layout.liner_mm

    @property
    def zones(self) -> Mapping[str, float]:
        """Each zone's depth in mm, measured on the socket."""
        return self.review.zones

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
        return ranked([*self.limb.flags, *self.review.flags])

    def target_mm(self, zone: str) -> float:
        return self.edits.depths.get(zone, self.plan.targets[zone].depth_mm)

    def with_edits(self, edits: Edits) -> "Design":
        """The first proposal with these edits instead of the present ones."""
        for name in (edits.depths.keys() | edits.moves.keys()) - self.template.zones.keys():
            raise InputError(unknown_name("zone", name, self.template.zones))
        layout = self.review.layout
        return Design.of(
            layout if edits.moves == self.edits.moves else layout.moved(edits.moves), self.plan, edits
        )

    def _but(self, **changes: Any) -> "Design":
        return self.with_edits(self.edits.but(**changes))

    def adjust(self, /, **depths_mm: float) -> "Design":
        """These zones at these depths. The rest stays."""
        return self._but(depths=self.edits.depths | depths_mm) if depths_mm else self

    def move_zone(self, zone: str, **move: float) -> "Design":
        """Set `up_mm` and `around_mm` from the zone's usual place, and `width` and `height` as factors."""
        return self._but(moves=self.edits.moves | {zone: dict(self.edits.moves.get(zone, ZoneMove())) | move})

    def add_patch(self, name: str, depth_mm: float, at: ArrayLike | None = None, **patch: float) -> "Design":
        """A carve or relief `at` a point over the scan, or at an `angle_deg` and `up_mm` from the datum."""
        if at is not None:
            point, layout = self.limb.frame.to_local(np.array(as_point(name, at))), self.review.layout
            if abs(layout.skin.depth_of(point[None])[0]) > OFF_SOCKET_MM:
                raise InputError(f"{name!r} isn't on the limb. Give a point on its surface, in millimetres.")
            angle, height = layout.skin.place_of(point)
            patch |= {"angle_deg": float(np.degrees(angle)), "up_mm": height - layout.datum_z}
        return self._but(patches=self.edits.patches | {name: {"depth_mm": depth_mm, **patch}})

    def remove_patch(self, name: str) -> "Design":
        if name not in self.edits.patches:
            raise InputError(unknown_name("patch", name, self.edits.patches))
        return self._but(
            patches={other: patch for other, patch in self.edits.patches.items() if other != name}
        )

    def resize(self, *, percent: float = 0, sock_ply: int = 0) -> "Design":
        """More room than the proposal's, or less where negative."""
        return self._but(volume_percent=percent, sock_ply=sock_ply)

    def lengthen(self, mm: float) -> "Design":
        return self._but(lengthen_mm=mm)

    def smooth(self, mm: float) -> "Design":
        return self._but(smooth_mm=mm)

    def move_trimline(self, angle_deg: float, up_mm: float, half_width_deg: float = 50) -> "Design":
        """Set how far the brim is raised around one angle."""
        others = [
            m for m in self.edits.brim if (m.angle_deg, m.half_width_deg) != (angle_deg, half_width_deg)
        ]
        move = {"angle_deg": angle_deg, "up_mm": up_mm, "half_width_deg": half_width_deg}
        return self._but(brim=[*others, move] if up_mm else others)


def _regrown(layout: Layout, gross: Array) -> Array:
    home = layout.anatomy
    usual = (gross * home.soft).sum(1, keepdims=True) / np.maximum((home.soft**2).sum(1, keepdims=True), 1.0)
    return gross + usual * (layout.soft - home.soft)


def propose_socket(
    limb: Limb, template: Style = None, *, liner_mm: float = 0.0, library: Adviser | None = None
) -> Design:
    """A socket from a template, a file or a blend; with none, from the one recommended for this limb.

    `liner_mm` is the thickness of a liner or a sock that is not in the scan. With a clinic's `library`, the
    proposal is what that clinic does for such a limb, if that is known to beat the template.
    """
    layout = lay_out(limb, template, liner_mm)
    plan = plan_for(layout)
    return Design.of(layout, library.advise(layout, plan) if library else plan, Edits())


def plan_for(layout: Layout) -> Plan:
    wanted, trim = dict(targets(layout)), brim.trimline(layout)
    depths = {name: target.depth_mm for name, target in wanted.items()}
    gross = solve_gross(layout, depths, brim.on_scan(layout, trim)[0])
    return Plan(layout.limb.level.recommend(layout.limb), wanted, gross, trim)
