"""Scan files as they are really saved, and the ones that must be refused."""

import io
import json
import re
import struct
import tracemalloc
import zipfile

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import socketassist as sa
from tests.support.limbs import assert_same, typical

BALL = trimesh.creation.icosphere(1, 40)
KINDS = ("stl", "obj", "ply", "glb", "3mf")


def exported(mesh, kind, **options):
    data = mesh.export(file_type=kind, **options)
    return data.encode() if isinstance(data, str) else data


def load(folder, name, data):
    (folder / name).write_bytes(data)
    return sa.load_scan(folder / name)


def fitted(folder, name, data):
    return sa.fit_limb(load(folder, name, data), "transtibial", "right")


@pytest.mark.parametrize("kind", KINDS)
def test_every_format_gives_the_same_limb_whatever_the_extension_s_case(kind, known, limb, tmp_path):
    assert_same(fitted(tmp_path, f"LIMB.{kind.upper()}", exported(known.mesh, kind)), limb)


@pytest.mark.parametrize("embedded", [False, True])
def test_gltf_with_its_buffers(embedded, known, limb, tmp_path):
    for name, data in known.mesh.export(file_type="gltf", embed_buffers=embedded).items():
        (tmp_path / name).write_bytes(data)
    assert_same(sa.fit_limb(sa.load_scan(tmp_path / "model.gltf"), "transtibial", "right"), limb)


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize(
    ("name", "kind", "options"),
    [("a.stl", "stl_ascii", {}), ("a.obj", "obj", {}), ("a.ply", "ply", {"encoding": "ascii"})],
)
def test_text_formats_with_any_line_end_and_a_byte_order_mark(
    name, kind, options, line_end, known, limb, tmp_path
):
    text = b"\xef\xbb\xbf" + exported(known.mesh, kind, **options).replace(b"\n", line_end)
    assert_same(fitted(tmp_path, name, text), limb)


def test_a_binary_stl_that_begins_with_solid_and_has_bytes_to_spare(known, limb, tmp_path):
    data = b"solid scan".ljust(80) + exported(known.mesh, "stl")[80:] + b"\0\0"
    assert_same(fitted(tmp_path, "a.stl", data), limb)


def test_a_textured_obj_of_quads_with_a_seam_and_no_material_file(tmp_path):
    whole = typical()
    skin = whole.vertices[:-1].reshape(-1, 96, 3)[:118].copy()
    skin[0] = skin[0].mean(0)
    seamed = np.concatenate([skin, skin[:, :1]], axis=1)
    node = 1 + np.arange(seamed[..., 0].size).reshape(seamed.shape[:2])
    quads = np.stack([node[:-1, :-1], node[1:, :-1], node[1:, 1:], node[:-1, 1:]], axis=-1).reshape(-1, 4)
    lines = ["# gescannt von Müller", "mtllib gone.mtl", "usemtl skin"]
    lines += [f"v {x} {y} {z}\nvt {x / 500} {z / 500}" for x, y, z in seamed.reshape(-1, 3)]
    lines += ["f " + " ".join(f"{index}/{index}" for index in quad) for quad in quads]
    assert_same(fitted(tmp_path, "a.obj", "\n".join(lines).encode("cp1252")), whole.fit())


def test_a_textured_glb_split_at_every_edge(known, limb, tmp_path):
    mesh = known.mesh
    mesh.unmerge_vertices()
    uv = np.random.default_rng(0).random((len(mesh.vertices), 2))
    mesh.visual = trimesh.visual.TextureVisuals(uv=uv, image=Image.new("RGB", (4, 4)))
    assert_same(fitted(tmp_path, "a.glb", exported(mesh, "glb")), limb)


@pytest.mark.parametrize("kind", ["glb", "3mf"])
def test_a_scene_of_several_meshes_with_scaled_and_turned_nodes(kind, known, limb, tmp_path):
    scene, low = trimesh.Scene(), known.mesh.triangles_center[:, 2] < -40
    for number, faces in enumerate((low, ~low), 1):
        matrix = trimesh.transformations.compose_matrix(
            scale=[3 * number] * 3, angles=[number, 2, 0], translate=[5, 0, 9]
        )
        part = known.mesh.submesh([np.flatnonzero(faces)], append=True, repair=False)
        scene.add_geometry(part.apply_transform(np.linalg.inv(matrix)), transform=matrix)
    assert_same(fitted(tmp_path, f"a.{kind}", exported(scene, kind)), limb)


@pytest.mark.parametrize("kind", [*KINDS, "gltf", "aop"])
def test_an_empty_file(kind, tmp_path):
    with pytest.raises(sa.InputError, match=rf"a\.{kind}.*empty"):
        load(tmp_path, f"a.{kind}", b"")


@pytest.mark.parametrize(
    ("name", "kind", "options"),
    [
        *((f"a.{kind}", kind, {}) for kind in ("stl", "ply", "glb", "3mf")),
        ("a.stl", "stl_ascii", {}),
        ("a.ply", "ply", {"encoding": "ascii"}),
    ],
)
def test_a_truncated_file(name, kind, options, tmp_path):
    data = exported(BALL, kind, **options)
    with pytest.raises(sa.InputError, match="truncated"):
        load(tmp_path, name, data[: len(data) * 3 // 4])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.obj", "v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "NaN"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "out of range"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\n", "as a mesh"),
        (
            "a.ply",
            "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty "
            "float z\nend_header\n0 0 0\n",
            "as a mesh",
        ),
        ("a.gltf", '{"extensionsRequired": ["KHR_draco_mesh_compression"]}', "Draco.*compression turned off"),
        ("a.stl", "Dear colleague, " * 20, "not STL"),
        ("a.step", "ISO-10303-21;", "Use STL, OBJ"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(name, text, cause, tmp_path):
    with pytest.raises(sa.InputError, match=cause):
        load(tmp_path, name, text.encode())


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.stl", bytes(80) + struct.pack("<I", 4_000_000_000) + bytes(50)),
        (
            "a.ply",
            b"ply\nformat binary_little_endian 1.0\nelement vertex 3\nelement face 5000001\nend_header\n",
        ),
        ("a.gltf", b'{"accessors": [{"count": 900000000}]}'),
        ("a.glb", struct.pack("<4sIII", b"glTF", 2, 3_000_000_000, 0)),
        ("a.aop", b"AAOP1\nAAOP1\nEND COMMENTS\nCYLINDRICAL\nNONE\n0\n360\n1\n9000000\n1\n"),
    ],
)
def test_a_header_that_claims_too_much(name, data, tmp_path):
    with pytest.raises(sa.InputError, match="over the limit"):
        load(tmp_path, name, data)


def test_oversized_files_are_refused_without_being_read(tmp_path):
    with (tmp_path / "big.stl").open("wb") as file:
        file.truncate(501_000_000)
    with (
        zipfile.ZipFile(tmp_path / "big.3mf", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("3D/3dmodel.model", "w") as entry,
    ):
        for _ in range(501):
            entry.write(bytes(1_000_000))
    tracemalloc.start()
    for name in ("big.stl", "big.3mf"):
        with pytest.raises(sa.InputError, match="over the limit of 500 MB"):
            sa.load_scan(tmp_path / name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000_000


@pytest.mark.parametrize(
    "uri", ["../outside.bin", "..%2Foutside.bin", "{folder}/outside.bin", "http://127.0.0.1:9/a.bin"]
)
def test_references_out_of_the_folder_are_not_followed(uri, tmp_path):
    files = BALL.export(file_type="gltf", merge_buffers=True)
    tree = json.loads(files["model.gltf"])
    (tmp_path / "outside.bin").write_bytes(files[tree["buffers"][0]["uri"]])
    tree["buffers"][0]["uri"] = uri.format(folder=tmp_path)
    (tmp_path / "inside").mkdir()
    with pytest.raises(sa.InputError, match="not followed"):
        load(tmp_path / "inside", "a.gltf", json.dumps(tree).encode())


@pytest.mark.parametrize("kind", KINDS)
@given(changes=st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), min_size=1, max_size=6))
def test_a_damaged_file_loads_or_is_refused_in_our_own_words(kind, changes, tmp_path_factory):
    data = bytearray(exported(BALL, kind))
    for place, value in changes:
        data[int(place * len(data))] = value
    try:
        assert np.isfinite(load(tmp_path_factory.getbasetemp(), f"a.{kind}", data).vertices).all()
    except sa.InputError as error:
        assert f"a.{kind}: " in str(error)


def test_negative_obj_indices_count_back_from_the_vertices_so_far(tmp_path):
    blocks = [
        "".join(f"v {x} {y} {z}\n" for x, y, z in corners) + "f -3 -2 -1\n" for corners in BALL.triangles
    ]
    scan = load(tmp_path, "a.obj", "".join(blocks).encode())
    assert scan.vertices[scan.faces] == pytest.approx(np.array(BALL.triangles))


def test_undefined_normals_in_a_text_stl_are_passed_over_in_silence(tmp_path, caplog):
    text = re.sub(
        rb"normal .*", b"normal -1.#IND00 -1.#IND00 -1.#IND00", exported(BALL, "stl_ascii"), count=1
    )
    assert len(load(tmp_path, "a.stl", text).faces) == len(BALL.faces)
    assert not caplog.records


def test_a_3mf_in_microns(tmp_path):
    with (
        zipfile.ZipFile(io.BytesIO(exported(BALL, "3mf"))) as old,
        zipfile.ZipFile(tmp_path / "a.3mf", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"millimeter", b"micron"))
    assert sa.load_scan(tmp_path / "a.3mf").vertices.max() == pytest.approx(0.04)


@pytest.mark.parametrize("side", ["Left", "L", " left "])
def test_a_scan_s_side_is_understood_however_it_is_written(side):
    assert sa.Scan(BALL.vertices, BALL.faces, side=side).side == "left"
