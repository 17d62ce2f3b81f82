"""Each kind of edit, measured with trimesh."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

import socketassist as sa
from tests.support import limbs, spoil
from tests.support.limbs import codes


def mould(design):
    return trimesh.Trimesh(design.socket.vertices, design.socket.faces, process=False)


def gap(design, point):
    return trimesh.proximity.signed_distance(mould(design), [point])[0]


def on_limb(limb, angle_deg, z):
    return limb.frame.to_world(limb.chart.point_at(np.radians([angle_deg]), np.array([z]))[0])


def test_a_moved_bar_takes_its_depth_along(design, limb):
    tendon = limb.landmarks["patellar_tendon"].position
    higher = on_limb(
        limb,
        np.degrees(limb.chart.place_of(limb.local("patellar_tendon"))[0]),
        limb.local("patellar_tendon")[2] + 9,
    )
    moved = design.move_zone("patellar_tendon", up_mm=9)
    assert gap(moved, higher) == pytest.approx(-6.7, abs=0.6)
    assert gap(moved, tendon) > -4.5
    assert gap(design.move_zone("patellar_tendon", height=2), higher) < gap(design, higher) - 1.5


def test_moving_a_relief_doesn_t_move_the_bone(design):
    assert "pressure_on_bone" in codes(design.move_zone("fibular_head", around_mm=60).resize(percent=-9))


def test_a_patch_goes_anywhere_and_can_be_removed(design, limb):
    at = on_limb(limb, 200, -90)
    patched = design.add_patch("scar", -4, at)
    assert gap(patched, at) - gap(design, at) == pytest.approx(4, abs=0.2)
    assert np.array_equal(patched.remove_patch("scar").socket.vertices, design.socket.vertices)
    assert "pressure_on_bone" in codes(
        design.add_patch("slip", 6, limb.landmarks["fibular_head"].position), "alert"
    )
    with pytest.raises(sa.InputError, match="isn't on the limb"):
        design.add_patch("far", 2, at + 300)


@given(st.floats(-8, 8))
def test_a_change_of_volume_spares_the_reliefs(design, percent):
    resized = design.resize(percent=percent)
    assert resized.review.sizing["volume"] - design.review.sizing["volume"] == pytest.approx(
        percent, abs=0.05
    )
    assert resized.zones["fibular_head"] == pytest.approx(-1.6, abs=0.5)


def test_a_five_ply_sock_takes_one_and_a_half_millimetres(design, limb):
    at = on_limb(limb, 180, -80)
    assert gap(design.resize(sock_ply=5), at) - gap(design, at) == pytest.approx(1.5, abs=0.1)


@pytest.mark.parametrize("mm", [-3, 12])
def test_lengthening_moves_the_end_and_not_the_knee(mm, design, limb):
    before, after = (limb.frame.to_local(d.socket.vertices) for d in (design, design.lengthen(mm)))
    assert before[:, 2].min() - after[:, 2].min() == pytest.approx(mm, abs=0.1)
    assert np.array_equal(before[before[:, 2] > -40], after[before[:, 2] > -40])


def test_smoothing_flattens_the_peaks_and_keeps_the_volume(design):
    smooth = design.smooth(8)
    assert smooth.zones["patellar_tendon"] < 5
    assert mould(smooth).volume == pytest.approx(mould(design).volume, rel=0.002)


def test_part_of_the_trimline_moves(design):
    moved = np.linalg.norm(design.move_trimline(180, -12).trimline - design.trimline, axis=1)
    assert (moved[len(moved) // 2], moved[0]) == pytest.approx((12, 0), abs=1)
    assert "brim_lowered" in codes(design.move_trimline(90, 80))


@settings(max_examples=6)
@given(
    st.floats(-10, 12),
    st.floats(-180, 180),
    st.floats(-140, 20),
    st.floats(-8, 8),
    st.floats(-5, 25),
    st.floats(-15, 15),
)
def test_any_mix_of_edits_still_makes_a_shell(design, depth, angle, up, percent, longer, brim):
    edited = (
        design.add_patch("p", depth, angle_deg=angle, up_mm=up)
        .resize(percent=percent)
        .lengthen(longer)
        .move_trimline(angle, brim)
    )
    assert limbs.folded_faces(edited) == 0
    shell = sa.make_shell(edited)
    assert shell.least_wall_mm > shell.specification.light_wall_mm - 0.2


@pytest.mark.parametrize(
    "edit",
    [
        lambda d: d.lengthen(np.nan),
        lambda d: d.resize(percent=60),
        lambda d: d.move_zone("bar", up_mm=1),
        lambda d: d.move_zone("popliteal", up=1),
        lambda d: d.add_patch("x", 1),
    ],
)
def test_a_bad_edit_is_refused(edit, design):
    with pytest.raises(sa.InputError):
        edit(design)


def test_thin_cover_deepens_a_relief_and_is_flagged(limb, design):
    fibula, head = limb.local_bones["fibula"], limb.local("fibular_head")
    nearest = fibula.vertices[np.linalg.norm(fibula.vertices - head, axis=1).argmin()]
    proud = sa.Mesh(
        fibula.vertices + (head - nearest) * (1 - 1.5 / np.linalg.norm(head - nearest)), fibula.faces
    )
    thin = sa.propose_socket(replace(limb, local_bones={**limb.local_bones, "fibula": proud}), "ptb")
    assert thin.zones["fibular_head"] < design.zones["fibular_head"] - 0.5
    assert "thin_cover" in codes(thin, "warning") - codes(design)


def test_the_tissue_map_is_the_distance_to_the_bones(design, limb):
    nodes = np.random.default_rng(0).integers(0, limb.chart.radii.size - 2000, 60)
    bones = trimesh.Trimesh(limb.bones.vertices, limb.bones.faces, process=False)
    true = trimesh.proximity.closest_point(bones, limb.mesh.vertices[nodes])[1]
    assert design.review.layout.tissue.ravel()[nodes] == pytest.approx(true, abs=1)


@pytest.mark.parametrize("level", ["known", "known_arm"])
@pytest.mark.parametrize("change", ["nothing", "moved", "mirrored", "metres", "remeshed"])
def test_what_is_done_to_a_scan_is_done_to_its_socket(change, level, request):
    known, turn = request.getfixturevalue(level), trimesh.transformations.euler_matrix(1, 2, 0.5)[:3, :3]
    scan, back, within_mm = {
        "nothing": (known, np.eye(3), 0),
        "moved": (known.mapped(turn), turn.T, 0.5),
        "mirrored": (known.mirrored(), np.diag([-1, 1, 1]), 0.5),
        "metres": (known.in_units(1000), np.eye(3), 0.01),
        "remeshed": (spoil.beside(known.with_mesh(known.mesh.subdivide())), np.eye(3), 0.5),
    }[change]
    first, second = (
        sa.propose_socket(fitted)
        for fitted in (request.getfixturevalue("limb" if level == "known" else "arm"), scan.fit())
    )
    if not within_mm:
        assert np.array_equal(first.socket.vertices, second.socket.vertices)
    else:
        points = (
            second.socket.vertices[: second.review.inside.size][second.review.inside.ravel()][::40] @ back
        )
        assert trimesh.proximity.closest_point(mould(first), points)[1].max() < within_mm


def test_what_the_brim_cuts_away_is_flagged(design):
    assert not design.review.trimmed
    low = design.move_trimline(0, -60)
    warned = {(flag.code, flag.subject) for flag in low.flags if flag.severity != "info"}
    assert warned == {("zone_trimmed", "patellar_tendon")}
    assert "misplaced_edit" in limbs.codes(low.adjust(patellar_tendon=7))
    assert "unusual_brim" in limbs.codes(design.move_trimline(0, 40))
    assert "unusual_brim" not in limbs.codes(design.move_trimline(180, 10))


@pytest.mark.parametrize(("up_mm", "idle"), [(100, True), (-60, False), (-400, True)])
def test_a_patch_off_the_socket_is_flagged(design, up_mm, idle):
    assert ("misplaced_edit" in limbs.codes(design.add_patch("p", -3, angle_deg=0, up_mm=up_mm))) == idle


def test_every_zone_that_a_typed_girth_takes_out_of_its_range_is_named(design):
    tight = design.set({"girth_50": design.control("girth_50").value - 40})
    said = " ".join(f"{flag.message} {flag.advice}" for flag in tight.flags).lower()
    over = [zone for name, zone in tight.template.zones.items() if tight.zones[name] > zone.usual_mm[1] + 1]
    assert len(over) > 2 and all(zone.label.lower() in said for zone in over)
