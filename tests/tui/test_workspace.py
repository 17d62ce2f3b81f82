import threading
from dataclasses import replace
from pathlib import Path

import pypdfium2
import pytest

import socketassist as sa
from socketassist.design.library_advice import LibraryAdvice
from socketassist.tui.viewing import screen as viewing
from tests.support.driving import choose, fill, pick, reach, running, see, shown, submit, sync, until

CASE = Path("saved.socketcase")


@pytest.fixture(autouse=True)
def usual_case(saved, plain_terminal):
    saved()


@sync
async def test_every_kind_of_edit():
    async with running(CASE) as pilot:
        screen = await reach(pilot, "Workspace")
        await submit(pilot, "enter", "Change", value="99")
        await see(pilot, "can't be 99")
        fill(pilot, value="4,5 mm")
        await pilot.press("ctrl+s")
        await reach(pilot, "Workspace")
        await submit(pilot, "m", "Move or resize", up_mm=-6, width=1.5)
        await reach(pilot, "Workspace")
        await submit(pilot, "a", "Carve or relief", name="scar [/", depth_mm=-3)
        await reach(pilot, "Workspace")
        await see(pilot, "scar [/")
        await choose(pilot, "volume")
        await pilot.press(*["right", "down"] * 6)
        expected = {
            "volume_percent": 0.5,
            "sock_ply": 1,
            "all_round_mm": 0.1,
            "lengthen_mm": 1,
            "smooth_mm": 1,
            "depths": {"popliteal": 4.5},
        }
        assert screen.design.edits.model_dump(include=set(expected)) == expected
        assert (screen.design.edits.moves["popliteal"].width, screen.design.edits.brim[0].up_mm) == (1.5, 2)
        await pilot.press("c")
        assert "FIRST PROPOSAL" in shown(pilot)
        assert screen.views.drawing.subject.zones["popliteal"] == pytest.approx(3, abs=0.1)
        await pilot.press("t")
        await reach(pilot, "Style")
        await pilot.press("o", "tab")
        fill(pilot, **{"template-typed": "ptb=0.7,tsb=0.3"})
        await pilot.press("tab", "tab", "s", "s", "enter")
        await reach(pilot, "Workspace")
        assert (screen.design.template.name, screen.design.suspension) == ("ptb=0.7,tsb=0.3", "suction")
        assert "scar [/" in screen.design.edits.patches


@sync
async def test_a_flag_jumps_to_its_place_and_its_note_reaches_the_report(design, monkeypatch):
    sa.save_case(design.adjust(fibular_head=4), CASE)
    opened = []
    monkeypatch.setattr(viewing, "open_in_viewer", lambda path: opened.append(path) or True)
    async with running(CASE) as pilot:
        screen = await reach(pilot, "Workspace")
        await pilot.press("2")
        await until(pilot, lambda: screen.views.mark is not None)
        assert 80 < screen.views.solid.angle_deg < 140
        await submit(pilot, "enter", "Acknowledge this flag", note="Palpated <b>& padded")
        await reach(pilot, "Workspace")
        await pilot.press("1")
        assert screen.tab.table.key == "fibular_head"
        await pilot.press("p")
        await until(pilot, lambda: opened)
        await reach(pilot, "Workspace")
        await pilot.press("g")
        await until(pilot, lambda: len(opened) == 2)
    assert "Palpated <b>& padded" in pypdfium2.PdfDocument(opened[0])[0].get_textpage().get_text_range()
    assert opened[1].read_bytes()[:4] == b"glTF"


@sync
async def test_a_name_is_shown_as_typed(limb):
    name = "<a> [red]b[/red] [/ Łu Оле 王"
    case = sa.Case(sa.propose_socket(replace(limb, patient=sa.Patient(name))), note="word " * 1000)
    sa.save_case(case, path := Path("named.socketcase"))
    async with running(path) as pilot:
        await reach(pilot, "Workspace")
        assert name in shown(pilot)
        await pilot.press("n")
        await reach(pilot, "Note for the report")
        await pilot.press("ctrl+j", *"[/王", "enter")
        assert (await reach(pilot, "Workspace")).bench.case.note.endswith("word \n[/王")


@sync
async def test_the_result_of_a_cancelled_fit_never_shows(scan_file, monkeypatch, limb):
    started, release, ended = threading.Event(), threading.Event(), threading.Event()

    def slow_fit(*arguments, **named):
        started.set()
        release.wait(60)
        ended.set()
        return replace(limb, patient=sa.Patient("First"))

    monkeypatch.setattr("socketassist.workbench.intake.fit_limb", slow_fit)
    async with running() as pilot:
        await pick(pilot, "ctrl+r", scan_file)
        await reach(pilot, "Review an existing socket")
        await pilot.press("t", "tab", "r", "enter")
        await until(pilot, started.is_set)
        await pilot.press("escape")
        await reach(pilot, "Review an existing socket")
        await pilot.press("escape")
        await reach(pilot, "Start")
        await pick(pilot, "ctrl+o", CASE.resolve())
        second = await reach(pilot, "PatientPage")
        release.set()
        await until(pilot, ended.is_set)
        await pilot.pause(0.2)
        assert pilot.app.screen is second
        assert "First" not in shown(pilot)


@sync
async def test_help_the_palette_and_the_themes():
    async with running(CASE) as pilot:
        screen = await reach(pilot, "Workspace")
        await pilot.press("question_mark")
        await until(pilot, lambda: "From a scan to a socket" in shown(pilot))
        await pilot.press("escape", "ctrl+t", "ctrl+p", *"first prop")
        await until(pilot, lambda: "Compare with the first proposal" in shown(pilot))
        await pilot.press("enter")
        await until(pilot, lambda: screen.showing_first)
        assert not pilot.app.current_theme.dark
        await pilot.press("ctrl+p", *"branch a")
        await see(pilot, "Key: 6, then B")
        await pilot.press("enter")
        await see(pilot, "● Version 2")


@sync
async def test_a_library_s_case_shows_among_the_similar_limbs(limb, design):
    (library := sa.Library("clinic.library", create=True)).add(sa.Case(design), patient="A-1", comfort=8)
    async with running(CASE) as pilot:
        screen = await reach(pilot, "Workspace")
        screen.bench.edit(lambda design: sa.propose_socket(limb, library=library))
        await pilot.press("8")
        await until(pilot, lambda: "comfort 8" in shown(pilot) and "Its socket" in shown(pilot))
        assert screen.query_one("PastSocket").paint((40, 40))[0][..., 3].mean() > 0.1


@sync
async def test_a_reopened_learned_design_asks_for_its_library(design):
    precedent = LibraryAdvice(True, "learned", 20, True, 1.0, 2.0, {}, ())
    sa.save_case(replace(design, plan=replace(design.plan, precedent=precedent)), CASE)
    async with running(CASE) as pilot:
        workspace = await reach(pilot, "Workspace")
        for answer, learned in (["enter"], True), (["right", "enter"], False):
            await submit(pilot, "t", "Style", liner_mm=3)
            await reach(pilot, "Go on without the library?")
            await pilot.press(*answer)
            if learned:
                await reach(pilot, "Style")
                await pilot.press("escape")
            await reach(pilot, "Workspace")
            assert (bool(workspace.design.plan.precedent), workspace.design.liner_mm) == (
                learned,
                3 * (not learned),
            )
