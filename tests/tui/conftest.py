from pathlib import Path

import pytest

import socketassist as sa


@pytest.fixture(autouse=True)
def plain_terminal(monkeypatch, tmp_path):
    monkeypatch.setenv("SOCKETASSIST_IMAGES", "blocks")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def saved(design):
    """Saves a case or a design, by default the usual one, and gives its file."""

    def save(subject=design):
        sa.save_case(subject, path := Path("saved.socketcase"))
        return path

    return save
