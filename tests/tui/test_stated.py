"""What the terminal states and suggests, at 80 by 24."""

import socketassist as sa
from tests.support.driving import click_on, fill, reach, running, see, shown, submit, sync


@sync
async def test_socks_are_stated_and_never_come_back_as_a_liner(saved):
    async with running(saved()) as pilot:
        screen = await reach(pilot, "Workspace")
        await submit(pilot, "t", "Style", socks=3, soft_end="yes")
        await reach(pilot, "Workspace")
        assert (screen.design.interface.ply, screen.design.interface.soft_end) == (3, True)
        await pilot.press("t")
        assert (await reach(pilot, "Style")).texts["liner_mm"] == ""
        await see(pilot, "Recommended:", "3 ply of socks, with no liner")
        await pilot.press(*["down"] * 9)
        await see(pilot, "For a child", "Room to grow")


@sync
async def test_broken_skin_is_plain_and_ends_the_suggestion_to_accept(design, saved):
    async with running(saved(sa.Case(design).record_visit(sa.FittingVisit(comfort=9)))) as pilot:
        await reach(pilot, "Workspace")
        await pilot.press("6")
        await see(pilot, "This one fits")
        await pilot.press("a")
        await reach(pilot, "VisitScreen")
        await pilot.press("down", "down", "enter", "down", "enter")
        await see(pilot, "stop wearing", "1 A blister at")
        await pilot.press("d")
        await reach(pilot, "Fitting")
        await see(pilot, "It is meant for no socks", "Time worn")
        fill(pilot, comfort=9)
        await pilot.press("ctrl+s")
        await reach(pilot, "RevisionScreen")
        await pilot.press("escape")
        await see(pilot, "stop wearing", "Accept it as")
        assert "This one fits" not in shown(pilot)


@sync
async def test_a_lock_without_a_pin_is_said_under_make(saved):
    async with running(saved()) as pilot:
        (await reach(pilot, "Workspace")).bench.set_fabrication(fitting="pin_lock")
        await pilot.press("5")
        await see(pilot, "Alert: The adapter opens")
        await pilot.press("2", "enter")
        await reach(pilot, "Acknowledge this flag")
        await click_on(pilot, "Use pin suspension")
        assert (await reach(pilot, "Workspace")).design.suspension == "pin"


@sync
async def test_a_revision_s_figures_follow_the_ticks(design, saved):
    visit = sa.FittingVisit(findings=["pain=distal_tibia", "loose"], sock_ply=3)
    async with running(saved(sa.Case(design).record_visit(visit))) as pilot:
        screen = await reach(pilot, "Workspace")
        await pilot.press("6", "m")
        await reach(pilot, "RevisionScreen")
        await pilot.press("down", "space")
        await see(pilot, "[x] Volume")
        rows = shown(pilot)
        await pilot.press("d")
        await reach(pilot, "Workspace")
        for figure in (screen.design.review.sizing["volume"], screen.design.zones["patellar_tendon"]):
            assert f"to {figure:.1f} " in rows
