"""The example plugin, installed as a third party's would be."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from socketassist.testing import LevelContract

ROOT = Path(__file__).parent.parent.parent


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
    assert "7 passed" in python("-m", "pytest", "-q", "--import-mode=importlib", "source/test_contract.py")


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
from tests.support.driving import click_on, reach, running

async def main():
    async with running() as pilot:
        await pilot.press("d")
        await click_on(pilot, "thigh")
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
