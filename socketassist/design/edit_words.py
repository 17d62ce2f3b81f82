"""A design's edits in words."""

import math
from collections.abc import Iterator, Mapping

from socketassist.core.edits import MEASURE_LABELS, BrimMove, Edits, ZoneMove
from socketassist.core.level import listed, spoken
from socketassist.core.template import Zone
from socketassist.design.controls import TRIMLINE_PARTS
from socketassist.design.place_words import outline_label, trim_point_label
from socketassist.socket.places import direction


def described(
    edits: Edits, zones: Mapping[str, Zone], made_mm: Mapping[str, float | None] | None = None
) -> Iterator[str]:
    """A sentence for each edit. A zone that isn't among `zones` has no label, and goes by its name.

    `made_mm` has the mould's depth at patches and outlines, by their controls' keys.
    """

    def shape(key: str, asked: float) -> str:
        kind, made = "carve" if asked > 0 else "relief", (made_mm or {}).get(key)
        if made is None or round(made, 1) == round(asked, 1):
            return f"{kind} of {abs(round(asked, 1)):g} mm"
        if made * asked < 0:  # it only lessens what lies under it
            return f"{kind} that leaves a {'carve' if made > 0 else 'relief'} of {abs(made):.1f} mm as made"
        return f"{kind}, {made:z.1f} mm as made"

    def label(name: str) -> str:
        return zones[name].label if name in zones else spoken(name).capitalize()

    for name, depth in edits.depths.items():
        yield f"{label(name)}: depth set to {round(depth, 1):zg} mm."
    for name, move in edits.moves.items():
        yield f"{label(name)}: {_zone_move(move)}."
    for name, patch in edits.patches.items():
        if not patch.depth_mm:
            continue
        yield (
            f"{name}: a {shape(f'patch.{name}', patch.depth_mm)}, "
            f"{2 * patch.half_width_mm:.0f} by {2 * patch.half_height_mm:.0f} mm, {_side(patch.angle_deg)}, "
            f"{abs(patch.up_mm):.0f} mm {'up' if patch.up_mm > 0 else 'down'} the limb."
        )
    for value, words in (
        (edits.volume_percent, "Volume changed by {:+g} %."),
        (edits.sock_ply, "Room changed by {:+g} sock ply."),
        (edits.all_round_mm, "Size changed by {:+g} mm all round."),
        (edits.lengthen_mm, "Length changed by {:+g} mm."),
        (edits.smooth_mm, "Smoothed over {:g} mm."),
        (edits.flare_percent, "Flare changed by {:+g} %."),
        (len(edits.strokes), "Brush strokes: {}."),
        (edits.drawn_trimline, "Trimline drawn by hand."),
    ):
        if value:
            yield words.format(value)
    for lift in edits.brim:
        yield f"Trimline {'raised' if lift.up_mm > 0 else 'lowered'} by {abs(lift.up_mm):g} mm {_part(lift)}."
    for name, point in edits.trim_points.items():
        moved = _moved(point.up_mm, point.around_deg, "degrees")
        yield f"{trim_point_label(name)}: {moved or 'unmoved'}."
    if edits.shelf_mm is not None:
        yield f"Shelf set to {edits.shelf_mm:g} mm."
    for name, size in edits.brim_sizes.items():
        yield f"Brim, {spoken(name)}: set to {size:g}."
    for key, mm in edits.girths.items():
        measure, below = key.split("_")
        way = "up" if below.startswith("-") else "down"
        yield f"{MEASURE_LABELS[measure]} {below.lstrip('-')} mm {way} the limb: set to {mm:g} mm."
    for name, outline in edits.outlines.items():
        if outline.depth_mm:
            yield f"{outline_label(name)}: a drawn {shape(f'outline.{name}', outline.depth_mm)}."


def _side(angle_deg: float) -> str:
    """Where an angle lies on the limb, with its figure."""
    return f"{direction(math.radians(angle_deg))} ({angle_deg:z.0f}°)"


def _part(lift: BrimMove) -> str:
    if lift.half_width_deg == 360:
        return "all round"
    has_slider = (lift.angle_deg, lift.half_width_deg) in TRIMLINE_PARTS.values()
    return direction(math.radians(lift.angle_deg)) if has_slider else _side(lift.angle_deg)


def _moved(up_mm: float, around: float, unit: str) -> str:
    """Seen from above, a growing angle runs from the front to the lateral side, and on to the back."""
    ways = [f"{abs(up_mm):g} mm {'up' if up_mm > 0 else 'down'}"] * bool(up_mm)
    turn = "front to lateral" if around > 0 else "front to medial"
    ways += [f"{abs(around):g} {unit} around ({turn})"] * bool(around)
    return f"moved {listed(ways)}" * bool(ways)


def _zone_move(move: ZoneMove) -> str:
    sizes = [f"{getattr(move, of):.0%} of its {of}" for of in ("width", "height") if getattr(move, of) != 1]
    parts = (_moved(move.up_mm, move.around_mm, "mm"), f"made {listed(sizes)}" * bool(sizes))
    return ", and ".join(filter(None, parts)) or "unmoved"
