"""The fitting sheet offers a level's own findings, and its labels keep to their places."""

from unittest.mock import Mock

import pypdfium2
import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

import socketassist as sa
from socketassist.case.offered_findings import offered_findings
from socketassist.case.visits import LABELS, NO_PLACE, PEN_MARKS
from socketassist.output.pdf import figures
from socketassist.output.pdf.document import WIDTH
from socketassist.output.pdf.fitting_sheet import sheet_bytes
from socketassist.output.pdf.text import register_fonts


@pytest.mark.parametrize(
    ("level", "left_out"),
    [("transtibial", {"turning", "roll"}), ("transradial", {"turning", "roll"}), ("transfemoral", set())],
)
def test_a_level_is_offered_the_findings_that_its_rules_know(level, left_out):
    assert LABELS.keys() - offered_findings(level).keys() == left_out


def sheet_text(case):
    (page,) = pypdfium2.PdfDocument(sheet_bytes(case, sa.Letterhead()))
    return " ".join(page.get_textpage().get_text_range().split())


def test_broken_skin_is_on_the_sheet_until_a_fitting_finds_it_healed(design):
    blister = sa.FittingVisit(findings=[sa.Finding.parse("blister=distal_tibia")])
    revised = sa.Case(design).record_visit(blister).branch()
    assert "The skin is broken" in sheet_text(revised)
    assert "The skin is broken" not in sheet_text(revised.record_visit(sa.FittingVisit(comfort=8)))


def test_no_landmark_is_labelled_with_one_of_the_pen_s_marks(design, monkeypatch):
    monkeypatch.setattr(figures, "_badge", badge := Mock())
    text = sheet_text(sa.Case(design))
    labels = {call.args[-1] for call in badge.call_args_list}
    assert labels and not labels & set(PEN_MARKS.values())
    assert all(f" {label} " in text.partition("Landmarks:")[2] for label in labels)


@pytest.mark.parametrize("row", [figures.boxes, figures.blanks])
def test_labels_side_by_side_keep_to_their_own_columns(row):
    labels = [LABELS[kind] for kind in ("loose", "tight", *NO_PLACE)]
    register_fonts()
    drawn = row(labels, WIDTH)
    drawn.canv = Mock()
    drawn.draw()
    written = [call.args for call in drawn.canv.drawCentredString.call_args_list]
    assert " ".join(text for _, _, text in written) == " ".join(labels)
    for _, y, text in written:
        assert y > 0 and stringWidth(text, figures.FONT, figures.CAPTION_SIZE) < WIDTH / len(labels)
