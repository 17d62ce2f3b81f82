"""Finding a thigh in scans as they come. `python -m benchmarks.thighs` measures it on many more."""

from dataclasses import replace

import numpy as np
import pytest

import socketassist as sa
from tests.support import inked, limbs, thighs
from tests.support.limbs import codes

LEVEL, UNCONFIRMED = "transfemoral", "landmark_unconfirmed"
BODY = thighs.body(0, **thighs.USUAL)


@pytest.fixture(scope="module")
def alone():
    return thighs.alone(BODY)


@pytest.fixture(scope="module")
def standing():
    return thighs.standing(BODY)


def assert_found(thigh, limb, level_mm=15):
    axis, level, _ = thighs.errors(thigh, limb)
    assert axis < 5 and abs(level) < level_mm


def test_a_standing_scan_is_found_in_any_pose_and_waits_for_its_ischium(standing):
    thigh = standing.mirrored().posed(np.random.default_rng(0))
    limb = thigh.fit()
    assert_found(thigh, limb)
    assert abs(thigh.rotation_error(limb)) < 5 and codes(limb, "alert") == {UNCONFIRMED}
    assert not codes(sa.confirm_landmarks(limb), "alert", "warning")


def test_the_case_keeps_neither_the_other_thigh_nor_the_groin(standing, tmp_path):
    sa.save_case(sa.Case.of(sa.propose_socket(standing.fit())), path := tmp_path / "thigh.socketcase")
    kept = sa.load_case(path).design.limb.record.scan.value.scan
    given, kept = (BODY.pelvis.to_local(at / BODY.scale) for at in (standing.vertices, kept.vertices))
    midline = BODY.p["midline_mm"]
    assert given[:, 0].max() > midline + 150 and kept[:, 0].max() < midline + 10
    assert kept[kept[:, 2] > 10, 0].max() < midline - 10


def test_a_standing_scan_gives_one_limb_however_its_inputs_arrive(standing, tmp_path):
    def places(case):
        return np.array([landmark.position for landmark in case.design.limb.landmarks.values()])

    def designed(**patient):
        limb = sa.fit_limb(standing.scan(), LEVEL, "right", patient=sa.Patient(**patient))
        return sa.Case.of(sa.propose_socket(limb))

    sa.save_case(
        first := designed(height_cm=170).correct(confirmed=True), path := tmp_path / "thigh.socketcase"
    )
    taller = sa.load_case(path).with_patient(sa.Patient(height_cm=185))
    assert places(taller) == pytest.approx(places(designed(height_cm=185)), abs=0.5)
    assert places(taller.with_patient(sa.Patient(height_cm=170))) == pytest.approx(places(first), abs=1e-6)
    measured = first.correct(tape=sa.Tape([("skeletal_ml", None, 125)]))
    assert places(measured) == pytest.approx(places(first), abs=1e-6)
    assert "confirmation_lapsed" not in codes(measured)


def test_the_hips_show_a_wrong_side(standing):
    assert "wrong_side" in codes(replace(standing, side="left").fit(), "alert")


@pytest.mark.parametrize("form", ["over a liner", "as a cast"])
def test_a_scan_that_ends_at_the_groin_is_found(alone, form):
    part = thighs.cropped(alone, slope=0.3)
    thigh = thighs.over_liner(part) if form == "over a liner" else thighs.cast(part, np.random.default_rng(0))
    assert_found(thigh, thigh.fit())


@pytest.mark.parametrize(("seed", "slope"), [(1019, 0.55), (1010, 0.55)])
def test_the_corner_of_a_lid_isnt_taken_for_the_limbs_end(seed, slope):
    thigh = thighs.cropped(thighs.alone(thighs.body(seed)), -10, slope, closed=True)
    assert_found(thigh, thigh.fit(), level_mm=25)


@pytest.mark.parametrize("member", [5, 10, 14])
def test_marks_dont_turn_the_fit_onto_the_buttock(member):
    limb = sa.fit_limb(sa.synthetic_scan(LEVEL, member), LEVEL)
    assert limb.frame.proximal[2] > np.cos(np.radians(10)) and not codes(limb, "alert")


def test_the_tapes_length_gives_the_ischiums_level(standing):
    length_mm = round(standing.landmarks["ischium"][2] - standing.landmarks["distal_end"][2])
    limb = sa.fit_limb(standing.scan(), LEVEL, "right", tape=sa.Tape([("length", None, length_mm)]))
    assert_found(standing, limb, level_mm=3)
    assert not codes(limb, "alert")


@pytest.mark.parametrize("source", ["ink", "dot"])
def test_a_line_or_a_dot_on_the_skin_behind_the_ischium_gives_its_level(alone, source):
    thigh, blue = thighs.cropped(alone, 20, 0.5), np.array(inked.PENS["blue"])
    hand = inked.Hand(thigh, "olive", np.random.default_rng(1))
    at = thighs.behind_ischium(thigh) - [0, 0, 20]  # lower than the shape puts it
    if source == "ink":
        hand.line(hand.on_skin(at), [-20, 0], [20, 0], blue)
    else:
        hand.paint(hand.on_skin(at), 10, blue)
    limb = sa.fit_limb(hand.scan(), LEVEL, "right")
    assert limb.landmarks["ischium"].source == source
    assert abs((hand.on_skin(at) - limb.frame.origin) @ limb.frame.proximal) < 2


def test_a_very_short_limb_says_that_its_axis_is_uncertain():
    short = thighs.cropped(thighs.alone(thighs.body(0, **thighs.USUAL | {"length_mm": 120})))
    limb = short.fit(("ischium", "greater_trochanter"))
    assert "axis_uncertain" in codes(limb, "warning")
    assert not any("check socket" in flag.advice for flag in limb.flags)  # it may be a definitive one


@pytest.mark.skipif(limbs.DATA is None, reason="SOCKETASSIST_DATA isn't set")
def test_a_public_body_is_found_and_a_scan_that_stops_low_asks_for_the_ischium():
    thigh = thighs.public("standing-270")
    assert_found(thigh, thigh.fit())
    with pytest.raises(sa.FitError, match="tape's length"):
        thighs.public("release-mean").fit()
