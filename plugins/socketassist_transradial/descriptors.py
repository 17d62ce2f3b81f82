"""The paper's 15 descriptors, and its regressions of each socket descriptor on the limb's."""

from socketassist.core.level import Predictor
from socketassist.geometry.arrays import Array
from socketassist.geometry.sections import area_below, section, volume_below
from socketassist.population.regression import Regression

PAPER = "Toward predictive prosthetic socket modeling"
PAIRS = 14
_SOURCE = f"{PAPER}, Tables 2 and 3; the cohort's mean and SD are derived from Table 2"
_KINDS = {
    "volume": ("Volume", "mm³"),
    "surface_area": ("Surface area", "mm²"),
    "length": ("Length", "mm"),
    "ml_length": ("M-L length", "mm"),
    "ap_length": ("A-P length", "mm"),
    "circumference": ("Circumference", "mm"),
    "area": ("Area", "mm²"),
}
# Table 2: intercept, slope, their standard errors, R2 and RMSE. Then the limbs' mean and SD (derived).
# Table 3: predicted R2 and MAPE.
_TABLES = {
    "volume": ((21787.2, 0.89, 22916.9, 0.04, 0.97, 29056.0), (516_000, 211_000), (0.97, 6.2)),
    "surface_area": ((643.8, 0.91, 1560.9, 0.06, 0.96, 1467.5), (27_300, 8_000), (0.95, 5.4)),
    "length": ((24.7, 0.89, 8.5, 0.06, 0.94, 8.1), (127, 38), (0.92, 5.8)),
    "ml_length_25": ((5.7, 0.81, 4.6, 0.07, 0.92, 2.8), (66, 12), (0.88, 4.6)),
    "ml_length_50": ((-1.8, 1.00, 5.9, 0.08, 0.92, 3.4), (72, 13), (0.90, 4.2)),
    "ml_length_75": ((10.3, 0.81, 9.3, 0.13, 0.77, 5.1), (71, 12), (0.70, 7.3)),
    "ap_length_25": ((5.0, 0.85, 8.9, 0.14, 0.77, 4.9), (65, 11), (0.67, 8.4)),
    "ap_length_50": ((3.7, 0.93, 8.0, 0.11, 0.86, 4.5), (73, 12), (0.83, 6.1)),
    "ap_length_75": ((24.9, 0.61, 11.2, 0.14, 0.60, 6.9), (77, 15), (0.48, 8.9)),
    "circumference_25": ((16.3, 0.84, 19.9, 0.10, 0.86, 11.5), (204, 36), (0.79, 6.0)),
    "circumference_50": ((-7.5, 1.02, 12.5, 0.05, 0.97, 7.0), (224, 38), (0.96, 2.5)),
    "circumference_75": ((42.9, 0.83, 27.7, 0.12, 0.81, 16.1), (233, 41), (0.74, 7.0)),
    "area_25": ((209.0, 0.79, 308.5, 0.09, 0.87, 322.0), (3290, 1080), (0.79, 11.4)),
    "area_50": ((-74.1, 0.97, 241.1, 0.05, 0.96, 252.5), (4170, 1370), (0.95, 5.4)),
    "area_75": ((630.0, 0.78, 483.9, 0.10, 0.83, 527.7), (4450, 1530), (0.77, 13.6)),
}


def _predictor(name: str) -> Predictor:
    (line, cohort, quality), kind = _TABLES[name], name.rstrip("_0257")
    label, unit = _KINDS[kind]
    label += f" at {name[-2:]} %" if kind != name else ""
    return Predictor(label, unit, Regression(*line, PAIRS, *cohort), *quality, "published", _SOURCE)


PREDICTORS = {name: _predictor(name) for name in _TABLES}


def describe(points: Array, top: float) -> dict[str, float]:
    """Of a limb or a socket below the plane at `top`, sliced at shares of its own length from its tip."""
    tip = float(points[..., 2].min())
    found = {
        "volume": volume_below(points, top),
        "surface_area": area_below(points, top),
        "length": top - tip,
    }
    for percent in (25, 50, 75):
        cut = section(points, tip + percent / 100 * (top - tip))
        values = {
            "ml_length": cut.width,
            "ap_length": cut.depth,
            "circumference": cut.girth,
            "area": cut.area,
        }
        found |= {f"{name}_{percent}": value for name, value in values.items()}
    return found
