"""`compare_loads`: what a change of design does, and whether the model can tell."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from socketassist.core.errors import InputError
from socketassist.geometry.arrays import Array, Value, norm
from socketassist.mechanics.load import Load
from socketassist.mechanics.uncertainty import LOCAL_SD, SDS, Uncertain

# The smallest changes that the mesh resolves: a share of the figure, and a floor in its own unit.
RESOLVED_SHARE = 0.05
RESOLVED_KPA, RESOLVED_MM, RESOLVED_END_SHARE = 1.0, 0.05, 0.005


@dataclass(frozen=True)
class LoadChange:
    """One figure in two estimates. `uncertainty` is that of the change, in the figure's own unit."""

    before: float
    after: float
    uncertainty: float

    @property
    def change(self) -> float:
        return self.after - self.before

    @property
    def clear(self) -> bool:
        """Whether the change is larger than its uncertainty."""
        return abs(self.change) > self.uncertainty


@dataclass(frozen=True)
class ZoneChange:
    """The change of pressure in one zone."""

    label: str
    over_bone: bool
    mean_kpa: LoadChange
    peak_kpa: LoadChange


@dataclass(frozen=True, eq=False)
class LoadComparison(Value):
    """Two estimates side by side. Show `Load.caveat` with it."""

    before: Load
    after: Load
    zones: Mapping[str, ZoneChange]  # those that both sockets cover
    sink_mm: LoadChange
    end_share: LoadChange
    bone_peak_kpa: LoadChange | None  # the worst of each, which may lie in different zones; None without any
    pressure_kpa: Array | None  # (rings, spokes): after less before; None for two different scans

    def described(self) -> Iterator[str]:
        """Each clear change in words, and then one sentence for those smaller than their uncertainty."""
        clear, draws_out = list[bool](), self.sink_mm.before + self.sink_mm.after < 0
        for label, figure, factor, digits, unit in (
            ("Drawing out" if draws_out else "Sinking", self.sink_mm, -1 if draws_out else 1, 1, "mm"),
            ("The end's share", self.end_share, 100, 0, "%"),
            *((f"{zone.label}, peak", zone.peak_kpa, 1, 0, "kPa") for zone in self.zones.values()),
        ):
            before, after = (
                f"{number} {unit}"
                for number in told_apart(factor * figure.before, factor * figure.after, digits)
            )
            if figure.clear:
                yield f"{label}: {'up' if factor * figure.change > 0 else 'down'} from {before} to {after}."
            clear.append(figure.clear)
        if not all(clear):
            yield f"Every {'other ' * any(clear)}change is smaller than its uncertainty."


def told_apart(before: float, after: float, digits: int = 0) -> tuple[str, str]:
    """Two figures with this many decimals, or up to two more if they would otherwise read the same."""
    for shown in range(digits, digits + 3):
        first, second = f"{before:z.{shown}f}", f"{after:z.{shown}f}"
        if first != second:
            break
    return first, second


def compare_loads(before: Load, after: Load) -> LoadComparison:
    """How each figure changes between two estimates, and whether by more than its uncertainty.

    On one scan both have the same unknown bones and tissue, so a change is much surer than either figure. On
    two scans the bones are estimated apart, and the uncertainties add.
    """
    first, second = before.review.limb, after.review.limb
    if (first.level.name, first.side) != (second.level.name, second.side):
        raise InputError("loads can only be compared on limbs of one level and side.", code="other_limb")
    paired = np.array_equal(first.chart.radii, second.chart.radii)
    old, new = before.sensitivities, after.sensitivities

    def change(earlier: Uncertain, later: Uncertain, floor: float) -> LoadChange:
        values = np.array([earlier.value, later.value])
        modelled = norm(later.shifts - earlier.shifts) if paired else np.hypot(earlier.sd, later.sd)
        local = LOCAL_SD.value * (np.ptp(values) if paired else norm(values))
        resolved = max(floor, RESOLVED_SHARE * np.abs(values).max())
        return LoadChange(
            float(earlier.value),
            float(later.value),
            float(np.hypot(SDS * np.hypot(modelled, local), resolved)),
        )

    zones = {
        name: ZoneChange(
            zone.label,
            zone.over_bone,
            change(old.means_kpa[name], new.means_kpa[name], RESOLVED_KPA),
            change(old.peaks_kpa[name], new.peaks_kpa[name], RESOLVED_KPA),
        )
        for name, zone in after.zones.items()
        if name in before.zones
    }
    bones = before.worst_bone, after.worst_bone
    return LoadComparison(
        before,
        after,
        zones,
        change(old.sink_mm, new.sink_mm, RESOLVED_MM),
        change(old.end_share, new.end_share, RESOLVED_END_SHARE),
        change(old.peaks_kpa[bones[0]], new.peaks_kpa[bones[1]], RESOLVED_KPA)
        if bones[0] and bones[1]
        else None,
        after.pressure_kpa - before.pressure_kpa if paired else None,
    )
