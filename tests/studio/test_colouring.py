"""What the colours show while the design is edited, in a real browser."""

import socketassist as sa

SHOWN = "async () => JSON.stringify((await import('./store.js')).state.load.figures.zones)"


def test_a_chosen_pressure_stays_and_follows_the_slider_and_the_brush(bench, shared, open_tab):
    bench.apply(lambda case: case.correct(patient=sa.Patient(weight_kg=80)))
    tab = open_tab(shared.address)
    colour_by = tab.page.get_by_label("Colour by")
    tab.press("2", "f")
    colour_by.select_option("pressure")
    tab.settle()
    slider, seen = tab.page.locator("#panel input[type=range]").first, [tab.page.evaluate(SHOWN)]
    assert slider.is_visible()
    for name in ("Trimline", "Size", "Load", "Shape"):
        tab.click(name, within=".tabs")
        assert colour_by.input_value() == "pressure"
    slider.focus()
    tab.press("ArrowRight")
    seen.append(tab.page.evaluate(SHOWN))
    tab.click("Carve")
    at = bench.design.limb.landmarks["tibial_tuberosity"].position
    tab.drag(at, at - 20 * bench.design.limb.frame.proximal)
    seen.append(tab.page.evaluate(SHOWN))
    assert bench.design.edits.strokes and colour_by.input_value() == "pressure" and len(set(seen)) == 3


def test_the_load_tab_gives_back_the_colouring_that_was_chosen(shared, open_tab):
    tab = open_tab(shared.address)
    colour_by = tab.page.get_by_label("Colour by")
    tab.press("2")
    colour_by.select_option("tissue")
    for name, colouring in (("Load", "pressure"), ("Shape", "tissue")):
        tab.click(name, within=".tabs")
        assert colour_by.input_value() == colouring
