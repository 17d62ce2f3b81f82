"""The reports on existing sockets, and on how a limb has changed."""

from collections.abc import Iterator, Sequence

from reportlab.platypus import Flowable, PageBreak, Spacer

from socketassist.core.display_units import DisplayUnits
from socketassist.core.flags import ranked
from socketassist.core.level import spoken
from socketassist.output.letterhead import Letterhead
from socketassist.output.pdf import figures, front, tables
from socketassist.output.pdf import sections as parts
from socketassist.output.pdf.document import WIDTH, pdf_bytes
from socketassist.output.pdf.text import HEADING, SMALL, TITLE, heading, paragraph
from socketassist.output.pictures import colours, sections
from socketassist.output.pictures import surfaces as pictures
from socketassist.review.limb_change import Comparison
from socketassist.review.ranking import Ranked
from socketassist.socket.measurement import Review

CHECK, COMPARISON = "Socket review", "Limb comparison"
_CHANGE = ("Swollen, mm", "Shrunk, mm")


def check_bytes(sockets: Sequence[Ranked], letterhead: Letterhead) -> bytes:
    """The PDF of one or more checked sockets, best first."""
    return pdf_bytes(CHECK, _check(sockets, letterhead), letterhead)


def comparison_bytes(change: Comparison, letterhead: Letterhead) -> bytes:
    """The PDF of a limb's change between two scans."""
    return pdf_bytes(COMPARISON, _comparison(change, letterhead), letterhead)


def _check(sockets: Sequence[Ranked], letterhead: Letterhead) -> Iterator[Flowable]:
    best, limb = sockets[0], sockets[0].review.limb
    body = [
        front.facts(limb, letterhead.units, *_about(best), front.liner(best.review.layout.liner_mm)),
        *parts.socket_views(best.review),
    ]
    if len(sockets) > 1:
        body += [paragraph("Ranking", HEADING), _ranking(sockets[:4])]
        body += [
            paragraph(
                f"The pictures and the flags are those of the first of {len(sockets)}. A score orders "
                "sockets; it doesn't measure comfort.",
                SMALL,
            )
        ]
    yield from front.first_page(CHECK, body, ranked([*limb.flags, *best.review.flags]), letterhead)
    if len(sockets) > 4:
        yield from (*heading("The whole ranking"), _ranking(sockets))
    yield from _details(best.review, letterhead.units)
    for place, socket in enumerate(sockets[1:], 2):
        yield from (PageBreak(), paragraph(f"Socket {place} of {len(sockets)}", TITLE))
        yield from (tables.table((), _about(socket), (0.14, 0.86), WIDTH), *parts.socket_views(socket.review))
        yield from (
            *heading("Flags"),
            tables.flags(socket.review.flags, WIDTH, letterhead.units)
            if socket.review.flags
            else paragraph("None."),
        )
        yield from _details(socket.review, letterhead.units)
    yield from parts.anatomy(limb, letterhead.units)
    names = {f"Socket {place}": socket.name for place, socket in enumerate(sockets, 1)}
    yield from front.long_texts(limb, {key: name for key, name in names.items() if not tables.is_short(name)})
    yield from front.for_information([*limb.flags, *best.review.flags], letterhead.units)
    yield from parts.sources(best.review, [flag for socket in sockets for flag in socket.review.flags])


def _about(socket: Ranked) -> list[tuple[str, str]]:
    rows = [
        (
            "Socket",
            f"{tables.shortened(socket.name, tables.NOTES)}, judged by the ranges of: "
            f"{socket.review.layout.template.title}",
        )
    ]
    if origin := socket.review.origin:
        pose = (
            f"Aligned on the {socket.review.limb.level.joint} and the bone below it"
            if origin.realigned
            else "As it lay over the scan"
        )
        trim = "its own" if origin.trimline_found else "the template's, since the mould shows none"
        rows.append(("Position", f"{pose}. The trimline is {trim}."))
    return rows


def _ranking(sockets: Sequence[Ranked]) -> Flowable:
    rows = [
        (f"{place}. {tables.shortened(s.name, tables.NOTES)}", f"{s.score:.0f}", " ".join(s.reasons[:2]))
        for place, s in enumerate(sockets, 1)
    ]
    return tables.table(("Socket", "Score", "Why"), rows, (0.24, 0.07, 0.69), WIDTH)


def _details(review: Review, units: DisplayUnits) -> Iterator[Flowable]:
    yield from parts.rectification(review)
    yield from parts.girths(review, units)
    yield from parts.descriptors(review)
    yield from parts.cuts(review.limb, sections.bodies(review))


def _comparison(change: Comparison, letterhead: Letterhead) -> Iterator[Flowable]:
    limb, later = change.earlier, change.later
    top = change.trim
    cup = pictures.painted_cup(later.chart.points, change.shrinkage, top, 80)
    views = {
        name: pictures.painted_view(cup, angle, parts.VIEW_PIXELS, limb.side)
        for name, angle in pictures.VIEWS.items()
    }
    datum = spoken(limb.level.datum)
    units, volume_ml, length_mm = letterhead.units, limb.measures["volume_ml"], limb.measures["length_mm"]
    rows = [
        ("Volume", "ml", volume_ml, volume_ml + change.volume_change_ml),
        ("Length", "mm", length_mm, length_mm + change.length_change_mm),
        *(
            (f"Girth {f'{share} % down' if int(share) else f'at the {datum}'}", "mm", *pair)
            for share, pair in change.girths_mm.items()
        ),
    ]
    cells = [
        (
            f"{name}, {units.unit(metric)}",
            units.number(a, metric),
            units.number(b, metric),
            units.number(b - a, metric, "+"),
            f"{100 * (b / a - 1):+z.1f} %",
        )
        for name, metric, a, b in rows
    ]
    body = [
        front.facts(
            limb,
            units,
            ("Change", f"{change.volume_change_percent:+z.1f} % in volume. Grade: {change.grade}"),
        ),
        Spacer(0, 4),
        figures.views(views, {}, WIDTH),
        figures.colour_scale(WIDTH, _CHANGE),
        tables.table(
            ("", "Earlier", "Later", "Change", "In per cent"), cells, (0.4, 0.15, 0.15, 0.15, 0.15), WIDTH
        ),
        paragraph(
            "The scans are aligned on their bony regions, and both are measured from the earlier one's "
            f"{datum}.",
            SMALL,
        ),
    ]
    body += front.for_information(
        change.flags, letterhead.units
    )  # how the limb has changed is what this report is for
    yield from front.first_page(COMPARISON, body, change.flags, letterhead)
    yield from heading("Map of the change", 320)
    picture = pictures.field_map(limb, change.shrinkage, colours.depth_colours, top, {})
    yield figures.unwrapped(picture, parts.labels(limb), pictures.map_captions(limb), WIDTH, 200)
    yield from (
        figures.colour_scale(WIDTH, _CHANGE),
        paragraph(f"The skin unwrapped, distal end down. {parts.letters(limb)}.", SMALL),
    )
    before, after = (sections.skin_and_bones(scan, int(top.max()) + 1) for scan in (limb, later))
    bones = {name: mesh for name, mesh in before.items() if name == "bones"}
    yield from parts.cuts(limb, bones | {"earlier": before["limb"], "later": after["limb"]})
    yield from front.long_texts(limb, {})
