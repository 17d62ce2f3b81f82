import os
import signal
import subprocess
import sys
import time

import pytest

from socketassist.workbench import scratch


@pytest.mark.parametrize("ending", ["exit", "hang-up", "kill"])
def test_a_viewer_s_file_does_not_outlive_the_program(ending, tmp_path, monkeypatch):
    if ending == "hang-up" and sys.platform == "win32":
        pytest.skip("Windows has no SIGHUP")
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    code = (
        "from socketassist.workbench import scratch;"
        " (scratch.scratch() / 'r.pdf').touch(); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": os.environ | {"TMPDIR": str(folder)}}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as child:
        child.stdout.readline()
        scratch.sweep()
        assert list(folder.glob("*/r.pdf"))
        if ending == "exit":
            child.communicate(b"\n")
        elif ending == "hang-up":
            child.send_signal(signal.SIGHUP)
        else:
            child.kill()
        child.wait()
    if ending == "kill":
        scratch.sweep()
    assert not list(folder.iterdir())


def test_a_file_that_a_viewer_kept_from_being_removed_is_swept_later(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (left := tmp_path / f"{scratch.SCRATCH}left").mkdir()
    (left / "report.pdf").touch()
    scratch.sweep()
    assert left.exists()  # as far as can be told, its program is about to lock it
    os.utime(left, (time.time() - 3600,) * 2)
    scratch.sweep()
    assert not left.exists()
