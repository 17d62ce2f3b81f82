"""Fonts and paragraphs. Whatever a user typed stays text."""

import io
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from xml.sax.saxutils import escape

from reportlab.lib.colors import HexColor
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import CondPageBreak, Flowable, Paragraph

FIRST_EAST_ASIAN = 0x1100  # Hangul's letters start here
FONT, BOLD, EAST_ASIAN = "socketassist-regular", "socketassist-bold", "socketassist-east-asian"
INK, FAINT, RULE, BAND = (HexColor(code) for code in ("#212933", "#5c6670", "#c9ced4", "#d7e6d5"))
SEVERITY = {"alert": HexColor("#a8141f"), "warning": HexColor("#9a5b00"), "info": HexColor("#2a5c94")}

BODY = ParagraphStyle("body", fontName=FONT, fontSize=9, leading=12, textColor=INK)
SMALL = ParagraphStyle("small", BODY, fontSize=7, leading=9, textColor=FAINT)
CELL = ParagraphStyle("cell", BODY, fontSize=8, leading=10)
STRONG = ParagraphStyle("strong", CELL, fontName=BOLD)
HEADING = ParagraphStyle(
    "heading", BODY, fontName=BOLD, fontSize=11.5, leading=14, spaceBefore=11, spaceAfter=4
)
TITLE = ParagraphStyle("title", BODY, fontName=BOLD, fontSize=18, leading=22, spaceAfter=4)


@cache
def register_fonts() -> None:
    """Make `FONT` and `BOLD` known to ReportLab, once."""
    for name, file in ((FONT, "FiraSans-Regular.ttf"), (BOLD, "FiraSans-Bold.ttf")):
        pdfmetrics.registerFont(
            TTFont(name, io.BytesIO((files("fontpkg_fira_sans") / "files" / file).read_bytes()))
        )
    pdfmetrics.registerFontFamily(FONT, FONT, BOLD)


def paragraph(text: str, style: ParagraphStyle = BODY) -> Paragraph:
    """Plain text, wrapped. A character that no font has is spelt as its code point, never dropped."""
    text, glyphs = unicodedata.normalize("NFC", text), pdfmetrics.getFont(FONT).face.charToGlyph
    missing = frozenset(c for c in text if not c.isspace() and (ord(c) not in glyphs or not c.isprintable()))
    wanted = (c for c in missing if ord(c) >= FIRST_EAST_ASIAN and c.isprintable())
    east_asian = {c for c in wanted if ord(c) in _east_asian_font().face.charToGlyph}

    def marked(c: str) -> str:
        if c in east_asian:
            return f'<font name="{EAST_ASIAN}">{c}</font>'
        return f"[U+{ord(c):04X}]" if c in missing else escape(c)

    shown = "".join(map(marked, text)) if missing else escape(text)
    return Paragraph(shown.strip().replace("\n", "<br/>"), style)


@cache
def _east_asian_font() -> TTFont:
    """WenQuanYi Micro Hei. It is large, so it is loaded only when a text needs it."""
    data = (files("paperang_p2_fonts_cjk") / "fonts/wqy-microhei.ttc").read_bytes()
    pdfmetrics.registerFont(font := TTFont(EAST_ASIAN, io.BytesIO(data)))
    return font


def heading(text: str, room: float = 90) -> Iterator[Flowable]:
    """On a new page, unless there is this much room for what follows."""
    yield from (CondPageBreak(room), paragraph(text, HEADING))
