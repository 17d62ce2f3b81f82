"""`revise`: from what was found at a fitting to a proposed next version, with a reason for each change."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from socketassist.case.alignment import carried_words
from socketassist.case.case import Case
from socketassist.case.changes import MIN_STEP, VOLUME, Change, stepped
from socketassist.case.difference import is_one_scan
from socketassist.case.history import ON_TOP_OF_SOCKS
from socketassist.case.outcome import PISTONING_MM
from socketassist.case.revision import Forbidden, Revision
from socketassist.case.revision_load import LoadCheck
from socketassist.case.revision_rules import HERE, Rule, Rules, rules_for
from socketassist.case.sites import Site, site_of, sore_sites
from socketassist.case.skin_care import is_short_trial, skin_advice
from socketassist.case.sock_count import extra_ply, sock_change
from socketassist.case.visits import BROKEN_SKIN, Finding, FittingVisit
from socketassist.core.errors import InputError
from socketassist.core.evidence import Figure
from socketassist.core.level import lower_first
from socketassist.design.proposal import Design

CAREFUL_CARVE = Figure(0.5, "assumed", "on fragile or numb skin, a carve deepens by this share of its step")
URGENT_RELIEF = Figure(1.5, "assumed", "broken skin, or a mark after a short trial, needs this much more")
Sites = dict[Finding, Site | None]


def revise(
    case: Case | Design, visit: FittingVisit | None = None, *, start: Design | None = None
) -> Revision:
    """Record a fitting of the open version, and propose the next one by the level's rules.

    Without a `visit`, the version's latest one is used. The socks that were worn set the size. No proposed
    change brings the wall closer to a sore place, or raises its estimated peak. Where the patient's weight is
    known, the load estimate also helps to tell causes apart, and checks the other bones. The changes are
    made to `start`, if an input such as the weight has been corrected since the fitting.
    """
    case = Case.of(case).record_visit(visit) if visit else Case.of(case)
    if not case.visits:
        raise InputError("this version has no fitting to revise from. Record one first.", argument="finding")
    design, rules = start or case.design, rules_for(case.design.limb.level.name)
    sites = {finding: site_of(finding, design) for finding in findings_of(case.visits[-1], rules)}
    sore = tuple(site for finding, site in sites.items() if site and finding.is_sore)
    load = LoadCheck(design, sore)
    once_sore = {site.key for site in sore_sites(case, design)}
    revision = by_rules(case, design, rules, sites, once_sore, sinks=load.sinks).safe()
    not_to_ease = {key for key, rises in revision.forbidden if not rises}
    changes = load.sparing(load.with_reliefs(revision.changes, not_to_ease), not_to_ease)
    while tuple(changes) != revision.changes:
        revision = replace(revision, changes=tuple(changes)).safe()
        if revision.changes != tuple(changes):  # what stays proposed must spare the sore places by itself
            changes = load.sparing(revision.changes, {site.key for site in sore})
    return replace(revision, load=load).quoted()


def by_rules(
    case: Case, design: Design, rules: Rules, sites: Sites, once_sore: Collection[str], *, sinks: bool = False
) -> Revision:
    """What the rules and the socks call for, before any socket is made or any load is estimated.

    `once_sore` has the keys of the places that were sore in this version or its parent.
    """
    visit, fit = case.visits[-1], _fit_of(case, rules)
    advice = list(skin_advice(visit, design.limb.patient))
    advice += [words] if (words := " ".join(carried_words(case.open_version))) else []
    if sinks and not fit and all(sites.values()) and sites and visit.sock_ply is None:
        fit = {"loose"}
        advice.append("By the load estimate the limb sinks too far, so the socket counts as loose.")
    if any(finding not in visit.findings for finding in sites):
        advice.append(f"With {visit.pistoning_mm:g} mm of pistoning, the socket counts as loose (assumed).")
    elif (visit.pistoning_mm or 0) >= PISTONING_MM.value and all(f.kind != "pistoning" for f in sites):
        advice.append(
            f"It pistoned by {visit.pistoning_mm:g} mm. That is more than a good fit has, but doesn't show "
            "by itself that it is loose (assumed). Check what holds it on. To have changes proposed, add "
            "Pistoning as a finding."
        )
    suited = [rule for rule in rules.rules if rule.suits(design)]
    matched = {f: rule for f in sites if (rule := _rule(f, sites, fit, suited))}
    advice += [
        f"{f.described()}: no rule covers this. Edit the design yourself."
        for f in sites
        if f not in matched and f.kind not in ("rash", "swelling")  # which the skin's advice covers
    ]
    advice += [rule.advice for rule in matched.values() if rule.advice]
    advice += [
        f"{f.described()}: the brim has cut that zone away, so its depth stays. Check the trimline there."
        for f, rule in matched.items()
        if HERE in rule.change and (site := sites[f]) and site.key in design.review.trimmed
    ]
    wanted = [c for f, rule in matched.items() for c in _changes(design, visit, f, sites[f], rule)]
    wanted = _without_side_effects(wanted, sites, once_sore)
    opposed = _opposed(wanted)
    sore = tuple(site for finding, site in sites.items() if site and finding.is_sore)
    wanted = [c for c in wanted if not (c.tightens and any(c.key == site.key for site in sore))]
    changes: list[Change] = []
    for change in _merged(wanted, {finding for pair in opposed for finding in pair}):
        change = _between_tried(change, case, rules) if change.key == VOLUME else change
        if abs(change.asked) >= MIN_STEP:
            changes.append(change)
        else:
            advice.append(f"{change.label} is as far as a revision takes it. Palpate, or scan again.")
    conflicts = [
        f"{first.described()} and {lower_first(second.described())} call for opposite changes, so neither is "
        "proposed. Check both on the patient, and take the changes that hold."
        for first, second in opposed
    ]
    if socks := sock_change(case, design):
        changes, against = _with_socks(changes, socks, sites, design)
        conflicts += against
    forbidden = _forbidden(matched, sites)
    changes, ruled_out = _heeding(changes, forbidden)
    said = tuple(dict.fromkeys(advice))
    return Revision(
        case, design, tuple(changes), (*conflicts, *ruled_out), said, sore=sore, forbidden=forbidden
    )


def findings_of(visit: FittingVisit, rules: Rules) -> list[Finding]:
    """Those that were recorded, with pistoning if enough of it was measured."""
    limit = rules.loose_from.get("pistoning_mm")
    pistons = bool(limit and (visit.pistoning_mm or 0) >= limit.value)
    return list(dict.fromkeys([*visit.findings, *[Finding(kind="pistoning")] * pistons]))


def _fit_of(version: Case, rules: Rules) -> set[str]:
    """Whether the whole socket was loose or tight, by its latest findings or else by the socks worn."""
    whole = {finding.kind for finding in findings_of(version.visits[-1], rules) if not finding.is_local}
    extra, limit = extra_ply(version), rules.loose_from.get("sock_ply")
    if limit and abs(extra) >= limit.value:
        whole.add("loose" if extra > 0 else "tight")
    return _overall_fit(whole)


def _with_socks(
    changes: Sequence[Change], socks: Change, sites: Sites, design: Design
) -> tuple[list[Change], list[str]]:
    """The socks measure what a rule's step of volume only guesses, so such a step is then only offered."""
    sizes = [change for change in changes if change.key == VOLUME]
    against = [f for c in sizes if c.tightens != socks.tightens for f in c.findings if not sites[f]]
    if design.interface.pad_mm and not socks.tightens and not sizes:
        why = "It isn't proposed, since a child is meant to grow into the socks' room."
        socks = replace(socks.asking(socks.asked, why), taken=False)
    if not socks.taken:
        return [socks, *changes], []
    changes = [replace(c.asking(c.asked, ON_TOP_OF_SOCKS), taken=False) if c in sizes else c for c in changes]
    conflicts = [
        f"{finding.described()}, with {'more' if socks.tightens else 'fewer'} socks than it is meant for. "
        f"Try it with {'fewer' if socks.tightens else 'more'} before you change its size."
        for finding in against
    ]
    return [replace(socks, taken=not against), *changes], conflicts


def _forbidden(matched: Mapping[Finding, Rule], sites: Sites) -> Forbidden:
    return {
        (site.key if key == HERE and (site := sites[finding]) else key, way == "more"): finding
        for finding, rule in matched.items()
        for key, way in rule.forbids.items()
    }


def _heeding(changes: Sequence[Change], forbidden: Forbidden) -> tuple[list[Change], list[str]]:
    """The changes, with any that a finding's advice rules out only offered; and the words for each such."""
    heeded, conflicts = [], []
    for change in changes:
        if change.taken and (finding := forbidden.get((change.key, change.asked > 0))):
            found = lower_first(finding.described())
            why = f"It isn't proposed, since it would make another finding worse: {found}."
            heeded.append(replace(change.asking(change.asked, why), taken=False))
            conflicts.append(
                f"{change.label}: its change isn't proposed, since it would make another finding worse: "
                f"{found}. Try the other changes first."
            )
        else:
            heeded.append(change)
    return heeded, conflicts


def _overall_fit(whole: Collection[str]) -> set[str]:
    """Whether the whole socket is loose or tight. Said to be both, it is taken for neither."""
    if "tight" in whole:
        return set() if "loose" in whole else {"tight"}
    return {"loose"} if "loose" in whole or "pistoning" in whole else set()


def _between_tried(change: Change, case: Case, rules: Rules) -> Change:
    """A volume that goes at most halfway back to a version, on this scan, that had the opposite fault."""
    opposite = "loose" if change.asked > 0 else "tight"
    for version in case.others:
        if not (version.visits and is_one_scan(version.design.limb, case.design.limb)):
            continue
        halfway = (version.design.review.sizing[VOLUME] - change.before) / 2
        if opposite in _fit_of(version, rules) and 0 < halfway * change.asked < change.asked**2:
            why = f"Version {version.number} was {opposite}, so this lies between the two."
            change = change.asking(halfway, why)
    return change


def _rule(finding: Finding, sites: Sites, fit: set[str], rules: Sequence[Rule]) -> Rule | None:
    site = sites[finding]
    gapes = site and any(f.kind == "gap" and other and site.is_at(other) for f, other in sites.items())
    circumstances = fit | ({"gap"} if gapes else set())
    names = site.names if site else ()
    return next((rule for rule in rules if rule.matches(finding.kind, names, circumstances)), None)


def _changes(
    design: Design, visit: FittingVisit, finding: Finding, site: Site | None, rule: Rule
) -> Iterator[Change]:
    reason, zones = f"{finding.described()}: {rule.reason}.", design.review.layout.template.zones
    is_urgent = finding.kind in BROKEN_SKIN or (finding.is_sore and is_short_trial(visit))
    for key, step in rule.change.items():
        if key in zones and step > 0:
            if zones[key].follows_sizing:  # this style has no carve there
                continue
            step *= CAREFUL_CARVE.value if design.limb.patient.skin else 1
        elif key == HERE and step < 0 and is_urgent:
            step *= URGENT_RELIEF.value
        what = site if key == HERE and site else key
        if change := stepped(design, what, step, reason, rule.citation, (finding,)):
            yield change


def _is_direct(change: Change, sites: Sites) -> bool:
    """Whether it changes what its finding is about: that place or, with none, the whole socket's size."""
    site = sites[change.findings[0]]
    return change.key == site.key if site else change.unit == "%"


def _without_side_effects(changes: Sequence[Change], sites: Sites, sore: Collection[str]) -> list[Change]:
    """A finding about a control outweighs another's side effect, and no support is added where it hurt."""
    barred = {(change.key, not change.tightens) for change in changes if _is_direct(change, sites)}
    barred |= {(key, True) for key in sore}
    return [c for c in changes if _is_direct(c, sites) or (c.key, c.tightens) not in barred]


def _opposed(changes: Sequence[Change]) -> list[tuple[Finding, Finding]]:
    """The pairs of findings that want one control moved both ways."""
    pairs = (
        (first.findings[0], second.findings[0])
        for first, second in combinations(changes, 2)
        if first.key == second.key and first.asked * second.asked < 0
    )
    return list(dict.fromkeys(pairs))


def _merged(changes: Sequence[Change], in_conflict: Collection[Finding]) -> Iterator[Change]:
    """One change for each control and direction. Two findings with one remedy don't double its size."""
    groups: dict[tuple[str, bool], list[Change]] = {}
    for change in changes:
        groups.setdefault((change.key, change.asked > 0), []).append(change)
    for (key, rises), group in groups.items():
        findings = tuple(finding for change in group for finding in change.findings)
        contested = (key, not rises) in groups
        yield replace(
            max(group, key=lambda change: abs(change.asked)),
            name=f"{key}_{'more' if rises else 'less'}" if contested else key,
            reason=" ".join(
                dict.fromkeys(s for change in group for s in re.split(r"(?<=\.) ", change.reason))
            ),
            findings=findings,
            taken=not contested and any(finding not in in_conflict for finding in findings),
        )
