import numpy as np
import pytest
import trimesh

import socketassist as sa
from socketassist.core.registry import get_level
from socketassist.fitting.similar import furthest_usual_mm, is_plainly_usual
from socketassist.geometry.grid import grid_mesh
from socketassist.population.model import ShapeModel
from socketassist.population.population import read_shape_model, write_shape_model
from socketassist_transtibial import TRANSTIBIAL
from socketassist_transtibial.generator import generate
from socketassist_transtibial.measures import measure, tibia_length_mm
from tests.support.limbs import Known


@pytest.fixture(scope="module")
def sample():
    return [generate(np.random.default_rng([5, seed])) for seed in range(150)]


@pytest.mark.parametrize(
    ("key", "mean", "sd"),
    [
        ("length_mm", 156, 29),
        ("girth_tendon_mm", 383, 40),
        ("girth_tendon_mm", 338, 30),
        ("girth_75_mm", 327, 48),
        ("profile_50", 0.95, 0.06),
        ("profile_75", 0.85, 0.07),
    ],
)
def test_the_population_covers_the_clinic_scans_and_the_imaged_limbs(key, mean, sd, sample):
    low, high = np.percentile(
        [measure(limb.skin, limb.landmarks["patellar_tendon"][2])[key] for limb in sample], [2, 98]
    )
    assert low < mean - 1.5 * sd
    assert high > mean + 1.5 * sd


def test_generated_and_estimated_bones_lie_inside_the_skin(sample, limb):
    pairs = [
        (grid_mesh(one.skin), np.vstack([bone.vertices for bone in one.bones.values()])) for one in sample[:6]
    ]
    for skin, bones in [*pairs, (limb.mesh, limb.bones.vertices)]:
        assert trimesh.Trimesh(skin.vertices, skin.faces).contains(bones[::5]).all()


def test_the_pca_agrees_with_an_svd_and_gives_its_members_back(sample, tmp_path):
    model = ShapeModel.build("small", sample[:12], 50, synthetic=True)
    shapes = np.array([model.instance(scores).skin.ravel() for scores in model.member_scores])
    skin_modes = model.modes[:, : model.rings * model.spokes].reshape(11, -1)
    scaled = np.array([limb.skin.ravel() * model.size_mm / limb.size_mm for limb in sample[:12]])
    assert shapes == pytest.approx(scaled)
    assert np.linalg.svd(skin_modes, compute_uv=False) == pytest.approx(
        np.linalg.svd(scaled - scaled.mean(0), compute_uv=False)[:11] / np.sqrt(11)
    )
    write_shape_model(tmp_path / "small.npz", model, {"members": 0})
    stored = read_shape_model(tmp_path / "small.npz")
    assert stored.instance(stored.member_scores[3], stored.member_scales[3]).skin == pytest.approx(
        sample[3].skin, abs=2
    )


@pytest.mark.parametrize("index", [0, 112, 431, 777, 1199])
def test_a_remeshed_moved_member_finds_itself(index):
    """This also fails when the shipped model is out of step with the generator."""
    scan = sa.synthetic_scan("transtibial", index)
    mesh = sa.Mesh(scan.vertices, scan.faces).clustered(4.0)
    limb = Known("member", mesh.vertices, mesh.faces, {}).mirrored().posed(np.random.default_rng(index)).fit()
    assert (limb.similar[0].id, limb.similar[0].source) == (f"builtin-{index}", "synthetic")
    assert limb.similar[0].distance < 1.5


def test_the_shipped_model_is_called_synthetic():
    assert TRANSTIBIAL.population().model.synthetic


@pytest.mark.parametrize(
    ("patient", "length"),
    [
        (sa.Patient("", 175, 25, "male"), (1750 - 786.2) / 2.52),
        (sa.Patient("", 160, 70, "female"), (1600 - 615.3 + 24) / 2.90),
        (sa.Patient("", 130, 9, "male"), None),
        (sa.Patient("", 175, None, "male"), None),
    ],
)
def test_trotter_gleser_holds_for_adults_only(patient, length):
    assert tibia_length_mm(patient) == pytest.approx(length)


@pytest.mark.parametrize("level", ["transtibial", "transradial", "transfemoral"])
def test_the_quick_answer_passes_no_limb_that_is_over_the_population_s_limit(level):
    shape = get_level(level).population().model
    limit = furthest_usual_mm(shape).value
    assert is_plainly_usual(shape, limit / 4) and not is_plainly_usual(shape, limit + 0.001)
