"""Everything about a design that is one number: the list that front ends show."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, TypeAdapter

from socketassist.core.edits import GIRTH_KEY, MEASURE_LABELS, BrimMove, Edits, TrimPointMove, ZoneMove
from socketassist.core.level import Level, spoken
from socketassist.core.template import MAX_DEPTH_MM
from socketassist.design.brim_sizing import SIZE_LIMITS
from socketassist.design.handwork import Handwork
from socketassist.design.place_words import outline_label, trim_point_label
from socketassist.design.plan import Plan
from socketassist.design.surface import proposed_volume_percent
from socketassist.design.trimline_edits import point_angles, room_deg
from socketassist.socket import brim, girths
from socketassist.socket.brim_sizes import unit_of
from socketassist.socket.checks import usual_sizing
from socketassist.socket.layout import CORE
from socketassist.socket.measurement import Review

Group = Literal["zones", "patches", "size", "brim", "trimline", "girths", "trimline_points", "places"]
# Each key's angle and half width, in degrees.
TRIMLINE_PARTS = {
    "trimline_front": (0, 50),
    "trimline_lateral": (90, 50),
    "trimline_back": (180, 50),
    "trimline_medial": (-90, 50),
    "trimline": (0, 360),
}
# Each key's field of `Edits`, label, unit, step and explanation.
PLAIN = {
    "volume": (
        "volume_percent",
        "Volume from the proposal",
        "%",
        0.5,
        "More room than the proposal's, or less.",
    ),
    "sock_ply": ("sock_ply", "Extra socks", "ply", 1, "Room for this many more ply, or fewer if negative."),
    "all_round": (
        "all_round_mm",
        "Size all round",
        "mm",
        0.1,
        "Moves the wall out, or in if negative, for a limb that has changed since its scan. The socks that "
        "it is meant for stay the same, and a smaller size leaves the reliefs as they are.",
    ),
    "lengthen": ("lengthen_mm", "Lengthen", "mm", 1, "Stretches the distal part."),
    "smooth": ("smooth_mm", "Smooth", "mm", 1, "Blurs the rectification over this distance."),
    "flare": ("flare_percent", "Flare", "%", 10, "More flare at the brim, or less. -100 leaves none."),
    "shelf": ("shelf_mm", "Shelf", "mm", 1, "How far the shelf stands out from the wall below it."),
}
# The words, unit and step of each field that places or sizes a zone or a patch.
PLACING = {
    "up_mm": ("up", "mm", 1.0),
    "around_mm": ("around", "mm", 1.0),
    "width": ("width", "x", 0.1),
    "height": ("height", "x", 0.1),
    "angle_deg": ("angle", "deg", 5.0),
    "half_width_mm": ("half width", "mm", 1.0),
    "half_height_mm": ("half height", "mm", 1.0),
}
_AROUND = "Around runs from the front (0) to the lateral side (90)."
DEPTH_STEP_MM = 0.5
MAX_GIRTH_CHANGE = 0.3  # a target further than this share from the limb's is a slip, such as centimetres


@dataclass(frozen=True)
class Control:
    """One number of a design, which `Design.set` changes by its `key`."""

    key: str
    label: str
    group: Group
    value: float  # what was asked for or, until something is, the proposal's
    # What the socket really has, after every other edit; None where there is nothing to measure. For a patch
    # that is the whole depth at its place, and `volume` counts from the proposal, as its `value` does.
    measured: float | None
    unit: str
    step: float
    limits: tuple[float, float]  # of `value`
    usual: tuple[float, float] | None = None  # of `measured`
    basis: str | None = None  # of `usual`: published, derived or assumed
    about: str = ""
    edited: bool = False
    parent: str | None = None  # the key of the zone, patch or point that this one places


def controls_of(review: Review, plan: Plan, edits: Edits, handwork: Handwork) -> tuple[Control, ...]:
    """Every control, group by group."""
    plain = list(_plain(review, plan, edits))
    return (
        *_zones(review, plan, edits),
        *_patches(review, handwork),
        *(control for control in plain if control.group == "size"),
        *_brim_sizes(review, edits),
        *_trimline(edits),
        *(control for control in plain if control.group == "trimline"),
        *_girths(review, edits),
        *_trimline_points(review, edits),
        *_places(review, edits),
    )


def girth_limits(limb_mm: float, measure: str, liner_mm: float) -> tuple[float, float]:
    """What may be typed for a `girth`, `ap` or `ml` that is `limb_mm` on the limb."""
    lined = limb_mm + liner_mm * (2 * np.pi if measure == "girth" else 2)
    return float(np.floor(lined * (1 - MAX_GIRTH_CHANGE))), float(np.ceil(lined * (1 + MAX_GIRTH_CHANGE)))


def girth_label(level: Level, measure: str, below_mm: float) -> str:
    """A girth's or a width's name, with its distance from the datum."""
    way = f"{abs(below_mm):g} mm {'below' if below_mm > 0 else 'above'}" if below_mm else "at"
    return f"{MEASURE_LABELS[measure]} {way} the {spoken(level.datum)}"


def _girth_level(review: Review, edits: Edits, row: girths.GirthRow) -> Iterator[Control]:
    """The three controls of one level."""
    for measure, limb, tape, socket in (
        ("girth", row.limb_mm, row.tape_mm, row.socket_mm),
        ("ap", row.limb_ap_mm, row.tape_ap_mm, row.socket_ap_mm),
        ("ml", row.limb_ml_mm, row.tape_ml_mm, row.socket_ml_mm),
    ):
        key, label = f"{measure}_{row.below_mm:zg}", girth_label(review.limb.level, measure, row.below_mm)
        about = f"The limb's is {limb:.0f} mm{f', and {tape:g} mm by tape' if tape else ''}."
        limits, value = (
            girth_limits(limb, measure, review.layout.liner_mm),
            edits.girths.get(key, round(socket, 1)),
        )
        yield Control(
            key, label, "girths", value, socket, "mm", 1, limits, about=about, edited=key in edits.girths
        )


@cache
def limits_of(model: type[BaseModel], field: str) -> tuple[float, float]:
    """The least and the most that a field of a stored edit allows."""
    known = model.model_fields[field]
    alone: Any = Annotated[known.annotation, *known.metadata, None]  # the whole model's schema is slower
    schema = TypeAdapter(alone).json_schema()
    number = schema.get("anyOf", [schema])[0]
    return float(number["minimum"]), float(number["maximum"])


def _depth_limits(review: Review) -> tuple[float, float]:
    return -MAX_DEPTH_MM, review.limb.level.deepest_carve_mm


def _zones(review: Review, plan: Plan, edits: Edits) -> Iterator[Control]:
    clinic = plan.precedent.ranges if plan.precedent else {}
    for name, zone in review.layout.template.zones.items():
        about = f"{zone.label}: usually {zone.usual_mm[0]:g} to {zone.usual_mm[1]:g} mm ({zone.basis})."
        about += " This clinic: {:.1f} to {:.1f}.".format(*clinic[name]) if name in clinic else ""
        value = edits.depths.get(name, plan.targets[name].depth_mm)
        yield Control(
            name, zone.label, "zones", value, review.zones[name], "mm", DEPTH_STEP_MM, _depth_limits(review),
            zone.usual_mm, zone.basis, about, name in edits.depths or name in edits.moves,
        )  # fmt: skip


def _patches(review: Review, handwork: Handwork) -> Iterator[Control]:
    about = "Your own carve or relief, added to whatever is there."
    for kind, shapes in (("patch", handwork.patches), ("outline", handwork.outlines)):
        for name, (edit, share) in shapes.items():
            core = review.made_depth[(share >= CORE * share.max()) & review.inside]
            measured = float(core.max() if edit.depth_mm > 0 else core.min()) if len(core) else None
            if measured is not None and not edit.depth_mm:  # it is neither a carve nor a relief yet
                measured = 0.0
            label = outline_label(name) if kind == "outline" else name
            yield Control(
                f"{kind}.{name}", label, "patches", edit.depth_mm, measured, "mm", DEPTH_STEP_MM,
                _depth_limits(review), about=about, edited=True,
            )  # fmt: skip


def _plain(review: Review, plan: Plan, edits: Edits) -> Iterator[Control]:
    layout, template = review.layout, review.layout.template
    for key, (field, label, unit, step, about) in PLAIN.items():
        value, measured, usual, basis = getattr(edits, field), None, None, None
        edited = value != Edits.model_fields[field].default
        if key == "volume":
            proposed = review.sizing["volume"] if edits == Edits() else proposed_volume_percent(layout, plan)
            measured = review.sizing["volume"] - proposed
            worn = " with what is worn on it" * bool(layout.liner_mm)
            about += f" The proposal is {proposed:+z.1f} % against the limb{worn}."
            if sizing := template.sizing.get("volume"):
                usual, basis = usual_sizing(sizing.change_percent - proposed, sizing.sd), sizing.basis
        elif key == "shelf":
            if not (template.brim and template.brim.shelf):
                continue
            value = value if edited else round(brim.usual_shelf_mm(layout), 1)
            measured = brim.shelf_reach_mm(layout, review.socket, review.trim)
        elif key == "flare" and not template.brim:
            continue
        group: Group = "trimline" if key in ("flare", "shelf") else "size"
        yield Control(
            key,
            label,
            group,
            value,
            measured,
            unit,
            step,
            limits_of(Edits, field),
            usual,
            basis,
            about,
            edited,
        )


def _brim_sizes(review: Review, edits: Edits) -> Iterator[Control]:
    shape = review.layout.template.shaped_brim
    for name, size in shape.sizes.items() if shape else ():
        found = review.brim_sizes[name].value
        about = f"On the mould: {size.source}."
        if size.measure and (mm := review.limb.tape_mm(size.measure)):
            about += f" The patient's is {mm:g} mm, without any liner."
        yield Control(
            f"brim.{name}", size.label, "brim", edits.brim_sizes.get(name, round(found, 1)), found,
            unit_of(size), 1, SIZE_LIMITS[size.kind], about=about, edited=name in edits.brim_sizes,
        )  # fmt: skip


def _trimline(edits: Edits) -> Iterator[Control]:
    lifts = {(move.angle_deg, move.half_width_deg): move.up_mm for move in edits.brim}
    for key, part in TRIMLINE_PARTS.items():
        label = f"Trimline, {key.partition('_')[2] or 'all round'}"
        yield Control(
            key, label, "trimline", lifts.get(part, 0), None, "mm", 2,
            limits_of(BrimMove, "up_mm"), about="Positive raises the brim.", edited=part in lifts,
        )  # fmt: skip


def _girths(review: Review, edits: Edits) -> Iterator[Control]:
    rows = {row.below_mm: row for row in review.girths}
    typed = {float(match[2]) for key in edits.girths if (match := re.match(GIRTH_KEY, key))}
    rows |= {below: girths.girth_row(review.layout, review.socket, below) for below in typed - rows.keys()}
    for below in sorted(rows):
        yield from _girth_level(review, edits, rows[below])


def _trimline_points(review: Review, edits: Edits) -> Iterator[Control]:
    angles, datum = point_angles(review.layout, edits), spoken(review.limb.level.datum)
    for name, room in room_deg(review.layout, edits).items():
        about = "Positive raises this point of the curve."
        if review.layout.template.shaped_brim:
            up = review.brim_height_mm(angles[name])
            about += f" The edge there is {abs(up):.0f} mm {'above' if up > 0 else 'below'} the {datum}."
        move, key, label = (
            edits.trim_points.get(name, TrimPointMove()),
            f"trimline.{name}",
            trim_point_label(name),
        )
        yield Control(
            key, label, "trimline_points", move.up_mm, None, "mm", 2, limits_of(TrimPointMove, "up_mm"),
            about=about, edited=name in edits.trim_points,
        )  # fmt: skip
        yield Control(
            f"{key}.around_deg", f"{label}, around", "places", move.around_deg, None, "deg", 2, room,
            about=_AROUND, edited=bool(move.around_deg), parent=key,
        )  # fmt: skip


def _places(review: Review, edits: Edits) -> Iterator[Control]:
    from_datum = f"Up counts from the {spoken(review.limb.level.datum)}. {_AROUND}"
    placed: list[tuple[str, str, BaseModel, str]] = [
        (name, zone.label, edits.moves.get(name, ZoneMove()), f"From its usual place and size. {_AROUND}")
        for name, zone in review.layout.template.zones.items()
        if not zone.lengthens  # which has no place of its own
    ]
    placed += [(f"patch.{name}", name, patch, from_datum) for name, patch in edits.patches.items()]
    for key, label, edit, about in placed:
        for field, value in edit:
            if field in PLACING:
                words, unit, step = PLACING[field]
                edited = value != type(edit).model_fields[field].default
                yield Control(
                    f"{key}.{field}", f"{label}, {words}", "places", value, None, unit, step,
                    limits_of(type(edit), field), about=about, edited=edited, parent=key,
                )  # fmt: skip
