"""A limb, its socket and the donned scan, made here with a known pose and a known change at the elbow."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

import socketassist as sa
from socketassist_transradial.axis import correct_pose, reference_axis
from socketassist_transradial.three_scans import align_scans
from tests.support import arms, plant, spoil


def scans(change_deg, flexion_deg=35, marker=True):
    """The bare arm, the mould, the donned arm, and the forearm's true place in that."""
    arm = arms.typical(200, flexion_deg=flexion_deg)
    up = np.array([0, -np.sin(np.radians(flexion_deg)), np.cos(np.radians(flexion_deg))])
    along = np.where(arm.vertices @ (up + np.array([0, 0, 1])) > 0, arm.vertices @ up, arm.vertices[:, 2])
    share = np.clip((75 - along) / 35, 0, 1)
    bent = replace(
        arm,
        vertices=Rotation.from_rotvec(np.radians(-change_deg) * share[:, None] * [1, 0, 0]).apply(
            arm.vertices.copy()
        ),
    )
    rectification = -plant.bump(bent, bent.vertices[0], 20, 6) + plant.bump(bent, (0, -70, -60), 12, 3)
    inner = plant.pressed(bent, rectification * (along < 20))
    worn = plant.pressed(inner, -3.0 * (along < 25))
    front = np.cross([1, 0, 0], up)
    on_biceps = plant.on_skin(arm, 125 * up + 60 * front + [10, 0, 0])
    box = trimesh.creation.box([24, 24, 30]).subdivide_to_size(4)
    box.vertices = box.vertices @ np.array([[1, 0, 0], front, up]) + on_biceps
    bare, worn = (spoil.beside(mesh, *[box] * marker) for mesh in (arm, worn))
    return bare, spoil.keep(inner, along < 24), worn, (along < 0, bent.vertices)


@pytest.mark.parametrize(("change", "seed"), [(15, 0), (-15, 1), (0, 2)])
def test_a_planted_pose_and_elbow_change_are_recovered(change, seed):
    (bare, mould, worn, (forearm, truth)), rng = scans(change), np.random.default_rng(seed)
    turn, shift = Rotation.random(rng=rng).as_matrix(), rng.normal(0, 200, 3)
    moved, socket = bare.posed(rng), mould.posed(rng)
    found = align_scans(moved.scan(), socket.scan(), worn.mapped(turn, shift).scan())
    assert found.elbow_change_deg == pytest.approx(change, abs=1)
    assert found.axis_change_deg == pytest.approx(change, abs=6)  # the centrelines alone are rougher
    placed = trimesh.transform_points(moved.vertices[: len(truth)][forearm], found.forearm_matrix)
    assert np.linalg.norm(placed - truth[forearm] @ turn - shift, axis=1).max() < 1
    placed = trimesh.transform_points(socket.vertices[forearm], found.socket_matrix)
    assert np.linalg.norm(placed - mould.vertices[forearm] @ turn - shift, axis=1).max() < 1


@pytest.mark.parametrize("degrees", [30, 60])
def test_the_reference_axis_finds_a_tube_s_bend(degrees):
    tube = arms.crude(degrees, 180, knobs_mm=0)
    axis = reference_axis(sa.Mesh(tube.vertices, tube.faces))
    assert np.linalg.norm(axis.elbow) < 10
    assert axis.flexion_deg == pytest.approx(degrees, abs=3)


def test_the_pose_correction_turns_the_forearm_and_keeps_its_shape(known_arm):
    before = sa.Mesh(known_arm.vertices, known_arm.faces)
    after = correct_pose(before, 20)
    forearm, shoulder = before.vertices[:, 2] < -10, before.vertices[:, 2] > 95
    turn, error = Rotation.align_vectors(
        *(points - points.mean(0) for points in (after.vertices[forearm], before.vertices[forearm]))
    )
    assert (np.degrees(turn.magnitude()), error) == pytest.approx((20, 0), abs=0.01)
    assert after.vertices[shoulder] == pytest.approx(before.vertices[shoulder])
    assert reference_axis(after).flexion_deg > reference_axis(before).flexion_deg + 12


def test_without_a_marker_it_says_so():
    bare, mould, worn, _ = scans(15, marker=False)
    with pytest.raises(sa.FitError, match="marker"):
        align_scans(bare.scan(), mould.scan(), worn.scan())


def test_the_command(tmp_path):
    for name, scan in zip(("l", "s", "d"), scans(15), strict=False):
        scan.mesh.export(tmp_path / f"{name}.stl")
    command = [
        sys.executable,
        "-m",
        "socketassist",
        "align",
        "l.stl",
        "s.stl",
        "d.stl",
        "--out",
        "out",
        "--json",
    ]
    assert json.loads(subprocess.check_output(command, cwd=tmp_path))["elbow_change_deg"] == pytest.approx(
        15, abs=1
    )
    assert {path.name for path in (tmp_path / "out").glob("[!.]*")} == {
        "limb.stl",
        "socket.stl",
        "alignment.json",
    }


def test_a_longer_socket_does_not_draw_the_forearm_down():
    bare, mould, worn, (forearm, truth) = scans(0)
    mould, worn = (
        replace(mesh, vertices=mesh.vertices - np.clip(-mesh.vertices[:, 2:], 0, 30) / 5 * [0, 0, 1])
        for mesh in (mould, worn)
    )
    found = align_scans(bare.scan(), mould.scan(), worn.scan())
    placed = trimesh.transform_points(truth[forearm], found.forearm_matrix)
    assert np.linalg.norm(placed - truth[forearm], axis=1).max() < 1
