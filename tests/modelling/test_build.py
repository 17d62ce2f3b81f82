import json
import shutil

import numpy as np
import pytest
import trimesh

import socketassist as sa
from socketassist.formats.modelfile import model_bytes
from socketassist.modelling.cohort import read_cohort
from socketassist.modelling.subjects import read_subject
from tests.support import cohorts

LEVEL = sa.levels()["transtibial"]


@pytest.fixture(scope="module")
def originals():
    return cohorts.generated(4)


@pytest.fixture(scope="module")
def folder(originals, tmp_path_factory):
    people = {f"Smith{index}": cohorts.specimen_parts(limb) for index, limb in enumerate(originals)}
    return cohorts.write_cohort(tmp_path_factory.mktemp("cohort"), people)


@pytest.fixture(scope="module")
def built(folder):
    return sa.build_model(folder, "transtibial", "clinic")


def test_members_come_back_upright_as_right_limbs_of_their_own_size(built, originals):
    shape = built.model.shape
    assert not built.skipped
    for limb, scores, scale in zip(originals, shape.member_scores, shape.member_scales, strict=True):
        member = shape.instance(scores, scale)
        assert member.size_mm == pytest.approx(limb.size_mm)
        assert cohorts.bone_error_mm(member.bones, limb.bones, 400) < 3
        for name in ("patellar_tendon", "fibular_head", "distal_tibia"):
            assert np.linalg.norm(member.landmarks[name] - limb.landmarks[name]) < 10
        patella = member.bones["patella"].vertices[:, 2]
        assert member.skin[-1, :, 2].mean() == pytest.approx(patella.max() + np.ptp(patella), abs=3)


def test_a_model_holds_no_names_or_paths(built, folder):
    data = model_bytes(built.model)
    assert b"Smith" not in data
    assert folder.name.encode() not in data
    assert built.used == ("Smith0", "Smith1", "Smith2", "Smith3")


def test_bad_scans_are_named_and_skipped(folder, tmp_path):
    spoiled = shutil.copytree(folder, tmp_path / "spoiled")
    for name in ("empty", "mirrored", "ball", "apart", "boneless", "unlisted"):
        shutil.copytree(folder / "Smith0", spoiled / name)
    (spoiled / "empty" / "skin.ply").write_bytes(b"")
    (spoiled / "boneless" / "fibula.ply").unlink()
    trimesh.creation.icosphere(3, 40).export(spoiled / "ball" / "tibia.ply")
    trimesh.load(folder / "Smith0" / "skin.ply").apply_translation([60, 60, 60]).export(
        spoiled / "apart" / "skin.ply"
    )
    rows = ["empty,r,", "mirrored,left,", "ball,r,", "apart,r,", "boneless,r,", "absent,r,", "../cohort,r,"]
    table = (folder / "people.csv").read_text().splitlines()[:4]
    (spoiled / "people.csv").write_text("\n".join([*table, *rows, "Smith3,left,38"]))
    steps = []
    built = sa.build_model(
        spoiled, "transtibial", "a", keep_names=True, progress=lambda _, share: steps.append(share)
    )
    causes = {
        "empty": "file is empty",
        "mirrored": "Check the side",
        "ball": "doesn't look like one",
        "apart": "apart",
        "boneless": "no fibula",
        "absent": "has no skin",
        "../cohort": "has no skin",
        "unlisted": "no row",
        "Smith3": "isn't plausible",
    }
    assert built.skipped.keys() == causes.keys()
    assert [name for name, cause in causes.items() if cause not in built.skipped[name]] == []
    assert built.model.member_names == ("Smith0", "Smith1", "Smith2")
    assert steps == sorted(steps)


def test_too_few_limbs_are_refused_with_the_least_number(folder, tmp_path):
    shutil.copytree(folder / "Smith0", tmp_path / "one")
    (tmp_path / "people.csv").write_text("id,side\none,right")
    with pytest.raises(sa.InputError, match="at least 3 limbs, and 1 can"):
        sa.build_model(tmp_path, "transtibial", "a")


def test_bones_in_metres_are_sized_by_trotter_gleser(folder, originals, tmp_path):
    for path in (folder / "Smith0").iterdir():
        trimesh.load(path).apply_scale(0.001).export(tmp_path / f"p.{path.stem}.OBJ", "obj")
    (tmp_path / "People.csv").write_text("ID;Side;Height (cm);Age;Sex\np;R;160,5;70;F")
    (person,), _ = read_cohort(tmp_path, LEVEL)
    subject = read_subject(person, LEVEL, originals[0].bones, None)
    assert subject.size_mm == pytest.approx((1605 - 615.3 + 24) / 2.90)
    assert subject.landmarks["distal_end"][2] == pytest.approx(originals[0].landmarks["distal_end"][2], abs=4)


def test_a_skin_only_model_uses_marks_and_leaves_the_bones_to_the_builtin_one(originals, known, tmp_path):
    for index, limb in enumerate(originals[:3]):
        cohorts.specimen_parts(limb)[0]["skin"].export(tmp_path / f"{index}.stl")
    marks = {name: originals[0].landmarks[name] for name in ("patellar_tendon", "fibular_head")}
    (tmp_path / "0.json").write_text(json.dumps({name: at.tolist() for name, at in marks.items()}))
    (tmp_path / "people.csv").write_text("id,side,synthetic\n0,r,yes\n1,r,yes\n2,r,yes")
    model = sa.build_model(tmp_path, "transtibial", "skins").model
    first = model.shape.instance(model.shape.member_scores[0], model.shape.member_scales[0])
    span = np.linalg.norm(first.landmarks["patellar_tendon"] - first.landmarks["fibular_head"])
    assert span == pytest.approx(np.linalg.norm(np.subtract(*marks.values())), abs=0.01)
    assert sa.write_validation(model, tmp_path / "out")["bones"] is None
    limb = sa.fit_limb(known.scan(), "transtibial", "right", model=model)
    assert (limb.model, limb.bone_estimate.model, limb.similar[0].source) == ("skins", "builtin", "synthetic")


def test_the_public_draws_give_their_true_modes_and_their_bones(data, tmp_path):
    people = {name: cohorts.public_parts(name) for name in (f"draw-{number:02}" for number in range(1, 31))}
    built = sa.build_model(cohorts.write_cohort(tmp_path, people), "transtibial", "draws")
    result = sa.validate_model(built.model)
    assert not built.skipped
    assert result["variance"]["percent"][:3] == pytest.approx(cohorts.true_shares(people)[:3], abs=5)
    assert result["bones"]["methods"][built.model.method]["bones_surface_mm"]["rms"] < 3.3
    assert result["modes"][0]["words"] == ["shorter", "longer"]


def test_a_level_that_describes_no_bones_builds_from_skin_and_keeps_to_its_own_limbs(known, tmp_path):
    sa.write_samples(sa.load_model("builtin", "transradial"), tmp_path, 4)
    built = sa.build_model(tmp_path, "transradial", "arms")
    assert (len(built.used), built.model.shape.synthetic) == (4, True)
    assert "skin alone" in built.notes[0]
    assert sum(sa.validate_model(built.model)["variance"]["percent"]) == pytest.approx(100)
    assert sa.sample_model(built.model)[0].limb.landmarks.keys() > {"olecranon", "distal_end"}
    scan = sa.load_scan(tmp_path / "virtual-002.skin.stl")
    assert sa.fit_limb(scan, "transradial", "right", model=built.model).similar[0].id == "arms-1"
    with pytest.raises(sa.InputError, match="of transradial limbs, not transtibial"):
        sa.fit_limb(known.scan(), "transtibial", "right", model=built.model)


def test_a_residual_length_is_not_taken_for_the_intact_one_and_odd_meshes_are_named(folder, tmp_path):
    spoiled = shutil.copytree(folder, tmp_path / "spoiled")
    shutil.copy(spoiled / "Smith0" / "tibia.ply", spoiled / "Smith0" / "tibia_seg.ply")
    *rows, last = (spoiled / "people.csv").read_text().splitlines()
    (spoiled / "people.csv").write_text("\n".join([*rows, last.rpartition(",")[0] + ",170"]))
    built = sa.build_model(spoiled, "transtibial", "a")
    assert "before the amputation" in built.skipped["Smith3"]
    assert "tibia_seg" in built.notes[0]


def test_reversed_sides_are_named_as_the_cause(tmp_path):
    for number in range(4):
        scan = sa.synthetic_scan("transtibial", number)
        trimesh.Trimesh(scan.vertices, scan.faces).export(tmp_path / f"{number}.stl")
    (tmp_path / "people.csv").write_text("id,side\n0,left\n1,left\n2,left\n3,left\n")
    with pytest.raises(sa.InputError, match="sides are reversed"):
        sa.build_model(tmp_path, "transtibial", "a")
