"""Against SciPy, and against refitting without each pair."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import socketassist as sa


def pairs(seed, n):
    rng = np.random.default_rng(seed)
    x = rng.normal(200, 35, n)
    return x, 12 + 0.9 * x + rng.normal(0, 11, n)


@given(st.integers(0, 1000), st.integers(4, 60))
def test_ols_agrees_with_scipy(seed, n):
    x, y = pairs(seed, n)
    line, known = sa.ols(x, y), stats.linregress(x, y)
    found = (line.slope, line.intercept, line.slope_se, line.intercept_se, line.r2)
    assert found == pytest.approx(
        (known.slope, known.intercept, known.stderr, known.intercept_stderr, known.rvalue**2)
    )
    assert line.slope_interval() == pytest.approx(stats.t.interval(0.95, n - 2, known.slope, known.stderr))
    design, at = np.column_stack([np.ones(n), x]), np.array([1, 260.0])
    variance = np.linalg.lstsq(design, y)[1][0] / (n - 2)
    leverage, middle = at @ np.linalg.inv(design.T @ design) @ at, known.intercept + 260 * known.slope
    assert line.interval(260) == pytest.approx(
        stats.t.interval(0.95, n - 2, middle, np.sqrt(variance * (1 + leverage)))
    )
    assert line.interval(260, of_mean=True) == pytest.approx(
        stats.t.interval(0.95, n - 2, middle, np.sqrt(variance * leverage))
    )


@given(st.integers(0, 1000), st.integers(5, 30))
def test_leave_one_out_agrees_with_refitting(seed, n):
    x, y = pairs(seed, n)
    folds = [stats.linregress(np.delete(x, i), np.delete(y, i)) for i in range(n)]
    errors = y - [fold.intercept + fold.slope * at for fold, at in zip(folds, x, strict=True)]
    percent, r2 = 100 * errors / y, 1 - (errors**2).sum() / ((y - y.mean()) ** 2).sum()
    expected = (
        r2, abs(errors).mean(), np.sqrt((errors**2).mean()), percent.mean(), abs(percent).mean(),
        r2 / stats.pearsonr(x, y)[0] ** 2, (abs(percent) <= 5).mean(), (abs(percent) <= 10).mean(),
    )  # fmt: skip
    assert tuple(vars(sa.leave_one_out(x, y)).values()) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("x", "y"), [([1, 2, 3], [1, 2, 3]), ([1, 1, 1, 2], [1, 2, 3, 4]), ([1, 2, 3, np.nan], [1, 2, 3, 4])]
)
def test_too_little_to_fit_is_refused(x, y):
    with pytest.raises(sa.InputError):
        sa.leave_one_out(x, y)
