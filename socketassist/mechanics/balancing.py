"""`balance`: depths that take load off the bones, by sequential linear programming on the load model."""

from dataclasses import replace

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.core.progress import Progress, silent
from socketassist.design.proposal import Design
from socketassist.geometry.arrays import Array
from socketassist.mechanics.estimate import chosen_case, tissue_of
from socketassist.mechanics.model import Loaded, LoadError, Variant, model_for
from socketassist.mechanics.readout import Readout, regions
from socketassist.mechanics.wall import SocketWall

MAX_CHANGE_MM = Figure(3.0, "assumed", "a little more than two prosthetists differ by, on an adult")
SINK_SLACK_MM = Figure(0.2, "assumed", "less than a thin sock's effect")
SOFT_PEAK_RISE = Figure(0.1, "assumed", "the socket's highest peak off the bones may rise by this share")
MIN_GAIN = 0.02  # of the objective, for a round to be kept
# The bone that is worst in the patient may not be the estimate's, so the other bones count too.
OTHER_BONES_WEIGHT = 1.0
COST_OF_MM = 0.004  # as a share of the worst peak, so that a zone that does little is left alone
ROUND_SHARES = (0.5, 0.5, 0.25)  # of the greatest change: how far each round trusts the slopes
PROBE_MM, PROBE_SHARE = (
    1.0,
    0.01,
)  # each zone's wall is made this much deeper, and followed this far towards it
GRIP_ABOVE_MM = 12.0  # a carve further above the datum holds the socket on
PEAK_STRIDE = 7  # of the chart's nodes, which are far closer than the mesh's


def balance(
    design: Design,
    weight_kg: float | None = None,
    load_case: str | None = None,
    *,
    progress: Progress = silent,
) -> Design:
    """The design with zone depths that lower the estimated peaks on bone, without letting the limb sink.

    The result is `design.adjust(...)` of some zones, so it is undone like any edit, or `design` itself if no
    change helps. Depths stay within their usual ranges, and no new warning is raised. No relief over bone
    gets shallower, no grip above the joint gets looser, and a depth outside its range is left as it was set.
    The arguments and errors are those of `estimate_load`.
    """
    case = chosen_case(design.limb, weight_kg, load_case)[1]
    model = model_for(design.review, tissue_of(design.limb))
    loaded, limits = model.loaded(design.review, case), _limits(design)
    progress("Trying each zone", 0.2)
    slopes = {
        name: SocketWall.of(design.adjust(**{name: design.target_mm(name) - PROBE_MM}).review).table
        for name in limits
    }
    slopes = {name: (loaded.wall.table - table) / PROBE_MM for name, table in slopes.items()}
    goal = _Goal(design, loaded)
    best, cost = design, goal.cost(loaded)
    for index, share in enumerate(ROUND_SHARES if limits and goal.bones else ()):
        progress("Balancing the load", 0.4 + 0.6 * index / len(ROUND_SHARES))
        now = np.array([best.target_mm(name) for name in limits])
        reach = share * MAX_CHANGE_MM.value * min(design.limb.size, 1)
        bounds = np.clip(np.array(list(limits.values())) - now[:, None], -reach, reach)
        depths = now + goal.best_step(loaded, list(slopes.values()), bounds)
        trial = design.adjust(
            **{
                name: float(np.clip(round(mm, 1), *limits[name]))
                for name, mm in zip(limits, depths, strict=True)
                if abs(mm - design.target_mm(name)) >= 0.1
            }
        )
        if _warnings(trial) - _warnings(design):
            continue
        try:
            outcome = model.loaded(trial.review, case)
        except LoadError:
            continue
        if goal.allows(outcome) and (lower := goal.cost(outcome)) < (1 - MIN_GAIN) * cost:
            best, cost, loaded = trial, lower, outcome
    return best


def _warnings(design: Design) -> set[tuple[str, str, str]]:
    return {
        (flag.code, flag.subject, flag.severity) for flag in design.review.flags if flag.severity != "info"
    }


def _limits(design: Design) -> dict[str, tuple[float, float]]:
    """The depths that each zone may be given, for those that may change."""
    layout, size, limits = design.review.layout, min(design.limb.size, 1), {}
    for name in regions(design.review):
        zone, now = layout.template.zones[name], design.target_mm(name)
        if not zone.usual_mm[0] <= now <= zone.usual_mm[1]:
            continue
        reach = MAX_CHANGE_MM.value * size
        low, high = max(zone.usual_mm[0], now - reach), min(zone.usual_mm[1], now + reach)
        if (
            zone.over_bone or design.plan.targets[name].flag
        ):  # a flagged target was made shallower for a reason
            high = now
        elif layout.skin.heights.ravel()[layout.cores[name]].mean() > layout.datum_z + GRIP_ABOVE_MM * size:
            low = now
        low, high = (_without_warning(design, name, end) for end in (low, high))
        if low < high:
            limits[name] = low, high
    return limits


def _without_warning(design: Design, name: str, depth_mm: float) -> float:
    """This depth, or one part of the way to it, that raises no new warning by itself."""
    now = design.target_mm(name)
    for share in (1, 0.5) if depth_mm != now else ():
        if not _warnings(design.adjust(**{name: (depth := now + share * (depth_mm - now))})) - _warnings(
            design
        ):
            return depth
    return now


class _Goal:
    """Low peaks on the bones, with no more sinking than at first, and little more pressure elsewhere."""

    def __init__(self, design: Design, start: Loaded) -> None:
        self.review, zones = design.review, design.template.zones
        self.bones = [zone for name, zone in regions(self.review).items() if zones[name].over_bone]
        pressure, sink = self._read(start)
        self.worst_kpa, self.max_sink_mm = max(self._peaks(pressure), default=0.0), sink + SINK_SLACK_MM.value
        self.max_kpa = (1 + SOFT_PEAK_RISE.value) * pressure.max()

    def _read(self, loaded: Loaded) -> tuple[Array, float]:
        readout = Readout.of(self.review, loaded)
        return loaded.model.mesh.on_chart(readout.pressure_kpa(readout.outcome)), readout.sink_mm(readout.outcome)

    def _peaks(self, pressure: Array) -> list[float]:
        return [float(zone.in_middle(pressure).max()) for zone in self.bones]

    def cost(self, loaded: Loaded) -> float:
        peaks = self._peaks(self._read(loaded)[0]) or [0.0]
        return max(peaks) + OTHER_BONES_WEIGHT * float(np.mean(peaks))

    def allows(self, loaded: Loaded) -> bool:
        pressure, sink = self._read(loaded)
        return sink <= self.max_sink_mm and max(self._peaks(pressure)) < self.worst_kpa

    def best_step(self, loaded: Loaded, wall_slopes: list[Array], bounds: Array) -> Array:
        """(zones,): the change of depths, within (zones, 2) bounds, that is best to first order."""
        from scipy.optimize import linprog

        readout, wall = Readout.of(self.review, loaded), loaded.wall
        walls = [replace(wall, table=wall.table + PROBE_SHARE * slope) for slope in wall_slopes]
        outcomes = [readout.outcome, *loaded.responses([Variant(wall=other) for other in walls])]
        columns = np.stack([readout.pressure_kpa(outcome) for outcome in outcomes], axis=-1)
        sinks = np.array([[readout.sink_mm(outcome) for outcome in outcomes]])
        on_chart, count = loaded.model.mesh.on_chart(columns), len(self.bones)
        # The unknowns: how much deeper each zone gets, how much shallower, each bone's peak, and the worst.
        peaks, unknowns = np.eye(count, count + 1), 2 * len(bounds) + count + 1

        def at_most(values: Array, limit: float, peak: Array | float = 0.0) -> Array:
            slopes = (values[:, 1:] - values[:, :1]) / PROBE_SHARE
            rest = np.broadcast_to(-peak, (len(values), count + 1))
            return np.hstack(
                [slopes, -slopes, rest, np.maximum(limit, values[:, :1] * (limit > 0)) - values[:, :1]]
            )

        below_worst = np.zeros((count, unknowns + 1))
        below_worst[:, -count - 2 : -1] = peaks - np.eye(count + 1)[-1]
        rows = np.vstack(
            [
                *(
                    at_most(zone.in_middle(on_chart)[::PEAK_STRIDE], 0, peak)
                    for zone, peak in zip(self.bones, peaks, strict=True)
                ),
                at_most(columns[columns[:, 0] > self.max_kpa / 3], self.max_kpa),
                at_most(sinks - self.max_sink_mm + SINK_SLACK_MM.value + 1, 1),
                below_worst,
            ]
        )
        costs = [COST_OF_MM * self.worst_kpa] * (2 * len(bounds)) + [OTHER_BONES_WEIGHT / count] * count + [1]
        upper = [*bounds[:, 1], *-bounds[:, 0], *[None] * (count + 1)]
        found = linprog(costs, rows[:, :-1], rows[:, -1], bounds=[(0, most) for most in upper])
        deeper, shallower = found.x[: 2 * len(bounds)].reshape(2, -1) if found.success else 0 * bounds.T
        return deeper - shallower
