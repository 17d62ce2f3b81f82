"""Colour from each kind of file."""

import io
import json

import numpy as np
import pytest
import trimesh
from PIL import Image

import socketassist as sa
from tests.support.painted_plate import (
    BLUE,
    CORNERS,
    DOT,
    FACES,
    SKIN,
    TEXTURED,
    each_corner,
    obj_files,
    picture,
    ply,
    threemf,
)


def written(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return sa.load_scan(folder / next(iter(files)))


def assert_dot(scan, centre=DOT):
    points, colours = scan.colour_samples(40_000)
    blue = points[colours[:, 2] > colours[:, 0]]
    assert blue[:, :2].mean(0) == pytest.approx(centre, abs=0.5)
    assert len(blue) / len(points) * 100**2 == pytest.approx(np.pi * 3**2, rel=0.25)


@pytest.mark.parametrize("kind", TEXTURED)
def test_a_dot_in_a_texture_is_where_it_was_painted(kind, tmp_path):
    scan = written(tmp_path, TEXTURED[kind]())
    assert_dot(scan)
    assert scan.colours == pytest.approx(np.tile(SKIN, (4, 1)), abs=3)


def test_a_gltf_s_texture_transform_moves_the_dot(tmp_path):
    files = TEXTURED["gltf"]()
    tree = json.loads(files["model.gltf"])
    use = tree["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]
    use["extensions"] = {"KHR_texture_transform": {"offset": [0.1, 0.2]}}
    assert_dot(written(tmp_path, files | {"model.gltf": json.dumps(tree)}), DOT + np.array([-10, 20]))


RGB = "property uchar red\nproperty uchar green\nproperty uchar blue\n"
FOUR = np.array([SKIN, BLUE, (0, 255, 0), (255, 255, 255)])
CODES = "".join(f'<m:color color="#{bytes(colour.tolist()).hex()}FF"/>' for colour in FOUR)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.ply", ply(RGB, vertex_values=[f"{r} {g} {b}" for r, g, b in FOUR])),
        ("a.ply", trimesh.Trimesh(CORNERS, FACES, vertex_colors=FOUR).export(file_type="ply")),
        ("a.obj", trimesh.Trimesh(CORNERS, FACES, vertex_colors=FOUR).export(file_type="obj")),
        ("a.3mf", threemf(f'<m:colorgroup id="2">{CODES}</m:colorgroup>', each_corner)),
    ],
    ids=["text ply", "binary ply", "obj", "3mf"],
)
def test_vertex_colours_stay_on_their_vertices(name, data, tmp_path):
    scan = written(tmp_path, {name: data})
    order = [np.flatnonzero((scan.vertices == corner).all(1))[0] for corner in CORNERS]
    assert scan.colours[order].tolist() == FOUR.tolist()


def test_a_glb_s_linear_vertex_colours_become_srgb(tmp_path):
    mesh = trimesh.Trimesh(CORNERS, FACES, vertex_colors=[[55, 0, 255]] * 3 + [[0, 0, 0]])
    assert written(tmp_path, {"a.glb": mesh.export(file_type="glb")}).colours[0].tolist() == [128, 0, 255]


def test_face_colours_keep_their_edges(tmp_path):
    scan = written(tmp_path, {"a.ply": ply(face=RGB, face_values=["200 150 120", "10 40 220"])})
    points, colours = scan.colour_samples(500)
    assert (colours == np.where(points[:, :1] > points[:, 1:2], SKIN, BLUE)).all()


@pytest.mark.parametrize("image", [b"", b"not an image", picture()[:300]], ids=["empty", "other", "cut"])
def test_a_damaged_texture_leaves_the_shape(image, tmp_path):
    scan = written(tmp_path, obj_files(image=image))
    assert len(scan.faces) == 2
    assert not scan.coloured
    assert len(scan.colour_samples(10)[0]) == 0


@pytest.mark.parametrize("reference", ["../secret.png", "{folder}/secret.png", "link.png"])
def test_an_image_outside_the_folder_is_not_opened(reference, tmp_path):
    (tmp_path / "secret.png").write_bytes(picture())
    (tmp_path / "in").mkdir()
    (tmp_path / "in/link.png").symlink_to(tmp_path / "secret.png")
    assert not written(tmp_path / "in", obj_files(reference.format(folder=tmp_path))).coloured


def test_a_large_image_is_shrunk_and_a_huge_one_passed_over(tmp_path, monkeypatch):
    monkeypatch.setattr("socketassist.formats.readers.images.KEPT_PIXELS", 200**2)
    scan = written(tmp_path, obj_files())
    assert scan.texture.images[0].shape == (200, 200, 3)
    assert_dot(scan)
    file = io.BytesIO()
    Image.new("1", (12_000, 12_000)).save(file, "PNG", compress_level=1)
    assert not written(tmp_path, obj_files(image=file.getvalue())).coloured


def test_colours_given_to_a_scan_are_checked_and_blended():
    points, colours = sa.Scan(CORNERS, FACES, colours=(2 * CORNERS).astype(int)).colour_samples(100)
    assert colours == pytest.approx(2 * points, abs=0.51)
    with pytest.raises(sa.InputError, match="0 to 255"):
        sa.Scan(CORNERS, FACES, colours=CORNERS / 100)
