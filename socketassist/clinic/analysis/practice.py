"""What a clinic does differently from the published templates, and how many versions its sockets take."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from socketassist.clinic.learning.learned_design import columns, usual_making
from socketassist.clinic.learning.making import MIN_CHOICES
from socketassist.clinic.record import LibraryCase
from socketassist.core.evidence import Figure
from socketassist.core.level import spoken
from socketassist.core.template import Template
from socketassist.formats.templates import load_template
from socketassist.geometry.arrays import Array
from socketassist.socket.checks import FLUSH_MM
from socketassist.socket.places import DIRECTIONS

NOTABLE_MM = Figure(1.0, "assumed", "less is within what one prosthetist varies by")
NOTABLE_PERCENT = Figure(1.5, "assumed", "of a volume or an area: about a thin sock")
NOTABLE_BRIM_MM = Figure(3.0, "assumed", "a brim is cut by hand to about this")
HABIT_SHARE = Figure(0.75, "assumed", "of the patients, who must differ the same way")


@dataclass(frozen=True)
class Departure:
    """One habit. `clinic` and `template` are the medians, or the choices, of each."""

    subject: str
    words: str
    clinic: float | str
    template: float | str


@dataclass(frozen=True)
class VersionsTaken:
    """How many versions it took to reach an accepted socket."""

    sockets: int
    median: float
    most: int
    first_time: int  # sockets whose first version was accepted
    words: str


def departures(cases: Sequence[LibraryCase], lift_mm: Array) -> tuple[Departure, ...]:
    """From one case for each patient, each beside its own style's template. The largest zones come first."""
    if len(cases) < MIN_CHOICES.value:
        return ()
    styles = Counter(case.template for case in cases)
    templates = {name: load_template(cases[0].level, name) for name, _ in styles.most_common()}
    zones = sorted(_zones(cases, templates), key=lambda zone: -abs(float(zone.clinic) - float(zone.template)))
    return (
        *zones,
        *_sizing(cases, templates),
        *_brim(lift_mm),
        *_making(cases, next(iter(templates.values()))),
    )


def in_words(found: Sequence[Departure], patients: int) -> list[str]:
    """A sentence for each, or the one that says why there is none."""
    if patients < MIN_CHOICES.value:
        return [f"It takes {MIN_CHOICES.value:g} patients to tell a habit, and there are fewer."]
    return [one.words for one in found] or ["Nothing: the sockets follow the template, on the whole."]


def versions_taken(cases: Sequence[LibraryCase]) -> VersionsTaken | None:
    """Of the cases that have an accepted version; None if none has."""
    if not (counts := [case.history.version for case in cases if case.history and case.history.accepted]):
        return None
    middle, first_time = median(counts), counts.count(1)
    words = (
        f"An accepted socket took {middle:g} version{'s' * (middle != 1)} (the median of {len(counts)}), and "
        f"{max(counts)} at most. {first_time} of {len(counts)} fitted first time."
    )
    return VersionsTaken(len(counts), middle, max(counts), first_time, words)


def _habits(
    own: Sequence[Mapping[str, float]], usual: Sequence[Mapping[str, float]], notable: float
) -> Iterator[tuple[str, float, float, str]]:
    """Each figure that differs notably, and mostly the same way: its name, both medians, and how often."""
    published = columns(usual)
    for name, values in columns(own).items():
        known = np.isfinite(values + published.get(name, np.nan))
        if known.sum() >= MIN_CHOICES.value:
            ours, theirs = values[known], published[name][known]
            medians = float(np.median(ours)), float(np.median(theirs))
            alike = (ours - theirs) * (medians[0] - medians[1]) > 0
            if abs(medians[0] - medians[1]) >= notable and alike.mean() >= HABIT_SHARE.value:
                yield name, *medians, f"in {alike.sum()} of {len(alike)} patients"


def _zones(cases: Sequence[LibraryCase], templates: Mapping[str, Template]) -> Iterator[Departure]:
    labels = {name: zone.label for each in templates.values() for name, zone in each.zones.items()}
    usual = [{name: zone.depth_mm for name, zone in templates[case.template].zones.items()} for case in cases]
    for name, ours, theirs, often in _habits([case.zones for case in cases], usual, NOTABLE_MM.value):
        if abs(ours) < FLUSH_MM:
            change = f"left out, where the template has {abs(theirs):.1f} mm"
        elif ours * theirs <= 0:
            kind = "carved in" if ours > 0 else "built up"
            change = f"{kind} by {abs(ours):.1f} mm, where the template has {_depth_in_words(theirs)}"
        else:
            more = ("deeper", "shallower") if theirs > 0 else ("more room", "less room")
            change = (
                f"{abs(ours - theirs):.1f} mm {more[abs(ours) < abs(theirs)]} "
                f"({abs(ours):.1f} mm against {abs(theirs):.1f})"
            )
        yield Departure(name, f"{labels[name]}: {change}, {often}.", ours, theirs)


def _depth_in_words(mm: float) -> str:
    return f"a {abs(mm):.1f} mm {'carve' if mm > 0 else 'relief'}" if mm else "nothing"


def _sizing(cases: Sequence[LibraryCase], templates: Mapping[str, Template]) -> Iterator[Departure]:
    labels = {name: size.label for each in templates.values() for name, size in each.sizing.items()}
    usual = [{name: s.change_percent for name, s in templates[c.template].sizing.items()} for c in cases]
    for name, ours, theirs, often in _habits([case.sizing for case in cases], usual, NOTABLE_PERCENT.value):
        fit = "looser" if ours > theirs else "tighter"
        change = f"{fit} ({ours:+z.1f} % on the limb's, against {theirs:+z.1f})"
        yield Departure(name, f"{labels[name]}: {change}, {often}.", ours, theirs)


def _brim(lift_mm: Array) -> Iterator[Departure]:
    quarters = np.roll(lift_mm, len(lift_mm) // 8).reshape(len(DIRECTIONS), -1).mean(1)
    for where, mm in zip(DIRECTIONS, quarters.tolist(), strict=True):
        if abs(mm) >= NOTABLE_BRIM_MM.value:
            words = f"Trimline: about {abs(mm):.0f} mm {'higher' if mm > 0 else 'lower'} {where}."
            yield Departure("trimline", words, mm, 0.0)


def _making(cases: Sequence[LibraryCase], template: Template) -> Iterator[Departure]:
    if not (usual := usual_making(cases)):
        return
    making, held = template.making, template.suspension.name if template.suspension else "none"
    if usual.wall_mm and usual.wall_mm != making.wall_mm:
        words = f"Wall: {usual.wall_mm:g} mm instead of {making.wall_mm:g}."
        yield Departure("wall_mm", words, usual.wall_mm, making.wall_mm)
    fitting = usual.fittings.get(usual.suspension or "")
    for subject, ours, theirs in (
        ("suspension", usual.suspension, held),
        ("fitting", fitting, making.fitting),
    ):
        if ours and ours != theirs:
            words = f"{subject.capitalize()}: {spoken(ours)} instead of {spoken(theirs)}."
            yield Departure(subject, words, ours, theirs)
