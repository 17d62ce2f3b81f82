"""Weighted ridge regression whose intercept is free, and its predictions for people left out of it."""

import numpy as np

from socketassist.geometry.arrays import Array

# In cases' worth of evidence for no slope. The last leaves the mean design.
PENALTIES = (0.5, 2.0, 8.0, 32.0, 128.0, 1e9)


def _gram(features: Array, weights: Array, penalty: float) -> Array:
    return (features.T * weights) @ features + np.diag([0] + [penalty] * (features.shape[1] - 1))


def solver(features: Array, weights: Array, penalty: float) -> Array:
    """(features, cases): what turns the cases' values into coefficients. The first feature is 1."""
    return np.linalg.solve(_gram(features, weights, penalty), features.T * weights)


def left_out(features: Array, weights: Array, people: Array, penalty: float) -> Array:
    """(cases, cases): what turns the cases' values into predictions, each from other people's cases alone."""
    gram, weighted = _gram(features, weights, penalty), features.T * weights
    matrix = np.zeros((len(features),) * 2, np.float32)
    for person in np.unique(people):
        own = people == person
        others = np.linalg.solve(gram - weighted[:, own] @ features[own], features[own].T)
        matrix[own] = others.T @ weighted * ~own
    return matrix
