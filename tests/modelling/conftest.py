import pytest

import socketassist as sa
from socketassist.modelling.build import model_of
from tests.support import cohorts


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SOCKETASSIST_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def small_model():
    """Of 25 synthetic limbs that already share their vertices."""
    return model_of("small", sa.levels()["transtibial"], cohorts.generated(25), synthetic=True)
