"""Shapes from which a level builds the things that its fit must learn to refuse."""

import numpy as np

from socketassist.geometry.arrays import Array, random_field, smoothstep
from socketassist.geometry.frames import rotation
from socketassist.geometry.grid import close_pole
from socketassist.geometry.spine import Spine
from socketassist.population import sculpt

DECOY_SPOKES, CAP = 48, 10


def bent_decoy(z: Array, degrees: float, span: float, sideways_deg: float = 0) -> Spine:
    """A spine that bends towards +y at the origin."""
    turn = rotation(smoothstep(z, -span, span)[:, None] * np.radians([-degrees, sideways_deg, 0]))
    centres = np.cumsum(np.gradient(z)[:, None] * turn[:, 2], axis=0)
    return Spine(centres - centres[np.abs(z).argmin()], turn[:, 2], -turn[:, 1], CAP)


def finished_decoy(
    spine: Spine, radii: Array, end_mm: float, rng: np.random.Generator, lumpy: float = 1
) -> Array:
    """The skin grid of a wall's radii, closed by a dome of this height and with random lumps."""
    radii = sculpt.with_cap(radii, spine, end_mm, rng.uniform(1.8, 3))
    lumps = random_field(spine.surface(radii) * [1, 1, 0.5], 25, rng) * rng.uniform(0.5, 2.2) * lumpy
    return spine.surface(radii + close_pole(lumps, sculpt.POLE_RINGS))


def solid(rng: np.random.Generator) -> Array:
    """Anything between a ball and a box."""
    half = rng.uniform(35, 95) * np.exp(rng.normal(0, 0.2, 3)) * [1, 1, rng.uniform(1, 2.5)]
    rays = sculpt.ellipsoid(half, 60, DECOY_SPOKES)
    power = rng.choice([2, 2, 4, 30])
    return rays / ((np.abs(rays / half) ** power).sum(-1, keepdims=True)) ** (1 / power)


def bottle(rng: np.random.Generator) -> Array:
    """A bottle, a vase or a can, either way up: straight, and the same all the way round."""
    length, radius = rng.uniform(130, 340), rng.uniform(32, 70)
    along = np.linspace(0, 1, 70)
    shoulder = rng.uniform(0.45, 0.9)
    size = 1 - rng.uniform(0, 0.75) * smoothstep(along, shoulder, shoulder + rng.uniform(0.05, 0.35))
    size += (
        rng.normal(0, 0.06) * np.sin(along * rng.uniform(4, 14) + rng.uniform(0, 7)) * (rng.random() < 0.6)
    )
    size = radius * (size if rng.random() < 0.5 else size[::-1])
    flat = np.exp(rng.normal(0, 0.12) * (rng.random() < 0.3))
    radii = sculpt.ellipse_radii(size * flat, size / flat, DECOY_SPOKES)
    return finished_decoy(
        bent_decoy(length * (along - 0.75), 0, 50), radii, rng.uniform(0.05, 0.3) * size[0], rng, lumpy=0
    )


def plain_tube(radius: float, rng: np.random.Generator) -> Array:
    """A nearly straight, closed tube with nothing on it to place a joint by."""
    z = np.linspace(-rng.uniform(20, 220), 320, 70)
    spine = bent_decoy(z, rng.uniform(0, 10) * (rng.random() < 0.6), rng.uniform(25, 90))
    size = radius * np.exp(
        rng.normal(0.0007, 0.0007) * z + rng.normal(0, 0.03) * np.sin(z / rng.uniform(50, 120))
    )
    flat = np.exp(rng.normal(0, 0.05))
    radii = sculpt.ellipse_radii(size * flat, size / flat, DECOY_SPOKES)
    return finished_decoy(spine, radii, rng.uniform(0.5, 1.3) * size[0], rng, lumpy=rng.choice([0, 0.2, 0.5]))
