"""The written files, measured by `tests.support.gauges`, which shares no code with the product."""

import re

import numpy as np
import pypdfium2
import pytest

import socketassist as sa
from tests.support import gauges
from tests.support.random_edits import edited

LIMITS_MM = {"girth": 2, "width": 1, "depth": 0.5, "place": 0.01, "wall": 0.2}


def written(design, path, **settings):
    """Without raised lettering, which a wall gauge would find too."""
    case = sa.Case(design, sa.Fabrication(marks=False, **settings))
    sa.write_design(case, path, accept=[flag.code for flag in case.flags])
    pages = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path / "report.pdf")]
    return gauges.Folder(path, design.limb.level.datum), [" ".join(page.split()) for page in pages]


@pytest.mark.parametrize(
    ("level", "seed", "style"),
    [
        ("limb", 0, {}),
        ("limb", 1, {"suspension": "supracondylar", "template": "tsb"}),
        ("limb", 2, {"suspension": "pin", "liner_mm": 3}),
        ("arm", 0, {}),
        ("arm", 1, {"template": "muenster"}),
    ],
)
def test_a_tape_calipers_and_gauges_find_the_figures_of_random_edits(level, seed, style, request, tmp_path):
    design = edited(sa.propose_socket(request.getfixturevalue(level), **style), seed)
    folder, pages = written(design, tmp_path, **({"medial_wedge": False} if level == "limb" else {}))
    misses = gauges.misses(folder)
    assert {kind: mm for kind, mm in misses.items() if mm > LIMITS_MM[kind]} == {}

    result, report = folder.result, " ".join(pages)
    assert (
        len(result["girths"]) >= 3 and sum(bool(zone["position"]) for zone in result["zones"].values()) >= 4
    )
    for row in result["girths"]:
        figures = (row[f"{who}{part}_mm"] for part in ("", "_ap", "_ml") for who in ("limb", "socket"))
        assert " ".join(f"{mm:.0f}" for mm in (row["below_mm"], *figures)) in report
    for name, zone in design.template.zones.items():
        shown = re.search(rf"\d\. {re.escape(zone.label)}[^\d-]*(-?\d+\.\d) mm", report)
        assert float(shown[1]) == pytest.approx(result["zones"][name]["depth_mm"], abs=0.051)
    wall = [float(mm) for mm in re.search(r"Wall: ([\d.]+)(?: to ([\d.]+))? mm", pages[0]).groups() if mm]
    thickness = gauges.walls(folder, -0.4 * result["limb"]["length_mm"], 20)
    assert (wall[0], wall[-1]) == pytest.approx((thickness.min(), thickness.max()), abs=0.2)


def test_a_girth_and_a_width_that_are_typed_through_the_shelf_are_the_mould_s(design, tmp_path):
    lowered = design.set({"trimline_back": -10})
    row = lowered.girths[0]
    typed = {"girth_0": round(row.socket_mm - 6), "ap_0": round(row.socket_ap_mm - 2)}
    folder, _ = written(lowered.set(typed), tmp_path)
    assert gauges.taped(folder.mould, 0)[:2] == pytest.approx(list(typed.values()), abs=1)


def test_page_one_gives_one_depth_and_the_adapter_that_a_pin_socket_needs(limb, tmp_path):
    design = sa.propose_socket(limb, suspension="pin", liner_mm=3).set(
        {"patellar_tendon": 7.6, "sock_ply": -3}
    )
    folder, pages = written(design, tmp_path, flexion_deg=9)
    made = folder.result["zones"]["patellar_tendon"]["depth_mm"]
    assert made > 8 and f"{made:.1f} mm as made" in pages[0] and "7.6" not in pages[0]
    reach = int(re.search(r"offset adapter that reaches (\d+) mm", pages[0])[1])
    plumb = [folder.result["shell"]["dimensions"][f"plumb_{way}_mm"] for way in ("anterior", "lateral")]
    assert reach > 15 and reach == round(np.hypot(*plumb))


def test_page_one_and_the_result_say_what_was_left_out(design, tmp_path):
    folder, pages = written(design, tmp_path, windows=True, inner_socket=False)
    (said,) = folder.result["not_made"]
    assert "windows are left out" in said and said in pages[0].partition("To act on")[0]


def test_a_real_limb_s_slanted_end_has_even_room(data):
    limb = sa.fit_limb(sa.load_scan(data / "real/marked-left.ply"), "transtibial", "left")
    design = sa.propose_socket(limb, "ptb")
    skin, tip = limb.mesh.vertices, limb.landmarks["distal_end"].position
    mould = gauges.trimesh.Trimesh(design.socket.vertices, design.socket.faces)
    room = gauges.depths_inside(mould, skin[np.linalg.norm(skin - tip, axis=1) < 18][::5])
    assert np.abs(room + design.zones["distal_end"]).max() < 1


def test_a_forearm_that_is_longer_than_was_asked_is_reported_as_built(arm, tmp_path):
    _, pages = written(sa.propose_socket(arm), tmp_path, forearm_mm=100)
    built = re.search(r"Forearm length: (\d+) mm as built, instead of 100 mm", pages[0])
    assert int(built[1]) > arm.measures["length_mm"] and "Forearm length: 100" not in " ".join(pages)


def test_the_girths_say_from_which_level_down_the_socket_is_whole(design, tmp_path):
    lowered = design.set({"trimline_back": -30})
    lowest = (
        design.limb.local("patellar_tendon")[2] - design.limb.frame.to_local(lowered.trimline)[:, 2].min()
    )
    assert f"The trimline reaches down to {lowest:.0f} mm" in " ".join(written(lowered, tmp_path)[1])
