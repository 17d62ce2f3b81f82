import pytest

import socketassist as sa

TAPE = sa.Tape([("girth", 0, 338.5), ("ap", 25, 108), ("girth", -30, 360), ("length", None, 142)])


def load(tmp_path, text):
    (path := tmp_path / "tape.csv").write_bytes(text.encode())
    return sa.load_tape(path)


@pytest.mark.parametrize(
    "text",
    [
        "measure,below_mm,mm\ngirth,0,338.5\nap,25,108\ngirth,-30,360\nlength,,142\n",
        "\ufeffTape, 3 May\r\n\r\nMeasure;Below (mm);mm\r\nCircumference;0;338,5\r\nA-P;25;108\r\nML;25;\r\n"
        "Girth;-30;360\r\nLength;0;142\r\n",
    ],
)
def test_a_tape_file_as_it_is_typed_or_saved(text, tmp_path):
    assert load(tmp_path, text) == TAPE


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("girth,0,33.8", "line 2: 33.8 mm isn't a plausible girth"),
        ("grith,0,338", "Did you mean 'girth'"),
        ("girth,,338", "distance below"),
        ("girth,0,338\ngirth,0,340", "twice"),
        ("length,50,142", "Leave its `below_mm` empty"),
        ("girth,0,", "no readings"),
        ("girth,338", "line 2"),
        ("length,142,", "line 2"),
    ],
)
def test_a_bad_tape_file_names_the_cause(rows, cause, tmp_path):
    with pytest.raises(sa.InputError, match=cause) as raised:
        load(tmp_path, f"measure,below_mm,mm\n{rows}\n")
    assert "tape.csv" in str(raised.value)
