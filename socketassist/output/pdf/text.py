"""Fonts and paragraphs. Whatever a user typed stays text."""

import io
import lzma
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

FONTS = files("socketassist.output.pdf") / "fonts"
FIRST_EAST_ASIAN = 0x1100  # Hangul's letters start here
FONT, BOLD = "socketassist-regular", "socketassist-bold"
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
    for name, file in ((FONT, "Roboto-Regular.ttf"), (BOLD, "Roboto-Bold.ttf")):
        pdfmetrics.registerFont(TTFont(name, io.BytesIO((FONTS / file).read_bytes())))
    pdfmetrics.registerFontFamily(FONT, FONT, BOLD)


def paragraph(text: str, style: ParagraphStyle = BODY) -> Paragraph:
    """Plain text, wrapped. A character that no font has is spelt as its code point, never dropped."""
    text, glyphs = unicodedata.normalize("NFC", text), pdfmetrics.getFont(FONT).face.charToGlyph
    missing = frozenset(c for c in text if not c.isspace() and (ord(c) not in glyphs or not c.isprintable()))
    fonts = _east_asian(missing) if missing else {}

    def marked(c: str) -> str:
        if c in fonts:
            return f'<font name="{fonts[c]}">{c}</font>'
        return f"[U+{ord(c):04X}]" if c in missing else escape(c)

    shown = "".join(map(marked, text)) if missing else escape(text)
    return Paragraph(shown.strip().replace("\n", "<br/>"), style)


def _east_asian(characters: frozenset[str]) -> dict[str, str]:
    """The registered font of each of these characters that Noto Sans has."""
    found: dict[str, str] = {}
    for script in ("SC", "KR"):
        if wanted := {c for c in characters - found.keys() if ord(c) >= FIRST_EAST_ASIAN and c.isprintable()}:
            font = _noto_sans(script)
            found |= {c: font.fontName for c in wanted if ord(c) in font.face.charToGlyph}
    return found


@cache
def _noto_sans(script: str) -> TTFont:
    """These are large, so each is unpacked only when a text needs it. A PDF holds only the glyphs used."""
    data = lzma.decompress((FONTS / f"NotoSans{script}.ttf.xz").read_bytes())
    pdfmetrics.registerFont(font := TTFont(f"socketassist-{script}", io.BytesIO(data)))
    return font


def heading(text: str, room: float = 90) -> Iterator[Flowable]:
    """On a new page, unless there is this much room for what follows."""
    yield from (CondPageBreak(room), paragraph(text, HEADING))
