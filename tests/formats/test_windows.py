"""What differs on Windows, as far as mocks can show it."""

import os
import sqlite3
import sys
from pathlib import Path, PureWindowsPath
from unittest.mock import MagicMock

import pytest

from socketassist.clinic.store import database, workers
from socketassist.formats.viewer import open_in_viewer


def test_a_library_on_a_share_is_opened_by_its_path(tmp_path, monkeypatch):
    share, real, opened = PureWindowsPath(r"\\server\clinic\50% #1.library"), sqlite3.connect, []

    def connect(address, *arguments, **options):
        opened.append((address, options.get("uri")))
        return real(":memory:", *arguments, **options)

    monkeypatch.setattr(sqlite3, "connect", connect)
    monkeypatch.setattr(Path, "absolute", lambda path: share)
    with database.transaction(tmp_path / "a.library", write=True, create=True) as store:
        assert store.sources() == {}
    assert opened == [(share, None)]


def test_a_worker_waits_on_its_parent_s_handle(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setitem(sys.modules, "_winapi", windows := MagicMock())
    workers._wait_for_end(4321)
    windows.OpenProcess.assert_called_once_with(windows.SYNCHRONIZE, False, 4321)
    windows.WaitForSingleObject.assert_called_once_with(windows.OpenProcess.return_value, windows.INFINITE)


@pytest.mark.parametrize("error", [None, OSError("No application is associated with it")])
def test_a_viewer_is_started_by_the_shell_s_own_call(error, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(os, "startfile", start := MagicMock(side_effect=error), raising=False)
    assert open_in_viewer(tmp_path / "a & b.pdf") == (error is None)
    start.assert_called_once_with(tmp_path / "a & b.pdf")
