"""The report of a model's validation."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from reportlab.platypus import Flowable, KeepTogether, Spacer

from socketassist.core.model_words import model_words
from socketassist.geometry.grid import grid_mesh
from socketassist.geometry.mesh import join
from socketassist.modelling.listing import members_in_words
from socketassist.output.pdf import figures
from socketassist.output.pdf.document import WIDTH, pdf_bytes
from socketassist.output.pdf.plots import Plot, Series, plots
from socketassist.output.pdf.tables import table
from socketassist.output.pdf.text import HEADING, SMALL, STRONG, TITLE, paragraph
from socketassist.output.pictures import colours
from socketassist.output.pictures.shading import Camera, on_white, shade
from socketassist.output.pictures.surfaces import Picture
from socketassist.population.limbmodel import LimbModel
from socketassist.population.specimen import Specimen

Data = Mapping[str, Any]
VIEW_PIXELS = (200, 330)
VIEWS = {"front": 0, "side": 90}
MAX_OUTLIERS, PLOTTED_MODES = 20, 20
WAYS = {
    "posterior": "Regularised posterior",
    "regression": "Regression on scores",
    "pseudoinverse": "Pseudoinverse",
    "mean": "The mean, ignoring the skin",
    "recreation": "Recreation, given the bones",
}
ERRORS = {
    "bones_surface_mm": "Bones, surface",
    "bones_vertex_mm": "Bones, vertex",
    "skin_vertex_mm": "Skin, vertex",
    "whole_vertex_mm": "Whole, vertex",
    "distal_thickness_mm": "Distal tissue",
}


def validation_bytes(model: LimbModel, data: Data) -> bytes:
    """The PDF of what `validate_model` returned for this model."""
    return pdf_bytes(
        "Model validation", chain(_summary(data), _plots(data), _bones(data), _modes(model, data))
    )


def _spread(values: Data) -> str:
    digits = 2 if values["q3"] < 10 else 1
    return "{} ({} to {})".format(*(f"{values[key]:.{digits}f}" for key in ("median", "q1", "q3")))


def _summary(data: Data) -> Iterator[Flowable]:
    model, outliers = data["model"], data["outliers"]
    yield paragraph(f"Validation of {model_words(model['name'])}", TITLE)
    named = " ".join(f"{one['id']}: {one['reason']}" for one in outliers[:MAX_OUTLIERS])
    more = f" And {len(outliers) - MAX_OUTLIERS} more." if len(outliers) > MAX_OUTLIERS else ""
    facts = [
        ("Population", f"{model['level'].capitalize()}: {members_in_words(model)}"),
        (
            "Compactness",
            f"{data['variance']['modes_for_95']} of its {model['modes']} modes hold 95 % of the variance",
        ),
        ("Stability", f"Leaving one limb out moves the mean by {_spread(data['leave_one_out_mean_mm'])} mm"),
        ("Generality", f"A limb that was left out is recreated to {_spread(data['generality_mm'])} mm"),
        ("Outliers", f"{named}{more} Check their scans before leaving them out." if outliers else "None"),
        *((key.capitalize(), model[key]) for key in ("citation", "licence") if model[key]),
    ]
    yield table((), facts, (0.14, 0.86), WIDTH)
    yield Spacer(0, 4)
    yield paragraph(
        "Figures are medians with their quartiles, of RMS distances between corresponding vertices. They "
        "describe this population only.",
        SMALL,
    )
    yield Spacer(0, 4)
    yield from (paragraph(caveat, STRONG) for caveat in data["caveats"])


def _curve(title: str, x_label: str, rows: Sequence[Data], key: str) -> Plot:
    x, y, low, high = ([row[name] for row in rows] for name in (key, "median", "q1", "q3"))
    return Plot(title, x_label, {"": Series(x, y, (low, high))})


def _plots(data: Data) -> Iterator[Flowable]:
    def shares(values: Sequence[float]) -> Series:
        return Series(range(1, len(values[:PLOTTED_MODES]) + 1), values[:PLOTTED_MODES])

    variance = {
        "each": shares(data["variance"]["percent"]),
        "total": shares(data["variance"]["cumulative_percent"]),
    }
    if data["model"]["bones"]:
        variance["total, skin only"] = shares(data["skin_variance"]["cumulative_percent"])
    errors = [one["recreation_mm"] for one in data["members"]]
    odd = [one["index"] for one in data["outliers"]]
    members = {"limbs": Series(range(len(errors)), errors, joined=False)}
    if odd:
        members["outliers"] = Series(odd, [errors[index] for index in odd], joined=False)
    every = [
        Plot("Variance, %", "Mode", variance),
        _curve("Compactness: error in its own limbs, mm", "Modes used", data["compactness"], "modes"),
        _curve("Generality: error in a limb left out, mm", "Modes used", data["generality"], "modes"),
        _curve("Specificity: random limb to nearest member, mm", "Modes used", data["specificity"], "modes"),
        _curve("Error in other limbs by training size, mm", "Limbs", data["training_size"], "limbs"),
        Plot(f"Error with {data['outlier_limits']['modes']} modes, left out, mm", "Limb", members),
    ]
    for first in range(0, len(every), 2):
        yield Spacer(0, 10)
        yield plots(every[first : first + 2], WIDTH)


def _bones(data: Data) -> Iterator[Flowable]:
    if not (bones := data["bones"]):
        return
    rows = [
        [WAYS[name], *(_spread(errors[key]) for key in ERRORS)] for name, errors in bones["methods"].items()
    ]
    lead = (
        "Errors in mm, for each limb left out in turn and aligned as it was for the model. A scan's pose has "
        f"to be found too, which adds to them. The best here: {WAYS[bones['best']].lower()}. The posterior "
        f"expects a vertex error of {bones['posterior_expected_vertex_mm']:.2f} mm RMS in the bones, and "
        f"makes {bones['methods']['posterior']['bones_vertex_mm']['rms']:.2f} mm."
    )
    errors = table(("Method", *ERRORS.values()), rows, (0.2, *[0.16] * 5), WIDTH)
    yield KeepTogether([paragraph("Bones from skin", HEADING), paragraph(lead), Spacer(0, 4), errors])
    tests = [
        [
            ERRORS[test["on"]],
            f"{WAYS[test['first']]} against {WAYS[test['second']].lower()}",
            f"{test['p']:.3f}" if test["p"] >= 0.001 else "< 0.001",
            f"{test['effect_size']:z.2f}",
        ]
        for test in bones["wilcoxon"]
    ]
    yield Spacer(0, 8)
    yield table(
        ("Error", "Wilcoxon signed-rank test", "p", "Effect size"), tests, (0.2, 0.48, 0.16, 0.16), WIDTH
    )
    yield paragraph("A negative effect size means that the first method errs less.", SMALL)


def _modes(model: LimbModel, data: Data) -> Iterator[Flowable]:
    shape = model.shape
    axes, mean = np.eye(len(shape.modes)), shape.instance(np.zeros(len(shape.modes)))
    ends = [
        [shape.instance(score * axes[mode["mode"] - 1]) for score in mode["extreme_scores"]]
        for mode in data["modes"]
    ]
    every = np.vstack([limb.skin.reshape(-1, 3) for limb in chain(*ends)])
    cameras = {
        name: Camera.around(every, angle, VIEW_PIXELS, mirrored=False) for name, angle in VIEWS.items()
    }
    middle = {name: _picture(mean, camera) for name, camera in cameras.items()}
    for mode, (low, high) in zip(data["modes"], ends, strict=True):
        pictures = {}
        for name, camera in cameras.items():
            pictures[f"2.5th, {name}"], pictures[f"Mean, {name}"] = _picture(low, camera), middle[name]
            pictures[f"97.5th, {name}"] = _picture(high, camera)
        words = ", from {} to {}".format(*mode["words"]) if mode["words"] else ""
        first, second = mode["leave_one_out_mm"]
        moved = (
            f"Leaving one limb out moves the 2.5th percentile by {_spread(first)} mm and the 97.5th by "
            f"{_spread(second)} mm, and either by {max(first['max'], second['max']):.1f} mm at most."
        )
        heading = paragraph(
            f"Mode {mode['mode']}: {mode['variance_percent']:.1f} % of the variance{words}", HEADING
        )
        yield KeepTogether([heading, paragraph(moved, SMALL), figures.views(pictures, {}, WIDTH)])


def _picture(limb: Specimen, camera: Camera) -> Picture:
    layers = [(shade(grid_mesh(limb.skin, open_top=True), colours.SKIN, camera), 1.0)]
    if limb.bones:
        layers.append((shade(join(limb.bones.values()), colours.BONE, camera), 0.65))
    return Picture(on_white(*layers), {})
