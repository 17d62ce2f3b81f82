"""From the forces at the contact points to what a prosthetist reads: maps, zones, sinking and end bearing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.geometry.arrays import TINY, Array, Value, dot, smoothstep
from socketassist.mechanics.equilibrium import Response
from socketassist.mechanics.model import KPA, LimbMechanics, Loaded
from socketassist.socket.layout import COVERED
from socketassist.socket.measurement import Review

END_MM = Figure(10.0, "assumed", "the limb's end is about this much of its length, for a limb of usual size")
PEAK_SHARE = 0.7  # a zone's peak is sought where it has at least this much of its greatest share


@dataclass(frozen=True, eq=False)
class LoadRegion(Value):
    """A zone's nodes on the chart, below the trimline."""

    share: Array  # (rings, spokes): the weight of each in the zone's mean
    middle: Array  # the flat indices where its peak is sought

    def in_middle(self, field: Array) -> Array:
        """The values of a (rings, spokes, ...) field where the peak is sought."""
        return field.reshape(-1, *field.shape[2:])[self.middle]

    def peak_kpa(self, pressure_kpa: Array, mean_kpa: float) -> float:
        """The highest of a map in the middle, and never under the zone's mean.

        The mean is the higher where a relief bears on its flanks. Seeking the peak out there instead would
        give a bone the pressure of the carve beside it.
        """
        return max(float(self.in_middle(pressure_kpa).max()), mean_kpa)


def regions(review: Review) -> dict[str, LoadRegion]:
    """The zones that the socket covers, by the anatomy: moving a relief doesn't move its bone."""
    layout = review.layout.anatomy
    trimmed = layout.above(review.trim)
    return {
        name: LoadRegion(share, np.flatnonzero(share >= PEAK_SHARE * share.max()))
        for name in layout.template.zones
        if name not in trimmed and (share := layout.shares[name] * review.inside).max() > COVERED
    }


@dataclass(frozen=True, eq=False)
class Readout:
    """Reads the outcomes of one socket on one model. Stresses are over the deformed skin's area."""

    review: Review
    model: LimbMechanics
    outcome: Response
    positions: Array  # (nodes, 3): deformed

    @classmethod
    def of(cls, review: Review, loaded: Loaded) -> "Readout":
        positions = loaded.model.solid.nodes + loaded.bearing.state.displacements
        return cls(review, loaded.model, loaded.bearing.outcome, positions)

    @cached_property
    def _areas(self) -> Array:
        return self.model.facets.areas(self.positions)

    @cached_property
    def _per_area(self) -> Array:
        return 1 / (KPA * self._gathered(self._areas))

    def _gathered(self, values: Array) -> Array:
        return (self.model.facets.to_nodes @ values)[self.model.mesh.surface]

    def pressure_kpa(self, response: Response) -> Array:
        """(columns,): averaged over the faces around each, which is about a square centimetre."""
        return self._gathered(response.normal_forces) * self._per_area

    def mean_kpa(self, region: LoadRegion, responses: list[Response]) -> list[float]:
        """A zone's mean in each response: at the contact points: the map smears its neighbours into it."""
        weights = self.model.at_points(region.share)
        return [float(weights @ one.normal_forces / (KPA * weights @ self._areas)) for one in responses]

    def shear_kpa(self, response: Response) -> Array:
        """(columns,)"""
        along = np.sqrt(np.maximum(dot(response.forces, response.forces) - response.normal_forces**2, 0))
        return self._gathered(along) * self._per_area

    @staticmethod
    def sink_mm(response: Response) -> float:
        """How far the joint has moved towards the socket's end."""
        return -float(response.shift[2])

    @cached_property
    def _on_end(self) -> Array:
        z = (self.model.facets.to_points @ self.model.solid.nodes)[:, 2]
        return 1 - smoothstep((z - z.min()) / (END_MM.value * self.review.limb.scale), 0.5, 1.5)

    def end_share(self, response: Response) -> float:
        """The end's share of all the forces that push the limb up along its length."""
        pushing = np.maximum(-response.forces[:, 2], 0)
        return float(self._on_end @ pushing / max(pushing.sum(), TINY))
