import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from socketassist.statistics.k_means import k_means
from socketassist.statistics.pca import Pca
from socketassist.statistics.point_to_plane import cauchy, geman_mcclure, point_to_plane_step


@given(st.integers(0, 1000), st.integers(2, 12), st.integers(1, 12))
def test_a_pca_is_the_singular_value_decomposition(seed, members, coordinates):
    values = np.random.default_rng(seed).normal(size=(members, coordinates))
    pca = Pca.of(centred := values - values.mean(0))
    singular = np.linalg.svd(centred, compute_uv=False)[: min(members - 1, coordinates)]
    assert pca.variances == pytest.approx(singular**2 / (members - 1))
    assert pca.scores * np.sqrt(pca.variances) @ pca.axes == pytest.approx(centred)


def test_k_means_finds_small_clusters_beside_a_large_one():
    planted = 20 * np.eye(4)
    points = np.repeat(planted, (400, 20, 20, 20), 0) + np.random.default_rng(0).normal(size=(460, 4))
    centres = k_means(points, 4, starts=2)
    assert centres[centres.argmax(1).argsort()] == pytest.approx(planted, abs=0.7)


@pytest.mark.parametrize(("weight", "error"), [(cauchy, 0.02), (geman_mcclure, 0.001)])
def test_outliers_hardly_move_a_step(weight, error):
    gaps = np.append(np.full(80, 0.5), np.full(20, 30))
    step = point_to_plane_step(np.ones((100, 1)), gaps, 1.0, weight, 1.0, np.zeros(1), 0.0)
    assert step.change == pytest.approx([0.5], abs=error)


def test_a_step_without_outliers_is_the_gaussian_posterior():
    # Three measurements of 4 and a prior of 0, all of variance 1, give a mean of 3 and a variance of 1/4.
    step = point_to_plane_step(np.ones((3, 1)), np.full(3, 3.0), 1.0, cauchy, np.inf, np.ones(1))
    assert (1 + step.change[0], step.covariance(np.eye(1))[0, 0]) == pytest.approx((3, 0.25))
