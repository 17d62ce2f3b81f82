"""The transradial (below-elbow) level."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import socketassist_templates

from socketassist.plugin import (
    Array,
    Chart,
    Figure,
    Flag,
    HingeLocator,
    Layout,
    Level,
    Limb,
    Population,
    Review,
    Specimen,
    Target,
    Zone,
    ZoneMove,
    hookimpl,
    member,
)

from . import checks, descriptors, donning, elbow, grips, measures, targets
from .landmarks import LANDMARKS
from .loads import limb_load_cases, limb_tissue  # noqa: F401 (hooks)
from .rectified import mould_flags

if TYPE_CHECKING:
    from typer import Typer

    from socketassist.plugin import Addition, Build, Design, Donning, End, Frame, Setting, Specification

DATA = Path(__file__).parent / "data"


@cache
def _population() -> Population:
    return Population.load(DATA)


def _synthetic(index: int | None) -> Specimen:
    from .generator import demo, generate  # only demos and tests need the generator

    return demo() if index is None else member(generate, index)


TRANSRADIAL = Level(
    name="transradial",
    joint="elbow",
    landmarks=LANDMARKS,
    datum="olecranon",
    settling=("olecranon", "lateral_epicondyle"),
    girth_mm=(
        Figure(130, "assumed", "a small child's elbow"),
        Figure(400, "assumed", "an obese adult's elbow"),
    ),
    adult_girth_mm=Figure(260, "assumed", "a little under the girth of an adult's flexed forearm"),
    measures=measures.REFERENCES,
    measure=measures.measure,
    population=_population,
    synthetic=_synthetic,
    segment_length_mm=measures.forearm_length_mm,
    recommend=measures.recommend,
    folds=True,
    locator=HingeLocator(hinge_mm=0, front_is_inside=True, detail_weight=0.7),
    places=elbow.PLACES,
    classes=measures.classes,
    describe=descriptors.describe,
    predictors=descriptors.PREDICTORS,
)


@hookimpl
def register_levels() -> Iterable[Level]:
    return [TRANSRADIAL]


@hookimpl
def register_templates(level: str) -> Iterable[Path]:
    return socketassist_templates.of(level) if level == TRANSRADIAL.name else ()


@hookimpl
def register_revision_rules(level: str) -> Iterable[Path]:
    return [Path(__file__).with_name("revision.toml")] if level == TRANSRADIAL.name else ()


@hookimpl
def zone_shape(limb: Limb, chart: Chart, zone: Zone, move: ZoneMove) -> Iterable[Array]:
    draw = grips.SHAPES.get(zone.shape or "")
    return [draw(limb, chart, zone, move)] if draw and limb.level.name == TRANSRADIAL.name else ()


@hookimpl
def zone_targets(layout: Layout) -> Iterable[tuple[str, Target]]:
    return targets.zone_targets(layout) if layout.limb.level.name == TRANSRADIAL.name else ()


@hookimpl
def check_limb(limb: Limb) -> Iterable[Flag]:
    return [*checks.limb_flags(limb), *mould_flags(limb)] if limb.level.name == TRANSRADIAL.name else ()


@hookimpl
def check_socket(review: Review) -> Iterable[Flag]:
    return checks.socket_flags(review) if review.limb.level.name == TRANSRADIAL.name else ()


# Fitting a limb and designing its socket need none of what follows, so it is imported where it is used.


def _is_arm(design: "Design") -> bool:
    return design.limb.level.name == TRANSRADIAL.name


def _has_forearm(specification: "Specification") -> bool:
    if not _is_arm(specification.design):
        return False
    from .prosthesis.length import has_forearm

    return has_forearm(specification)


@hookimpl
def register_settings() -> Iterable["Setting"]:
    from .prosthesis.settings import SETTINGS

    return SETTINGS


@hookimpl
def usual_settings(design: "Design") -> Iterable[tuple[str, Any]]:
    from .prosthesis.settings import usual

    return usual(design) if _is_arm(design) else ()


@hookimpl
def check_donning(specification: "Specification") -> Iterator["Donning"]:
    if _is_arm(specification.design):
        from socketassist.plugin import Donning

        squeeze = donning.tightest(specification.design.review, pull_sock=specification.pull_sock)
        yield Donning(squeeze.mm, tuple(squeeze.flags))


@hookimpl
def check_fabrication(specification: "Specification") -> Iterator[Flag]:
    if _has_forearm(specification):
        from .prosthesis import assembly

        yield from assembly.flags(specification)


@hookimpl
def place_on_bench(specification: "Specification") -> Iterator["Frame"]:
    if _has_forearm(specification):
        from .prosthesis import length

        yield length.bench(specification)


@hookimpl
def shell_end(build: "Build") -> Iterator["End"]:
    if _has_forearm(build.specification):
        from .prosthesis import assembly

        yield assembly.forearm_end(build)


@hookimpl
def build_shell(build: "Build") -> Iterator["Addition"]:
    if _is_arm(build.design):
        from .prosthesis import assembly

        yield from assembly.additions(build)
        yield from assembly.elbow_range(build)


@hookimpl
def register_commands(app: "Typer") -> None:
    from .command import align

    app.command()(align)
