"""From the forces at the contact points to what a prosthetist reads: maps, zones, sinking and end bearing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value, dot, norm, smoothstep
from socketassist.mechanics.equilibrium import Response
from socketassist.mechanics.model import KPA, LimbModel, Loaded
from socketassist.socket.layout import COVERED
from socketassist.socket.measurement import Review

END_MM = Figure(20.0, "assumed", "the limb's end is about this much of its length, for a limb of usual size")
PEAK_SHARE = 0.5  # a zone's peak is sought where it has at least this much of its greatest share


@dataclass(frozen=True, eq=False)
class Region(Value):
    """A zone's nodes on the chart, below the trimline."""

    nodes: Array  # flat indices
    weights: Array  # of each in the zone's mean; they add up to 1
    middle: Array  # the flat indices where its peak is sought

    def mean(self, field: Array) -> Array:
        """Of a (rings, spokes, ...) field."""
        return self.weights @ field.reshape(-1, *field.shape[2:])[self.nodes]

    def in_middle(self, field: Array) -> Array:
        """The values of a (rings, spokes, ...) field where the peak is sought."""
        return field.reshape(-1, *field.shape[2:])[self.middle]


def regions(review: Review) -> dict[str, Region]:
    """The zones that the socket covers, by the anatomy: moving a relief doesn't move its bone."""
    layout, found = review.layout.anatomy, {}
    areas, trimmed = grid.node_areas(layout.base.points).ravel(), layout.above(review.trim)
    for name in layout.template.zones:
        share = (layout.shares[name] * review.inside).ravel()
        if name not in trimmed and share.max() > COVERED:
            nodes = np.flatnonzero(share)
            weights = share[nodes] * areas[nodes]
            found[name] = Region(
                nodes, weights / weights.sum(), np.flatnonzero(share >= PEAK_SHARE * share.max())
            )
    return found


@dataclass(frozen=True, eq=False)
class Readout:
    """Reads the outcomes of one socket on one model. Stresses are over the deformed skin's area."""

    review: Review
    model: LimbModel
    outcome: Response
    positions: Array  # (nodes, 3): deformed

    @classmethod
    def of(cls, review: Review, loaded: Loaded) -> "Readout":
        positions = loaded.model.solid.nodes + loaded.bearing.state.displacements
        return cls(review, loaded.model, loaded.bearing.outcome, positions)

    @cached_property
    def _per_area(self) -> Array:
        return 1 / (KPA * self._gathered(self.model.facets.areas(self.positions)))

    def _gathered(self, values: Array) -> Array:
        return (self.model.facets.to_nodes @ values)[self.model.mesh.surface]

    def pressure_kpa(self, response: Response) -> Array:
        """(columns,)"""
        return self._gathered(response.normal_forces) * self._per_area

    def shear_kpa(self, response: Response) -> Array:
        """(columns,)"""
        along = np.sqrt(np.maximum(dot(response.forces, response.forces) - response.normal_forces**2, 0))
        return self._gathered(along) * self._per_area

    @staticmethod
    def sink_mm(response: Response) -> float:
        """How far the joint has moved towards the socket's end."""
        return -float(response.shift[2])

    def on_chart(self, values: Array) -> Array:
        """(rings, spokes, ...): (columns, ...) values, at the skin's places before it is loaded."""
        return self.model.mesh.on_chart(values, self.review.depth.shape)

    @cached_property
    def _on_end(self) -> Array:
        z = (self.model.facets.to_points @ self.model.solid.nodes)[:, 2]
        return 1 - smoothstep((z - z.min()) / (END_MM.value * self.review.limb.scale), 0.5, 1.5)

    def end_share(self, response: Response) -> float:
        """The push along the limb on its end, as a share of the whole load."""
        return float(-self._on_end @ response.forces[:, 2] / norm(self.outcome.forces.sum(0)))
