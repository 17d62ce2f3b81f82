"""The terminal UI asks before a doubtful acceptance, and writes nothing beside a scan unasked."""

from pathlib import Path

import socketassist as sa
from socketassist.tui.widgets.picker import Picker
from tests.support.driving import click_on, open_limb, pick, reach, running, see, sync


@sync
async def test_an_untried_version_is_accepted_only_after_a_question(design, kept):
    blister = sa.FittingVisit(findings=[sa.Finding.parse("blister=distal_tibia")])
    kept(case=sa.Case(design).record_visit(blister).branch().version(1))
    async with running() as pilot:
        bench = (await open_limb(pilot)).bench
        assert bench.case.number == 2
        await pilot.press("6", "A")
        await see(pilot, "Accept version 2?", "The skin is broken", "No fitting of version 2")
        await pilot.press("enter")
        await reach(pilot, "Workspace")
        assert not bench.case.accepted
        await pilot.press("A")
        await click_on(pilot, "Accept it anyway")
        await reach(pilot, "Workspace")
        assert bench.case.accepted


@sync
async def test_a_backup_starts_at_home_and_then_where_the_last_was_written(kept, tmp_path, monkeypatch):
    kept()
    scans, own, backups = (tmp_path / name for name in ("scans", "own", "backups"))
    for folder in (scans, own, backups):
        folder.mkdir()
    monkeypatch.setattr(Path, "home", lambda: own)
    monkeypatch.setattr(Picker, "folder", scans)
    monkeypatch.setattr(Picker, "written", None)
    async with running() as pilot:
        for name in ("first.zip", backups / "second.zip", "third.zip"):
            await reach(pilot, "Start")
            await pick(pilot, "ctrl+s", name)
            await reach(pilot, "Backed up")
            await pilot.press("enter")
    written = {path.stem: path.parent for path in tmp_path.glob("*/*.zip")}
    assert written == {"first": own, "second": backups, "third": backups} and Picker.folder == scans
