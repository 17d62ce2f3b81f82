"""Confirming the landmarks is an input of the record: it is kept, withdrawn and undone, and it can lapse."""

import datetime
from dataclasses import replace

import numpy as np
import pytest

import socketassist as sa
from socketassist.core.confirmation import confirmed
from socketassist.fitting.colour.dot_names import NamedDots
from socketassist.fitting.limb_flags import flagged
from socketassist.workbench.workbench import Workbench
from tests.support.limbs import with_doubt

NEAR_KNEE = ("patellar_tendon", "tibial_tuberosity", "fibular_head")


def codes(subject):
    return {flag.code for flag in subject.flags}


@pytest.fixture(scope="module")
def unsure(limb):
    return sa.Case(sa.propose_socket(with_doubt(limb, 16), "ptb"))


@pytest.fixture(scope="module")
def sure(unsure):
    return sa.confirm_landmarks(unsure)


def test_confirming_moves_no_landmark_and_gives_the_full_depth(unsure, sure):
    assert "zone_reduced" in codes(unsure)
    assert all(flag.severity == "info" for flag in sure.flags)
    assert unsure.design.zones["patellar_tendon"] < 5
    assert sure.design.zones["patellar_tendon"] == pytest.approx(6.7, abs=0.3)
    before, after = (sa.result(each)["landmarks"] for each in (unsure, sure))
    assert all(after[name]["position"] == before[name]["position"] for name in before)
    assert tuple(name for name in after if after[name]["confirmed"]) == NEAR_KNEE
    assert sa.confirm_landmarks(sure) is sure


def test_it_is_as_if_it_had_come_first_and_can_be_withdrawn(unsure, sure):
    first = sa.propose_socket(sa.confirm_landmarks(unsure.design.limb), "ptb")
    assert np.array_equal(first.socket.vertices, sure.design.socket.vertices)
    withdrawn = sa.confirm_landmarks(sure, False)
    assert withdrawn.flags == unsure.flags
    assert np.array_equal(withdrawn.design.socket.vertices, unsure.design.socket.vertices)
    with pytest.raises(sa.InputError, match="True or False"):
        unsure.correct(confirmed="no")


def test_it_is_saved_and_undone(unsure, tmp_path):
    sa.save_case(unsure, path := tmp_path / "limb.socketcase")
    bench = Workbench.open(path)
    bench.correct(confirmed=True)
    bench.save()
    reopened = sa.load_case(path)
    assert confirmed(reopened.design.limb) == NEAR_KNEE and reopened.flags == bench.case.flags
    assert reopened.design.limb.record.confirmation.date == datetime.date.today()
    assert bench.undo() and not confirmed(bench.design.limb)
    bench.close()


def test_a_made_version_stays_and_the_next_says_what_was_confirmed(unsure):
    later = sa.confirm_landmarks(unsure.accept())
    assert later.number == 2 and not confirmed(later.version(1).design.limb)
    assert "Fibular head, by palpation: confirmed." in later.reasons


def test_it_lapses_only_for_landmarks_that_move(sure):
    assert confirmed(sure.with_patient(sa.Patient(weight_kg=70)).design.limb) == NEAR_KNEE
    other_side = sure.correct(side="left")
    assert "fibular_head" not in confirmed(other_side.design.limb)
    assert "confirmation_lapsed" in codes(other_side)
    assert confirmed(other_side.correct(side="right").design.limb) == NEAR_KNEE


def test_it_is_of_one_scan_and_a_later_scan_inherits_only_its_accuracy(sure, known):
    scan = known.scan()
    other = sa.Scan(scan.vertices + 0.01, scan.faces)
    assert not sure.correct(scan=other).design.limb.record.confirmation
    carried = sa.carry_over(sure, sa.fit_limb(other, "transtibial", "right")).design.limb
    assert not confirmed(carried) and carried.landmarks["patellar_tendon"].sd_mm < 5


@pytest.mark.parametrize(
    ("fit", "code", "stands"),
    [
        ({"height_sd_mm": 15.0}, "fit_doubtful", False),
        ({"confidence": 0.4, "resembles": "a thigh"}, "fit_doubtful", True),
        ({"other_side": 0.99}, "wrong_side", True),
    ],
)
def test_it_settles_a_doubtful_pose_but_not_another_kind_of_limb(limb, fit, code, stands):
    doubtful = flagged(replace(limb, fit=replace(limb.fit, **fit)))
    assert code in codes(doubtful)
    assert (code in codes(sa.confirm_landmarks(doubtful))) == stands


def test_an_arm_is_confirmed_likewise(arm):
    assert confirmed(sa.confirm_landmarks(arm)) == ("olecranon", "medial_epicondyle", "lateral_epicondyle")


@pytest.mark.parametrize(("subject", "after"), [("fibular_head", []), ("distal_tibia", ["alert"])])
def test_unclear_ink_stops_holding_the_shell_only_for_what_was_confirmed(limb, subject, after):
    unclear = sa.Flag("ink", "alert", subject, "The ink is unclear.", "Look at it.", "assumed: a test")
    inked = flagged(replace(limb, record=replace(limb.record, findings=(unclear,))))
    assert [flag.severity for flag in sa.confirm_landmarks(inked).flags if flag.code == "ink"] == after


def test_a_doubtful_dot_that_confirming_says_nothing_of_still_holds_the_shell(limb):
    beliefs = {"fibular_head": 0.3, "distal_tibia": 0.5}
    dots = NamedDots({name: limb.landmarks[name].position for name in beliefs}, beliefs, np.empty((0, 3)))
    dotted = flagged(replace(limb, record=replace(limb.record, findings=tuple(dots.flags()))))
    assert [flag.severity for flag in sa.confirm_landmarks(dotted).flags if flag.code == "dots"] == ["alert"]
