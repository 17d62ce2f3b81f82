"""Synthetic shapes that might be handed in as a below-knee limb, from which the fit learns to refuse."""

import numpy as np

from socketassist.geometry.arrays import Array, bell, random_field, smoothstep, wrap
from socketassist.geometry.frames import rotation
from socketassist.geometry.grid import close_pole, spoke_angles
from socketassist.geometry.spine import Spine
from socketassist.population import sculpt

SPOKES, CAP = 40, 8
ANGLE = wrap(spoke_angles(SPOKES))


def decoy(rng: np.random.Generator) -> Array:
    return (_arm, _foot, _solid)[rng.choice(3, p=[0.62, 0.18, 0.2])](rng)


def _bent(z: Array, degrees: float, span: float) -> Spine:
    """A spine that bends towards +y at the origin."""
    turn = rotation(-np.radians(degrees) * smoothstep(z, -span, span)[:, None] * [1, 0, 0])
    centres = np.cumsum(np.gradient(z)[:, None] * turn[:, 2], axis=0)
    return Spine(centres - centres[np.abs(z).argmin()], turn[:, 2], -turn[:, 1], CAP)


def _finished(spine: Spine, radii: Array, end_mm: float, rng: np.random.Generator) -> Array:
    radii = sculpt.with_cap(radii, spine, end_mm, rng.uniform(1.8, 3))
    lumps = random_field(spine.surface(radii) * [1, 1, 0.5], 25, rng) * rng.uniform(0.5, 2.2)
    return spine.surface(radii + close_pole(lumps, sculpt.POLE_RINGS))


def _arm(rng: np.random.Generator) -> Array:
    """A below-elbow limb: widest just below the joint, with the point of the elbow outside the bend."""
    radius, length = rng.uniform(28, 50), rng.uniform(35, 215)
    z = np.linspace(-length, 300, 70)
    spine = _bent(z, min(abs(rng.normal(10, 42)), 105), rng.uniform(35, 60))
    heights = [-220, -130, -45, 0, 40, 130, 300]
    profile = np.array([0.6, 0.82, 1, 0.95, 0.95, 1.1, 1.25]) * np.exp(rng.normal(0, 0.05, 7))
    wide = np.array([1.05, 1, 1.06, 1.1, 1, 0.9, 0.95]) * np.exp(rng.normal(0, 0.06, 7))
    size, flat = radius * np.interp(z, heights, profile), np.interp(z, heights, wide)
    radii, level = sculpt.ellipse_radii(size * flat, size / flat, SPOKES), z[:, None]
    radii += rng.uniform(1, 9) * bell(level, 0, 14) * bell(ANGLE, 0, 0.35)
    radii += rng.uniform(0, 3) * (1 - smoothstep(level, -10, 10)) * bell(ANGLE, 0, 0.3)
    radii += rng.uniform(0, 6) * bell(level, 8, 13) * bell(ANGLE, rng.choice([-1.2, 1.2]), 0.3)
    radii -= rng.uniform(0, 6) * bell(level, 5, 16) * bell(np.abs(ANGLE), np.pi, 0.6)
    return _finished(spine, radii, rng.uniform(0.6, 1.2) * size[0], rng)


def _foot(rng: np.random.Generator) -> Array:
    z = np.linspace(-rng.uniform(120, 190), 300, 70)
    spine, size = _bent(z, rng.uniform(50, 100), rng.uniform(25, 50)), rng.uniform(0.75, 1.15)
    heights = [-190, -110, 0, 70, 300]
    width, depth = np.interp(z, heights, [40, 47, 35, 30, 55]), np.interp(z, heights, [12, 22, 48, 37, 58])
    radii = sculpt.ellipse_radii(size * width, size * depth, SPOKES)
    radii += rng.uniform(10, 35) * bell(z[:, None], 0, 22) * bell(ANGLE, 0, 0.6)  # the heel
    return _finished(spine, radii, 25, rng)


def _solid(rng: np.random.Generator) -> Array:
    """Anything between a ball and a box."""
    half = rng.uniform(35, 95) * np.exp(rng.normal(0, 0.2, 3)) * [1, 1, rng.uniform(1, 2.5)]
    rays = sculpt.ellipsoid(half, 60, SPOKES)
    power = rng.choice([2, 2, 4, 30])
    return rays / ((np.abs(rays / half) ** power).sum(-1, keepdims=True)) ** (1 / power)
