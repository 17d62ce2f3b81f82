import io
import json
import shutil

import numpy as np
import pytest
import trimesh

from socketassist.fabrication.exports import shell_3mf, shell_stl
from socketassist.fabrication.settings import Fabrication
from socketassist.fabrication.shell import make_shell
from socketassist.output.results.previews import preview_glb, trimline_obj
from tests.fabrication.measuring import reloaded, sliced


def test_the_3mf_holds_the_stl_s_solid_in_millimetres_on_the_bed(shell):
    scene = trimesh.load_scene(io.BytesIO(shell_3mf(shell)), file_type="3mf")
    mesh, stl = scene.to_mesh(), reloaded(shell)
    assert scene.units.startswith("millimet")
    assert mesh.is_volume and len(mesh.faces) == len(stl.faces)
    assert mesh.volume == pytest.approx(stl.volume)
    assert mesh.bounds == pytest.approx(np.array([[0, 0, 0], stl.extents]), abs=1e-4)


def test_the_preview_is_upright_in_metres_and_of_the_right_hand(design, left_design):
    for one, lateral in ((design, -1), (left_design, 1)):
        bodies = trimesh.load_scene(io.BytesIO(preview_glb(one)), file_type="glb", process=False).geometry
        assert bodies.keys() == {"limb", "socket", *one.limb.local_bones}
        assert bodies["limb"].is_volume and bodies["tibia"].volume == pytest.approx(
            trimesh.Trimesh(
                one.limb.local_bones["tibia"].vertices, one.limb.local_bones["tibia"].faces
            ).volume
            / 1e9
        )
        assert bodies["limb"].bounds[0, 1] == pytest.approx(one.limb.local("distal_end")[2] / 1000, abs=0.002)
        x, _, z = bodies["fibula"].centroid - bodies["patella"].centroid
        assert x * lateral > 0.01 and z < -0.02  # glTF's front is +z


def test_the_preview_shows_carves_red_reliefs_blue_and_the_bones_through_both(design):
    data = preview_glb(design)
    size = int.from_bytes(data[12:16], "little")
    tree, binary = json.loads(data[20 : 20 + size]), data[28 + size :]
    assert size % 4 == 0 and int.from_bytes(data[8:12], "little") == len(data)
    assert {m["name"] for m in tree["materials"] if m["alphaMode"] == "BLEND"} == {"limb", "socket"}

    def values(name):
        accessor = tree["accessors"][tree["meshes"][-1]["primitives"][0]["attributes"][name]]
        start = tree["bufferViews"][accessor["bufferView"]]["byteOffset"]
        return np.frombuffer(binary, "<f4", 3 * accessor["count"], start).reshape(-1, 3)

    def colour_at(landmark):
        x, y, z = design.limb.local(landmark) / 1000
        return values("COLOR_0")[np.linalg.norm(values("POSITION") - [x, z, -y], axis=1).argmin()]

    assert colour_at("patellar_tendon").argmax() == 0
    assert colour_at("fibular_head").argmax() == 2


def test_the_trimline_is_a_closed_polyline_over_the_scan(left_design):
    lines = [line.split() for line in trimline_obj(left_design).decode().splitlines()]
    points = np.array([line[1:] for line in lines if line[0] == "v"], float)
    segments = [list(map(int, line[1:])) for line in lines if line[0] == "l"]
    assert segments == [[index, index + 1] for index in range(1, len(points))] + [[len(points), 1]]
    assert points == pytest.approx(left_design.trimline, abs=1e-3)


@pytest.mark.skipif(not shutil.which("prusa-slicer"), reason="install PrusaSlicer as prusa-slicer")
def test_prusaslicer_slices_it_with_no_repair(design, shell, tmp_path):
    (tmp_path / "shell.stl").write_bytes(shell_stl(make_shell(design, Fabrication(vents=True, valve=True))))
    (tmp_path / "shell.3mf").write_bytes(shell_3mf(shell))
    for name in ("shell.stl", "shell.3mf"):
        assert sliced(tmp_path / name) == []

    holed = reloaded(shell)
    holed.faces = np.vstack([holed.faces[1:-1], holed.faces[-1, ::-1]])
    holed.export(tmp_path / "spoiled.stl")
    assert sliced(tmp_path / "spoiled.stl", only_inspect=True)
