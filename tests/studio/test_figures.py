"""The page's figures are the report's, to the last digit."""

from dataclasses import replace

from socketassist.case.manufacture import manufacture
from socketassist.core.display_units import METRIC, DisplayUnits
from socketassist.studio import case_state

FIXED = """async (cases) => {
    const { fixed } = await import('./widgets.js');
    return cases.map(([value, digits]) => fixed(value, digits).replace('\N{MINUS SIGN}', '-'));
}"""
INCHES = """async (lengths) => {
    (await import('./store.js')).state.length_unit = 'in';
    return lengths.map((await import('./lengths.js')).length);
}"""


def test_the_page_rounds_as_the_report_does(shared, open_tab):
    page = open_tab(shared.address).page
    cases = [(n / parts, digits) for n in range(-120, 120) for parts in (8, 20, 200) for digits in (0, 1, 2)]
    assert page.evaluate(FIXED, [list(case) for case in cases]) == [f"{v:z.{d}f}" for v, d in cases]
    eighths = [round(25.4 * n / 8, 6) for n in range(200)]
    assert page.evaluate(INCHES, eighths) == [DisplayUnits("in").number(mm) for mm in eighths]


def test_a_girth_is_rounded_once_and_a_depth_that_was_missed_says_so(bench, shared, open_tab, monkeypatch):
    design = bench.design
    row = replace(design.girths[1], socket_ap_mm=73.46, socket_ml_mm=177.494)
    ap, ml = (f"{measure}_{row.below_mm:g}" for measure in ("ap", "ml"))
    planted = {
        ap: (73.5, 73.46),
        ml: (177.5, 177.494),
        "fibular_head": (-2.2, -2.3),
        "popliteal": (3.0, 3.04),
    }

    def planting(control, units):
        value, measured = planted.get(control.key, (control.value, control.measured))
        return replace(control, value=value, measured=measured)

    monkeypatch.setattr(case_state, "in_units", planting)
    monkeypatch.setattr(type(design), "girths", (row,))
    tab = open_tab(shared.address)
    tab.press("2")
    captions = [tab.page.locator(f"[data-key={key}] .measured").inner_text() for key in list(planted)[2:]]
    assert captions == ["actual \N{MINUS SIGN}2.3", ""]
    tab.click("Size")
    boxes = [box.input_value() for box in tab.page.locator(".girths input").all()]
    assert boxes == [METRIC.number(row.socket_mm), "73", "177"]


def test_what_was_measured_on_the_parts_is_in_the_report_s_words(bench, client):
    client.view = {"step": "make"}
    sent = client.settle()["making"]["manufacture"]["dimensions"]
    assert (
        [each["shown"] for each in sent] == [d.shown for d in manufacture(bench.case).shell.dimensions] != []
    )
