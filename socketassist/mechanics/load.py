"""`Load`: an estimate of where a socket presses, and of how sure that is."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from socketassist.core.flags import Flag
from socketassist.geometry.arrays import Array, Value
from socketassist.mechanics.conditions import LoadCase
from socketassist.mechanics.uncertainty import Uncertain
from socketassist.socket.measurement import Review

Range = tuple[float, float]


@dataclass(frozen=True)
class ZoneLoad:
    """The pressure in one zone, below the trimline. Each range is meant to hold nine cases in ten."""

    label: str
    over_bone: bool
    mean_kpa: float
    mean_range_kpa: Range
    peak_kpa: float
    peak_range_kpa: Range
    peak_shear_kpa: float
    peak_node: tuple[int, int]  # the ring and the spoke where the zone's middle is pressed hardest


@dataclass(frozen=True, eq=False)
class Sensitivities(Value):
    """A load's figures with their shifts under each unknown, from which `compare_loads` judges a change."""

    sink_mm: Uncertain
    end_share: Uncertain
    means_kpa: Mapping[str, Uncertain]
    peaks_kpa: Mapping[str, Uncertain]


@dataclass(frozen=True, eq=False)
class Load(Value):
    """A converged estimate for one socket under one load case. Show `caveat` wherever it is shown.

    The maps are (rings, spokes) on the limb's chart, like `review.depth`, and show each piece of skin where
    it lies before it is loaded. Each range is meant to hold nine cases in ten.
    """

    caveat: ClassVar[str] = "An estimate from a model, which hasn't been compared with measured pressures."

    review: Review
    weight_kg: float  # the patient's
    case: LoadCase
    support_n: float  # the socket's whole force on the limb, along the load
    imbalance: tuple[float, float]  # what is left of the force in N, and of the moment in N mm
    sink_mm: float  # of the bones into the socket, from where the design has them; negative if they pull out
    sink_range_mm: Range
    tilt_deg: float  # of the bones in the socket
    end_share: float  # 0 to 1: how much of the socket's push along the limb falls on its last centimetre
    end_share_range: Range
    zones: Mapping[str, ZoneLoad]  # those that the socket covers
    pressure_kpa: Array
    pressure_range_kpa: tuple[Array, Array]
    shear_kpa: Array
    shear_range_kpa: tuple[Array, Array]
    sensitivities: Sensitivities
    flags: tuple[Flag, ...] = ()  # warnings at most

    @property
    def worst_bone(self) -> str | None:
        """The zone over bone that has the highest peak, if the socket covers any."""
        bony = {name: zone.peak_kpa for name, zone in self.zones.items() if zone.over_bone}
        return max(bony, key=bony.__getitem__, default=None)

    @property
    def bone_peak_kpa(self) -> float:
        """The highest peak in any zone over bone."""
        return self.zones[self.worst_bone].peak_kpa if self.worst_bone else 0.0
