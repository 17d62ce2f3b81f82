"""Comparing the ways of finding bones from skin, on members that each fold has not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from socketassist.core.level import Level
from socketassist.geometry.arrays import Array, Value, norm, rms
from socketassist.geometry.closest import Proximity, surface_distance
from socketassist.geometry.mesh import join
from socketassist.modelling.folds import NOISES_MM, Fold, Members, spread
from socketassist.population.coordinates import Coordinates
from socketassist.population.prediction import METHODS, Method

MAX_SURFACES, SURFACE_SAMPLES = 60, 400  # surface distances are slow, so a large cohort is sampled


@dataclass(frozen=True, eq=False)
class FoldPredictions(Value):
    """One fold's answers, in the members' coordinates."""

    plain: Mapping[str, Array]
    posteriors: Array  # (noises, coordinates)
    expected_mm: Array  # (noises,): each posterior's own estimate of its vertex error in the bones

    @classmethod
    def of(cls, fold: Fold, to_bones: Array) -> "FoldPredictions":
        """By every method. `to_bones` is from `bone_map`."""
        axes = fold.rest.whole_pca.axes
        plain = {
            "regression": fold.predict("regression"),
            "pseudoinverse": fold.predict("pseudoinverse"),
            "mean": fold.mean,
            "recreation": fold.mean + axes @ fold.whole @ axes,
        }
        posteriors = np.array([fold.predict("posterior", noise) for noise in NOISES_MM])
        return cls(plain, posteriors, fold.rest.expected_errors(to_bones, np.array(NOISES_MM)))


def bone_map(members: Members) -> Array:
    """From the members' coordinates to those of their bones alone."""
    bones = Coordinates.of(members.shape, members.shape.bone_points)
    return members.coordinates.to_scores @ bones.from_scores


@dataclass(frozen=True, eq=False)
class MethodComparison(Value):
    """Each method's prediction of every member, made with that member left out."""

    members: Members
    scores: Mapping[str, Array]  # for each method and each yardstick, (members, modes)
    noise_mm: float
    expected_mm: Array  # (members,)

    @classmethod
    def of(cls, members: Members, predictions: Sequence[FoldPredictions]) -> "MethodComparison":
        """From each member's fold, in order."""
        posteriors, each = np.array([guess.posteriors for guess in predictions]), np.arange(len(members))
        errors = norm((posteriors - members.whole[:, None]) @ bone_map(members))
        # Each member gets the allowance that suits the others best, so that it can't choose its own result.
        chosen = (errors.sum(0) - errors).argmin(1)
        answers = {"posterior": posteriors[each, chosen]}
        answers |= {
            name: np.array([guess.plain[name] for guess in predictions]) for name in predictions[0].plain
        }
        scores = {name: answer @ members.coordinates.to_scores for name, answer in answers.items()}
        # The posterior knows only its modes. What lies outside them shows in how the others are recreated.
        outside = norm((answers["recreation"] - members.whole) @ bone_map(members)) ** 2
        within = np.array([guess.expected_mm for guess in predictions])[each, chosen] ** 2
        expected = np.sqrt(within + (outside.sum() - outside) / (len(each) - 1)) * members.shape.member_scales
        return cls(members, scores, NOISES_MM[errors.sum(0).argmin()], expected)

    def vertex_errors(self, points: slice) -> dict[str, Array]:
        """For each method, every member's RMS error at these points, in mm."""
        shape = self.members.shape
        matrix = Coordinates.of(shape, points).from_scores
        return {
            name: shape.member_scales * norm((scores - shape.member_scores) @ matrix)
            for name, scores in self.scores.items()
        }

    def best(self) -> Method:
        """The method whose bones are nearest on average."""
        errors = self.vertex_errors(self.members.shape.bone_points)
        return min(METHODS, key=lambda method: errors[method].mean())

    def surface_errors(self, name: str) -> Array:
        """One method's RMS distances between bone surfaces, in mm, for a sample of the members."""
        shape = self.members.shape

        def bones(scores: Array, index: int) -> Proximity:
            return Proximity(join(shape.instance(scores[index], shape.member_scales[index]).bones.values()))

        some = np.unique(np.linspace(0, len(self.members) - 1, MAX_SURFACES).astype(int))
        pairs = ((bones(self.scores[name], index), bones(shape.member_scores, index)) for index in some)
        return np.array([surface_distance(*pair, SURFACE_SAMPLES) for pair in pairs])

    def thickness_errors(self, level: Level) -> dict[str, Array]:
        """In the height from the skin's lowest point to the main bone's."""
        shape = self.members.shape
        bone = shape.parts.get(level.anatomy.main_bone if level.anatomy else "", shape.bone_points)

        def thickness(scores: Array) -> Array:
            heights = shape.mean[:, 2] + scores @ shape.modes[..., 2]
            return shape.member_scales * (heights[:, bone].min(1) - heights[:, shape.parts["skin"]].min(1))

        true = thickness(shape.member_scores)
        return {name: np.abs(thickness(scores) - true) for name, scores in self.scores.items()}

    def summary(self, level: Level) -> dict[str, Any]:
        """The `bones` part of a validation."""
        shape = self.members.shape
        errors = {
            "bones_surface_mm": {name: self.surface_errors(name) for name in self.scores},
            "bones_vertex_mm": self.vertex_errors(shape.bone_points),
            "skin_vertex_mm": self.vertex_errors(shape.parts["skin"]),
            "whole_vertex_mm": self.vertex_errors(shape.surface_points),
            "distal_thickness_mm": self.thickness_errors(level),
        }
        return {
            "best": self.best(),
            "posterior_noise_mm": self.noise_mm,
            "posterior_expected_vertex_mm": rms(self.expected_mm),
            "methods": {
                name: {
                    key: spread(values[name]) | {"rms": rms(values[name])} for key, values in errors.items()
                }
                for name in self.scores
            },
            "wilcoxon": [
                {"on": key, "first": a, "second": b, **wilcoxon(errors[key][a], errors[key][b])}
                for key in ("bones_vertex_mm", "distal_thickness_mm")
                for a, b in combinations(METHODS, 2)
            ],
        }


def wilcoxon(first: Array, second: Array) -> dict[str, float]:
    """The two-sided signed-rank test. Its effect size runs from -1, where `first` is always less, to 1."""
    from scipy import stats  # slow to import

    differences = np.round(first - second, 6)
    differences = differences[differences != 0]
    if not len(differences):
        return {"p": 1.0, "effect_size": 0.0}
    ranks = stats.rankdata(np.abs(differences))
    return {
        "p": float(stats.wilcoxon(differences).pvalue),
        "effect_size": float(np.sign(differences) @ ranks / ranks.sum()),
    }
