import os
import signal
import subprocess
import sys

import pytest

import socketassist as sa
from socketassist.workbench import recovery
from socketassist.workbench.workbench import Workbench


def test_an_open_window_s_recovery_file_is_not_offered_to_another(design):
    bench = Workbench(sa.Case(design), recovered=(file := recovery.RecoveryFile.new("left-leg")))
    bench.flush()
    assert file.path.exists() and recovery.unsaved() == []
    bench.close()
    assert [each.name for each in recovery.unsaved()] == ["left-leg"]


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGKILL"])
def test_a_viewer_s_file_does_not_outlive_the_program(name, tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    code = (
        "from socketassist.workbench import recovery;"
        " (recovery.scratch() / 'r.pdf').touch(); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": os.environ | {"TMPDIR": str(folder)}}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as child:
        child.stdout.readline()
        recovery.sweep()
        assert list(folder.glob("*/r.pdf"))
        child.send_signal(signal.Signals[name])
        child.wait()
    if name == "SIGKILL":
        recovery.sweep()
    assert not list(folder.iterdir())
