"""Places that must not be pressed harder, and the two ways to tell whether they are: depth and peak."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from socketassist.geometry.arrays import Array, Value
from socketassist.mechanics.model import Loaded
from socketassist.mechanics.readout import Readout
from socketassist.socket.measurement import Review

SAME_DEPTH_MM = 0.02  # a tenth of the error of making a socket
SAME_PEAK_KPA = 0.1  # two solves of one socket differ by about this much


@dataclass(frozen=True, eq=False)
class SorePlace(Value):
    """A place on one limb's chart, by the flat indices of its nodes."""

    zone: str | None
    middle: Array  # where the wall may come no closer
    regions: tuple[Array, ...]  # in each of which the peak may not rise: its zone, and around its point

    def deepening_mm(self, before: Review, after: Review) -> Array:
        """How much further one socket presses in than another, at each node of the middle."""
        return (after.depth + after.brim_depth - before.depth - before.brim_depth).take(self.middle)

    def deepened_mm(self, before: Review, after: Review) -> float:
        """The most by which it does so, in the zone's own figure or at a node that has a wall over it."""
        walled = after.inside.take(self.middle)
        most = float(self.deepening_mm(before, after)[walled].max()) if walled.any() else 0.0
        if self.zone and self.zone not in after.trimmed and after.zones[self.zone] > 0:
            return max(most, after.zones[self.zone] - max(before.zones[self.zone], 0))
        return most

    def peaks_kpa(self, pressure_kpa: Array) -> Array:
        """The peak of a (rings, spokes) map in each of its regions."""
        return np.array([pressure_kpa.take(nodes).max() for nodes in self.regions])


def sore_peaks_kpa(places: Sequence[SorePlace], review: Review, loaded: Loaded) -> list[Array]:
    """For each place, the peak in each of its regions."""
    readout = Readout.of(review, loaded)
    pressure = loaded.model.mesh.on_chart(readout.pressure_kpa(readout.outcome))
    return [place.peaks_kpa(pressure) for place in places]
