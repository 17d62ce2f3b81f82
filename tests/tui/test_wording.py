"""The terminal's words and units, and keys that come faster than it draws."""

from textual import events

import socketassist as sa
from tests.support.driving import choose, fill, reach, running, see, shown, sync
from tests.support.wording import program_words


@sync
async def test_a_burst_of_keys_with_tabs_fills_each_box(patients):
    async with running() as pilot:
        await reach(pilot, "Start")
        await pilot.press("ctrl+n")
        await reach(pilot, "New patient")
        for character in "Annabel\t72\t168\t54\r":
            pilot.app.post_message(
                events.Key({"\t": "tab", "\r": "enter"}.get(character, character), character)
            )
        details = (await reach(pilot, "PatientPage")).record.details
        assert details == sa.Patient("Annabel", weight_kg=72, height_cm=168, age_years=54)


@sync
async def test_the_workspace_is_in_words_and_in_inches(saved, home):
    (home / "settings.toml").write_text('lengths = "in"\nweights = "lb"\n')
    async with running(saved(), size=(140, 44)) as pilot:
        screen = await reach(pilot, "Workspace")
        await see(pilot, "PTB")
        await choose(pilot, "patellar_tendon")
        await pilot.press("enter")
        assert (await reach(pilot, "Change")).form.about.count("Patellar bar") == 1
        await pilot.press("escape")
        await reach(pilot, "Workspace")
        labels = [tab.label for tab in screen.tabs]
        for number in range(len(labels)):
            await pilot.press(str(number + 1))
            assert not program_words(shown(pilot))
        await pilot.press(str(labels.index("Girths") + 1))
        for control in screen.bench.design.controls:
            if control.group == "girths":
                screen.tab.table.choose(control.key)
                assert "Asked" not in screen.tab.about() and " mm" not in screen.tab.about()
        await pilot.press("a")
        await reach(pilot, "Tape")
        fill(pilot, girth1="120")
        await pilot.press("enter")
        await see(pilot, "At 1.00 in below, 120.00 in isn't a plausible girth")
        assert pilot.app.focused.id == "girth1"
