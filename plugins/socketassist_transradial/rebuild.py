"""Rebuild this plugin's data files: `python -m socketassist_transradial.rebuild`."""

import numpy as np

from socketassist import levels
from socketassist.geometry.arrays import Array
from socketassist.modelling.training.rebuild import main
from socketassist.modelling.training.scanner import Habits
from socketassist.population.decoys import solid

from . import DATA, TRANSRADIAL
from .generator import generate

HABITS = Habits(
    pivot=(0, -8, 0),
    most_bend_deg=-100,
    sharp=True,
    child_share=0.04,
    plain_share=0.07,
    detail_say=0.7,
    limbs=(18_000, 24_000),
)


def decoy(rng: np.random.Generator) -> Array:
    """A solid, or a synthetic below-knee limb."""
    if rng.random() < 0.25:
        return solid(rng) * rng.uniform(0.5, 1)
    return levels()["transtibial"].synthetic(int(rng.integers(10**6))).skin * rng.uniform(0.78, 1.02)


if __name__ == "__main__":
    main(TRANSRADIAL, generate, decoy, HABITS, DATA)
