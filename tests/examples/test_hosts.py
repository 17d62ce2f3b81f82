"""The examples in the real programs. Set SOCKETASSIST_FREECAD to `freecadcmd`, and SOCKETASSIST_BPY to a
Python that has `bpy`.
"""

import json
import os
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial import cKDTree

HERE, COMMAND = Path(__file__).parent, Path(sysconfig.get_path("scripts"), "socketassist")
HOSTS = {
    "SOCKETASSIST_FREECAD": ("in_freecad.py", "freecad/DesignSocket.py"),
    "SOCKETASSIST_BPY": ("in_blender.py", "blender/socketassist_addon"),
}


@pytest.mark.parametrize("fixture", ["known", "known_arm"])
@pytest.mark.parametrize("host", HOSTS)
def test_the_host_s_socket_is_the_command_s(host, fixture, request, tmp_path):
    if not os.environ.get(host):
        pytest.skip(f"set {host} to run it")
    known, (driver, example) = request.getfixturevalue(fixture), HOSTS[host]
    known.mesh.export(scan := tmp_path / "scan.stl")
    placement = trimesh.transformations.compose_matrix(angles=(0.4, -1.1, 2.0), translate=(120, -40, 300))
    job = {"scan": str(scan), "level": known.level, "placement": placement.ravel().tolist()}
    job["example"] = str(HERE.parent.parent / "examples" / example)
    environment = os.environ | {
        "JOB": json.dumps(job),
        "SOCKETASSIST_COMMAND": str(COMMAND),
        "HOME": str(tmp_path),
    }
    done = subprocess.run(
        [os.environ[host], HERE / driver], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert (tmp_path / "found.json").exists(), done.stdout + done.stderr
    found = json.loads((tmp_path / "found.json").read_text())

    command = [
        COMMAND,
        "design",
        scan,
        "--level",
        known.level,
        "--side",
        "right",
        "--out",
        tmp_path / "own",
        "--json",
    ]
    result = json.loads(subprocess.check_output(command))
    for name in ("socket", "bones"):
        own = trimesh.load(tmp_path / "own" / f"{name}.stl").apply_transform(placement).vertices
        assert cKDTree(found[name]).query(own)[0].max() < 0.01
        assert cKDTree(own).query(found[name])[0].max() < 0.01
    tip = trimesh.transform_points([result["landmarks"]["distal_end"]["position"]], placement)[0]
    assert np.linalg.norm(tip - found["tip"]) < 0.01
    assert all(flag["message"] in found["flags"] for flag in result["flags"])
