"""What the load estimate adds to a revision: it sees that the changes move no load to where it hurts."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from socketassist.case.changes import ALL_ROUND, MIN_STEP, Change, changed, figure_at, stepped, with_steps
from socketassist.case.sites import Site
from socketassist.core.evidence import Figure
from socketassist.design.proposal import Design
from socketassist.mechanics.comparison import RESOLVED_KPA, compare_loads, told_apart
from socketassist.mechanics.estimate import estimate_load
from socketassist.mechanics.load import Load
from socketassist.mechanics.model import LoadError
from socketassist.mechanics.sore_places import SAME_PEAK_KPA

RELIEF_MM = Figure(-1.5, "assumed", "for a bone that would take the load that another is spared")
USUAL_WEIGHT_KG = Figure(80, "assumed", "for a limb of the usual size, only to tell which way a peak moves")
USUAL_WEIGHTS_KG = (10, 150)
NEARLY_WORST = 0.9  # of the worst peak on bone before the changes: the true bones may be a little elsewhere
KPA_PER_MM = 6.0  # about the least by which a relief lowers its peak, so that one round is mostly enough
EASING_MM = (0.5, 2.0)  # the least and the most for one round
EASING_ROUNDS = 3
LARGER = Figure(0.15, "assumed", "of a relief's usual width and height, for each round")
_EASED = "By the load estimate it needs this much, or the other changes would press harder there."
_ENLARGED = "It is also made wider and taller, since its edge is what presses."
_LEFT = "It isn't proposed: by the load estimate, the changes together would press harder on a sore place."


class LoadCheck:
    """The load before a revision, to set its changes against. It says nothing without an estimate."""

    def __init__(self, design: Design, sore: Sequence[Site]) -> None:
        self.design, self.sore, self._loads = design, sore, dict[str, Load | None]()
        self.before = self._load(design) if design.limb.patient.weight_kg else None
        self.unchecked = False  # whether the solver failed on the changes that are proposed

    @property
    def sinks(self) -> bool:
        """Whether the limb goes too far in, or its end bears more than it should."""
        flags = self.before.flags if self.before else ()
        return any(f.code == "end_bearing" or (f.code, f.severity) == ("sinking", "warning") for f in flags)

    def with_reliefs(self, changes: Sequence[Change], not_to_ease: Collection[str]) -> list[Change]:
        """With a relief for each bone onto which the changes, or those reliefs in turn, would move load."""
        changes = list(changes)
        while reliefs := [each for each in self._reliefs_needed(changes) if each.key not in not_to_ease]:
            changes += reliefs
        return changes

    def _reliefs_needed(self, changes: Sequence[Change]) -> list[Change]:
        if not self.before or _counts_socks(changes) or not (after := self._after(changes)):
            return []
        reliefs, decided = [], {change.key for change in changes}
        for name, zone in after.zones.items():
            earlier = self.before.zones.get(name, zone).peak_kpa
            at_risk = zone.peak_kpa > max(earlier + RESOLVED_KPA, NEARLY_WORST * self.before.bone_peak_kpa)
            if zone.over_bone and at_risk and name not in decided:
                was, would_be = told_apart(earlier, zone.peak_kpa)
                reason = (
                    f"By the load estimate, the other changes would raise the peak on this bone from "
                    f"{was} to {would_be} kPa."
                )
                reliefs.append(stepped(self.design, name, RELIEF_MM.value, reason, RELIEF_MM.citation))
        return [relief for relief in reliefs if relief and abs(relief.asked) >= MIN_STEP]

    def sparing(self, changes: Sequence[Change], not_to_ease: Collection[str]) -> list[Change]:
        """The changes, made to raise no sore place's peak.

        Such a place is eased further, unless its key is one `not_to_ease` or the brim has cut it away.
        Where that isn't enough, only the socks and the sore places' own reliefs stay proposed, and failing
        that nothing does.
        """
        keys = {ALL_ROUND, *(site.key for site in self.sore)}
        fixed = {*not_to_ease, *self.design.review.trimmed}
        for attempt in (list(changes), [c if c.key in keys else _left(c) for c in changes]):
            earlier: dict[Site, float] = {}
            for done in range(EASING_ROUNDS + 1):
                if not (rises := self._rises_kpa(attempt)):
                    return attempt
                rises = {site: kpa for site, kpa in rises.items() if site.key not in fixed}
                if done < EASING_ROUNDS:
                    on_edge = self._bearing_on_edge(earlier, rises)
                    attempt = [
                        _enlarged(c) if c.key in on_edge or f"{c.key}.width" in c.along else c
                        for c in self._eased(attempt, rises)
                    ]
                earlier = rises
        return [_left(change) for change in changes]

    def _bearing_on_edge(self, earlier_kpa: dict[Site, float], rises_kpa: dict[Site, float]) -> set[str]:
        """The reliefs whose peak didn't fall as they were deepened."""
        zones = (site.zone for site, kpa in earlier_kpa.items() if rises_kpa.get(site, 0) >= kpa)
        return {zone for zone in zones if zone and self.design.target_mm(zone) <= 0}

    def _rises_kpa(self, changes: Sequence[Change]) -> dict[Site, float]:
        taken = [change for change in changes if change.taken]
        is_one_relief = len(self.sore) == 1 and [c.key for c in taken] == [self.sore[0].key]
        self.unchecked = False
        # With no weight, nobody waits for the solver to confirm that a relief relieves.
        if not (taken and self.sore) or (is_one_relief and not self.before):
            return {}
        # Socks that were worn were part of the socket that hurt, and stand for a change in the limb's size.
        as_worn = with_steps(self.design, {c.key: c.asked for c in taken if c.key == ALL_ROUND})
        if (before := self._load(as_worn)) is None and as_worn is self.design:
            return {}
        after = None if before is None else self._load(changed(self.design, taken, self.sore))
        if before is None or after is None:
            self.unchecked = True
            return {}
        rises = {site: _rise_kpa(site, before, after) for site in self.sore}
        return {site: rise for site, rise in rises.items() if rise > SAME_PEAK_KPA}

    def _load(self, design: Design) -> Load | None:
        """At the patient's weight, or else at one that suits the limb."""
        if (key := design.edits.model_dump_json()) not in self._loads:
            usual_kg = float(np.clip(USUAL_WEIGHT_KG.value * design.limb.size**3, *USUAL_WEIGHTS_KG))
            try:
                self._loads[key] = estimate_load(design, design.limb.patient.weight_kg or usual_kg)
            except LoadError:  # the rules hold without it
                self._loads[key] = None
        return self._loads[key]

    def _eased(self, changes: Sequence[Change], rises_kpa: dict[Site, float]) -> list[Change]:
        eased = list(changes)
        for site, rise in {site.key: (site, rise) for site, rise in rises_kpa.items()}.values():
            mm = round(float(np.clip(rise / KPA_PER_MM, *EASING_MM)), 1)
            own = next((change for change in eased if change.key == site.key), None)
            if own and own.taken:
                eased[eased.index(own)] = own.asking(own.asked - mm, _EASED)
            else:
                label = self.design.template.zones[site.zone].label if site.zone else site.patch
                was, source = figure_at(self.design, site, -mm), "derived: from the load estimate"
                new = Change(
                    site.key, site.key, label, was, was - mm, "mm", _EASED, source, (), -mm, site=site
                )
                eased = [*(change for change in eased if change is not own), new]
        return eased

    def effects(self, taken: Sequence[Change], made: Design, *, as_proposed: bool) -> Iterator[str]:
        """What these changes, which give the design `made`, do to the load, in one paragraph."""
        unchecked = "The load estimate found no answer for these changes, so their pressure is unchecked."
        if self.unchecked and as_proposed:
            yield unchecked
        elif not (self.before and taken):
            return
        elif _counts_socks(taken):
            yield (
                "The load estimate is of the limb as it was scanned or measured, and the socks show that it "
                "has changed. Don't compare this version's pressures with the last one's."
            )
        elif after := self._load(made):
            lines = " ".join(compare_loads(self.before, after).described())
            yield f"Load, with the {'proposed' if as_proposed else 'chosen'} changes. {lines} {Load.caveat}"
        else:
            yield unchecked

    def _after(self, changes: Sequence[Change]) -> Load | None:
        taken = [change for change in changes if change.taken]
        return self._load(changed(self.design, taken, self.sore)) if taken else None


def _rise_kpa(site: Site, before: Load, after: Load) -> float:
    """The most by which a peak rises there: on the map, or as its zone's is reported."""
    rises = [*(site.place.peaks_kpa(after.pressure_kpa) - site.place.peaks_kpa(before.pressure_kpa))]
    if site.zone and site.zone in before.zones and site.zone in after.zones:
        rises.append(after.zones[site.zone].peak_kpa - before.zones[site.zone].peak_kpa)
    return float(max(rises))


def _counts_socks(changes: Sequence[Change]) -> bool:
    return any(change.taken and change.key == ALL_ROUND for change in changes)


def _enlarged(relief: Change) -> Change:
    keys = (f"{relief.key}.width", f"{relief.key}.height")
    along = {key: relief.along.get(key, 0) + LARGER.value for key in keys}
    return replace(relief.asking(relief.asked, _ENLARGED), along=along)


def _left(change: Change) -> Change:
    return replace(change.asking(change.asked, _LEFT), taken=False) if change.taken else change
