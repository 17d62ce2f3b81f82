import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

import socketassist as sa
from socketassist.core.numbers import parse_number
from socketassist.forms.intake import limb_form, patient_from, style_form
from socketassist.forms.settings import settings_form
from socketassist.forms.tape import tape_form, tape_from
from socketassist.forms.visit import visit_from


@pytest.mark.parametrize(
    ("text", "unit", "number"),
    [
        ("80,5", "kg", 80.5),
        ("72 KG", "kg", 72),
        ("160lb", "kg", 72.5748),
        ("\N{MINUS SIGN}3%", "%", -3),
        ("28 cm", "mm", 280),
        ('11"', "mm", 279.4),
        ("1,8 m", "cm", 180),
        (" +.5 ", "mm", 0.5),
        ("5°", "degrees", 5),
        ("18 months", "years", 1.5),
        ("3 ply", "ply", 3),
        ("12 1/2 in", "mm", 317.5),
        ('-1/8"', "mm", -3.175),
        ("12-3/4", "in", 12.75),
        ("12½", "in", 12.5),
        ("5'10\"", "cm", 177.8),
        ("5 ft 10 1/2 in", "in", 70.5),
        ("6\N{RIGHT SINGLE QUOTATION MARK}", "cm", 182.88),
    ],
)
def test_a_number_is_read_as_people_type_it(text, unit, number):
    assert parse_number(text, unit, "it") == pytest.approx(number, abs=1e-4)


@pytest.mark.parametrize(
    "text", ["1,250", "72 kg", "5 5", "nan", "1e999", "--3", "1.2.3", "5'11\"", "1/4", "1/0 in"]
)
def test_what_could_mean_something_else_is_refused(text):
    with pytest.raises(sa.InputError, match="the wall can't be"):
        parse_number(text, "mm", "the wall")


@given(st.text(max_size=12))
def test_any_text_is_a_number_or_a_clear_refusal(text):
    try:
        assert abs(parse_number(text, "mm", "it")) < float("inf")
    except sa.InputError as refusal:
        assert refusal.code == "bad_number"


def test_a_detail_is_changed_cleared_or_left_alone():
    earlier = sa.Patient("A", 172.123456789, 54, "male", 80)
    assert patient_from(
        {"name": "", "sex": " ", "weight_kg": "85 kg", "height_cm": "172.123"}, earlier
    ) == sa.Patient("", 172.123456789, 54, None, 85)


def test_a_form_that_is_sent_back_untouched_changes_nothing(design):
    for form in (
        limb_form(design),
        style_form(design),
        settings_form(sa.Case(design, sa.Fabrication(wall_mm=5))),
    ):
        assert form.changes(form.texts) == {} and form.read({})
    assert style_form(design).changes({"template": "", "liner_mm": "0,3 cm"}) == {
        "template": None,
        "liner_mm": 3,
    }
    assert settings_form(sa.Case(design)).changes({"wall_mm": "8 mm"}) == {"wall_mm": 8}


def test_a_tape_goes_through_its_form(limb):
    tape = sa.Tape([("length", None, 142), ("girth", -20, 350), ("ml", 50, 101.5)])
    texts = tape_form(limb.level, tape).texts
    assert tape_from(texts) == tape and tape_from(tape_form(limb.level, None).texts) is None


def test_a_fitting_s_date_is_never_guessed():
    assert visit_from({"date": "2026/1/2"}, ["loose"]).date == datetime.date(2026, 1, 2)
    assert visit_from({"date": "Today"}, ["loose"]).date == datetime.date.today()
    for name, text in (("date", "01/02/2026"), ("comfort", "11"), ("sock_ply", "2,5")):
        with pytest.raises(sa.InputError) as refusal:
            visit_from({name: text}, [])
        assert refusal.value.argument == name
