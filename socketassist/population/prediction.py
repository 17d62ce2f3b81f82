"""Three ways to find a whole limb from its skin.

The first two are those of Sunderland et al. 2024. With every mode kept they give the same answer, and
follow the skin's noise, so each keeps only the main modes of its PCA.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from socketassist.geometry.arrays import Array, Value
from socketassist.statistics.pca import Pca, modes_for

Method = Literal["posterior", "regression", "pseudoinverse"]
METHODS: tuple[Method, ...] = get_args(Method)
KEPT_VARIANCE = 0.99  # the last hundredth is mostly the skin's noise
# Neighbouring nodes err together, so a whole skin counts as only this many measurements.
INDEPENDENT_NODES = 100


@dataclass(frozen=True, eq=False)
class BonePredictor(Value):
    """Members in any coordinates that keep distances, about their mean. Answers are in those of `whole`."""

    whole: Array  # (members, coordinates)
    skins: Array  # (members, coordinates), scaled so that a length is an RMS distance in mm

    @cached_property
    def whole_pca(self) -> Pca:
        """Of the whole limbs."""
        return Pca.of(self.whole)

    @cached_property
    def skin_pca(self) -> Pca:
        """Of the skins alone."""
        return Pca.of(self.skins)

    def predict(self, method: Method, skin: Array, noise_mm: float) -> Array:
        """The whole limb under a skin, both about the mean. Only the posterior uses `noise_mm`."""
        if method == "pseudoinverse":
            return self._pseudoinverse(skin)
        variances = self.skin_pca.variances
        if method == "posterior":
            return self._regressed(skin, 1 / (variances + noise_mm**2 / INDEPENDENT_NODES))
        main = np.arange(len(variances)) < modes_for(variances, KEPT_VARIANCE)
        return self._regressed(skin, main / variances)

    def expected_errors(self, matrix: Array, noises_mm: Array) -> Array:
        """For each noise, the posterior's RMS spread in the coordinates that `whole @ matrix` gives."""
        variances, degrees, values = self.skin_pca.variances, len(self.skins) - 1, self.whole @ matrix
        shared = ((self.skin_pca.axes @ self.skins.T @ values / degrees) ** 2).sum(1)
        explained = (shared / (variances + noises_mm[:, None] ** 2 / INDEPENDENT_NODES)).sum(1)
        return np.sqrt(np.maximum((values**2).sum() / degrees - explained, 0))

    def _regressed(self, skin: Array, gains: Array) -> Array:
        """Whitened skin scores are uncorrelated, so the regression on them is one product for each mode."""
        axes = self.skin_pca.axes
        return self.skins @ (gains * (axes @ skin) @ axes) @ self.whole / (len(self.skins) - 1)

    def _pseudoinverse(self, skin: Array) -> Array:
        axes = self.whole_pca.axes[: modes_for(self.whole_pca.variances, KEPT_VARIANCE)]
        scores = self.whole @ axes.T
        skin_rows = self.skins.T @ scores / (scores**2).sum(0)
        return np.linalg.lstsq(skin_rows, skin, rcond=None)[0] @ axes
