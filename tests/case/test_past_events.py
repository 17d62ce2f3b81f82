"""What has happened to a version stays in its history, and a mistyped date hides none of it."""

import datetime

import numpy as np
import pytest

import socketassist as sa
from socketassist.case.fitting_dates import check_typed_date
from socketassist.case.outcome import suggests_accepting
from socketassist.patients.summary import summary_of
from tests.support.revising import started_earlier

TODAY = datetime.date.today()
LAST_YEAR = TODAY - datetime.timedelta(365)


@pytest.fixture(scope="module")
def fitted(design):
    return sa.Case(design).record_visit(sa.FittingVisit(comfort=9, flexed_deg=2))


def codes(case):
    return {flag.code for flag in case.flags}


def test_a_wound_with_last_years_date_still_stops_acceptance_and_an_order(fitted, tmp_path):
    case = fitted.record_visit(sa.FittingVisit(findings=["wound=distal_tibia"], date=LAST_YEAR))
    assert {"broken_skin", "fitting_misdated"} <= codes(case) and not suggests_accepting(case)
    with pytest.raises(sa.InputError, match="broke the skin"):
        case.accept()
    with pytest.raises(sa.OutputError, match="broke the skin"):
        sa.write_order(case, tmp_path / "order.zip")
    healed = case.record_visit(sa.FittingVisit(comfort=8))
    assert not {"broken_skin", "fitting_misdated"} & codes(healed)


def test_a_wound_that_is_written_up_late_is_answered_by_the_fitting_after_it(fitted):
    late = sa.FittingVisit(findings=["wound=distal_tibia"], date=TODAY - datetime.timedelta(5))
    case = started_earlier(fitted, 10).record_visit(late)
    assert not {"broken_skin", "fitting_misdated"} & codes(case) and suggests_accepting(case)


def test_a_form_refuses_a_day_before_the_version_unless_that_day_was_already_recorded(design):
    visit = sa.FittingVisit(comfort=5, date=LAST_YEAR)
    with pytest.raises(sa.InputError, match=f"was started on {TODAY}"):
        check_typed_date(sa.Case(design).open_version, visit)
    check_typed_date(sa.Case(design).record_visit(visit).open_version, visit, corrects=1)


def test_an_acceptance_that_was_replaced_or_withdrawn_stays_in_the_history(fitted):
    case = fitted.accept().branch().accept().withdraw_acceptance()
    for number, words in ((1, "version 2 took its place"), (2, "that was withdrawn")):
        assert f"It was accepted, and {words} on {TODAY}." in [
            text for *_, text in case.record.history(number)
        ]
    assert [event.version for event in summary_of(case, "").events if event.kind == "accepted"] == [1, 2]


def test_a_corrected_landmark_is_not_told_as_a_change_of_what_was_drawn_or_aligned(fitted):
    design, up = fitted.design, fitted.design.limb.frame.proximal
    back, crest = design.handles["popliteal"], design.handles["tibial_crest"]
    side = np.cross(up, design.limb.frame.anterior)
    drawn = (
        design.brush("carve", [back, back - 10 * up])
        .add_outline("scar", crest + 10 * np.array([up, side, -up, -side]), -2)
        .follow_trimline(design.review.trimline_on_limb[5:25] - 5 * up)
    )
    tried = fitted.branch(drawn).record_visit(sa.FittingVisit(comfort=9))
    moved = tried.correct(landmarks={"fibular_head": design.limb.landmarks["fibular_head"].position + 4 * up})
    assert moved.number == 3 and "Mark of the fibular head: placed." in moved.reasons
    assert not [line for line in moved.reasons if line.endswith("changed.")]
    redrawn = tried.with_design(drawn.reset("brush").brush("carve", [crest, crest - 10 * up]))
    assert "Brush strokes: changed." in redrawn.reasons


def test_the_patients_page_says_that_an_orders_files_are_no_longer_current(fitted, tmp_path):
    definitive = sa.make_definitive(fitted.accept(), "nylon", weight_kg=60)
    ordered = sa.write_order(definitive, tmp_path / "order.zip")
    ordered = ordered.release(ordered.parts())

    def order_words(case):
        return next(event.text for event in summary_of(case, "").events if event.text.startswith("Order"))

    assert order_words(ordered) == "Order: Written for a fabricator."
    assert "check that it still stands" in order_words(ordered.withdraw_acceptance())


def test_a_shape_that_broke_the_skin_is_held_back_by_whichever_way_it_is_reached(fitted, tmp_path):
    worn = sa.make_definitive(fitted.accept(), "nylon", weight_kg=60)
    wounded = worn.record_visit(sa.FittingVisit(findings=["wound=distal_tibia"]))
    for case in (
        wounded,
        wounded.branch(),
        wounded.version(1),
        sa.make_definitive(wounded.version(1), "nylon"),
    ):
        assert "broken_skin" in codes(case) and "stop wearing" in summary_of(case, "").stop_wearing
        with pytest.raises(sa.OutputError, match="In version 2, this shape broke the skin"):
            sa.write_order(case, tmp_path / "order.zip")
    eased = wounded.branch(wounded.design.adjust(distal_tibia=-5))
    assert "broken_skin" in codes(eased) and "shape_broke_skin" not in codes(eased)
    for case in (wounded.branch(), wounded.version(1)):
        sa.save_case(
            case.record_visit(sa.FittingVisit(comfort=8)), path := tmp_path / f"{case.number}.socketcase"
        )
        assert not {"broken_skin", "shape_broke_skin"} & codes(sa.load_case(path))


def test_an_order_that_would_read_differently_is_of_a_new_version_until_that_is_taken_back(design, tmp_path):
    case = sa.Case(design, sa.Fabrication(wall_mm=5, base="heavy")).with_patient(sa.Patient(weight_kg=60))
    sent = sa.write_order(case, tmp_path / "order.zip")
    heavier = sent.with_patient(sa.Patient(weight_kg=61))
    assert (heavier.number, heavier.reasons) == (2, ("Weight: 60 to 61 kg.",)) and heavier.code != sent.code
    assert heavier.with_patient(sa.Patient(weight_kg=60)).code == sent.code
    other = sent.with_fabrication(sent.fabrication.changed(material="nylon"))
    assert other.number == 2 and list(other.with_fabrication(sent.fabrication).record.versions) == [1]


def test_a_typed_girth_is_no_longer_doubted_once_its_socket_has_fitted(design):
    lined = sa.propose_socket(design.limb, interface="gel_6mm")
    case = sa.Case(lined.set({"girth_50": design.control("girth_50").value}))
    assert "liner_left_out" in codes(case)
    assert "liner_left_out" not in codes(sa.make_definitive(case.accept(), "nylon", weight_kg=60))


def test_the_patients_page_has_the_volume_of_a_limb_as_it_was_last_corrected(fitted):
    limb = fitted.design.limb
    lower = limb.landmarks["patellar_tendon"].position - 6 * limb.frame.proximal
    moved = fitted.correct(landmarks={"patellar_tendon": lower})
    volume_ml = moved.design.limb.measures["volume_ml"]
    assert volume_ml < limb.measures["volume_ml"] - 10
    assert [event.volume_ml for event in summary_of(moved, "").events if event.kind == "scan"] == [volume_ml]


def test_a_version_from_before_the_side_was_corrected_is_held_back_until_that_is_taken_back(fitted):
    side = fitted.design.limb.side
    corrected = fitted.correct(side={"left": "right", "right": "left"}[side])
    definitive = sa.make_definitive(corrected.version(1).accept(), "nylon", weight_kg=60)
    assert "limb_corrected" not in codes(corrected)
    for case in (corrected.version(1), definitive):
        assert "limb_corrected" in {flag.code for flag in case.open_alerts()}
    assert "limb_corrected" not in codes(definitive.version(2).correct(side=side).version(3))


def test_a_tried_version_says_that_it_keeps_the_alignment_of_a_fitting_that_was_corrected_since(fitted):
    tried = fitted.branch().record_visit(sa.FittingVisit(comfort=9))
    assert tried.reasons == ("Alignment: taken from version 1's fitting (socket flexed 2°).",)
    corrected = tried.version(1).correct_visit(1, sa.FittingVisit(comfort=9, flexed_deg=-2)).version(2)
    assert corrected.reasons[0].endswith("but this socket was made with these figures.")
