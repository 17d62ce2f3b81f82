"""What must not change the result."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

import socketassist as sa
from tests.support import limbs, spoil
from tests.support.limbs import assert_same

PATELLA_TOP_MM = 60


def rng():
    return np.random.default_rng(0)


@settings(max_examples=6)
@given(st.integers(0, 10_000), st.booleans())
def test_moving_or_mirroring_a_scan_does_the_same_to_its_socket(known, limb, design, seed, left):
    marked = replace(
        known,
        landmarks={name: mark.position for name, mark in limb.landmarks.items()} | {"brim": design.trimline},
    )
    moved = (marked.mirrored() if left else marked).posed(np.random.default_rng(seed), away_mm=20_000)
    again = sa.propose_socket(moved.fit(), "ptb")
    assert np.linalg.norm(again.trimline - moved.landmarks.pop("brim"), axis=1).max() < 2
    assert max(moved.errors(again.limb).values()) < 2
    assert again.limb.measures["length_mm"] == pytest.approx(limb.measures["length_mm"], abs=1)
    assert again.limb.measures["volume_ml"] == pytest.approx(limb.measures["volume_ml"], rel=0.005)
    assert again.limb.frame.anterior @ moved.anterior > 0.98
    assert trimesh.Trimesh(again.socket.vertices, again.socket.faces).is_volume


def test_the_same_input_gives_the_same_output_and_is_left_alone(known, limb):
    vertices = known.vertices.copy()
    assert sa.result(known.fit()) == sa.result(limb)
    assert (known.vertices == vertices).all()
    assert known.vertices.flags.writeable
    assert not limb.chart.radii.flags.writeable


@pytest.mark.parametrize(("units", "mm"), [("m", 1000), ("cm", 10), ("in", 25.4)])
def test_unstated_units_are_found_and_reported(units, mm, known, limb):
    found = known.in_units(mm).fit()
    assert (found.scan.units, found.scan.units_source) == (units, "inferred")
    assert_same(found, limb)


def test_two_plausible_units_are_asked_about():
    child = spoil.cropped(limbs.typical(tibia_length_mm=240), 110).in_units(10)
    with pytest.raises(sa.InputError, match="units"):
        child.fit()
    limbs.assert_right(child, child.fit(units="cm"))


def test_wrong_units_are_refused_with_the_likely_ones(known):
    with pytest.raises(sa.InputError, match="It fits m:"):
        known.in_units(1000).fit(units="mm")


def test_mixed_normals_duplicate_and_empty_faces_and_unused_vertices(known, limb):
    faces = np.where(rng().random((len(known.faces), 1)) < 0.5, known.faces, known.faces[:, ::-1])
    faces = np.vstack([faces, faces[:500], faces[:200, [0, 0, 1]]])
    found = replace(known, vertices=np.vstack([known.vertices, [[1e7, 0, 0]]]), faces=faces).fit()
    assert found.scan.removed_faces == 700
    assert_same(found, limb)
    assert_same(replace(known, faces=known.faces[:, ::-1]).fit(), limb)


@pytest.mark.parametrize("above_patella", [20, 60, 280])
@pytest.mark.parametrize("top", ["open", "capped", "ragged", "oblique"])
def test_any_top(top, above_patella, whole, limb):
    height = PATELLA_TOP_MM + above_patella
    cut = {
        "open": lambda: spoil.cropped(whole, height),
        "capped": lambda: spoil.capped(spoil.cropped(whole, height)),
        "ragged": lambda: spoil.cropped(whole, height + 8, ragged_mm=8),
        "oblique": lambda: spoil.cropped(whole, height + 25, tilt=(15, 15)),
    }
    assert_same(cut[top]().fit(), limb)


@pytest.mark.parametrize(
    "others", [lambda limb: spoil.debris(limb, rng(), 20), spoil.stand, spoil.hand, spoil.other_leg]
)
def test_other_things_in_view_are_removed_and_reported(others, known, limb):
    extra = others(known)
    found = spoil.beside(known, *extra).fit()
    assert_same(found, limb)
    assert found.scan.removed_pieces == len(extra)
    assert found.scan.removed_area_mm2 == pytest.approx(sum(mesh.area for mesh in extra), rel=0.01)


def test_a_huge_floor_bones_inside_the_skin_or_hairline_cracks(known, limb):
    floor = trimesh.creation.box([3000, 3000, 5]).apply_translation([0, 0, -500])
    assert_same(spoil.beside(known, floor).fit(), limb)
    assert_same(spoil.beside(known, trimesh.Trimesh(limb.bones.vertices, limb.bones.faces)).fit(), limb)
    corners = known.mesh.triangles.reshape(-1, 3)
    cracked = corners + rng().normal(0, 0.01, corners.shape)
    assert_same(replace(known, vertices=cracked, faces=np.arange(len(corners)).reshape(-1, 3)).fit(), limb)


def test_the_other_leg_joined_on_at_the_top(known, limb):
    both = spoil.beside(known, *spoil.other_leg(known))
    bridge = [known.vertices[:, 2].argmax(), len(both.vertices) - 1, len(both.vertices) - 2]
    assert_same(replace(both, faces=np.vstack([both.faces, bridge])).fit(), limb)


def test_holes_and_an_open_tip_are_filled_and_reported(known, limb):
    centres = np.vstack([known.vertices[[900, 2500, 4000, 5555]], known.landmarks["distal_end"]])
    holed = spoil.holed(known, centres, 7)
    found = holed.fit()
    assert_same(found, limb)
    assert found.scan.filled_area_mm2 == pytest.approx(known.mesh.area - holed.mesh.area, rel=0.2)
    assert limb.scan.filled_area_mm2 == 0


def test_noise_is_measured_and_smoothed_without_shrinking(known, limb):
    found = spoil.noisy(known, 0.5, rng()).fit()
    assert_same(found, limb)
    assert 0.2 < found.scan.noise_mm < 0.6
    assert np.std(found.chart.depth_of(found.frame.to_local(known.vertices[500:5000]))) < 0.2


def test_uneven_and_very_dense_triangles(known, limb):
    patchy = known.mesh.subdivide(np.flatnonzero(known.mesh.triangles_center[:, 0] > 0))
    assert_same(known.with_mesh(patchy).fit(), limb)
    assert_same(known.with_mesh(known.mesh.subdivide().subdivide()).fit(), limb)
