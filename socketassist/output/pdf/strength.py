"""The report's page on the strength estimate."""

from collections.abc import Iterator

import numpy as np
from reportlab.platypus import Flowable, Spacer

from socketassist.core.display_units import DisplayUnits
from socketassist.fabrication.parts import Shell
from socketassist.geometry.arrays import norm
from socketassist.output.as_made import strength_line
from socketassist.output.pdf import figures, tables
from socketassist.output.pdf.document import WIDTH
from socketassist.output.pdf.text import CELL, SMALL, STRONG, heading, paragraph
from socketassist.output.pictures import colours, surfaces
from socketassist.socket.measurement import Review
from socketassist.strength.result import Strength

MARK = "weakest"


def strength_map(review: Review, strength: Strength) -> surfaces.Picture:
    """The share of its strength that each place uses, with the weakest marked on its true side."""
    limb = review.limb
    # A weak place in the base lies beyond the limb's end, so the mark goes where the map shows it.
    hardest = limb.chart.points[strength.usage == strength.usage.max()]
    away_mm = norm(hardest - limb.frame.to_local(np.array(strength.worst.position)))
    rings = np.nonzero(strength.usage == strength.usage.max())[0]
    nearness_to_end = np.where(surfaces.at_pole(limb, rings), -rings, -np.inf)  # where sides run together
    places = {MARK: hardest[np.lexsort((away_mm, nearness_to_end))[0]]}
    return surfaces.field_map(limb, 100 * strength.usage, colours.usage_colours, review.trim, places, [MARK])


def estimate(shell: Shell, strength: Strength, units: DisplayUnits) -> Iterator[Flowable]:
    """The map of how hard the wall works, and each test's weakest place."""
    review, material = shell.specification.design.review, shell.specification.material
    limb = review.limb
    picture = strength_map(review, strength)
    names = surfaces.labels(limb, {}) | {MARK: "X"}
    yield from heading(
        f"Estimated strength: at {units.text(strength.weight_kg, 'kg')}, {strength.activity} activity", 350
    )
    yield from (paragraph(strength.caveat, STRONG), Spacer(0, 4))
    yield figures.unwrapped(picture, names, surfaces.map_captions(limb), WIDTH, 200)
    yield figures.colour_scale(WIDTH, ("Share of the strength used, %", ""), colours.usage_colours, (0, 100))
    yield paragraph(f"{strength_line(strength, units)} X marks that place.", CELL)
    rows = [
        (test, f"{place.load_n:.0f} N, {place.load_case}", place.shown, place.place.capitalize())
        for test, place in strength.tests.items()
    ]
    header = ("Test", "Load", "Safety factor", "Weakest place")
    yield from (Spacer(0, 4), tables.table(header, rows, (0.16, 0.24, 0.14, 0.46), WIDTH), Spacer(0, 3))
    yield paragraph(
        "A factor of 1 or more passes. The loads are assumed, after ISO 10328, which covers no socket alone. "
        f"The part must be printed solid and upright. {material.title}, {material.citation}.",
        SMALL,
    )
