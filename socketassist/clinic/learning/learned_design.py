"""What is learned from a library's cases of one level: the design expected for any limb shape."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from socketassist.clinic.learning import atlas, neighbours
from socketassist.clinic.learning.cross_validation import (
    DETAIL_PENALTY,
    MIN_PATIENTS,
    Trial,
    beats,
    broad,
    run_trial,
    share_learned,
)
from socketassist.clinic.learning.landmark_warp import Warp
from socketassist.clinic.record import Entry, Shapes
from socketassist.core import registry
from socketassist.core.evidence import Figure
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value
from socketassist.statistics import ridge

USUAL_COMFORT = Figure(7.0, "assumed", "a socket with no comfort score counts as one with this score")
MIN_WEIGHT = 0.01
MAX_TESTED = 300  # cases; more wouldn't change the verdict. All of them are learned from.
MAX_SDS = 3.0  # a trend isn't followed further than this
OTHER_SAY = 0.35  # of a measure that the level has no reference for: most of those repeat the others
MAX_LIFT_MM = Figure(20.0, "assumed", "a brim further from the template's is another style")
Reader = Callable[[Entry], Shapes]


@dataclass(frozen=True)
class Span:
    """How one measure is spread over the library."""

    mean: float
    sd: float
    least: float
    most: float
    say: float  # in the regression


@dataclass(frozen=True, eq=False)
class Trend(Value):
    """A design as a linear function of a limb's measures."""

    spans: Mapping[str, Span]
    warp: Warp
    share: float  # of the way from the template
    depth: Array  # (features, rings, spokes), on top of what is kept of the template
    zones: Mapping[str, Array]  # (features,): each zone's peak, which no landmark's error has blurred
    lift: Array  # (spokes,): of the trimline, in mm


@dataclass(frozen=True, eq=False)
class Lesson(Value):
    cases: int
    patients: int
    synthetic: bool
    ranges: Mapping[str, tuple[float, float]]
    index: neighbours.Index
    trial: Trial | None  # None while the patients are too few
    trend: Trend | None  # None unless it won its trial


def learn(entries: Mapping[int, Entry], read: Reader) -> Lesson:
    """From the cases by their rows. Only a bounded number of their shapes are in memory at once."""
    cases = list(entries.values())
    people, weights, spans = people_of(cases), weights_of(cases), _spans(cases)
    features = np.array([features_of(case.measures, spans) for case in cases])
    warp, (names, zones) = Warp.of([case.landmarks for case in cases]), _zone_table(cases)
    some, trial, trend = _tested(people), None, None
    tested = features[some], weights[some], np.unique(people[some], return_inverse=True)[1]
    if people.max() + 1 >= MIN_PATIENTS.value:
        trial = run_trial(*tested, np.array([_fields(warp, cases[i], read(cases[i])) for i in some]))
    penalty = trial.penalty if trial else 1.0
    solver = np.vstack([ridge.solver(features, weights, penalty * more) for more in (1, DETAIL_PENALTY)])
    depth, outlines, lifts = np.zeros((len(solver), atlas.RINGS, atlas.SPOKES), np.float32), [], []
    for case, column in zip(cases, solver.T.astype(np.float32), strict=True):
        shapes = read(case)
        outlines.append(neighbours.outline(shapes.skin))
        lifts.append(shapes.lift)
        if trial and trial.won:
            depth += column[:, None, None] * warp.to_usual(
                shapes.depth - trial.kept * shapes.usual, case.landmarks
            )
    if trial and trial.won:
        slopes = ridge.solver(features, weights, _best_penalty(*tested, zones[some])) @ zones
        share = float(share_learned(np.minimum(np.bincount(people, weights), 1).sum()))
        peaks = dict(zip(names, slopes.T, strict=True))
        free, stiff = np.split(depth, 2)
        trend = Trend(
            spans, warp, share, stiff + broad(free - stiff), peaks, usual_lift(cases, np.array(lifts))
        )
    return Lesson(
        cases=len(cases),
        patients=int(people.max()) + 1,
        synthetic=any(case.notes.synthetic for case in cases),
        ranges=_ranges(cases) if trial else {},
        index=neighbours.Index.of(list(entries), np.array(outlines)),
        trial=trial,
        trend=trend,
    )


def _fields(warp: Warp, case: Entry, shapes: Shapes) -> list[Array]:
    areas = grid.node_areas(atlas.whole(shapes.skin)) * atlas.inside(shapes.trim)
    return [warp.to_usual(field, case.landmarks) for field in (shapes.depth, shapes.usual, areas)]


def people_of(cases: Sequence[Entry]) -> Array:
    """A number for each case's patient. A scan that one case gives a patient's id has it in all."""
    known = {case.limb_key: case.notes.patient for case in cases if case.notes.patient}
    names = [(case.notes.patient or known.get(case.limb_key, case.limb_key)).casefold() for case in cases]
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    return np.array([numbers[name] for name in names])


def weights_of(cases: Sequence[Entry]) -> Array:
    """By the square of the comfort. A patient's sockets share the weight of the most comfortable."""
    comfort = np.array([USUAL_COMFORT.value if c.notes.comfort is None else c.notes.comfort for c in cases])
    weights, people = np.maximum((comfort / USUAL_COMFORT.value) ** 2, MIN_WEIGHT), people_of(cases)
    best = np.zeros(people.max() + 1)
    np.maximum.at(best, people, weights)
    return weights * (best / np.bincount(people, weights))[people]


def features_of(measures: Mapping[str, float], spans: Mapping[str, Span]) -> Array:
    sds = [(measures.get(name, span.mean) - span.mean) / span.sd for name, span in spans.items()]
    return np.array([1, *np.clip(sds, -MAX_SDS, MAX_SDS) * [span.say for span in spans.values()]])


def columns(rows: Iterable[Mapping[str, float]]) -> dict[str, Array]:
    """Each name's value in every row; NaN where a row hasn't it."""
    table = list(rows)
    names = dict.fromkeys(name for row in table for name in row)
    return {name: np.array([row.get(name, np.nan) for row in table]) for name in names}


def usual_lift(cases: Sequence[Entry], lifts: Array) -> Array:
    """The clinic's brim above the template's, if its sockets show theirs and agree about it."""
    found = np.array([case.trimline_found for case in cases])
    people, weights = np.unique(people_of(cases)[found], return_inverse=True)[1], weights_of(cases)[found]
    own = np.bincount(people, weights)
    if len(own) < MIN_PATIENTS.value:
        return np.zeros(atlas.SPOKES)
    sums = np.zeros((len(own), atlas.SPOKES))
    np.add.at(sums, people, weights[:, None] * lifts[found])
    each, others = sums / own[:, None], (sums.sum(0) - sums) / (own.sum() - own)[:, None]
    if not beats(np.abs(each - others).mean(1), np.abs(each).mean(1), own):
        return np.zeros(atlas.SPOKES)
    mean = share_learned(np.minimum(own, 1).sum()) * sums.sum(0) / own.sum()
    return np.clip(mean, -MAX_LIFT_MM.value, MAX_LIFT_MM.value)


def styles_of(cases: Iterable[Entry]) -> list[str]:
    """The templates that the clinic's own notes name, the most used first."""
    return [name for name, _ in Counter(case.template for case in cases if case.notes.style).most_common()]


def _spans(cases: Sequence[Entry]) -> dict[str, Span]:
    found = {name: v[np.isfinite(v)] for name, v in columns(case.measures for case in cases).items()}
    main = {*registry.get_level(cases[0].level).measures, "scale"}
    return {
        name: Span(v.mean(), max(v.std(), 1e-3), v.min(), v.max(), 1.0 if name in main else OTHER_SAY)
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


def _zone_table(cases: Sequence[Entry]) -> tuple[list[str], Array]:
    found = columns(case.zones for case in cases)
    filled = [np.where(np.isnan(values), np.nanmean(values), values) for values in found.values()]
    return list(found), np.reshape(filled, (len(found), len(cases))).T


def _best_penalty(features: Array, weights: Array, people: Array, values: Array) -> float:
    def cost(penalty: float) -> float:
        return float(
            weights @ ((ridge.left_out(features, weights, people, penalty) @ values - values) ** 2).sum(1)
        )

    return min(ridge.PENALTIES, key=cost)


def _ranges(cases: Sequence[Entry]) -> dict[str, tuple[float, float]]:
    found = columns({**case.zones, **case.sizing} for case in cases)
    return {name: tuple(np.nanpercentile(values, (10, 90)).tolist()) for name, values in found.items()}
