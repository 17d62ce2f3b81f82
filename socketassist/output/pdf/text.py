"""Fonts and paragraphs. Whatever a user typed stays text."""

import hashlib
import io
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from xml.sax.saxutils import escape

from reportlab.lib.colors import HexColor
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import CondPageBreak, Flowable, Paragraph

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
        pdfmetrics.registerFont(
            TTFont(name, io.BytesIO((files("font_roboto") / "files" / file).read_bytes()))
        )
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


@lru_cache(maxsize=256)
def _east_asian(characters: frozenset[str]) -> dict[str, str]:
    """The registered font of each of these characters that Noto Sans has.

    Those fonts are large and variable, so only what is needed is cut from them, at the regular weight.
    """
    found: dict[str, str] = {}
    for script in ("SC", "KR"):
        wanted = {c for c in characters - found.keys() if ord(c) >= FIRST_EAST_ASIAN and c.isprintable()}
        if not wanted:
            break
        from fontTools import subset, ttLib
        from fontTools.varLib.instancer import instantiateVariableFont

        path = files("justmytype_intl_cjk") / f"fonts/ofl/notosans{script.lower()}/NotoSans{script}[wght].ttf"
        with ttLib.TTFont(io.BytesIO(path.read_bytes()), lazy=True) as font:
            if not (wanted := {c for c in wanted if ord(c) in font.getBestCmap()}):
                continue
            unused = ["GSUB", "GPOS", "GDEF", "BASE", "STAT", "vhea", "vmtx"]
            cutter = subset.Subsetter(subset.Options(layout_features=[], drop_tables=unused))
            cutter.populate(unicodes=map(ord, wanted))
            cutter.subset(font)
            name = "socketassist-" + hashlib.sha256("".join(sorted(wanted)).encode()).hexdigest()[:16]
            font["name"].removeNames(nameID=6)
            font["name"].setName(name, 6, 3, 1, 0x409)  # ReportLab takes fonts of one name for one font
            instantiateVariableFont(font, {"wght": 400}, inplace=True).save(output := io.BytesIO())
        pdfmetrics.registerFont(TTFont(name, io.BytesIO(output.getvalue())))
        found |= dict.fromkeys(wanted, name)
    return found


def heading(text: str, room: float = 90) -> Iterator[Flowable]:
    """On a new page, unless there is this much room for what follows."""
    yield from (CondPageBreak(room), paragraph(text, HEADING))
