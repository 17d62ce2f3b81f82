"""The tape, the patient's details and the marks, each against the scan."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

import socketassist as sa
from socketassist.fitting.patient_checks import patient_flags
from socketassist.fitting.tape_checks import tape_flags
from tests.support import limbs, spoil


def tape_of(known, girths=1.0, length=1.0):
    """As a prosthetist would take it from the true tendon, measured here by trimesh."""
    z = known.landmarks["patellar_tendon"][2]
    cuts = {mm: trimesh.intersections.mesh_plane(known.mesh, [0, 0, 1], [0, 0, z - mm]) for mm in (0, 40, 80)}
    rows = [
        ("girth", mm, girths * np.linalg.norm(cut[:, 0] - cut[:, 1], axis=1).sum())
        for mm, cut in cuts.items()
    ]
    rows += [("ml", 0, np.ptp(cuts[0][..., 0])), ("ap", 0, np.ptp(cuts[0][..., 1]))]
    return sa.Tape([*rows, ("length", None, length * (z - known.vertices[:, 2].min()))])


def fit(known, **options):
    return sa.fit_limb(known.scan(options.pop("units", None)), known.level, known.side, **options)


def test_a_tape_that_agrees_changes_nothing(known, limb):
    taped = fit(known, tape=tape_of(known, 1.025))
    assert limbs.codes(taped) == limbs.codes(limb)
    assert taped.measures == limb.measures
    assert taped.scanned_mm(taped.tape.readings[1]) == pytest.approx(
        taped.tape.readings[1].mm / 1.025, rel=0.01
    )


@pytest.mark.parametrize("error", [{"girths": 1.1}, {"girths": 0.945}, {"length": 1.25}])
def test_a_tape_that_disagrees_is_one_alert(error, known, limb):
    (flag,) = tape_flags(replace(limb, tape=tape_of(known, **error)))
    assert (flag.code, flag.severity) == ("tape_disagrees", "alert")
    assert ("length" in flag.message) == ("length" in error)


def test_a_reading_beyond_the_limbs_end_disagrees(limb):
    (flag,) = tape_flags(replace(limb, tape=sa.Tape([("girth", 300, 250)])))
    assert "doesn't reach" in flag.message


@settings(max_examples=4)
@given(st.floats(-3, 3).map(np.exp).filter(lambda mm: min(abs(mm / np.array([1, 10, 25.4]) - 1)) > 0.2))
def test_the_tape_scales_a_scan_from_photographs(known, limb, mm_per_unit):
    found = fit(known.in_units(mm_per_unit), tape=tape_of(known))
    assert found.scan.mm_per_unit == pytest.approx(mm_per_unit, rel=0.01)
    assert found.measures["volume_ml"] == pytest.approx(limb.measures["volume_ml"], rel=0.04)
    assert "scale_from_tape" in limbs.codes(found)
    assert "tape_disagrees" not in limbs.codes(found)


def test_given_units_are_never_overruled_and_no_scale_is_named(known):
    assert "tape_disagrees" in limbs.codes(fit(known, units="mm", tape=tape_of(known, 1.3)), "alert")
    with pytest.raises(sa.InputError, match="scale") as raised:
        known.in_units(140).fit()
    assert raised.value.argument == "tape"


def test_the_tape_tells_centimetres_from_inches():
    child = spoil.cropped(limbs.typical(tibia_length_mm=240), 110)
    tape = sa.Tape(tape_of(child).readings[:1])
    found = fit(child.in_units(10), tape=tape)
    assert (found.scan.units, found.scan.tape_scale) == ("cm", 1)


@pytest.mark.parametrize(
    "details",
    [
        {"height_cm": 70},
        {"height_cm": 70, "sex": "male", "age_years": 40},
        {"age_years": 2},
        {"weight_kg": 12},
    ],
)
@pytest.mark.parametrize("subject", ["known", "known_arm"])
def test_a_detail_that_contradicts_the_scan_is_refused(details, subject, request):
    with pytest.raises(sa.InputError, match="contradicts the scan") as raised:
        fit(request.getfixturevalue(subject), patient=sa.Patient(**details))
    assert raised.value.fields["detail"] == next(iter(details))


@given(st.floats(148, 200), st.floats(14, 100), st.floats(45, 95))
def test_an_adults_details_suit_an_adults_limb(limb, arm, height_cm, age_years, weight_kg):
    patient = sa.Patient(height_cm=height_cm, age_years=age_years, sex="female", weight_kg=weight_kg)
    assert not [*patient_flags(replace(limb, patient=patient)), *patient_flags(replace(arm, patient=patient))]


def test_a_height_that_would_shrink_an_adults_knee_is_noticed(limb):
    (flag,) = patient_flags(replace(limb, patient=sa.Patient(height_cm=127, age_years=40, sex="male")))
    assert (flag.severity, flag.subject) == ("alert", "height_cm")


def test_a_weight_in_pounds_is_noticed(limb):
    (flag,) = patient_flags(replace(limb, patient=sa.Patient(weight_kg=130)))
    assert flag.severity == "alert"
    assert "pounds" in flag.advice


def test_a_small_knee_is_a_childs_unless_the_age_says_otherwise(known, limb):
    small = known.mapped(np.eye(3) * 270 / (370 * limb.girth_ratio)).fit(units="mm")
    assert small.is_child
    assert small.size < 0.75
    assert limbs.codes(small, "warning", "alert") == {"child"}
    assert not replace(small, patient=sa.Patient(age_years=30)).is_child
    assert not limb.is_child


def test_a_mark_on_the_kneecap_is_an_alert_with_its_distance(known):
    kneecap = known.landmarks["patellar_tendon"] + np.array([0, -10, 35])
    kneecap = known.vertices[np.linalg.norm(known.vertices - kneecap, axis=1).argmin()]
    (flag,) = limbs.fit_alerts(fit(known, landmarks={"patellar_tendon": kneecap}))
    assert flag.code == "fit_marks"
    assert flag.value == pytest.approx(35, abs=8)
    assert f"{flag.value:.0f} mm" in flag.message


@pytest.mark.parametrize(
    ("subject", "a", "b"),
    [
        ("known", "patellar_tendon", "fibular_head"),
        ("known", "patellar_tendon", "tibial_tuberosity"),
        ("known_arm", "medial_epicondyle", "lateral_epicondyle"),
    ],
)
def test_swapped_marks_are_called_swapped(subject, a, b, request):
    known = request.getfixturevalue(subject)
    try:
        words = limbs.fit_alerts(fit(known, landmarks={a: known.landmarks[b], b: known.landmarks[a]}))[
            0
        ].message
    except sa.InputError as error:
        words = str(error)
    assert "seem to be swapped" in words


def test_marks_made_for_the_other_side_are_an_alert(known):
    mirrored = known.landmarks["fibular_head"] * [-1, 1, 1]
    marks = {
        "patellar_tendon": known.landmarks["patellar_tendon"],
        "fibular_head": known.vertices[np.linalg.norm(known.vertices - mirrored, axis=1).argmin()],
    }
    assert "wrong_side" in limbs.codes(fit(replace(known, side="left"), landmarks=marks), "alert")
