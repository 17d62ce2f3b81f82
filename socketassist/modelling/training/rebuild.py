"""Rebuilding the files of a built-in population from its generator alone. Every step is seeded."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from socketassist.core.level import Level
from socketassist.fitting.pose.refinement import DETAIL_SAY
from socketassist.geometry.arrays import Array
from socketassist.modelling.training import examples, learn
from socketassist.modelling.training.scanner import Habits, Rng
from socketassist.population.model import ShapeModel
from socketassist.population.population import read_shape_model, save_arrays, write_shape_model
from socketassist.population.specimen import Generator, along_limb, member

MEMBERS, MODES = 1200, 110
MODEL_TOP_MM = 125.0  # above the joint; no socket reaches higher
LIMBS_PER_JOB = 200
PARTS = ("model", "search", "refine")


def build_model(generate: Generator) -> ShapeModel:
    members = [member(generate, index) for index in range(MEMBERS)]
    heights = np.mean([along_limb(limb.skin) for limb in members], axis=0)
    members = [replace(limb, skin=limb.skin[heights < MODEL_TOP_MM]) for limb in members]
    return ShapeModel.build("builtin", members, MODES, synthetic=True)


def main(
    level: Level, generate: Generator, decoy: Callable[[Rng], Array], habits: Habits, folder: Path
) -> None:
    parser = argparse.ArgumentParser(description=f"Rebuild the synthetic {level.name} population.")
    parser.add_argument("--only", choices=PARTS, action="append")
    parts = parser.parse_args().only or PARTS
    folder.mkdir(exist_ok=True)
    if "model" in parts:
        write_shape_model(folder / "model.npz", build_model(generate))
    model = read_shape_model(folder / "model.npz")
    names = tuple(spec.name for spec in level.landmarks if spec.near_joint)
    usual = model.mean[[model.landmark_index(name) for name in names]]
    course = examples.Curriculum(generate, decoy, habits, model.size_mm, level.landmarks, usual)
    for part, make, limbs, recipes in (
        ("search", examples.tubes, habits.limbs[0], [learn.SEARCH]),
        ("refine", examples.windows, habits.limbs[1], [learn.OUTLINE, learn.DETAIL]),
    ):
        if part in parts:
            seeds = range(limbs // LIMBS_PER_JOB)
            jobs = Parallel(n_jobs=-1)(delayed(make)(course, seed, LIMBS_PER_JOB) for seed in seeds)
            data = [np.concatenate(column) for column in zip(*jobs, strict=True)]
            del jobs
            weights: dict[str, Array] = {DETAIL_SAY: np.array(habits.detail_say)} if part == "refine" else {}
            for recipe in recipes:
                weights |= learn.train(recipe, data, print)
            save_arrays(folder / f"{part}.npz", weights)
