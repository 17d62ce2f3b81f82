"""What the load estimate adds to a revision, where the patient's weight is known."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from socketassist.case.changes import MIN_STEP, Change, changed, stepped
from socketassist.core.evidence import Figure
from socketassist.design.proposal import Design
from socketassist.mechanics.comparison import compare_loads
from socketassist.mechanics.estimate import estimate_load
from socketassist.mechanics.load import Load
from socketassist.mechanics.model import LoadError

RELIEF_MM = Figure(-1.5, "assumed", "for a bone that would take the load that another is spared")
NEARLY_WORST = 0.9  # of the worst peak on bone before the changes: the true bones may be a little elsewhere


class LoadCheck:
    """The load before a revision, to set its changes against. It says nothing without an estimate."""

    def __init__(self, design: Design) -> None:
        self.design, self.before = design, _estimate(design)

    @property
    def sinks_onto_end(self) -> bool:
        """Whether the end bears more than it should."""
        return bool(self.before and any(flag.code == "end_bearing" for flag in self.before.flags))

    def reliefs_needed(self, changes: Sequence[Change]) -> list[Change]:
        """For each bone onto which the changes would move the trouble."""
        if not self.before or not (after := self._after(changes)):
            return []
        reliefs, decided = [], {change.key for change in changes}
        for name, zone in after.zones.items():
            earlier = self.before.zones.get(name, zone).peak_kpa
            at_risk = zone.peak_kpa > max(earlier, NEARLY_WORST * self.before.bone_peak_kpa)
            if zone.over_bone and at_risk and name not in decided:
                reason = (
                    f"By the load estimate, the other changes would raise the peak on this bone from "
                    f"{earlier:.0f} to {zone.peak_kpa:.0f} kPa."
                )
                reliefs.append(stepped(self.design, name, RELIEF_MM.value, reason, RELIEF_MM.citation))
        return [relief for relief in reliefs if relief and abs(relief.step) >= MIN_STEP]

    def effects(self, changes: Sequence[Change]) -> Iterator[str]:
        """What the proposed changes do to the load, in one paragraph."""
        if self.before and (after := self._after(changes)):
            lines = " ".join(compare_loads(self.before, after).described())
            yield f"Load, with the proposed changes. {lines} {Load.caveat}"

    def _after(self, changes: Sequence[Change]) -> Load | None:
        taken = [change for change in changes if change.taken]
        return _estimate(changed(self.design, taken)) if taken else None


def _estimate(design: Design) -> Load | None:
    with suppress(LoadError):  # the rules hold without it
        return estimate_load(design) if design.limb.patient.weight_kg else None
    return None
