"""Each tab, used as a prosthetist would."""

import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh

import socketassist as sa
from socketassist.mechanics import estimate
from socketassist.tui.viewing import screen as viewing
from tests.support.driving import (
    choose,
    click_on,
    fill,
    lines,
    pick,
    reach,
    running,
    see,
    shown,
    submit,
    sync,
    told,
    until,
)


def line_with(pilot, words):
    return next(line for line in lines(pilot) if words in line)


@sync
async def test_depths_are_the_socket_s_own_and_trimline_points_move(design, saved):
    edited = design.set({"popliteal": 6, "volume": -3})
    assert (bar := edited.zones["patellar_tendon"]) > edited.target_mm("patellar_tendon") + 0.2
    async with running(saved(edited)) as pilot:
        screen = await reach(pilot, "Workspace")
        assert f"{bar:.1f} mm" in line_with(pilot, "Patellar bar")
        point = next(control.key for control in design.controls if control.group == "trimline_points")
        await choose(pilot, point)
        await pilot.press("left", "shift+down", "shift+down", "h")
        drop = (design.handles[point] - screen.design.handles[point]) @ design.limb.frame.proximal
        assert drop == pytest.approx(10, abs=3)
        await pilot.press("x")
        assert screen.design.edits == edited.edits


@sync
async def test_a_girth_is_typed_and_a_tape_is_typed_or_read(design, saved):
    row = design.girths[2]
    Path("tape.csv").write_text(f"measure,below_mm,mm\ngirth,{row.below_mm},{row.limb_mm + 40:.0f}\n")
    async with running(saved()) as pilot:
        screen = await reach(pilot, "Workspace")
        for keys in ("1 enter", "3 enter"):  # a figure that is left as it is shown is no edit
            await submit(pilot, keys, "Change")
            await reach(pilot, "Workspace")
            assert not screen.design.edits
        await submit(pilot, "3 down down enter", "Change", value=row.socket_mm + 8)
        await reach(pilot, "Workspace")
        assert screen.design.girths[2].socket_mm == pytest.approx(row.socket_mm + 8, abs=2)
        await submit(pilot, "a", "Tape", girth2=31)
        await see(pilot, "isn't a plausible girth")
        fill(pilot, girth2=(taped := round(row.limb_mm) + 3))
        await pilot.press("enter")
        await see(pilot, f" {taped}  ◂")
        assert "alert" not in lines(pilot)[0]
        await pilot.press("a")
        await click_on(pilot, "From a file")
        await pick(pilot, "", "tape.csv")
        await see(pilot, "1 alert")
        assert screen.bench.case.open_alerts()[0].code == "tape_disagrees"
        await reach(pilot, "Workspace")
        await pilot.press("a")
        await click_on(pilot, " Remove ")
        await reach(pilot, "Workspace")
        assert screen.design.limb.tape is None and "alert" not in lines(pilot)[0]


@sync
async def test_pressure_follows_edits_and_is_never_stale(saved, monkeypatch):
    real, may_finish = estimate.estimate_load, threading.Event()
    may_finish.set()
    monkeypatch.setattr(estimate, "estimate_load", lambda *given: may_finish.wait(120) and real(*given))
    async with running(saved()) as pilot:
        screen = await reach(pilot, "Workspace")
        await submit(pilot, "4 i", "Patient", weight_kg=80)
        await see(pilot, "80 kg", "Sinks", "Estimated pressure", "compared with measured")
        before = screen.tab.load.zones["popliteal"].mean_kpa
        may_finish.clear()
        await pilot.press(*["right"] * 4)
        assert screen.design.target_mm("popliteal") == 5
        assert "Sinks" not in shown(pilot) and "being refined" in shown(pilot)
        assert screen.tab.preview.zones["popliteal"].mean_kpa > before
        may_finish.set()
        await see(pilot, "Sinks")
        load, edited = screen.tab.load, screen.design
        assert load.review is edited.review and load.zones["popliteal"].mean_kpa > before
        await pilot.press("B")
        listed = await reach(pilot, "RevisionScreen")
        assert screen.design is edited and "[ ] Popliteal" in shown(pilot)  # it was set by hand
        await pilot.press("d")
        await reach(pilot, "Workspace")
        assert screen.design.edits.depths.keys() == {"popliteal", *listed.taken} != {"popliteal"}
        assert (screen.design.target_mm("popliteal"), screen.bench.case.number) == (5, 1)
        await pilot.press("u", "space")
        assert screen.design is edited
        await see(pilot, sa.load_cases(edited.limb)["heel_strike"].label, "Sinks")


@sync
async def test_a_level_without_bones_says_so(limb, saved):
    async with running(saved()) as pilot:
        screen = await reach(pilot, "Workspace")
        screen.bench.edit(lambda design: sa.propose_socket(replace(limb, local_bones={}), "tsb"))
        await pilot.press("4")
        await see(pilot, "has no bones")


@sync
async def test_a_plugin_s_settings_and_parts_appear(arm, saved, shells):
    async with running(saved(sa.propose_socket(arm))) as pilot:
        screen = await reach(pilot, "Workspace")
        await pilot.press("5")
        await choose(pilot, "forearm_mm")
        await submit(pilot, "enter", "Change", forearm_mm="long")
        await see(pilot, "a number")
        fill(pilot, forearm_mm="260")
        await pilot.press("enter")
        await reach(pilot, "Workspace")
        await choose(pilot, "construction")
        await pilot.press("right")
        await until(pilot, lambda: "part forearm" in screen.tab.table.keys)
        assert screen.views.solid.paint((60, 80))[0][..., 3].mean() > 0.1
        await choose(pilot, "control")
        assert "electrode_mm" not in screen.tab.table.keys
        await pilot.press("left")
        assert "electrode_mm" in screen.tab.table.keys
        await pilot.press("x")
        assert dict(screen.bench.case.fabrication) == {"forearm_mm": 260, "construction": "two_piece"}


@sync
async def test_an_alert_holds_back_the_shell_until_it_is_acknowledged(design, saved):
    async with running(saved(design.adjust(fibular_head=4))) as pilot:
        folder = (await reach(pilot, "Workspace")).bench.results_folder
        await pilot.press("e")
        await reach(pilot, "Export")
        await pilot.press("enter")
        await reach(pilot, "Held back by an alert")
        assert "shell.stl" in shown(pilot)
        await see(pilot, "relief", "negative", "away.")  # its advice, however the lines break
        assert (folder / "report.pdf").exists() and not (folder / "shell.stl").exists()
        await submit(pilot, "right enter", "Acknowledge this flag", note="Palpated")
        await reach(pilot, "Exported")
        assert (folder / "shell.stl").exists()
        assert list(sa.load_case("saved.socketcase").acknowledged.values()) == ["Palpated"]
        await pilot.press("enter")
        screen = await reach(pilot, "Workspace")
        assert screen.bench.case.code in lines(pilot)[0] and "alert" not in lines(pilot)[0]
        await pilot.press("2", "x")
        await see(pilot, "1 alert", "Saved")
        assert not (folder / "shell.stl").exists()


@sync
async def test_a_mould_is_offered_as_it_is(design):
    trimesh.Trimesh(design.socket.vertices, design.socket.faces).export("mould.stl")
    async with running(Path("mould.stl")) as pilot:
        await submit(pilot, "", "New patient")
        await reach(pilot, "Limb")
        await pilot.press("t", "tab", "r", "enter")
        await reach(pilot, "Copy this socket?")
        await pilot.press("enter")
        screen = await reach(pilot, "Workspace")
        await until(pilot, lambda: screen.design.as_is)
        assert screen.design.review.sizing["volume"] == pytest.approx(0, abs=0.1)


@sync
async def test_conflicts_a_finding_at_the_mark_and_the_difference(design, saved, monkeypatch):
    opened = []
    monkeypatch.setattr(viewing, "open_in_viewer", lambda path: opened.append(path) or True)
    async with running(saved(), (160, 50)) as pilot:
        screen = await reach(pilot, "Workspace")
        await pilot.press("6", "P")
        await until(pilot, lambda: opened)
        assert opened[0].read_bytes()[:4] == b"%PDF"
        await reach(pilot, "Workspace")
        await pilot.press("a")
        visit = await reach(pilot, "VisitScreen")
        for words in ("Loose", "The whole socket", "Tight", "The whole socket", "Redness"):
            await click_on(pilot, f" {words}")
        await pilot.press("d")
        await told(pilot, "Redness has no place")
        assert pilot.app.screen is visit
        await pilot.click("#map", (5, 12))
        await submit(pilot, "enter d", "Fitting", comfort=3)
        assert abs(visit.findings[-1].angle_deg) > 120  # the map's edge is the back
        revision = await reach(pilot, "RevisionScreen")
        assert "Conflict:" in shown(pilot) and "volume_less" not in revision.taken
        revision.table.choose("volume_less")
        await pilot.press("space", "d")
        await reach(pilot, "Workspace")
        assert screen.design.edits.volume_percent < 0 and screen.bench.case.number == 2
        await pilot.press("up", "up")
        await see(pilot, "Against version 1", "Volume setting: 0.0 to -", "Girths")
        assert np.median(screen.views.drawing.paint.values[design.review.inside]) > 0


@sync
async def test_the_terminal_and_the_3d_workspace_follow_each_other(saved, monkeypatch):
    monkeypatch.setattr("socketassist.studio.server.open_in_viewer", lambda path: False)
    async with running(saved()) as pilot:
        screen = await reach(pilot, "Workspace")
        await pilot.press("w")
        await see(pilot, "http://127.0.0.1:")
        await pilot.press("enter")
        await reach(pilot, "Workspace")
        session = screen.studio.session
        seen = session.revision
        await pilot.press("right")
        assert session.revision > seen
        threading.Thread(target=screen.bench.edit, args=[lambda design: design.adjust(popliteal=1.5)]).start()
        await until(pilot, lambda: "1.5 mm" in line_with(pilot, "1 Popliteal"))
    assert session.wait(session.revision, 0) is None  # it has stopped with the case
