"""The report on a finished socket: whether it was made as designed, with a map of its errors."""

from collections.abc import Iterator

from reportlab.platypus import Flowable, Spacer

from socketassist.case.inspection import FIGURES, MadeCheck
from socketassist.output.letterhead import Letterhead
from socketassist.output.pdf import figures, front, tables
from socketassist.output.pdf.document import WIDTH, masthead, pdf_bytes
from socketassist.output.pdf.sections import VIEW_PIXELS, letters
from socketassist.output.pdf.text import HEADING, SMALL, paragraph
from socketassist.output.pictures import colours, surfaces

TITLE = "Check of the finished socket"
ENDS = ("Too large, mm", "Too small, mm")


def made_bytes(check: MadeCheck, letterhead: Letterhead) -> bytes:
    """The PDF of `check_made`."""
    return pdf_bytes(TITLE, _story(check, letterhead), letterhead)


def _story(check: MadeCheck, letterhead: Letterhead) -> Iterator[Flowable]:
    case, review = check.case, check.case.design.review
    limb, against = review.limb, f"Version {case.number}, {case.stage} socket, code {case.code}"
    yield masthead(TITLE, letterhead)
    yield front.facts(limb, letterhead.units, ("Against", against), patient_id=case.record.patient_id)
    yield paragraph(check.headline, HEADING)
    if check.flags:
        yield from (tables.flags(check.flags, WIDTH, letterhead.units), Spacer(0, 4))
    palette, smaller_mm = colours.error_colours, -check.map_mm
    cup = surfaces.painted_cup(review.socket.points, smaller_mm, review.trim, 70, palette=palette)
    views = {
        name: surfaces.painted_view(cup, at, VIEW_PIXELS, limb.side) for name, at in surfaces.VIEWS.items()
    }
    picture = surfaces.field_map(limb, smaller_mm, palette, review.trim, {})
    yield figures.views(views, {}, WIDTH)
    yield figures.unwrapped(picture, surfaces.labels(limb), surfaces.map_captions(limb), WIDTH, 150)
    yield figures.colour_scale(WIDTH, ENDS, palette, (-colours.ERROR_MM, colours.ERROR_MM))
    yield paragraph(
        f"The socket's inside. The scan doesn't show what is grey. Landmarks: {letters(limb)}.", SMALL
    )
    rows = [
        (label, f"{check.figures[key]:z.2f} {unit}", f"{limit.value:g}", paragraph(limit.citation, SMALL))
        for key, (label, unit, limit) in FIGURES.items()
        if key in check.figures
    ]
    yield from (
        Spacer(0, 6),
        tables.table(("", "Found", "Limit", "Evidence"), rows, (0.3, 0.12, 0.08, 0.5), WIDTH),
    )
    yield from front.long_texts(limb, {})
