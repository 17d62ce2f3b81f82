"""A real scan's faint ink, through marking, confirming and a later scan."""

import numpy as np
import pytest

import socketassist as sa
from socketassist.case.later_limb import on_earlier_skeleton
from socketassist.core.limb_record import EarlierScan
from socketassist.fitting.colour import ink_marks
from socketassist.fitting.refit import refit_limb


@pytest.fixture(scope="module")
def real(data):
    return sa.fit_limb(sa.load_scan(data / "real" / "marked-left.ply"), "transtibial", "left")


def said(limb):
    return [(flag.severity, flag.message) for flag in limb.flags if flag.code == "ink"]


def marked(limb, **moves):
    at = {name: limb.frame.to_world(limb.local(name) + move) for name, move in moves.items()}
    return refit_limb(limb, landmarks={name: mm / limb.scan.mm_per_unit for name, mm in at.items()})


@pytest.mark.parametrize("move", [(0, 0, 4), (0, 0, -4), (4, 0, 0)])
def test_a_mark_leaves_other_landmarks_on_their_ink(real, move):
    moved = marked(real, patellar_tendon=move)
    for name in ("fibular_head", "distal_tibia"):
        assert moved.landmarks[name].source == "ink"
        assert np.linalg.norm(moved.landmarks[name].position - real.landmarks[name].position) < 3


def test_ink_that_a_mark_rules_out_is_flagged(real, monkeypatch):
    monkeypatch.setattr(ink_marks, "AGREEING_MM", ink_marks.Figure(0.1, "assumed", "any move rules it out"))
    moved = sa.confirm_landmarks(marked(real, patellar_tendon=(0, 0, 4)))
    assert moved.landmarks["distal_tibia"].source == "fitted"
    assert "distal tibia is no longer used" in said(moved)[0][1]


def test_the_flag_names_only_what_is_still_in_doubt(real):
    unclear = "is unclear, and may be misread. It was used."
    assert said(real) == [
        ("alert", f"The ink on the patellar tendon, fibular head and distal tibia {unclear}")
    ]
    assert said(sa.confirm_landmarks(real)) == [("alert", f"The ink on the distal tibia {unclear}")]
    assert said(sa.confirm_landmarks(marked(real, distal_tibia=(0, 0, 0)))) == []


def test_a_later_scan_does_not_claim_to_have_used_its_ink(real):
    later = on_earlier_skeleton(real, EarlierScan(real, 0.0, False))
    ((severity, message),) = said(later)
    assert later.landmarks["fibular_head"].source == "fitted"
    assert severity == "warning" and "fibular head" in message and "wasn't used" in message
