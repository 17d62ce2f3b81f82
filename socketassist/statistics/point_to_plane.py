"""One Gauss-Newton step of robust point-to-plane registration, with a Gaussian prior on its unknowns."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from socketassist.geometry.arrays import Array

SD_PER_MAD = 1.4826  # a normal distribution's SD over its median absolute deviation


def cauchy(residuals: Array) -> Array:
    """The Cauchy weight of residuals, in units of the outlier scale. A far point still pulls a little."""
    return 1 / (1 + residuals**2)


def geman_mcclure(residuals: Array) -> Array:
    """The Geman-McClure weight of residuals, in units of the outlier scale. A far point doesn't pull."""
    return cauchy(residuals) ** 2


class Step(NamedTuple):
    """The result of `point_to_plane_step`."""

    change: Array  # (unknowns,)
    weights: Array  # (points,): with the robust weight in them
    cholesky: tuple[Array, bool]  # of the posterior's precision

    def covariance(self, rows: Array) -> Array:
        """The posterior covariance of `rows @ unknowns`, for (n, unknowns) rows."""
        return rows @ cho_solve(self.cholesky, rows.T)


def point_to_plane_step(
    jacobian: Array,
    gaps: Array,
    weights: Array | float,
    robust_weight: Callable[[Array], Array],
    outlier_scale: Array | float,
    current: Array,
    prior_precision: Array | float = 1.0,
    guess: Array | None = None,
) -> Step:
    """The change in the unknowns that best closes the gaps, by one round of reweighted least squares.

    `gaps` (points,) are distances along the normals, and `jacobian` (points, unknowns) is how far each
    unknown closes them. `weights` are their inverse variances. Each is multiplied by `robust_weight` of the
    gap, or of what a `guess` at the change leaves of it, over `outlier_scale`; a point whose scale is
    infinite is never an outlier. The prior draws `current + change` towards zero.
    """
    residuals = gaps if guess is None else gaps - jacobian @ guess
    weights = weights * robust_weight(residuals / outlier_scale)
    roots = np.sqrt(weights)
    rows = jacobian * roots[:, None]
    cholesky = cho_factor(rows.T @ rows + prior_precision * np.eye(len(current)))
    return Step(cho_solve(cholesky, rows.T @ (gaps * roots) - prior_precision * current), weights, cholesky)
