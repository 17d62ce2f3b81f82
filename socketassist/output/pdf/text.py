"""Fonts and paragraphs. Whatever a user typed stays text."""

import io
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from html import escape

from reportlab.lib.colors import HexColor
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import CondPageBreak, Flowable, Paragraph

from socketassist.output.pdf.font_files import fira_go

FONT, BOLD = "socketassist-regular", "socketassist-bold"
# PDF's standard Chinese, Japanese and Korean fonts, which the viewer supplies, and a character set of each.
EAST_ASIAN_FONTS = {"STSong-Light": "gbk", "HeiseiKakuGo-W5": "cp932", "HYGothic-Medium": "cp949"}
JOINERS = "\u200c\u200d"  # invisible, but part of Persian and Indic spelling
_NEEDS_SHAPING = re.compile("[\u0590-\u0e7f]")  # from Hebrew to Thai: letters join, stack or change places
_RIGHT_TO_LEFT = re.compile(r"(?<!\S)(?:[^\w\s]*[\u0590-\u06ff]\S* ?)+")  # a run of Hebrew or Arabic words
_NUMBER = re.compile(r"\d+(?:[.,:/\u066b]\d+)*")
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
    """Make `FONT` and `BOLD` known to ReportLab, once. They are FiraGO."""
    for name, data in zip((FONT, BOLD), fira_go(), strict=True):
        pdfmetrics.registerFont(TTFont(name, io.BytesIO(data)))
    pdfmetrics.registerFontFamily(FONT, FONT, BOLD)


def paragraph(text: str, style: ParagraphStyle = BODY) -> Paragraph:
    """Plain text, wrapped. A character that no font has is spelt as its code point, never dropped."""
    text, glyphs = unicodedata.normalize("NFC", text), pdfmetrics.getFont(FONT).face.charToGlyph
    missing = {c for c in text if not (c.isspace() or c in JOINERS or (ord(c) in glyphs and c.isprintable()))}
    gap = ""
    if _NEEDS_SHAPING.search(text):
        style, text = style.clone(style.name, shaping=True), _RIGHT_TO_LEFT.sub(_reordered, text)
        gap = " "  # ReportLab can't shape a word that is partly in an East Asian font

    def marked(c: str) -> str:
        if c not in missing:
            return escape(c, quote=False)
        font = _east_asian_font(c)
        return f'{gap}<font name="{font}">{c}</font>{gap}' if font else f"[U+{ord(c):04X}]"

    shown = "".join(map(marked, text)) if missing else escape(text, quote=False)
    return Paragraph(shown.strip().replace("\n", "<br/>"), style)


def _reordered(run: re.Match[str]) -> str:
    """Shaping reverses each word, digits and all. This puts the words, and any numbers, in reading order."""
    words = _NUMBER.sub(lambda number: number[0][::-1], run[0]).split()
    return " ".join(reversed(words)) + " " * run[0].endswith(" ")


@cache
def _east_asian_font(character: str) -> str | None:
    for font, character_set in EAST_ASIAN_FONTS.items():
        if character.isprintable() and character.encode(character_set, "ignore"):
            pdfmetrics.registerFont(UnicodeCIDFont(font))
            return font
    return None


def heading(text: str, room: float = 90) -> Iterator[Flowable]:
    """On a new page, unless there is this much room for what follows."""
    yield from (CondPageBreak(room), paragraph(text, HEADING))
