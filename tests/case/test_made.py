"""A finished socket against its design, with planted errors in noisy scans of any pose."""

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

import socketassist as sa
from socketassist.case.undoing import reverted
from socketassist.patients.summary import summary_of
from tests.support.made import FAULTS, scan_of


@pytest.fixture(scope="module")
def case(design):
    return sa.Case(design).accept()


def codes(check):
    return {flag.code for flag in check.flags}


def test_a_true_part_passes_in_any_pose_and_units_and_the_case_keeps_that(case, tmp_path):
    check = sa.check_made(case, scan_of(case, seed=1, mm_per_unit=1000))
    assert check.as_designed and check.units == "m" and not check.flags
    assert abs(check.figures["mean_error_mm"]) < 0.03 and check.figures["spread_mm"] < 0.15
    sa.save_case(check.recorded(case), tmp_path / "case")
    reopened = sa.load_case(tmp_path / "case")
    assert [each.verdict for each in reopened.open_version.inspections] == ["as_designed"]
    assert summary_of(reopened, "").is_made and not summary_of(case, "").is_made
    assert not reverted(reopened, case).open_version.inspections


@pytest.mark.parametrize(("fault", "code", "words"), [
    ("shrunk", "made_scaled", "1.0 % too small"),
    ("oval", "made_warped", "warped"),
    ("mirrored", "made_mirrored", "mirror image"),
])  # fmt: skip
def test_a_planted_fault_is_named(case, fault, code, words):
    check = sa.check_made(case, scan_of(case, FAULTS[fault], seed=2))
    assert check.verdict == "differs" and check.flags[0].code == code and words in check.flags[0].message
    assert "made_differs" in {flag.code for flag in check.recorded(case).flags}


def test_a_dent_is_found_where_it_was_planted_in_a_cast_of_the_inside(case):
    check = sa.check_made(case, scan_of(case, FAULTS["dent"], seed=3, shows="cast"))
    assert check.verdict == "differs" and "near the fibular head" in check.described()
    assert check.figures["worst_error_mm"] == pytest.approx(-2, abs=0.4)
    design = case.design
    deepest = design.review.socket.points.reshape(-1, 3)[np.nanargmin(check.map_mm)]
    assert np.linalg.norm(deepest - design.limb.local("fibular_head")) < 10


def test_another_version_is_recognised_and_the_outside_alone_confirms_nothing(case):
    second = case.with_design(case.design.set({"patellar_tendon": 9.5})).accept()
    assert "version 1" in sa.check_made(second, scan_of(case, seed=4)).flags[0].message
    assert sa.check_made(case, scan_of(case, seed=5, shows="outside")).verdict == "unconfirmed"


def test_what_is_no_such_socket_is_said_to_be_none(case, design):
    ball = trimesh.creation.icosphere(3, 70)
    turned = Rotation.from_euler("x", 1).apply(np.array(ball.vertices))
    assert codes(sa.check_made(case, sa.Scan(turned, ball.faces))) == {"made_other_socket"}
    with pytest.raises(sa.InputError, match="hasn't been exported"):
        sa.check_made(sa.Case(design), sa.Scan(ball.vertices, ball.faces))
