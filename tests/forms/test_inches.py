"""With inches and pounds chosen. An inch is 25.4 mm and a pound 0.45359237 kg, by definition."""

import json

import pypdfium2
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

import socketassist as sa
from socketassist.core.display_units import DisplayUnits
from socketassist.forms.intake import patient_form, patient_from
from socketassist.forms.tape import tape_form, tape_from


@pytest.fixture(autouse=True)
def imperial(home):
    (home / "settings.toml").write_text('lengths = "in"\nweights = "lb"\n')


def test_details_are_typed_and_shown_in_them_and_kept_in_metric():
    patient = patient_from({"weight_kg": "180", "height_cm": "5'10\"", "age_years": "40"})
    assert (patient.weight_kg, patient.height_cm, patient.age_years) == pytest.approx(
        (81.6466, 177.8, 40), abs=1e-4
    )
    form = patient_form(patient)
    assert (form.texts["weight_kg"], form.texts["height_cm"]) == ("180", "70")
    assert patient_from({"weight_kg": "80 kg"}).weight_kg == pytest.approx(80)


def test_a_detail_that_was_not_touched_is_not_rounded():
    earlier = sa.Patient(weight_kg=80, height_cm=173)
    assert patient_from({**patient_form(earlier).texts, "age_years": "9"}, earlier).weight_kg == 80


def test_the_tape_is_taken_at_whole_inches():
    level = sa.levels()["transtibial"]
    form = tape_form(level, None)
    assert [form.texts[f"below{row}"] for row in range(4)] == ["0", "1", "2", "3"]
    tape = tape_from({**form.texts, "girth3": "12 1/2", "length": "6"})
    assert tape == sa.Tape([("length", None, 152.4), ("girth", 76.2, 317.5)])
    assert tape_from(tape_form(level, tape).texts) == tape


def test_the_report_is_in_inches_and_a_command_means_what_it_always_does(run, tmp_path, scan_file):
    printed = run(f"measure {scan_file.as_posix()} --level transtibial --side right").out
    run(f"design {scan_file.as_posix()} --level transtibial --side right --height 175 --out a")
    result = json.loads((tmp_path / "a" / "result.json").read_text())
    report = "".join(
        page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(tmp_path / "a" / "report.pdf")
    )
    assert sa.load_case(tmp_path / "a" / "design.socketcase").patient.height_cm == 175
    assert f"{result['girths'][2]['socket_mm'] / 25.4:.2f}" in report
    assert f"{result['limb']['length_mm'] / 25.4:.2f} in long" in printed


def test_a_typed_girth_is_listed_in_them(scan_file, tmp_path):
    design = sa.propose_socket(sa.fit_limb(sa.load_scan(scan_file), "transtibial", "right"))
    inches = round(design.control("girth_50").value / 25.4, 1)
    sa.write_report(
        design.set({"girth_50": 25.4 * inches}), tmp_path / "a.pdf", letterhead=sa.Letterhead.saved()
    )
    first = pypdfium2.PdfDocument(tmp_path / "a.pdf")[0].get_textpage().get_text_range()
    assert f"1.97 in down the limb: set to {inches:.2f} in." in first


def test_another_unit_is_refused_with_its_file(home):
    (home / "settings.toml").write_text('lengths = "inches"\n')
    with pytest.raises(sa.InputError, match=r"settings\.toml.*Did you mean 'in'"):
        patient_form()


def test_a_comparison_of_two_scans_is_printed_in_them(limb, run):
    sa.save_case(sa.propose_socket(limb), "a.socketcase")
    trimesh.Trimesh(limb.mesh.vertices, limb.mesh.faces).export("later.stl")
    lines = [
        line for line in run("compare a.socketcase later.stl --out o").out.splitlines() if "girth" in line
    ]
    assert len(lines) == 4 and all(line.endswith(" in") for line in lines)


@given(st.integers(10, 700), st.sampled_from(["kg", "lb"]), st.sampled_from(["kg", "lb"]))
def test_a_weight_in_pounds_is_the_same_through_any_form(pounds, first, second):
    def through(weights, patient, texts):
        return sa.Patient(
            weight_kg=patient_form(patient, DisplayUnits("mm", weights)).read(texts)["weight_kg"]
        )

    typed = through(first, sa.Patient(), {"weight_kg": f"{pounds} lb"})
    assert typed.weight_kg == pytest.approx(pounds * 0.45359237, abs=1e-5)
    assert through(second, typed, {}) == typed == through(second, typed, {"weight_kg": f"{pounds} lb"})
