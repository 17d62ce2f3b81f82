"""What the page states and suggests, in a real browser."""

import socketassist as sa
from socketassist.case import parts
from socketassist.case.manufacture import manufacture


def suggested(tab):
    return tab.page.locator("#panel footer .primary").all_inner_texts()


def test_the_interface_is_typed_and_only_a_good_fitting_is_suggested(bench, shared, open_tab):
    tab = open_tab(shared.address)
    tab.press("2")
    tab.click("Style")
    tab.type("Socks", 3)
    tab.see("3 ply of socks, with no liner")
    assert tab.page.get_by_role("textbox", name="Liner").input_value() == ""

    def record():
        tab.click("Record the fitting")
        return suggested(tab)

    tab.press("5")
    tab.see("It is meant for 3 ply of socks")
    tab.type("Note", "Walked to the door")
    assert "This one fits" not in record()
    assert "Nothing found" not in tab.page.locator("#panel").inner_text()

    tab.click("Record another fitting")
    tab.click("9", within="#panel")
    tab.type("Time worn", "2 h")
    assert record() == ["This one fits"] and bench.case.visits[-1].worn_minutes == 120

    tab.click("Record another fitting")
    tab.click("A blister")
    tab.click("8", within="#panel")
    tab.press("2", "5")  # to the design, and back
    assert bench.case.open_version.draft_visit["unplaced"] == "blister"
    for name in ("Give the finding's place first", "Redness"):  # either would drop the blister
        assert tab.page.get_by_role("button", name=name).is_disabled()
    tab.page.get_by_label("Place").select_option("distal_tibia")
    tab.see("stop wearing the socket")
    assert "This one fits" not in record()
    assert "stop wearing" in tab.page.get_by_role("alert").filter(has_text="skin").inner_text()


def test_a_lock_without_a_pin_is_settled_under_make(bench, shared, open_tab):
    bench.set_fabrication(fitting="pin_lock")
    tab = open_tab(shared.address)
    tab.press("4")
    tab.see("opens the socket's end for a pin")
    tab.click("Use pin suspension")
    assert bench.design.suspension == "pin"
    assert "for a pin" not in tab.page.locator("#panel").inner_text()


def test_no_shell_is_not_to_be_printed(bench, shared, open_tab, monkeypatch):
    def refuse(*arguments, **named):
        raise sa.OutputError("its wall crosses itself.")

    monkeypatch.setattr(parts, "make_shell", refuse)
    bench.set_fabrication(wall_mm=5.5)  # so that no shell that was built earlier is used
    (alert,) = manufacture(bench.case).open_alerts
    bench.apply(lambda case: case.acknowledge(alert, "It is carved."))
    tab = open_tab(shared.address)
    tab.press("4")
    tab.see("its wall crosses itself")
    tab.click("Export")
    tab.see("There is no shell to print")
    assert "Print the shell" not in tab.page.locator("#panel").inner_text()
