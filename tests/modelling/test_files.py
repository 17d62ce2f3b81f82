import io
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import socketassist as sa
from socketassist.formats.archive import archive_bytes, read_archive
from socketassist.formats.modelfile import model_bytes, read_model


@pytest.fixture(scope="module")
def stored(small_model):
    return model_bytes(small_model)


def changed(stored, header=(), version=1, **changes):
    tree = read_archive(stored, "model", 1, 100) | dict(header)
    return archive_bytes("model", version, tree | {key: change(tree[key]) for key, change in changes.items()})


def test_an_installed_model_comes_back_by_name_and_by_path(small_model, home):
    path = sa.save_model(small_model)
    assert path.is_relative_to(home)
    for choice in ("small", "Small", path, str(path)):
        model = sa.load_model(choice, "transtibial")
        assert (model.method, model.bone_error_mm) == (small_model.method, small_model.bone_error_mm)
        assert np.abs(model.shape.modes - small_model.shape.modes).max() < 1e-4
    with pytest.raises(sa.OutputError, match="replace"):
        sa.save_model(small_model)
    with pytest.raises(sa.InputError, match="Did you mean 'small'"):
        sa.load_model("smal")
    with pytest.raises(sa.InputError, match="model fetch openlimbtt"):
        sa.load_model("openlimbtt")


def test_a_damaged_model_is_listed_beside_the_others(small_model):
    sa.save_model(small_model).with_name("broken.socketmodel").write_bytes(b"PK")
    statuses = {row["name"]: row["status"] for row in sa.list_models()}
    assert statuses == {
        "builtin": "ready",
        "broken": "unusable",
        "small": "ready",
        "openlimbtt": "not fetched",
    }


@pytest.mark.parametrize("name", ["../x", "builtin", "", "a b", "NUL"])
def test_a_name_makes_no_path(name, tmp_path):
    with pytest.raises(sa.InputError, match="can't be called"):
        sa.build_model(tmp_path, "transtibial", name)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 2}, "format 2"),
        ({"header": {"rings": 10**9}}, "rings"),
        ({"header": {"name": "../x"}}, "name"),
        ({"header": {"level": "tail"}}, "unknown level"),
        ({"header": {"landmark_names": list("abcdef")}}, "landmarks"),
        ({"header": {"member_names": ["one"]}}, "names"),
        ({"mean": lambda mean: mean * np.nan}, "damaged"),
        ({"mean": lambda mean: mean * 0}, "isn't a limb's"),
        ({"modes": lambda modes: modes[:, 1:]}, "don't match"),
        ({"modes": lambda modes: modes * 0}, "empty"),
        ({"member_scales": lambda scales: -scales}, "absurd"),
        ({"bone_faces": lambda bones: bones | {"tibia": bones["tibia"] - 1}}, "out of range"),
    ],
)
def test_a_wrong_model_file_is_refused_with_its_cause(changes, cause, stored):
    with pytest.raises(sa.InputError, match=cause):
        read_model(changed(stored, **changes))


def test_a_pickle_is_never_loaded(stored):
    with zipfile.ZipFile(output := io.BytesIO(stored), "a") as archive, archive.open("more.npy", "w") as file:
        np.save(file, np.array([{}]), allow_pickle=True)
    with pytest.raises(sa.InputError, match="damaged"):
        read_model(output.getvalue())


def test_a_file_that_unzips_to_too_much_is_refused():
    with zipfile.ZipFile(output := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("header.npy", bytes(101_000_000))
    with pytest.raises(sa.InputError, match="over the limit"):
        read_model(output.getvalue())


@given(st.integers(-900, 900) | st.integers(0, 10**6), st.integers(1, 255))
def test_a_changed_byte_is_refused_or_changes_nothing(stored, place, flip):
    data = bytearray(stored)
    data[place] ^= flip
    with suppress(sa.InputError):
        assert np.array_equal(read_model(bytes(data)).shape.modes, read_model(stored).shape.modes)
    with pytest.raises(sa.InputError):
        read_model(stored[: place - 1 if place != 0 else 0])
