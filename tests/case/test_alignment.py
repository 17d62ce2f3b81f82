"""Alignment transfer, against a prosthesis that is put together here from the written STL files alone."""

import io

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

import socketassist as sa
from socketassist.case.manufacture import manufacture
from socketassist.case.undoing import reverted
from socketassist.fabrication.exports import shell_stl
from socketassist.output.job import Job
from tests.support import plant
from tests.support.wording import pdf_text

CHANGE = {
    "flexed_deg": 4, "adducted_deg": -3, "foot_forward_mm": 8, "foot_lateral_mm": -5, "toe_out_deg": 6,
    "lengthened_mm": 10,
}  # fmt: skip
PYLON_MM = 300
FOOT = np.array([(0, 60, 0), (0, -180, 0), (40, -120, 0), (0, 0, 80.0)])  # heel, toe, edge and ankle


def dimension(case, key):
    return case.parts().shell.dimension(key)


def inside(case):
    """(n, 3): the vertices of a version's written shell, and their places over the scan."""
    shell = case.parts().shell
    points = trimesh.load(io.BytesIO(shell_stl(shell)), "stl").vertices
    return points, shell.frame.to_world(points)


def foot_against_socket(case, on, pylon_mm, change=None):
    """Where a foot is in the coordinates of the shell `on`, when it is bolted under this case's shell.

    The two shells are laid together by trimesh's Procrustes fit of their upper walls.
    """
    c, lateral = dict.fromkeys(CHANGE, 0) | (change or {}), 1 if case.design.limb.side == "left" else -1
    foot = Rotation.from_euler("z", lateral * c["toe_out_deg"], degrees=True).apply(FOOT)
    foot += [lateral * c["foot_lateral_mm"], -c["foot_forward_mm"], -pylon_mm - c["lengthened_mm"]]
    top_forwards = -1 if case.design.limb.level.name == "transfemoral" else 1  # a hip flexes the other way
    lean = Rotation.from_euler(
        "yx", [lateral * c["adducted_deg"], top_forwards * c["flexed_deg"]], degrees=True
    )
    foot = lean.inv().apply(foot)
    if case is on:
        return foot
    (own, over_scan), (theirs, theirs_over_scan) = inside(case), inside(on)
    # Both walls are cut from one mould, so their upper vertices are the same, and pair up over the scan.
    gaps, nearest = trimesh.PointCloud(theirs_over_scan).kdtree.query(over_scan)
    same = gaps < 0.01
    assert same.sum() > 5000
    matrix, _, cost = trimesh.registration.procrustes(
        own[same], theirs[nearest[same]], reflection=False, scale=False
    )
    assert cost < 1e-4
    return trimesh.transform_points(foot, matrix)


@pytest.fixture(scope="module")
def tried(design):
    case = sa.Case(design, sa.Fabrication(knee_height_mm=480, flexion_deg=7))
    return case.record_visit(sa.FittingVisit(comfort=9, **CHANGE))


@pytest.fixture(scope="module")
def second(tried):
    return sa.revise(tried).apply().accept()


@pytest.fixture(scope="module")
def left(known):
    design = sa.propose_socket(known.mirrored().posed(np.random.default_rng(3)).fit(), "ptb")
    return sa.Case(design).record_visit(sa.FittingVisit(**CHANGE))


@pytest.mark.parametrize("side", ["right", "left", "thigh"])
def test_with_neutral_adapters_the_foot_is_where_it_was_at_the_fitting(side, tried, second, left):
    first = tried if side == "right" else left
    if side == "thigh":
        thigh = sa.fit_limb(sa.synthetic_scan("transfemoral"), "transfemoral")
        first = sa.Case(sa.propose_socket(thigh)).record_visit(sa.FittingVisit(**CHANGE))
    after = second if side == "right" else first.branch().accept()
    was = foot_against_socket(first, first, PYLON_MM, CHANGE)
    now = foot_against_socket(after, first, PYLON_MM + dimension(after, "pylon_change_mm"))
    assert np.abs(now - was).max() < 0.1
    assert np.abs(foot_against_socket(first, first, PYLON_MM) - was).max() > 20


def test_it_is_built_in_once_and_a_later_fitting_adds_to_it(second):
    third = second.record_visit(sa.FittingVisit(comfort=8)).branch().branch()
    assert third.fabrication == second.fabrication
    again = {"flexed_deg": -2, "foot_lateral_mm": 4, "lengthened_mm": -6}
    fourth = second.record_visit(sa.FittingVisit(**again)).branch().accept()
    now = foot_against_socket(fourth, second, PYLON_MM + dimension(fourth, "pylon_change_mm"))
    assert np.abs(now - foot_against_socket(second, second, PYLON_MM, again)).max() < 0.1
    longer = dimension(fourth, "fitting_to_floor_mm") - dimension(second, "fitting_to_floor_mm")
    assert longer == pytest.approx(dimension(fourth, "pylon_change_mm"), abs=0.2)


def test_the_heights_put_the_tendon_at_the_knee_s_height(tried):
    shell, design = tried.parts().shell, tried.design
    tendon = shell.frame.to_local(design.limb.landmarks["patellar_tendon"].position)[2]
    assert shell.dimension("fitting_to_floor_mm") == pytest.approx(480 - tendon, abs=0.1)
    assert shell.dimension("end_to_floor_mm") == pytest.approx(480 - tendon + shell.build_height_mm, abs=0.5)
    assert (
        tried.with_fabrication(tried.fabrication.changed(knee_height_mm=490)).number == 1
    )  # no part changes


def test_two_sides_are_matched_with_what_their_fittings_changed(tried, second, left):
    def standing(case):
        shell = case.parts().shell
        tendon = case.design.limb.landmarks["patellar_tendon"].position
        return shell.dimension("fitting_to_floor_mm") + shell.frame.to_local(tendon)[2]

    plain = sa.Case(left.design)
    assert standing(sa.match_height(plain, second)) == pytest.approx(standing(second), abs=0.2)
    assert standing(second) == pytest.approx(490, abs=5)
    for other, code in ((plain, "other_limb"), (second.rename("Bo"), "other_patient")):
        with pytest.raises(sa.InputError) as refused:
            sa.match_height(plain.rename("Al"), other)
        assert refused.value.code == code
    with pytest.raises(sa.InputError, match="left side has no knee height"):
        sa.match_height(tried, plain)


def test_a_draft_follows_its_fitting_and_a_frozen_version_says_that_it_doesn_t(tried, second, tmp_path):
    draft = tried.branch()
    assert draft.fabrication.flexion_deg == 11 and "socket flexed 4°" in " ".join(draft.reasons)
    corrected = draft.version(1).correct_visit(1, sa.FittingVisit(flexed_deg=2)).version(2)
    assert corrected.fabrication.flexion_deg == 9
    assert corrected.version(1).correct_visit(1, None).version(2).fabrication == tried.fabrication
    assert reverted(corrected, draft).fabrication == draft.fabrication
    # A second fitting states the adapters from neutral too, so the same figure isn't taken twice.
    again = draft.version(1).record_visit(sa.FittingVisit(flexed_deg=4, note="Again")).version(2)
    assert again.fabrication == draft.fabrication
    sa.save_case(second.version(1).correct_visit(1, sa.FittingVisit(flexed_deg=2)).version(2), tmp_path / "c")
    reopened = sa.load_case(tmp_path / "c")
    assert reopened.fabrication == second.fabrication
    assert "alignment_outdated" in {flag.code for flag in reopened.flags} - {
        flag.code for flag in second.flags
    }


def test_an_outdated_alignment_gives_both_figures_from_one_socket(second):
    def said(case):
        return next(flag.message for flag in case.version(3).flags if flag.code == "alignment_outdated")

    third = second.record_visit(sa.FittingVisit(comfort=9)).branch()
    third = third.release(third.parts())
    corrected = third.version(2).correct_visit(1, sa.FittingVisit(flexed_deg=2))
    assert "from version 2's socket" in said(corrected)
    assert said(corrected).endswith("socket flexed 2°. This socket was made with: no change.")
    assert corrected.version(3).branch().fabrication.flexion_deg == third.fabrication.flexion_deg + 2


def test_a_figure_that_is_typed_as_well_isn_t_added_again(tried, second):
    def up(flexion_deg):
        case = tried.with_fabrication(tried.fabrication.changed(flexion_deg=flexion_deg))
        return case.parts().shell.bench.proximal

    assert up(11) == pytest.approx(second.parts().shell.bench.proximal, abs=1e-5)
    assert np.degrees(np.arccos(up(13) @ second.parts().shell.bench.proximal)) == pytest.approx(2, abs=0.01)


def test_the_foot_stays_through_an_edit_a_refit_and_a_later_scan(tried, second, known):
    def off(case):
        bench, wanted = case.parts().shell.bench, second.parts().shell.bench
        return np.abs(wanted.to_local(bench.to_world(FOOT - [0, 0, PYLON_MM])) - FOOT)[:, :2].max()

    limb = tried.design.limb
    tendon = limb.landmarks["patellar_tendon"].position + 6 * limb.frame.axes[0] - 4 * limb.frame.proximal
    refitted = tried.with_design(tried.design.set({"volume": -5})).correct(
        landmarks={"patellar_tendon": tendon}
    )
    assert np.abs(refitted.design.limb.frame.origin - limb.frame.origin).max() > 1
    assert off(refitted) < 0.05
    assert off(sa.carry_over(tried, plant.shrunk(known, 3).fit())) < 3


def test_a_lock_stays_under_its_pin_and_the_slide_is_asked_for(limb):
    case = sa.Case(sa.propose_socket(limb, suspension="pin", liner_mm=3))
    after = case.record_visit(sa.FittingVisit(foot_forward_mm=12)).branch()
    shell = after.parts().shell
    assert (
        np.hypot(*shell.frame.to_local(limb.frame.to_world(after.design.review.socket.points[0].mean(0)))[:2])
        < 0.5
    )
    assert "foot 12 mm forward" in next(f.message for f in shell.flags if f.code == "slide_not_built_in")
    job = dict(Job.of(manufacture(after), shell).instructions)
    assert "neutral" not in job["Alignment"] and "except for a slide of 12 mm" in job["Alignment"]
    assert "offset adapter that reaches 12 mm" in job["Hardware"]
    for slide, is_flagged in ((None, True), (12, False), (0, False)):
        third = after.record_visit(sa.FittingVisit(flexed_deg=2, foot_forward_mm=slide)).branch()
        assert ("slide_not_recorded" in [flag.code for flag in third.flags]) == is_flagged


def test_a_change_of_length_is_said_to_be_the_pylon_s(design, tmp_path):
    revision = sa.revise(design, sa.FittingVisit(lengthened_mm=15, flexed_deg=2))
    said = " ".join(revision.advice)
    assert "built in: socket flexed 2°." in said and "(15 mm longer) isn't built in" in said
    sa.write_report(
        sa.revise(design, sa.FittingVisit(lengthened_mm=15, foot_forward_mm=6)).apply(),
        tmp_path / "report.pdf",
    )
    first_page = pdf_text(tmp_path / "report.pdf").partition("To act on")[0]
    assert "Make the pylon 15 mm longer" in first_page and "Adapter forward: 6 mm" in first_page


def test_an_arm_has_no_adapters_and_nobody_types_a_transfer(arm):
    with pytest.raises(sa.InputError, match="no adapters"):
        sa.Case(sa.propose_socket(arm)).record_visit(sa.FittingVisit(toe_out_deg=3))
    with pytest.raises(sa.InputError, match="record the adapters"):
        sa.Fabrication(transfer="3")


def test_a_shell_is_put_aside_when_the_fitting_that_it_follows_is_corrected(tried, tmp_path):
    sa.write_design(tried.branch(), tmp_path)
    case = sa.load_case(path := tmp_path / "design.socketcase")
    assert (tmp_path / "shell.stl").exists()
    sa.save_case(case.version(1).correct_visit(1, sa.FittingVisit(flexed_deg=-4)), path)
    assert not (tmp_path / "shell.stl").exists()
