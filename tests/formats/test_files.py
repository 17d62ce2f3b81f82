from pathlib import Path

import pytest

import socketassist as sa
from socketassist.formats.files import write_all


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("step", ["write_bytes", "replace"])
@pytest.mark.parametrize("earlier", [True, False])
def test_a_full_disk_or_a_locked_file_leaves_things_as_they_were(step, earlier, tmp_path, monkeypatch):
    folder, real = tmp_path / "new" / "out", getattr(Path, step)
    if earlier:
        write_all(folder, {"a": b"old", "b": b"old"})

    def failing(path, argument):
        if path.name == "b" and path.parent != folder:
            raise OSError(28, "No space left on device")
        return real(path, argument)

    monkeypatch.setattr(Path, step, failing)
    with pytest.raises(sa.OutputError, match="No space"):
        write_all(folder, {"a": b"new", "b": b"new"})
    assert contents(folder if earlier else tmp_path) == ({"a": b"old", "b": b"old"} if earlier else {})


def test_a_stale_result_is_removed_and_other_files_are_not(tmp_path):
    write_all(tmp_path, {"a": b"old", "b": b"old", "notes": b"mine"})
    write_all(tmp_path, {"a": b"new", "b": None})
    assert contents(tmp_path) == {"a": b"new", "notes": b"mine"}
