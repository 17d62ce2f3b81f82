"""Copies of sockets. The originals are our own shells, and trimesh alone measures each copy against them."""

import numpy as np
import pytest
import trimesh
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

import socketassist as sa
from tests.support import arms

POSE = trimesh.transformations.random_rotation_matrix(np.array([0.2, 0.7, 0.4]))
POSE[:3, 3] = 120, -340, 55
EDGE_MM = 4.0  # within this of the trimline, the brim's rounded edge begins


def solid(mesh):
    return trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)


def serious(subject):
    return [flag.code for flag in subject.flags if flag.severity != "info"]


class Original:
    """A design's shell, and the copy that is made from its file in another pose."""

    def __init__(self, design, **settings):
        self.design, self.level = design, design.limb.level.name
        self.part = sa.make_shell(design, sa.Fabrication(label="A 123", **settings), version=3).parts[0]
        posed = solid(self.part.mesh).apply_transform(POSE)
        self.scan = sa.Scan(posed.vertices, posed.faces)
        self.copy = sa.propose_socket(sa.fit_limb(self.scan, self.level, design.limb.side), as_is=True)

    def inside(self):
        """Points of the printed inner surface, and the distance of each from the trimline."""
        designed = self.design.socket.vertices[:-2][self.design.review.inside.ravel()][::47]
        points, off, _ = trimesh.proximity.closest_point(
            solid(self.part.mesh), self.part.frame.to_local(designed)
        )
        brim = self.part.frame.to_local(self.design.trimline)
        brim = np.linspace(brim, np.roll(brim, 1, axis=0), 8).reshape(-1, 3)
        below = np.linalg.norm(points[:, None] - brim, axis=2).min(1)
        return points[(off < 0.2) | (below < 12)], below[(off < 0.2) | (below < 12)]


@pytest.fixture(scope="module")
def leg(design):
    return Original(design.set({"trimline_front": -8}), flexion_deg=11, adduction_deg=4, anterior_mm=7)


@pytest.fixture(scope="module")
def forearm():
    return Original(sa.propose_socket(arms.typical().mirrored().fit()), forearm_mm=255, flexion_deg=8)


@pytest.mark.parametrize("name", ["leg", "forearm"])
def test_a_copy_has_its_shell_s_inside_trimline_and_alignment(name, request):
    original = request.getfixturevalue(name)
    shell = sa.make_shell(original.copy)
    part, (points, below) = shell.parts[0], original.inside()
    placed = np.linalg.inv(POSE) @ np.linalg.inv(part.frame.matrix)  # from the copy's bed to the original's
    copied = solid(part.mesh).apply_transform(placed)
    errors = trimesh.proximity.closest_point(copied, points)[1]
    assert errors[below > EDGE_MM].max() < 0.3 and errors.max() < 0.6

    def crest(mesh):
        return trimesh.proximity.closest_point(mesh, above)[0]

    brim = original.part.frame.to_local(original.design.trimline)[::8]
    above = brim + np.array([0, 0, 6])
    assert np.abs(crest(copied) - crest(solid(original.part.mesh)))[:, 2].max() < 1
    turn = np.degrees(Rotation.from_matrix(placed[:3, :3]).as_rotvec())
    assert np.abs(turn[:2]).max() < 0.1 and np.abs(placed[:3, 3]).max() < 0.2
    assert abs(turn[2]) < (0.1 if name == "leg" else 4)  # a round wrist has no front of its own
    assert not serious(original.copy) and not serious(shell)


def test_a_copy_that_is_three_ply_tighter_is_not_judged_as_skin(leg):
    tighter, (points, below) = leg.copy.set({"sock_ply": -3}), leg.inside()
    wall = trimesh.transform_points(points[below > 25][::4], POSE)
    assert np.median(trimesh.proximity.signed_distance(solid(tighter.socket), wall)) == pytest.approx(
        -1.2, abs=0.1
    )
    assert not serious(sa.Case(tighter))
    assert "pressure_on_bone" in serious(tighter.set({"fibular_head": 3}))
    assert "copy_resized" in serious(leg.copy.set({"sock_ply": -15}))
    assert "brim_raised" in serious(leg.copy.set({"trimline_front": 10}))


def test_a_copy_s_tendon_lies_on_the_bar_and_its_angles_can_be_changed(leg):
    found = trimesh.transform_points(
        [leg.copy.limb.landmarks["patellar_tendon"].position], np.linalg.inv(POSE)
    )
    true = leg.part.frame.to_local(leg.design.limb.landmarks["patellar_tendon"].position)
    assert abs(found[0, 2] - true[2]) < 6
    usual = {setting.key: setting.usual for setting in sa.settings_for(leg.copy)}
    assert (usual["flexion_deg"], usual["adduction_deg"]) == pytest.approx((11, 4), abs=2.5)
    bench = sa.make_shell(leg.copy, sa.Fabrication(flexion_deg=usual["flexion_deg"] - 6)).bench
    # With less flexion, the bed's upright leans forwards in the socket.
    assert bench.proximal @ POSE[:3, :3] == pytest.approx([0, -np.sin(np.radians(6)), 1], abs=0.01)


def test_a_copy_holds_in_the_record(forearm, tmp_path):
    def same(case, design):
        bench, wanted = (sa.make_shell(each).bench.matrix for each in (case.design, design))
        assert case.design.socket.vertices == pytest.approx(design.socket.vertices, abs=0.01)
        assert case.design.trimline == pytest.approx(design.trimline, abs=0.01)
        assert bench == pytest.approx(wanted, abs=0.01) and serious(case.design) == serious(design)

    wrong = sa.Case(sa.propose_socket(sa.fit_limb(forearm.scan, "transradial", "right")))
    assert "already_rectified" in serious(wrong)
    sa.save_case(wrong, tmp_path / "wrong.socketcase")
    corrected = sa.load_case(tmp_path / "wrong.socketcase").correct(as_is=True).correct(side="left")
    sa.save_case(corrected, tmp_path / "copy.socketcase")
    same(opened := sa.load_case(tmp_path / "copy.socketcase"), forearm.copy)
    templated = opened.correct(as_is=False).design
    assert templated.socket.vertices == pytest.approx(
        sa.propose_socket(forearm.copy.limb).socket.vertices, abs=0.01
    )
    assert "already_rectified" in serious(templated)


def test_a_rough_scan_of_a_worn_socket_s_inside_keeps_its_trimline(leg):
    review = leg.design.review
    mould = solid(leg.design.socket)
    inside = mould.submesh([np.append(review.inside.ravel(), [True, False])[mould.faces].all(1)], append=True)
    rough = inside.vertices + np.random.default_rng(0).normal(0, 0.1, inside.vertices.shape)
    copy = sa.propose_socket(sa.fit_limb(sa.Scan(rough, inside.faces), "transtibial", "right"), as_is=True)
    apart = np.linalg.norm(copy.trimline[:, None] - leg.design.trimline, axis=2).min(1)
    assert apart.mean() < 2.5 and serious(copy) == ["partly_copied"]


@pytest.mark.parametrize("cut_mm", [1.8, 2.0, 2.3, 2.5, 2.6, 3.1])  # the fit is misled by some of these
def test_a_scan_of_only_a_socket_s_outside_is_an_alert(cut_mm, leg):
    shell = solid(leg.part.mesh)
    inner = cKDTree(leg.part.frame.to_local(leg.design.socket.vertices))
    outside = shell.submesh([inner.query(shell.triangles_center)[0] > cut_mm], append=True)
    limb = sa.fit_limb(sa.Scan(outside.vertices, outside.faces), "transtibial", "right")
    assert "one_surface" in [flag.code for flag in sa.Case(sa.propose_socket(limb, as_is=True)).open_alerts()]


@pytest.mark.parametrize("bare", ["limb", "arm"])
def test_a_bare_limb_used_as_it_is_is_an_alert(bare, request):
    limb = request.getfixturevalue(bare)
    assert [flag.code for flag in sa.Case(sa.propose_socket(limb, as_is=True)).open_alerts()] == [
        "not_rectified"
    ]


def test_a_real_mould_is_copied_tighter_with_no_alert(data):
    limb = sa.fit_limb(sa.load_scan(data / "real/ptb-socket.AOP"), "transtibial")
    tighter = sa.propose_socket(limb, as_is=True).set({"sock_ply": -3})
    assert serious(sa.Case(tighter)) == ["partly_copied"]
