"""What a version says of itself, once a mark is gone or a check socket has been accepted."""

import pytest

import socketassist as sa
from socketassist.case.decisions import USUAL, Decision, differences
from socketassist.case.version import Content

FITTING = "version 1's fitting (toe out 3°)"


@pytest.mark.parametrize(
    ("label", "decision", "comes", "goes"),
    [
        ("Mark of the patellar tendon", Decision("placed"), "placed", "removed"),
        ("Fibular head", Decision("confirmed", absent="not confirmed"), "confirmed", "no longer confirmed"),
        (
            "Alignment",
            Decision(f"that of {FITTING}", absent=USUAL),
            f"taken from {FITTING}",
            f"no longer taken from {FITTING}",
        ),
    ],
)
def test_what_is_no_value_is_said_as_an_event(label, decision, comes, goes):
    assert list(differences({}, {label: decision})) == [f"{label}: {comes}."]
    assert list(differences({label: decision}, {})) == [f"{label}: {goes}."]


def test_only_a_check_socket_is_told_to_be_fitted_first():
    tape = sa.Tape([("length", None, 150), ("girth", 0, 345), ("girth", 50, 318), ("girth", 100, 290)])
    design = sa.propose_socket(sa.limb_from_tape(tape, "transtibial", "left"))
    for stage, is_told in (("check", True), ("definitive", False)):
        flags = Content(design, sa.Fabrication(stage=stage)).flags
        assert any("Fit a check socket first" in flag.advice for flag in flags) == is_told
        assert "from_measures" in {flag.code for flag in flags}
