"""The report on the difference between two sockets."""

from collections.abc import Iterator

from reportlab.platypus import Flowable, Spacer

from socketassist.case.difference import SocketComparison
from socketassist.core.level import spoken
from socketassist.core.restating import change_line, restated
from socketassist.mechanics.load import Load
from socketassist.output.letterhead import Letterhead
from socketassist.output.pdf import figures, front, tables
from socketassist.output.pdf.document import WIDTH, masthead, pdf_bytes
from socketassist.output.pdf.sections import VIEW_PIXELS
from socketassist.output.pdf.text import CELL, STRONG, heading, paragraph
from socketassist.output.pictures import colours, surfaces

TITLE = "Difference between two sockets"
ENDS = ("Looser, mm", "Tighter, mm")


def difference_bytes(change: SocketComparison, letterhead: Letterhead) -> bytes:
    """The PDF of `compare_sockets`."""
    return pdf_bytes(TITLE, _story(change, letterhead), letterhead)


def _story(change: SocketComparison, letterhead: Letterhead) -> Iterator[Flowable]:
    review, limb = change.after, change.after.limb
    whole = f"{change.volume_change_percent:+z.1f} % in volume, {change.length_change_mm:+z.1f} mm in length"
    yield from (
        masthead(TITLE, letterhead),
        front.facts(limb, letterhead.units, ("Compared", " to ".join(change.names)), ("Change", whole)),
        Spacer(0, 4),
    )
    if change.flags:
        yield tables.flags(change.flags, WIDTH, letterhead.units)
    cup = surfaces.painted_cup(review.socket.points, change.tighter_mm, review.trim, 70)
    views = {
        name: surfaces.painted_view(cup, at, VIEW_PIXELS, limb.side) for name, at in surfaces.VIEWS.items()
    }
    picture = surfaces.field_map(limb, change.tighter_mm, colours.depth_colours, review.trim, {})
    yield figures.views(views, {}, WIDTH)
    yield figures.unwrapped(picture, surfaces.labels(limb), surfaces.map_captions(limb), WIDTH, 170)
    yield figures.colour_scale(WIDTH, ENDS)
    if change.edits:
        yield from (
            *heading("What was done differently", 50),
            *(paragraph(change_line(e, letterhead.units), CELL) for e in change.edits),
        )
    if change.load:
        yield from (*heading("Estimated load", 70), paragraph(Load.caveat, STRONG))
        yield from (paragraph(line, CELL) for line in change.load.described())
    rows = [
        (review.label(name), f"{a:z.1f}", f"{b:z.1f}", f"{b - a:+z.1f}")
        for name, (a, b) in change.zones.items()
    ]
    units = letterhead.units
    for below_mm, pair in change.girths_mm.items():
        (a, b), digits = map(units.value, pair), 1 + (units.lengths == "in")
        label = restated(f"Girth {below_mm:g} mm below the {spoken(limb.level.datum)}", units)
        rows.append((label, f"{a:z.{digits}f}", f"{b:z.{digits}f}", f"{b - a:+z.{digits}f}"))
    both = "Depths and girths, in mm" if units.lengths == "mm" else "Depths in mm, and girths in inches"
    yield from heading(both, 120)
    yield tables.table(("", *change.names, "Change"), rows, (0.46, 0.18, 0.18, 0.18), WIDTH)
    yield from front.long_texts(limb, {})
