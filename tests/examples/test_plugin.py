"""The example plugin, installed as a third party's would be."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import trimesh

from socketassist.testing import LevelContract

ROOT = Path(__file__).parent.parent.parent
GUIDE = (ROOT / "docs" / "plugins.md").read_text("utf-8")
FILES_IN_GUIDE = dict(re.findall(r"```\w+ title=(\S+)\n(.*?)```", GUIDE, re.DOTALL))


class TestTranstibial(LevelContract):
    level = "transtibial"


class TestTransradial(LevelContract):
    level = "transradial"


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    shutil.copytree(ROOT / "examples" / "plugin", folder / "source")
    install = [
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--target",
        folder / "site",
        folder / "source",
    ]
    subprocess.run([sys.executable, "-m", *install], check=True, capture_output=True)

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (folder / "site", ROOT)))}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_it_keeps_the_contract(python):
    assert "8 passed" in python("-m", "pytest", "-q", "--import-mode=importlib", "source/test_contract.py")


def test_its_level_template_and_check_reach_the_command_and_the_terminal_ui(python):
    assert (
        json.loads(python("-m", "socketassist", "demo", "--level", "thigh", "--json"))["template"] == "plug"
    )
    assert "smaller than the thigh" in python("-c", IN_THE_UI)


def test_without_networks_it_asks_for_marks(python):
    assert python("-c", UNMARKED).split() == ["ischium", "trochanter"]


def test_a_thigh_that_ends_below_the_hip_is_fitted_and_gets_a_socket(python):
    for line in python("-c", BELOW_THE_HIP).splitlines():
        length_error_mm, turn_deg, shell_ml = map(float, line.split())
        assert abs(length_error_mm) < 3 and turn_deg < 8 and shell_ml > 0


def test_its_locator_finds_the_axis_with_the_hips_in_view_and_in_any_units(python):
    for line in python("-c", WITH_HIPS).splitlines():
        tilt_deg, length_error_mm = map(float, line.split())
        assert tilt_deg < 3 and abs(length_error_mm) < 3


def test_the_guide_quotes_it_as_it_is():
    name = "examples/plugin/socketassist_thigh/__init__.py"
    assert FILES_IN_GUIDE[name] in (ROOT / name).read_text("utf-8")


def test_the_guide_s_plugin_adds_a_zone_a_check_and_a_part(scan_file, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    source.mkdir()
    for name in ("pyproject.toml", "ours.toml", "our_clinic.py"):
        (source / name).write_text(FILES_IN_GUIDE[name], "utf-8")
    install = ["pip", "install", "--no-deps", "--no-build-isolation", "--target", site, source]
    subprocess.run([sys.executable, "-m", *install], check=True, capture_output=True)
    shutil.copy(scan_file, tmp_path / "limb.stl")
    # An editable install, which the guide uses, leaves the module in its own folder.
    options = {
        "cwd": tmp_path,
        "env": os.environ | {"PYTHONPATH": f"{source}{os.pathsep}{site}"},
        "check": True,
    }
    subprocess.run(
        [sys.executable, "-m", *re.search(r"`(socketassist design .*?)`", GUIDE)[1].split()], **options
    )
    result = json.loads((tmp_path / "out" / "result.json").read_text("utf-8"))
    assert result["zones"]["scar"]["depth_mm"] == pytest.approx(-2, abs=0.2)
    assert "deep_scar_relief" not in json.dumps(result)
    assert trimesh.load(tmp_path / "out" / "plug.stl").extents[0] == pytest.approx(10, abs=0.1)
    deeper = (
        "import socketassist as sa; print(sa.load_case('out/design.socketcase').design.adjust(scar=-4).flags)"
    )
    assert b"deep_scar_relief" in subprocess.check_output(
        [sys.executable, "-c", deeper], cwd=tmp_path, env=options["env"]
    )


WITH_HIPS = """
import numpy as np
import trimesh
import socketassist as sa
from socketassist.geometry.frames import angle_deg, rotation
from socketassist.geometry.mesh import Mesh, join

turn = rotation(np.array([0.7, -1.9, 0.4]))
for member, mm_per_unit in ((1, 1), (2, 1000), (3, 25.4)):
    scan, ball = sa.synthetic_scan("thigh", member), trimesh.creation.icosphere(4)
    hips = Mesh(ball.vertices * [175, 115, 110] + [85, 10, 110], ball.faces)
    thigh = Mesh(scan.vertices, scan.faces)
    outside_hips = np.linalg.norm((thigh.vertices - [85, 10, 110]) / [175, 115, 110], axis=1) > 1
    outside_thigh = np.linalg.norm(hips.vertices[:, :2], axis=1) > -scan.landmarks["trochanter"][0]
    outside_thigh |= hips.vertices[:, 2] > 90
    both = join([thigh.keep(outside_hips[thigh.faces].any(1)), hips.keep(outside_thigh[hips.faces].any(1))])
    marks = {name: at @ turn / mm_per_unit for name, at in scan.landmarks.items()}
    posed = sa.Scan(both.vertices @ turn / mm_per_unit, both.faces)
    limb = sa.fit_limb(posed, "thigh", "right", landmarks=marks)
    print(angle_deg(limb.frame.proximal, turn[2]), limb.measures["length_mm"] + scan.vertices[:, 2].min())
"""
BELOW_THE_HIP = """
import numpy as np
import socketassist as sa
from socketassist.geometry.frames import angle_deg, rotation

scan, turn = sa.synthetic_scan("thigh"), rotation(np.array([0.7, -1.9, 0.4]))
for top_mm in (-5, -40):  # the hip is at 0, so both marks lie above the scan
    faces = scan.faces[(scan.vertices[scan.faces, 2] < top_mm).all(1)]
    marks = {name: at @ turn for name, at in scan.landmarks.items()}
    limb = sa.fit_limb(sa.Scan(scan.vertices @ turn, faces), "thigh", "right", landmarks=marks)
    turned = angle_deg(limb.frame.anterior, -turn[1])
    shell = sa.make_shell(sa.propose_socket(limb))
    print(limb.measures["length_mm"] + scan.vertices[:, 2].min(), turned, shell.volume_ml)
"""
IN_THE_UI = """
import asyncio
from tests.support.driving import click_on, reach, running, shown

async def main():
    async with running() as pilot:
        await pilot.press("ctrl+d")
        await reach(pilot, "Synthetic demo patient")
        while "Thigh" not in shown(pilot):
            await pilot.press("right")
        await click_on(pilot, "Continue")
        screen = await reach(pilot, "Workspace")
        await pilot.press("down", "down", "enter")
        await reach(pilot, "Change")
        await pilot.press(*"-6", "enter")
        await reach(pilot, "Workspace")
    print(*(flag.message for flag in screen.design.flags))

asyncio.run(main())
"""
UNMARKED = """
import socketassist as sa

scan = sa.synthetic_scan("thigh")
try:
    sa.fit_limb(sa.Scan(scan.vertices, scan.faces), "thigh", "right")
except sa.LandmarksNeededError as error:
    print(*error.landmarks)
"""
