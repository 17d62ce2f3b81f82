import numpy as np
import pytest
import trimesh

import socketassist as sa
from socketassist.socket.socks import ply_for, thickness_mm
from tests.support import limbs, plant, spoil
from tests.support.limbs import codes


def rescanned(leg, seed=0):
    rng = np.random.default_rng(seed)
    return plant.remeshed(leg, rng).posed(rng)


@pytest.mark.parametrize("how", ["flesh", "even"])
@pytest.mark.parametrize(
    ("percent", "grade", "severity"),
    [(3, "good", "info"), (7, "acceptable", "warning"), (12, "new socket", "alert")],
)
def test_a_planted_shrinkage_is_measured_and_graded(percent, grade, severity, how, known, limb):
    change = sa.compare_limbs(limb, rescanned(plant.shrunk(known, percent, how)).fit())
    assert change.volume_change_percent == pytest.approx(-percent, abs=0.5)
    assert change.grade == grade
    assert "volume_change" in codes(change, severity)
    assert all(after < before for before, after in change.girths_mm.values())
    if how == "flesh":  # the bone in front hasn't moved, so the map shows the loss behind
        ring = np.searchsorted(limb.chart.heights[:, 0], -70)
        assert abs(change.shrinkage[ring, 0]) < 0.15 * change.shrinkage[ring, len(change.trim) // 2] + 0.1


def test_socks_take_up_an_even_loss(known, limb):
    change = sa.compare_limbs(limb, plant.pressed(known, np.full(len(known.vertices), 1.2)).fit())
    assert (change.sock_ply, change.length_change_mm) == (3, pytest.approx(-1.2, abs=0.4))
    assert [thickness_mm(ply) for ply in (1, 3, 5, 6, -3)] == pytest.approx([0.7, 1.2, 1.5, 2.2, -1.2])
    assert ply_for(-2) == 0


def test_the_two_casts_compare_alike_in_any_pose(data):
    casts = [limbs.public_cast(name) for name in limbs.CAST_TENDONS]
    rng = np.random.default_rng(0)
    one, two = (sa.compare_limbs(*(cast.posed(rng).fit() for cast in casts)) for _ in range(2))
    assert one.volume_change_percent == pytest.approx(two.volume_change_percent, abs=0.3)
    assert one.length_change_mm == pytest.approx(two.length_change_mm, abs=0.5)
    assert "other_limb" not in codes(one)


def test_another_limb_or_side_is_not_taken_for_a_change(known, limb):
    assert "other_limb" in codes(
        sa.compare_limbs(limb, spoil.cropped(limbs.synthetic(3, flexion_deg=10), 150).fit()), "alert"
    )
    with pytest.raises(sa.InputError, match="left"):
        sa.compare_limbs(limb, known.mirrored().fit())


def test_a_design_is_carried_over_with_its_edits(known, design):
    edited = (
        design.adjust(patellar_tendon=8.5).add_patch("scar", -4, angle_deg=180, up_mm=-90).move_trimline(0, 8)
    )
    later = rescanned(plant.shrunk(known, 7))
    carried = sa.carry_over(edited, later.fit())
    assert carried.edits == edited.edits
    assert carried.zones == pytest.approx(dict(edited.zones), abs=0.3)
    assert carried.limb.measures["volume_ml"] / design.limb.measures["volume_ml"] == pytest.approx(
        0.93, abs=0.006
    )
    assert later.errors(carried.limb)["patellar_tendon"] == pytest.approx(
        known.errors(design.limb)["patellar_tendon"], abs=1
    )


def test_a_loss_at_one_place_is_flagged_and_gets_a_pad_that_fills_it(known, limb, tmp_path):
    centre = limb.frame.to_world(limb.chart.point_at(np.array([np.pi]), np.array([-95.0]))[0])
    loss = 8 * np.exp(-0.5 * (np.linalg.norm(known.vertices - centre, axis=1) / 22) ** 2)
    change = sa.compare_limbs(limb, rescanned(plant.pressed(known, loss)).fit())
    assert abs(change.volume_change_percent) < 5 and change.grade == "acceptable"
    (flag,) = (flag for flag in change.flags if flag.severity == "warning")
    assert flag.code == "local_change" and "at the back" in flag.message
    assert np.linalg.norm(flag.position - centre) < 6 and flag.value == pytest.approx(8, abs=1)
    sa.write_review(change, tmp_path)
    pad = trimesh.load(tmp_path / "pad.stl")
    assert pad.is_volume and 0.5 < pad.volume / (-1000 * change.volume_change_ml) < 1.1


def test_a_design_that_is_carried_over_is_flagged_for_a_local_change_too(data):
    first, second = (
        sa.fit_limb(sa.load_scan(data / f"real/cast-{n}.stl"), "transtibial", "right") for n in "12"
    )
    (compared,) = (flag for flag in sa.compare_limbs(first, second).flags if flag.code == "local_change")
    carried = sa.carry_over(sa.propose_socket(first), second)
    (flag,) = (flag for flag in carried.flags if flag.code == "local_change")
    assert flag.message == compared.message and "pad" not in flag.advice
    assert np.linalg.norm(second.mesh.vertices - flag.position, axis=1).min() < flag.value + 2
