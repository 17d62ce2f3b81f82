"""A quick part of `benchmarks.fuzz`."""

import pytest

from tests.support import fuzzing

COUNTS = {
    "aop": 150,
    "obj": 40,
    "ply": 40,
    "gltf": 40,
    "glb": 40,
    "3mf": 40,
    "tape": 150,
    "landmarks fcsv": 150,
    "landmarks json": 150,
    "landmarks csv": 150,
    "landmarks pp": 150,
    "landmarks slicer": 150,
    "table": 150,
    "template": 60,
    "case": 30,
    "model": 60,
}


@pytest.mark.parametrize("kind", COUNTS)
def test_a_mutated_file_is_used_or_refused_plainly(kind, tmp_path):
    name, data, use = fuzzing.seeds()[kind]
    (tmp_path / name).write_bytes(data)
    use(tmp_path / name)
    assert not all([fuzzing.trial(kind, seed, tmp_path) for seed in range(COUNTS[kind])])  # noqa: C419
