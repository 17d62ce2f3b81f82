"""From a scan to exported files, by keyboard alone and by mouse."""

import json
from pathlib import Path

import numpy as np
import pytest
from textual.events import MouseMove, Paste

from socketassist.case.visits import KINDS
from socketassist.patients.folder import Patients
from tests.support import arms, plant, spoil
from tests.support.driving import (
    click_on,
    lines,
    open_limb,
    pick,
    reach,
    running,
    see,
    shown,
    submit,
    sync,
    type_into,
    until,
)


@pytest.fixture(params=["transtibial", "transradial"])
def level(request, known, known_arm):
    (known if request.param == "transtibial" else known_arm).mesh.export("limb.stl")
    return request.param


def exported():
    """What the one export in the patients' folder holds."""
    (path,) = Patients().folder.glob("*/*/result.json")
    assert path.with_name("shell.stl").exists()
    return json.loads(path.read_text())


async def describe(pilot, *keys):
    """Add a patient for the scan that was given, and go on to its form."""
    await reach(pilot, "New patient")
    await pilot.press("enter")
    await reach(pilot, "Limb")
    await pilot.press(*keys)


@sync
async def test_by_keyboard(level):
    """From a scan through two fittings to a third version."""
    async with running() as pilot:
        await pilot.press(*"A-1", "enter")
        await reach(pilot, "New patient")
        await pilot.press("enter")
        await reach(pilot, "PatientPage")
        await pick(pilot, "enter", "limb.stl")
        await reach(pilot, "Limb")
        await pilot.press("right" if level == "transtibial" else "left", "enter")
        await see(pilot, "The side isn't known")
        await pilot.press("r", "enter")
        screen = await reach(pilot, "Workspace")
        zone, first = next(iter(screen.design.zones.items()))

        await pilot.press("right", "right", "right", "u", "u", "r")
        assert screen.design.zones[zone] == pytest.approx(first + 1, abs=0.1)
        datum, before = screen.design.limb.level.datum, screen.design.limb
        await pilot.press("l")
        await reach(pilot, "Marking")
        await pilot.press("up", "up", "f")
        await reach(pilot, "Workspace")
        mark = screen.design.limb.landmarks[datum]
        assert mark.source == "marked"
        assert 2 < (mark.position - before.landmarks[datum].position) @ before.frame.proximal < 6

        sockets = [screen.design.socket.vertices]
        await pilot.press("6")
        for finding, words, comfort in (
            (["enter", "down", "enter"], "Pain at the", "4"),  # at the first zone
            ([*["down"] * KINDS.index("loose"), "enter", "enter"], "Loose", "6"),
        ):
            await pilot.press("a")
            await reach(pilot, "VisitScreen")
            await pilot.press(*finding, "d")
            await reach(pilot, "Fitting")
            assert words in shown(pilot)
            await pilot.press(comfort, "enter")
            await reach(pilot, "RevisionScreen")
            await pilot.press("d")
            await reach(pilot, "Workspace")
            sockets.append(screen.design.socket.vertices)
        _, loose, third = (version.design for version in screen.bench.case.versions)
        assert loose.zones[zone] < first + 0.5
        assert third.review.sizing["volume"] < loose.review.sizing["volume"] - 1

        await pilot.press("A")
        await click_on(pilot, "Accept it anyway")
        await reach(pilot, "Workspace")
        await pilot.press("e")
        await reach(pilot, "Export")
        await pilot.press("enter")
        await reach(pilot, "Exported")
        assert exported()["zones"][zone]["depth_mm"] == pytest.approx(third.zones[zone], abs=0.1)
        assert (exported()["patient"]["name"], exported()["side"]) == ("A-1", "right")
        assert [version["comfort"] for version in exported()["versions"]] == [4, 6, None]
        await pilot.press("enter")
        await reach(pilot, "Workspace")
        await pilot.press("escape")
        await reach(pilot, "PatientPage")
        await pilot.press("escape")
        await reach(pilot, "Start")
        again = await open_limb(pilot, "a-1")
        await pilot.press("6")
        await see(pilot, "comfort 4", "comfort 6", "accepted")
        for socket in sockets[::-1]:
            await pilot.press("enter")
            assert np.array_equal(again.design.socket.vertices, socket)
            await pilot.press("up", "up")  # past a fitting


@sync
async def test_by_mouse(known, footer):
    known.mesh.export("limb.stl")
    async with running(size=(160, 50)) as pilot:
        for words in ("Open a file", "limb.stl"):
            await click_on(pilot, words)
        await pilot.click("#select")
        await reach(pilot, "New patient")
        await pilot.click("Button")
        await reach(pilot, "Limb")
        for words in ("Transtibial", "Right", "Continue"):
            await click_on(pilot, words)
        screen = await reach(pilot, "Workspace")
        zone, first = next(iter(screen.design.zones.items()))
        for words in ("▸", "▸", "Undo"):
            await click_on(pilot, words)
        assert screen.design.zones[zone] == pytest.approx(first + 0.5, abs=0.1)

        picture = screen.views.solid.render_line(20)
        await pilot.mouse_down("#solid", (10, 10))
        pilot.app.post_message(MouseMove(None, 19, 12, 9, 0, 1, False, False, False))
        await pilot.mouse_up("#solid", (19, 10))
        assert screen.views.solid.angle_deg == 45
        assert screen.views.solid.render_line(20) != picture

        await click_on(pilot, "Landmarks", last=True)
        await reach(pilot, "Marking")
        await click_on(pilot, "+A")
        await pilot.click("#fit")
        await reach(pilot, "Workspace")
        await click_on(pilot, "Export", last=True)
        await reach(pilot, "Export")
        await pilot.click("#export", times=2)
        await reach(pilot, "Exported")
        assert exported()["landmarks"][screen.design.limb.level.datum]["source"] == "marked"
    async with running(size=(160, 50)) as pilot:
        await click_on(pilot, "v1 to print")
        await click_on(pilot, "Open version 1")
        assert np.array_equal(
            (await reach(pilot, "Workspace")).design.socket.vertices, screen.design.socket.vertices
        )


@sync
async def test_a_refused_scan_is_marked_on_its_raw_surface():
    known = arms.crude(0, knobs_mm=0)
    known.mesh.export("tube.stl")
    async with running(Path("tube.stl"), (160, 50)) as pilot:
        await describe(pilot, "left", "tab", "r", "enter")
        marking = await reach(pilot, "Marking")
        assert "needed" in shown(pilot)
        surface = marking.surface
        for name in ("olecranon", "lateral_epicondyle"):
            await click_on(pilot, name.replace("_", " ") + "  ", last=True)
            surface.face(known.landmarks[name])
            column, row, _ = surface.camera((surface.size.width, 2 * surface.size.height)).project(
                known.landmarks[name]
            )
            await pilot.click("#surface", (int(column) + 1, int(row / 2) + 1))
        await pilot.press("f")
        assert max(known.errors((await reach(pilot, "Workspace")).design.limb).values()) < 15


@sync
async def test_reviewing_and_comparing(known):
    for name, leg in (
        ("limb", known),
        ("good", plant.rectified(known)),
        ("bad", plant.rectified(known, {"fibular_head": 5})),
        ("later", plant.shrunk(known, 7)),
    ):
        leg.mesh.export(f"{name}.stl")
    async with running() as pilot:
        await pick(pilot, "ctrl+r", "limb.stl")
        await reach(pilot, "Review an existing socket")
        await pilot.press("t", "tab", "r", "enter")
        await reach(pilot, "Sockets to review")
        await pick(pilot, "space", "bad.stl")
        await pick(pilot, "down space", "good.stl")
        await pilot.press("enter")
        await reach(pilot, "Reviews")
        assert "1. good.stl" in shown(pilot)
        await pilot.press("down")
        assert "alert" in lines(pilot)[0]
        await pick(pilot, "e", "review")
        await until(pilot, Path("review/report.pdf").exists)
        await reach(pilot, "Reviews")
        await pilot.press("escape")
        await reach(pilot, "Start")
        await pick(pilot, "ctrl+k", "limb.stl")
        await pick(pilot, "", "later.stl")
        await reach(pilot, "Earlier scan")
        await pilot.press("t", "tab", "r", "enter")
        await reach(pilot, "Later scan")
        await pilot.press("enter")
        await reach(pilot, "LimbChange")
        assert "Grade: acceptable" in shown(pilot)


@sync
async def test_a_bad_file_is_a_plain_message_and_the_form_keeps_what_was_typed(known):
    spoil.without_wall(known, 90, 130).mesh.export("part.stl")
    async with running(Path("part.stl")) as pilot:
        await describe(pilot, "t", "tab", "r")
        await type_into(pilot, "liner_mm", "2,5")
        await pilot.press("enter")
        await until(pilot, lambda: "missing" in shown(pilot))
        assert "2,5" in shown(pilot)


@sync
async def test_a_scan_with_no_scale_asks_for_the_tape(known, design):
    known.mesh.copy().apply_scale(0.3).export("limb.stl")
    async with running(Path("limb.stl")) as pilot:
        await describe(pilot, "t")
        row = design.girths[2]
        await submit(pilot, "tab r enter", "Tape", below2=row.below_mm, girth2=round(row.limb_mm))
        found = (await reach(pilot, "Workspace")).design.limb
        assert found.scan.mm_per_unit == pytest.approx(1 / 0.3, rel=0.02)


@sync
async def test_with_spaces_and_accents_in_every_name(known, tmp_path, monkeypatch):
    monkeypatch.setenv("SOCKETASSIST_HOME", str(tmp_path / "Zoë Müller" / "Données"))
    (scan := tmp_path / "Scans d'été" / "jambe n°1.stl").parent.mkdir()
    known.mesh.export(scan)
    async with running() as pilot:
        await reach(pilot, "Start")
        pilot.app.post_message(Paste(f'"{scan}"'))  # as Windows Terminal drops a file
        await submit(pilot, "", "New patient", name="Łucja Żółć")
        await reach(pilot, "Limb")
        await pilot.press("t", "tab", "r", "enter")
        await reach(pilot, "Workspace")
        await pilot.press("e")
        await reach(pilot, "Export")
        await pilot.press("enter")
        await reach(pilot, "Exported")
    assert exported()["patient"]["name"] == "Łucja Żółć"
