"""One synthetic arm, generated at two elbow angles: its forearm is the same in both."""

import numpy as np
import pytest
import trimesh

import socketassist as sa
from tests.support import arms, limbs, plant
from tests.support.limbs import codes


@pytest.fixture(scope="module", params=[25, 55])
def other(request):
    known = arms.typical(flexion_deg=request.param)
    return known, known.posed(np.random.default_rng(0)).fit(), request.param - 40


@pytest.fixture(scope="module")
def first():
    return sa.propose_socket(arms.typical(flexion_deg=40).fit(), "northwestern")


def test_bending_the_elbow_is_no_change_of_volume(first, other):
    change = sa.compare_limbs(first.limb, other[1])
    assert (change.volume_change_percent, change.length_change_mm) == pytest.approx((0, 0), abs=1)
    (flag,) = (flag for flag in change.flags if flag.code == "posture")
    assert flag.value == pytest.approx(15, abs=3)
    assert ("more" in flag.message) == (other[2] > 0)
    assert not codes(change, "warning", "alert")


def test_a_shrinkage_shows_through_it(first, other):
    later = plant.pressed(other[0], np.full(len(other[0].vertices), 1.0))
    assert -9 < sa.compare_limbs(first.limb, later.fit()).volume_change_percent < -5  # 2 mm of 70 across


def test_a_carried_design_clears_the_true_bones(first, other):
    known = other[0]
    socket = sa.carry_over(first, known.fit()).socket
    mould = trimesh.Trimesh(socket.vertices, socket.faces, process=False)
    assert trimesh.proximity.signed_distance(mould, [known.landmarks[name] for name in arms.BONY]).min() > 0.5


def test_a_socket_is_seated_on_the_forearm(first, other):
    socket = limbs.Known("own", first.socket.vertices, first.socket.faces, {})
    review = sa.check_socket(other[1], socket.posed(np.random.default_rng(1)).scan(), "northwestern")
    for name in (*arms.BONY, "distal_end"):
        assert review.zones[name] == pytest.approx(first.zones[name], abs=2), name
    assert "posture" in codes(review)
    assert not codes(review, "alert")
