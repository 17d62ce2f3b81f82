"""Intact limbs lofted from four outlines: a source of shape that shares nothing with a level's generator."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from socketassist.geometry.arrays import bell, smoothstep, wrap
from socketassist.geometry.grid import spoke_angles
from socketassist.modelling.training.intact import RING_HEIGHTS, SPOKES, IntactLimb
from socketassist.modelling.training.scanner import Rng


@dataclass(frozen=True)
class Prominence:
    """A bump, or a hollow if it is negative. Any limb shows from none of it to all of it."""

    height_mm: float  # above the hinge
    angle_deg: float  # from the front, towards the lateral side
    radius_mm: float
    most_mm: float


@dataclass(frozen=True)
class Silhouettes:
    """A level's usual outlines. Their spread is wide on purpose, so that no network can lean on them."""

    segment_mm: float  # from the hinge to the next joint down
    # Height above the hinge, and how far the skin reaches to the front, the back, laterally and medially.
    outlines: tuple[tuple[float, float, float, float, float], ...]
    prominences: tuple[Prominence, ...]
    lateral_lean_deg: tuple[float, float]  # of the upper segment: its mean and its SD
    twist_deg: float  # the SD of the distal segment's twist along its length

    def draw(self, rng: Rng) -> IntactLimb:
        """A random adult's limb, straight."""
        table, z = np.array(self.outlines, float), RING_HEIGHTS * self.segment_mm
        knots, reach = table[:, 0], table[:, 1:]
        knots = knots * np.where(knots < 0, *rng.lognormal(0, 0.13, 2))
        at_hinge = reach[np.abs(knots).argmin()]
        muscle = np.where(knots < 0, rng.normal(0.8, 0.35), rng.normal(0.9, 0.35))[:, None]
        reach = at_hinge * (reach / at_hinge) ** muscle * rng.lognormal(0, rng.uniform(0, 0.045), reach.shape)
        reach = PchipInterpolator(knots, reach)(np.clip(z, knots[0], knots[-1]))
        reach = gaussian_filter1d(reach, rng.uniform(0.5, 3.5), axis=0, mode="nearest")
        front, back, lateral, medial = (reach * rng.lognormal(0, 0.13) * rng.lognormal(0, 0.04, 4)).T[
            ..., None
        ]

        angle, power = spoke_angles(SPOKES), rng.uniform(1.8, 2.5)
        twisted = angle + np.radians(rng.normal(0, self.twist_deg)) * np.minimum(RING_HEIGHTS, 0)[:, None]
        across, along = np.abs(np.sin(twisted)) / (lateral + medial), np.abs(np.cos(twisted)) / (front + back)
        radii = (across**power + along**power) ** (-1 / power) / 2
        for lobes in (3, 4):  # muscles, whose pattern drifts along the limb
            radii *= 1 + rng.normal(0, 0.05 / lobes) * np.cos(
                lobes * angle + rng.normal(0, 3) + z[:, None] * rng.normal(0, 0.008)
            )
        bony = max(rng.uniform(-0.4, 1.2), 0)
        for bump in self.prominences:
            around = wrap(angle - np.radians(bump.angle_deg + rng.normal(0, 7))) * radii
            distance = np.hypot(around, z[:, None] - bump.height_mm - rng.normal(0, 4))
            radii += (
                bony
                * rng.uniform(0.3, 1)
                * bump.most_mm
                * bell(distance, 0, bump.radius_mm * rng.lognormal(0, 0.2))
            )

        lean = np.radians(rng.normal(*self.lateral_lean_deg)) * z * smoothstep(z, -30, 50)
        x = (medial - lateral) / 2 - lean[:, None] - radii * np.sin(angle)
        y = (back - front) / 2 - radii * np.cos(angle)
        size = rng.lognormal(0, 0.08)
        return IntactLimb(size * np.stack([x, y, z[:, None] + 0 * x], -1), size * z, size * self.segment_mm)
