"""The transradial (below-elbow) level."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import socketassist_templates

from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag
from socketassist.core.level import Level
from socketassist.core.limb import Limb
from socketassist.core.registry import hookimpl
from socketassist.design.depths import Target
from socketassist.population.population import Population
from socketassist.population.specimen import Specimen, member
from socketassist.socket.layout import Layout
from socketassist.socket.measurement import Review

from . import checks, descriptors, elbow, measures, targets
from .landmarks import LANDMARKS

if TYPE_CHECKING:
    from typer import Typer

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
def zone_targets(layout: Layout) -> Iterable[tuple[str, Target]]:
    return targets.zone_targets(layout) if layout.limb.level.name == TRANSRADIAL.name else ()


@hookimpl
def check_limb(limb: Limb) -> Iterable[Flag]:
    return checks.limb_flags(limb) if limb.level.name == TRANSRADIAL.name else ()


@hookimpl
def check_socket(review: Review) -> Iterable[Flag]:
    return checks.socket_flags(review) if review.limb.level.name == TRANSRADIAL.name else ()


@hookimpl
def register_commands(app: "Typer") -> None:
    from .command import align

    app.command()(align)
