"""The page that every report shares: its size, its footer, and the clinic's name and logo."""

import io
from collections.abc import Iterable
from typing import Any

from reportlab.lib.pagesizes import A4
from reportlab.platypus import Flowable, SimpleDocTemplate

from socketassist.report.text import FAINT, FONT, register_fonts

MARGIN = 42
WIDTH = A4[0] - 2 * MARGIN - 12  # less the frame's own padding
NOTICE = "Supports the prosthetist's judgement and doesn't replace it. Not a certified medical device."


def pdf_bytes(title: str, story: Iterable[Flowable]) -> bytes:
    """A PDF of the story, which is read only once the fonts are ready. Lay it out to `WIDTH`."""
    register_fonts()
    output = io.BytesIO()
    document = SimpleDocTemplate(
        output, pagesize=A4, title=title, author="", creator="socketassist",
        leftMargin=MARGIN, rightMargin=MARGIN, topMargin=MARGIN - 8, bottomMargin=MARGIN,
    )  # fmt: skip
    document.build(list(story), onFirstPage=_footer, onLaterPages=_footer)
    return output.getvalue()


def _footer(canvas: Any, document: Any) -> None:
    canvas.setFont(FONT, 7.5)
    canvas.setFillColor(FAINT)
    canvas.drawString(MARGIN + 6, 26, f"socketassist. {NOTICE}")
    canvas.drawRightString(MARGIN + 6 + WIDTH, 26, f"Page {document.page}")
