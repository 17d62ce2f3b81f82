import shlex

import pytest
from hypothesis import settings

import socketassist as sa
from tests.support import arms, inked, limbs, spoil

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    if limbs.DATA is None:
        pytest.skip("set SOCKETASSIST_DATA to the folder of public scans")
    return limbs.DATA


@pytest.fixture(scope="session")
def whole():
    """A typical synthetic limb, upright, with a long thigh."""
    return limbs.typical()


@pytest.fixture(scope="session")
def known(whole):
    """The same limb as a clean scan would have it."""
    return whole.with_mesh(spoil.cropped(whole, 150).mesh.process())


@pytest.fixture(scope="session")
def limb(known):
    return known.fit()


@pytest.fixture(scope="session")
def design(limb):
    return sa.propose_socket(limb, "ptb")


@pytest.fixture(scope="session")
def inked_limb(known):
    """A hand that has drawn a trimline and one area, and the first design for its scan."""
    hand = inked.with_trimline_and_area(known)
    return hand, sa.propose_socket(sa.fit_limb(hand.scan(), "transtibial", "right"))


@pytest.fixture(scope="session")
def scan_file(known, tmp_path_factory):
    path = tmp_path_factory.mktemp("scan") / "limb.stl"
    known.mesh.export(path)
    return path


@pytest.fixture(scope="session")
def known_arm():
    return arms.typical()


@pytest.fixture(scope="session")
def arm(known_arm):
    return known_arm.fit()


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """A command, in this process: what it printed to each stream."""
    from socketassist.cli.commands import application

    monkeypatch.chdir(tmp_path)

    def command(line):
        words = shlex.split(line.replace("\\", "\\\\"))  # a backslash is part of a Windows path
        assert not application()(words, standalone_mode=False)
        return capsys.readouterr()

    return command


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own folder."""
    monkeypatch.setenv("SOCKETASSIST_HOME", str(folder := tmp_path_factory.mktemp("home")))
    return folder
