import json
import zipfile
from dataclasses import replace

import jsonschema
import numpy as np
import pypdf
import pytest

import socketassist as sa
from socketassist.output.pdf.strength import MARK, strength_map
from socketassist.output.pictures.surfaces import map_captions
from tests.support import limbs
from tests.support.revising import weighing


def text_of(file):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(file).pages).split())


@pytest.fixture(scope="module")
def fits(design):
    return sa.Case(design).record_visit(sa.FittingVisit(comfort=9)).accept()


def test_a_weak_definitive_socket_is_reported_and_held_back_even_if_that_is_accepted(fits, tmp_path):
    case = sa.make_definitive(fits, "petg", weight_kg=100)
    weak = case.with_fabrication(case.fabrication.changed(base="plain"))
    sa.write_design(weak, tmp_path, accept=["too_weak"])
    result = json.loads((tmp_path / "result.json").read_text())
    jsonschema.validate(result, sa.schema("design"))
    assert (result["strength"]["load_n"], result["strength"]["passes"]) == (3019, False)
    assert result["held_back_by"] == ["definitive_unproven"] and not (tmp_path / "shell.stl").exists()
    report = text_of(tmp_path / "report.pdf")
    assert "At 100 kg it fails" in report and sa.Strength.caveat in report


def test_a_work_order_has_the_material_its_settings_and_the_washers(fits, tmp_path):
    sa.write_order(sa.make_definitive(fits, "petg", weight_kg=100), tmp_path / "job.zip")
    with zipfile.ZipFile(tmp_path / "job.zip") as job:
        order = text_of(job.open("work-order.pdf"))
    for words in ("PETG", "nozzle 245 °C", "steel washer under it, 24 mm across", sa.Strength.caveat):
        assert words in order


@pytest.mark.parametrize("name", ["cast-1", "cast-2"])
def test_the_map_marks_a_weak_nut_on_the_side_that_the_words_give(name, data):
    scan = limbs.public_cast(name).scan()
    design = sa.propose_socket(sa.fit_limb(scan, "transtibial", "right", patient=sa.Patient(weight_kg=80)))
    strength = sa.make_shell(design).strength
    assert "lateral nut" in strength.worst.place
    across, _ = strength_map(design.review, strength).marks[MARK]
    assert map_captions(design.limb)[round(4 * across)] == "Lateral"


@pytest.mark.parametrize("quarter", [1, 2, 3])
def test_a_weak_place_at_the_very_end_is_marked_on_its_own_side(quarter, design):
    strength = sa.make_shell(weighing(design, 80)).strength
    usage = np.zeros(strength.usage.shape)
    usage[0], usage[:3, quarter * usage.shape[1] // 4] = 0.9, 0.9
    across, _ = strength_map(design.review, replace(strength, usage=usage)).marks[MARK]
    assert map_captions(design.limb)[round(4 * across)] == ("Lateral", "Posterior", "Medial")[quarter - 1]
