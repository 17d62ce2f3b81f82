"""`propose_socket`, and the `Design` that it returns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real

from socketassist.design.depths import Target, depth_field, missed, solve_gross, targets
from socketassist.design.trimline import trimline
from socketassist.errors import InputError, unknown_name
from socketassist.flags import Flag, ranked
from socketassist.formats.files import StrPath
from socketassist.formats.templates import load_template
from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.grid import grid_mesh
from socketassist.geometry.mesh import Mesh
from socketassist.geometry.sections import curve_at
from socketassist.level import Recommendation
from socketassist.limb import Limb
from socketassist.review.checks import flagged
from socketassist.review.layout import Layout
from socketassist.review.review import Review
from socketassist.template import MOST_CARVE_MM, MOST_DEPTH_MM, Template

MOST_LINER_MM = 15.0


@dataclass(frozen=True, eq=False)
class Design(Value):
    review: Review  # the socket, as measured on its own surface
    recommendation: Recommendation
    targets: Mapping[str, Target]
    edits: Mapping[str, float]
    gross: Array
    brim_flags: tuple[Flag, ...]

    @property
    def limb(self) -> Limb:
        return self.review.limb

    @property
    def template(self) -> Template:
        return self.review.layout.template

    @property
    def liner_mm(self) -> float:
        return self.review.layout.liner_mm

    @property
    def zones(self) -> Mapping[str, float]:
        """Each zone's depth in mm, measured on the socket."""
        return self.review.zones

    @cached_property
    def socket(self) -> Mesh:
        """The socket's inner shape as a closed positive mould, over the scan."""
        return self.limb.frame.place(grid_mesh(self.review.socket.points))

    @property
    def trimline(self) -> Array:
        """(n, 3): the brim as a closed loop on the mould."""
        return self.limb.frame.to_world(curve_at(self.review.socket.points, self.review.trim))

    @property
    def flags(self) -> tuple[Flag, ...]:
        reduced = [
            target.flag for name, target in self.targets.items() if target.flag and name not in self.edits
        ]
        return ranked([*self.limb.flags, *reduced, *self.brim_flags, *self.review.flags])

    def adjust(self, /, **depths_mm: float) -> "Design":
        """A new design with these zones at these depths, measured and flagged again. The rest stays."""
        check_depths(self.template, depths_mm)
        edits = {**self.edits, **{name: float(depth) for name, depth in depths_mm.items()}}
        depths = {name: target.depth_mm for name, target in self.targets.items()} | edits
        return replace(
            self, edits=edits, review=_reviewed(self.review.layout, depths, self.gross, self.review.trim)
        )


def propose_socket(
    limb: Limb, template: Template | StrPath | Mapping[str, float] | None = None, *, liner_mm: float = 0.0
) -> Design:
    """A socket from a template, a file or a blend; with none, from the one recommended for this limb.

    `liner_mm` is the thickness of a liner or a sock that is not in the scan.
    """
    check_liner(liner_mm)
    recommendation = limb.level.recommend(limb)
    if not isinstance(template, Template):
        template = load_template(limb.level.name, recommendation.template if template is None else template)
    layout = Layout.of(limb, template, float(liner_mm))
    wanted = dict(targets(layout))
    depths = {name: target.depth_mm for name, target in wanted.items()}
    gross = solve_gross(layout, depths)
    trim, brim_flags = trimline(layout)
    return Design(
        _reviewed(layout, depths, gross, trim), recommendation, wanted, {}, gross, tuple(brim_flags)
    )


def _reviewed(layout: Layout, depths: Mapping[str, float], gross: Array, trim: Array) -> Review:
    review = flagged(Review.of(layout, layout.surface(depth_field(layout, depths, gross)), trim))
    return replace(review, flags=ranked([*review.flags, *missed(review, depths)]))


def check_liner(liner_mm: float) -> None:
    if not isinstance(liner_mm, Real) or not 0 <= liner_mm <= MOST_LINER_MM:
        raise InputError(
            f"a liner of {liner_mm!r} mm isn't plausible. Give its thickness, from 0 to {MOST_LINER_MM:g} mm."
        )


def check_depths(template: Template, depths_mm: Mapping[str, float]) -> None:
    for name, depth in depths_mm.items():
        if name not in template.zones:
            raise InputError(unknown_name("zone", name, template.zones))
        if not isinstance(depth, Real) or not -MOST_DEPTH_MM <= depth <= MOST_CARVE_MM:
            raise InputError(
                f"{name} can't be {depth!r} mm deep. Give a relief of down to -{MOST_DEPTH_MM:g} mm, "
                f"or a carve of up to {MOST_CARVE_MM:g} mm."
            )
