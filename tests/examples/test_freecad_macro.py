"""The macro's handling of folders and alerts, with FreeCAD and the command both mocked."""

import json
import runpy
import subprocess
import sys
from pathlib import Path
from unittest.mock import MagicMock

import pytest

MACRO = Path(__file__).parents[2] / "examples/freecad/DesignSocket.py"
ALERT = {"severity": "alert", "message": "This looks like a right limb.", "advice": "Check the side."}
RESULT = {"scan": {"units": "mm"}, "landmarks": {}, "trimline": [[0, 0, 0]], "flags": [ALERT]}


@pytest.mark.parametrize("answer", [True, False])
def test_a_second_design_gets_a_folder_and_its_alert_is_accepted_only_on_request(
    answer, tmp_path, monkeypatch
):
    commands = []

    def run(command, **options):
        commands.append(command[1:])
        held = [] if "--accept" in command else ["wrong_side"]
        result = RESULT | {
            "held_back_by": held,
            "left_out": {"shell.stl": "An alert stands."} if held else {},
        }
        return subprocess.CompletedProcess(command, 0, json.dumps(result), "")

    for name in ("FreeCAD", "Mesh", "Part"):
        monkeypatch.setitem(sys.modules, name, MagicMock())
    monkeypatch.setattr(subprocess, "run", run)
    (tmp_path / "result.json").write_text("another patient's")
    design_socket = runpy.run_path(str(MACRO))["design_socket"]
    flags = design_socket(MagicMock(), "transtibial", "left", tmp_path, lambda flags: answer)

    second = tmp_path / "design-2"
    assert str(second) in commands[0] and "--force" not in commands[0]
    case = str(second / "design.socketcase")
    assert (
        commands[1:]
        == [["export", case, "--out", str(second), "--force", "--accept", "wrong_side", "--json"]] * answer
    )
    assert any("Held back" in flag and "shell.stl" in flag for flag in flags) != answer
