"""The unknowns of a load estimate, each as a slightly different model.

Each is changed by one standard deviation, and the model's response is found to first order, with the tangent
that it has already factorised.
"""

from functools import lru_cache

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.core.limb import Limb
from socketassist.mechanics.model import KEPT_MODELS, LimbMechanics, Variant

FLESH_SD = Figure(0.35, "assumed", "of the modulus's logarithm: people differ by a factor of two either way")
TENDON_SD = Figure(0.4, "assumed", "of the logarithm of what the tendon adds")
FRICTION_SD = Figure(0.3, "assumed", "of its logarithm: sweat, socks and liners differ")
UNCHECKED_BONES = Figure(1.5, "assumed", "bones never measured against real ones are this much less sure")
USUAL_BONE_SD_MM = 6.0  # for a limb that doesn't state its own
# The bones' error is a shift along each axis and an even change of cover. These shares make up its RMS.
SHIFT_SHARE, COVER_SHARE = 0.85, 0.5
STEP = 0.01  # of a standard deviation, for the finite differences


def variants(model: LimbMechanics, limb: Limb) -> tuple[Variant, ...]:
    """The model with each unknown in turn changed by `STEP` standard deviations."""
    sd_mm = limb.bone_estimate.sd_mm if limb.bone_estimate else USUAL_BONE_SD_MM
    return _variants(model, sd_mm * (1 if model.tissue.bones_checked else UNCHECKED_BONES.value))


@lru_cache(maxsize=KEPT_MODELS)
def _variants(model: LimbMechanics, sd_mm: float) -> tuple[Variant, ...]:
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
