"""The page that every report shares: its size, its footer, and the clinic's name and logo."""

import io
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import PIL.Image
import PIL.ImageOps
from reportlab.lib.pagesizes import A4, LETTER
from reportlab.platypus import Flowable, Image, SimpleDocTemplate, Table

from socketassist.core.errors import InputError
from socketassist.formats.files import about, read_bytes
from socketassist.output.letterhead import Letterhead
from socketassist.output.pdf.text import FAINT, FONT, TITLE, paragraph, register_fonts

MARGIN = 42
WIDTH = A4[0] - 2 * MARGIN - 12  # less the frame's own padding
NOTICE = "Supports the prosthetist's judgement and doesn't replace it. Not a certified medical device."


PAPERS = {"a4": A4, "letter": LETTER}
LOGO_POINTS, LOGO_MB, LOGO_PIXELS = (120, 36), 20, 40_000_000
_ONE_AT_A_TIME = threading.Lock()  # ReportLab's documents share their fonts, which aren't thread-safe
USUAL = Letterhead()


def page_height(letterhead: Letterhead) -> float:
    """The room for a page's content."""
    return PAPERS[letterhead.paper][1] - 2 * MARGIN - 6


def pdf_bytes(title: str, story: Iterable[Flowable], letterhead: Letterhead = USUAL) -> bytes:
    """A PDF of the story, which is read only once the fonts are ready. Lay it out to `WIDTH`."""
    with _ONE_AT_A_TIME:
        register_fonts()
        return _built(title, story, letterhead)


def _built(title: str, story: Iterable[Flowable], letterhead: Letterhead) -> bytes:
    output, size = io.BytesIO(), PAPERS[letterhead.paper]
    side = (size[0] - WIDTH) / 2
    document = SimpleDocTemplate(
        output, pagesize=size, title=title, author="", creator="socketassist",
        leftMargin=side - 6, rightMargin=side - 6, topMargin=MARGIN - 8, bottomMargin=MARGIN,
    )  # fmt: skip

    def footer(canvas: Any, document: Any) -> None:
        canvas.setFont(FONT, 7.5)
        canvas.setFillColor(FAINT)
        canvas.drawString(side, 26, f"socketassist. {NOTICE}")
        canvas.drawRightString(side + WIDTH, 26, f"Page {document.page}")

    document.build(list(story), onFirstPage=footer, onLaterPages=footer)
    return output.getvalue()


def masthead(title: str, letterhead: Letterhead) -> Flowable:
    """The title and the clinic's name, with its logo on the right."""
    left = [paragraph(title, TITLE), *[paragraph(letterhead.clinic)] * bool(letterhead.clinic)]
    style = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("ALIGN", (1, 0), (1, 0), "RIGHT")]
    style += [(f"{side}PADDING", (0, 0), (-1, -1), 0) for side in ("LEFT", "RIGHT", "TOP")]  # type: ignore[misc]
    logo = _logo(Path(letterhead.logo)) if letterhead.logo else ""
    return Table([[left, logo]], [WIDTH - LOGO_POINTS[0], LOGO_POINTS[0]], style=style)


def _logo(path: Path) -> Flowable:
    with about(path):
        data, small = read_bytes(path, LOGO_MB), io.BytesIO()
        try:
            picture = PIL.Image.open(io.BytesIO(data), formats=("PNG", "JPEG"))
            if picture.width * picture.height > LOGO_PIXELS:
                raise ValueError("too large")
            upright = PIL.ImageOps.exif_transpose(picture).convert("RGBA")
            upright.thumbnail((800, 400))
            upright.save(small, "PNG")
        except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError):
            raise InputError("the logo isn't a PNG or JPEG of up to 40 megapixels. Save it as one.") from None
    return Image(small, *LOGO_POINTS, kind="proportional")
