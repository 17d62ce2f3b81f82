import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

import socketassist as sa
from socketassist.geometry.anchoring import anchor
from socketassist.geometry.closest import Proximity, surface_distance
from socketassist.geometry.grid import spoke_angles
from socketassist.geometry.warping import warp


def sphere(radius, subdivisions=3):
    mesh = trimesh.creation.icosphere(subdivisions, radius)
    return sa.Mesh(np.array(mesh.vertices), np.array(mesh.faces))


def cone(length):
    """With its apex at the bottom, and rings that are far from even."""
    rise, angle = np.linspace(0, 1, 60)[:, None] ** 2, spoke_angles(72)
    points = np.broadcast_arrays(-50 * rise * np.sin(angle), -50 * rise * np.cos(angle), length * (rise - 1))
    return np.stack(points, axis=-1)


@given(st.integers(0, 10_000))
def test_the_closest_point_of_a_triangle_is_the_one_that_trimesh_finds(seed):
    rng = np.random.default_rng(seed)
    corners, points = rng.normal(0, 10, (3, 3)), rng.normal(0, 15, (30, 3))
    found = Proximity(sa.Mesh(corners, np.array([[0, 1, 2]]))).closest(points)
    assert found.points == pytest.approx(
        trimesh.triangles.closest_point(np.tile(corners, (30, 1, 1)), points)
    )


def test_concentric_spheres_are_the_difference_of_their_radii_apart():
    assert surface_distance(Proximity(sphere(30)), Proximity(sphere(33, 4))) == pytest.approx(3, abs=0.1)


def test_a_sphere_warps_onto_an_ellipsoid_of_another_topology():
    axes, target = np.array([20, 25, 45]), sphere(1, 4)
    vertices = warp(sphere(28), sa.Mesh(target.vertices * axes, target.faces))
    assert np.linalg.norm(vertices / axes, axis=1) == pytest.approx(1, abs=0.02)
    assert np.ptp(vertices, axis=0) == pytest.approx(2 * axes, abs=1)


@given(st.floats(120, 300), st.floats(-90, -30))
def test_anchored_rings_meet_their_levels_and_are_even_between(length, level):
    points = cone(length)
    heights = anchor(points, points[..., 2], [(level, 20), (-5, 6)], 24).resample(points[..., 2])
    assert heights.shape == (26, 24)
    assert heights[19:, 5] == pytest.approx(np.linspace(level, -5, 7))
    assert np.diff(heights[:20, 0]) == pytest.approx((level + length) / 19.5)


def test_a_landmark_that_is_turned_from_its_usual_place_is_anchored_there():
    points, turns = cone(200), np.radians([(0, -10), (120, 145)])
    x, y, _ = anchor(points, points[..., 2], [(0, 10)], 24, turns.tolist()).resample(points)[-1, [0, 8]].T
    assert np.degrees(np.arctan2(-x, -y)) == pytest.approx([-10, 145], abs=0.1)
