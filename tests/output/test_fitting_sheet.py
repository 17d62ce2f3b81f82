"""The fitting sheet offers a level's own findings, and its labels keep to their places."""

from unittest.mock import Mock

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from socketassist.case.offered_findings import offered_findings
from socketassist.case.visits import LABELS, NO_PLACE
from socketassist.output.pdf import figures
from socketassist.output.pdf.document import WIDTH
from socketassist.output.pdf.text import register_fonts


@pytest.mark.parametrize(
    ("level", "left_out"),
    [("transtibial", {"turning", "roll"}), ("transradial", {"turning", "roll"}), ("transfemoral", set())],
)
def test_a_level_is_offered_the_findings_that_its_rules_know(level, left_out):
    assert LABELS.keys() - offered_findings(level).keys() == left_out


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
