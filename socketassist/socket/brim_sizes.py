"""The widths and angles of a brim with a shape of its own, as calipers and a protractor find them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from socketassist.core.template import BrimSize
from socketassist.geometry.arrays import TINY, Array, Value
from socketassist.geometry.chart import Chart
from socketassist.geometry.sections import curve_at, ring_at
from socketassist.socket.layout import Layout
from socketassist.socket.trimline import brim_scale

TURN_SPAN = 0.2  # of the section, to either side: a wall's turn is that of the line between those two points
LEAN_SPAN_MM = 30.0  # and its lean is taken over this height
LOWEST_FRACTION = 0.5  # of the way to the tip: on a very short limb, no level of the brim lies further down
NEAREST_SHARE = 0.5  # of its usual distance from the side: a wall that is carved closer moves a width's line
Outlines = Callable[[float], Array]  # the (n, 3) level outline of a surface, at a height


@dataclass(frozen=True, eq=False)
class SizeReading(Value):
    """A width in mm or an angle in degrees, and the two points between which it was taken."""

    value: float
    ends: Array  # (2, 3), in the limb's frame


def level_z(layout: Layout, below_mm: float) -> float:
    """The height of a level that a brim's data gives, on this limb."""
    return layout.datum_z - min(below_mm * brim_scale(layout.limb), LOWEST_FRACTION * layout.length_mm)


def outlines_of(surface: Chart) -> Outlines:
    """A chart's level outlines."""
    return lambda z: curve_at(surface.points, ring_at(surface.points[..., 2], z))


def directions(size: BrimSize) -> tuple[Array, Array]:
    """Two level unit vectors: towards the size's side, and across it, away from where `across` counts."""
    angle = np.radians(size.angle_deg)
    return np.array([-np.sin(angle), -np.cos(angle), 0]), np.array([np.cos(angle), -np.sin(angle), 0])


def chord(outline: Array, size: BrimSize, across: float, unedited: Array) -> Array:
    """(2, 3): where a line towards the size's side enters an outline, and where it leaves on that side.

    The line lies `across` the `unedited` outline, so that a relief or a carve beside it doesn't move it.
    """
    towards, sideways = directions(size)
    aside, usual = outline @ sideways, unedited @ sideways
    margin = min(across, 1 - across) * NEAREST_SHARE * np.ptp(aside)
    aside = aside - np.clip(usual.min() + across * np.ptp(usual), aside.min() + margin, aside.max() - margin)
    crossing = np.flatnonzero((aside > 0) != (np.roll(aside, -1) > 0))
    following = (crossing + 1) % len(aside)
    share = aside[crossing] / (aside[crossing] - aside[following])
    points = outline[crossing] + share[:, None] * (outline[following] - outline[crossing])
    return points[np.argsort(points @ towards)[[0, -1]]]


def read_size(
    layout: Layout, size: BrimSize, outlines: Outlines, unedited: Outlines | None = None
) -> SizeReading:
    """One size of a surface. A turn is positive where the wall lies further out at larger angles."""
    z, (towards, sideways) = level_z(layout, size.below_mm), directions(size)

    def chords(z: float, *across: float) -> list[Array]:
        outline = outlines(z)
        usual = unedited(z) if unedited else outline
        return [chord(outline, size, each, usual) for each in across]

    if size.kind == "width":
        (ends,) = chords(z, size.across)
        return SizeReading(float((ends[1] - ends[0]) @ towards), ends)
    if size.kind == "turn":
        span = min(TURN_SPAN, size.across / 2, (1 - size.across) / 2)
        ends = np.array(chords(z, size.across + span, size.across - span))[:, 1]
        run = (ends[0] - ends[1]) @ sideways
    else:
        run = LEAN_SPAN_MM * brim_scale(layout.limb)
        ends = np.array([chords(z + up, size.across)[0][1] for up in (0, run)])
    return SizeReading(float(np.degrees(np.arctan((ends[1] - ends[0]) @ towards / max(run, TINY)))), ends)


def read_sizes(layout: Layout, surface: Chart, edited: Array | None = None) -> dict[str, SizeReading]:
    """Every size of the template's brim, on a surface to whose radii local edits have added `edited`."""
    if not (shape := layout.template.shaped_brim):
        return {}
    outlines = outlines_of(surface)
    unedited = None if edited is None else outlines_of(surface.with_radii(surface.radii - edited))
    return {name: read_size(layout, size, outlines, unedited) for name, size in shape.sizes.items()}


def unit_of(size: BrimSize) -> str:
    """As the controls spell it."""
    return "mm" if size.kind == "width" else "deg"


def usual_widths(layout: Layout, wall: Chart) -> Iterator[tuple[str, float]]:
    """The widths that follow from the tape, or from the `wall` that the limb alone would have had."""
    shape = layout.template.shaped_brim
    for name, size in shape.sizes.items() if shape else ():
        if size.limb_share:
            yield name, size.limb_share * read_size(layout, size, outlines_of(wall)).value
        elif size.measure and (mm := layout.limb.tape_mm(size.measure)):
            yield name, mm + 2 * worn_mm(layout)


def worn_mm(layout: Layout) -> float:
    """What lies between the skin and the brim. Calipers go on the skin, even if a liner was scanned."""
    interface, cut = layout.interface, ring_at(layout.skin.points[..., 2], layout.datum_z)
    added = float(np.median(curve_at((layout.base.radii - layout.skin.radii) * layout.ray_cosine, cut)))
    if not interface.liner_in_scan:
        return round(added, 1)
    scanned = interface.liner.thickness.at(layout.length_mm) if interface.liner else interface.liner_mm
    return round(added + float(scanned), 1)
