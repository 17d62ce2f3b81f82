"""What is fused to the limb but isn't limb goes, and what is limb stays."""

from functools import partial
from itertools import islice

import numpy as np
import pytest

import socketassist as sa
from tests.clinic.prosthetists import patient
from tests.support import arms, fused, limbs, sources, spoil
from tests.support.limbs import assert_same

REMOVED = {"not_limb_removed", "end_rebuilt"}


def reports(limb):
    return [flag for flag in limb.flags if flag.code in REMOVED]


@pytest.mark.parametrize(
    ("spoiler", "words"),
    [
        (fused.on_table, "table"),
        (partial(fused.on_table, width_mm=2000), "table"),
        (fused.on_stool, "rested on"),
        (fused.capped_end, "flat cap"),
        (fused.open_end, "wasn't scanned"),
        (fused.with_pin, "pin"),
        (fused.held, "Fingers"),
        (partial(fused.held, count=1, towards_deg=0), "Fingers"),
        (fused.with_thumb, "Fingers"),
    ],
)
def test_the_skin_under_a_fused_thing_is_rebuilt_and_reported_once(spoiler, words, known, limb):
    found = spoiler(known).fit()
    (flag,) = reports(found)
    assert words in flag.message
    error = fused.skin_error_mm(found, limb)
    assert error < (3.5 if flag.severity == "alert" else 2)
    assert found.measures["volume_ml"] == pytest.approx(limb.measures["volume_ml"], rel=0.02)
    assert found.scan.filled_area_mm2 > 500
    assert "scan_holes" not in limbs.codes(found)


def test_a_left_limb_in_any_pose_and_units_is_cleared_too(known, limb):
    moved = fused.with_pin(known).mirrored().posed(np.random.default_rng(1)).in_units(1000)
    found = moved.fit()
    assert (found.scan.units, found.scan.tape_scale) == ("m", 1)
    assert moved.errors(found)["distal_end"] < 6
    assert found.measures["length_mm"] == pytest.approx(limb.measures["length_mm"], abs=3)


def test_an_arm_is_cleared_too(known_arm, arm):
    found = fused.capped_end(known_arm, 8).fit()
    assert len(reports(found)) == 1
    assert fused.skin_error_mm(found, arm) < 2.5


def test_a_pin_on_a_slim_arm_is_not_taken_for_its_end():
    slim = arms.synthetic(10)
    found = fused.with_pin(slim).fit()
    assert "pin" in reports(found)[0].message
    assert found.measures["length_mm"] == pytest.approx(slim.fit().measures["length_mm"], abs=4)


def test_the_more_of_the_end_is_missing_the_worse_the_flag(known):
    assert not limbs.fit_alerts(fused.capped_end(known, 3, tilt=0).fit())
    assert reports(fused.capped_end(known, 15).fit())[0].severity == "alert"
    with pytest.raises(sa.FitError, match="end is missing"):
        fused.capped_end(known, 60, tilt=0).fit()


@pytest.mark.parametrize("joined", [True, False])
def test_a_hollow_cast_gives_its_inner_wall(joined, known, limb):
    found = fused.hollow_cast(known, joined=joined).fit()
    assert_same(found, limb)
    assert not limbs.fit_alerts(found)


@pytest.mark.parametrize(("feature", "height_mm"), [(fused.with_dog_ears, 10), (fused.with_scar, 5)])
def test_dog_ears_and_scars_stay(feature, height_mm, known, limb):
    found = feature(known).fit()
    assert not reports(found)
    assert fused.skin_error_mm(found, limb) == pytest.approx(height_mm, abs=1.5)


def test_a_square_end_and_a_rough_one_stay(known):
    assert not reports(spoil.cropped(limbs.typical(end_squareness=3.5, end_height=0.5), 150).fit())
    rng = np.random.default_rng(0)
    assert not reports(spoil.noisy(spoil.wrinkled(known, 2, rng), 1, rng).fit())


@pytest.mark.parametrize("number", [2, 12], ids=["shaft", "head"])
def test_a_fibula_that_stands_out_of_a_wasted_limb_is_not_a_finger(number):
    bony = patient(number)
    found = bony.fit()
    assert not reports(found)
    skin = found.frame.to_local(bony.vertices[bony.vertices[:, 2] < -15])
    assert np.abs(found.chart.depth_of(skin)).max() < 2


@pytest.mark.parametrize(("number", "severity"), [(3, None), (5, None), (4, "alert"), (16, "alert")])
def test_only_a_wide_hole_in_a_public_end_is_an_alert(number, severity, data):
    """By the meshes' own boundaries, the first is closed, and the holes are 30, 79 and 92 mm across."""
    found = next(islice(sources.bodies("legs"), number - 1, None)).fit()
    assert [flag.severity for flag in reports(found)] == ([severity] if severity else [])


@pytest.mark.parametrize("name", ["end-on-table", "fingers", "liner-pin", "tip-capped"])
def test_the_public_faults(name, data):
    clean, found = (
        sa.fit_limb(sa.load_scan(data / path), "transtibial", "right")
        for path in ("legs/release-mean/skin.ply", f"faults/{name}.ply")
    )
    assert len(reports(found)) == 1
    assert fused.skin_error_mm(found, clean) < 2.5
