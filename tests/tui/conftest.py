from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import pytest
from textual.widgets import Footer

import socketassist as sa
from socketassist.patients.folder import Patients
from socketassist.patients.taking_in import take_in
from socketassist.tui.widgets.picker import Picker
from socketassist.workbench import background


@pytest.fixture(autouse=True)
def plain_terminal(monkeypatch, tmp_path):
    monkeypatch.setenv("SOCKETASSIST_IMAGES", "blocks")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Picker, "folder", Path())
    monkeypatch.setattr(Picker, "written", Path())  # or a test would write into the home folder


@pytest.fixture
def shells():
    """Ask for this to have the workspace build its shell after each edit, as it does outside the tests."""


@pytest.fixture
def footer():
    """Ask for this to have the keys drawn in the bottom line, which is slow."""


@pytest.fixture(autouse=True)
def no_needless_work(request, monkeypatch):
    if "footer" not in request.fixturenames:
        monkeypatch.setattr(Footer, "bindings_changed", lambda footer, screen: None)
    if "shells" not in request.fixturenames:
        monkeypatch.setattr(background, "manufacture", lambda case: None)


@pytest.fixture
def saved(design):
    """Saves a case or a design, by default the usual one, and gives its file."""

    def save(subject=design):
        sa.save_case(subject, path := Path("saved.socketcase"))
        return path

    return save


@pytest.fixture
def patients(home):
    return Patients()


@pytest.fixture
def kept(patients, design):
    """Takes a case in under a name, and gives its place."""

    def keep(name="Ann Lee", case=None, patient=None):
        case = (case or sa.Case(design)).rename(name)
        return take_in(patients, sa.Case.of(replace(case.record, id=uuid4().hex[:12])), patient).place

    return keep
