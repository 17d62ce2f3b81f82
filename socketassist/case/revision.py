"""A proposed next version: its changes, which of them are taken, and what they would bring about."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations

from socketassist.case.alignment import adapters_of
from socketassist.case.case import Case
from socketassist.case.changes import Change, as_made, changed, described, figure_of
from socketassist.case.forewarning import (
    left_behind,
    moved_widths,
    of_left,
    of_offered,
    of_ticked,
    of_worsened,
    raised,
    worsened,
)
from socketassist.case.history import as_chosen
from socketassist.case.revision_load import LoadCheck
from socketassist.case.sites import Site
from socketassist.case.visits import Finding
from socketassist.core.errors import InputError, unknown_name
from socketassist.core.flags import new_warnings
from socketassist.design.proposal import Design
from socketassist.mechanics.sore_places import SAME_DEPTH_MM

Forbidden = Mapping[tuple[str, bool], Finding]  # by a control's key, and whether it would rise


@dataclass(frozen=True)
class Revision:
    """What `revise` proposes. Nothing has changed until `apply` is called."""

    case: Case  # with the fitting recorded on the version that was tried
    start: Design  # that the changes are made to
    changes: tuple[Change, ...]
    conflicts: tuple[str, ...]  # findings that call for opposite changes
    advice: tuple[str, ...]  # what no change of shape can do, and what the load estimate says
    starts_version: bool = True  # otherwise it is an edit like any other, as Balance's changes are
    sore: tuple[Site, ...] = ()  # which the wall comes no closer to, whichever changes are taken
    forbidden: Forbidden = field(default_factory=dict, hash=False)  # what a finding's advice rules out
    alerts: tuple[str, ...] = ()  # the lines of `advice` that quote a new alert
    warnings: tuple[str, ...] = ()  # and those that quote a new warning, or one that gets worse
    load: LoadCheck | None = None
    effects: tuple[str, ...] = ()  # the lines of `advice` on the load, the widths and what is left behind
    _ticked: dict[frozenset[str], "Revision"] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    @property
    def realigns(self) -> bool:
        """Whether the adapters were changed, which calls for a next version even if the shape stays."""
        return self.starts_version and not adapters_of(self.case.open_version).are_neutral

    def chosen(self, take: Collection[str] = (), leave: Collection[str] = ()) -> tuple[Change, ...]:
        """The proposed changes, with those named in `take` and without those in `leave`.

        Each has the figure that the socket gets from just these changes.
        """
        return as_made(self._picked(take, leave), self.design(take, leave))

    def _picked(self, take: Collection[str], leave: Collection[str]) -> list[Change]:
        names = [change.name for change in self.changes]
        for name in {*take, *leave} - {*names}:
            raise InputError(unknown_name("change", name, names), code="unknown_change")
        chosen = [c for c in self.changes if (c.taken or c.name in take) and c.name not in leave]
        for first, second in combinations(chosen, 2):
            if first.key == second.key:
                raise InputError(f"{first.name} and {second.name} undo each other. Take one of them.")
        return chosen

    def design(self, take: Collection[str] = (), leave: Collection[str] = ()) -> Design:
        """The next design, to look at before deciding."""
        return changed(self.start, self._picked(take, leave), self.sore)

    def apply(self, take: Collection[str] = (), leave: Collection[str] = ()) -> Case:
        """The case at its next version. With nothing to change, it stays at the one that was tried."""
        chosen, design = self._picked(take, leave), self.design(take, leave)
        if not ((chosen and self.starts_version) or self.realigns):
            return self.case.with_design(design)
        made = (replace(c, reason=as_chosen(c.reason, proposed=c.taken)) for c in as_made(chosen, design))
        revised = self.case.branch(design, described(made))
        return revised.answering(self.case.visits[-1]) if chosen and self.case.visits else revised

    def ticked(self, take: Collection[str] = (), leave: Collection[str] = ()) -> "Revision":
        """As it reads with these changes taken and left: its figures, new warnings and alerts follow them.

        A change that is left has the figure that it would get if it were taken too.
        """
        names = frozenset(change.name for change in self._picked(take, leave))
        if names == {change.name for change in self.changes if change.taken}:
            return self
        if names not in self._ticked:
            changes = tuple(replace(change, taken=change.name in names) for change in self.changes)
            self._ticked[names] = replace(self, changes=changes).quoted(as_proposed=False)
        return self._ticked[names]

    def safe(self) -> "Revision":
        """Proposing nothing that would press on a sore place, or raise a new alert.

        If a sore place can't be eased enough, nothing that tightens is proposed, and failing that nothing is.
        """
        made, taken = self.design(), [change for change in self.changes if change.taken]
        if any(site.place.deepened_mm(self.start.review, made.review) > SAME_DEPTH_MM for site in self.sore):
            pressing = [change for change in taken if change.tightens] or taken
            return self._leaving(pressing, "it would press harder on a sore place").safe()
        if not (taken and self._raises_alert(made)):
            return self
        kept: list[Change] = []
        for change in sorted(taken, key=lambda change: change.tightens):  # what eases has the first claim
            if not self._raises_alert(changed(self.start, [*kept, change], self.sore)):
                kept.append(change)
        left = [change for change in taken if change not in kept] or taken
        return self._leaving(left, "it would raise a new alert").safe()

    def _leaving(self, left: Collection[Change], since: str) -> "Revision":
        why = f"It isn't proposed, since {since}."
        changes = (replace(c.asking(c.asked, why), taken=False) if c in left else c for c in self.changes)
        return replace(self, changes=tuple(changes))

    def _raises_alert(self, design: Design) -> bool:
        """One that leaving every change would avoid."""
        if not (alerts := self._next(design).open_alerts()):
            return False
        return bool(new_warnings(alerts, self._next(self.start).flags))

    def _next(self, design: Design) -> Case:
        """The case with this design, for its flags. No parts are built to see if a version would start."""
        starts = self.starts_version or self.case.frozen
        return self.case.branch(design) if starts else self.case.with_design(design)

    def quoted(self, *, as_proposed: bool = True) -> "Revision":
        """With each figure as the next socket has it, and advice on each warning or alert that is new."""
        taken, made = [change for change in self.changes if change.taken], self.design()
        now = self.case if self.start is self.case.design else self._next(self.start)
        later = self._next(made) if taken or self.realigns else now
        said, changes = list(of_ticked(raised(later, now), as_proposed=as_proposed)), list[Change]()
        said += of_worsened(worsened(later, now), as_proposed=as_proposed)
        for change in self.changes:
            if change.taken:
                changes += as_made([change], made)
                continue
            said += of_left(change, figure_of(made, change.key))
            together = [c for c in self.changes if c is change or (c.taken and c.key != change.key)]
            with_it = changed(self.start, together, self.sore)
            changes += as_made([change], with_it)
            said += of_offered(changes[-1], raised(self._next(with_it), now, later))
        alerts, warnings = (tuple(w for kind, w in said if kind == each) for each in ("alert", "warning"))
        load = tuple(self.load.effects(taken, made, as_proposed=as_proposed)) if self.load else ()
        lost = tuple(left_behind(self.case, later)) if self.starts_version else ()
        lost += tuple(moved_widths(self.start, made, [change.key for change in taken]))
        rest = (w for w in self.advice if w not in (*self.alerts, *self.effects, *self.warnings))
        advice = (*alerts, *lost, *rest, *load, *warnings)
        return replace(
            self,
            changes=tuple(changes),
            advice=advice,
            alerts=alerts,
            warnings=warnings,
            effects=(*lost, *load),
        )
