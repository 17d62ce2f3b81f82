import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import socketassist as sa
from socketassist.case.sites import finding_at
from tests.support.revising import revised, without_load


@pytest.fixture(scope="module")
def design(design):
    """These tests are of the rules alone."""
    return without_load(design)


def steps(revision, take=()):
    return {change.key: change.asked for change in revision.chosen(take)}


def test_pain_at_a_bone_deepens_its_relief_and_nothing_else(design):
    case = revised(design, "pain=Fibula Head", comfort=4).apply()
    assert case.design.zones["fibular_head"] == pytest.approx(design.zones["fibular_head"] - 2, abs=0.2)
    assert list(case.design.edits.depths) == ["fibular_head"] and "fibular head" in case.reasons[0]
    assert [(v.number, v.comfort) for v in case.versions] == [(1, 4), (2, None)]


@pytest.mark.parametrize(
    ("findings", "numbers"),
    [(["loose"], {}), (["pistoning"], {}), ([], {"sock_ply": 8}), ([], {"pistoning_mm": 15})],
)
def test_pain_at_the_end_of_a_loose_socket_gets_support_higher_up(findings, numbers, design):
    revision = revised(design, "pain=distal_end", *findings, **numbers)
    changes = steps(revision, take=["all_round"] * ("sock_ply" in numbers))  # so many socks raise an alert
    assert changes["all_round"] == -2.7 if "sock_ply" in numbers else changes["volume"] < -1.9
    assert changes["patellar_tendon"] > 0 and changes["medial_flare"] > 0


def test_the_same_pain_has_other_remedies_for_other_causes(design):
    assert steps(revised(design, "pain=distal_end"))["distal_end"] < 0
    unsupported = revised(design, "redness=distal_end", "gap=distal_end")
    assert not unsupported.changes and "soft pad" in " ".join(unsupported.advice)
    assert steps(revised(design, "pain=distal_end", "tight"))["volume"] > 0


def test_no_support_is_added_where_it_hurts(design):
    revision = revised(design, "pain=distal_end", "loose", "pain=medial_flare")
    assert steps(revision)["medial_flare"] < 0 and not revision.conflicts


@pytest.mark.parametrize("findings", [("loose", "tight"), ("gap=popliteal", "tight=popliteal")])
def test_conflicting_findings_are_said_to_conflict_and_left_to_the_prosthetist(findings, design):
    revision = revised(design, *findings)
    assert len(revision.conflicts) == 1 and not revision.chosen() and revision.apply().number == 1
    names = [change.name for change in revision.changes]
    assert revision.apply(take=names[:1]).number == 2
    with pytest.raises(sa.InputError, match="undo each other"):
        revision.apply(take=names)


def test_a_socket_that_was_loose_and_then_tight_lands_between_the_two(design):
    second = revised(design, "loose").apply()
    revision = revised(second, "tight")
    loose, tight, third = (version.design.review.sizing["volume"] for version in revision.apply().versions)
    assert third == pytest.approx((loose + tight) / 2, abs=0.1)
    assert (revision.changes[0].before, revision.changes[0].after) == pytest.approx((tight, third), abs=0.1)


def test_typed_girths_do_not_undo_a_revision(design):
    typed = design.set({f"girth_{row.below_mm:g}": row.socket_mm - 4 for row in design.girths[1:5]})
    eased = revised(typed, "tight").design()
    assert eased.review.sizing["volume"] - typed.review.sizing["volume"] == pytest.approx(2.5, abs=0.5)


def test_a_blank_fitting_does_not_mark_a_version_as_tried(design):
    with pytest.raises(sa.InputError, match="blank"):
        revised(design)


def test_a_change_can_be_left(design):
    case = revised(design, "pain=fibular_head", "tight").apply(leave=["volume"])
    assert case.design.edits.volume_percent == 0 and "fibular_head" in case.design.edits.depths


def test_a_place_outside_the_zones_gets_one_patch_that_later_fittings_deepen(design):
    case = revised(design, "redness=170/-95").apply()
    (patch,) = case.design.edits.patches.values()
    assert (patch.depth_mm, patch.angle_deg, patch.up_mm) == pytest.approx((-1.5, 170, -95), abs=1)
    (patch,) = revised(case, "redness=175/-90").design().edits.patches.values()
    assert patch.depth_mm == pytest.approx(-3 * design.limb.size, abs=0.11)


def test_a_click_on_a_bone_is_a_finding_at_its_zone(design):
    clicked = finding_at("pain", design.limb.landmarks["fibular_head"].position, design)
    assert list(steps(revised(design, clicked))) == ["fibular_head"]


@pytest.mark.parametrize(
    ("finding", "words"),
    [("pian=distal_end", "'pain'"), ("pain", "where"), ("pain=fibular_hed", "'fibular_head'"),
     ("pistoning=distal_end", "whole socket"), ("gap=a/b", "angle_deg")],
)  # fmt: skip
def test_a_mistyped_finding_is_refused(finding, words, design):
    with pytest.raises(sa.InputError, match=words):
        revised(design, finding)


@settings(max_examples=15)
@given(st.data(), st.booleans())
def test_no_findings_ever_make_a_socket_press_on_bone(design, arm, data, is_arm):
    case = sa.Case(without_load(sa.propose_socket(arm)) if is_arm else design)
    zones = case.design.template.zones
    local = [f"{kind}={zone}" for kind in ("pain", "gap", "tight") for zone in zones]
    finding = st.sampled_from(local) | st.sampled_from(["loose", "tight", "pistoning", "sitting", "donning"])
    for _ in range(2):
        revision = revised(case, *data.draw(st.lists(finding, min_size=1, max_size=5)))
        assert all(c.reason and c.source.startswith(("assumed", "derived")) for c in revision.changes)
        assert not [line for line in revision.advice if "no rule" in line]
        case = revision.apply()
    assert all(case.design.target_mm(name) <= 0 for name, zone in zones.items() if zone.over_bone)
