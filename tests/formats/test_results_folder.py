"""Writing results and single files: what may be replaced, and what a failure or a kill leaves."""

import itertools
import os
import signal
import stat
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import socketassist as sa
from socketassist.formats import saving
from socketassist.formats.results_folder import RECORD, check_folder, write_results
from socketassist.formats.saving import write_file

CASE = "design.socketcase"
OLD = {"shell.stl": b"old shell", "socket.aop": b"old mould", CASE: b"old case", "result.json": b"old"}
NEW = {"insert.stl": b"new part", "socket.aop": b"new mould", CASE: b"new case", "result.json": b"new"}
posix = pytest.mark.skipif(sys.platform == "win32", reason="uses fork and POSIX permissions")


def visible(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*") if path.is_file()}


def design(folder, files, force=True, **options):
    write_results(folder, files, job="design", force=force, **options)


def refused(code, folder, files=NEW, job="design", **options):
    before = visible(folder)
    for attempt in (check_folder, write_results):
        with pytest.raises(sa.OutputError) as caught:
            attempt(folder, files, job=job, **{"force": True} | options)
        assert caught.value.code == code
    assert visible(folder) == before
    return caught.value


@pytest.fixture(params=["swapping folders", "moving files"])
def out(request, tmp_path, monkeypatch):
    if request.param == "moving files":
        monkeypatch.setattr(saving, "_swapped", lambda *folders: False)
    design(tmp_path / "out", OLD)
    return tmp_path / "out"


def test_force_replaces_the_whole_earlier_set_and_nothing_else(out):
    (out / "notes.txt").write_bytes(b"mine")
    identity = out.stat().st_ino
    assert refused("earlier_results", out, force=False).argument == "force"
    design(out, NEW)
    assert visible(out) == NEW | {"notes.txt": b"mine"}
    assert ([path.name for path in out.glob(".*")], list(out.parent.iterdir())) == ([RECORD], [out])
    assert out.stat().st_ino == identity


@pytest.mark.parametrize("name", ["insert.stl", "socket.aop", "shell.stl", CASE])
def test_the_user_s_own_or_changed_file_is_refused_by_name(name, out):
    (out / name).write_bytes(b"the user's work")
    for force in (True, False):
        assert name in str(refused("not_our_file", out, force=force))


def test_an_input_is_never_replaced_but_a_case_that_is_carried_on_is(out):
    refused("input_in_the_way", out, inputs=[None, out / ".." / "out" / "shell.stl"])
    refused("input_in_the_way", out, inputs=[out / CASE])
    write_file(out / CASE, b"edited and saved")
    design(out, NEW, inputs=[out / CASE], updates=[out / CASE])
    assert visible(out) == NEW


def test_another_job_shares_a_folder_but_never_displaces_a_design(out):
    refused("holds_a_design", out, {"result.json": b"a review"}, job="review")
    write_results(out, {"validation.json": b"other"}, job="validation", force=False)
    design(out, NEW)
    assert visible(out) == NEW | {"validation.json": b"other"}


def test_a_record_names_nothing_outside_its_folder(out):
    (out.parent / "mine").write_bytes(OLD["shell.stl"])
    (out / RECORD).write_text((out / RECORD).read_text().replace("shell.stl", "../mine"))
    design(out, NEW)
    assert (out.parent / "mine").exists()


def test_results_of_the_first_release_are_known_by_their_signature_and_time(tmp_path):
    for name in ("socket.stl", "limb.stl", "shell.stl", "report.pdf"):
        (tmp_path / name).write_bytes(b"socketassist, millimetres")
    (tmp_path / "socket.aop").write_bytes(b"AAOP1 from the user's own CAD")
    (tmp_path / "result.json").write_bytes(b'{"format": 1}')
    os.utime(tmp_path / "limb.stl", (time.time() + 60,) * 2)
    files = NEW | {"limb.stl": b"new"}
    assert set(refused("not_our_file", tmp_path, files).fields["files"]) == {"socket.aop", "limb.stl"}
    for name in ("socket.aop", "limb.stl"):
        (tmp_path / name).unlink()
    design(tmp_path, files)
    assert visible(tmp_path) == files


@pytest.mark.parametrize("attempt", range(10))  # a race is lost only now and then
def test_of_several_runs_into_one_new_folder_one_wins(attempt, tmp_path):
    def run(number):
        try:
            design(tmp_path / "out", dict.fromkeys(NEW, b"%d" % number), force=False)
        except sa.OutputError as error:
            return error.code
        return b"%d" % number

    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(run, range(4)))
    assert outcomes.count("earlier_results") == 3
    assert set(visible(tmp_path / "out").values()) == set(outcomes) - {"earlier_results"}


def at_call(monkeypatch, number, action, calls=("replace", "fsync", "link", "mkdir", "unlink", "rmdir")):
    """Do something in place of the numbered call to the file system."""
    count = iter(range(1000))
    for name in calls:
        real = getattr(os, name)
        monkeypatch.setattr(
            os, name, lambda *a, real=real, **k: action() if next(count) == number else real(*a, **k)
        )


def disk_full():
    raise OSError(28, "No space left on device")


@pytest.mark.parametrize(
    ("call", "number"), [("fsync", 0), ("fsync", 3), *(("replace", n) for n in range(8))]
)
def test_a_full_disk_or_a_locked_file_changes_nothing(call, number, out, monkeypatch):
    with monkeypatch.context() as patch:
        at_call(patch, number, disk_full, [call])
        with pytest.raises(sa.OutputError, match="No space"):
            design(out, NEW)
    assert (visible(out), list(out.parent.iterdir())) == (OLD, [out])
    design(out, NEW)


def test_a_file_that_is_being_read_is_replaced_once_it_is_closed(out):
    threading.Timer(0.3, (out / CASE).open("rb").close).start()
    design(out, NEW)
    threading.Timer(0.3, (out / "insert.stl").open("rb").close).start()
    write_file(out / "insert.stl", b"x")
    assert visible(out) == NEW | {"insert.stl": b"x"}


@pytest.mark.parametrize("denials", [3, float("inf")])
def test_a_denied_file_is_waited_for_and_then_refused_by_name(denials, out, monkeypatch):
    real, count = os.replace, itertools.count()

    def as_on_windows(source, target):
        if Path(source).name == "shell.stl" and next(count) < denials:
            raise PermissionError(13, "Sharing violation")
        real(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    monkeypatch.setattr(saving, "BEING_READ_S", 0.5)
    if denials == 3:
        design(out, NEW)
        assert visible(out) == NEW
    else:
        with pytest.raises(sa.OutputError, match=r"shell\.stl can't be replaced.*Close any program"):
            design(out, NEW)
        assert visible(out) == OLD


def test_a_denied_folder_is_an_error_and_a_failure_leaves_no_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "mkdtemp", None)  # on Windows it retries for ever, and hides its files
    at_call(monkeypatch, 0, disk_full, ["fsync"])
    with pytest.raises(sa.OutputError, match="No space"):
        design(tmp_path / "new" / "out", NEW)
    assert not list(tmp_path.iterdir())

    def denied(path, *arguments):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "mkdir", denied)
    with pytest.raises(sa.OutputError, match="Access is denied"):
        design(tmp_path, NEW)


@posix
def test_a_kill_at_each_step_leaves_one_design_that_can_be_written_again(out, monkeypatch):
    swaps = saving._swapped(*(Path(tempfile.mkdtemp(dir=out.parent)) for _ in range(2)))
    (out / "notes.txt").write_bytes(b"mine")
    for number in range(1000):
        if not (child := os.fork()):
            try:
                at_call(monkeypatch, number, lambda: os.kill(os.getpid(), signal.SIGKILL))
                design(out, NEW)
            finally:
                os._exit(0)
        killed = os.waitpid(child, 0)[1]
        left = visible(out)
        assert left.pop("notes.txt") == b"mine"
        assert CASE in left
        assert left in (OLD, NEW) if swaps else left.items() <= OLD.items() or left.items() <= NEW.items()
        design(out, OLD)
        assert visible(out) == OLD | {"notes.txt": b"mine"}
        assert not list(out.parent.glob(".*"))
        if not killed:
            break
    assert number > 20


@posix
def test_files_in_the_user_s_folder_are_private_and_others_keep_their_permissions(tmp_path, monkeypatch):
    def mode(path):
        return stat.S_IMODE(path.stat().st_mode)

    monkeypatch.setenv("SOCKETASSIST_HOME", str(home := tmp_path / "home"))
    (home / "unsaved").mkdir(parents=True)
    for path in (home / "recent.json", home / "unsaved" / CASE, tmp_path / CASE):
        path.touch()
        path.chmod(0o664)
        write_file(path, b"a patient")
    assert [mode(home / name) for name in ("recent.json", "unsaved", f"unsaved/{CASE}")] == [
        0o600,
        0o700,
        0o600,
    ]
    assert mode(tmp_path / CASE) == 0o664


def test_a_file_is_synced_before_it_replaces_the_earlier_one(tmp_path, monkeypatch):
    write_file(tmp_path / CASE, b"old")
    at_call(monkeypatch, 0, disk_full, ["fsync"])
    with pytest.raises(sa.OutputError, match="No space"):
        write_file(tmp_path / CASE, b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {CASE: b"old"}
