"""The sections that the reports of a design and of an existing socket share."""

import math
from collections.abc import Iterable, Iterator, Mapping

from reportlab.platypus import Flowable, Spacer

from socketassist.core.display_units import DisplayUnits
from socketassist.core.flags import Flag
from socketassist.core.level import spoken
from socketassist.core.limb import Limb
from socketassist.core.model_words import model_words
from socketassist.fitting.fit import length_to_deep_datum
from socketassist.geometry.mesh import Mesh
from socketassist.output.as_made import girths_above_brim
from socketassist.output.pdf import figures, tables
from socketassist.output.pdf.document import WIDTH
from socketassist.output.pdf.text import CELL, SMALL, heading, paragraph
from socketassist.output.pictures import colours, sections
from socketassist.output.pictures import surfaces as pictures
from socketassist.output.pictures.surfaces import Picture, labels
from socketassist.socket.brim_sizes import worn_mm
from socketassist.socket.measurement import Review
from socketassist.socket.suiting import USUAL_TISSUE, tissue_reduction

VIEW_PIXELS = (260, 364)  # 150 to the inch, at four to a row
SECTION_SHARES = (0, 0.25, 0.5, 0.75)  # of the length below the datum


def letters(limb: Limb) -> str:
    """The key to the landmarks' letters in the pictures."""
    return ", ".join(f"{letter} {spoken(name)}" for name, letter in labels(limb).items())


def socket_views(review: Review, beside: Mapping[str, Picture] | None = None) -> Iterator[Flowable]:
    """The socket coloured by depth: from four sides or, after the pictures `beside` it, from two."""
    body = pictures.trimmed_socket(review, 70)
    angles = {"Mould, anterior": 0, "Mould, posterior": 180} if beside else pictures.VIEWS
    views = {
        name: pictures.painted_view(body, angle, VIEW_PIXELS, review.limb.side)
        for name, angle in angles.items()
    }
    yield from (
        Spacer(0, 4),
        figures.views({**(beside or {}), **views}, {}, WIDTH),
        figures.colour_scale(WIDTH),
    )


def rectification(review: Review, edited: Iterable[str] = ()) -> Iterator[Flowable]:
    """The unwrapped map and the table of zones. `edited` zones are marked."""
    limb, template = review.limb, review.layout.template
    names = labels(limb, template.zones)
    origin = "the original" if template.as_is else "the limb plus its liner and socks"
    if template.shaped_brim and not review.origin:
        own = ", ".join(names[f"zone:{name}"] for name, zone in template.zones.items() if zone.on_brim)
        origin += f", but zones {own} from the brim's own shape" * bool(own)
    yield from heading("Rectification map", 340)
    yield figures.unwrapped(pictures.depth_map(review), names, pictures.map_captions(limb), WIDTH, 250)
    yield figures.colour_scale(WIDTH)
    yield paragraph(
        "The socket unwrapped, with its distal end at the bottom. The line is the trimline. Numbers are the "
        f"zones below. Letters are the landmarks: {letters(limb)}.",
        SMALL,
    )
    yield from heading("Zones and sizing", 120)
    yield from (tables.zones(review, names, edited, WIDTH), Spacer(0, 3))
    yield paragraph(
        f"Measured on the mould below its trimline, from {origin}. The dot is this socket, and the "
        "band the usual range. A published range runs from the 10th to the 90th percentile, so one expert "
        "socket in five lies outside it. Sizing ranges are derived from a mean and an SD. Every zone's "
        "place and size is assumed.",
        SMALL,
    )


def brim(review: Review) -> Iterator[Flowable]:
    """The sizes and the heights of a brim that has a shape of its own."""
    template, limb = review.layout.template, review.limb
    if not (shape := template.shaped_brim):
        return
    rows = []
    for name, size in shape.sizes.items():
        taped = size.measure and limb.tape_mm(size.measure)
        value = f"{review.brim_sizes[name].value:z.0f}{' mm' if size.kind == 'width' else '°'}"
        rows.append((size.label, value, f"{taped:g} mm" if taped else "", f"Taken {size.source}."))
    yield from heading("Brim", 130)
    yield from (
        tables.table(("Size", "Mould", "Patient", ""), rows, (0.24, 0.09, 0.09, 0.58), WIDTH),
        Spacer(0, 3),
    )
    heights = ", ".join(f"{spoken(name)} {mm:z.0f}" for name, mm in review.brim_heights_mm.items())
    yield paragraph(f"The edge's height above the {spoken(limb.level.datum)}, in mm: {heights}.", CELL)
    notes = [f"The shape is {shape.citation}.", f"The heights are {template.trimline.citation}."]
    if any(row[2] for row in rows) and (room_mm := 2 * worn_mm(review.layout)) >= 1:
        notes.insert(0, f"The liner and socks take up {room_mm:.0f} mm of each of the mould's widths.")
    if usual := tissue_reduction(template, limb):
        tissue = limb.patient.tissue or f"{USUAL_TISSUE} (as none was given)"
        notes.append(
            f"For {tissue} tissue, the girth is usually reduced by {usual.top_percent:g} % at the top and "
            f"{usual.end_percent:g} % at the end ({usual.basis})."
        )
    yield paragraph(" ".join(notes), SMALL)


def girths(review: Review, units: DisplayUnits) -> Iterator[Flowable]:
    """The table of girths and widths, after the brim's own sizes if it has any."""
    yield from brim(review)
    yield from heading(
        f"Girths and widths below the {spoken(review.limb.level.datum)} ({units.lengths})", 150
    )
    yield tables.girths(review, WIDTH, units)
    method = (
        "As a tape and flat-jawed calipers find them, square to the limb's axis. Where a level cuts the "
        "brim's flare, the mould's figures include it."
    )
    if liner := review.layout.liner_mm:
        added = f"{units.text(math.tau * liner)} to a girth and {units.text(2 * liner)} to a width"
        method += f" The limb's are without its liner and socks, which add about {added}."
    yield paragraph(f"{method} {girths_above_brim(review, units)}", SMALL)


def descriptors(review: Review) -> Iterator[Flowable]:
    """The socket against the level's regressions, where it has any."""
    if review.descriptors:
        yield from heading("Descriptors up to the top of the brim, against the regressions", 290)
        yield from (tables.descriptors(review, WIDTH), Spacer(0, 3))
        yield paragraph(
            "Both shapes end at the plane through the trimline's highest point (assumed). Each is sliced at "
            "shares of its own length, so 25 % is distal. A star marks a limb outside the cohort's range. "
            "The intervals are derived from the published regressions.",
            SMALL,
        )


def cuts(limb: Limb, bodies: Mapping[str, Mesh]) -> Iterator[Flowable]:
    """Lengthwise and cross sections of `bodies`, which are named as in `figures.LINES`."""
    z, length = limb.local(limb.level.datum)[2], limb.measures["length_mm"]
    titles = [
        f"{share * length:.0f} mm below it" if share else f"At the {spoken(limb.level.datum)}"
        for share in SECTION_SHARES
    ]
    yield from heading("Sections", 460)
    yield from (figures.sections(sections.lengthwise(bodies, limb), WIDTH, 235), Spacer(0, 6))
    heights = zip([z - share * length for share in SECTION_SHARES], titles, strict=True)
    yield figures.sections([sections.across(bodies, limb, *height) for height in heights], WIDTH, 150)
    yield paragraph("The lower row is seen from above, with the front at the top.", SMALL)


def tissue(review: Review) -> Iterator[Flowable]:
    """The map of the tissue's thickness; nothing for a limb without bones."""
    limb = review.limb
    if not limb.local_bones:
        return
    picture = pictures.field_map(limb, review.layout.tissue, colours.tissue_colours, review.trim, {})
    yield from heading("Estimated tissue thickness", 250)
    yield figures.unwrapped(picture, labels(limb), pictures.map_captions(limb), WIDTH, 170)
    yield figures.colour_scale(
        WIDTH, ("Thin cover, mm", "Thick"), colours.tissue_colours, (0, colours.THICK_MM)
    )
    covers = ", ".join(
        f"{letter} {spoken(name)} {limb.cover_mm(name):.0f} mm" for name, letter in labels(limb).items()
    )
    yield paragraph(f"From the skin to the nearest estimated bone: {covers}.", SMALL)


def anatomy(limb: Limb, units: DisplayUnits) -> Iterator[Flowable]:
    """The limb's views, landmarks, measures and scan quality."""
    yield from heading("Limb", 330)
    views = {name: pictures.limb_view(limb, angle, VIEW_PIXELS) for name, angle in pictures.VIEWS.items()}
    yield figures.views(views, labels(limb), WIDTH)
    if (bones := limb.bone_estimate) and limb.local_bones:
        yield paragraph(
            f"The bones are estimated from the skin, to about {bones.sd_mm:.0f} mm, by "
            f"{model_words(bones.model)}, made of {'synthetic' if bones.synthetic_model else 'scanned'} "
            "limbs. They are not imaged.",
            SMALL,
        )
    yield from (Spacer(0, 6), tables.landmarks(limb, labels(limb), WIDTH))
    yield from (*heading("Measures", 130), tables.measures(limb, WIDTH, units))
    if not limb.from_measures and (length_mm := limb.tape_mm("length")):
        datum = limb.level.datum
        places = length_to_deep_datum(limb.level, limb.tape) and limb.landmarks[datum].source == "fitted"
        sets = f", which sets the level of the {spoken(datum)}" * bool(places)
        yield paragraph(f"By the tape, the length is {units.text(length_mm)}{sets}.", SMALL)
    if limb.from_measures:
        yield from (*heading("Made from", 130), tables.given_measures(limb, WIDTH, units))
    else:
        yield from (*heading("Scan and fit", 130), tables.scan_quality(limb, WIDTH))


def sources(review: Review, flags: Iterable[Flag]) -> Iterator[Flowable]:
    """The basis of every clinical number that the report uses."""
    template, level = review.layout.template, review.limb.level
    cited = [
        (part.label, part.citation)
        for table in (template.zones, template.sizing, level.measures)
        for part in table.values()
    ]
    cited += [("Trimline", template.trimline.citation), ("Wall and alignment", template.making.citation)]
    cited += [("Regressions", predictor.citation) for predictor in level.predictors.values()]
    cited += [(f"Flag: {spoken(flag.code)}", flag.source) for flag in flags]
    uses: dict[str, dict[str, None]] = {}
    for what, citation in sorted(cited, key=lambda pair: pair[1][:1], reverse=True):
        uses.setdefault(citation, {})[what] = None
    rows = [
        (*(part.strip() for part in citation.partition(":")[::2]), "; ".join(what))
        for citation, what in uses.items()
    ]
    yield from heading("Sources", 120)
    yield tables.table(("Basis", "Source or reason", "Used for"), rows, (0.1, 0.48, 0.42), WIDTH)
