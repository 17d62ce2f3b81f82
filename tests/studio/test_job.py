"""The whole job in a real browser, checked in the files that it leaves."""

import json
from pathlib import Path

import numpy as np
import pytest
import trimesh

import socketassist as sa
from tests.support import limbs

# Each level's landmark to drag, the view that shows it, and a fabrication setting with its key.
LEVELS = {
    "transtibial": ("fibular_head", "l", "Wall", "wall_mm", 5),
    "transradial": ("lateral_epicondyle", "l", "Forearm length", "forearm_mm", 255),
}


def on_skin(known, near):
    return known.vertices[np.linalg.norm(known.vertices - near, axis=1).argmin()]


@pytest.mark.parametrize("level", LEVELS)
def test_from_a_scan_to_exported_files_and_back(level, known, known_arm, studio, open_tab):
    landmark, view, label, setting, value = LEVELS[level]
    known = (known if level == "transtibial" else known_arm).posed(np.random.default_rng(1))
    known.in_units(1000).mesh.export("limb.ply")
    tab = open_tab(studio.address, paints=level == "transradial")
    tab.open_scan("limb.ply", level, "right")
    bench = studio.session.bench

    tab.press(view)
    found = bench.design.limb.landmarks[landmark].position
    palpated = on_skin(known, found - 8 * known.proximal)
    tab.drag(found, palpated)
    tab.see("Marked by you")
    assert np.linalg.norm(bench.design.limb.landmarks[landmark].position - palpated) < 2

    tab.click("Design the socket")
    unbrushed, start = bench.design, palpated - 45 * known.proximal
    stroke = [on_skin(known, start), on_skin(known, start - 20 * known.proximal)]
    tab.press("c")
    tab.drag(*stroke, steps=3)
    brushed = bench.design
    carved = brushed.review.depth - unbrushed.review.depth
    deepest = brushed.limb.frame.to_world(brushed.limb.chart.points.reshape(-1, 3)[carved.argmax()])
    assert len(brushed.edits.strokes) == 1
    assert carved.max() == pytest.approx(1, abs=0.15)
    assert np.linalg.norm(deepest - np.mean(stroke, 0)) < 15
    tab.press("Control+z")
    assert bench.design is unbrushed
    tab.click("Redo")
    assert bench.design is brushed

    tab.press("4")
    tab.unfold()
    tab.type(label, value)
    tab.click("Export")
    tab.see("Exported. Print the shell")
    folder = bench.results_folder
    tab.see(bench.case.code)
    result = json.loads((folder / "result.json").read_text())
    assert result["landmarks"][landmark]["source"] == "marked"
    assert result["shell"]["settings"][setting] == value
    assert trimesh.load(folder / "shell.stl").is_watertight
    assert trimesh.load(folder / "socket.stl").bounds[0] == pytest.approx(brushed.socket.vertices.min(0))

    tab.click("Back to the patient")
    tab.click("It has been printed")
    tab.click("All the patients")
    tab.page.locator(".waiting section", has_text="To fit").get_by_role("button").click()
    tab.click("Open")
    tab.see("Check the landmarks")
    assert studio.session.bench is not bench
    assert np.abs(studio.session.bench.design.socket.vertices - brushed.socket.vertices).max() < 1e-3


def test_a_dropped_folder_s_scan_is_refused_and_then_marked_by_hand(studio, open_tab):
    z = np.concatenate([-120 - 45 * np.cos(np.linspace(0, np.pi / 2, 15)), np.linspace(-115, 110, 50)])
    radius = np.concatenate([45 * np.sin(np.linspace(0, np.pi / 2, 15)), np.linspace(45, 62, 50)])
    cone = trimesh.creation.revolve(np.column_stack([radius, z]), sections=64)  # it has no front
    Path("export/mesh").mkdir(parents=True)
    limbs.Known("round", cone.vertices, cone.faces, {}).in_units(10).mesh.export("export/mesh/round.stl")
    Path("export/mesh/._round.stl").write_bytes(b"what macOS leaves on a stick")
    tab = open_tab(studio.address)
    tab.drop_file("export")
    for name in ("New patient", "Add", "Transtibial", "Right", "Find the anatomy"):
        tab.click(name)
    tab.see("2 landmarks to place")

    middle, up = tab.pixel([0, 0, -1]), (tab.pixel([0, 0, 0]) - tab.pixel([0, 0, -1])) / 10
    tab.page.mouse.click(*np.add(middle, [25 * abs(up[1]), 0]))
    tab.see("1 landmark to place")
    tab.page.mouse.click(*middle + 22 * -up - [48 * abs(up[1]), 0])
    tab.settle()
    tab.page.reload()
    marks = dict(studio.session.new_scan.marks)
    tab.click("Find the anatomy")
    tab.see("Check the landmarks")
    assert list(marks) == ["patellar_tendon", "fibular_head"]
    for name, mark in marks.items():
        assert studio.session.bench.design.limb.landmarks[name].position == pytest.approx(
            10 * np.array(mark), abs=1
        )


def test_dragging_a_zone_a_slider_and_the_trimline_are_one_step_each(bench, shared, open_tab):
    tab, first = open_tab(shared.address), bench.design
    tab.press("2", "f")
    up = first.limb.frame.proximal
    tab.drag(handle := first.handles["patellar_tendon"], handle - 6 * up)
    assert bench.design.edits.moves["patellar_tendon"].up_mm == pytest.approx(-6, abs=1.5)

    slider = tab.page.get_by_label("Patellar bar slider").bounding_box()
    tab.drag_pixels(*((slider["x"] + share * slider["width"], slider["y"] + 8) for share in (0.5, 0.6, 0.7)))
    shown = tab.page.get_by_role("textbox", name="Patellar bar", exact=True).input_value()
    assert bench.design.target_mm("patellar_tendon") == float(shown) > first.target_mm("patellar_tendon")

    tab.click("Trimline")
    points = {key: at for key, at in first.handles.items() if key.startswith("trimline.")}
    front = max(points, key=lambda key: points[key] @ first.limb.frame.anterior)
    tab.drag(points[front], points[front] + 8 * up)
    assert (bench.design.handles[front] - points[front]) @ up == pytest.approx(8, abs=2)

    tab.see("Saved")
    tab.page.wait_for_timeout(1200)  # the page asks once more when the edits pause
    tab.settle()
    requests = len(tab.requests)
    tab.press("b")
    tab.drag_pixels((150, 600), (200, 560))
    assert len(tab.requests) == requests  # turning the view needs no server
    tab.press(*["Control+z"] * 3)
    assert bench.design is first


def test_a_drawn_outline_becomes_a_relief(bench, shared, open_tab):
    tab, first = open_tab(shared.address), bench.design
    middle = first.handles["lateral_paratibial"]
    tab.press("2", "d")
    corners = tab.pixel(middle) + np.array([(-30, -40), (30, -40), (30, 40), (-30, 40)])
    tab.drag_pixels(*corners, steps=2)
    tab.type("Depth", "2,5")
    tab.click("Relieve inside")
    nearest = np.linalg.norm(first.socket.vertices - middle, axis=1).argmin()
    assert (bench.design.review.depth - first.review.depth).flat[nearest] == pytest.approx(-2.5, abs=0.3)
    tab.click("Remove Outline 1")
    assert not bench.design.edits

    tab.press("Control+z", "Control+z", "d")  # the line comes back, and a stray click leaves it
    line = bench.line
    tab.click_at(first.handles["patellar_tendon"])
    assert bench.line == line != ()
    tab.press("Control+z")
    assert bench.line == () and not bench.can_undo


def test_a_fitting_leads_to_the_next_version_with_only_the_changes_taken(bench, shared, open_tab):
    tab, first = open_tab(shared.address), bench.design
    tab.press("5", "l")
    tab.click("4", within="#panel")
    tab.click("Pain")
    tab.click_at(first.limb.landmarks["fibular_head"].position)
    tab.click("Pistoning")
    tab.page.get_by_role("button", name="Record the fitting").dblclick(delay=150)
    tab.settle()
    assert (bench.case.number, len(bench.case.visits), bench.case.accepted) == (1, 1, False)
    tab.page.get_by_role("checkbox", name="Volume").uncheck()
    tab.settle()
    figures = tab.page.locator("label.change:has(input:checked) .figure").all_inner_texts()
    tab.click("Make version 2")

    shown = " ".join(figures).replace("\N{MINUS SIGN}", "-")
    assert all(f"→ {bench.design.zones[zone]:.1f}" in shown for zone in bench.design.edits.depths)
    assert [finding.kind for finding in bench.case.version(1).visits[0].findings] == ["pain", "pistoning"]
    assert (bench.case.number, bench.case.version(1).comfort) == (2, 4)
    assert bench.design.zones["fibular_head"] < first.zones["fibular_head"] - 0.5
    assert bench.design.edits.volume_percent == 0
    tab.see("Looser")
    tab.press("5")
    tab.click("Open")
    assert bench.design is first


def test_an_alert_holds_back_the_shell_until_it_is_acknowledged(bench, shared, open_tab):
    tab, typed = open_tab(shared.address), "<img src=x onerror=alert(1)> & </b>"
    tab.unfold()
    tab.type("Name", typed)
    tab.press("2")
    tab.type("Patellar bar", "14,5")
    tab.press("4")
    tab.click("Export")
    tab.see("Exported without the files for printers")
    assert (bench.results_folder / "report.pdf").exists() and not (
        bench.results_folder / "shell.stl"
    ).exists()

    tab.click("Read the flags")
    tab.click("Acknowledge")
    tab.type("Your note", typed)
    tab.click("Acknowledge", within="dialog")
    assert tab.page.get_by_text(typed).count() == 2  # as the title and as the note
    tab.click("Make it")
    tab.click("Export")
    tab.see("Exported. Print the shell")
    assert (bench.results_folder / "shell.stl").exists()
    assert list(sa.load_case(bench.file.path).acknowledged.values()) == [typed]

    tab.press("3")
    tab.click("Withdraw")
    tab.press("4")
    tab.see("out of date")
    bench.save()
    assert bench.case.open_alerts() and not (bench.results_folder / "shell.stl").exists()
