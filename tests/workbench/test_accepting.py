"""What is asked before a version is accepted."""

import pytest

import socketassist as sa
from socketassist.workbench.accepting import reasons_to_ask


@pytest.mark.parametrize(
    ("visit", "words"),
    [
        ({"note": "Walked"}, "No comfort score"),
        ({"comfort": 5}, "5 out of 10"),
        ({"comfort": 9, "findings": [sa.Finding(kind="loose")]}, "loose"),
        ({"comfort": 9, "pistoning_mm": 12}, "pistoned by 12 mm"),
        ({"comfort": 9, "sock_ply": 12}, "ply more"),
    ],
)
def test_a_doubtful_fitting_is_asked_about_with_its_reason(design, visit, words):
    assert words in reasons_to_ask(sa.Case(design).record_visit(sa.FittingVisit(**visit)))[0]


def test_a_good_fitting_needs_no_question_unless_another_is_being_typed(design):
    good = sa.Case(design).record_visit(sa.FittingVisit(comfort=9))
    assert reasons_to_ask(good) == []
    assert "not recorded" in reasons_to_ask(good.with_draft_visit({"texts": {"comfort": "2"}}))[0]
