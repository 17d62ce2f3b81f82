import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from socketassist.geometry import grid
from socketassist.geometry.chart import Chart
from socketassist.geometry.frames import Frame
from socketassist.geometry.mesh import Mesh
from socketassist.geometry.sections import section, volume_below
from socketassist.geometry.spine import Spine
from socketassist.geometry.tubes import find_tubes

FRONT = np.array([0, -1.0, 0])


def upright_spine(bottom, top, rings=80, cap=30):
    axes = np.tile([0, 0, 1.0], (rings, 1))
    return Spine.along(axes * np.linspace(bottom, top, rings)[:, None], axes, FRONT, cap)


def own(mesh):
    return Mesh(np.array(mesh.vertices), np.array(mesh.faces))


@given(st.floats(20, 80), st.floats(20, 80), st.floats(40, 190))
def test_an_elliptic_cone_has_its_textbook_area_girth_and_volume(a, b, z):
    angle, height = grid.spoke_angles(180), np.linspace(0.01, 200, 41)[:, None]
    x, y = -a * np.sin(angle) * height / 200, -b * np.cos(angle) * height / 200
    cone = np.stack(np.broadcast_arrays(x, y, height), axis=-1)
    a, b, cut = a * z / 200, b * z / 200, section(cone, z)
    ramanujan = np.pi * (3 * (a + b) - np.sqrt((3 * a + b) * (a + 3 * b)))
    assert (cut.area, cut.girth) == pytest.approx((np.pi * a * b, ramanujan), rel=1e-3)
    assert (cut.width, cut.depth) == pytest.approx((2 * a, 2 * b), rel=1e-3)
    assert volume_below(cone, z) == pytest.approx(np.pi * a * b * z / 3, rel=1e-3)


@given(st.integers(0, 10_000))
def test_every_ray_finds_a_coarse_box_at_its_exact_distance(seed):
    turn = Rotation.random(rng=seed).as_matrix()
    box = trimesh.creation.box([100, 100, 100]).subdivide().subdivide().subdivide()
    spine = upright_spine(0, 1, rings=2)
    radii, _ = spine.radii(Mesh(np.array(box.vertices) @ turn, np.array(box.faces)), 64)
    assert np.abs(spine.surface(radii) @ turn.T).max(-1) == pytest.approx(50)


def test_a_grid_is_watertight_and_stays_outward_facing_when_mirrored():
    capsule = grid.grid_mesh(upright_spine(0, 100).surface(np.full((110, 120), 40.0)))
    for axes in (np.eye(3), np.diag([-1.0, 1, 1])):
        placed = Frame(np.ones(3), axes).place(capsule)
        mesh = trimesh.Trimesh(placed.vertices, placed.faces)
        assert mesh.is_volume
        assert mesh.volume == pytest.approx(np.pi * 40**2 * (100 + 2 / 3 * 40), rel=0.002)


def test_smoothing_removes_noise_without_shrinking():
    shape = 50 + 8 * np.cos(2 * grid.spoke_angles(120)) * np.linspace(0, 1, 110)[:, None]
    noisy = shape + np.random.default_rng(0).normal(0, 1, shape.shape)
    smooth = Chart(upright_spine(0, 160), noisy, np.full(120, 109)).smoothed(6).radii
    assert np.std(smooth - shape) < 0.2
    assert abs(np.mean(smooth - shape)) < 0.02


def test_a_gap_in_a_sloping_field_is_filled_on_the_slope():
    field = np.arange(30.0)[:, None] * np.ones(20)
    holed = field.copy()
    holed[10:18, [18, 19, 0, 1]] = np.nan
    assert grid.fill_gaps(holed) == pytest.approx(field)


@given(st.integers(0, 10_000), st.sampled_from([0.001, 1, 30]))
def test_a_tube_is_found_in_any_pose_and_at_any_size(seed, size):
    turn = Rotation.random(rng=seed).as_matrix()
    points = own(trimesh.creation.capsule(250, 45)).sample(12_000)
    tube = find_tubes(points @ turn * size)[0]
    path = tube.path @ turn.T / size
    assert np.hypot(path[:, 0], path[:, 1]).max() < 4
    assert np.ptp(path[:, 2]) > 220
    assert np.median(tube.radii) / size == pytest.approx(45, abs=1)
