"""The arrows on a choice that is still empty."""

import pytest

from socketassist.tui.widgets.choice import Choice


@pytest.mark.parametrize(("by", "chosen"), [(1, "a"), (-1, "c")])
def test_right_takes_the_first_word_and_left_the_last(by, chosen):
    choice = Choice({"a": "A", "b": "B", "c": "C"}, "", id="level")
    choice.action_step(by)
    assert choice.value == chosen
