from dataclasses import replace

import numpy as np
import pypdfium2
import pytest

import socketassist as sa
from socketassist.views import pictures


def pages(design, folder):
    sa.write_report(design, folder / "report.pdf")
    return [
        " ".join(page.get_textpage().get_text_range().split())
        for page in pypdfium2.PdfDocument(folder / "report.pdf")
    ]


def test_the_first_page_states_the_side_the_liner_and_the_flags(limb, tmp_path):
    design = sa.propose_socket(limb, "ptb", liner_mm=3).adjust(patellar_tendon=12)
    text = pages(design, tmp_path)
    for words in ("Right transtibial", "3 mm allowed", "Patellar bar is 12.0 mm", "Not a certified"):
        assert words in text[0]
    for words in ("published: Dickinson", "assumed:", "synthetic", "bones are estimated", "4.2 to 9.1"):
        assert words in " ".join(text)


@pytest.mark.parametrize(
    "name", ["Smith <left> & Co", "x [/", "Łukasz Олена", "<img src='x'/>", "word " * 1000 + "end"]
)
def test_a_patient_s_name_is_shown_as_typed(name, limb, tmp_path):
    design = sa.propose_socket(replace(limb, patient=sa.Patient(name)))
    assert name[-40:] in " ".join(pages(design, tmp_path))


def test_a_character_that_the_font_lacks_is_not_lost(limb, tmp_path):
    assert "[U+738B]" in pages(sa.propose_socket(replace(limb, patient=sa.Patient("王"))), tmp_path)[0]


def test_seen_from_the_front_a_right_fibular_head_is_on_the_left_and_a_left_one_on_the_right(limb, design):
    left = replace(limb, side="left")
    for picture, mirrored in (
        (pictures.limb_view(limb, 0, (80, 120)), pictures.limb_view(left, 0, (80, 120))),
        (pictures.depth_map(design.review), pictures.depth_map(sa.propose_socket(left).review)),
    ):
        assert picture.marks["fibular_head"][0] < 0.4
        assert mirrored.marks["fibular_head"][0] > 0.6


def test_the_map_is_red_on_the_bar_and_blue_on_a_relief(design):
    picture = pictures.depth_map(design.review)
    for name, redder in (("patellar_tendon", True), ("fibular_head", False)):
        column, row = np.rint(picture.marks[name] * (np.array(picture.pixels.shape[1::-1]) - 1)).astype(int)
        red, _, blue = picture.pixels[row, column]
        assert (red > blue) == redder


def test_a_patient_from_a_table_of_numbers(limb, tmp_path):
    design = sa.propose_socket(replace(limb, patient=sa.Patient(1023, np.int64(170), np.float32(50))))
    written = sa.write_design(design, tmp_path)["patient"]
    assert written == {"name": "1023", "height_cm": 170, "age_years": 50, "sex": None}
