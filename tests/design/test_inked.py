"""What is drawn on the limb reaches the design in one step, from the library and from the command."""

import numpy as np
import pytest
import trimesh
from scipy.spatial import cKDTree

import socketassist as sa
from socketassist.core.display_units import METRIC
from socketassist.design.inked import follow_ink, taken_from_ink
from socketassist.output.as_made import edit_lines


def test_the_brim_follows_the_ink_and_an_area_waits_for_its_depth(inked_limb):
    hand, design = inked_limb
    followed = follow_ink(design)
    off_mm = [cKDTree(hand.drawn.trimline).query(d.review.trimline_on_limb)[0] for d in (design, followed)]
    assert np.percentile(off_mm[1], 90) < 4 < np.percentile(off_mm[0], 90)
    assert {name: outline.depth_mm for name, outline in followed.edits.outlines.items()} == {"ink_area_1": 0}
    assert "1 inked area was added" in taken_from_ink(design, followed)

    assert not [line for line in edit_lines(followed, METRIC) if "area" in line]
    assert (followed.control("outline.ink_area_1").label, sa.follow_ink) == ("Inked area 1", follow_ink)

    again = follow_ink(followed.set({"outline.ink_area_1": 2}))
    assert again.edits.outlines["ink_area_1"].depth_mm == 2
    assert not follow_ink(design, areas=False).edits.outlines


def test_a_scan_with_no_colour_says_so(design):
    with pytest.raises(sa.InputError, match="no colour"):
        follow_ink(design)


def test_the_command_takes_the_ink_and_an_area_s_depth(inked_limb, run, tmp_path):
    scan = inked_limb[0].scan()
    trimesh.Trimesh(scan.vertices, scan.faces, vertex_colors=scan.colours).export(tmp_path / "inked.ply")
    options = "--level transtibial --side right --out out --follow-ink --set outline.ink_area_1=1.5"
    assert "outline.ink_area_1" in run(f"design inked.ply {options}").err
    edits = sa.load_case(next((tmp_path / "out").glob("*.socketcase"))).design.edits
    assert edits.drawn_trimline
    assert edits.outlines["ink_area_1"].depth_mm == 1.5
