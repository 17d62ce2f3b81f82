"""The transtibial (below-knee) level."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import socketassist_templates

from socketassist.plugin import (
    Addition,
    Array,
    Build,
    Design,
    Donning,
    Fabrication,
    Figure,
    Flag,
    HingeLocator,
    Layout,
    Level,
    Limb,
    Population,
    Review,
    Setting,
    Specification,
    Specimen,
    Target,
    hookimpl,
    member,
)

from . import checks, measures, shells, suspension, wedge, windows
from .anatomy import ANATOMY
from .landmarks import LANDMARKS
from .loads import limb_load_cases, limb_tissue  # noqa: F401 (hooks)
from .recommend import recommend

DATA = Path(__file__).parent / "data"


@cache
def _population() -> Population:
    return Population.load(DATA)


def _synthetic(index: int | None) -> Specimen:
    from .generator import demo, generate  # only demos and tests need the generator

    return demo() if index is None else member(generate, index)


TRANSTIBIAL = Level(
    name="transtibial",
    joint="knee",
    landmarks=LANDMARKS,
    datum="patellar_tendon",
    settling=("patellar_tendon", "fibular_head"),
    girth_mm=(
        Figure(180, "assumed", "a toddler's knee"),
        Figure(620, "assumed", "a very obese adult's knee"),
    ),
    adult_girth_mm=Figure(370, "assumed", "between the public limbs' 346 mm and the clinic scans' 383 mm"),
    measures=measures.REFERENCES,
    measure=measures.measure,
    population=_population,
    synthetic=_synthetic,
    segment_length_mm=measures.tibia_length_mm,
    recommend=recommend,
    anatomy=ANATOMY,
    locator=HingeLocator(hinge_mm=24, front_is_inside=False),
)


@hookimpl(trylast=True)  # which lists it first, as the commonest level
def register_levels() -> Iterable[Level]:
    return [TRANSTIBIAL]


@hookimpl
def register_templates(level: str) -> Iterable[Path]:
    return socketassist_templates.of(level) if level == TRANSTIBIAL.name else ()


@hookimpl
def register_suspensions(level: str) -> Iterable[Path]:
    return socketassist_templates.of(f"{level}/suspensions") if level == TRANSTIBIAL.name else ()


@hookimpl
def zone_targets(layout: Layout) -> Iterable[tuple[str, Target]]:
    return suspension.grip_targets(layout) if layout.limb.level.name == TRANSTIBIAL.name else ()


@hookimpl
def register_revision_rules(level: str) -> Iterable[Path]:
    return [Path(__file__).with_name("revision.toml")] if level == TRANSTIBIAL.name else ()


@hookimpl
def check_limb(limb: Limb) -> Iterable[Flag]:
    return checks.limb_flags(limb) if limb.level.name == TRANSTIBIAL.name else ()


@hookimpl
def check_socket(review: Review) -> Iterable[Flag]:
    return checks.socket_flags(review) if review.limb.level.name == TRANSTIBIAL.name else ()


def _is_ours(design: Design) -> bool:
    return design.limb.level.name == TRANSTIBIAL.name


@hookimpl
def register_settings() -> Iterable[Setting]:
    return shells.SETTINGS


@hookimpl
def usual_settings(design: Design, fabrication: Fabrication) -> Iterable[tuple[str, Any]]:
    return shells.usual_settings(design, fabrication) if _is_ours(design) else ()


@hookimpl
def wall_thickness(specification: Specification) -> Iterable[Array]:
    return [shells.wall_thickness(specification)] if _is_ours(specification.design) else ()


@hookimpl
def room_inside(specification: Specification) -> Iterable[Array]:
    return wedge.room_inside(specification) if _is_ours(specification.design) else ()


@hookimpl
def build_shell(build: Build) -> Iterable[Addition]:
    return [*wedge.wedge_parts(build), *windows.window_cuts(build)] if _is_ours(build.design) else ()


@hookimpl
def check_donning(specification: Specification) -> Iterable[Donning]:
    return wedge.donning(specification) if _is_ours(specification.design) else ()


@hookimpl
def check_fabrication(specification: Specification) -> Iterable[Flag]:
    return shells.flags(specification) if _is_ours(specification.design) else ()
