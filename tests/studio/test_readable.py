"""On the smallest screen, names are whole and in view, and the page says what it has done."""

import socketassist as sa
from socketassist.case.outdated_files import OutdatedFiles
from socketassist.core.edits import Patch
from socketassist.patients.records import Event
from socketassist.studio.patient_pages import _history_line
from tests.support import thighs

CUT = """(names) => names.filter((name) => name.scrollWidth > name.clientWidth
    || name.scrollHeight > name.clientHeight + 1).map((name) => name.textContent)"""
LONG_NAME = "Medial patch, 100 mm below the ischium, 20 mm towards the back"


def test_a_thigh_s_labels_are_clear_of_the_hint_and_its_zones_names_are_whole(studio, opened, open_tab):
    thigh = thighs.cropped(thighs.alone(thighs.body(0, **thighs.USUAL)))
    design = sa.propose_socket(thigh.fit(("ischium", "greater_trochanter")), "subischial")
    patch = Patch(depth_mm=-2, angle_deg=-105, up_mm=-100)
    opened(design.with_edits(design.edits.but(patches={LONG_NAME: patch})))
    tab = open_tab(studio.address)
    hint = tab.page.locator(".instruction").bounding_box()
    label = tab.page.locator("[data-id=greater_trochanter] .tag").bounding_box()
    assert label["y"] > hint["y"] + hint["height"] + 20
    tab.press("2")
    tab.see(LONG_NAME)
    assert tab.page.locator(".control[data-key=ramus] .measured").inner_text() == "above the brim"
    for name in ("Shape", "Size", "Trimline"):
        tab.click(name, within=".tabs")
        assert tab.page.locator(".control .name").evaluate_all(CUT) == []


def test_the_page_says_that_files_are_out_of_date_until_that_is_dismissed(bench, shared, open_tab):
    bench.export()
    tab = open_tab(shared.address)
    tab.press("2")
    tab.type("Patellar bar", 7)
    tab.page.get_by_text("Why?").click()
    tab.see("The files of version 1 are out of date, because version 2 has been started.")
    tab.click("Dismiss", within=".notice.outdated")
    tab.type("Patellar bar", 7.5)
    bench.save()
    tab.settle()
    assert tab.page.locator(".notice.outdated").count() == 0


def test_the_notice_of_outdated_files_is_one_line_beside_the_limb_and_goes_with_its_step(
    bench, shared, open_tab
):
    bench.export()
    tab = open_tab(shared.address)
    tab.press("2")
    tab.type("Patellar bar", 7)
    tab.see("Version 1's files are out of date.")
    notice = tab.page.locator(".notice.outdated").bounding_box()
    limb_left = min(tab.pixel(point)[0] for point in bench.design.socket.vertices[::997])
    assert notice["height"] < 45 and notice["x"] + notice["width"] < limb_left
    tab.press("3")
    assert tab.page.locator(".notice.outdated").count() == 0


def test_a_notice_that_a_fabricator_must_be_told_is_whole_and_stays(bench, shared, open_tab):
    files = OutdatedFiles(bench.results_folder, 1, ["order.zip"], "a fitting has changed", True, True)
    bench.file.outdated = (files,)
    tab = open_tab(shared.address)
    tab.press("2")
    assert tab.page.get_by_text("tell whoever is making it").is_visible()


def test_a_revision_s_reasons_and_a_crowded_card_s_words_are_whole(bench, shared, open_tab):
    bench.apply(lambda case: case.record_visit(sa.FittingVisit(comfort=9)).accept())
    bench.make_definitive(material="petg", weight_kg=70)
    sore = sa.FittingVisit(
        comfort=4, findings=[sa.Finding.parse("pain=distal_end"), sa.Finding.parse("loose")]
    )
    bench.apply(lambda case: case.record_visit(sore).accept())
    tab = open_tab(shared.address)
    tab.press("5")
    reasons = tab.page.locator(".change .reason")
    assert max(each.bounding_box()["height"] for each in reasons.all()) > 30
    assert reasons.evaluate_all(CUT) == []
    card = tab.page.locator(".version.chosen > header")
    assert card.locator(".pill").count() == 3 and card.evaluate_all(CUT) == []
    assert card.locator("strong").bounding_box()["height"] < 25


def test_the_history_heads_an_export_an_order_and_a_check_each_by_what_it_is():
    texts = ("Released, with the code ABCDE.", "Order: Written for a fabricator.", "Finished socket: Off: 3.")
    lines = [_history_line(Event(date=None, kind="made", version=1, text=text)) for text in texts]
    assert [line.heading for line in lines] == ["Exported", "Order", "Finished socket"]
    assert lines[2].text == "Off: 3."
