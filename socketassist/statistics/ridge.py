"""Ridge regression: weighted with a free intercept, cross-validated by person, and in its dual form."""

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


def dual_solve(kernel: Array, values: Array, penalty: float) -> Array:
    """Kernel ridge regression's coefficients, one for each case, from the cases' (n, n) `kernel`."""
    return np.linalg.solve(kernel + penalty * np.eye(len(kernel)), values)


def likeliest_scores(rows: Array, changes: Array, tolerance: float) -> Array:
    """The smallest scores for which `rows @ scores` is within about `tolerance` of `changes`."""
    return rows.T @ dual_solve(rows @ rows.T, changes, tolerance**2)
