"""The named parameters that a generator draws its limbs from."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from socketassist.core.evidence import Basis


@dataclass(frozen=True)
class Parameter:
    """A normal distribution, cut off at `low` and `high`."""

    mean: float
    sd: float
    low: float
    high: float
    basis: Basis
    source: str

    def draw(self, rng: np.random.Generator) -> float:
        """One value, drawn again until it lies within the limits."""
        while not self.low <= (value := rng.normal(self.mean, self.sd)) <= self.high:
            pass
        return value


def draw_parameters(
    parameters: Mapping[str, Parameter], rng: np.random.Generator, fixed: dict[str, float]
) -> dict[str, float]:
    """A value for every parameter. Fixing some leaves the others as this seed gives them."""
    if unknown := fixed.keys() - parameters.keys():
        raise TypeError(f"unknown parameters: {sorted(unknown)}")
    return {name: parameter.draw(rng) for name, parameter in parameters.items()} | fixed
