"""A limb from measures alone, in the terminal."""

from pathlib import Path

from textual import events

import socketassist as sa
from tests.support.driving import click_on, fill, open_patient, pick, reach, running, see, submit, sync


@sync
async def test_measures_wait_with_their_patient_and_become_a_design(patients):
    patients.add(sa.Patient("Ann Lee"))
    Path("tape.csv").write_text(
        "measure,below_mm,mm\nlength,,130\ngirth,25,250\ngirth,60,240\ngirth,100,212\n"
    )
    async with running() as pilot:
        await open_patient(pilot)
        await submit(pilot, "m", "Limb", level="transradial", side="right")
        await reach(pilot, "Measures")
        await see(pilot, "● Olecranon")
        fill(pilot, length="130", girth1="250")
        await pilot.press("ctrl+s")
        await see(pilot, "only one girth")
        await pilot.press("escape")
        await reach(pilot, "Limb")
        await pilot.press("escape")
        await see(pilot, "This limb is being measured")
        await submit(pilot, "enter", "Limb")
        assert (await reach(pilot, "Measures")).texts["girth1"] == "250"
        await click_on(pilot, "From a file")
        await pick(pilot, "", "tape.csv")
        await see(pilot, "212")
        await pilot.press("ctrl+s")
        workspace = await reach(pilot, "Workspace")
        await see(pilot, "Right transradial from measures")
        assert workspace.bench.design.limb.tape.mm("girth", 60) == 240
        await pilot.press("escape")
        await see(pilot, "From measures alone: about")


@sync
async def test_girths_that_are_typed_in_one_burst_each_reach_their_own_box(patients):
    patients.add(sa.Patient("Ann Lee"))
    async with running() as pilot:
        await open_patient(pilot)
        await submit(pilot, "m", "Limb", level="transradial", side="right")
        screen = await reach(pilot, "Measures")
        screen.query_one("#girth1").focus()
        await pilot.pause()
        for key in (*"250", "down", *"240"):
            pilot.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await see(pilot, "240")
        assert (screen.texts["girth1"], screen.texts["girth2"]) == ("250", "240")
