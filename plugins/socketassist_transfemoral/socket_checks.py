"""Flags that are particular to an above-knee socket: mostly, what must bear no pressure."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from socketassist.plugin import Figure, Flag, Review, Severity, over_limit
from socketassist.toolkits.geometry import curve_at, spoke_angles, wrap
from socketassist.toolkits.sockets import brim_scale, worn_mm
from socketassist_legs.suspensions import airtight_flags, open_end_flags

from .recommend import SHORTEST_SUBISCHIAL_MM, shortest_subischial_mm
from .widths import TAPE_MEASURES

# How far above the ischium the brim's edge may stand.
RAMUS_MM = Figure(3, "assumed", "the ramus leaves the socket at about the ischium's level")
PUBIS_MM = Figure(26, "assumed", "the ramus rises to the pubis, under the adductors' origin")
SPINE_MM = Figure(68, "assumed", "a higher front wall meets the iliac spine before the hip is square")
CREST_MM = Figure(130, "assumed", "the iliac crest comes down on a higher wing as the trunk bends")
ALERT_MM = Figure(12, "assumed", "this far past its limit, the edge is on bone even if the ischium is out")
TROCHANTER_MM = Figure(14, "assumed", "an edge this near the trochanter's level rubs on it")
TENDON_MM = Figure(1.5, "assumed", "the adductor longus tendon bears no pressure")
SCARPA_MM = Figure(20, "assumed", "a deeper bulge presses on the femoral nerve and vessels")
NARROW_MM = Figure(6, "assumed", "calipers have pressed the flesh already, so little more can give")
WIDE_MM = Figure(12, "assumed", "in a wider brim the pelvis moves away from the wall that should hold it")
LOW_BRIM_MM = 15.0  # a brim whose edge is everywhere below this doesn't hold the pelvis
# For each measure: which way it runs, and what a brim does that is too narrow for it, or too wide.
BONY_WIDTHS = {
    "skeletal_ml": (
        "from side to side",
        "It would press on the ischium and the femur.",
        "The lateral wall would gape in stance.",
    ),
    "medial_ap": (
        "from front to back on its medial side",
        "It would press on the ischium and the adductor tendon.",
        "The ischium would slip forwards into the socket, and the ramus would meet the brim.",
    ),
}


def socket_flags(review: Review) -> Iterator[Flag]:
    """The edge against the pelvis, the tendon and the nerve, the bony widths, the end and the suspension."""
    yield from airtight_flags(review)
    yield from _socks_in_suction(review)
    yield from open_end_flags(review)
    if not review.origin:  # in a socket from elsewhere, these can't be told from its brim's own shape
        yield from _soft_parts(review)
    yield from _bony_widths(review)
    if not review.origin or review.origin.trimline_found:
        yield from _edge(review)
        yield from _edge_on_trochanter(review)
        yield from _too_short(review)


def _socks_in_suction(review: Review) -> Iterator[Flag]:
    """Below the knee a sleeve seals over the socks, but a thigh's socket has only the skin or a liner."""
    suspension, worn = review.layout.template.suspension, review.layout.interface
    if suspension and suspension.airtight and worn.own_ply and not worn.has_liner:
        yield Flag(
            "no_suspension",
            "warning",
            "interface",
            "Air passes through socks, so with no liner this socket won't hold by suction.",
            "Fit it on the bare skin, name a liner that seals, or plan a belt to hold it on.",
            "assumed: suction needs the wall to seal against the skin or a liner",
        )


def _edge(review: Review) -> Iterator[Flag]:
    yield from _too_high(review, "brim_on_bone", (-92, -68), RAMUS_MM, "ramus")
    yield from _too_high(review, "brim_on_bone", (-68, -42), PUBIS_MM, "pubis")
    yield from _too_high(review, "flexion_limited", (-15, 40), SPINE_MM, "iliac spine in sitting")
    yield from _too_high(review, "brim_on_bone", (40, 180), CREST_MM, "iliac crest")


def _too_high(
    review: Review, code: str, between_deg: tuple[float, float], limit: Figure, bone: str
) -> Iterator[Flag]:
    edge = curve_at(review.socket.points, review.trim)
    heights, angles = edge[:, 2] - review.layout.datum_z, np.degrees(wrap(spoke_angles(len(edge))))
    spoke = np.where((angles >= between_deg[0]) & (angles <= between_deg[1]), heights, -np.inf).argmax()
    height, most = float(heights[spoke]), limit.value * brim_scale(review.limb)
    if height > most:
        yield Flag(
            code,
            "alert" if height > most + ALERT_MM.value else "warning",
            bone.removesuffix(" in sitting").replace(" ", "_"),
            f"The brim stands {height:.0f} mm above the ischium, where it would press on the {bone}.",
            f"Lower the trimline there by {np.ceil(height - most):.0f} mm or more.",
            limit.citation,
            height,
            (-100.0, most),
            tuple(review.limb.frame.to_world(edge[spoke]).tolist()),
        )


def _edge_on_trochanter(review: Review) -> Iterator[Flag]:
    limb, trochanter = review.limb, review.limb.local("greater_trochanter")
    edge = review.brim_height_mm(review.layout.skin.place_of(trochanter)[0])
    if (apart := abs(edge + review.layout.datum_z - trochanter[2])) < TROCHANTER_MM.value * brim_scale(limb):
        yield Flag(
            "brim_on_trochanter",
            "warning",
            "trimline",
            f"The brim's edge passes {apart:.0f} mm from the trochanter, and would rub on it.",
            "Take the trimline well above the trochanter, or well below it.",
            TROCHANTER_MM.citation,
            float(apart),
            position=tuple(limb.landmarks["greater_trochanter"].position.tolist()),
        )


def _too_short(review: Review) -> Iterator[Flag]:
    limb, top = review.limb, curve_at(review.socket.points, review.trim)[:, 2].max() - review.layout.datum_z
    length, shortest = limb.measures["length_mm"], shortest_subischial_mm(limb)
    if top < LOW_BRIM_MM and length < shortest:
        yield Flag(
            "too_short_for_style",
            "warning",
            "trimline",
            f"The limb is {length:.0f} mm long, which is too short for a socket that ends below the pelvis.",
            "Choose the ischial containment style.",
            SHORTEST_SUBISCHIAL_MM.citation,
            length,
            (shortest, 500.0),
        )


def _soft_parts(review: Review) -> Iterator[Flag]:
    for zone, limit, where, advice in (
        ("adductor_tendon", TENDON_MM, "on the adductor tendon", "Give it a relief."),
        ("ramus", TENDON_MM, "under the ramus", "Give it a relief."),
        ("scarpas_triangle", SCARPA_MM, "at Scarpa's triangle", "Ease it, or it may numb the limb."),
    ):
        depth = round(review.zones.get(zone, 0.0), 1)
        message = f"The socket presses in by {depth} mm {where}."
        yield from over_limit(depth, limit, "pressure_on_groin", "warning", zone, message, advice)


def _bony_widths(review: Review) -> Iterator[Flag]:
    """Each width that rests on a measure of the patient, as the mould has it after every edit."""
    shape = review.layout.template.shaped_brim
    own = {name: size.measure for name, size in shape.sizes.items() if size.measure} if shape else {}
    for name, measure in own.items():
        yield from _against_tape(review, name, measure)
    if "skeletal_ml" not in own.values():  # a brim that isn't sized by it must still have room for it
        yield from (f for f in _against_tape(review, "ml", "skeletal_ml") if f.code == "brim_too_narrow")


def _against_tape(review: Review, name: str, measure: str) -> Iterator[Flag]:
    found, measured = review.brim_sizes.get(name), review.limb.tape_mm(measure)
    if not (found and measured and measure in BONY_WIDTHS):
        return
    way, if_narrow, if_wide = BONY_WIDTHS[measure]
    label = next(each.label for each in TAPE_MEASURES if each.name == measure)
    needed, key = measured + 2 * worn_mm(review.layout), f"brim.{name}"
    message = (
        f"The brim is {found.value:.0f} mm {way}, and the patient's {label[0].lower()}{label[1:]} with any "
        f"liner is {needed:.0f} mm."
    )
    short = needed - found.value
    if short > NARROW_MM.value and review.origin:
        short = min(short, needed - _without_added_reliefs(review).brim_sizes[name].value)
    severity: Severity = "alert" if short > 2 * NARROW_MM.value else "warning"
    widen, narrow = (
        f"{if_narrow} Widen it, or correct the tape.",
        f"{if_wide} Narrow it, or correct the tape.",
    )
    for flag in (
        *over_limit(short, NARROW_MM, "brim_too_narrow", severity, key, message, widen),
        *over_limit(found.value - needed, WIDE_MM, "brim_too_wide", "warning", key, message, narrow),
    ):
        yield replace(flag, position=tuple(review.limb.frame.to_world(found.ends[0]).tolist()))


def _without_added_reliefs(review: Review) -> Review:
    """For a socket from elsewhere, whose edits aren't known.

    A width is taken at a share of the way across, so a relief that bulges beside it draws its line out to
    where the brim is narrower. No wall has then come any closer to the patient.
    """
    layout = review.layout
    added = sum(
        layout.shares[name] * min(review.wall_zones[name] - zone.depth_mm, 0)
        for name, zone in layout.template.zones.items()
        if zone.depth_mm <= 0
    )
    return replace(review, socket=review.socket.with_radii(review.socket.radii + added / layout.ray_cosine))
