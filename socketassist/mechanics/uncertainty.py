"""How far the figures may be off, because the bones are estimated and the tissue is assumed.

Each unknown is changed by one standard deviation, and the model's response is found to first order, with the
tangent that it has already factorised. The unknowns are taken as independent. Two designs on one limb share
them, so most of their effect cancels in a comparison.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.core.limb import Limb
from socketassist.geometry.arrays import Array, Value
from socketassist.mechanics.model import KEPT_MODELS, LimbModel, Variant

FLESH_SD = Figure(0.35, "assumed", "of the modulus's logarithm: people differ by a factor of two either way")
TENDON_SD = Figure(0.4, "assumed", "of the logarithm of what the tendon adds")
FRICTION_SD = Figure(0.3, "assumed", "of its logarithm: sweat, socks and liners differ")
UNCHECKED_BONES = Figure(1.5, "assumed", "bones never measured against real ones are this much less sure")
USUAL_BONE_SD_MM = 6.0  # for a limb that doesn't state its own
# The bones' error is a shift along each axis and an even change of cover. These shares make up its RMS.
SHIFT_SHARE, COVER_SHARE = 0.85, 0.5
# Bones also differ in shape, which those four miss. This adds a share of each pressure, and some for a gap.
LOCAL_SD = Figure(0.15, "assumed", "what the shape of the bones adds, as a share of the pressure")
GAP_SD_KPA = Figure(4.0, "assumed", "skin that only just misses the socket may touch it")
SDS = 1.645  # a range is meant to hold nine cases in ten
STEP = 0.01  # of a standard deviation, for the finite differences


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


def variants(model: LimbModel, limb: Limb) -> tuple[Variant, ...]:
    """The model with each unknown in turn changed by `STEP` standard deviations."""
    sd_mm = limb.bone_estimate.sd_mm if limb.bone_estimate else USUAL_BONE_SD_MM
    return _variants(model, sd_mm * (1 if model.tissue.bones_checked else UNCHECKED_BONES.value))


@lru_cache(maxsize=KEPT_MODELS)
def _variants(model: LimbModel, sd_mm: float) -> tuple[Variant, ...]:
    depth = model.mesh.depth_mm
    # Thin cover can't be off by more than it is thick, so there its error is about half of it.
    error = STEP * sd_mm * depth / np.hypot(depth, 2 * sd_mm)
    covers = [*(SHIFT_SHARE * error * model.mesh.inwards.T), COVER_SHARE * error]
    return (
        *(Variant(model.solid_with(cover)) for cover in covers),
        Variant(model.solid_with(flesh=1 + STEP * FLESH_SD.value)),
        Variant(model.solid_with(tendon=1 + STEP * TENDON_SD.value)),
        Variant(friction_factor=1 + STEP * FRICTION_SD.value),
    )
