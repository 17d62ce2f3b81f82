"""How far the figures may be off, because the bones are estimated and the tissue is assumed.

The unknowns are taken as independent. Two designs on one limb share them, so most of their effect cancels in
a comparison.
"""

from dataclasses import dataclass

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.geometry.arrays import Array, Value

# Bones also differ in shape, which no shift shows. This adds a share of each pressure, and some for a gap.
LOCAL_SD = Figure(0.15, "assumed", "what the shape of the bones adds, as a share of the pressure")
GAP_SD_KPA = Figure(4.0, "assumed", "skin that only just misses the socket may touch it")
SDS = 1.645  # a range is meant to hold nine cases in ten


@dataclass(frozen=True, eq=False)
class Uncertain(Value):
    """A figure, or a map of them, and how one standard deviation of each unknown shifts it."""

    value: Array  # (...)
    shifts: Array  # (..., unknowns)

    @property
    def sd(self) -> Array:
        return np.sqrt(np.square(self.shifts).sum(-1))

    def range(self) -> tuple[Array, Array]:
        """For a figure of either sign."""
        return self.value - SDS * self.sd, self.value + SDS * self.sd

    def pressure_range(self) -> tuple[Array, Array]:
        """For a pressure. The low end divides by the factor that the high end multiplies by."""
        high = self.value + SDS * np.sqrt(
            self.sd**2 + (LOCAL_SD.value * self.value) ** 2 + GAP_SD_KPA.value**2
        )
        return np.maximum(self.value**2 / high - GAP_SD_KPA.value, 0), high
