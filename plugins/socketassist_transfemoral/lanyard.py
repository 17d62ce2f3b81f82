"""The slot through which a lanyard leaves the socket, and the holes for its fastener."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from socketassist.plugin import Build, Feature, Figure, Flag
from socketassist.toolkits.geometry import curve_at
from socketassist.toolkits.solids import EVERY_PART, bore, hull

SLOT_WIDTH_MM = Figure(27, "assumed", "a strap of 25 mm runs freely")
SLOT_HEIGHT_MM = Figure(4, "assumed", "a strap with hook and loop on it runs freely")
RIVET_MM = Figure(4.2, "assumed", "clearance for a 4 mm rivet")
RIVETS_APART_MM, FASTENER_SHARE = 20.0, 0.65  # of the way from the socket's end to its front edge
FRONT_DEG = 20.0  # the fastener lies a little to the outside, where the hand reaches it
PAST_MM = 6.0
LANYARD_HARDWARE = (
    f"A lanyard for a slot of {SLOT_WIDTH_MM.value:g} by {SLOT_HEIGHT_MM.value:g} mm, with its screw for the "
    f"liner. Its fastener, and 2 rivets for holes of {RIVET_MM.value:g} mm, {RIVETS_APART_MM:g} mm apart."
)


def lanyard_cuts(build: Build) -> Iterator[Feature | Flag]:
    """The slot runs level from the socket's lowest point to the front, over the fitting's nuts."""
    inner = (build.wall.lining or build.wall).inner
    x, y, z = inner[0].mean(0)
    half, front = SLOT_WIDTH_MM.value / 2, float(build.wall.outer[..., 1].min()) - PAST_MM
    corners = product((x - half, x + half), (y, front), (z, z + SLOT_HEIGHT_MM.value))
    yield Feature("lanyard_slot", hull(np.array(list(corners))), part=EVERY_PART)
    review = build.design.review
    edge = float(curve_at(review.socket.points, review.trim)[:, 2].min()) - review.layout.datum_z
    middle = FASTENER_SHARE * (edge + review.layout.length_mm) - review.layout.length_mm
    for up_mm in (middle - RIVETS_APART_MM / 2, middle + RIVETS_APART_MM / 2):
        spot, wall_mm = build.spot(FRONT_DEG, up_mm)
        ends = (spot.origin + mm * spot.proximal for mm in (-PAST_MM, wall_mm + PAST_MM))
        yield Feature("lanyard_rivet", bore(next(ends), next(ends), RIVET_MM.value))
    yield Flag(
        "lanyard",
        "info",
        "shell",
        "The lanyard leaves through the slot in the end, and its fastener takes the two holes above.",
        "Round the slot's edges, and sink the rivets' heads so that the inside is smooth.",
        SLOT_WIDTH_MM.citation,
    )
