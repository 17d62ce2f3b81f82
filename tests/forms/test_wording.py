"""No message or page has a program's name for a thing, or a measure in a unit that wasn't chosen."""

import ast
import re
from dataclasses import replace
from pathlib import Path

import pytest

import socketassist as sa
from socketassist.case.decisions import Decision, decisions_of, differences
from socketassist.case.visits import places
from socketassist.core.display_units import METRIC, DisplayUnits
from socketassist.core.restating import change_line, flag_advice, flag_message, restated
from socketassist.fabrication.parts import THINNEST_WALL, Dimension
from socketassist.fabrication.settings import all_settings
from socketassist.formats.templates import suspension_files, template_files
from socketassist.forms.controls import in_units
from socketassist.forms.form import Form
from socketassist.forms.intake import patient_form, patient_from, style_form
from socketassist.forms.refusals import as_typed
from socketassist.forms.settings import field_of
from socketassist.forms.tape import tape_form, tape_from
from socketassist.output.as_made import edit_lines
from tests.support.wording import pdf_text, program_words

IMPERIAL = DisplayUnits("in", "lb")
STYLES = {"transtibial": "ptb", "transradial": "otto_bock", "transfemoral": "ischial_containment"}


@pytest.fixture(autouse=True)
def imperial(home):
    (home / "settings.toml").write_text('lengths = "in"\nweights = "lb"\n')


@pytest.fixture(scope="module", params=STYLES)
def proposed(request):
    level = request.param
    limb = sa.confirm_landmarks(sa.fit_limb(sa.synthetic_scan(level, None), level))
    return sa.propose_socket(replace(limb, patient=sa.Patient(weight_kg=80.5)), STYLES[level])


def refusal(action, *arguments):
    with pytest.raises(sa.InputError) as raised:
        action(*arguments)
    return raised.value


def test_every_control_is_refused_under_its_label(proposed):
    design = proposed.add_patch(name="Sore", depth_mm=-2, angle_deg=20, up_mm=-40)
    for control in design.controls:
        shown = in_units(control, IMPERIAL)
        assert not program_words(shown.label, shown.about)
        for value in (-5000, 5000, "much"):
            error = refusal(design.set, {control.key: value})
            assert error.code == "bad_edit" and as_typed(error).startswith(f"{shown.label} can't be")
            assert not program_words(as_typed(error))
            assert control.group != "girths" or " mm" not in shown.label + shown.about + as_typed(error)


def test_refusals_give_the_range_as_it_is_typed(design):
    assert as_typed(refusal(design.set, {"trimline_back": "-30 cm"})) == (
        "Trimline, back can't be -300 mm. Give -80 to 80 mm."
    )
    said = as_typed(refusal(design.set, {"girth_75": 24 * 25.4}))
    assert said.startswith("Girth 2.95 in below the patellar tendon can't be 24.00 in")
    for inches in re.search(r"from ([\d.]+) to ([\d.]+) in", said).groups():
        design.set({"girth_75": float(inches) * 25.4})
    assert as_typed(refusal(patient_from, {"weight_kg": "7200"})) == (
        "a weight of 7200 lb isn't plausible. Give 7 to 771 lb."
    )
    assert "Give 19.69 to 98.42 in." in as_typed(refusal(patient_from, {"height_cm": "170"}))
    far = refusal(lambda: design.add_patch("A", depth_mm=2, angle_deg=0, up_mm=-40, half_width_mm=900))
    assert str(far) == "the half width can't be 900 mm. Give at most 150 mm."


def test_a_refused_reading_names_its_row_and_its_box():
    error = refusal(tape_from, {**tape_form(sa.levels()["transtibial"], None).texts, "girth2": "120"})
    assert str(error) == "at 2.00 in below, 120.00 in isn't a plausible girth. Give 2.76 to 39.37 in."
    assert (error.code, error.argument) == ("bad_tape", "girth2")


def test_every_setting_is_offered_refused_and_listed_in_words(design):
    before = decisions_of(design, sa.Fabrication())
    for setting in all_settings().values():
        field = field_of(setting)
        assert not program_words(field.label, field.about, field.blank, *field.choices.values())
        if setting.kind in ("number", "size", "switch") and not setting.hardware:
            for text in ("99999", "much"):
                said = str(refusal(setting.parse, text))
                assert setting.label.lower() in said.lower() and not program_words(said)
        stored = [path.stem for path in setting.hardware.folder.glob("*.toml")] if setting.hardware else []
        for name in (*setting.choices, *stored):
            after = decisions_of(design, sa.Fabrication(**{setting.key: name}))
            lines = [*differences(before, after), *differences(after, before)]
            assert len(lines) == 2 * (name != setting.usual) and not program_words(
                *lines, setting.words(name)
            )


def test_history_is_stored_by_name_and_read_in_words(proposed):
    level, before = proposed.limb.level.name, decisions_of(proposed, sa.Fabrication(stage="definitive"))
    assert (before["Template"].text, before["Stage"].text) == (STYLES[level], "definitive")
    assert list(differences(before, decisions_of(proposed, sa.Fabrication()))) == [
        "Stage: definitive to check."
    ]
    for label, names in (("Template", template_files(level)), ("Suspension", suspension_files(level))):
        for name in names:
            lines = list(differences(before, before | {label: Decision(name)}))
            assert len(lines) == (name != before[label].text) and not program_words(*lines)


def test_history_has_the_patient_s_measures_in_their_units_and_depths_in_millimetres():
    before = {"Weight": Decision("109.769", "kg"), "Tape, girth 50.8 mm below": Decision("317.5", "mm")}
    after = {"Weight": Decision("149.685", "kg"), "Tape, girth 50.8 mm below": Decision("330.2", "mm")}
    said = " ".join(differences(before, after | {"Wall": Decision("6", "mm", absent="usual")}))
    assert change_line(said, IMPERIAL) == (
        "Weight: 242 to 330 lb. Tape, girth 2.00 in below: 12.50 to 13.00 in. Wall: usual to 6 mm."
    )
    assert change_line(said, METRIC).startswith("Weight: 109.8 to 149.7 kg.")


def test_a_rounded_figure_that_was_not_touched_keeps_its_value():
    patient = sa.Patient(weight_kg=80.5, height_cm=168)
    form = patient_form(patient)
    assert (form.texts["weight_kg"], form.texts["height_cm"]) == ("177.5", "66.14")
    assert patient_from(form.texts, patient) == patient and form.read(form.texts)["weight_kg"] == 80.5
    assert Form("", form.fields).showing(form.texts).read({})["height_cm"] == pytest.approx(66.14 * 2.54)
    tape = sa.Tape([("length", None, 151.3), ("girth", 25, 320.4), ("girth", 50, 311)])
    texts = tape_form(sa.levels()["transtibial"], tape).texts
    assert tape_from(texts, tape) == tape
    assert tape_from(tape_form(sa.levels()["transtibial"], tape).unrounded_texts) == tape
    assert tape_form(sa.levels()["transtibial"], tape_from({"length": "6 1/8"})).texts["length"] == "6.125"
    assert tape_from({**texts, "girth2": "12"}, tape) == sa.Tape([*tape.readings[:2], ("girth", 50, 304.8)])


def test_a_doubted_weight_is_in_pounds_and_is_not_asked_for_in_kilograms(scan_file):
    limb = sa.fit_limb(sa.load_scan(scan_file), "transtibial", "right", patient=sa.Patient(weight_kg=136.078))
    flag = next(flag for flag in limb.flags if flag.code == "patient_details")
    assert re.search(r"a weight of 300 lb, but the knee is [\d.]+ in round", flag_message(flag, IMPERIAL))
    assert "Give it in" not in flag_advice(flag, IMPERIAL) and flag_message(flag, METRIC) == flag.message


def test_no_function_that_raises_a_flag_has_a_program_s_word_in_a_sentence():
    root, sentences = Path(sa.__file__).parent, []
    for path in (*root.rglob("*.py"), *(root.parent / "plugins").rglob("*.py")):
        for function in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(function, ast.FunctionDef) and re.search(
                r"\b(Flag|over_limit)\(", ast.unparse(function)
            ):
                body = function.body[bool(ast.get_docstring(function)) :]
                texts = (getattr(node, "value", None) for each in body for node in ast.walk(each))
                sentences += [text for text in texts if isinstance(text, str) and " " in text]
    assert len(sentences) > 300 and not program_words(*sentences)


def test_only_the_patient_s_lengths_are_restated():
    said = "With its 6 mm liner it is 254 mm. It may be in inches: convert it. Take one every 25 mm."
    assert restated(said, IMPERIAL) == "With its 6 mm liner it is 10.00 in. Take one every 1 in."
    assert restated("A 5 mm wall, at 100 kg.", IMPERIAL, lengths=False) == "A 5 mm wall, at 220 lb."


def test_a_volume_that_a_typed_girth_undoes_is_given_as_made(design):
    smaller = design.set({"volume": -3})
    assert "Volume changed by -3 %." in edit_lines(smaller, METRIC)
    undone = smaller.set({key: design.control(key).value for key in ("girth_25", "girth_50", "girth_75")})
    made = undone.review.sizing["volume"] - design.review.sizing["volume"]
    (line,) = (line for line in edit_lines(undone, METRIC) if line.startswith("Volume"))
    assert made > -2 and line == f"Volume from the proposal: {made:+z.1f} % as made."


def test_a_wall_is_shown_to_a_tenth_of_a_millimetre():
    assert Dimension(THINNEST_WALL, "Thinnest wall", 3.54).shown == "3.5 mm"


def test_moves_are_said_by_their_direction(design):
    point = next(control.key for control in design.controls if control.group == "trimline_points")
    lines = " ".join(edit_lines(design.set({"trimline_lateral": 10, point: -4}), METRIC))
    assert "raised by 10 mm laterally." in lines and ": moved 4 mm down." in lines


def test_the_report_of_a_design_with_every_edit_is_in_words_and_in_one_unit(proposed, tmp_path):
    groups = ("zones", "size", "brim", "trimline", "trimline_points")
    edits = {each.key: each.value + each.step for each in proposed.controls if each.group in groups}
    edits |= {each.key: each.value + each.step for each in proposed.controls if each.key.endswith(".up_mm")}
    edited = proposed.set(edits | {"girth_50": proposed.control("girth_50").value + 3})
    findings = [sa.Finding.parse(f"pain={name}") for name in places(proposed)]
    case = sa.Case(proposed).record_visit(sa.FittingVisit(findings=findings)).with_design(edited)
    sa.write_report(case, tmp_path / "a.pdf", letterhead=sa.Letterhead.saved())
    text, form = pdf_text(tmp_path / "a.pdf"), style_form(edited)
    choices = [words for field in form.fields for words in field.choices.values()]
    assert not program_words(text, *places(edited).values(), form.about, *choices)
    assert all(f"{zone.label}: " in text for zone in edited.template.zones.values())
    assert text.count("177 lb") >= 2 and "80.5 kg" not in text
