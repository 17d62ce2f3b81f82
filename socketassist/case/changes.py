"""One proposed change to a design, kept within what a revision may do, and the design that changes make."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from socketassist.case.decisions import VOLUME_LABEL
from socketassist.case.sites import Site
from socketassist.case.visits import Finding
from socketassist.core.evidence import Figure
from socketassist.design.proposal import Design
from socketassist.mechanics.sore_places import SAME_DEPTH_MM

PAST_USUAL_MM = Figure(2.0, "assumed", "a fitting may take a depth this far past its usual range")
MAX_VOLUME_PERCENT = Figure(10.0, "assumed", "a limb that differs by more needs a new scan, not a revision")
VOLUME, ALL_ROUND = "volume", "all_round"  # the controls' keys
MIN_STEP = 0.1  # in a control's own unit: anything less is lost in making the socket
TRACE_MM = 0.01  # a patch this deep changes nothing, and is measured as a deeper one would be
EASING_ROUNDS = 6
EASING_GAIN = 1.25  # a control moves the edge of its place by less than the middle
EATEN_MM = 0.15  # a relief may fall short by this much before it is made up


@dataclass(frozen=True)
class Change:
    """One proposed change to a control of the design, or to a patch at a finding's place.

    `before` and `after` are the figures that the report shows, so they include what the other changes do.
    For a change that isn't taken, `after` is the figure if it were taken too.
    """

    name: str  # what `Revision.apply` knows it by: the control's key, unless two changes want that control
    key: str
    label: str
    before: float
    after: float
    unit: str
    reason: str
    source: str  # marked published, derived or assumed
    findings: tuple[Finding, ...]
    asked: float  # what is added to the control's value
    taken: bool = True  # whether it is proposed. Changes for findings that conflict are offered, but left
    site: Site | None = None  # the place that it shapes, if it is for one
    along: Mapping[str, float] = field(default_factory=dict, hash=False)  # what is added to other controls

    @property
    def step(self) -> float:
        return self.after - self.before

    @property
    def is_sizing(self) -> bool:
        """Whether it changes the socket all over."""
        return self.key in (VOLUME, ALL_ROUND)

    @property
    def tightens(self) -> bool:
        """A deeper zone and a higher brim do, and so does a smaller size."""
        return (self.asked > 0) != self.is_sizing

    def asking(self, step: float, why: str = "") -> "Change":
        """With another step, and a sentence more of reason."""
        reason = self.reason if why in self.reason else f"{self.reason} {why}"
        return replace(self, asked=step, after=self.before + step, reason=reason)

    def described(self) -> str:
        """The change and its reason, in a sentence or two."""
        return next(described([self]))


def described(changes: Iterable[Change]) -> Iterator[str]:
    """One paragraph for each reason: the changes that it calls for, and then the reason."""
    by_reason: dict[str, list[str]] = {}
    for change in changes:
        amount = f"{change.label}: {change.before:z.1f} to {change.after:z.1f} {change.unit}."
        by_reason.setdefault(change.reason, []).append(amount)
    return (" ".join([*amounts, reason]) for reason, amounts in by_reason.items())


def figure_of(design: Design, key: str) -> float:
    """What the report shows for a control: a zone, a patch and the volume as the mould has them."""
    if key == VOLUME:
        return design.review.sizing[VOLUME]
    if key in design.template.zones:
        return design.target_mm(key) if key in design.review.trimmed else design.zones[key]
    if key.startswith("patch.") and key.removeprefix("patch.") in design.edits.patches:
        measured = design.control(key).measured
        return _value(design, key) if measured is None else measured
    return _value(design, key)


def figure_at(design: Design, site: Site, step: float) -> float:
    """A site's figure before a `step`. With no patch there yet, it is the depth where that will lie."""
    if not site.zone and site.patch not in design.edits.patches:
        design = with_steps(design, {site.key: float(np.copysign(TRACE_MM, step))}, [site])
    return figure_of(design, site.key)


def _value(design: Design, key: str) -> float:
    """The usual keys are read directly, since listing every control takes longer than making the socket."""
    if key in design.template.zones:
        return design.target_mm(key)
    if key.startswith("patch."):
        patch = design.edits.patches.get(key.removeprefix("patch."))
        return patch.depth_mm if patch else 0.0
    sizes = {VOLUME: design.edits.volume_percent, ALL_ROUND: design.edits.all_round_mm}
    return sizes[key] if key in sizes else design.control(key).value


def stepped(
    design: Design,
    what: str | Site,
    step: float,
    reason: str,
    source: str,
    findings: tuple[Finding, ...] = (),
) -> Change | None:
    """A control, or a site's patch, moved by a `step` that suits an average limb. None if there is no such
    control: a template needn't have every zone that the rules know, and the brim may have cut one away."""
    key, site = (what, None) if isinstance(what, str) else (what.key, what)
    if key in design.review.trimmed:
        return None
    control = next((control for control in design.controls if control.key == key), None)
    if control:
        label, value, unit, (low, high) = control.label, control.value, control.unit, control.limits
    elif site:
        label, value, unit, low, high = site.patch, 0.0, "mm", -np.inf, np.inf
    else:
        return None
    if zone := design.review.layout.template.zones.get(key):
        by_size = max(
            float(np.median(design.review.zoned_depth.take(design.review.layout.cores[key]))) - value, 0
        )
        low = max(low, zone.usual_mm[0] - PAST_USUAL_MM.value - by_size)
        is_relief = zone.over_bone or zone.usual_mm[1] <= 0  # which no revision makes a carve
        high = (0 if is_relief else min(high, zone.usual_mm[1] + PAST_USUAL_MM.value / 2)) - by_size
    elif unit == "%":
        low, high = -MAX_VOLUME_PERCENT.value, MAX_VOLUME_PERCENT.value
    elif site and "bone" in site.names:
        high = 0
    wanted = value + step * (min(design.limb.size, 1) if unit == "mm" else 1)
    asked = float(np.clip(round(wanted, 1), min(low, value), max(high, value))) - value
    if key == VOLUME:
        label = VOLUME_LABEL
        reason += " The typed girths and widths change with it." * bool(design.edits.girths)
    before = figure_at(design, site, step) if site else figure_of(design, key)
    return Change(key, key, label, before, before + asked, unit, reason, source, findings, asked, site=site)


def with_steps(design: Design, steps: Mapping[str, float], sites: Iterable[Site] = ()) -> Design:
    """With these amounts added to its controls, as far as they go. A site with no control gets a patch."""
    limits = {control.key: control.limits for control in design.controls}
    new = {site.key: site for site in sites if site.key in steps and site.key not in limits}
    any_depth = next(control.limits for control in design.controls if control.group == "zones") if new else ()
    values = {
        key: round(float(np.clip(_value(design, key) + step, *limits.get(key, any_depth))), 2)
        for key, step in steps.items()
    }
    for key, site in new.items():
        design = design.add_patch(site.patch, values.pop(key), at=design.limb.frame.to_world(site.point))
    return design.set(values) if values else design


def changed(design: Design, changes: Sequence[Change], sore: Sequence[Site] = ()) -> Design:
    """The design with these changes made.

    A smaller size moves the whole wall in. So a place is eased further until a relief that was asked for
    there is whole, and until the wall is no closer to any `sore` place than it was. A zone that
    the brim cuts away, before the changes or through them, is edited only by a change of its own.
    """
    steps = defaultdict[str, float](float)
    for change in changes:
        for key, step in {change.key: change.asked, **change.along}.items():
            steps[key] += step
    reliefs = {change.site: change.asked for change in changes if change.site and change.asked < 0}
    # A rule also eases zones other than its finding's own place.
    beside = {c.key: c.asked for c in changes if c.findings and not c.site and c.asked < 0}
    sites = [*sore, *(change.site for change in changes if change.site)]
    own = {change.key for change in changes}
    cut = design.review.trimmed - own
    for _ in range(EASING_ROUNDS):
        result = with_steps(design, {key: step for key, step in steps.items() if key not in cut}, sites)
        if newly_cut := result.review.trimmed - own - cut:
            cut |= newly_cut
            result = with_steps(design, {key: step for key, step in steps.items() if key not in cut}, sites)
        easing: dict[str, float] = {}
        for site in (*sore, *reliefs):
            closer = site.place.deepened_mm(design.review, result.review)
            eaten = site.place.deepening_mm(design.review, result.review).min() - reliefs.get(site, np.inf)
            if closer > SAME_DEPTH_MM or eaten > EATEN_MM:
                mm = max(EASING_GAIN * closer + SAME_DEPTH_MM, eaten, easing.get(site.key, 0))
                easing[site.key] = mm
        for zone in beside.keys() & design.template.zones.keys():
            eaten = result.review.wall_zones[zone] - design.review.wall_zones[zone] - beside[zone]
            if eaten > EATEN_MM:
                easing[zone] = max(eaten, easing.get(zone, 0))
        if not easing.keys() - cut:
            break
        for key, mm in easing.items():
            steps[key] -= mm
    return result


def as_made(changes: Iterable[Change], made: Design) -> tuple[Change, ...]:
    """Each with the figure that this design has."""
    return tuple(replace(change, after=figure_of(made, change.key)) for change in changes)
