"""Brushes, outlines, drawn trimlines and dragging, measured with trimesh."""

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import cKDTree

import socketassist as sa
from tests.support import limbs


def on_limb(limb, angles_deg, heights):
    angles, heights = np.broadcast_arrays(np.radians(np.atleast_1d(angles_deg)), heights)
    return limb.frame.to_world(limb.chart.point_at(angles, heights.astype(float)))


def deepened(after, before, points):
    """How much further into the limb one socket lies than the other, at points of the skin."""
    meshes = (trimesh.Trimesh(d.socket.vertices, d.socket.faces, process=False) for d in (before, after))
    return np.subtract(*(trimesh.proximity.signed_distance(mesh, points) for mesh in meshes))


@pytest.mark.parametrize(("kind", "depth"), [("carve", 2), ("relieve", -2)])
def test_a_stroke_has_its_depth_along_its_line_and_none_past_its_radius(kind, depth, design, limb):
    stroked = design.brush(kind, on_limb(limb, [150, 210], -80), radius_mm=15, depth_mm=2)
    assert deepened(stroked, design, on_limb(limb, [150, 180, 210], -80)) == pytest.approx(depth, abs=0.2)
    assert deepened(stroked, design, on_limb(limb, 180, [-62, -98])) == pytest.approx(0, abs=0.02)


def test_smoothing_softens_a_carve_and_erasing_takes_it_back(design, limb):
    at = on_limb(limb, 180, -80)
    carved = design.brush("carve", at, 8, 3)
    assert 0.3 < deepened(carved.brush("smooth", at, 20), design, at)[0] < 2
    assert deepened(design.brush("smooth", limb.landmarks["patellar_tendon"].position, 25), design, at) == 0
    assert design.brush("smooth", limb.landmarks["patellar_tendon"].position, 25).zones["patellar_tendon"] < 6
    assert np.abs(carved.brush("erase", at, 25).socket.vertices - design.socket.vertices).max() < 0.01


@pytest.mark.parametrize("angle", [0, 180])
def test_an_outline_has_its_depth_inside_and_half_of_it_on_its_line(angle, design, limb):
    turn = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    line = on_limb(limb, angle + 25 * np.cos(turn), -90 + 20 * np.sin(turn))
    drawn = design.add_outline("Scar", line, -3)
    assert deepened(drawn, design, on_limb(limb, angle, [-90, -55])) == pytest.approx([-3, 0], abs=0.25)
    assert deepened(drawn, design, line[::5]) == pytest.approx(-1.5, abs=0.4)
    assert "sharp_step" not in limbs.codes(drawn)
    assert not drawn.reset("outline.Scar").edits


def test_an_outline_may_go_round_the_end(design, limb):
    tip = limb.landmarks["distal_end"].position
    drawn = design.add_outline(
        "End", on_limb(limb, np.arange(0, 360, 20), limb.local("distal_end")[2] + 10), -2
    )
    assert deepened(drawn, design, [tip, *on_limb(limb, 0, -60)]) == pytest.approx([-2, 0], abs=0.2)


def test_the_trimline_follows_a_drawn_line_in_any_order(design, limb):
    angles = np.arange(0, 360, 0.5)
    line = on_limb(limb, angles, 15 - 25 * np.cos(np.radians(2 * angles)) + 10 * np.cos(np.radians(angles)))
    followed = design.move_trimline(0, 10).follow_trimline(np.random.default_rng(0).permutation(line[::6]))
    assert cKDTree(line).query(followed.review.trimline_on_limb)[0].max() < 1


def test_part_of_a_trimline_leaves_the_rest(design, limb):
    line = on_limb(limb, np.arange(-25, 26), 8)
    followed = design.follow_trimline(line[::5])
    assert cKDTree(followed.review.trimline_on_limb).query(line)[0].max() < 1.5
    assert followed.trimline[38:114] == pytest.approx(design.trimline[38:114], abs=0.3)


@pytest.mark.parametrize(
    ("key", "angle", "height"),
    [
        ("popliteal", 200, -60),
        ("medial_paratibial", -60, -90),
        ("trimline.patella", 15, 5),
        ("patch.p", 100, -70),
    ],
)
def test_a_handle_goes_where_it_is_dragged(key, angle, height, design, limb):
    patched, to = design.add_patch("p", -2, angle_deg=0, up_mm=-100), on_limb(limb, angle, height)[0]
    dragged = patched.drag(key, to)
    ring, turn, _ = limb.chart.spine.coordinates(limb.frame.to_local(np.array([to, dragged.handles[key]])))
    assert abs(np.diff(ring)[0]) < 0.5 and abs(np.degrees(np.diff(turn)[0])) < 0.5
    assert dragged.handles["trimline.popliteal"] == pytest.approx(
        patched.handles["trimline.popliteal"], abs=2
    )


STROKES = st.tuples(
    st.sampled_from(["carve", "relieve", "smooth", "erase"]),
    st.floats(-180, 180),
    st.floats(-150, 10),
    st.floats(8, 40),
)


@settings(max_examples=4)
@given(st.lists(STROKES, min_size=2, max_size=6))
def test_strokes_made_one_by_one_are_saved_and_replayed(design, limb, tmp_path_factory, strokes):
    edited = design
    for kind, angle, height, radius in strokes:
        edited = edited.brush(kind, on_limb(limb, [angle, angle + 30], [height, height + 10]), radius, 2)
    sa.save_case(edited, path := tmp_path_factory.mktemp("case") / "a.socketcase")
    opened = sa.load_case(path).design
    assert opened.edits == edited.edits and opened.zones == pytest.approx(dict(edited.zones))
    assert np.allclose(design.with_edits(opened.edits).socket.vertices, edited.socket.vertices)
    assert limbs.folded_faces(edited) == 0


def test_a_stroke_and_a_typed_girth_are_carried_to_a_later_scan(design, limb, known):
    at, later = on_limb(limb, 180, -80), known.mapped(np.diag([0.98, 0.98, 1])).fit()
    plain, stroked = (sa.carry_over(d, later) for d in (design, design.brush("relieve", at, 20, 3)))
    assert deepened(stroked, plain, at) == pytest.approx(-3, abs=0.3)
    girth = round(design.control("girth_50").value)
    carried = sa.carry_over(design.set({"girth_50": girth}), later)
    assert carried.control("girth_50").measured == pytest.approx(0.98 * girth, abs=1.5)


@pytest.mark.parametrize("points", [[], [[0, 0]], [[0, 0, np.nan]], "here", [[900, 0, 0]], None])
def test_points_that_are_not_on_the_limb_are_refused(points, design):
    with pytest.raises(sa.InputError) as error:
        design.brush("carve", points)
    assert error.value.argument == "points"
