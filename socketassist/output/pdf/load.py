"""The report's page on the load estimate."""

from collections.abc import Iterator

from reportlab.platypus import Flowable, Spacer

from socketassist.core.display_units import DisplayUnits
from socketassist.core.restating import restated
from socketassist.mechanics.load import Load
from socketassist.output.pdf import figures, tables
from socketassist.output.pdf.document import WIDTH
from socketassist.output.pdf.text import CELL, SMALL, STRONG, heading, paragraph
from socketassist.output.pictures import colours, surfaces


def estimate(load: Load, units: DisplayUnits) -> Iterator[Flowable]:
    """The pressure map, and each zone's figures with their ranges."""
    review, limb = load.review, load.review.limb
    names = surfaces.labels(limb, review.layout.template.zones)
    top_kpa = colours.pressure_top_kpa(zone.peak_kpa for zone in load.zones.values())
    palette = colours.pressure_palette(top_kpa)
    picture = surfaces.field_map(limb, load.pressure_kpa, palette, review.trim, surfaces.zone_places(review))
    case = restated(load.case.label.lower(), units, lengths=False)
    yield from heading(f"Estimated load: {case}, at {units.text(load.weight_kg, 'kg')}", 330)
    yield paragraph(f"{load.caveat} Use it to compare designs, not to read absolute values.", STRONG)
    yield Spacer(0, 4)
    yield figures.unwrapped(picture, names, surfaces.map_captions(limb), WIDTH, 200)
    yield figures.colour_scale(WIDTH, ("Pressure, kPa", ""), palette, (0, top_kpa))
    (least_mm, most_mm), (least, most) = load.sink_range_mm, load.end_share_range
    way, (least_mm, most_mm) = (
        ("into", (least_mm, most_mm)) if load.sink_mm >= 0 else ("out of", (-most_mm, -least_mm))
    )
    yield paragraph(
        f"The limb moves {abs(load.sink_mm):.1f} mm {way} the socket ({least_mm:z.1f} to {most_mm:z.1f}), "
        f"and its end bears {load.end_share:.0%} of the load ({least:.0%} to {most:.0%}).",
        CELL,
    )
    rows = [
        (
            f"{names[f'zone:{name}']}. {zone.label}",
            "over bone" * zone.over_bone,
            "{:.0f} ({:.0f} to {:.0f})".format(zone.mean_kpa, *zone.mean_range_kpa),
            "{:.0f} ({:.0f} to {:.0f})".format(zone.peak_kpa, *zone.peak_range_kpa),
            f"{zone.peak_shear_kpa:.0f}",
        )
        for name, zone in load.zones.items()
    ]
    header = ("Zone", "", "Mean, kPa", "Peak, kPa", "Peak shear, kPa")
    yield from (Spacer(0, 4), tables.table(header, rows, (0.34, 0.12, 0.19, 0.19, 0.16), WIDTH), Spacer(0, 3))
    citation = restated(load.case.citation, units, lengths=False)
    yield paragraph(f"The ranges allow for the uncertain bones and tissue. The load is {citation}.", SMALL)
