"""The fitting sheet: one page to take to the patient, with the limb's outline to mark by pen."""

from collections.abc import Iterator
from pathlib import Path

from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable, KeepInFrame, Spacer

from socketassist.case.case import Case
from socketassist.case.offered_findings import offered_findings
from socketassist.case.visits import NO_PLACE, PEN_MARKS
from socketassist.core.level import spoken
from socketassist.core.patient import SKIN_LABELS
from socketassist.fabrication.builder import bears_weight
from socketassist.fabrication.specification import Specification
from socketassist.output.as_made import stage_line
from socketassist.output.letterhead import Letterhead
from socketassist.output.pdf import figures, tables
from socketassist.output.pdf.document import WIDTH, masthead, page_height, pdf_bytes
from socketassist.output.pdf.front import patient_line
from socketassist.output.pdf.text import BODY, BOLD, CELL, HEADING, SEVERITY, SMALL, paragraph
from socketassist.output.pictures import outlines, surfaces

TITLE = "Fitting sheet"
PIXELS = (360, 760)
NOTE_LINES = 3
ADAPTERS = ("Flexed, °", "Adducted, °", "Foot forward, mm", "Foot lateral, mm", "Toe out, °", "Longer, mm")
MAX_SHEET_BYTES = 20_000_000
URGENT = ParagraphStyle("urgent", BODY, fontName=BOLD, textColor=SEVERITY["alert"], spaceBefore=8)


def sheet_bytes(case: Case, letterhead: Letterhead) -> bytes:
    """The PDF for the case's open version."""
    return pdf_bytes(TITLE, _page(case, letterhead), letterhead)


def is_sheet(path: Path, title: str = TITLE) -> bool:
    """Whether a file is a sheet as ReportLab wrote it.

    A viewer that saves notes rewrites it, or adds to its end.
    """
    data = path.read_bytes() if path.stat().st_size < MAX_SHEET_BYTES else b""
    signs = (b"/Creator (socketassist)", f"/Title ({title})".encode(), b"% ReportLab")
    return all(sign.lower() in data.lower() for sign in signs) and data.count(b"%%EOF") == 1


def _page(case: Case, letterhead: Letterhead) -> Iterator[Flowable]:
    story = list(_story(case, letterhead))
    for each in story:
        each.hAlign = "LEFT"  # or a sheet that is shrunk to its page has its tables out of line
    yield KeepInFrame(WIDTH, page_height(letterhead), story, mode="shrink")


def _story(case: Case, letterhead: Letterhead) -> Iterator[Flowable]:
    review, limb = case.design.review, case.design.limb
    socks = f"{ply} ply of" if (ply := case.design.intended_ply) else "no"
    is_said = ply and ply == case.design.interface.own_ply
    rows = [
        ("Patient", patient_line(limb, case.record.patient_id)),
        ("Socket", f"{limb.side.capitalize()} {limb.level.name}, version {case.number}, code {case.code}"),
        ("Stage", stage_line(Specification(case.design, case.fabrication))),
        ("Worn with", case.design.interface_words + f" It is meant for {socks} socks." * (not is_said)),
    ]
    rows += [("Skin", SKIN_LABELS[limb.patient.skin])] if limb.patient.skin else []
    yield from (masthead(TITLE, letterhead), tables.table((), rows, (0.14, 0.86), WIDTH))
    for flag in case.record.skin_flags(case.number):  # whether or not it has been acknowledged
        yield paragraph(f"{flag.message} {flag.advice}", URGENT)
    yield paragraph("Mark each place", HEADING)
    yield paragraph(", ".join(f"{mark} for {kind}" for kind, mark in PEN_MARKS.items()), CELL)
    views = {
        f"{name}, {angle}°": outlines.limb_outline(review, angle, PIXELS)
        for name, angle in surfaces.VIEWS.items()
    }
    # The report gives the landmarks letters, but here the letters are the pen's.
    numbers = {name: str(number) for number, name in enumerate(limb.landmarks, 1)}
    key = ", ".join(f"{number} {spoken(name)}" for name, number in numbers.items())
    yield figures.views(views, numbers, WIDTH)
    yield paragraph(
        f"The dark line is the trimline. The pale ones are {outlines.RING_STEP_MM} mm apart, down from the "
        f"{spoken(limb.level.datum)}. Landmarks: {key}.",
        SMALL,
    )
    yield from (
        paragraph("Comfort, from 0 (the worst) to 10", HEADING),
        figures.boxes(map(str, range(11)), WIDTH),
    )
    offered = offered_findings(limb.level.name)
    whole = [label for kind, label in offered.items() if kind in ("loose", "tight", *NO_PLACE)]
    yield from (paragraph("The whole socket", HEADING), figures.boxes(whole, WIDTH))
    yield figures.blanks(("Socks, ply", "Pistoning, mm", "Time worn"), WIDTH)
    if bears_weight(limb.level):
        yield from (paragraph("The adapters, from neutral", HEADING), figures.blanks(ADAPTERS, WIDTH, 26))
    yield from (paragraph("Notes", HEADING), *(figures.blanks(("",), WIDTH, 20) for _ in range(NOTE_LINES)))
    yield from (Spacer(0, 4), figures.signature(WIDTH))
