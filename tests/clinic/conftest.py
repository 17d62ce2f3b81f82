import shutil

import numpy as np
import pytest

import socketassist as sa
from tests.clinic import prosthetists

TAUGHT, FRESH = 16, 8


def fitted(known):
    """As the flag asks, the tendon is marked where the fit is unsure."""
    limb = known.fit()
    unsure = any(flag.code == "landmark_uncertain" for flag in limb.flags)
    return known.fit(marked=["patellar_tendon"]) if unsure else limb


@pytest.fixture(scope="session")
def patients():
    """Each synthetic patient's mesh with its truth, and their fitted limb."""
    return [(known := prosthetists.patient(number), fitted(known)) for number in range(TAUGHT + FRESH)]


@pytest.fixture(scope="session")
def habitual(patients):
    """The review and the planted depths of each patient's socket, by one prosthetist."""
    made = [prosthetists.habitual(known, np.random.default_rng(n)) for n, (known, _) in enumerate(patients)]
    return [
        (prosthetists.reviewed(limb, socket), depths)
        for (_, limb), (socket, depths) in zip(patients, made, strict=True)
    ]


@pytest.fixture(scope="session")
def taught(habitual, tmp_path_factory):
    notes = [
        {"patient": f"patient-{n:02d}", "prosthetist": "AB"[n % 2], "years_since_amputation": 2 * n}
        for n in range(TAUGHT)
    ]
    reviews = [review for review, _ in habitual[:TAUGHT]]
    return prosthetists.library_of(tmp_path_factory.mktemp("taught") / "clinic.library", reviews, notes)


@pytest.fixture
def library(taught, tmp_path):
    """A copy that may be changed."""
    return sa.Library(shutil.copy(taught.path, tmp_path))


@pytest.fixture(scope="session")
def pairs_file(tmp_path_factory):
    return sa.simulate_clinic(tmp_path_factory.mktemp("pairs"), "transtibial", 3)
