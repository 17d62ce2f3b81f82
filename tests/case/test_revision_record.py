"""What a revision edits, and what the history and the report then say of it."""

import pytest

import socketassist as sa
from socketassist.case.changes import stepped
from socketassist.core.display_units import METRIC
from socketassist.output.as_made import edit_lines
from socketassist.patients.summary import summary_of
from tests.support.revising import revised, without_load

SORE_POINT = sa.Finding(kind="pain", angle_deg=150, up_mm=-90)


@pytest.fixture(scope="module")
def plain(design):
    return without_load(design)


def test_no_zone_that_the_brim_has_cut_away_is_edited(plain):
    low = plain.set({"trimline": -40})
    cut = [name for name in sorted(low.review.trimmed) if low.target_mm(name) < 0]
    assert cut and stepped(low, cut[0], -2, "", "") is None
    for findings in ((), (f"pain={cut[0]}",)):
        made = revised(low, *findings, sock_ply=2).design(take=["all_round"])
        assert made.edits.all_round_mm and not made.edits.depths.keys() & made.review.trimmed


def test_a_change_of_socks_is_one_edit_with_one_figure(plain):
    case = revised(plain.set({"sock_ply": 3}), sock_ply=6).apply(take=["all_round"])
    assert [control.key for control in case.design.controls if control.edited] == ["sock_ply", "all_round"]
    assert "Size changed by -1 mm all round." in edit_lines(case.design, METRIC)  # 2.2 mm worn for 1.2
    (line,) = case.reasons
    assert line.startswith("Size all round: 0.0 to -1.0 mm. The patient wore 6 ply of socks (2.2 mm)")


def test_revising_an_earlier_version_again_names_what_it_leaves_behind(plain):
    second = revised(plain, "pain=fibular_head").apply()
    assert not any("Version 2" in words for words in revised(plain, "pain=fibular_head").advice)
    edited = second.with_design(second.design.set({"trimline_back": -4, "fibular_head": -7}))
    (said,) = (words for words in sa.revise(edited.version(1)).advice if "Version 2" in words)
    assert "Trimline, back: 0.0 to -4.0 mm" in said and "Fibular head relief" in said
    assert "Fibular" not in next(w for w in sa.revise(second.version(1)).advice if "Version 2" in w)


def test_what_is_left_behind_follows_the_ticks_and_omits_what_both_versions_have(plain):
    second = revised(plain, "pain=fibular_head", sock_ply=3, flexed_deg=2).apply(take=["all_round"])
    again = sa.revise(second.version(1))
    kept, lost = (
        next(words for words in each.advice if "Version 2" in words)
        for each in (again.ticked(take=["all_round"]), again.ticked(leave=["all_round"]))
    )
    assert "won't have" not in kept and "Size all round: 0.0 to -1.2 mm" in lost and "Alignment" not in lost


def test_a_later_scan_s_history_lists_each_depth_that_it_moves(plain):
    second = revised(plain, "pain=medial_flare", sock_ply=3).apply(take=["all_round"])
    skin = plain.limb.mesh
    later = sa.carry_over(second, sa.fit_limb(sa.Scan(skin.vertices, skin.faces), "transtibial", "right"))
    was, now = (each.design.zones["medial_flare"] for each in (second, later))
    assert was - now > 1 and f"Medial flare: {was:z.1f} to {now:z.1f} mm." in later.reasons
    assert "relief_lost" not in [flag.code for flag in second.flags]


@pytest.mark.parametrize(("visit", "words"), [(None, "withdrawn"), (sa.FittingVisit(sock_ply=1), "1 ply")])
def test_the_histories_say_when_a_revision_s_fitting_no_longer_stands(visit, words, plain):
    case = revised(plain, sock_ply=3).apply(take=["all_round"]).version(1).correct_visit(1, visit)
    assert words in case.version(2).reasons[0]
    (fitting,) = (event for event in summary_of(case, "").events if event.kind == "fitting")
    assert "It read" in fitting.text and "3 ply" in fitting.text
    assert fitting.sock_ply == (visit and 1)


@pytest.mark.parametrize(("ply", "although"), [(8, "it would raise a new alert"), (1, "it wasn't proposed")])
def test_a_change_that_was_only_offered_is_recorded_as_chosen(ply, although, plain):
    case = revised(plain, sock_ply=ply).apply(take=["all_round"])
    assert case.open_version.reasons[0].endswith(f"The prosthetist chose it, although {although}.")


def test_an_earlier_releases_reason_reads_as_chosen_too(plain):
    case = sa.Case(plain).branch(reasons=["It isn't proposed, since it would raise a new alert."])
    assert case.reasons == ("The prosthetist chose it, although it would raise a new alert.",)


def test_a_patch_is_listed_once_and_has_the_moulds_depth_everywhere(plain):
    revision = revised(plain.set({"volume": -3}), SORE_POINT)
    (change,) = (change for change in revision.changes if change.key.startswith("patch."))
    case = revision.apply()
    patch = case.design.control(change.key)
    assert change.after == patch.measured and abs(patch.measured - patch.value) > 0.1
    assert change.step == pytest.approx(change.asked, abs=0.6)
    (line,) = (line for line in case.reasons if patch.label in line)
    assert f"to {patch.measured:z.1f} mm." in line
    assert any(f"{patch.measured:z.1f} mm as made" in line for line in edit_lines(case.design, METRIC))
    assert case.open_version.decisions.value[patch.label].text == f"{patch.value:.1f}"


@pytest.mark.parametrize(("step", "is_anew"), [(-0.3, False), (-3, True)])
def test_a_revised_zone_that_moves_later_is_listed_once_as_it_now_is(step, is_anew, plain):
    case = revised(plain, "pain=fibular_head").apply()
    case = case.with_design(case.design.set({"fibular_head": case.design.target_mm("fibular_head") + step}))
    (line,) = (line for line in case.reasons if "Fibular head relief:" in line)
    assert f"to {case.design.zones['fibular_head']:.1f} mm" in line and ("changed since" in line) == is_anew


def test_the_history_has_the_volume_that_the_socket_has_after_a_later_change(plain):
    case = revised(plain, "loose").apply()
    later = case.with_design(case.design.adjust(popliteal=12))
    figures = [f"to {each.design.review.sizing['volume']:.1f} %" for each in (case, later)]
    assert figures[0] != figures[1] and figures[1] in " ".join(later.reasons)
