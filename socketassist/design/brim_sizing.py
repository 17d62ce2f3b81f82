"""A brim with a shape of its own in a design: the sizes that it is made to, and flags about them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from socketassist.core.edits import Edits
from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag
from socketassist.design.depths import depth_field
from socketassist.design.plan import Plan
from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.chart import Chart
from socketassist.socket.brim import build_up
from socketassist.socket.brim_shape import BrimFitter
from socketassist.socket.brim_sizes import read_sizes, unit_of, usual_widths, worn_mm
from socketassist.socket.layout import Layout
from socketassist.socket.measurement import Review
from socketassist.socket.trimline import lowered_to_scan

MISSED = Figure(2.0, "assumed", "about the error of calipers in mm, and of a protractor in degrees")
FAR_MISSED = Figure(6.0, "assumed", "a brim that is this many mm from its measured width doesn't fit")
SIZE_LIMITS = {"width": (25.0, 400.0), "turn": (-45.0, 45.0), "lean": (-40.0, 40.0)}


@dataclass(frozen=True, eq=False)
class FittedBrim(Value):
    """The template's shape on one proposal. Edits to its zones, and shaping by hand, are added to it.

    It is always fitted under the proposal's trimline and flare. Otherwise a lower edge would bring its flare
    into a width, and the wall would be drawn in to make up for it.
    """

    fitter: BrimFitter
    flare: Array  # (rings, spokes)
    usual: Mapping[str, float]  # the widths that follow from the tape or from the limb
    proposed: Array  # (rings, spokes): what the shape adds to the radii, before any edit
    added: Array  # and with the typed sizes

    @classmethod
    def of(cls, layout: Layout, plan: Plan) -> "FittedBrim | None":
        """None where the template's brim has no shape of its own."""
        layout = layout.anatomy
        if not (shape := layout.template.shaped_brim):
            return None
        zones, depths = layout.template.zones, {name: t.depth_mm for name, t in plan.targets.items()}
        under = {name: 0.0 if zones[name].on_brim else mm for name, mm in depths.items()}
        wall, body = (
            layout.surface(depth_field(layout, d, plan.gross) + layout.finish) for d in (under, depths)
        )
        flare, usual = (
            build_up(layout, lowered_to_scan(layout, plan.trim)[0]),
            dict(usual_widths(layout, wall)),
        )
        fitter = BrimFitter(layout, shape, wall, body.radii - wall.radii)
        added = fitter.fitted(usual, body.with_radii(body.radii + flare))
        return cls(fitter, flare, usual, added, added)

    def sizes_on(self, body: Chart) -> dict[str, float]:
        """The sizes that a body has with the shape as it was proposed."""
        mould = body.with_radii(body.radii + self.flare + self.proposed)
        return {name: found.value for name, found in read_sizes(self.fitter.layout, mould).items()}

    def with_sizes(self, typed: Mapping[str, float], body: Chart) -> "FittedBrim":
        """With these sizes on a body. The other widths that were given stay as they are on it."""
        now = self.sizes_on(body)
        wanted = {name: now[name] for name in self.usual} | dict(typed)
        return replace(self, added=self.fitter.fitted(wanted, body.with_radii(body.radii + self.flare)))


def resized_widths(
    fitted: FittedBrim | None, typed: Mapping[str, float], before: Chart, after: Chart
) -> dict[str, float]:
    """The typed sizes, with each width changed by as much as one body's differs from another's."""
    if not (fitted and typed):
        return dict(typed)
    was, now, sizes = fitted.sizes_on(before), fitted.sizes_on(after), fitted.fitter.shape.sizes
    return {
        name: round(size + now[name] - was[name], 1) if sizes[name].kind == "width" else size
        for name, size in typed.items()
    }


def brim_size_flags(review: Review, fitted: FittedBrim | None, edits: Edits) -> Iterator[Flag]:
    """Widths that are needed, and sizes that the mould doesn't have."""
    if fitted:
        yield from _needed(review, fitted, edits)
        yield from _missed(review, fitted, edits)


def _needed(review: Review, fitted: FittedBrim, edits: Edits) -> Iterator[Flag]:
    known = {measure.name: measure for measure in review.limb.level.tape_measures}
    for name, size in fitted.fitter.shape.sizes.items():
        if size.measure not in known or name in fitted.usual:
            continue
        measure, width_mm, key = known[size.measure], review.brim_sizes[name].value, f"brim.{name}"
        advice = f"{measure.how} Add it to the tape"
        if name not in edits.brim_sizes:
            message = (
                f"This brim needs the patient's {measure.label}, which a scan doesn't show. It is drawn with "
                f"a guess of {width_mm:.0f} mm."
            )
            advice += ", or choose another style."
            yield Flag("width_needed", "alert", key, message, advice, size.citation, width_mm)
        elif (worn := 2 * worn_mm(review.layout)) > MISSED.value:
            message = (
                f"The {measure.label} that is set is the mould's. Inside the liner and socks, it leaves "
                f"{width_mm - worn:.0f} mm for the patient."
            )
            advice += ", and take back the typed width. Room for the liner is then added."
            yield Flag("width_needed", "warning", key, message, advice, size.citation, width_mm)


def _missed(review: Review, fitted: FittedBrim, edits: Edits) -> Iterator[Flag]:
    """A measured width is meant to change with the edits, so it is judged only where there are none."""
    sizes = fitted.fitter.shape.sizes
    measured = {name: mm for name, mm in fitted.usual.items() if sizes[name].measure and not edits}
    for name, wanted in (measured | edits.brim_sizes).items():
        size, found = sizes[name], review.brim_sizes[name].value
        if (miss := abs(found - wanted)) > MISSED.value:
            unit = unit_of(size).replace("deg", "degrees")
            yield Flag(
                "brim_size_missed",
                "alert" if size.kind == "width" and miss > FAR_MISSED.value else "warning",
                f"brim.{name}",
                f"{size.label} is {found:z.0f} {unit} on the mould, instead of {wanted:z.0f}.",
                "Check it against the limb's girth and the other sizes. An edit there, or a flare that has "
                "been lowered onto it, also changes it.",
                MISSED.citation,
                found,
                (wanted - MISSED.value, wanted + MISSED.value),
            )
