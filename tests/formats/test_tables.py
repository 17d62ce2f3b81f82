"""Numbers that a spreadsheet's locale makes ambiguous."""

import pytest

import socketassist as sa
from socketassist.formats.tables import read_table


def test_a_point_among_decimal_commas_could_be_thousands(tmp_path):
    (path := tmp_path / "a.csv").write_text("name;x;y;z\nfibular_head;1,5;1.402;3\n")
    with pytest.raises(sa.InputError, match=r"line 2: '1\.402' .*thousands"):
        read_table(path, ["y"])[0].number("y")
    with pytest.raises(sa.InputError, match=r"line 2: '1\.402' .*thousands"):
        sa.load_landmarks(path)
    path.write_text("name;x;y;z\nfibular_head;1.5;1.402;3\n")
    assert read_table(path, ["y"])[0].number("y") == sa.load_landmarks(path)["fibular_head"][1] == 1.402
