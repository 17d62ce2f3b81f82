"""A mould given as a limb, and one flag for each cause."""

import numpy as np
import pytest

import socketassist as sa
from benchmarks.robustness import spoiled
from socketassist.fitting.checks import merged
from socketassist.formats.meshes import stl_bytes
from tests.clinic.prosthetists import patient
from tests.support import limbs, spoil


@pytest.mark.parametrize(("subject", "template"), [("limb", "ptb"), ("limb", "tsb")])
def test_our_own_mould_is_not_rectified_twice(subject, template, request):
    limb = request.getfixturevalue(subject)
    mould = sa.propose_socket(limb, template).socket
    again = sa.fit_limb(sa.Scan(mould.vertices, mould.faces), limb.level.name, "right")
    (flag,) = [flag for flag in again.flags if flag.code == "already_rectified"]
    assert flag.severity == "alert"
    assert "design as it is" in flag.advice.lower()
    assert "not_limb_removed" not in limbs.codes(again)
    assert "already_rectified" not in limbs.codes(limb)


@pytest.mark.parametrize("name", ["mould.stl", "ptb-socket.AOP", "cast-1.stl", "cast-2.stl"])
def test_real_moulds_are_told_from_casts(name, data):
    scan = sa.load_scan(data / "real" / name)
    limb = sa.fit_limb(scan, "transtibial", scan.side or "right")
    assert ("already_rectified" in limbs.codes(limb, "alert")) == ("cast" not in name)


@pytest.mark.parametrize("seed", range(4))
def test_a_wrinkled_sock_is_not_a_rectification(seed, known, known_arm):
    wrinkled = spoil.wrinkled(known_arm if seed % 2 else known, 2, np.random.default_rng(seed))
    assert "already_rectified" not in limbs.codes(wrinkled.fit())


@pytest.mark.parametrize("index", [6, 19, 25])
def test_the_crease_of_a_bent_knee_is_not_a_shelf(index, data):
    assert "already_rectified" not in limbs.codes(spoiled(3, index).fit())


def test_the_mould_of_a_lumpy_limb_is_still_a_mould():
    mould = sa.propose_socket(patient(48).fit(), "ptb").socket
    again = sa.fit_limb(sa.Scan(mould.vertices, mould.faces), "transtibial", "right")
    assert "already_rectified" in limbs.codes(again, "alert")


def test_a_shelf_with_no_bar_is_a_rectification(limb):
    mould = sa.propose_socket(limb, "tsb").set({"patellar_tendon": 0}).socket
    again = sa.fit_limb(sa.Scan(mould.vertices, mould.faces), "transtibial", "right")
    assert any("posterior shelf" in flag.message for flag in limbs.fit_alerts(again))


def test_a_mould_that_we_wrote_says_so_itself(arm, tmp_path):
    """A bony elbow has hollows like a mould's, so its shape alone doesn't always show it."""
    (tmp_path / "socket.stl").write_bytes(stl_bytes(sa.propose_socket(arm).socket, rectified=True))
    (tmp_path / "limb.stl").write_bytes(stl_bytes(arm.mesh))
    for name in ("socket.stl", "limb.stl"):
        again = sa.fit_limb(sa.load_scan(tmp_path / name), "transradial", "right")
        assert [flag.code for flag in again.flags].count("already_rectified") == (name == "socket.stl")


def test_an_unusual_build_is_one_flag_in_the_clinics_words():
    limb = spoil.cropped(
        limbs.typical(fat=-0.1, taper=0.3, residual_fraction=0.6, tibia_length_mm=385), 150
    ).fit()
    (flag,) = [flag for flag in limb.flags if flag.code in ("unusual_limb", "outside_population")]
    assert "slim" in flag.message
    assert "long" in flag.message
    assert "SD" not in flag.message
    assert len(limb.flags) == len(limbs.codes(limb))


def test_a_typical_limb_has_no_warning(limb, arm):
    assert not limbs.codes(limb, "warning", "alert") | limbs.codes(arm, "warning", "alert")


def test_no_flag_gives_way_to_a_milder_cause():
    def kept(*pairs):
        return [flag.code for flag in merged([sa.Flag(*pair, "limb", "", "", "") for pair in pairs])]

    assert kept(("unusual_limb", "info"), ("child", "warning")) == ["child"]
    assert kept(("not_limb_removed", "info"), ("scan_holes", "warning")) == ["scan_holes", "not_limb_removed"]
