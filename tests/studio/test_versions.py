"""Which version opens, what a reload keeps of a revision, and what is asked before one is accepted."""

import json
import re

import socketassist as sa

BLISTER = sa.FittingVisit(comfort=3, findings=[sa.Finding.parse("blister=distal_tibia")])


def test_open_gives_the_card_s_version_and_keeps_another_s_typed_fitting(studio, opened, open_tab):
    bench = opened()
    for _ in range(3):
        bench.apply(lambda case: case.record_visit(sa.FittingVisit(comfort=5)).branch())
    bench.open_version(2)
    tab = open_tab(studio.address)
    tab.press("5")
    tab.click("Record another fitting")
    tab.type("Note", "Walked to the door")
    tab.click("Back to the patient")
    assert tab.page.locator(".limb > header small").inner_text() == "version 4"
    tab.click("Open")
    assert studio.session.bench.case.number == 4
    tab.press("5")
    tab.see("A fitting of version 2 has been typed, but not recorded.")
    tab.click("Go on with it")
    assert tab.page.get_by_role("textbox", name="Note").input_value() == "Walked to the door"


def test_a_reload_keeps_the_ticks_and_the_browser_learns_nothing_from_them(bench, shared, open_tab):
    bench.apply(lambda case: case.record_visit(BLISTER))
    tab = open_tab(shared.address)
    tab.press("5")
    box = tab.page.locator(".change input").first
    box.uncheck()
    tab.settle()
    tab.page.reload()
    tab.settle()
    assert not box.is_checked()
    (stored,) = tab.page.evaluate("Object.values(sessionStorage)")
    ticks = json.loads(stored)["ticks"]
    assert ticks and all(re.fullmatch("[0-9a-f]{16}", name) for name in ticks) and "tibia" not in stored


def test_the_history_asks_before_it_accepts_an_untried_version(bench, shared, open_tab):
    bench.apply(lambda case: case.record_visit(BLISTER).branch())
    tab = open_tab(shared.address)
    tab.press("5")
    tab.click("This one fits", within=".version.chosen")
    question = tab.page.locator("dialog").inner_text()
    assert "The skin is broken" in question and "No fitting of version 2 is recorded" in question
    tab.press("Enter")
    assert not bench.case.accepted
    tab.click("This one fits", within=".version.chosen")
    tab.click("Accept it anyway")
    assert bench.case.accepted
