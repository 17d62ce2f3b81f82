"""A model's instances in a few coordinates that keep distances, so that no statistic touches its vertices."""

from dataclasses import dataclass

import numpy as np

from socketassist.geometry.arrays import Array, Value
from socketassist.population.model import ShapeModel
from socketassist.statistics.pca import eigenmodes


@dataclass(frozen=True, eq=False)
class Coordinates(Value):
    """For some of a model's points. A distance between two sets of coordinates is an RMS distance in mm."""

    from_scores: Array  # (modes, coordinates)
    to_scores: Array  # (coordinates, modes)
    weighted_modes: Array  # (modes, points, 3)

    @classmethod
    def of(cls, model: ShapeModel, points: slice | Array = slice(None)) -> "Coordinates":
        """For these points of the model, or for all."""
        modes, weights = model.modes[:, points].astype(float), model.weights[points]
        weighted = modes * (weights / weights.sum())[:, None]
        values, vectors = eigenmodes(np.tensordot(weighted, modes, ((1, 2), (1, 2))))
        roots = np.sqrt(values)
        return cls(vectors * roots, (vectors / roots).T, weighted)

    def from_offsets(self, offsets: Array) -> Array:
        """The coordinates closest to these (points, 3) offsets from the model's mean."""
        return self.to_scores @ np.tensordot(self.weighted_modes, offsets, 2)
