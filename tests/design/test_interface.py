"""Skin, socks and liners, the hydrostatic style, and a child's socket."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

import socketassist as sa
from socketassist.formats.liners import changed_interface, interface_of
from socketassist.forms.intake import style_form
from tests.support.limbs import codes

OURS = """format = 1
label = "Our tapered gel"
kind = "gel"
[thickness]
basis = "derived"
source = "calipers on a cut liner"
points = [{ above_end_mm = 0, mm = 10 }, { above_end_mm = 40, mm = 10 }, { above_end_mm = 140, mm = 4 }]
[reduction]
basis = "assumed"
source = "our habit"
top_percent = 3
end_percent = 3
"""
AS_AN_ADULTS = {"gentle_depths": False, "soft_end": False, "growth_room": False}


def same_socket(first, second):
    return np.allclose(first.review.socket.radii, second.review.socket.radii, atol=1e-6)


def aged(limb, years):
    return replace(limb, patient=sa.Patient(age_years=years))


@pytest.fixture
def ours(tmp_path):
    (path := tmp_path / "ours.toml").write_text(OURS)
    return path


@pytest.fixture(scope="module")
def child(data):
    scan, patient = sa.load_scan(data / "real" / "small-cast.obj"), sa.Patient(age_years=7, weight_kg=22)
    return sa.fit_limb(scan, "transtibial", "left", patient=patient)


def test_an_unstated_interface_is_skin_and_says_so_without_a_warning(limb, design):
    skin = sa.propose_socket(limb, "ptb", interface="skin")
    assert "interface_not_stated" in codes(design, "info") - codes(skin)
    assert same_socket(skin, design) and design.intended_ply == 0


def test_room_for_socks_is_not_called_a_socket_on_skin(design):
    roomy = design.set({"sock_ply": 2})
    said = " ".join([roomy.interface_words, *(flag.message for flag in roomy.flags)])
    assert "room for 2 ply" in said and "on skin" not in said


def test_a_liner_s_taper_lies_on_the_limb(limb, ours):
    layout = sa.propose_socket(limb, interface=ours).review.layout
    skin, end = limb.frame.to_local(limb.mesh.vertices), limb.chart.points[..., 2].min()
    outside = layout.base.points[:, ::19].reshape(-1, 3)
    bare = trimesh.Trimesh(skin, limb.mesh.faces, process=False)
    for above_mm, thickness_mm in ((-9.5, 10), (90, 7), (170, 4)):
        near = outside[np.argsort(np.abs(outside[:, 2] - end - above_mm))[:8]]
        assert np.median(trimesh.proximity.closest_point(bare, near)[1]) == pytest.approx(
            thickness_mm, abs=0.4
        )


def test_a_liner_s_reduction_sizes_the_styles_that_go_by_it(limb, ours):
    for style, volume in (("hydrostatic", 100 * (0.97**2 - 1)), ("tsb", 100 * (0.97**2 - 1)), ("ptb", -1.6)):
        assert sa.propose_socket(limb, style, interface=ours).review.sizing["volume"] == pytest.approx(
            volume, abs=0.6
        )


def test_what_a_template_sets_for_itself_isn_t_replaced(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(
        'extends = "tsb"\n[sizing.volume]\nchange_percent = -2.0\n[zones.fibular_head]\ndepth_mm = 0.0'
    )
    own, blend = (sa.load_template("transtibial", style) for style in (path, "ptb=0.2,tsb=0.8"))
    assert not own.sized_by_liner and not own.zones["fibular_head"].prominent_cover_mm
    assert blend.zones["fibular_head"].prominent_cover_mm == 8


def test_a_liner_in_the_scan_adds_no_room_and_suits_a_pin(limb):
    scanned = sa.propose_socket(limb, interface="silicone_3mm", liner_in_scan=True, suspension="pin")
    assert np.array_equal(scanned.review.layout.base.radii, scanned.review.layout.skin.radii)
    assert not codes(scanned, "alert")
    assert "no_liner" in codes(sa.propose_socket(limb, socks=5, suspension="pin"), "alert")


def test_five_ply_is_an_even_layer_that_is_counted(limb):
    socks = sa.propose_socket(limb, "ptb", socks=5)
    assert same_socket(socks, sa.propose_socket(limb, "ptb", liner_mm=1.5))
    assert (socks.intended_ply, socks.set({"sock_ply": 2}).intended_ply) == (5, 7)


@pytest.mark.parametrize(
    ("liner", "style"),
    [
        ("gel_6mm", "hydrostatic"),
        ("urethane_6mm", "hydrostatic"),
        ("silicone_3mm", "tsb"),
        ("foam_5mm", "ptb"),
    ],
)
def test_each_liner_gets_its_style_with_no_warning(limb, liner, style):
    design = sa.propose_socket(limb, interface=liner)
    assert design.template.name == design.recommendation.template == style
    assert not codes(design, "warning") | codes(design, "alert")


def test_a_hydrostatic_socket_has_no_bar_and_wants_a_liner(limb):
    zones = sa.propose_socket(limb, interface="gel_6mm").zones
    assert zones["patellar_tendon"] < min(2.5, zones["popliteal"] + 0.5)
    assert "style_needs_liner" in codes(sa.propose_socket(limb, "hydrostatic", interface="skin"), "warning")


def test_a_short_limb_keeps_its_bar_in_a_gel_liner(limb):
    short = replace(limb, measures={**limb.measures, "length_mm": 70.0})
    assert limb.level.recommend_for_liner(short, sa.load_liner("gel_6mm")).template == "tsb"


def test_the_interface_is_kept_listed_changed_and_cleared(limb, ours, tmp_path):
    first = sa.Case(sa.propose_socket(limb, liner_mm=3))
    lined = first.branch().correct(interface=ours, socks=1)
    assert same_socket(lined.design, sa.propose_socket(limb, interface=ours, socks=1))
    assert {"Interface: not stated to Our tapered gel.", "Liner: 3 to 0 mm."} <= set(lined.reasons)
    sa.save_case(lined, tmp_path / "a.socketcase")
    ours.unlink()
    opened = sa.load_case(tmp_path / "a.socketcase")
    assert opened.design.interface == lined.design.interface
    form = style_form(opened.design)
    assert opened.correct(**form.read({})) is opened
    cleared = opened.correct(**form.changes({"interface": "", "socks": ""}))
    assert same_socket(cleared.design, sa.propose_socket(limb)) and not cleared.design.interface.stated


CHANGES = {
    "interface": [None, "skin", "socks", "gel_6mm"],
    "liner_mm": [None, 0, 4],
    "liner_in_scan": [None, True, False],
    "socks": [None, 0, 3],
}


@given(st.lists(st.sampled_from([(name, value) for name in CHANGES for value in CHANGES[name]]), max_size=8))
def test_any_one_change_is_taken_and_no_liner_counts_twice(steps):
    interface = interface_of()
    for name, value in steps:
        interface = changed_interface(interface, {name: value})
        assert getattr(interface, name) == getattr(interface_of(**{name: value}), name)
        assert not (interface.liner and interface.liner_mm)


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        ({"interface": "gel6mm"}, "gel_6mm"),
        ({"interface": "gel_6mm", "liner_mm": 3}, "only one"),
        ({"interface": "skin", "liner_in_scan": True}, "Name the liner"),
        ({"socks": 2.5}, "whole number"),
        ({"liner_mm": 14, "socks": 10}, "together"),
    ],
)
def test_a_wrong_interface_is_refused(limb, inputs, words):
    with pytest.raises(sa.InputError, match=words):
        sa.propose_socket(limb, **inputs)


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("format = 1", "format = 2", "at format"),
        ("top_percent = 3", "top_percent = -3", "reduction.top_percent"),
        ("above_end_mm = 140", "above_end_mm = 14", "go up"),
        ("mm = 4 }", "mn = 4 }", "Did you mean 'mm'"),
        ('basis = "derived"\n', "", "thickness.basis"),
    ],
)
def test_a_wrong_liner_file_names_its_fault(ours, right, wrong, words):
    ours.write_text(OURS.replace(right, wrong))
    with pytest.raises(sa.InputError, match=f"ours.toml.*{words}"):
        sa.load_liner(ours)


def test_the_command_states_the_interface(run, design):
    sa.save_case(sa.Case(design), "a.socketcase")
    run("export a.socketcase --liner gel_6mm --socks 1 --out out")
    worn = json.loads(Path("out/result.json").read_text())["interface"]
    assert (worn["kind"], worn["liner"]["name"], worn["sock_ply"]) == ("liner", "gel_6mm", 1)
    assert "6 mm gel liner" in PdfReader("out/report.pdf").pages[0].extract_text()


def test_a_child_s_socket_presses_far_less_than_an_adult_s(child, design):
    own = sa.propose_socket(child, "ptb")
    loads = sa.estimate_load(own, weight_kg=22), sa.estimate_load(design, weight_kg=75)
    childs, adults = (max(zone.peak_kpa for zone in load.zones.values()) for load in loads)
    assert childs < 0.65 * adults and own.zones["patellar_tendon"] < 3.2
    assert not [flag for flag in (*own.review.flags, *loads[0].flags) if flag.severity != "info"]
    assert "zone_depth" in codes(own.adjust(patellar_tendon=6.7))


def test_a_child_s_pad_is_made_and_its_loss_is_flagged(child):
    design = sa.propose_socket(child)
    shell = sa.make_shell(design)
    assert "distal_pad" in [part.name for part in shell.parts] and shell.specification.distal_pad_mm == 14
    assert "child_pad" in codes(sa.Case(design, sa.Fabrication(distal_pad=False)), "warning")


@pytest.mark.parametrize(
    ("off", "expected"),
    [("gentle_depths", (6.7, 14, 5)), ("soft_end", (3.35, 8, 5)), ("growth_room", (3.35, 6, 0))],
)
def test_each_allowance_is_switched_off_alone(limb, off, expected):
    design = sa.propose_socket(aged(limb, 11), "ptb", **{off: False})
    found = design.zones["patellar_tendon"], design.interface.pad_mm, design.intended_ply
    assert found == pytest.approx(expected, abs=0.1)


def test_the_allowance_follows_a_corrected_age_and_is_never_applied_twice(design):
    young = sa.Case(design).correct(patient=sa.Patient(age_years=13))
    assert same_socket(young.design, sa.propose_socket(young.design.limb, "ptb"))
    assert young.design.zones["patellar_tendon"] == pytest.approx(0.75 * 6.7, abs=0.1)
    assert same_socket(young.correct(patient=sa.Patient(age_years=40)).design, design)
    assert young.correct(**AS_AN_ADULTS).design.interface.child is None


def test_a_seal_gets_no_growth_socks_and_a_pin_no_pad(limb):
    sealed, pinned = (
        sa.propose_socket(aged(limb, 11), interface="gel_6mm", suspension=held).interface
        for held in ("suction", "pin")
    )
    assert (sealed.ply, sealed.pad_mm, pinned.ply, pinned.pad_mm) == (0, 14, 5, 0)


def test_a_copy_is_given_no_room_for_what_it_already_holds(limb):
    copy = sa.propose_socket(aged(limb, 11), as_is=True, interface="gel_6mm", socks=3)
    assert (copy.liner_mm, copy.interface.child, copy.intended_ply) == (0, None, 3)


def test_socks_taken_out_after_a_fitting_aren_t_taken_out_of_a_later_scan(design):
    tried = sa.Case(design).record_visit(sa.FittingVisit(sock_ply=5))
    revised = sa.revise(tried).apply()
    assert revised.design.review.sizing["volume"] < design.review.sizing["volume"] - 3
    carried = sa.carry_over(revised, design.limb).design
    assert carried.review.sizing["volume"] == pytest.approx(design.review.sizing["volume"], abs=0.3)
    assert dict(carried.zones) == pytest.approx(dict(design.zones), abs=0.3)
