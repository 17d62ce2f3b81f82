"""A prosthetist who changes their mind: every input and decision can be corrected or taken back."""

import re
import threading
from datetime import date, timedelta

import socketassist as sa
from socketassist.case.manufacture import manufacture
from socketassist.workbench import case_file
from tests.support.driving import (
    choose,
    click_on,
    fill,
    lines,
    reach,
    running,
    see,
    shown,
    submit,
    sync,
    told,
    until,
)
from tests.support.revising import started_earlier


async def change(pilot, keys, heading, **values):
    await submit(pilot, keys, heading, **values)
    return await reach(pilot, "Workspace")


def codes(screen):
    return {flag.code for flag in screen.bench.case.flags}


@sync
async def test_the_details_and_the_side_are_corrected_and_cleared(saved, design):
    async with running(path := saved(design.adjust(popliteal=4))) as pilot:
        screen = await reach(pilot, "Workspace")
        await change(pilot, "i", "Patient", name="Ann", age_years=12, weight_kg="60 kg", sex="female")
        assert "child" in codes(screen)
        await change(pilot, "i", "Patient", name="", age_years=54, weight_kg="", sex="")
        assert "child" not in codes(screen) and screen.bench.case.patient == sa.Patient(age_years=54)
        await change(pilot, "L", "Limb", side="left")
        await see(pilot, "Left transtibial", "Saved")
        assert sa.load_case(path).design.limb.side == "left"
        assert screen.design.edits.depths == {"popliteal": 4}
        await submit(pilot, "L", "Limb", level="transradial")
        await see(pilot, "look like a transradial")
        await pilot.press("escape", "u")
        await see(pilot, "Right transtibial")


@sync
async def test_an_alert_of_the_scan_outlasts_reopening_and_a_moved_landmark(saved, data):
    limb = sa.fit_limb(sa.load_scan(data / "faults" / "tip-capped.ply"), "transtibial", "right")
    async with running(saved(sa.propose_socket(limb))) as pilot:
        screen = await reach(pilot, "Workspace")
        alerts = {flag.code for flag in screen.bench.case.open_alerts()}
        await pilot.press("l")
        await reach(pilot, "Marking")
        await pilot.press("up", "f")
        await reach(pilot, "Workspace")
        assert screen.bench.marks and "alert" in lines(pilot)[0]
        assert set() < alerts <= {flag.code for flag in screen.bench.case.open_alerts()}


@sync
async def test_a_mark_whose_fit_was_cancelled_isn_t_called_marked(saved, monkeypatch):
    started, cancelled = threading.Event(), threading.Event()

    def slow(case, progress, **inputs):
        started.set()
        cancelled.wait(60)
        progress("Finding the anatomy", 0.5)

    monkeypatch.setattr(case_file, "corrected", slow)
    async with running(saved()) as pilot:
        screen = await reach(pilot, "Workspace")
        await pilot.press("l")
        await reach(pilot, "Marking")
        await pilot.press("up", "f")
        await until(pilot, started.is_set)
        await pilot.press("escape")
        cancelled.set()
        await reach(pilot, "Marking")
        assert "to fit" in shown(pilot) and "marked" not in shown(pilot)
        await pilot.press("escape")
        await click_on(pilot, "Discard ", last=True)
        await reach(pilot, "Workspace")
        assert not screen.bench.marks


@sync
async def test_an_acknowledgement_holds_for_one_value_and_can_be_withdrawn(saved, design):
    async with running(saved(design.adjust(fibular_head=4))) as pilot:
        await reach(pilot, "Workspace")
        await change(pilot, "2 enter", "Acknowledge this flag", note="Palpated")
        assert "alert" not in lines(pilot)[0]
        await pilot.press("1", "right")
        await see(pilot, "1 alert")
        await pilot.press("u", "2", "enter")
        await click_on(pilot, "Withdraw")
        screen = await reach(pilot, "Workspace")
        assert "1 alert" in lines(pilot)[0] and not screen.bench.case.acknowledged


@sync
async def test_the_shell_s_alerts_are_counted_on_the_first_tab(saved, design, shells):
    case = sa.Case(design, sa.Fabrication().changed(printer_mm=(100, 100, 100)))
    slow = {flag.key for flag in manufacture(case).flags if flag.severity != "info"} - {
        f.key for f in case.flags
    }
    assert slow
    async with running(saved(case)) as pilot:
        await reach(pilot, "Workspace")
        await until(pilot, lambda: "checking" not in lines(pilot)[0])
        counted = sum(map(int, re.findall(r"(\d+) (?:alert|warning)", lines(pilot)[0])))
        assert counted == len(slow) + sum(flag.severity != "info" for flag in case.flags)


@sync
async def test_an_unrecorded_fitting_stays_with_its_own_version(saved, design):
    path = saved(sa.Case(design).branch(design.adjust(popliteal=4)))
    async with running(path) as pilot:
        await reach(pilot, "Workspace")
        await pilot.press("6", "a")
        await reach(pilot, "VisitScreen")
        await pilot.press("enter", "down", "enter", "d")
        await reach(pilot, "Fitting")
        await pilot.press("4", "escape")
        await reach(pilot, "VisitScreen")
        await pilot.press("escape")
        await reach(pilot, "Workspace")
        await pilot.press("up", "a")
        other = await reach(pilot, "VisitScreen")
        assert "version 1" in lines(pilot)[0] and not (other.findings or other.form.texts)
    async with running(path) as pilot:
        screen = await reach(pilot, "Workspace")
        await pilot.press("6")
        await see(pilot, "not recorded yet")
        await pilot.press("end", "enter")
        await reach(pilot, "VisitScreen")
        await pilot.press("d")
        await reach(pilot, "Fitting")
        await pilot.click("Button", times=2)
        await reach(pilot, "RevisionScreen")
    first, second = screen.bench.case.versions
    assert not first.visits and not second.open_version.draft_visit
    assert [(visit.comfort, len(visit.findings)) for visit in second.visits] == [(4, 1)]


@sync
async def test_a_fitting_is_dated_corrected_and_withdrawn(saved, design):
    earlier = date.today() - timedelta(3)
    case = started_earlier(sa.Case(design), 3).record_visit(sa.FittingVisit(comfort=2))
    async with running(saved(case), (120, 40)) as pilot:
        screen = await reach(pilot, "Workspace")
        await pilot.press("6", "down", "enter")
        await reach(pilot, "VisitScreen")
        await submit(pilot, "d", "Fitting", date=date.today() + timedelta(9), comfort=7)
        await see(pilot, "is in the future")
        fill(pilot, date=earlier - timedelta(1))
        await pilot.press("enter")
        await see(pilot, "was started on")
        fill(pilot, date=earlier)
        await pilot.press("enter")
        await reach(pilot, "Workspace")
        assert [(visit.date, visit.comfort) for visit in screen.bench.case.visits] == [(earlier, 7)]
        await see(pilot, "Corrected on", "2 of 10")
        await pilot.press("x")
        await reach(pilot, "Withdraw this fitting?")
        await pilot.press("right", "enter")
        await see(pilot, "Withdrawn on")
        assert not screen.bench.case.visits and not screen.bench.case.open_version.draft_visit


@sync
async def test_a_setting_after_a_fitting_starts_a_version_that_lists_it(saved, design):
    async with running(saved(sa.Case(design).record_visit(sa.FittingVisit(comfort=8)))) as pilot:
        await reach(pilot, "Workspace")
        await pilot.press("5")
        await choose(pilot, "printer_mm")
        assert (await change(pilot, "enter", "Change", printer_mm="350x350x450")).bench.case.number == 1
        await choose(pilot, "wall_mm")
        screen = await change(pilot, "enter", "Change", wall_mm="8 mm")
        await told(pilot, "This is version 2")
        await pilot.press("6")
        await see(pilot, "usual to 8 mm")
        assert [dict(each.fabrication).get("wall_mm") for each in screen.bench.case.versions] == [None, 8]


@sync
async def test_a_form_acts_only_on_the_version_that_it_was_opened_for(saved, design):
    async with running(saved(sa.Case(design).branch())) as pilot:
        for key, heading in (("enter", "Change"), ("t", "Style"), ("n", "Note for the report")):
            bench = (await reach(pilot, "Workspace")).bench
            bench.open_version(2)
            await pilot.press(key)
            await reach(pilot, heading)
            bench.open_version(1)  # as the 3D workspace can
            before = bench.case
            await pilot.press("right", "5", "enter")
            await see(pilot, "This was for version 2")
            assert bench.case is before
            await pilot.press("escape")
