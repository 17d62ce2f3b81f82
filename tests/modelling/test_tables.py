import pytest

import socketassist as sa
from socketassist.formats.tables import read_table


def read(tmp_path, text):
    (path := tmp_path / "people.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return [(row.text("id"), row.side(), row.number("height_cm")) for row in read_table(path, ("id", "side"))]


@pytest.mark.parametrize(
    "text",
    [
        "id,side,height_cm\n007,left,171.5\nZoë,right,\n",
        "\ufeffID;Side;Height (cm)\r\n007;Left;171,5\r\n;;\r\nZoë;R;n/a\r\n",
        'Our clinic, 2026\n\nheight cm,notes,id,side\n"171,5","a, b\nc",007,L\n,,Zoë,RIGHT\n# the end\n',
        "sep=\t\rid\tside\theight_cm\t\r'007\t l \t1.715E+02\t\rid\tside\theight_cm\t\rZoë\tr",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text, tmp_path):
    assert read(tmp_path, text) == [("007", "left", 171.5), ("Zoë", "right", None)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,height_cm\na,170", "column 'side'"),
        ("id,side\n", "no rows"),
        ("id,side,side\na,l,r", "twice"),
        ("id,side,height_cm\na,l,171,5", "line 2 has more cells"),
        ("id;side;height_cm\na;l;1,715", "thousands or a decimal"),
        ("id,side,height_cm\n\na,l,5ft 7", "line 3: '5ft 7'"),
        ("id,side\na,both", "left or right"),
        ("id,side\na,l".encode("utf-16"), "UTF-8"),
    ],
)
def test_an_unclear_table_is_refused_with_its_cause(text, cause, tmp_path):
    with pytest.raises(sa.InputError, match=cause):
        read(tmp_path, text)
