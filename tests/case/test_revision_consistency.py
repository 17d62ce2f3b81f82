"""A revision never contradicts its own advice, and says what its changes will bring."""

import re
from itertools import product

import pytest

import socketassist as sa
from socketassist.case.revising import by_rules
from socketassist.case.revision_load import LoadCheck
from socketassist.case.revision_rules import rules_for
from socketassist.case.sites import site_of
from tests.support import brims
from tests.support.revising import every_finding, revised, without_load

# What each piece of advice rules out, read from its words: the start of the keys that may not be lowered.
RULED_OUT = {
    "Don't lower the medial brim": ("trimline.ramus", "trimline.medial", "trimline_medial"),
    "Don't make it smaller": ("volume", "all_round"),
    "A smaller socket wouldn't help": ("volume", "all_round"),
    "not more relief": ("distal_end",),
    "Fill the gap under the end": ("distal_end",),
}


@pytest.fixture(scope="module")
def designs(design, arm):
    thigh = sa.confirm_landmarks(sa.fit_limb(sa.synthetic_scan("transfemoral", None), "transfemoral"))
    contained = sa.propose_socket(brims.with_widths(thigh, 122, 84), "ischial_containment")
    return {each.limb.level.name: without_load(each) for each in (design, sa.propose_socket(arm), contained)}


def warnings(design):
    return {(flag.code, flag.subject): flag.message for flag in design.flags if flag.severity != "info"}


def calling_for(rule):
    """The shortest lists of findings that this rule is for."""
    for kind, place in product(rule.findings, rule.at or [None]):
        when = {None: [], "gap": [f"gap={place}"]}.get(rule.when, [rule.when])
        yield [sa.Finding.parse(text) for text in (f"{kind}={place}" if place else kind, *when)]


@pytest.mark.parametrize("level", ["transtibial", "transradial", "transfemoral"])
def test_no_other_finding_gets_a_change_ticked_that_the_advice_rules_out(designs, level):
    design, rules = designs[level], rules_for(level)
    forbidding = [rule for rule in rules.rules if any(words in rule.advice for words in RULED_OUT)]
    assert forbidding == [rule for rule in rules.rules if rule.forbids]
    assert all(rule.forbids for rule in rules.rules if re.search("Don't|[Nn]ever|wouldn't", rule.advice))
    others = every_finding(design)
    sites = {finding: site_of(finding, design) for finding in others}
    for found, other in product((found for rule in forbidding for found in calling_for(rule)), others):
        case = sa.Case(design).record_visit(sa.FittingVisit(findings=[*found, other]))
        revision = by_rules(case, design, rules, {each: sites[each] for each in (*found, other)}, ())
        keys = {
            key for words, keys in RULED_OUT.items() if words in " ".join(revision.advice) for key in keys
        }
        assert not [c.key for c in revision.changes if c.taken and c.asked < 0 and c.key in keys]


def test_a_roll_keeps_its_brim_and_gets_all_of_its_room_in_a_smaller_socket(designs):
    design = designs["transfemoral"].resize(percent=-3)
    revision = revised(design, "pain=ramus", "roll", sock_ply=2)
    changes, made = {change.key: change for change in revision.changes}, revision.design()
    assert not changes["trimline.ramus"].taken and "roll" in " ".join(revision.conflicts)
    assert changes["all_round"].taken and (made.review.trim == design.review.trim).all()
    for zone in ("medial_brim", "ramus"):
        assert made.zones[zone] - design.zones[zone] == pytest.approx(changes[zone].asked, abs=0.3)
    new = warnings(made).keys() - warnings(design).keys()
    assert ("relief_lost", "medial_brim") not in new
    assert all(warnings(made)[each] in " ".join(revision.advice) for each in new)


def test_a_ledge_that_a_relief_would_make_is_foretold_as_new_and_then_as_worse(designs):
    grips = (designs["transradial"].adjust(medial_supracondylar=mm / 2) for mm in range(30, 8, -1))
    design = next(each for each in grips if ("steep_grip", "medial_supracondylar") not in warnings(each))
    revision = revised(design, "pain=medial_epicondyle")
    assert warnings(revision.design())["steep_grip", "medial_supracondylar"] in " ".join(revision.advice)
    again = revised(revision.design(), "pain=medial_epicondyle")
    (said,) = (words for words in again.advice if "ledge" in words)
    assert said.startswith("The proposed changes make a warning worse.")
    assert warnings(again.design())["steep_grip", "medial_supracondylar"] in said
    assert "ledge" not in " ".join(revised(revision.design(), "pain=distal_end").advice)


def test_a_sore_ramus_in_extra_socks_gets_its_volume_back(designs):
    revision = revised(designs["transfemoral"], "pain=ramus", sock_ply=3)
    assert [change.name for change in revision.chosen()] == ["all_round"]


def test_an_offered_change_says_which_warning_it_would_raise(designs):
    design = designs["transfemoral"].set({"brim.medial_ap": 79})
    revision = revised(design, "loose", "tight")
    assert not revision.chosen() and "medial A-P" in " ".join(revision.advice)


@pytest.mark.parametrize(("zone", "is_relief"), [("ramus", True), ("behind_trochanter", False)])
def test_a_relief_whose_edge_presses_is_enlarged_and_a_carve_never(designs, monkeypatch, zone, is_relief):
    def rises_kpa(check, changes):
        """As where no depth lowers the peak, and a larger zone does."""
        settled = any(c.along for c in changes) or not any(c.taken for c in changes)
        return {} if settled else {check.sore[0]: 1.0}

    monkeypatch.setattr(LoadCheck, "_rises_kpa", rises_kpa)
    made = revised(designs["transfemoral"], f"pain={zone}").design()
    assert (made.control(f"{zone}.height").value > 1) == is_relief


def test_an_end_that_needs_contact_is_not_relieved_for_the_load_estimate(designs, monkeypatch):
    def rises_kpa(check, changes):
        eased = any(change.key == "distal_end" for change in changes)
        return {check.sore[0]: 1.0} if any(change.taken for change in changes) and not eased else {}

    monkeypatch.setattr(LoadCheck, "_rises_kpa", rises_kpa)
    revision = revised(designs["transtibial"], "pain=distal_end", "gap=distal_end", "sitting")
    assert revision.changes and "distal_end" not in {change.key for change in revision.changes}


@pytest.mark.parametrize("template", ["muenster", "northwestern", "below_epicondyles"])
def test_no_rule_makes_a_carve_of_a_relief(template, arm):
    design = without_load(sa.propose_socket(arm, template))
    reliefs = [name for name, zone in design.template.zones.items() if zone.usual_mm[1] <= 0]
    flush = design.adjust(**dict.fromkeys(reliefs, -0.2))
    for findings in (("pain=distal_end", "pistoning"), *((f"gap={name}",) for name in reliefs)):
        made = revised(flush, *findings).design()
        assert all(made.target_mm(name) <= 0 for name in reliefs)
