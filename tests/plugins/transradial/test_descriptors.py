import numpy as np
import pytest
from scipy.special import ellipe

import socketassist as sa
from socketassist_transradial.descriptors import ERRORS, PREDICTORS, describe
from tests.support import arms

# Table 2: a, SE(a), b, SE(b), the interval of b, R2 and RMSE.
TABLE_2 = {
    "volume": (21787.2, 22916.9, 0.89, 0.04, 0.80, 0.98, 0.97, 29056.0),
    "surface_area": (643.8, 1560.9, 0.91, 0.06, 0.79, 1.03, 0.96, 1467.5),
    "length": (24.7, 8.5, 0.89, 0.06, 0.75, 1.03, 0.94, 8.1),
    "ml_length_25": (5.7, 4.6, 0.81, 0.07, 0.66, 0.96, 0.92, 2.8),
    "ml_length_50": (-1.8, 5.9, 1.00, 0.08, 0.82, 1.17, 0.92, 3.4),
    "ml_length_75": (10.3, 9.3, 0.81, 0.13, 0.53, 1.09, 0.77, 5.1),
    "area_25": (209.0, 308.5, 0.79, 0.09, 0.59, 0.98, 0.87, 322.0),
    "area_50": (-74.1, 241.1, 0.97, 0.05, 0.85, 1.09, 0.96, 252.5),
    "area_75": (630.0, 483.9, 0.78, 0.10, 0.56, 1.01, 0.83, 527.7),
    "circumference_25": (16.3, 19.9, 0.84, 0.10, 0.63, 1.05, 0.86, 11.5),
    "circumference_50": (-7.5, 12.5, 1.02, 0.05, 0.90, 1.14, 0.97, 7.0),
    "circumference_75": (42.9, 27.7, 0.83, 0.12, 0.57, 1.08, 0.81, 16.1),
    "ap_length_25": (5.0, 8.9, 0.85, 0.14, 0.55, 1.14, 0.77, 4.9),
    "ap_length_50": (3.7, 8.0, 0.93, 0.11, 0.69, 1.16, 0.86, 4.5),
    "ap_length_75": (24.9, 11.2, 0.61, 0.14, 0.30, 0.92, 0.60, 6.9),
}


@pytest.mark.parametrize("name", TABLE_2)
def test_table_2(name):
    (a, a_se, b, b_se, low, high, r2, rmse), line = TABLE_2[name], PREDICTORS[name].line
    assert (line.intercept, line.intercept_se, line.slope, line.slope_se, line.r2, line.rmse) == (
        a,
        a_se,
        b,
        b_se,
        r2,
        rmse,
    )
    assert line.slope_interval() == pytest.approx((low, high), abs=0.02)
    # The derived mean and SD give back the printed R2 and the intercept's error.
    explained = (b * line.x_sd) ** 2 * 13 / 14
    assert explained / (explained + rmse**2) == pytest.approx(r2, abs=0.025)
    assert line.error(0, of_mean=True) == pytest.approx(a_se, rel=0.05)


def surface(z, half_width, half_depth):
    angle = np.arange(152) * 2 * np.pi / 152
    x, y = -half_width[:, None] * np.sin(angle), -half_depth[:, None] * np.cos(angle)
    return np.stack([x, y, z[:, None] + 0 * x], axis=-1)


def test_a_cone():
    z = np.linspace(0.01, 170, 200)
    found = describe(surface(z, z / 3, z / 3), 120)
    expected = {"volume": np.pi * 40**2 * 40, "surface_area": np.pi * 40 * np.hypot(40, 120), "length": 120}
    for percent, radius in ((25, 10), (50, 20), (75, 30)):
        sizes = {
            "ml_length": 2 * radius,
            "ap_length": 2 * radius,
            "circumference": 2 * np.pi * radius,
            "area": np.pi * radius**2,
        }
        expected |= {f"{name}_{percent}": value for name, value in sizes.items()}
    assert found == pytest.approx(expected, rel=0.005)


def test_half_an_ellipsoid():
    polar = np.linspace(0.002, 2.2, 200)
    found = describe(surface(-110 * np.cos(polar), 42 * np.sin(polar), 33 * np.sin(polar)), 0)
    assert found["volume"] == pytest.approx(2 / 3 * np.pi * 110 * 42 * 33, rel=0.005)
    for percent in (25, 50, 75):
        a, b = np.array([42, 33]) * np.sqrt(1 - (1 - percent / 100) ** 2)
        expected = (2 * a, 2 * b, 4 * a * ellipe(1 - (b / a) ** 2), np.pi * a * b)
        assert [
            found[f"{name}_{percent}"] for name in ("ml_length", "ap_length", "circumference", "area")
        ] == pytest.approx(expected, rel=0.005)


def test_the_population_has_the_cohort_s_means():
    level = sa.levels()["transradial"]
    members = [arm for arm in map(level.synthetic, range(400)) if arm.flexion_deg < 35]
    rows = [describe(arm.skin, 0.125 * arm.size_mm) for arm in members]
    for name, predictor in PREDICTORS.items():
        values = [row[name] for row in rows]
        assert abs(predictor.line.sds(np.mean(values))) < 0.6, name
        assert 0.7 < np.std(values) / predictor.line.x_sd < 1.45, name


def test_small_rotations_move_the_slices_slopes_a_little():
    fitted = [
        arms.typical(residual_fraction=share, bulk=bulk, age_years=age).fit()
        for share, bulk, age in ((0.3, 0.9, 8), (0.4, 1.1, 30), (0.6, 0.8, 30), (0.5, 1, 12), (0.45, 1.2, 40))
    ]
    found = sa.sensitivity([sa.propose_socket(limb, "three_quarter").review for limb in fitted])
    assert found.keys() == PREDICTORS.keys()
    assert all(0 < found[f"area_{percent}"].slope_change[0] < 0.05 for percent in (25, 50, 75))


def test_table_3_s_intervals_hold_their_own_estimates():
    assert ERRORS.keys() == PREDICTORS.keys()
    assert ERRORS["volume"].mape_interval == (2.5, 9.8) and ERRORS["length"].mae_interval == (5.4, 10.9)
    for name, errors in ERRORS.items():  # each is symmetric, to the paper's rounding
        assert np.mean(errors.mape_interval) == pytest.approx(PREDICTORS[name].mape_percent, abs=0.11)
        assert np.mean(errors.mpe_interval) == pytest.approx(errors.mpe_percent, abs=0.11)
        assert np.mean(errors.mae_interval) == pytest.approx(errors.mae, abs=0.11)
