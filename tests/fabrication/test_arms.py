from dataclasses import replace

import numpy as np
import pytest

import socketassist as sa
from socketassist.fabrication.carving import carve, mould_aop
from socketassist.fabrication.shell import make_shell
from socketassist.formats.aop import read_aop
from tests.fabrication.measuring import aop_error_mm, as_manifold, hits, measure, reloaded
from tests.support import arms


@pytest.fixture(scope="module")
def short_and_bent():
    return arms.typical(age_years=7, residual_fraction=0.3, flexion_deg=90).fit(units="mm")


@pytest.mark.parametrize("style", ["three_quarter", "muenster"])
def test_a_child_s_short_bent_arm_gets_a_sound_shell_with_a_whole_wrist_mount(style, short_and_bent):
    design = sa.propose_socket(short_and_bent, style)
    shell = make_shell(design)
    assert (measured := measure(design, shell)).sound, measured
    solid = as_manifold(reloaded(shell))
    assert hits(solid, (10.5, 0.1, -1), (0, 0, 1), 30)[0] - 1 == pytest.approx(12, abs=0.02)
    for angle in np.radians(np.arange(5, 360, 15)):
        for z in (1, 11):
            bore, outside = hits(solid, (0, 0, z), (np.cos(angle), np.sin(angle), 0), 100)[:2]
            assert bore == pytest.approx(12.2, abs=0.1) and outside > 16.8


def test_a_left_arm_s_aop_keeps_its_shape_side_and_hand():
    design = sa.propose_socket(
        arms.typical().mirrored().posed(np.random.default_rng(1)).fit(), "northwestern"
    )
    data, place = mould_aop(design), design.limb.frame.then(carve(design).frame)
    scan = read_aop(data)
    assert scan.side == "left" and np.linalg.det(place.axes) == pytest.approx(1)
    assert aop_error_mm(design, data, place) < 0.25
    for name, at in scan.landmarks.items():
        if (name := design.limb.level.landmark_named(name)) != "distal_end":
            # On the mould, each stands off the skin by its relief.
            assert np.linalg.norm(place.to_world(at) - design.limb.landmarks[name].position) < 12, name
    assert len(scan.landmarks) == len(design.limb.landmarks)


def test_an_arm_bent_until_its_front_is_level_gets_a_true_aop():
    errors = []
    for seed in (29, 72, 84):
        design = sa.propose_socket(arms.synthetic(seed, flexion_deg=85).fit(units="mm"), "otto_bock")
        place = design.limb.frame.then(carve(design).frame)
        errors.append(aop_error_mm(design, mould_aop(design), place, rays=1500))
    assert max(errors) < 0.25


def test_an_undercut_in_the_socket_itself_gets_no_aop(arm):
    design = sa.propose_socket(arm)
    socket, radii = design.review.socket, design.review.socket.radii.copy()
    radii[socket.spine.cap // 2 : socket.spine.cap // 2 + 3, :20] += 25  # a fin that hangs from the end
    with pytest.raises(sa.OutputError, match="folds"):
        carve(replace(design, review=replace(design.review, socket=socket.with_radii(radii))))
