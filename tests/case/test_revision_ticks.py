"""Whichever changes are ticked, a revision shows the figures, warnings and alerts that the version gets."""

import re
from dataclasses import replace

import numpy as np
import pytest

import socketassist as sa
from socketassist.case.balancing import propose_balance
from socketassist.case.changes import figure_of
from socketassist.case.forewarning import worsened
from socketassist.case.revision_load import LoadCheck
from socketassist.core.flags import new_warnings
from socketassist.mechanics.comparison import compare_loads, told_apart
from tests.support.revising import every_finding, revised, weighing, without_load

SORE_AND_LOOSE = ("pain=distal_tibia", "loose")


@pytest.fixture(scope="module")
def plain(design):
    return without_load(design)


def assert_foretold(revision, take):
    names = {change.name for change in revision.changes}
    shown, made = revision.ticked(take, names - take), revision.apply(take, names - take)
    assert {change.name for change in shown.changes if change.taken} == take
    for change in shown.changes:
        with_it = {c.name for c in shown.changes if c is change or (c.taken and c.key != change.key)}
        got = made.design if change.taken else revision.design(with_it, names - with_it)
        assert change.after == pytest.approx(figure_of(got, change.key), abs=1e-6), change.name
    said = [words for words in shown.advice if "changes raise a new" in words]
    new = new_warnings(made.flags, revision.case.flags)
    assert len(said) == len(new) and all(f.message in words for f, words in zip(new, said, strict=True))
    assert shown.advice[: len(shown.alerts)] == shown.alerts


@pytest.mark.parametrize("seed", range(8))
def test_for_any_ticks_the_figures_and_new_flags_are_the_next_versions(seed, plain):
    random, findings = np.random.default_rng(seed), every_finding(plain)
    found = [findings[index] for index in random.choice(len(findings), 2, replace=False)]
    revision = revised(plain, *found, *SORE_AND_LOOSE, sock_ply=int(random.integers(7)))
    assert not new_warnings(revision.apply().open_alerts(), revision.case.flags)
    for _ in range(4):
        ticks = {change.key: change.name for change in revision.changes if random.random() < 0.6}
        assert_foretold(revision, set(ticks.values()))


def test_a_step_of_volume_is_shown_on_top_of_the_socks_and_is_not_proposed(plain):
    revision = revised(plain, *SORE_AND_LOOSE, sock_ply=3)
    volume = next(change for change in revision.changes if change.name == "volume")
    by_socks = revision.design().review.sizing["volume"]
    assert not volume.taken and "on top of" in volume.reason and by_socks < volume.before - 3
    assert volume.after == pytest.approx(by_socks + volume.asked, abs=0.2)


def test_a_change_that_would_raise_an_alert_is_announced_first_and_not_ticked(plain):
    revision = revised(plain, *SORE_AND_LOOSE, sock_ply=8)
    socks = next(change for change in revision.changes if change.name == "all_round")
    assert not socks.taken and "new alert" in socks.reason and not revision.apply().open_alerts()
    alerts = revision.apply(take=["all_round"]).open_alerts()
    assert alerts and all(any(flag.message in words for words in revision.alerts) for flag in alerts)
    assert "new alert" in revision.advice[0]


def test_an_acknowledged_alert_is_announced_if_it_will_hold_the_files_back_again(plain):
    case = sa.Case(plain.set({"patellar_tendon": 14}))
    for alert in case.open_alerts():
        case = case.acknowledge(alert)
    revision = revised(case, "loose")
    alerts = revision.apply().open_alerts()
    assert alerts and all(any(flag.message in words for words in revision.alerts) for flag in alerts)


def test_balance_announces_the_flags_of_the_case_and_not_only_those_of_the_design(design):
    revision = propose_balance(sa.Case(weighing(design, 80)))
    names = [change.name for change in revision.changes]
    for take in (names, names[::2]):
        assert_foretold(revision, set(take))
    grip = replace(revision.changes[0], name="volume", key="volume", asked=-12.0)
    tight = replace(revision, changes=(grip,))
    (entry,) = (flag for flag in tight.apply().flags if flag.code == "entry")
    assert any(entry.message in words for words in tight.quoted().advice)


def test_the_load_in_the_advice_is_that_of_the_ticked_changes(design):
    revision = revised(weighing(design, 80), "pain=fibular_head", "pain=distal_tibia")
    fewer = revision.ticked(leave=["fibular_head"])
    loads = (sa.estimate_load(each, 80) for each in (revision.start, fewer.design()))
    (said,) = (words for words in fewer.advice if words.startswith("Load"))
    assert next(iter(compare_loads(*loads).described())) in said and said not in revision.advice
    assert not revision.ticked(leave=[change.name for change in revision.changes]).effects


def test_a_depth_that_is_merged_into_the_size_is_still_named(plain):
    tight = plain.set({"volume": -9, "patellar_tendon": 9})
    (flag,) = (flag for flag in tight.flags if flag.code == "sizing")
    assert not any(flag.code == "zone_depth" and flag.subject == "patellar_tendon" for flag in tight.flags)
    assert f"patellar bar {tight.zones['patellar_tendon']:.1f} mm (usually 4.2 to 9.1)" in flag.advice


@pytest.mark.parametrize(
    ("peaks", "words"),
    [((10.8, 11.2), ("10.8", "11.2")), ((78.6, 79.4), ("78.6", "79.4")), ((9, 12), ("9", "12"))],
)
def test_two_peaks_are_given_with_enough_decimals_to_differ(peaks, words):
    assert told_apart(*peaks) == words


@pytest.mark.parametrize(("rise_kpa", "count"), [(0.2, 0), (1.2, 1)])
def test_a_bone_is_relieved_only_for_a_rise_that_the_model_resolves(rise_kpa, count, design, monkeypatch):
    check = LoadCheck(weighing(design, 80), ())
    name, zone = max(check.before.zones.items(), key=lambda each: each[1].over_bone * each[1].peak_kpa)
    after = replace(check.before, zones={name: replace(zone, peak_kpa=zone.peak_kpa + rise_kpa)})
    monkeypatch.setattr(check, "_after", lambda changes: after)
    peaks = [re.search(r"from (\S+) to (\S+) kPa", c.reason).groups() for c in check.with_reliefs([], ())]
    assert len(peaks) == count and all(float(was) < float(now) for was, now in peaks)


def test_a_bone_that_takes_the_load_of_an_added_relief_is_relieved_too(design, monkeypatch):
    check = LoadCheck(weighing(design, 80), ())
    bones, worst_kpa = ("distal_tibia", "fibular_head"), check.before.bone_peak_kpa

    def after(changes):
        """The load moves to the first bone that has no relief."""
        loaded = [name for name in bones if name not in {change.key for change in changes}][:1]
        zones = {name: replace(check.before.zones[name], peak_kpa=worst_kpa + 5) for name in loaded}
        return replace(check.before, zones=zones)

    monkeypatch.setattr(check, "_after", after)
    assert tuple(change.key for change in check.with_reliefs([], ())) == bones
    assert [change.key for change in check.with_reliefs([], ["fibular_head"])] == ["distal_tibia"]


def test_of_two_voids_each_is_compared_with_itself(design):
    two = design.add_patch("a", -8, angle_deg=180, up_mm=-90).add_patch("b", -6.5, angle_deg=-110, up_mm=-90)
    assert [flag.severity for flag in two.flags if flag.code == "void"] == ["warning"] * 2
    assert not sa.revise(two, sa.FittingVisit(comfort=9)).advice
    assert len(list(worsened(sa.Case(two.set({"patch.b": -7.5})), sa.Case(two)))) == 1
