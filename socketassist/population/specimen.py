"""One limb with its anatomy, as a generator or a shape model gives it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.mesh import Mesh


@dataclass(frozen=True, eq=False)
class Specimen(Value):
    """A right limb in millimetres: the joint at the origin, z proximal, -y anterior and -x lateral.

    All specimens of one population have the same grid and the same bone faces.
    """

    skin: Array  # (rings, spokes, 3)
    cap: int  # how many of the rings close the distal end
    bones: Mapping[str, Mesh]
    landmarks: Mapping[str, Array]
    size_mm: float  # the intact segment's length
    flexion_deg: float


Generator = Callable[[np.random.Generator], Specimen]


def member(generate: Generator, index: int) -> Specimen:
    """The synthetic limb that a generator's model calls by this number."""
    return generate(np.random.default_rng([1, index]))
