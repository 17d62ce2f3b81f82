"""Where a limb stands in a model's population: its percentiles in plain words, and whether it is outside."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from socketassist.core.flags import Flag, decimals_apart, over_limit
from socketassist.core.level import Level, spoken
from socketassist.core.limb import Limb, ModeScore
from socketassist.core.model_words import model_words
from socketassist.fitting.similar import furthest_usual_mm, is_plainly_usual
from socketassist.geometry.arrays import TINY, Array
from socketassist.population.anatomy import PLAIN_TRAITS
from socketassist.population.limbmodel import LimbModel
from socketassist.population.model import ShapeModel

MAIN_MODES = 3  # these are always given; later ones only where words describe them
JUDGED_MODES = 10
CLEAR_CORRELATION = 0.45  # of a mode with a measure, for the measure's words to describe it
CLOSE_CORRELATION = 0.75  # for the mode's percentile to stand for the measure's
PALPATE = "The estimated bones and the similar limbs say less about it. Palpate the bones."
FLEXION = ("straighter", "more flexed")
MIN_CHANGE, MIN_FLEXION_DEG = 0.01, 2.0  # a smaller change in a measure, for one SD, isn't worth a word


class Words(NamedTuple):
    low: str
    high: str
    correlation: float  # of the mode with the measure that the words are about


def mode_words(level: Level, shape: ShapeModel) -> tuple[Words | None, ...]:
    """For each of the first modes, the words for its low and its high end, if any measure follows it."""
    traits = level.anatomy.traits if level.anatomy else PLAIN_TRAITS
    return _mode_words(shape, level.measure, level.datum, tuple(traits.items()))


@lru_cache(maxsize=4)
def _mode_words(
    shape: ShapeModel,
    measure: Callable[[Array, float], dict[str, float]],
    datum: str,
    traits: tuple[tuple[str, tuple[str, str]], ...],
) -> tuple[Words | None, ...]:
    def measured(points: Array) -> Array:
        skin = points[shape.coarse_nodes]
        measures = measure(skin, points[shape.landmark_index(datum), 2])
        return np.array([measures[key] for key, _ in traits])

    usual, modes = measured(shape.mean), shape.modes[:JUDGED_MODES]
    changes = np.array([measured(shape.mean + mode) - usual for mode in modes])
    changes = np.column_stack([changes, shape.flexion_deg[1 : len(modes) + 1]])
    notable = np.abs(changes) > np.append(MIN_CHANGE * np.abs(usual), MIN_FLEXION_DEG)
    pairs = [*(pair for _, pair in traits), FLEXION]

    correlations = notable * changes / (np.linalg.norm(changes, axis=0) + TINY)
    # Each measure names only the mode that it follows best, so that no two percentiles contradict each other.
    words: list[Words | None] = [None] * len(modes)
    while np.abs(correlations).max() > CLEAR_CORRELATION:
        mode, trait = divmod(int(np.abs(correlations).argmax()), len(pairs))
        correlation = float(correlations[mode, trait])
        low, high = pairs[trait][:: 1 if correlation > 0 else -1]
        words[mode] = Words(low, high, abs(correlation))
        correlations[mode], correlations[:, trait] = 0, 0
    return tuple(words)


def mode_scores(level: Level, model: LimbModel, scores: Array) -> tuple[ModeScore, ...]:
    shape = model.shape

    def scored(mode: int, words: Words | None) -> ModeScore:
        members = shape.member_scores[:, mode]
        percentile = 100 * (float((members < scores[mode]).sum()) + 0.5) / (len(members) + 1)
        variance = float(100 * shape.variances[mode] / shape.variances.sum())
        return ModeScore(mode + 1, variance, float(scores[mode]), percentile, _in_words(percentile, words))

    named = enumerate(mode_words(level, shape))
    return tuple(scored(mode, words) for mode, words in named if words or mode < MAIN_MODES)


def _in_words(percentile: float, words: Words | None) -> str:
    rank = min(max(round(percentile), 1), 99)
    if words is None:
        return f"Percentile {rank} on a mode that no one measure describes"
    if words.correlation < CLOSE_CORRELATION:
        return f"Percentile {rank} on a mode that runs, in part, from {words.low} to {words.high}"
    word, share = (words.high, rank) if rank >= 50 else (words.low, 100 - rank)
    return f"{word.capitalize()} than {share} % of the model's limbs"


def population_flags(limb: Limb, model: LimbModel) -> Iterator[Flag]:
    """One flag if the limb is outside the model's population, and one for what the model leaves out."""
    yield from islice(chain(_bone_outside(limb, model), _shape_outside(limb, model)), 1)
    if model.exclusions:
        message = (
            f"The model '{model.name}' has no limb with {model.exclusions}, and a scan doesn't show these."
        )
        advice = "Check the surgical notes. If one applies, don't rely on the estimated bones."
        yield Flag("model_exclusions", "info", "limb", message, advice, f"published: {model.citation}")


def _shape_outside(limb: Limb, model: LimbModel) -> Iterator[Flag]:
    if is_plainly_usual(model.shape, distance := limb.similar[0].distance):
        return
    limit = furthest_usual_mm(model.shape)
    decimals = decimals_apart(distance, limit.value, 1)
    message = (
        f"The limb is unlike any in {model_words(model.name)}: the nearest differs by "
        f"{distance:.{decimals}f} mm, where up to {limit.value:.{decimals}f} mm is usual."
    )
    yield from over_limit(distance, limit, "outside_population", "warning", "limb", message, PALPATE)


def _bone_outside(limb: Limb, model: LimbModel) -> Iterator[Flag]:
    anatomy = limb.level.anatomy
    if not (model.remaining and anatomy and anatomy.main_bone in limb.local_bones):
        return
    intact_mm = limb.scale * limb.level.population().model.size_mm
    share = float(np.ptp(limb.local_bones[anatomy.main_bone].vertices[:, 2])) / intact_mm
    least, most = model.remaining
    if not least.value <= share <= most.value:
        decimals = max(decimals_apart(100 * share, 100 * limit.value, 0) for limit in (least, most))
        message = (
            f"An estimated {share:.{decimals}%} of the {spoken(anatomy.main_bone)} remains, where the limbs "
            f"of {model_words(model.name)} have {least.value:.{decimals}%} to {most.value:.{decimals}%}."
        )
        source, span = (least if share < least.value else most).citation, (least.value, most.value)
        yield Flag("outside_population", "warning", anatomy.main_bone, message, PALPATE, source, share, span)
