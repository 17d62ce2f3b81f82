from dataclasses import replace

import numpy as np
import pypdfium2
import pytest

import socketassist as sa
from socketassist.fitting.matching import predicted_scores
from socketassist.modelling.bones import wilcoxon
from socketassist.modelling.build import model_of
from socketassist.population.model import points_of
from socketassist.population.prediction import INDEPENDENT_NODES, METHODS, BonePredictor
from tests.support import cohorts

LEVEL = sa.levels()["transtibial"]


@pytest.fixture(scope="module")
def planted():
    return cohorts.planted(24)


@pytest.fixture(scope="module")
def model(planted):
    return model_of("planted", LEVEL, planted[0], synthetic=True)


@pytest.fixture(scope="module")
def result(model):
    return sa.validate_model(model)


def test_planted_modes_are_found_with_their_variances(planted, model, result):
    variances = np.array([9, 5, 2.5]) ** 2
    assert result["variance"]["percent"][:3] == pytest.approx(100 * variances / variances.sum(), abs=0.3)
    found = model.shape.modes[:3] / np.sqrt(model.shape.variances[:3])[:, None, None]
    cosines = np.einsum("api,bpi,p->ab", found, planted[1], model.shape.weights)
    assert np.abs(cosines) == pytest.approx(np.eye(3), abs=0.03)
    assert [mode["words"] for mode in result["modes"][:2]] == [["shorter", "longer"], ["slimmer", "bulkier"]]
    assert result["outliers"] == []
    assert result["compactness"][3]["max"] < 0.4 < result["compactness"][2]["median"]
    assert result["training_size"][-1]["median"] < 0.4 < result["training_size"][0]["median"]


@pytest.mark.parametrize(("lump_mm", "swelling_mm"), [(15, 0), (0, 40)])
def test_a_planted_outlier_is_found_beside_the_modes(lump_mm, swelling_mm, tmp_path):
    limbs = cohorts.planted(24, odd=(0, swelling_mm, 0))[0]
    skin = limbs[7].skin
    lump = np.exp(-((skin - skin[20, 24]) ** 2).sum(-1, keepdims=True) / 35**2) * [0, lump_mm, 0]
    limbs[7] = replace(limbs[7], skin=skin + lump)
    result = sa.write_validation(model_of("odd", LEVEL, limbs, synthetic=True), tmp_path)
    assert [one["id"] for one in result["outliers"]] == ["odd-7"]
    assert sum(result["variance"]["percent"][:3]) > 97
    text = " ".join(
        page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(tmp_path / "validation.pdf")
    )
    assert all(words in text for words in ("odd-7", "synthetic", "Wilcoxon", "Mode 3", "97.5th, side"))


def test_leave_one_out_agrees_with_refitting_the_vertices(planted, model, result):
    shapes = np.array(
        [(points_of(limb) * np.sqrt(model.shape.weights)[:, None]).ravel() for limb in planted[0]]
    )

    def fitted(rows):
        centred = rows - rows.mean(0)
        axes = np.linalg.svd(centred, full_matrices=False)[2][: len(rows) - 1]
        ends = rows.mean(0) + np.percentile(centred @ axes[0], [2.5, 97.5])[:, None] * axes[0]
        return rows.mean(0), axes, ends

    centre, _, ends = fitted(shapes)
    means, recreations, extremes = [], [], []
    for index, shape in enumerate(shapes):
        mean, axes, own = fitted(np.delete(shapes, index, axis=0))
        means.append(np.linalg.norm(mean - centre))
        recreations.append(np.linalg.norm(shape - mean - axes @ (shape - mean) @ axes))
        extremes.append(np.linalg.norm(own[:, None] - ends, axis=2).min(0).max())
    assert result["leave_one_out_mean_mm"]["median"] == pytest.approx(np.median(means), abs=1e-3)
    assert result["generality_mm"]["median"] == pytest.approx(np.median(recreations), abs=1e-3)
    assert max(end["max"] for end in result["modes"][0]["leave_one_out_mm"]) == pytest.approx(
        max(extremes), abs=1e-3
    )


@pytest.mark.parametrize("method", METHODS)
def test_each_method_finds_bones_that_follow_the_skin(method, planted, model, result):
    errors = {name: one["bones_vertex_mm"]["median"] for name, one in result["bones"]["methods"].items()}
    assert errors[method] < 0.5 < 3 < errors["mean"]
    shape, nodes = model.shape, model.shape.coarse_nodes.ravel()
    new = shape.mean + np.tensordot([12, -6, 2], planted[1], 1)
    scores = predicted_scores(replace(model, method=method), nodes, new[nodes])
    assert points_of(shape.instance(scores))[shape.bone_points] == pytest.approx(
        new[shape.bone_points], abs=0.5
    )


def test_the_posterior_is_the_conditional_gaussian():
    rng = np.random.default_rng(3)
    members, skin = rng.normal(size=(40, 9)) @ rng.normal(size=(9, 9)), rng.normal(size=5)
    members -= members.mean(0)
    covariance, predictor = np.cov(members.T), BonePredictor(members, members[:, :5])
    gain = covariance[:, :5] @ np.linalg.inv(covariance[:5, :5] + 8**2 / INDEPENDENT_NODES * np.eye(5))
    assert predictor.predict("posterior", skin, 8) == pytest.approx(gain @ skin)
    left = np.trace((covariance - gain @ covariance[:5])[5:, 5:])
    assert predictor.expected_errors(np.eye(9)[:, 5:], np.array([8.0])) == pytest.approx([np.sqrt(left)])


def test_ten_differences_of_one_sign_have_the_exact_wilcoxon_probability():
    assert wilcoxon(np.zeros(10), np.arange(1.0, 11)) == pytest.approx({"p": 2 / 2**10, "effect_size": -1})
    assert wilcoxon(np.ones(5), np.ones(5))["p"] == 1


def test_a_lump_is_found_among_limbs_that_differ_in_many_ways():
    limbs = cohorts.planted(30, sds_mm=(20, 3.2, 3), noise_mm=0.3)[0]
    rng, skin = np.random.default_rng(0), limbs[0].skin
    waves = [np.sin(skin[..., 2:] / length) * [1, 0, 0] for length in (17, 23, 31, 43, 59)]
    limbs = [replace(limb, skin=limb.skin + np.tensordot(rng.normal(0, 2.5, 5), waves, 1)) for limb in limbs]
    lump = np.exp(-((skin - skin[20, 24]) ** 2).sum(-1, keepdims=True) / 35**2) * [0, 15, 0]
    limbs[7] = replace(limbs[7], skin=limbs[7].skin + lump)
    (found,) = sa.validate_model(model_of("odd", LEVEL, limbs, synthetic=True))["outliers"]
    assert (found["id"], "anything" in found["reason"]) == ("odd-7", True)


def test_a_member_s_scores_have_the_signs_of_the_model_s_own_modes(small_model):
    scores = np.array([member["scores"] for member in sa.validate_model(small_model)["members"]])
    assert ((scores * small_model.shape.member_scores[:, : scores.shape[1]]).mean(0) > 0).all()
