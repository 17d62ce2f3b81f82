"""A level, a template and a check, added through the hooks alone. A teaching example: not for patients."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from socketassist.plugin import (
    Array,
    Figure,
    Flag,
    LandmarkSpec,
    Level,
    Measure,
    Population,
    Recommendation,
    Review,
    hookimpl,
    locate_by_marks,
    member,
    over_limit,
    section,
    volume_below,
)

from .generator import generate

GUESS = "a round figure for this example"
MAX_TENSION_PERCENT = Figure(7, "assumed", GUESS)


def measure(skin: Array, datum_z: float) -> dict[str, float]:
    return {
        "length_mm": datum_z - float(skin[..., 2].min()),
        "volume_ml": volume_below(skin, datum_z) / 1000,
        "girth_mm": section(skin, datum_z).girth,
    }


THIGH = Level(
    name="thigh",
    joint="hip",
    landmarks=(
        LandmarkSpec("ischium", outwards=(0.6, 0.8, 0), near_joint=True),
        LandmarkSpec("trochanter", outwards=(-1, 0, 0), near_joint=True),
        LandmarkSpec("distal_end", outwards=None, near_joint=False),
    ),
    datum="ischium",
    settling=("ischium", "trochanter"),
    girth_mm=(Figure(350, "assumed", GUESS), Figure(800, "assumed", GUESS)),
    measures={"length_mm": Measure("Length from the ischium", "mm", 230, 40, "assumed", GUESS)},
    measure=measure,
    population=cache(lambda: Population.untrained(generate)),
    synthetic=lambda index: member(generate, 1000 if index is None else index),
    segment_length_mm=lambda patient: None,
    recommend=lambda limb: Recommendation("plug", {"plug": 1.0}, ("It is this level's only template.",)),
    locator=locate_by_marks,  # a thigh's scan ends below the hip, so there is no joint to look for
)


@hookimpl
def register_levels() -> Iterable[Level]:
    return [THIGH]


@hookimpl
def register_templates(level: str) -> Iterable[Path]:
    return [Path(__file__).with_name("plug.toml")] if level == THIGH.name else []


@hookimpl
def check_socket(review: Review) -> Iterable[Flag]:
    if review.limb.level.name != THIGH.name:  # every plugin is asked about every socket
        return []
    tension = -review.sizing["volume"]
    message, advice = f"The socket is {tension:.0f} % smaller than the thigh.", "Give it more room."
    return over_limit(tension, MAX_TENSION_PERCENT, "too_tight", "warning", "volume", message, advice)
