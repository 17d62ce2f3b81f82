"""What a revision edits, and what the history and the report then say of it."""

import pytest

import socketassist as sa
from socketassist.case.changes import stepped
from socketassist.core.display_units import METRIC
from socketassist.output.as_made import edit_lines
from tests.support.revising import without_load

SORE_POINT = sa.Finding(kind="pain", angle_deg=150, up_mm=-90)


@pytest.fixture(scope="module")
def plain(design):
    return without_load(design)


def revised(case, *findings, **numbers):
    return sa.revise(case, sa.FittingVisit(findings=findings, **numbers))


def test_no_zone_that_the_brim_has_cut_away_is_edited(plain):
    low = plain.set({"trimline": -40})
    cut = [name for name in sorted(low.review.trimmed) if low.target_mm(name) < 0]
    assert cut and stepped(low, cut[0], -2, "", "") is None
    for findings in ((), (f"pain={cut[0]}",)):
        made = revised(low, *findings, sock_ply=2).design(take=["sock_ply"])
        assert made.edits.depths and not made.edits.depths.keys() & made.review.trimmed


def test_the_volume_that_goes_with_the_socks_is_no_edit_and_has_one_figure(plain):
    case = revised(plain, sock_ply=3).apply(take=["sock_ply"])
    volume = case.design.control("volume")
    (line,) = (line for line in edit_lines(case.design, METRIC) if line.startswith("Volume"))
    assert line == f"Volume from the proposal: {volume.measured:+.1f} % as made."
    assert [line for line in case.reasons if line.startswith("Volume")] == [
        f"Volume setting, with the change of socks: 0.0 to {volume.value:.1f} %."
    ]


@pytest.mark.parametrize(("ply", "although"), [(8, "it would raise a new alert"), (1, "it wasn't proposed")])
def test_a_change_that_was_only_offered_is_recorded_as_chosen(ply, although, plain):
    case = revised(plain, sock_ply=ply).apply(take=["sock_ply"])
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
