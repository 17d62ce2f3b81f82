"""Synthetic shapes that might be handed in as a below-knee limb, from which the fit learns to refuse."""

import numpy as np
from scipy.interpolate import PchipInterpolator

from socketassist.geometry.arrays import Array, bell, smoothstep, wrap
from socketassist.geometry.grid import spoke_angles
from socketassist.population import sculpt
from socketassist.population.decoys import SPOKES, bent, finished, solid

ANGLE = wrap(spoke_angles(SPOKES))


def decoy(rng: np.random.Generator) -> Array:
    return (_arm, _foot, solid)[rng.choice(3, p=[0.74, 0.12, 0.14])](rng)


def _arm(rng: np.random.Generator) -> Array:
    """A below-elbow limb: muscle just below the joint, a narrow point outside the bend, a carrying angle."""
    radius, length, hand = rng.uniform(28, 50), rng.uniform(30, 200), rng.choice([-1, 1])
    z = np.linspace(-length, 300, 90)
    flexion = rng.normal(4, 8) if rng.random() < 0.55 else rng.uniform(10, 105)
    spine = bent(z, flexion, rng.uniform(30, 60), hand * rng.normal(13, 6))
    heights, upper = [-220, -130, -55, 0, 45, 120, 300], rng.uniform(0, 0.4)
    profile = np.array([0.62, 0.86, 1, 0.98, 0.98 + 0.7 * upper, 1.08 + upper, 1.2 + upper])
    wide = np.array([1.04, 1.02, 1.02, 1.02, 0.95, 0.9, 0.95]) * rng.lognormal(0, 0.05)
    size, flat = (PchipInterpolator(heights, row * rng.lognormal(0, 0.035, 7))(z) for row in (profile, wide))
    radii, level = sculpt.ellipse_radii(radius * size * flat, radius * size / flat, SPOKES), z[:, None]
    point, width = wrap(ANGLE - hand * rng.normal(0, 0.25)), rng.uniform(0.25, 0.45)
    along = bell(level / np.where(level < 0, rng.uniform(10, 20), rng.uniform(10, 45)), 0, 1)
    radii += rng.uniform(2, 14) * along * bell(point, 0, width)
    radii += rng.uniform(0, 3) * (1 - smoothstep(level, -10, 10)) * bell(point, 0, 0.3)
    radii += rng.uniform(0, 6) * bell(level, 8, 15) * bell(point, -1.2 * hand, 0.35)
    radii -= rng.uniform(0, 5) * bell(level, -5, 20) * bell(point, 0.75 * hand, 0.3)
    radii += rng.uniform(0, 7) * bell(level, -45, 30) * np.cos(ANGLE - np.pi + hand * rng.uniform(0, 1))
    radii -= rng.uniform(0, 6) * bell(level, 3, 18) * bell(np.abs(ANGLE), np.pi, 0.7)
    return finished(spine, radii, rng.uniform(0.55, 1.2) * radius * size[0], rng)


def _foot(rng: np.random.Generator) -> Array:
    z = np.linspace(-rng.uniform(120, 190), 300, 70)
    spine, size = bent(z, rng.uniform(50, 100), rng.uniform(25, 50)), rng.uniform(0.75, 1.15)
    heights = [-190, -110, 0, 70, 300]
    width, depth = PchipInterpolator(heights, [(40, 12), (47, 22), (35, 48), (30, 37), (55, 58)])(z).T
    radii = sculpt.ellipse_radii(size * width, size * depth, SPOKES)
    radii += rng.uniform(10, 35) * bell(z[:, None], 0, 22) * bell(ANGLE, 0, 0.6)  # the heel
    return finished(spine, radii, 25, rng)
