"""The start screen and a patient's page."""

import errno
import os
import shutil
from datetime import date, timedelta
from pathlib import Path

import pytest
from textual.events import Paste

import socketassist as sa
from socketassist.patients.folder import Patients
from socketassist.patients.taking_in import take_in
from socketassist.workbench.workbench import Workbench
from tests.support import plant
from tests.support.driving import (
    click_on,
    fill,
    lines,
    open_limb,
    open_patient,
    pick,
    reach,
    running,
    see,
    shown,
    submit,
    sync,
    told,
    type_into,
    until,
)

TODAY = date.today()


def line_with(pilot, words):
    return next(line for line in lines(pilot) if words in line)


@sync
async def test_namesakes_are_told_apart_and_their_details_can_be_cleared(patients):
    name = "Zoë [b]O'Neil"
    first = patients.add(sa.Patient(name, age_years=54, weight_kg=70, sex="female"))
    patients.add(sa.Patient("Someone Else"))
    async with running() as pilot:
        await see(pilot, "Someone Else")
        await pilot.press(*"zoe")
        await until(pilot, lambda: "Someone Else" not in shown(pilot))
        assert name in line_with(pilot, first.id) and "54 y" in line_with(pilot, first.id)
        await submit(pilot, "ctrl+n", "New patient", name=name, weight_kg="800")
        await see(pilot, "isn't plausible")
        assert pilot.app.focused.id == "weight_kg"
        fill(pilot, weight_kg="80,5 kg")
        await pilot.press("enter")
        await see(pilot, "That name is here already", f"{first.id}, aged 54")
        await pilot.press("right", "enter")
        second = (await reach(pilot, "PatientPage")).record
        assert second.id != first.id and second.details.weight_kg == 80.5
        await pilot.press("escape")
        await reach(pilot, "Start")
        await open_patient(pilot, first.id.lower())
        await submit(pilot, "i", "Patient", name="", weight_kg="", sex="")
        await reach(pilot, "PatientPage")
        await see(pilot, "(no name)")
    assert patients.patient(first.id).details == sa.Patient(age_years=54)
    assert patients.patient(second.id).details.name == name


@sync
async def test_a_limb_waits_for_its_design_its_print_its_fitting_and_its_review(patients, kept):
    place = kept()
    async with running() as pilot:
        await see(pilot, "To design 1", "v1 to design")
        await open_limb(pilot)
        await pilot.press("e")
        await reach(pilot, "Export")
        await pilot.press("enter")
        await reach(pilot, "Exported")
        await pilot.press("enter")
        code = (await reach(pilot, "Workspace")).bench.case.code
        await pilot.press("escape")
        await see(pilot, f"Shell {code} is waiting to be printed")
        await pilot.press("p")
        await see(pilot, "waiting to be tried on")
        await pilot.press("escape")
        await reach(pilot, "Start")
        await pilot.press("right", "right")
        await see(pilot, "To try on 1", "Nobody is waiting")
        await pilot.press("right")
        await see(pilot, "v1 to try on")
        screen = await open_limb(pilot, "")
        shell = screen.bench.results_folder / "shell.stl"
        await pilot.press("right")
        await told(pilot, "This is version 2")
        await until(pilot, lambda: screen.bench.saved)
        assert not shell.exists() and code not in lines(pilot)[0]
        await pilot.press("6", "up", "A")
        await click_on(pilot, "Accept it anyway")
        await reach(pilot, "Workspace")
        await pilot.press("escape")
        await see(pilot, f"Review on {TODAY + timedelta(90)}", "Version 1 fits")
        await submit(pilot, "d", "Review", review=TODAY - timedelta(1))
        await see(pilot, "has passed")
        fill(pilot, review=TODAY)
        await pilot.press("enter")
        await see(pilot, f"Review due since {TODAY}")
        await pilot.press("escape")
        await see(pilot, "Reviews 1 due")
    assert patients.patient(place.patient).review_date(place.limb) == TODAY


@sync
async def test_two_limbs_are_side_by_side_with_their_plots(kept, design, arm):
    case = sa.Case(design)
    for days, comfort, socks in ((60, 3, 1), (30, 6, 4), (0, 9, 7)):
        case = case.record_visit(
            sa.FittingVisit(comfort=comfort, sock_ply=socks, date=TODAY - timedelta(days))
        )
    kept(case=sa.Case(sa.propose_socket(arm)), patient=kept(case=case).patient)
    async with running() as pilot:
        await open_patient(pilot)
        assert "transradial" in line_with(pilot, "transtibial")
        top = lines(pilot).index(line_with(pilot, "│Comfort"))
        leg = [line[10:39] for line in lines(pilot)[top : top + 10]]
        for rows, values in ((leg[:3], "369"), (leg[3:6], "147")):
            places = [next((row.index(v), -n) for n, row in enumerate(rows) if v in row) for v in values]
            (x0, y0), (x1, y1), (x2, y2) = places
            assert y0 < y1 < y2 and x1 - x0 == pytest.approx(x2 - x1, abs=2)
        assert f"{design.limb.measures['volume_ml']:.0f}" in "".join(leg[6:9])
        assert leg[9].split() == [str(TODAY - timedelta(60)), str(TODAY)]
        await pilot.press("right", "enter")
        assert (await reach(pilot, "Workspace")).design.limb.level.name == "transradial"


@sync
async def test_two_scans_of_one_name_wait_with_their_own_patients(patients, kept, scan_file):
    """Nothing is fitted before the program ends, and nothing that was typed is lost."""
    ann = kept().patient
    for name, dropped in (("Bob", scan_file), ("Cyril", scan_file.parent)):
        async with running() as pilot:
            await reach(pilot, "Start")
            pilot.app.post_message(Paste(f"'{dropped}' "))
            if dropped.is_dir():
                await pick(pilot, "", scan_file.name)
            await see(pilot, "Whose is it?", "A new patient", ann)
            await submit(pilot, "enter", "New patient", name=name)
            await reach(pilot, "Limb")
            await pilot.press("t", "tab", "r")
            await type_into(pilot, "liner_mm", str(len(name)))
            await pilot.pause()
    async with running() as pilot:
        await open_patient(pilot, "cyril")  # a shorter name may turn up in a random ID
        await pilot.press("x")
        await click_on(pilot, "Remove it")
        await see(pilot, "▸ Add a scan")
        await pilot.press("escape")
        await reach(pilot, "Start")
        await open_patient(pilot, "bob")
        await submit(pilot, "enter", "Limb")
        design = (await reach(pilot, "Workspace")).design
    assert (design.limb.patient.name, design.limb.side, design.liner_mm) == ("Bob", "right", 3)
    assert len([*patients.folder.glob("*/*.socketcase")]) == 2


@sync
async def test_a_later_scan_can_wait_and_then_continues_the_history(kept, known, design):
    kept(case=sa.Case(design.adjust(popliteal=4)))
    plant.shrunk(known, 7).mesh.export("later.stl")
    async with running() as pilot:
        await open_patient(pilot)
        await pick(pilot, "f", "later.stl")
        await reach(pilot, "Later scan")
        await pilot.press("escape")
        await reach(pilot, "Workspace")
        await pilot.press("escape")
        await see(pilot, "Go on with the later scan")
        await submit(pilot, "enter", "Later scan")
        await reach(pilot, "LimbChange")
        await pilot.press("c")
        first, second = (each.design for each in (await reach(pilot, "Workspace")).bench.case.versions)
        assert second.edits == first.edits != sa.Edits()
        assert second.girths[2].socket_mm < first.girths[2].socket_mm - 5
        await pilot.press("escape")
        await see(
            pilot, "Open version 2", *(f"Scan: {d.limb.measures['volume_ml']:.0f}" for d in (first, second))
        )


@sync
async def test_a_case_that_is_sent_out_and_comes_back_is_one_case(patients, kept):
    ann, bob = kept(), patients.add(sa.Patient("Bob"))
    copy = Path(f"{ann.patient}-right-transtibial.socketcase")
    async with running() as pilot:
        await open_patient(pilot)
        await pilot.press("S")
        await reach(pilot, "Picker")
        await pilot.press("tab", "enter")
        await told(pilot, "A copy is at")
    async with running(copy) as pilot:
        await reach(pilot, "Workspace")
        await pilot.press("6", "A")
        await click_on(pilot, "Accept it anyway")
        await reach(pilot, "Workspace")
        await pilot.press("k")
        await told(pilot, "brought up to date")
        await see(pilot, ann.patient, "Version 1 fits")
        await pilot.press("escape")
        await reach(pilot, "Start")
        await open_patient(pilot, "bob")
        await pick(pilot, "k", copy)
        await see(pilot, "as a limb of Ann Lee")
    assert not patients.patient(bob.id).limbs and len([*patients.folder.glob("*/*.socketcase")]) == 1


@sync
async def test_another_patient_s_case_is_refused(patients, saved, design):
    bob, path = patients.add(sa.Patient("Bob")), saved(sa.Case(design).rename("Alice"))
    async with running() as pilot:
        await open_patient(pilot, "bob")
        await pick(pilot, "k", path)
        await see(pilot, "of 'Alice', and not of 'Bob'")
    assert not patients.patient(bob.id).limbs


@sync
async def test_a_patient_is_removed_after_a_question_and_restored_from_a_backup(patients, kept):
    place, other = kept(), kept()
    before = patients.case_path(place).read_bytes()
    async with running() as pilot:
        await pick(pilot, "ctrl+s", "all.zip")
        await see(pilot, "Backed up", "2 patients")
        await pilot.press("enter")
        await reach(pilot, "Start")
        await open_patient(pilot, place.patient)
        await pilot.press("X")
        await see(pilot, f"Erase Ann Lee ({place.patient}")
        await pilot.press("enter")
        await reach(pilot, "PatientPage")
        await pilot.press("X")
        await click_on(pilot, "Erase them")
        await reach(pilot, "Start")
        assert patients.ids() == {other.patient}
        await pick(pilot, "ctrl+l", "all.zip")
        await see(pilot, "Brought back: 1 patient")
    assert patients.case_path(place).read_bytes() == before


@sync
async def test_a_second_user_is_told_who_has_the_case(patients, kept, monkeypatch):
    monkeypatch.setattr("getpass.getuser", lambda: "jsmith")
    theirs = Workbench.open(patients.case_path(kept()))
    async with running() as pilot:
        screen = await open_limb(pilot)
        await see(pilot, "open for jsmith", "Read only")
        await pilot.press("right")
        await told(pilot, "open for jsmith")
        assert not screen.design.edits and "Saved" not in lines(pilot)[0]
        theirs.edit(lambda design: design.adjust(popliteal=1))
        theirs.close()
        await pilot.press("right")
        await told(pilot, "has their changes now")
        await pilot.press("right")
        await see(pilot, "1.5 mm", "Saved")


@sync
async def test_on_a_full_disk_the_work_stays_in_hand(patients, kept, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = patients.case_path(kept())
    async with running() as pilot:
        screen = await open_limb(pilot)
        with monkeypatch.context() as disk:
            disk.setattr(os, "fsync", full)
            await pilot.press("right")
            await see(pilot, "Not saved, but still here")
            assert "Saved" not in lines(pilot)[0]
            await pilot.press("ctrl+q")
            await click_on(pilot, "Close it")
            await reach(pilot, "Lose the changes?")
            await pilot.press("enter")
            assert await reach(pilot, "Workspace") is screen
        await pilot.press("s")
        await see(pilot, "Saved")
        assert "Not saved" not in shown(pilot)
    assert sa.load_case(path).design.edits.depths == {"popliteal": 3.5}


@sync
async def test_work_outlasts_a_share_that_vanishes(home, design):
    (share := Path("share").resolve()).mkdir()
    (home / "settings.toml").write_text(f"patients = '{share / 'patients'}'")
    take_in(Patients(), sa.Case(design).rename("Ann Lee"))
    async with running() as pilot:
        await open_limb(pilot)
        shutil.move(share, "away")
        await pilot.press("right")
        await see(pilot, "Not saved, but still here")
        await pilot.press("escape")
        await click_on(pilot, "Close it")
        await reach(pilot, "PatientPage")
        await pilot.press("escape")
        await see(pilot, "Connect its drive", "Try again")
        shutil.move("away", share)
        await pilot.press("enter")
        await see(pilot, "Ann Lee")
        assert (await open_limb(pilot)).design.edits.depths == {"popliteal": 3.5}
