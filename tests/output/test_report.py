from dataclasses import replace
from unittest import mock

import numpy as np
import pypdfium2
import pytest
import trimesh
from PIL import Image

import socketassist as sa
from socketassist.core.edits import Patch
from socketassist.geometry.mesh import Mesh
from socketassist.output.pdf.tables import shortened
from socketassist.output.pictures import sections
from socketassist.output.pictures import surfaces as pictures
from socketassist.output.pictures.shading import Camera, shade


def pages(design, folder, **options):
    sa.write_report(design, folder / "report.pdf", **options)
    return [
        " ".join(page.get_textpage().get_text_range().split())
        for page in pypdfium2.PdfDocument(folder / "report.pdf")
    ]


def test_the_first_page_states_the_side_the_liner_and_the_flags(limb, tmp_path):
    design = sa.propose_socket(limb, "ptb", liner_mm=3).adjust(patellar_tendon=12)
    text = pages(design, tmp_path)
    assert "3 mm" in design.interface.described()
    for words in (
        "Right transtibial",
        design.interface.described(),
        "Patellar bar: a carve of 12.0 mm",
        "Not a certified",
    ):
        assert words in text[0]
    for words in ("published: Dickinson", "assumed:", "synthetic", "bones are estimated", "4.2 to 9.1"):
        assert words in " ".join(text)


@pytest.mark.parametrize(
    "name", ["Smith <left> & Co", "x [/", "Łukasz Олена สมชาย", "<img src='x'/>", "word " * 1000 + "end"]
)
def test_a_patient_s_name_is_shown_as_typed(name, limb, tmp_path):
    design = sa.propose_socket(replace(limb, patient=sa.Patient(name)))
    assert name[-40:] in " ".join(pages(design, tmp_path))


def test_a_character_that_the_font_lacks_is_not_lost(limb, tmp_path):
    assert (
        "[U+1F9BF]" in pages(sa.propose_socket(replace(limb, patient=sa.Patient("\U0001f9bf"))), tmp_path)[0]
    )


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
    assert written == {
        "name": "1023",
        "height_cm": 170,
        "age_years": 50,
        "sex": None,
        "weight_kg": None,
        "skin": None,
        "activity": None,
        "tissue": None,
    }


def troubled(design):
    """With over twenty flags."""
    return design.adjust(
        **{name: 14 if zone.over_bone else -9 for name, zone in design.template.zones.items()}
    )


@pytest.mark.parametrize(("paper", "size"), [("a4", (595, 842)), ("letter", (612, 792))])
def test_page_one_holds_every_alert_and_a_place_to_sign(paper, size, design, tmp_path):
    Image.new("RGB", (900, 200), "teal").save(tmp_path / "logo.jpg")
    case = sa.Case(troubled(design), note="word " * 1000 + "end")
    case = case.acknowledge(case.design.flags[0], "said " * 1000 + "done")
    text = pages(case, tmp_path, letterhead=sa.Letterhead(paper, "A clinic & Co", tmp_path / "logo.jpg"))
    assert len(case.design.flags) > 20
    assert all(
        flag.message in (text[0] if flag.severity == "alert" else " ".join(text))
        for flag in case.design.flags
    )
    assert all(words in text[0] for words in ("A clinic & Co", "Signature", "Don't make this socket yet"))
    assert all(words in " ".join(text) for words in ("word end", "said done"))
    for page in pypdfium2.PdfDocument(tmp_path / "report.pdf"):
        assert page.get_size() == pytest.approx(size, abs=0.5)
        boxes = np.array([part.get_bounds() for part in page.get_objects()])
        assert boxes[:, :2].min() > 20
        assert (boxes[:, 2:].max(0) < np.array(size) - 25).all()


def test_the_later_pages_explain_the_design(design, tmp_path):
    text = " ".join(pages(design.lengthen(5), tmp_path))
    for words in (
        "Sections",
        "Estimated tissue thickness",
        "Most similar limbs",
        "Length changed by +5 mm",
        "Four-hole",
        "No claim of strength",
        "Sources",
    ):
        assert words in text


def test_a_shell_s_alert_reaches_page_one(design, tmp_path):
    choked = design.add_patch("a", 20, angle_deg=0, up_mm=-60, half_width_mm=60).add_patch(
        "b", 20, angle_deg=180, up_mm=-60, half_width_mm=60
    )
    entry = next(flag for flag in sa.make_shell(choked).flags if flag.severity == "alert")
    assert entry.message in pages(choked, tmp_path)[0]


def test_a_logo_that_is_no_picture_is_refused(design, tmp_path):
    (tmp_path / "logo.png").write_text("text")
    with pytest.raises(sa.InputError, match="logo"):
        pages(design, tmp_path, letterhead=sa.Letterhead(logo=tmp_path / "logo.png"))


def test_page_one_has_the_shell_the_edits_the_settings_and_only_what_needs_action(design, tmp_path):
    edited = design.set({"volume": -1, "popliteal": 7.8})
    case = sa.Case(edited, sa.Fabrication(wall_mm=7, vents=True))
    first, *rest = pages(case, tmp_path)
    volume = (
        f"Volume from the proposal: {edited.control('volume').measured:+.1f} %"  # the carve takes some too
    )
    for words in ("Shell, lateral", volume, "Wall: 7.0 to 7.", "Vents: yes", "version 1"):
        assert words in first
    minor = [flag.message for flag in case.flags if flag.severity == "info"]
    assert minor and all(message not in first and message in " ".join(rest) for message in minor)
    assert not {"SD", "R²", "Percentile"} & set(first.replace(".", " ").split())


def test_the_report_has_the_load_with_its_caveat_and_the_history(design, tmp_path):
    case = sa.Case(design).with_patient(sa.Patient(weight_kg=80))
    case = sa.revise(
        case, sa.FittingVisit(findings=["pain=fibular_head"], comfort=4, note="<b> & co")
    ).apply()
    text = " ".join(pages(case, tmp_path))
    for words in (
        "at 80 kg",
        "hasn't been compared with measured",
        "Comfort 4 of 10",
        "<b> & co",
        "Version 2",
    ):
        assert words in text


def test_the_side_section_follows_the_tibia_to_its_end(limb):
    tibia = limb.local_bones["tibia"]
    varus = sa.Mesh(tibia.vertices - np.outer(tibia.vertices[:, 2], [0.15, 0, 0]), tibia.faces)
    side, _ = sections.lengthwise({"bones": varus}, replace(limb, local_bones={"tibia": varus}))
    assert side.lines["bones"][..., 1].min() == pytest.approx(tibia.vertices[:, 2].min(), abs=3)


@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_the_fitting_sheet_is_one_page(paper, design, arm, tmp_path):
    for subject in (design, sa.propose_socket(replace(arm, patient=sa.Patient("word " * 1000)))):
        sa.write_fitting_sheet(subject, tmp_path / "a.pdf", letterhead=sa.Letterhead(paper, "A clinic"))
        (page,) = pypdfium2.PdfDocument((tmp_path / "a.pdf").read_bytes())  # or it stays open
        text = page.get_textpage().get_text_range()
        assert all(words in text for words in ("Comfort", "Pistoning", "Posterior", subject.limb.level.name))


def test_an_alert_is_on_the_first_page_without_its_code_and_the_model_has_no_file_name(design, tmp_path):
    text = pages(design.adjust(fibular_head=4), tmp_path)
    assert "over bone" in text[0] and "pressure_on_bone" not in " ".join(text)
    assert "the built-in model" in " ".join(text) and "builtin" not in " ".join(text)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Short.", "Short."),
        ("One\ntwo\nthree\nfour", "One two three four"),
        ("abcdefghij, " * 20, "abcdefghij, " * 12 + "abcdefghij… (in full under Notes)"),
        ("It rubs here. " * 8 + "word " * 40, "It rubs here. " * 8 + "… (in full under Notes)"),
        ("Dr. " + "abcde " * 40, "Dr. " + "abcde " * 25 + "abcde… (in full under Notes)"),
        ("痛" * 200, "痛" * 160 + "… (in full under Notes)"),
    ],
)
def test_a_long_text_is_cut_after_a_sentence_or_a_word(text, shown):
    assert shortened(text, "Notes") == shown


def test_the_first_page_names_the_section_that_has_the_rest_of_each_text(design, tmp_path):
    name = "Tender place " + "beside the old scar " * 3
    patch = Patch(depth_mm=-2.26, angle_deg=-94, up_mm=-100)
    moved = design.with_edits(design.edits.but(patches={name: patch}))
    note = "The patient walks far. " * 10 + "She cycles."
    with mock.patch("socketassist.output.pdf.tables.SHORT_TEXT", 100):
        first, *rest = (" ".join(page.split()) for page in pages(sa.Case(moved).with_note(note), tmp_path))
    assert "far. … (in full under Notes)" in first and "(in full under All edits)" in first
    assert note in " ".join(rest) and f"All edits {name.strip()}" in " ".join(rest)


def test_the_flat_sides_of_a_part_are_each_of_one_shade_up_to_their_edges():
    box = trimesh.creation.box((20, 20, 20))
    mesh = Mesh(np.array(box.vertices), np.array(box.faces))
    camera = Camera.around(2 * mesh.vertices, 30, (80, 80), mirrored=False)
    image = shade(mesh, np.ones(3), camera, solid=True, flat=np.ones(8, bool))
    assert len(np.unique(image[image[..., 3] > 0, 0].round(4))) == 2
