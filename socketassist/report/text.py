"""Fonts and paragraphs. Whatever a user typed stays text."""

import io
import unicodedata
from functools import cache
from importlib.resources import files
from itertools import groupby
from xml.sax.saxutils import escape

from reportlab.lib.colors import HexColor
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph

FONT, BOLD = "socketassist-regular", "socketassist-bold"
INK, FAINT, RULE, BAND = (HexColor(code) for code in ("#212933", "#5c6670", "#c9ced4", "#d7e6d5"))
SEVERITY = {"alert": HexColor("#a8141f"), "warning": HexColor("#9a5b00"), "info": HexColor("#2a5c94")}
# PDF viewers supply these East Asian fonts themselves. Each goes with the character set that it covers.
_VIEWER_FONTS = {
    "gb2312": "STSong-Light",
    "shift_jis": "HeiseiMin-W3",
    "euc_kr": "HYSMyeongJo-Medium",
    "gbk": "STSong-Light",
}

BODY = ParagraphStyle("body", fontName=FONT, fontSize=9, leading=12, textColor=INK)
SMALL = ParagraphStyle("small", BODY, fontSize=7.5, leading=9.5, textColor=FAINT)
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


@cache
def _font_for(character: str) -> str | None:
    if character.isspace() or ord(character) in pdfmetrics.getFont(FONT).face.charToGlyph:
        return FONT
    for encoding, name in _VIEWER_FONTS.items():
        if len(character.encode(encoding, errors="ignore")) == 2:
            pdfmetrics.registerFont(UnicodeCIDFont(name))
            return name
    return None


def paragraph(text: str, style: ParagraphStyle = BODY) -> Paragraph:
    """Plain text, wrapped. A character that no font has is spelt as its code point, never drawn as a box."""
    parts = []
    for font, characters in groupby(unicodedata.normalize("NFC", text), _font_for):
        run = "".join(characters if font else (f"[U+{ord(character):04X}]" for character in characters))
        parts.append(escape(run) if font in (FONT, None) else f'<font name="{font}">{escape(run)}</font>')
    return Paragraph("".join(parts), style)
