import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import trimesh

import socketassist as sa
from socketassist.fitting.percentiles import population_flags
from socketassist.geometry.grid import grid_mesh
from tests.support import cohorts, limbs


def run(*arguments):
    command = [sys.executable, "-m", "socketassist", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_model_finds_its_own_member_and_leaves_the_landmarks_alone(small_model):
    member = cohorts.generated(1, 3)[0]
    skin = cohorts.specimen_parts(member)[0]["skin"]
    scan = sa.Scan(skin.vertices, skin.faces)
    plain, own = (
        sa.fit_limb(scan, "transtibial", "right", model=model) for model in ("builtin", small_model)
    )
    assert (own.similar[0].id, own.bone_estimate.model) == ("small-3", "small")
    assert own.similar[0].distance < 1
    assert own.modes[0].score_sd == pytest.approx(small_model.shape.member_scores[3, 0], abs=0.3)
    assert all(np.array_equal(own.local(name), plain.local(name)) for name in own.landmarks)
    for limb in (
        own,
        sa.fit_limb(scan, "transtibial", "right", model=replace(small_model, method="regression")),
    ):
        bones = {name: limb.frame.place(bone) for name, bone in limb.local_bones.items()}
        assert cohorts.bone_error_mm(bones, member.bones, 400) < 3.3


def test_percentiles_and_the_outside_flag_follow_the_limb(limb):
    long, child = (
        limbs.typical(residual_fraction=0.66).fit(),
        limbs.typical(tibia_length_mm=220).fit(units="mm"),
    )
    assert any(mode.words.startswith("Longer than 9") for mode in long.modes)
    model = sa.load_model("builtin", "transtibial")
    assert [flag.code for flag in population_flags(child, model)] == ["outside_population"]
    assert not list(population_flags(limb, model))


def test_a_fit_can_be_cancelled(known):
    def stop(step, share):
        if share > 0:
            raise sa.Cancelled(step)

    with pytest.raises(sa.Cancelled):
        sa.fit_limb(known.scan(), "transtibial", "right", progress=stop)


def test_samples_are_seeded_and_keep_their_bones_inside(small_model):
    first, again, other = (
        sa.sample_model(small_model, count, seed=seed) for count, seed in ((3, 1), (1, 1), (1, 2))
    )
    assert np.array_equal(first[0].limb.skin, again[0].limb.skin)
    assert not np.allclose(first[0].limb.skin, other[0].limb.skin)
    for patient in first:
        skin, bones = grid_mesh(patient.limb.skin), [bone.vertices for bone in patient.limb.bones.values()]
        assert trimesh.Trimesh(skin.vertices, skin.faces).contains(np.vstack(bones)[::7]).all()


def test_scores_give_that_shape_within_limits(small_model):
    (patient,) = sa.sample_model(small_model, scores=[1.5])
    expected = small_model.shape.mean + 1.5 * small_model.shape.modes[0]
    assert np.allclose(patient.limb.skin.reshape(-1, 3), expected[small_model.shape.parts["skin"]])
    for scores in ([4.0], [float("nan")], [0.0] * 30):
        with pytest.raises(sa.InputError):
            sa.sample_model(small_model, scores=scores)


def test_the_commands_go_from_samples_to_a_model_to_a_measured_limb(scan_file, tmp_path):
    cohort = tmp_path / "cohort"
    assert (
        run("model", "sample", "builtin", "--level", "transtibial", "--out", cohort, "--count", 4).returncode
        == 0
    )
    (cohort / "virtual-002.skin.stl").write_bytes(b"solid")
    done = run("model", "build", cohort, "--level", "transtibial", "--name", "mine", "--json")
    built = json.loads(done.stdout)
    assert (built["limbs"], built["synthetic"], list(built["skipped"])) == (3, True, ["virtual-002"])
    assert "virtual-002.skin.stl" in done.stderr
    assert sa.validate_model(sa.load_model("mine"))["model"]["limbs"] == 3
    done = run("measure", scan_file, "--level", "transtibial", "--side", "right", "--model", "mine", "--json")
    result = json.loads(done.stdout)
    assert (result["model"], result["bones"]["model"], result["modes"][0]["mode"]) == ("mine", "mine", 1)
    again = run("model", "build", cohort, "--level", "transtibial", "--name", "mine")
    assert (again.returncode, "--force" in again.stderr) == (2, True)


def test_a_very_short_sample_has_no_pleat():
    (patient,) = sa.sample_model(sa.load_model("builtin", "transtibial"), scores=[-1.7, 1])
    assert (np.diff(patient.limb.skin[:, :, 2].mean(1)) > 0).all()
