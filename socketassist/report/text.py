"""Fonts and paragraphs. Whatever a user typed stays text."""

import io
import unicodedata
from functools import cache
from importlib.resources import files
from xml.sax.saxutils import escape

from reportlab.lib.colors import HexColor
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph

FONT, BOLD = "socketassist-regular", "socketassist-bold"
INK, FAINT, RULE, BAND = (HexColor(code) for code in ("#212933", "#5c6670", "#c9ced4", "#d7e6d5"))
SEVERITY = {"alert": HexColor("#a8141f"), "warning": HexColor("#9a5b00"), "info": HexColor("#2a5c94")}

BODY = ParagraphStyle("body", fontName=FONT, fontSize=9, leading=12, textColor=INK)
SMALL = ParagraphStyle("small", BODY, fontSize=7, leading=9, textColor=FAINT)
CELL = ParagraphStyle("cell", BODY, fontSize=8, leading=10)
STRONG = ParagraphStyle("strong", CELL, fontName=BOLD)
HEADING = ParagraphStyle(
    "heading", BODY, fontName=BOLD, fontSize=11.5, leading=14, spaceBefore=11, spaceAfter=4, keepWithNext=True
)
TITLE = ParagraphStyle("title", BODY, fontName=BOLD, fontSize=18, leading=22, spaceAfter=4)


@cache
def register_fonts() -> None:
    for name, file in ((FONT, "Roboto-Regular.ttf"), (BOLD, "Roboto-Bold.ttf")):
        pdfmetrics.registerFont(
            TTFont(name, io.BytesIO((files("font_roboto") / "files" / file).read_bytes()))
        )
    pdfmetrics.registerFontFamily(FONT, FONT, BOLD)


def paragraph(text: str, style: ParagraphStyle = BODY) -> Paragraph:
    """Plain text, wrapped. A character that the font lacks is spelt as its code point, never dropped."""
    glyphs = pdfmetrics.getFont(FONT).face.charToGlyph
    shown = (
        c if c.isspace() or ord(c) in glyphs else f"[U+{ord(c):04X}]"
        for c in unicodedata.normalize("NFC", text)
    )
    return Paragraph(escape("".join(shown)), style)
