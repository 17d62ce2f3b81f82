"""What is learned from a library's cases of one level: the design expected for any limb shape.

1. Each rectification is slid over the grid until its limb's landmarks lie at the library's usual places.
2. A ridge regression predicts it from the limb's measures, with the weights of `weights_of`.
3. Landmark errors flatten the averaged peaks, so each zone's peak is regressed separately and restored.
4. With n patients, the design moves n / (n + 2) of the way from the template.

Whenever the cases change, `cross_validate` tests steps 1, 2 and 4 against the template that each case's style
names, or else the one recommended for its limb. `advice` applies the result to a limb, and makes it safe.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from socketassist.clinic import shared_grid
from socketassist.clinic.learning import neighbours
from socketassist.clinic.learning.cross_validation import (
    DETAIL_PENALTY,
    MIN_PATIENTS,
    DesignValidation,
    beats,
    broad,
    cross_validate,
    share_learned,
)
from socketassist.clinic.learning.landmark_warp import LandmarkWarp
from socketassist.clinic.learning.making import UsualMaking
from socketassist.clinic.record import CaseShapes, LibraryCase
from socketassist.core import registry
from socketassist.core.evidence import Figure
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value
from socketassist.statistics import ridge

USUAL_COMFORT = Figure(7.0, "assumed", "a socket with no comfort score counts as one with this score")
MIN_WEIGHT = 0.01  # so that a patient whose every socket scored 0 can still be left out and tested
MAX_TESTED = 300  # cases; more wouldn't change the verdict. All of them are learned from.
MAX_SDS = 3.0  # a trend isn't followed further than this
OTHER_WEIGHT = 0.35  # of a measure that the level has no reference for: most of those repeat the others
MAX_LIFT_MM = Figure(20.0, "assumed", "a brim further from the template's is another style")
Reader = Callable[[LibraryCase], CaseShapes]


@dataclass(frozen=True)
class MeasureSpread:
    """How one measure is spread over the library."""

    mean: float
    sd: float
    low: float
    high: float
    weight: float  # in the regression


@dataclass(frozen=True, eq=False)
class Trend(Value):
    """A design as a linear function of a limb's measures."""

    spans: Mapping[str, MeasureSpread]
    warp: LandmarkWarp
    share: float  # of the way from the template
    depth: Array  # (features, rings, spokes), on top of what is kept of the template
    zones: Mapping[str, Array]  # (features,): each zone's peak, which no landmark's error has blurred
    lift: Array  # (spokes,): of the trimline, in mm


@dataclass(frozen=True, eq=False)
class LearnedDesign(Value):
    """All that a proposal needs from a library's cases. `ranges` are 10th and 90th percentiles."""

    cases: int
    patients: int
    synthetic: bool
    ranges: Mapping[str, tuple[float, float]]
    index: neighbours.NeighbourIndex
    validation: DesignValidation | None  # None while the patients are too few
    trend: Trend | None  # None unless it beat the template
    making: UsualMaking | None = None  # None unless some cases say how they were made
    includes_brim: bool = True  # as some of its cases do


def learn(entries: Mapping[int, LibraryCase], read: Reader) -> LearnedDesign:
    """From the cases by their rows. Only a bounded number of their shapes are in memory at once."""
    cases = list(entries.values())
    people, weights, spans = people_of(cases), weights_of(cases), _spans(cases)
    features = np.array([features_of(case.measures, spans) for case in cases])
    warp, (names, zones) = LandmarkWarp.of([case.landmarks for case in cases]), _zone_table(cases)
    some, validation, trend = _tested(people), None, None
    tested = features[some], weights[some], np.unique(people[some], return_inverse=True)[1]
    if people.max() + 1 >= MIN_PATIENTS.value:
        validation = cross_validate(
            *tested, np.array([_fields(warp, cases[i], read(cases[i])) for i in some])
        )
    penalty = validation.penalty if validation else 1.0
    solver = np.vstack([ridge.solver(features, weights, penalty * more) for more in (1, DETAIL_PENALTY)])
    depth = np.zeros((len(solver), shared_grid.RINGS, shared_grid.SPOKES), np.float32)
    outlines = []
    lifts = []
    for case, column in zip(cases, solver.T.astype(np.float32), strict=True):
        shapes = read(case)
        outlines.append(neighbours.outline(shapes.skin))
        lifts.append(shapes.lift)
        if validation and validation.won:
            rest = shapes.depth - validation.kept * shapes.usual
            depth += column[:, None, None] * warp.to_usual(rest, case.landmarks)
    if validation and validation.won:
        slopes = ridge.solver(features, weights, _best_penalty(*tested, zones[some])) @ zones
        share = float(share_learned(np.minimum(np.bincount(people, weights), 1).sum()))
        peaks = dict(zip(names, slopes.T, strict=True))
        free, stiff = np.split(depth, 2)
        lift = usual_lift(cases, np.array(lifts))
        trend = Trend(spans, warp, share, stiff + broad(free - stiff), peaks, lift)
    return LearnedDesign(
        cases=len(cases),
        patients=int(people.max()) + 1,
        synthetic=any(case.notes.synthetic for case in cases),
        ranges=_ranges(cases) if validation else {},
        index=neighbours.NeighbourIndex.of(list(entries), np.array(outlines)),
        validation=validation,
        trend=trend,
        making=usual_making(cases),
        includes_brim=any(case.includes_brim for case in cases),
    )


def usual_making(cases: Sequence[LibraryCase]) -> UsualMaking | None:
    """From each patient's latest case that says how it was made."""
    people = people_of(cases).tolist()
    latest = {person: case.history for person, case in zip(people, cases, strict=True) if case.history}
    return UsualMaking.of(list(latest.values())) if latest else None


def _fields(warp: LandmarkWarp, case: LibraryCase, shapes: CaseShapes) -> list[Array]:
    areas = grid.node_areas(shared_grid.whole(shapes.skin)) * shared_grid.inside(shapes.trim)
    return [warp.to_usual(field, case.landmarks) for field in (shapes.depth, shapes.usual, areas)]


def people_of(cases: Sequence[LibraryCase]) -> Array:
    """A number for each case's patient. A scan that one case gives a patient's id has it in all."""
    known = {case.limb_key: case.notes.patient for case in cases if case.notes.patient}
    names = [(case.notes.patient or known.get(case.limb_key, case.limb_key)).casefold() for case in cases]
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    return np.array([numbers[name] for name in names])


def weights_of(cases: Sequence[LibraryCase]) -> Array:
    """By the square of the comfort. A patient's sockets share the weight of the most comfortable."""
    comfort = np.array([USUAL_COMFORT.value if c.notes.comfort is None else c.notes.comfort for c in cases])
    weights, people = np.maximum((comfort / USUAL_COMFORT.value) ** 2, MIN_WEIGHT), people_of(cases)
    best = np.zeros(people.max() + 1)
    np.maximum.at(best, people, weights)
    return weights * (best / np.bincount(people, weights))[people]


def features_of(measures: Mapping[str, float], spans: Mapping[str, MeasureSpread]) -> Array:
    """A limb's row in the regression: 1, then each measure in the library's SDs, times its weight."""
    sds = [(measures.get(name, span.mean) - span.mean) / span.sd for name, span in spans.items()]
    return np.array([1, *np.clip(sds, -MAX_SDS, MAX_SDS) * [span.weight for span in spans.values()]])


def columns(rows: Iterable[Mapping[str, float]]) -> dict[str, Array]:
    """Each name's value in every row; NaN where a row hasn't it."""
    table = list(rows)
    names = dict.fromkeys(name for row in table for name in row)
    return {name: np.array([row.get(name, np.nan) for row in table]) for name in names}


def usual_lift(cases: Sequence[LibraryCase], lifts: Array) -> Array:
    """The clinic's brim above the template's, if its sockets show theirs and agree about it."""
    found = np.array([case.trimline_found for case in cases])
    people, weights = np.unique(people_of(cases)[found], return_inverse=True)[1], weights_of(cases)[found]
    own = np.bincount(people, weights)
    if len(own) < MIN_PATIENTS.value:
        return np.zeros(shared_grid.SPOKES)
    sums = np.zeros((len(own), shared_grid.SPOKES))
    np.add.at(sums, people, weights[:, None] * lifts[found])
    each, others = sums / own[:, None], (sums.sum(0) - sums) / (own.sum() - own)[:, None]
    if not beats(np.abs(each - others).mean(1), np.abs(each).mean(1), own):
        return np.zeros(shared_grid.SPOKES)
    mean = share_learned(np.minimum(own, 1).sum()) * sums.sum(0) / own.sum()
    return np.clip(mean, -MAX_LIFT_MM.value, MAX_LIFT_MM.value)


def styles_of(cases: Iterable[LibraryCase]) -> list[str]:
    """The templates that the clinic's own notes name, the most used first."""
    return [name for name, _ in Counter(case.template for case in cases if case.notes.style).most_common()]


def _spans(cases: Sequence[LibraryCase]) -> dict[str, MeasureSpread]:
    found = {name: v[np.isfinite(v)] for name, v in columns(case.measures for case in cases).items()}
    main = {*registry.get_level(cases[0].level).measures, "scale"}
    return {
        name: MeasureSpread(
            v.mean(), max(v.std(), 1e-3), v.min(), v.max(), 1.0 if name in main else OTHER_WEIGHT
        )
        for name, v in found.items()
    }


def _tested(people: Array) -> Array:
    """Cases at random, the same each time, and every patient's first before anyone's second."""
    order, seen = np.random.default_rng(0).permutation(len(people)), Counter[int]()
    turns = []
    for person in people[order].tolist():
        turns.append(seen[person])
        seen[person] += 1
    return np.sort(order[np.argsort(turns, kind="stable")[:MAX_TESTED]])


def _zone_table(cases: Sequence[LibraryCase]) -> tuple[list[str], Array]:
    found = columns(case.zones for case in cases)
    filled = [np.where(np.isnan(values), np.nanmean(values), values) for values in found.values()]
    return list(found), np.reshape(filled, (len(found), len(cases))).T


def _best_penalty(features: Array, weights: Array, people: Array, values: Array) -> float:
    def cost(penalty: float) -> float:
        errors = ridge.left_out(features, weights, people, penalty) @ values - values
        return float(weights @ (errors**2).sum(1))

    return min(ridge.PENALTIES, key=cost)


def _ranges(cases: Sequence[LibraryCase]) -> dict[str, tuple[float, float]]:
    found = columns({**case.zones, **case.sizing} for case in cases)
    return {name: tuple(np.nanpercentile(values, (10, 90)).tolist()) for name, values in found.items()}
