"""Patients and their files, through the page."""

import datetime
import re

import pytest

import socketassist as sa
from socketassist.case.storage import case_bytes
from socketassist.core.patient import Patient
from socketassist.studio.uploads import open_path
from tests.support import plant
from tests.support.revising import started_earlier
from tests.support.studio_client import Client


def design_for(page, name, scan, **answers):
    """A scan is dropped among the patients, and given to a new one. Returns their id."""
    assert "error" not in page.upload({"Model.stl": scan})
    page.do("add_patient", texts={"name": name}, **answers)
    page.do("set_limb", texts={"level": "transtibial", "side": "right"})
    page.do("fit_scan")
    return page.state["session"]["patient"]


def test_two_patients_with_one_name_and_one_file_name_stay_apart(known, studio):
    page, scan = Client(studio.address), known.mesh.export(file_type="stl")
    first = design_for(page, "Ann Example", scan)
    page.do("set_control", key="patellar_tendon", value=5)
    path = studio.session.bench.file.path
    assert first in page.act("add_patient", texts={"name": "ann  example"})["error"]["message"]
    second = design_for(page, "Ann Example", scan, namesake=True)
    assert first != second and not studio.session.bench.design.edits
    assert sa.load_case(path).design.target_mm("patellar_tendon") == 5

    page.do("show_patient", patient=None)
    listed = [(each["id"], each["name"], each["limbs"][0]["title"]) for each in page.state["found"]]
    assert listed == [(id, "Ann Example", "Right transtibial") for id in (second, first)]
    page.view = {"search": first[2:].lower()}
    page.act()
    assert [each["id"] for each in page.state["found"]] == [first]


def test_a_case_that_was_sent_out_comes_back_as_the_same_case(studio, opened):
    path, page = opened().file.path, Client(studio.address)
    copy = page.request("GET", f"{page.root}copy.socketcase")[1]
    page.do("set_control", key="patellar_tendon", value=5)
    assert "here already" in page.upload({"copy.socketcase": copy})["reply"]
    assert studio.session.bench.file.path == path and len(studio.session.patients.ids()) == 1
    assert studio.session.bench.case.version(1).design.target_mm("patellar_tendon") == 5


def test_another_patient_s_case_is_refused_on_this_one_s_page(design, studio):
    page = Client(studio.address)
    page.do("add_patient", texts={"name": "Bob Example"})
    alice = case_bytes(sa.Case(design).rename("Alice Example"))
    assert page.upload({"a.socketcase": alice})["error"]["code"] == "other_patient"
    page.act()
    assert page.state["limbs"] == []


def test_no_outdated_shell_stays_where_a_printer_would_take_it(bench, client):
    def shells():
        bench.save()
        return sorted(bench.file.path.parent.glob("*/shell.stl"))

    client.view = {"step": "make"}
    client.do("export")
    first = bench.results_folder / "shell.stl"
    assert (client.state["making"]["files"], shells()) == ("current", [first])
    client.do("set_control", key="patellar_tendon", value=15)
    assert (client.state["case"]["number"], client.state["making"]["files"], shells()) == (2, "outdated", [])
    client.do("export")
    assert (client.state["making"]["files"], shells()) == ("held_back", [])
    client.do("set_control", key="patellar_tendon", value=7)
    client.do("export")
    assert shells() == [bench.results_folder / "shell.stl"] != [first]
    client.do("open_version", version=1)
    client.do("set_accepted", version=1, accepted=True)
    assert (client.state["making"]["files"], shells()) == ("outdated", [])


def test_what_was_asked_about_one_patient_is_not_done_to_the_next(studio, opened, known):
    stale, first = Client(studio.address), opened()
    stale.act()
    stale.opened = stale.state["session"]["opened"]
    second = opened(sa.Case(first.design).rename("Bob Example").design)
    assert stale.act("set_control", key="volume", value=3)["error"]["code"] == "overtaken"
    scan = {"Model.stl": known.mesh.export(file_type="stl")}
    assert stale.upload(scan, purpose="later_scan", opened=stale.opened)["error"]["code"] == "overtaken"
    assert stale.request("GET", f"{stale.root}report.pdf?opened={stale.opened}")[0].status == 409
    assert not second.can_undo and studio.session.new_scan is None


def test_a_question_goes_with_its_patient_and_erasing_names_them(studio, open_tab):
    patients = studio.session.patients
    ann, bob = (patients.add(Patient(name)).id for name in ("Ann Example", "Bob Example"))
    tab, other = open_tab(studio.address), Client(studio.address)
    tab.page.get_by_role("searchbox").fill("ann")
    tab.press("Enter")
    tab.click("Erase this patient")
    tab.see(f"Erase Ann Example ({ann})")
    other.do("choose_patient", patient=bob)
    tab.page.locator("dialog").wait_for(state="hidden")
    tab.type("Weight", "72 kg")
    assert (patients.patient(ann).details.weight_kg, patients.patient(bob).details.weight_kg) == (None, 72)
    tab.click("Erase this patient")
    tab.press("Enter")  # which is Cancel
    assert patients.ids() == {ann, bob}
    tab.click("Erase this patient")
    tab.click("Erase the patient")
    assert patients.ids() == {ann}


def test_a_patient_s_page_plots_their_fittings_and_scans(known, studio, opened, open_tab):
    bench, page, today = opened(), Client(studio.address), datetime.date.today()
    bench.apply(lambda case: started_earlier(case, 30))
    for days, comfort in ((30, "2"), (20, "8"), (0, "5")):
        texts = {"date": str(today - datetime.timedelta(days)), "comfort": comfort}
        page.do("type_visit", version=1, texts=texts)
        page.do("record_visit", version=1)
    page.do("show_patient", patient=bench.file.place.patient)
    tab = open_tab(studio.address)
    plant.shrunk(known, 4).mesh.export("later.stl")
    tab.drop_file("later.stl")
    for name in ("A later scan: Right transtibial", "Find the anatomy", "Back to the patient"):
        tab.click(name)

    def dots(plot):
        found = tab.page.get_by_role("img", name=plot).locator("circle").all()
        return [
            (float(dot.get_attribute("cx")), float(dot.get_attribute("cy")), dot.text_content())
            for dot in found
        ]

    (x0, y0, _), (x1, y1, _), (x2, y2, _) = dots("Comfort")
    assert ((x1 - x0) / (x2 - x0), (y2 - y0) / (y1 - y0)) == pytest.approx((1 / 3, 1 / 2)) and y1 < y0
    before, after = (float(re.search(r"(\d+) ml", words)[1]) for *_, words in dots("Limb volume"))
    assert after / before == pytest.approx(0.96, abs=0.015)


def test_a_case_in_a_file_of_its_own_can_join_the_patients(design, studio, tmp_path):
    sa.save_case(sa.Case(design), path := tmp_path / "own.socketcase")
    open_path(studio.session, path)
    page = Client(studio.address)
    page.do("set_control", key="patellar_tendon", value=5)
    assert page.state["session"]["patient"] is None
    page.do("add_to_patients")
    assert studio.session.patients.ids() == {page.state["session"]["patient"]}
    for case in (studio.session.bench.case, sa.load_case(path)):
        assert case.design.target_mm("patellar_tendon") == 5
