"""Does any revision press harder on a sore place?

    python -m benchmarks.sore_places changes|surface|peaks transtibial|transradial [COUNT]

`changes` reads the proposed changes for every combination of up to three findings at the zones. Kinds that
have the same rules count once. `surface` makes the socket for every combination of pain, a gap, a tight place
and the findings that have no place; it does so on a coarser chart, and for COUNT of them if that is given.
`peaks` estimates the load for a seeded sample, of which every other is revised with no weight given.
The limbs are the typical synthetic ones.
"""

import random
import sys
import time
from dataclasses import replace
from functools import cache
from itertools import combinations
from unittest.mock import patch

import socketassist as sa
from socketassist.case.changes import stepped
from socketassist.case.revising import by_rules
from socketassist.case.revision_rules import rules_for
from socketassist.case.sites import site_of
from socketassist.case.visits import KINDS, NO_PLACE
from socketassist.geometry.chart import Chart
from socketassist.geometry.spine import Spine
from tests.support import arms, limbs, spoil
from tests.support.revising import deepened_mm, every_finding, sore_zones, weighing

SAME_RULES = ("redness", "bruise", "callus", "wound")  # as pain, pain, pain and a blister
STRIDE = 4
WEIGHT_KG = 80


def typical(level):
    if level == "transradial":
        return sa.propose_socket(arms.typical().fit())
    whole = limbs.typical()
    return sa.propose_socket(whole.with_mesh(spoil.cropped(whole, 150).mesh.process()).fit(), "ptb")


def coarse(design):
    chart, spine = design.limb.chart, design.limb.chart.spine
    skip = -spine.cap % STRIDE
    wall = (values[skip::STRIDE] for values in (spine.centres, spine.axes, spine.fronts))
    thinned = Spine(*wall, (spine.cap + skip) // STRIDE)
    chart = Chart(thinned, chart.radii[::STRIDE, ::STRIDE], chart.edge[::STRIDE] / STRIDE)
    return sa.propose_socket(replace(design.limb, chart=chart, colours=None), design.template)


def with_a_sore_place(findings):
    return [found for count in (1, 2, 3) for found in combinations(findings, count) if sore_zones(found)]


def by_the_rules(design, combined):
    """The revision for each combination, before the load is estimated."""
    case, rules = sa.Case(design), rules_for(design.limb.level.name)
    sites = {finding: site_of(finding, design) for finding in every_finding(design)}
    for found in combined:
        visit = sa.FittingVisit.model_construct(findings=found)
        tried = sa.Case.of(case.record.having(case.open_version.logged(1, visit)))
        yield found, by_rules(tried, design, rules, {f: sites[f] for f in found}, sore_zones(found))


@patch("socketassist.case.revising.stepped", cache(stepped))  # a pure function, and most of the time
def changes(design, _):
    combined = with_a_sore_place(every_finding(design, [kind for kind in KINDS if kind not in SAME_RULES]))
    bad = sum(
        any(change.tightens and change.key in sore_zones(found) for change in revision.changes)
        for found, revision in by_the_rules(design, combined)
    )
    print(f"{len(combined)} combinations have a sore place. {bad} offer to deepen it.")


def surface(design, count):
    design = coarse(design)
    findings = every_finding(design, ("pain", "gap", "tight", "loose", *NO_PLACE))
    combined = with_a_sore_place([f for f in findings if not (f.kind == "loose" and f.place)])
    combined = random.Random(0).sample(combined, count) if count else combined
    found = {}
    for findings, revision in by_the_rules(design, combined):
        key = (
            frozenset((c.key, c.asked) for c in revision.changes if c.taken),
            frozenset(sore_zones(findings)),
        )
        if key not in found:
            found[key] = deepened_mm(design, revision.design(), key[1])
    bad = sum(mm > 0.02 for mm in found.values())
    print(
        f"{len(combined)} combinations, {len(found)} different sockets. {bad} "
        f"come closer to a sore place by over 0.02 mm; the most is {max(found.values()):.3f} mm."
    )


def peaks(design, count):
    rng, findings, weighed = random.Random(1), every_finding(design), weighing(design, WEIGHT_KG)
    whole = [finding for finding in findings if not finding.place]
    before, rises = sa.estimate_load(weighed), []
    while len(rises) < (count or 20):
        found = [*rng.sample(findings, 2), rng.choice(whole)]  # a change of size is the hardest case
        if not (sore := sore_zones(found) & before.zones.keys()):
            continue
        revision = sa.revise(design if len(rises) % 2 else weighed, sa.FittingVisit(findings=found))
        after = sa.estimate_load(made := revision.design(), WEIGHT_KG).zones
        rises.append(
            max(after[name].peak_kpa - before.zones[name].peak_kpa for name in sore if name in after)
        )
        words = "; ".join(finding.described() for finding in found)
        left = sum("isn't proposed" in change.reason for change in revision.changes)
        closer = deepened_mm(design, made, sore)
        print(f"{rises[-1]:+6.1f} kPa {closer:+5.2f} mm, {left} held back: {words}", flush=True)
    for name, some in (("With a weight", rises[::2]), ("With none", rises[1::2])):
        print(f"{name}: {sum(kpa > 0.1 for kpa in some)} of {len(some)} raise a sore place's peak.")


if __name__ == "__main__":
    check = {"changes": changes, "surface": surface, "peaks": peaks}[sys.argv[1]]
    check(typical(sys.argv[2]), int(sys.argv[3]) if len(sys.argv) > 3 else 0)
    print(f"{time.process_time():.0f} s of CPU")
