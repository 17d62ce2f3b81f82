"""k-means clustering that gives the same clusters on every run."""

import numpy as np
from scipy.cluster.vq import kmeans
from scipy.spatial.distance import cdist

from socketassist.geometry.arrays import Array


def k_means(points: Array, count: int, starts: int) -> Array:
    """The centres of up to `count` clusters of (n, dimensions) points: the tightest of several starts.

    `scipy.cluster.vq.vq` gives each point's cluster.
    """
    rng = np.random.RandomState(0)  # unlike a Generator's, its stream is the same in every NumPy
    runs = [kmeans(points, _greedy_start(points, count, rng))[0] for _ in range(starts)]
    return min(runs, key=lambda centres: cdist(centres, points, "sqeuclidean").min(0).sum())


def _greedy_start(points: Array, count: int, rng: np.random.RandomState) -> Array:
    """Greedy k-means++: each centre is the best of a few points, drawn by squared distance from the rest."""
    chosen, nearest, odds = [], np.full(len(points), np.inf), np.ones(len(points))
    for index in range(count):
        drawn = rng.choice(len(points), 2 + int(np.log(count)) if index else 1, p=odds / odds.sum())
        distances = np.minimum(nearest, cdist(points[drawn], points, "sqeuclidean"))
        chosen.append(drawn[best := distances.sum(1).argmin()])
        odds = nearest = distances[best]
    return points[chosen]
