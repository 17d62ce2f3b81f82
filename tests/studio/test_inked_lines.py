"""The inked trimline and areas, taken with one click and taken back with one undo."""

import numpy as np
from scipy.spatial import cKDTree

LINES = """async () => {
    const { model } = await import('./view3d/camera.js');
    return model.children.filter((each) => each.isLine2 && each.visible)
        .map((line) => [...line.geometry.attributes.instanceStart.data.array]);
}"""
FACING = """async (point) => (await import('./view3d/camera.js'))
    .facing((await import('./view3d/layers.js')).normalAt(point))"""


def test_one_click_takes_the_ink(inked_limb, opened, studio, open_tab):
    bench = opened(inked_limb[1])
    tab = open_tab(studio.address)
    tab.press("2")
    tab.click("Use the inked trimline and areas")
    assert bench.design.edits.drawn_trimline
    assert "ink_area_1" in bench.design.edits.outlines
    bench.undo()
    assert not bench.design.edits.drawn_trimline
    assert not bench.design.edits.outlines


def test_a_chosen_outline_is_shown_on_the_mould_and_turned_to(design, opened, studio, open_tab):
    frame, turns = design.limb.frame, np.linspace(0, 2 * np.pi, 24, endpoint=False)
    vertices = design.socket.vertices
    back = design.handles["popliteal"] - 40 * frame.proximal
    circle = back + 15 * (np.outer(np.cos(turns), frame.proximal) + np.outer(np.sin(turns), frame.axes[0]))
    drawn = vertices[cKDTree(vertices).query(circle)[1]]
    bench = opened(design.add_outline("Scar", drawn, -4))
    tab = open_tab(studio.address)
    tab.press("2")
    assert len(tab.page.evaluate(LINES)) == 1  # the trimline
    assert tab.page.evaluate(FACING, drawn.mean(0).tolist()) < 0
    tab.click("Scar")
    line = np.reshape(tab.page.evaluate(LINES)[1], (-1, 3))
    assert cKDTree(line).query(drawn)[0].max() < 4
    assert cKDTree(bench.design.socket.vertices).query(line)[0].max() < 2
    assert tab.page.evaluate(FACING, drawn.mean(0).tolist()) > 0.55
    tab.click("Patellar bar")
    assert len(tab.page.evaluate(LINES)) == 1
