"""The band solver against NumPy's dense one, on matrices that force it to swap rows."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from socketassist.mechanics.banded import Band


def banded(nodes, apart, rng):
    """A band whose nodes are coupled up to this far apart, and its random blocks."""
    pairs = np.array([(i, j) for i in range(nodes) for j in range(nodes) if abs(i - j) <= apart]).T
    return Band(pairs, np.ones((nodes, 3), bool)), rng.normal(size=(pairs.shape[1], 3, 3))


def dense(band, blocks):
    matrix = np.zeros((len(band.free), 3, len(band.free), 3))
    matrix[band.pairs[0], :, band.pairs[1]] = blocks
    return matrix.reshape(band.free.size, -1)


@given(st.integers(2, 30), st.integers(1, 6), st.sampled_from([0, 1, 10]), st.integers(0, 999))
def test_it_solves_whatever_rows_it_has_to_swap(nodes, apart, diagonal, seed):
    rng = np.random.default_rng(seed)
    band, blocks = banded(nodes, apart, rng)
    own = band.pairs[0] == band.pairs[1]
    blocks[own] = blocks[own] * (1 - np.eye(3)) + diagonal * np.eye(3)
    matrix, sides = dense(band, blocks), rng.normal(size=(3 * nodes, 2))
    found = band.factorise(blocks, symmetric=False)(sides)
    assert matrix @ found == pytest.approx(sides, abs=1e-3 * np.abs(found).max())


def test_a_singular_matrix_has_no_finite_solution():
    band, blocks = banded(5, 1, np.random.default_rng(0))
    blocks[band.pairs[1] == 2, :, 0] = 0
    assert not np.isfinite(band.factorise(blocks, symmetric=False)(np.ones((15, 1)))).any()
