"""Limbs as other statistical shape models give them: sums of several limbs, their skin slid along the bones.

Registration by closest points stretches a limb's skin evenly, whatever its bones do. Shapes drawn from
such a model are smooth, and their joint's relief is drawn down on long limbs and up on short ones. Without
examples of that, the networks follow the relief and misplace the joint by 10 to 15 mm on them.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from socketassist.core.level import LandmarkSpec
from socketassist.geometry.arrays import Array
from socketassist.geometry.grid import grid_mesh
from socketassist.modelling.training.scanner import Rng
from socketassist.population.specimen import Specimen


def blend(limbs: Sequence[Specimen], specs: Sequence[LandmarkSpec], rng: Rng) -> Specimen:
    """A random weighted sum of limbs that share a grid, stretched evenly along its length."""
    noise = rng.normal(0, rng.uniform(0.05, 0.55), len(limbs))
    weights = 1 / len(limbs) + noise - noise.mean()
    size = rng.choice([limb.size_mm for limb in limbs])

    def mixed(parts: list[Array], weights: Array) -> Array:
        return size * np.tensordot(weights / [limb.size_mm for limb in limbs], parts, 1)

    skin = mixed([limb.skin for limb in limbs], weights)
    # The length comes from the stretch alone, so first take out what the weights did to it.
    below = np.minimum(skin[..., 2] + 25, 0)
    usual = np.minimum(
        mixed([limb.skin[..., 2] for limb in limbs], np.full(len(limbs), 1 / len(limbs))) + 25, 0
    )
    skin[..., 2] += usual - below
    pivot, stretch = rng.normal(85, 18), np.clip(rng.normal(1, 0.21), 0.65, 1.55)
    skin[..., 2] += (stretch - 1) * np.minimum(skin[..., 2] - pivot, 0)

    surface, landmarks = grid_mesh(skin), {}
    for spec in specs:
        at = landmarks[spec.name] = mixed([limb.landmarks[spec.name] for limb in limbs], weights)
        if spec.near_joint and len(crossings := surface.crossings(at, outwards := np.array(spec.outwards))):
            landmarks[spec.name] = at + crossings[np.abs(crossings).argmin()] * outwards
    flexion = float(weights @ [limb.flexion_deg for limb in limbs])
    return replace(limbs[0], skin=skin, landmarks=landmarks, size_mm=float(size), flexion_deg=flexion)
