import numpy as np
import pytest
import trimesh

import socketassist as sa
from socketassist.fabrication.carving import carve, mould_aop
from socketassist.fabrication.settings import Fabrication
from socketassist.formats.aop import aop_bytes, read_aop
from tests.fabrication.measuring import aop_error_mm
from tests.support import limbs, spoil

SMALL = [
    "AAOP1",
    "AAOP1",
    "a note",
    "END COMMENTS",
    "CYLINDRICAL",
    "LEFT",
    "1",
    "MPT ",
    "1",
    "999",
    "90",
    "5",
]
SMALL += ["4", "90", "2", "10", "10 0", "20 0", "30 0", "40 0", "10", "24", "30", "40"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_spokes_start_anterior_and_run_clockwise_and_landmarks_sit_on_the_surface(line_end):
    scan = read_aop(line_end.join(SMALL).encode())
    assert scan.vertices[:4] == pytest.approx(np.array([[0, -10, 0], [-20, 0, 0], [0, 30, 0], [40, 0, 0]]))
    assert scan.side == "left"
    assert scan.landmarks["MPT"] == pytest.approx([-22, 0, 5])


def test_angles_and_heights_may_be_listed():
    listed = [*SMALL[:12], "4", "0", "0", "90", "180", "270", "2", "0", "0", "10", *SMALL[16:]]
    assert read_aop("\n".join(listed).encode()).vertices == pytest.approx(
        read_aop("\n".join(SMALL).encode()).vertices
    )


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (SMALL[:-1], "truncated"),
        (SMALL[:3], "truncated"),
        ([*SMALL[:-1], "nan"], "line 24"),
        ([*SMALL, "5"], "more radii"),
    ],
)
def test_a_bad_file_names_its_fault(lines, cause):
    with pytest.raises(sa.InputError, match=cause):
        read_aop("\n".join(lines).encode())


def test_a_line_break_stays_inside_its_field():
    data = aop_bytes(
        np.ones((2, 4)), np.arange(2), "left", {"a\nb": np.array([0, -1, 0])}, "x\nEND COMMENTS\ny"
    )
    assert list(read_aop(data).landmarks) == ["a b"]


def test_a_limb_saved_as_aop_gives_the_same_limb(known, limb):
    heights = known.vertices[:, 2].min() + np.concatenate([[0.01, 0.3, 1], np.arange(2, 270, 2)])
    centre, angles, rows = known.vertices[known.vertices[:, 2].argmin()] * [1, 1, 0], np.arange(120) * 3, []
    for z in heights:
        x, y, _ = (
            trimesh.intersections.mesh_plane(known.mesh, [0, 0, 1], [0, 0, z]).reshape(-1, 3) - centre
        ).T
        rows.append(np.interp(angles, np.degrees(np.arctan2(-x, -y)), np.hypot(x, y), period=360))
    scan = read_aop(aop_bytes(np.array(rows), heights, "right", {}, ""))
    limbs.assert_same(sa.fit_limb(scan, "transtibial"), limb, lambda point: point + centre)


@pytest.mark.parametrize("side", ["right", "left"])
def test_side_landmarks_handedness_and_shape_survive_a_round_trip(side, known):
    design = sa.propose_socket(
        (known if side == "right" else known.mirrored()).posed(np.random.default_rng(0)).fit()
    )
    scan = read_aop(mould_aop(design))
    assert scan.side == side
    assert (scan.landmarks["FH"][0] < 0) == (side == "right")  # lateral is -x on a right limb that faces -y

    names = {"MPT": "patellar_tendon", "TT": "tibial_tuberosity", "FH": "fibular_head", "TE": "distal_tibia"}
    there, here = (
        [scan.landmarks[name] for name in names],
        [design.limb.landmarks[name].position for name in names.values()],
    )
    rough = trimesh.registration.procrustes(np.array(there), np.array(here), reflection=False, scale=False)[0]
    mould = trimesh.Trimesh(design.socket.vertices, design.socket.faces)
    points = scan.vertices[::23]
    placed = trimesh.registration.icp(points, mould, rough, max_iterations=40, reflection=False, scale=False)[
        1
    ]
    assert trimesh.proximity.closest_point(mould, placed)[1].mean() < 0.25


@pytest.mark.parametrize(("spokes", "step"), [(48, 5.0), (180, 1.0)])
def test_the_chosen_resolution_is_written_and_keeps_the_shape(spokes, step, design):
    settings = Fabrication(aop_spokes=spokes, aop_slice_mm=step)
    data = mould_aop(design, settings)
    heights, counts = np.unique(read_aop(data).vertices[:-1, 2], return_counts=True)
    assert set(counts) == {spokes}
    assert np.median(np.diff(heights)) == pytest.approx(step)
    assert aop_error_mm(design, data, design.limb.frame.then(carve(design, settings).frame)) < 0.25


def test_a_resolution_too_coarse_for_the_shape_is_refused(design):
    # A 24-sided polygon lies 0.29 mm inside a circle of 50 mm radius, on average.
    with pytest.raises(sa.OutputError, match="more spokes"):
        mould_aop(design, Fabrication(aop_spokes=24))


def test_a_mould_that_one_axis_cannot_hold_is_left_out_with_the_reason(tmp_path):
    limb = limbs.typical(flexion_deg=68, residual_fraction=0.3).fit()
    (tmp_path / "tall.toml").write_text(
        'extends = "ptb"\n[trimline]\npoints = [{angle_deg = 0, up_mm = 120}]'
    )
    result = sa.write_design(sa.propose_socket(limb, tmp_path / "tall.toml"), tmp_path)
    assert "straight axis" in result["left_out"]["socket.aop"]
    assert not (tmp_path / "socket.aop").exists()


def test_a_vendor_s_file_gives_its_side_and_landmarks(data):
    scan = sa.load_scan(data / "real" / "ptb-socket.AOP")
    limb = sa.fit_limb(scan, "transtibial")
    tendon = limb.landmarks["patellar_tendon"]
    assert (limb.side, tendon.source) == ("right", "marked")
    assert tendon.position[2] == pytest.approx(127.48)
    assert limb.landmarks["fibular_head"].position[0] < -40
    with pytest.raises(sa.InputError, match="file says that this is a right limb"):
        sa.fit_limb(scan, "transtibial", "left")


def test_our_own_mould_is_read_back_whatever_its_liner_and_gap(limb):
    design = sa.propose_socket(limb, liner_mm=9).adjust(distal_end=-14)
    scan = read_aop(mould_aop(design))
    heights = carve(design).frame.to_world(np.vstack([scan.landmarks["MPT"], scan.vertices]))[:, 2]
    length = limb.measures["length_mm"] + 9 + 14
    assert heights[0] - heights[1:].min() == pytest.approx(length, abs=1)
    refitted = sa.fit_limb(scan, "transtibial")  # along its own estimate of the axis
    assert refitted.measures["length_mm"] == pytest.approx(length, abs=6)


@pytest.mark.parametrize("top_mm", [5, 30])
def test_a_short_scan_with_a_slanting_top_gets_its_file(top_mm):
    known = spoil.cropped(limbs.synthetic(2, flexion_deg=18), top_mm)
    marks = {name: known.landmarks[name] for name in ("patellar_tendon", "fibular_head")}
    design = sa.propose_socket(sa.fit_limb(known.scan(), "transtibial", "right", landmarks=marks))
    assert aop_error_mm(design, mould_aop(design), design.limb.frame.then(carve(design).frame), 200) < 0.25
