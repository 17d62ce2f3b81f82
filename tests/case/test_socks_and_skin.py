import random

import pytest
import trimesh

import socketassist as sa
from socketassist.case.balancing import propose_balance
from socketassist.case.outcome import suggests_accepting
from socketassist.forms.visit import visit_from
from socketassist.socket.socks import thickness_mm
from tests.support.limbs import codes
from tests.support.revising import (
    ShrinkingLimb,
    deepened_mm,
    every_finding,
    ply_of,
    revised,
    sore_zones,
    weighing,
    without_load,
)


@pytest.fixture(scope="module")
def plain(design):
    return without_load(design)


def taken(revision):
    return {change.key: change for change in revision.changes if change.taken}


@pytest.mark.parametrize("is_arm", [False, True])
def test_a_limb_that_has_shrunk_is_within_one_ply_after_one_revision(is_arm, known, known_arm, design, arm):
    first = sa.propose_socket(arm) if is_arm else design
    limb = ShrinkingLimb(known_arm if is_arm else known, first)
    for ply in range(3, 11):
        skin = limb.shrunk(ply, evenly=bool(ply % 2))
        worn = ply_of(limb.slack_mm(first, skin))
        revision = revised(first, "loose", sock_ply=worn)
        assert "all_round" in taken(revision) or revision.alerts
        second = revision.design(take=["all_round"])
        assert worn >= 2 and abs(limb.slack_mm(second, skin)) < 0.5  # one ply is 0.7 mm
        assert not codes(second) & {"relief_lost"}
        bony = [name for name, zone in first.template.zones.items() if zone.over_bone]
        assert all(second.zones[name] < 0 for name in bony if first.zones[name] < -0.5)


def test_the_intended_socks_stay_the_intended_ones(known, plain):
    roomy = plain.set({"sock_ply": 3})
    limb = ShrinkingLimb(known, roomy)
    assert not revised(roomy, sock_ply=3).changes and not taken(revised(roomy, sock_ply=4))
    for worn, room_mm in ((8, -1.5), (0, 1.2), (5, -0.3)):
        second = revised(roomy, sock_ply=worn).apply()
        assert limb.slack_mm(second.design, limb.points) == pytest.approx(room_mm, abs=0.25)
        assert second.design.intended_ply == 3 and not revised(second, sock_ply=3).changes


def test_a_later_scan_takes_back_the_size_that_the_socks_called_for(plain):
    case = revised(plain, sock_ply=3).apply(take=["all_round"])
    assert case.design.edits.all_round_mm and not sa.carry_over(case, plain.limb).design.edits


@pytest.mark.parametrize(("shrunk_mm", "warns"), [(1.2, False), (2.2, False), (-0.4, True)])
def test_a_later_scan_that_doesn_t_show_what_the_socks_did_is_flagged(shrunk_mm, warns, known, plain):
    skin = trimesh.Trimesh(known.scan().vertices, known.scan().faces, process=False)
    scan = sa.Scan(skin.vertices - shrunk_mm * skin.vertex_normals, skin.faces)
    case = revised(plain, sock_ply=3).apply(take=["all_round"])  # which are 1.2 mm thick
    later = sa.carry_over(case, sa.fit_limb(scan, "transtibial", plain.limb.side))
    assert ("socks_and_scan" in codes(later)) == warns
    assert "Size all round: -1.2 to 0.0 mm." in later.reasons
    for settled in (
        later.with_design(later.design.set({"all_round": -1.5})),
        later.record_visit(sa.FittingVisit(comfort=8)),
    ):
        assert "socks_and_scan" not in codes(settled)


def test_a_zone_whose_change_is_left_is_said_to_move_with_the_size(plain):
    revision = revised(plain, "pain=distal_tibia", sock_ply=3).ticked(["all_round"], ["patellar_tendon"])
    (said,) = (words for words in revision.advice if words.startswith("Patellar bar: without"))
    assert said.endswith(f"to {revision.design().zones['patellar_tendon']:.1f} mm.")


@pytest.mark.parametrize("mm", [-2.0, -0.7, 1.5])
def test_a_size_all_round_changes_the_volume_as_socks_do_and_takes_no_relief_away(mm, plain):
    made, ply = plain.set({"all_round": mm}), {-2.0: -7, -0.7: -1, 1.5: 5}[mm]
    evenly = plain.set({"sock_ply": ply}).review.sizing["volume"] - plain.review.sizing["volume"]
    percent = made.review.sizing["volume"] - plain.review.sizing["volume"]
    assert percent == pytest.approx(evenly * mm / thickness_mm(ply), rel=0.03)
    for name in ("fibular_head", "distal_tibia", "tibial_tuberosity"):
        assert made.zones[name] == pytest.approx(plain.zones[name] - max(mm, 0), abs=0.15)
    assert made.intended_ply == plain.intended_ply


def test_a_socket_that_is_tight_over_extra_socks_is_not_made_smaller(plain):
    revision = revised(plain, "tight", sock_ply=5)
    assert not taken(revision) and "fewer" in revision.conflicts[0]


def test_a_sore_end_in_five_ply_gets_a_smaller_socket_and_all_of_its_relief(plain):
    made = revised(plain, "pain=distal_tibia", sock_ply=5).design()
    assert made.review.sizing["volume"] < plain.review.sizing["volume"] - 4
    assert made.zones["distal_tibia"] < plain.zones["distal_tibia"] - 0.7


@pytest.mark.parametrize("place", ["patellar_tendon", "popliteal", "170/-95"])
@pytest.mark.parametrize("numbers", [{}, {"sock_ply": 8}])
def test_a_smaller_size_neither_eats_a_relief_nor_presses_where_it_hurts(place, numbers, plain):
    revision = revised(plain, f"redness={place}", "loose", "pain=distal_end", **numbers)
    site = revision.sore[0]
    for leave, least_mm in (([], 0.7), ([site.key], -0.02)):
        made = revision.design(take=["all_round"] * bool(numbers), leave=leave)
        assert made.review.sizing["volume"] < plain.review.sizing["volume"] - 1
        eased = (plain.review.depth - made.review.depth).take(site.place.middle)
        assert eased.min() > -0.02 and eased.max() > least_mm


def test_a_revision_and_its_history_quote_the_socket_as_it_is_made(plain):
    revision = revised(plain, "pain=distal_tibia", "loose")
    assert taken(revision)["patellar_tendon"].after == revision.design().zones["patellar_tendon"]
    assert taken(revision)["volume"].after == revision.design().review.sizing["volume"]
    for leave in ([], ["volume"]):
        case = revision.apply(leave=leave)
        was, now = (each.zones["patellar_tendon"] for each in (plain, case.design))
        history = " ".join(case.reasons)
        assert history.count("Patellar bar:") == 1 and f"Patellar bar: {was:.1f} to {now:.1f} mm" in history


@pytest.mark.parametrize(
    ("weight_kg", "findings"),
    [(80, ("pain=distal_end", "loose")), (None, ("pain=fibular_head", "pistoning"))],
)
def test_no_sore_peak_rises(weight_kg, findings, design):
    made, zone = revised(weighing(design, weight_kg), *findings).design(), findings[0].partition("=")[2]
    before, after = (sa.estimate_load(each, 80).zones[zone].peak_kpa for each in (design, made))
    assert after <= before + 0.1 and made.edits.volume_percent


def test_the_wall_comes_no_closer_to_a_sore_place_for_any_three_findings(plain):
    rng, findings = random.Random(0), every_finding(plain)
    whole = [finding for finding in findings if not finding.place]
    for _ in range(15):
        revision = revised(plain, *(found := [*rng.sample(findings, 2), rng.choice(whole)]))
        assert not any(change.tightens for change in revision.changes if change.key in sore_zones(found))
        assert deepened_mm(plain, revision.design(), sore_zones(found)) <= 0.02


def test_balance_spares_what_was_sore_keeps_its_ranges_and_settles(design):
    sore = ("medial_paratibial", "popliteal")
    case = (
        sa.Case(weighing(design, 80))
        .record_visit(sa.FittingVisit(findings=[f"pain={z}" for z in sore]))
        .branch()
    )
    balanced = (proposal := propose_balance(case)).apply()
    before, after = (sa.estimate_load(each.design) for each in (case, balanced))
    assert balanced.design.edits != case.design.edits
    assert deepened_mm(case.design, balanced.design, sore) <= 0.02
    assert all(after.zones[zone].peak_kpa <= before.zones[zone].peak_kpa + 0.3 for zone in sore)
    for name, zone in design.template.zones.items():
        if zone.usual_mm[0] <= case.design.zones[name] <= zone.usual_mm[1]:
            assert zone.usual_mm[0] <= balanced.design.zones[name] <= zone.usual_mm[1]
    assert sa.balance(balanced.design, sore=[site.place for site in proposal.sore]) is balanced.design


@pytest.mark.parametrize(
    ("suspension", "word"), [("pin", "lock"), ("suction", "valve"), ("sleeve", "sleeve")]
)
def test_the_advice_on_pistoning_suits_the_suspension(suspension, word, limb):
    advice = " ".join(revised(sa.propose_socket(limb, suspension=suspension, liner_mm=6), "pistoning").advice)
    assert word in advice and ("sleeve" in advice) == (suspension == "sleeve")


@pytest.mark.parametrize("kind", ["blister", "wound", "Ulcer"])
def test_broken_skin_says_to_stop_until_a_later_fitting_finds_none(kind, plain):
    revision = revised(plain, f"{kind}=fibular_head", comfort=9)
    assert "stop wearing" in revision.advice[0] and "stop wearing" in revision.case.visits[0].described()
    assert (
        taken(revision)["fibular_head"].asked
        < taken(revised(plain, "pain=fibular_head"))["fibular_head"].asked
    )
    second = revision.apply()
    assert "broken_skin" in codes(revision.case, "warning") & codes(second, "warning")
    assert "broken_skin" not in codes(second.record_visit(sa.FittingVisit(comfort=9)))


def test_skin_at_risk_gets_gentler_carves_and_a_check(plain):
    usual, careful = (
        revised(weighing(plain, None, skin=skin), "pain=distal_end", "loose") for skin in (None, "numb")
    )
    assert 0 < taken(careful)["medial_flare"].asked < taken(usual)["medial_flare"].asked
    assert "numb" in " ".join(careful.advice) and "numb" not in " ".join(usual.advice)


@pytest.mark.parametrize(
    ("skin", "visit", "suggested"),
    [
        (None, {"comfort": 9}, True),
        (None, {"comfort": 2}, False),
        (None, {"note": "Seen"}, False),
        (None, {"comfort": 9, "findings": ["blister=distal_end"]}, False),
        (None, {"comfort": 9, "sock_ply": 8}, False),
        (None, {"comfort": 9, "pistoning_mm": 15}, False),
        ("numb", {"comfort": 10, "worn_minutes": 5}, False),
        ("numb", {"comfort": 10, "worn_minutes": 60}, True),
    ],
)
def test_only_a_good_fitting_suggests_accepting(skin, visit, suggested, plain):
    case = sa.Case(weighing(plain, None, skin=skin))
    assert not suggests_accepting(case)
    assert suggests_accepting(case.record_visit(sa.FittingVisit(**visit))) is suggested


def test_a_fitting_with_only_a_note_shows_it_once(plain):
    case = sa.Case(plain).record_visit(visit := sa.FittingVisit(note="Clicks when walking."))
    assert visit.described() == "Clicks when walking"
    assert [text for _, _, text in case.open_version.visit_history()] == ["Note: Clicks when walking."]


@pytest.mark.parametrize(("text", "minutes"), [("20", 20), ("20 min", 20), ("1,5 h", 90), ("8 Hours", 480)])
def test_the_time_worn_is_read_in_minutes_or_hours(text, minutes):
    assert visit_from({"worn_minutes": text}, []).worn_minutes == minutes


@pytest.mark.parametrize("text", ["30 h", "-5", "long", "3 days"])
def test_a_time_worn_that_cannot_be_is_refused(text):
    with pytest.raises(sa.InputError, match="time worn"):
        visit_from({"worn_minutes": text}, [])
