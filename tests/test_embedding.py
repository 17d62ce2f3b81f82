"""The library as a guest in a CAD host."""

import json
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import numpy as np
import pytest

import socketassist as sa
from socketassist.output.results.schemas import TYPES
from tests.support import plant


def test_several_threads_give_what_one_does(known, known_arm, tmp_path):
    def job(number):
        design = sa.propose_socket((known, known_arm)[number % 2].fit())
        return sa.write_design(design, tmp_path / str(number)), (
            tmp_path / str(number) / "shell.stl"
        ).read_bytes()

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(job, range(4)))
    assert results[0] == results[2]
    assert results[1] == results[3]


@pytest.mark.parametrize("job", ["fit", "check", "write"])
def test_progress_rises_and_a_callback_can_cancel(job, known, limb, design, tmp_path):
    run = {
        "fit": lambda progress: sa.fit_limb(known.scan(), "transtibial", "right", progress=progress),
        "check": lambda progress: sa.check_socket(limb, known.scan(), progress=progress),
        "write": lambda progress: sa.write_design(design, tmp_path / "out", progress=progress),
    }[job]
    shares = []

    def progress(step, share):
        shares.append(share)
        if share > 0.5:
            raise sa.Cancelled

    with pytest.raises(sa.Cancelled):
        run(progress)
    assert len(shares) > 2
    assert shares == sorted(shares)
    assert not list(tmp_path.iterdir())


def test_it_needs_no_home_and_changes_no_argument_or_setting(known, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    for name in ("HOME", "SOCKETASSIST_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "file" / "nowhere"))
    vertices, settings = known.vertices.copy(), (np.geterr(), np.get_printoptions())
    limb = sa.fit_limb(sa.Scan(vertices, known.faces), "transtibial", "right")
    assert sa.write_design(sa.propose_socket(limb), tmp_path / "out", letterhead=sa.Letterhead.saved())[
        "shell"
    ]
    assert vertices.flags.writeable and np.array_equal(vertices, known.vertices)
    assert settings == (np.geterr(), np.get_printoptions())


@pytest.mark.parametrize("level", ["limb", "arm"])
def test_results_meet_their_schemas(level, request, tmp_path):
    limb = request.getfixturevalue(level)
    design = sa.propose_socket(limb).add_patch("p", -9, angle_deg=180, up_mm=-70)
    socket = sa.Scan(design.socket.vertices, design.socket.faces)
    later = plant.pressed(
        known := request.getfixturevalue("known" if level == "limb" else "known_arm"),
        np.ones(len(known.vertices)),
    ).fit()
    results = {
        "measure": sa.result(limb),
        "design": sa.write_design(design, tmp_path),
        "check": sa.result(sa.check_socket(limb, socket)),
        "compare": sa.result(sa.compare_limbs(limb, later)),
    }
    for name, result in results.items():
        jsonschema.validate(result, sa.schema(name))
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(result | {"surprise": 1}, sa.schema(name))


def test_templates_meet_their_schema():
    for level in sa.levels():
        for path in sa.template_files(level).values():
            jsonschema.validate(tomllib.loads(path.read_text()), sa.schema("template"))
    for wrong in ({"format": 1}, {"extends": "ptb", "zones": {"a": {"depth": 1}}}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(wrong, sa.schema("template"))


@pytest.mark.parametrize("name", TYPES)
def test_the_schemas_in_the_docs_have_today_s_keys(name):
    """`python -m benchmarks.pictures` writes them again."""
    saved, now = (
        json.loads((Path(__file__).parent.parent / "docs" / "schemas" / f"{name}.json").read_text()),
        sa.schema(name),
    )
    for one, other in ((saved, now), *zip(saved["$defs"].values(), now["$defs"].values(), strict=True)):
        assert one.get("properties", {}).keys() == other.get("properties", {}).keys()
