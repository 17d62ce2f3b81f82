"""The landmarks screen, on a scan that has colour and is in metres."""

import numpy as np

import socketassist as sa
from tests.support import painted
from tests.support.driving import lines, reach, running, sync


@sync
async def test_a_dot_is_named_and_a_pen_line_is_seen_and_clicked(known, saved):
    canvas = painted.Canvas(known, next(iter(painted.SKINS)), np.random.default_rng(0))
    tendon = known.landmarks["patellar_tendon"]
    canvas.paint(canvas.on_skin(known.landmarks["fibular_head"]), 12, (20, 160, 40))
    canvas.paint(canvas.stroke(canvas.on_skin(tendon), 30), 3, (10, 20, 160))
    scan = canvas.scan()
    limb = sa.fit_limb(
        sa.Scan(scan.vertices / 1000, scan.faces, colours=scan.colours), "transtibial", "right"
    )
    async with running(saved(sa.propose_socket(limb)), (120, 40)) as pilot:
        bench = (await reach(pilot, "Workspace")).bench
        await pilot.press("l")
        surface = (await reach(pilot, "Marking")).surface
        assert "dot" in next(line for line in lines(pilot) if "C fibular head" in line)
        image = surface.paint((2 * surface.size.width, 4 * surface.size.height))[0]
        row, column = np.argwhere(image[..., 2] > image[..., 0] + 0.1).mean(0)
        await pilot.click("#surface", (int(column / 2) + 1, int(row / 4) + 1))
        await pilot.press("f")
        await reach(pilot, "Workspace")
    mark = bench.design.limb.landmarks["patellar_tendon"]
    assert mark.source == "marked"
    assert np.linalg.norm(mark.position - canvas.on_skin(tendon)) < 5


@sync
async def test_each_landmark_of_a_thigh_is_in_view_when_it_is_chosen(data, saved):
    limb = sa.fit_limb(sa.load_scan(data / "thighs/standing-270/skin.ply"), "transfemoral", "right")
    async with running(saved(sa.propose_socket(limb)), (120, 40)) as pilot:
        await reach(pilot, "Workspace")
        await pilot.press("l")
        surface = (await reach(pilot, "Marking")).surface
        for _ in limb.landmarks:
            assert any(label.endswith(surface.chosen) for label in surface.paint((160, 140))[1])
            await pilot.press("n")
