"""A prosthetist who changes their mind: what the page shows still follows from what was given."""

import datetime

import numpy as np
import pytest

import socketassist as sa
from tests.support import plant
from tests.support.revising import started_earlier
from tests.support.studio_client import Client


def codes(page):
    return {flag["code"] for flag in page.state["flags"] if flag["note"] is None}


def texts_of(form):
    return {field["name"]: field["text"] for field in form["fields"]}


def test_a_scan_s_alert_stands_after_reopening_and_moving_a_landmark(data, studio):
    page = Client(studio.address)
    page.upload({"scan.ply": (data / "faults" / "tip-capped.ply").read_bytes()})
    page.do("add_patient", texts={})
    page.do("set_limb", texts={"level": "transtibial", "side": "right"})
    page.do("fit_scan")
    alerts = {flag.code for flag in studio.session.bench.case.open_alerts()}
    page.do("show_patient", patient=page.state["session"]["patient"])
    page.do("open_limb", limb="limb-1")
    landmark = page.state["landmarks"][0]
    page.do("mark", name=landmark["name"], position=landmark["position"])
    assert alerts and alerts <= codes(page)


def test_every_detail_can_be_changed_or_cleared_and_the_flags_follow(bench, client):
    client.do(
        "set_patient", texts={"name": "Ann Example", "age_years": "12", "weight_kg": "45,5", "sex": "female"}
    )
    assert "child" in codes(client)
    client.do("set_patient", texts={"age_years": "54", "name": "", "weight_kg": "", "sex": ""})
    assert "child" not in codes(client)
    assert bench.case.patient == sa.Patient(age_years=54)
    assert client.act("set_patient", texts={"weight_kg": "900"})["error"]["argument"] == "weight_kg"
    bench.save()
    assert bench.file.details() == sa.Patient(age_years=54)


def test_the_side_the_liner_and_the_tape_can_be_given_and_taken_back(bench, client):
    first = bench.design
    tape = texts_of(client.state["inputs"]["tape"]) | {"girth2": f"{first.girths[2].limb_mm / 10:.1f} cm"}
    client.do("set_tape", texts=tape)
    assert client.state["girths"][2]["tape_mm"] == pytest.approx(first.girths[2].limb_mm, abs=0.5)
    client.do("set_limb", texts={"side": "left", "liner_mm": "3 mm"})
    assert (client.state["session"]["limb_title"], bench.design.liner_mm) == ("Left transtibial", 3)
    client.do("set_limb", texts={"side": "right", "liner_mm": ""})
    client.do("set_tape", texts={})
    assert (bench.design.limb.tape, client.state["inputs"]["has_tape"]) == (None, False)
    assert bench.design.socket.vertices == pytest.approx(first.socket.vertices, abs=0.05)


def test_a_mark_that_was_refused_or_cancelled_is_not_shown_as_used(bench, shared, client):
    design, near = bench.design, client.state["landmarks"][0]["position"]
    assert (
        "mark of the patellar tendon is"
        in client.act("mark", name="patellar_tendon", position=[500] * 3)["error"]["message"]
    )
    announce = shared.session.announce

    def cancelling():
        if job := shared.session.job:
            job.cancelled = job.share > 0
        announce()

    shared.session.announce = cancelling
    assert client.act("mark", name="patellar_tendon", position=near)["error"]["code"] == "cancelled"
    assert bench.design is design and not bench.can_undo
    assert {each["source"] for each in client.state["landmarks"]} == {"fitted"}


def test_an_acknowledgement_holds_for_one_depth_and_one_version(bench, client):
    client.do("set_control", key="patellar_tendon", value=13.6)
    key = next(flag["key"] for flag in client.state["flags"] if flag["severity"] == "alert")
    assert client.act("acknowledge", version=2, key=key)["error"]["code"] == "overtaken"
    client.do("acknowledge", version=1, key=key)
    assert not bench.case.open_alerts()
    client.do("set_control", key="patellar_tendon", value=14.4)
    assert client.act("acknowledge", version=1, key=key)["error"]["code"] == "overtaken"
    assert any(flag["severity"] == "alert" and flag["note"] is None for flag in client.state["flags"])


def test_a_half_typed_fitting_stays_with_its_version(studio, opened):
    bench, page = opened(), Client(studio.address)
    page.view = {"step": "fitting"}
    page.do("add_finding", version=1, kind="pain", place="distal_tibia")
    page.do("branch", version=1)
    page.do("type_visit", version=1, texts={"note": "Half written"})  # it was on its way meanwhile
    assert not page.state["fitting"]["typed"]
    assert page.act("record_visit", version=1)["error"]["code"] == "overtaken"
    page.do("show_patient", patient=bench.file.place.patient)
    page.do("open_limb", limb="limb-1")
    page.do("open_version", version=1)
    fitting = page.state["fitting"]
    assert (texts_of(fitting["form"])["note"], fitting["drafted"][0]["label"]) == ("Half written", "Pain")


def test_a_fitting_is_recorded_once_and_can_be_dated_corrected_and_withdrawn(bench, client):
    client.view, day = {"step": "fitting"}, datetime.date.today() - datetime.timedelta(3)
    client.do("type_visit", version=1, texts={"comfort": "4", "date": str(day)})
    assert "can't have been tried on" in client.act("record_visit", version=1)["error"]["message"]
    bench.apply(lambda case: started_earlier(case, 3))
    client.do("record_visit", version=1)
    client.do("record_visit", version=1)
    client.do("correct_visit", version=1, number=1)
    client.do("type_visit", version=1, texts={"comfort": "6"})
    client.do("record_visit", version=1)
    assert [(visit.date, visit.comfort) for visit in bench.case.visits] == [(day, 6)]
    client.do("withdraw_visit", version=1, number=1)
    [visit] = client.state["fitting"]["versions"][0]["visits"]
    assert visit["withdrawn"] and not bench.case.visits
    assert "Comfort 6" in visit["lines"][0] and "Comfort 4" in visit["lines"][1]


def test_only_a_change_to_a_part_starts_a_version_and_its_history_lists_it(bench, client):
    client.view = {"step": "fitting"}
    client.do("set_accepted", version=1, accepted=True)
    client.do("set_note", note="Comfortable")
    assert client.state["case"]["numbers"] == [1]
    client.do("set_fabrication", texts={"wall_mm": "5", "adduction_deg": "5"})
    reasons = " ".join(client.state["fitting"]["versions"][1]["reasons"])
    assert "Wall" in reasons and "Adduction" in reasons


def test_balance_lists_its_changes_and_leaves_a_typed_depth_unticked(bench, client):
    client.do("set_patient", texts={"weight_kg": "80"})
    client.do("set_control", key="fibular_head", value=-1)
    before = bench.design
    assert client.do("propose_balance") and bench.design is before
    ticks = {change["name"]: change["taken"] for change in client.state["balance"]["changes"]}
    assert ticks.pop("fibular_head") is False and all(ticks.values())
    taken, *left = ticks
    client.do("apply_balance", take=[taken], leave=[*left, "fibular_head"])
    assert bench.design.edits.depths.keys() == {"fibular_head", taken}
    assert (bench.design.target_mm("fibular_head"), client.state["balance"]) == (-1, None)
    client.view = {"colouring": "change", "compare": "balance"}
    assert len(client.settle()["difference"]["edits"]) == 1


def test_a_later_scan_s_liner_alert_stands_after_a_mark_until_the_liner_is_cleared(known, client):
    client.do("set_style", texts={"liner_mm": "3"})
    lined = plant.pressed(known, np.full(len(known.vertices), -3.0))
    client.upload({"later.stl": lined.mesh.export(file_type="stl")}, purpose="later_scan")
    client.do("fit_scan")
    landmark = client.state["landmarks"][0]
    client.do("mark", name=landmark["name"], position=landmark["position"])
    assert "liner_changed" in codes(client)
    client.do("set_style", texts={"liner_mm": ""})
    assert "liner_changed" not in codes(client)


def test_a_scan_with_no_scale_takes_a_typed_tape(known, design, studio):
    page = Client(studio.address)
    page.upload({"photos.stl": known.in_units(137).mesh.export(file_type="stl")})
    page.do("add_patient", texts={})
    page.do("set_limb", texts={"level": "transtibial", "side": "right"})
    page.do("fit_scan")
    assert page.state["session"]["refusal"]["argument"] == "tape"
    readings = {f"girth{row}": f"{design.girths[row].limb_mm:.0f}" for row in (0, 2)}
    page.do("set_tape", texts=texts_of(page.state["inputs"]["tape"]) | readings)
    page.do("fit_scan")
    assert page.state["girths"][4]["limb_mm"] == pytest.approx(design.girths[4].limb_mm, rel=0.02)


def test_a_revision_s_figures_follow_the_ticks_and_are_the_next_version_s(bench, client):
    visit = sa.FittingVisit(findings=["pain=distal_tibia", "loose"], sock_ply=3)
    bench.apply(lambda case: case.record_visit(visit))
    client.view = {"step": "fitting"}
    proposed = {each["name"]: each for each in client.settle()["fitting"]["revision"]["changes"]}
    client.view = {"step": "fitting", "ticks": {proposed["volume"]["tick"]: True}}
    ticked = {each["name"]: each for each in client.settle()["fitting"]["revision"]["changes"]}
    client.do("apply_revision", version=1, take=list(ticked), leave=[])
    assert ticked["volume"]["after"] == pytest.approx(bench.design.review.sizing["volume"], abs=0.01)
    assert ticked["patellar_tendon"]["after"] == pytest.approx(
        bench.design.zones["patellar_tendon"], abs=0.01
    )
    assert ticked["patellar_tendon"]["after"] > proposed["patellar_tendon"]["after"] + 0.2


def test_a_correction_that_is_cancelled_goes_back_to_the_version_that_was_open(bench, client):
    bench.apply(lambda case: case.record_visit(sa.FittingVisit(comfort=4)).branch())
    client.do("correct_visit", version=1, number=1)
    assert bench.case.number == 1
    client.do("drop_draft", version=1)
    assert bench.case.number == 2
