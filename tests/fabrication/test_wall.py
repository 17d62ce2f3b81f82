"""The wall and the solid's checks, on shapes whose answers are known."""

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

import socketassist as sa
from socketassist.fabrication.checks import overhang_mm2
from socketassist.fabrication.donning import undercut
from socketassist.fabrication.solid import bore, fault, solid_of, sound_mesh
from socketassist.fabrication.wall import build_wall
from socketassist.geometry.arrays import bell, random_field
from socketassist.geometry.chart import Chart
from socketassist.geometry.crossings import self_crossings
from socketassist.geometry.grid import close_pole, spoke_angles
from socketassist.geometry.mesh import Mesh, join
from socketassist.geometry.slivers import without_slivers
from socketassist.geometry.spine import Spine
from tests.fabrication import measuring

CAP, RINGS, SPOKES, RADIUS = 36, 100, 120, 30.0
Z = np.maximum(np.arange(CAP + RINGS) - CAP, 0.0)[:, None]
LEVEL_BRIM = np.full(SPOKES, CAP + 80.0)


def tube(radii=RADIUS):
    """A hemisphere below z = 0 and a cylinder above it, with a ring each millimetre."""
    axes = np.tile([0, 0, 1.0], (RINGS, 1))
    spine = Spine.along(axes * Z[CAP:], axes, np.array([0, -1.0, 0]), CAP)
    return Chart(spine, np.zeros((CAP + RINGS, SPOKES)) + radii, np.full(SPOKES, CAP + RINGS - 1))


def as_mesh(shape):
    return Mesh(np.array(shape.vertices), np.array(shape.faces))


def test_a_test_tube_s_wall_is_a_larger_test_tube():
    wall = build_wall(tube(), LEVEL_BRIM, 4.0, 3.0)
    for sheet, radius in ((wall.inner, RADIUS), (wall.outer, RADIUS + 4)):
        x, y, z = sheet[: wall.below_flare].reshape(-1, 3).T
        assert np.sqrt(x**2 + y**2 + np.minimum(z, 0) ** 2) == pytest.approx(radius, abs=0.15)
    assert wall.least_mm == pytest.approx(4, abs=0.05)


def test_the_brim_ends_at_the_trimline_flared_thickened_and_rounded():
    wall = build_wall(tube(), LEVEL_BRIM, 6.0, 3.0)
    (inner, z), (outer, _) = (
        (np.hypot(*sheet[:, 0, :2].T), sheet[:, 0, 2]) for sheet in (wall.inner, wall.outer)
    )
    assert z.max() == pytest.approx(80, abs=0.05)
    assert inner[z < 70].max() < RADIUS + 0.05 < RADIUS + 1 < np.interp(76.5, z, inner)
    assert 7 <= (outer - inner).max() < 8
    profile = np.column_stack([np.append(inner, outer[-2::-1]), np.append(z, z[-2::-1])])
    heading = np.unwrap(np.arctan2(*np.diff(profile, axis=0).T))
    assert np.degrees(np.abs(np.diff(heading))).max() < 35  # a square edge turns by 90


@settings(max_examples=4)
@given(st.integers(0, 1000), st.floats(2, 9))
def test_hollows_tighter_than_the_wall_and_a_steep_brim_leave_it_whole_and_thick(seed, wall_mm):
    rng, angles = np.random.default_rng(seed), spoke_angles(SPOKES)
    lumps = close_pole(1.5 * random_field(tube().points, 7, rng), 8) - 5 * bell(Z, 25, 3.5)
    trim = CAP + 62 + 28 * np.tanh(3 * np.cos(2 * angles + rng.uniform(0, 6)))
    wall = build_wall(tube(RADIUS + lumps), trim, wall_mm, 2.0)
    mesh = trimesh.Trimesh(wall.mesh().vertices, wall.mesh().faces, process=False)
    assert mesh.is_volume and mesh.euler_number == 2
    assert measuring.crossings(mesh) == 0
    assert np.linalg.norm(wall.outer - wall.inner, axis=2).max() < 2.5 * wall_mm  # and has no spikes
    body = wall.faces[wall.faces.max(1) < wall.below_edge * len(wall.spokes)]
    inner, outer = (sheet.reshape(-1, 3)[body] for sheet in (wall.inner, wall.outer))
    assert measuring.distances(outer.mean(1)[::3], inner).min() > wall_mm - 0.2


def test_a_neck_is_an_undercut_only_where_the_wall_reaches_it_on_both_sides():
    limb = tube()
    sideways = np.sin(spoke_angles(SPOKES)) ** 2
    socket = tube(RADIUS - 4 * bell(Z, 70, 5) * sideways)
    assert undercut(limb, socket, LEVEL_BRIM) == pytest.approx((8, 90), abs=0.05)
    assert undercut(limb, socket, LEVEL_BRIM - 35)[0] == pytest.approx(0, abs=0.01)
    one_side = LEVEL_BRIM - 45 * (spoke_angles(SPOKES) >= np.pi)
    assert undercut(limb, socket, one_side)[0] < 0.5


def test_a_bulb_must_pass_the_narrower_socket_above_it():
    bulbous = tube(RADIUS + 6 * bell(Z, 20, 8))
    assert undercut(bulbous, bulbous, LEVEL_BRIM)[0] == pytest.approx(12, abs=0.05)


def test_a_sphere_overhangs_by_the_cap_within_45_degrees_of_its_bottom():
    ball = trimesh.creation.icosphere(5, 20).apply_translation([0, 0, 21])
    assert overhang_mm2(as_mesh(ball)) == pytest.approx(2 * np.pi * 20**2 * (1 - np.sqrt(0.5)), rel=0.02)


@given(st.integers(0, 1000))
def test_two_balls_cross_only_if_they_overlap_and_then_along_their_circle(seed):
    rng, ball = np.random.default_rng(seed), as_mesh(trimesh.creation.icosphere(2))
    apart = trimesh.unitize(rng.normal(size=3)) * rng.choice([0.5, 1.3, 1.8, 2.05])
    both = join([ball, Mesh(ball.vertices + apart, ball.faces)])
    pairs = self_crossings(both)
    overlap = np.linalg.norm(apart) < 2
    assert (len(pairs) > 0) == overlap
    assert (measuring.crossings(trimesh.Trimesh(both.vertices, both.faces, process=False)) > 0) == overlap
    centres = both.vertices[both.faces[pairs.ravel()]].mean(1)
    assert (np.abs((centres - apart / 2) @ trimesh.unitize(apart)) < 0.4).all()


def test_each_kind_of_unsound_solid_is_named():
    ball = as_mesh(trimesh.creation.icosphere(2, 10))
    pierced, pinched = ball.vertices.copy(), ball.vertices.copy()
    pierced[0] = -1.3 * pierced[0] + 0.1
    pinched[ball.faces[0, 0]] = pinched[ball.faces[0, 1]]
    assert fault(ball) is None
    assert "watertight" in fault(Mesh(ball.vertices, ball.faces[1:]))
    assert "inside out" in fault(Mesh(ball.vertices, ball.faces[:, ::-1]))
    assert "pieces" in fault(join([ball, Mesh(ball.vertices + 30, ball.faces)]))
    assert "through itself" in fault(Mesh(pierced, ball.faces))
    assert "no size" in fault(Mesh(pinched, ball.faces))


def test_a_cut_that_splits_the_solid_is_refused():
    rod = solid_of(as_mesh(trimesh.creation.box((4, 4, 40))))
    drilled = sound_mesh(rod, [bore(np.array([-9, 0, 10.0]), np.array([9, 0, 10.0]), 2)])
    assert trimesh.Trimesh(drilled.vertices, drilled.faces).volume == pytest.approx(
        4 * (160 - np.pi), rel=1e-3
    )
    with pytest.raises(sa.OutputError, match="several pieces"):
        sound_mesh(rod, [bore(np.array([-9, 0, 10.0]), np.array([9, 0, 10.0]), 6)])


@pytest.mark.parametrize("weights", [(0.5, 0.4999, 0.0001), (0.9998, 0.0001, 0.0001)])
def test_slivers_go_and_the_solid_stays(weights):
    box = as_mesh(trimesh.creation.box((10, 10, 10)))
    (a, b, c), new = box.faces[0], len(box.vertices)
    split = Mesh(
        np.vstack([box.vertices, weights @ box.vertices[[a, b, c]]]),
        np.vstack([box.faces[1:], [[a, b, new], [b, c, new], [c, a, new]]]),
    )
    mended = without_slivers(split, 0.01)
    assert split.areas.min() < 0.01 and mended.areas.min() > 1
    assert fault(mended) is None
    assert trimesh.Trimesh(mended.vertices, mended.faces).volume == pytest.approx(1000, rel=1e-3)
