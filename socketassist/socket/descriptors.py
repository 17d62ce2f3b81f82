"""A level's descriptors of a limb and its socket, against the regressions between them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.core.level import Level
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, smoothstep
from socketassist.geometry.frames import rotation
from socketassist.population.regression import ols

_RANGE = "a small cohort spans about two SDs either side of its mean"
COHORT_SDS = Figure(2.0, "assumed", _RANGE)
FADED_SDS = Figure(3.5, "assumed", "this far out, a regression has no part in the sizing")
TILTS_DEG = (-6, -4, -2, 2, 4, 6)  # published: the transradial paper's sensitivity analysis


@dataclass(frozen=True)
class Descriptor:
    """One measure of a limb and of its socket, and what the level's regression expects of the socket."""

    limb: float
    socket: float
    expected: float
    interval: tuple[float, float]  # 95 % prediction
    extrapolated: bool


@dataclass(frozen=True)
class Sensitivity:
    """The mean and SD, over the rotations, of how far a regression's slope and R2 move."""

    slope_change: tuple[float, float]
    r2_change: tuple[float, float]


def described(level: Level, limb: Array, socket: Array, top: float) -> Iterator[tuple[str, Descriptor]]:
    """Each descriptor that has a regression, of two (rings, spokes, 3) grids below the height `top`."""
    own, measured = level.describe(limb, top), level.describe(socket, top)
    for name, predictor in level.predictors.items():
        line, x = predictor.line, own[name]
        yield (
            name,
            Descriptor(
                x, measured[name], line.predict(x), line.interval(x), abs(line.sds(x)) > COHORT_SDS.value
            ),
        )


def regression_weight(level: Level, limb: Mapping[str, float]) -> float:
    """1 for a limb like the regressions' cohort, fading to 0 for one far outside it."""
    furthest = max((abs(p.line.sds(limb[name])) for name, p in level.predictors.items()), default=np.inf)
    return 1 - float(smoothstep(furthest, COHORT_SDS.value, FADED_SDS.value))


def tilted(level: Level, limb: Array, top: float) -> list[dict[str, float]]:
    """The descriptors after each of 18 small rotations about the centroid of the limb below `top`."""
    centre = np.average(
        limb.reshape(-1, 3), axis=0, weights=(grid.node_areas(limb) * (limb[..., 2] < top)).ravel()
    )
    turns = (rotation(np.radians(degrees) * axis) for axis, degrees in product(np.eye(3), TILTS_DEG))
    return [level.describe((limb - centre) @ turn + centre, top) for turn in turns]


def slope_sensitivity(limbs: Sequence[float], sockets: Sequence[float], tilts: Array) -> Sensitivity:
    """From one descriptor of each pair, and the (pairs, rotations) values of the rotated limbs."""
    line, lines = ols(limbs, sockets), [ols(column, sockets) for column in tilts.T]
    slope, r2 = np.abs([(other.slope - line.slope, other.r2 - line.r2) for other in lines]).T
    return Sensitivity(*((float(change.mean()), float(change.std(ddof=1))) for change in (slope, r2)))
