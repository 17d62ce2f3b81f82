"""A limb from measures alone, on the page."""

import pypdfium2

import socketassist as sa
from socketassist.studio.documents import DOCUMENTS

GIRTHS = (345, 330, 318, 305, 290, 245)


def assert_asks_before_reloading(tab):
    with tab.page.expect_event("dialog") as asked:
        tab.page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()


def test_typed_measures_outlast_a_reload_and_become_a_design(studio, open_tab):
    studio.session.show(studio.session.patients.add(sa.Patient("Ann Lee")).id)
    tab = open_tab(studio.address)
    tab.click("Start from measures")
    for name in ("Transtibial", "Left"):
        tab.click(name)
    tab.see("Hold the knee bent about")
    (sheet,) = pypdfium2.PdfDocument(DOCUMENTS["tape-sheet.pdf"](studio.session))
    assert all(w in sheet.get_textpage().get_text_range() for w in ("Ann Lee", "Left", "Patellar tendon"))
    tab.type("Length", "15 cm")
    for row, mm in enumerate(GIRTHS):
        tab.page.locator(f"[name=girth{row}]").fill(str(mm + 100 * (row == 2)))
    assert_asks_before_reloading(tab)
    tab.click("Make the limb")
    tab.see("to the girth 50 mm below, 418 mm")
    tab.click("Back to the patient")
    tab.page.reload()
    tab.click("Go on with it")
    tab.page.locator("[name=girth2]").fill("318")
    tab.click("Make the limb")
    tab.see("This limb is from measures alone (skin to about")
    limb = studio.session.bench.design.limb
    assert limb.side == "left" and [r.mm for r in limb.tape.readings] == [150, *GIRTHS]
    tab.click("Change the measures")
    tab.page.locator("[name=girth2]").fill("322")
    assert_asks_before_reloading(tab)
    tab.click("Use these")
    assert round(studio.session.bench.design.girths[2].limb_mm) == 322
    tab.click("Undo")
    assert studio.session.bench.design.limb is limb
    tab.click("Back to the patient")
    tab.see("From measures alone: about")
