"""Above-knee sockets, measured on their STL files."""

import json
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

import socketassist as sa
from socketassist.formats.templates import load_template
from tests.fabrication import measuring
from tests.support import brims
from tests.support.wording import pdf_text

LEVEL, CONTAINMENT = "transfemoral", "ischial_containment"


@pytest.fixture(scope="module")
def bare():
    return sa.confirm_landmarks(sa.fit_limb(sa.synthetic_scan(LEVEL, None), LEVEL))


@pytest.fixture(scope="module")
def thigh(bare):
    return brims.with_widths(bare, 122, 84)


@pytest.fixture(scope="module")
def designs(thigh):
    return {style: sa.propose_socket(thigh, style) for style in brims.STYLES}


@pytest.fixture(scope="module")
def contained(designs):
    return designs[CONTAINMENT]


def codes(subject, *severities):
    return {flag.code for flag in subject.flags if flag.severity in (severities or ("warning", "alert"))}


@pytest.mark.parametrize("style", brims.STYLES)
def test_each_style_is_sound_has_its_height_and_widths_and_warns_of_nothing(designs, style):
    shell = sa.make_shell(design := designs[style])
    misses = brims.misses_mm(design, shell)
    assert measuring.is_sound(shell.parts[0]) and "valve" in shell.features
    assert abs(misses.pop("edge")) < 3 and all(abs(mm) < 1 for mm in misses.values())
    assert not codes(design) | codes(shell)


def test_containment_is_narrow_across_and_quadrilateral_from_front_to_back(designs):
    left, back, right, front = np.array(
        [brims.outline(brims.mould_of(d), -50).bounds for d in designs.values()]
    ).T
    _, contained, square = (right - left) / (front - back)
    assert contained < 0.9 and square > 1.1


@pytest.mark.parametrize(("tissue", "top", "end"), [("soft", 6, 4), ("firm", 4, 2)])
def test_the_girth_is_reduced_by_level_and_by_tissue(thigh, tissue, top, end):
    design = sa.propose_socket(replace(thigh, patient=sa.Patient(tissue=tissue)))
    skin, mould = brims.upright(brims.through_stl(thigh.mesh), thigh), brims.mould_of(design)
    assert design.template.name == "subischial"
    for share in (0.35, 0.5, 0.7):
        z = -share * thigh.measures["length_mm"]
        less = 100 * (1 - brims.girth_mm(mould, z) / brims.girth_mm(skin, z))
        assert less == pytest.approx(top + share * (end - top), abs=0.75)


def test_a_brim_asks_for_the_widths_that_it_needs_until_they_are_given(bare):
    def needed(design):
        return {f.subject for f in design.flags if (f.code, f.severity) == ("width_needed", "alert")}

    design = sa.propose_socket(bare, CONTAINMENT)
    assert needed(design) == {"brim.skeletal_ml", "brim.medial_ap"}
    assert needed(design.set({"brim.skeletal_ml": 125})) == {"brim.medial_ap"}
    assert needed(sa.propose_socket(bare, "quadrilateral")) == {"brim.medial_ap"}


def test_a_liner_adds_to_each_side_of_a_measured_width(thigh):
    design = sa.propose_socket(thigh, CONTAINMENT, liner_mm=4)
    assert brims.skeletal_ml_mm(brims.mould_of(design)) == pytest.approx(122 + 8, abs=1)


@settings(max_examples=4)
@given(st.integers(105, 145), st.integers(70, 105), st.sampled_from([0, -3]))
def test_typed_widths_are_on_the_mould_whatever_its_size(contained, across, deep, volume):
    typed = contained.set({"volume": volume, "brim.skeletal_ml": across, "brim.medial_ap": deep})
    mould = brims.mould_of(typed)
    assert brims.skeletal_ml_mm(mould) == pytest.approx(across, abs=1)
    assert brims.medial_ap_mm(mould, 45) == pytest.approx(deep, abs=1)


def test_angles_and_heights_are_edited_and_taken_back(contained):
    edits = {"brim.medial_wall_deg": 12, "brim.wing_deg": -12, "trimline.lateral": 10}
    edited = contained.set(edits)
    mould = brims.mould_of(edited)
    low, high = (brims.across(mould, z, 0.5)[1] for z in (52, 82))
    assert np.degrees(np.arctan((high - low) / 30)) == pytest.approx(-12, abs=0.5)
    assert edited.control("brim.medial_wall_deg").measured == pytest.approx(12, abs=0.5)
    assert edited.review.brim_heights_mm["lateral"] == pytest.approx(110, abs=1)
    assert brims.skeletal_ml_mm(mould) == pytest.approx(122, abs=1)
    assert np.array_equal(edited.reset(*edits).socket.vertices, contained.socket.vertices)
    with pytest.raises(sa.InputError, match="Give 25 to 400"):
        contained.set({"brim.skeletal_ml": 12})


def test_a_lowered_wing_keeps_its_wall_and_says_that_its_flare_changes_the_lean(contained):
    leaning = contained.set({"brim.wing_deg": -12})
    lower = leaning.set({"trimline.lateral": -15})
    assert lower.review.brim_heights_mm["lateral"] == pytest.approx(85, abs=1)
    was, now = (brims.mould_of(design) for design in (leaning, lower))
    for z in (20, 52, 65):  # below the flare
        assert brims.across(now, z, 0.5)[1] == pytest.approx(brims.across(was, z, 0.5)[1], abs=0.3)
    assert {f.subject for f in lower.flags if f.code == "brim_size_missed"} == {"brim.wing_deg"}


def test_an_angle_that_cant_be_had_gives_way_to_the_measured_widths(contained):
    turned = contained.set({"brim.medial_wall_deg": 40})
    assert {f.subject for f in turned.flags if f.code == "brim_size_missed"} == {"brim.medial_wall_deg"}
    assert brims.skeletal_ml_mm(brims.mould_of(turned)) == pytest.approx(122, abs=1)
    assert brims.medial_ap_mm(brims.mould_of(turned), 45) == pytest.approx(84, abs=1)


@pytest.mark.parametrize("typed", [{}, {"brim.medial_ap": 90}])
@pytest.mark.parametrize("how", ["zone", "patch", "brush"])
def test_a_relief_of_the_medial_wall_leaves_the_width_between_the_front_and_the_back(contained, typed, how):
    design = contained.set(typed)
    at = design.review.socket.points[design.review.zone_depths["ramus"].node]
    point = design.limb.frame.to_world(at)
    relieved = {
        "zone": lambda: design.adjust(ramus=-7),
        "patch": lambda: design.add_patch("sore", -5, at=point, half_width_mm=25),
        "brush": lambda: design.brush("relieve", [point], radius_mm=25, depth_mm=5),
    }[how]()
    was, now = (each.review.brim_sizes["medial_ap"] for each in (design, relieved))
    assert now.ends == pytest.approx(was.ends, abs=0.5)
    assert not codes(relieved) & {"brim_size_missed", "brim_too_narrow"}


def test_suction_over_socks_alone_is_warned_of(contained):
    assert "no_suspension" not in codes(contained)
    assert "no_suspension" in codes(
        sa.propose_socket(contained.limb, CONTAINMENT, interface="socks", socks=3)
    )


def test_its_own_mould_is_reviewed_with_no_warning(contained):
    review = sa.check_socket(
        contained.limb, sa.Scan(contained.socket.vertices, contained.socket.faces), CONTAINMENT
    )
    assert not codes(review) and review.brim_sizes["skeletal_ml"].value == pytest.approx(122, abs=1)


def test_a_lower_edge_never_draws_the_wall_in(contained):
    lower = contained.set({"trimline_medial": -25})
    assert (lower.review.socket.radii - contained.review.socket.radii).min() > -0.5


def test_a_brush_shapes_the_brim_where_it_is_drawn(contained):
    at = contained.review.zone_depths["medial_brim"].node
    point = contained.limb.frame.to_world(contained.review.socket.points[at])
    relieved = contained.brush("relieve", [point], radius_mm=25, depth_mm=3)
    assert relieved.review.socket.radii[at] - contained.review.socket.radii[at] == pytest.approx(3, abs=0.6)


@pytest.mark.parametrize(
    ("edit", "code"),
    [
        ({"trimline.ramus": 25}, "brim_on_bone"),
        ({"trimline_front": 55}, "flexion_limited"),
        ({"trimline_lateral": -62}, "brim_on_trochanter"),
        ({"adductor_tendon": 4}, "pressure_on_groin"),
        ({"distal_femur": 4}, "pressure_on_bone"),
        ({"brim.skeletal_ml": 108}, "brim_too_narrow"),
        ({"volume": -8}, "brim_too_narrow"),
        ({"brim.skeletal_ml": 140}, "brim_too_wide"),
        ({"brim.medial_ap": 300}, "brim_size_missed"),
    ],
)
def test_what_must_bear_no_pressure_is_flagged(contained, edit, code):
    assert code in codes(contained.set(edit))


@pytest.mark.parametrize("style", [CONTAINMENT, "quadrilateral"])
@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"brim.medial_ap": 80}, []),
        ({"brim.medial_ap": 76}, [("brim_too_narrow", "warning")]),
        ({"brim.medial_ap": 69}, [("brim_too_narrow", "alert")]),
        ({"ramus": -8}, []),
        ({"ramus": -8, "brim.medial_ap": 76}, [("brim_too_narrow", "warning")]),
        ({"brim.medial_ap": 93}, []),
        ({"brim.medial_ap": 99}, [("brim_too_wide", "warning")]),
    ],
)
def test_the_medial_ap_is_checked_as_made_against_the_patients_84_mm(designs, style, edit, expected):
    flags = [flag for flag in designs[style].set(edit).flags if flag.code.startswith("brim_too_")]
    assert [(f.code, f.severity) for f in flags if f.subject == "brim.medial_ap"] == expected


def test_a_saved_case_keeps_its_brim_and_sets_it_aside_in_another_style(contained, tmp_path):
    edited = contained.set({"brim.skeletal_ml": 128})
    sa.save_case(sa.Case.of(edited), tmp_path / "thigh.socketcase")
    case = sa.load_case(tmp_path / "thigh.socketcase")
    assert case.design.control("brim.skeletal_ml").measured == pytest.approx(128, abs=0.5)
    other = case.correct(template="subischial")
    assert "edits_set_aside" in codes(other.design)
    assert other.correct(template=CONTAINMENT).design.edits.brim_sizes == {"skeletal_ml": 128}


def test_flexion_swings_the_end_forwards_and_adduction_medially(designs):
    design = designs["subischial"]
    shell = sa.make_shell(design, sa.Fabrication(contracture_deg=10))
    up = shell.bench.proximal
    axis = [
        up @ np.cross(design.limb.frame.anterior, design.limb.frame.proximal),
        up @ design.limb.frame.anterior,
    ]
    # Seen from the limb, the upright leans the other way: medially and forwards.
    assert np.degrees(np.arcsin(axis)) == pytest.approx([-7, 15], abs=2)


def test_a_lanyard_leaves_through_a_frame_and_its_inner_socket(thigh):
    design = sa.propose_socket(thigh, suspension="lanyard", interface="silicone_3mm")
    shell = sa.make_shell(design, sa.Fabrication(windows=True))
    assert [part.name for part in shell.parts] == ["shell", "inner_socket"]
    assert all(map(measuring.is_sound, shell.parts)) and len(shell.features["window"]) == 1
    slot = shell.features["lanyard_slot"][0].vertices
    start = shell.bench.to_world(np.append(slot[:, 0].mean(), [slot[:, 1].max() - 1, slot[:, 2].mean()]))
    for part in shell.parts:
        solid = measuring.as_manifold(measuring.assembled(part))
        assert not measuring.hits(solid, start, shell.bench.anterior, 200)
    assert "no_liner" in codes(sa.propose_socket(thigh, suspension="seal_in"), "alert")


def test_a_knee_fits_under_a_short_limb_and_not_under_a_long_one(designs):
    design = designs["subischial"]
    for thigh_mm, code in ((380, "knee_fits"), (290, "knee_too_low")):
        shell = sa.make_shell(design, sa.Fabrication(knee_height_mm=480, thigh_length_mm=thigh_mm))
        ischium_mm = shell.bench.to_local(design.limb.landmarks["ischium"].position)[2]
        assert shell.dimension("knee_room_mm") == pytest.approx(thigh_mm - 20 - ischium_mm, abs=1)
        assert code in codes(shell, "info", "warning")


def test_the_load_is_of_the_published_order_and_higher_at_a_containment_brim(designs):
    """Kahle and Highsmith measured medial peaks of 25 and 43 kPa."""
    below, contained = (sa.estimate_load(designs[style], 80) for style in brims.STYLES[:2])
    low, high = (load.zones["medial_brim"].peak_kpa for load in (below, contained))
    assert 25 / 2 < low < 2 * 25 and 1.15 * low < high < 2 * 43
    assert contained.support_n == pytest.approx(80 * 9.81, rel=0.01)
    assert not codes(below) | codes(contained)


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        (["pain=ramus", "loose"], {"volume": -1}),
        (["pain=ramus"], {"scarpas_triangle": 1, "trimline.ramus": -1, "ramus": -1}),
        (["roll"], {"medial_brim": -1, "ramus": -1}),
        (["pain=distal_femur"], {"lateral_shaft": 1, "distal_femur": -1}),
        (["turning", "pain=behind_trochanter"], {"volume": -1, "behind_trochanter": -1}),
        (["sitting"], {"trimline_front": -1}),
    ],
)
def test_each_complaint_has_its_remedy_and_no_sore_place_is_pressed(contained, findings, expected):
    revision = sa.revise(contained, sa.FittingVisit(findings=findings))
    taken = [change for change in revision.changes if change.taken]
    assert {change.key: np.sign(change.asked) for change in taken if change.findings} == expected
    # The load estimate may add a relief at a sore place, and nothing else.
    assert all(f"pain={c.key}" in findings and c.asked < 0 for c in taken if not c.findings)
    closer = contained.review.unflared.radii - revision.design().review.unflared.radii
    for finding in findings:
        if finding.startswith("pain"):
            assert closer.take(contained.review.layout.cores[finding.partition("=")[2]]).max() < 0.3


def test_a_revision_says_what_it_does_to_the_width_across_the_bones(contained):
    revision = sa.revise(contained, sa.FittingVisit(sock_ply=8))
    now_mm = revision.design().review.brim_sizes["skeletal_ml"].value
    assert now_mm < 120
    assert f"Skeletal M-L: the changes also take it from 122 to {now_mm:.0f} mm." in " ".join(revision.advice)


def test_pistoning_that_is_too_little_for_a_change_is_not_passed_over(contained):
    revision = sa.revise(contained, sa.FittingVisit(pistoning_mm=14))
    assert not revision.changes and "It pistoned by 14 mm" in " ".join(revision.advice)


def test_the_report_says_what_the_tape_and_the_liner_did(tmp_path):
    tape = sa.Tape([("length", None, 225), ("skeletal_ml", None, 122), ("medial_ap", None, 84)])
    limb = sa.fit_limb(replace(sa.synthetic_scan(LEVEL, None), landmarks={}), LEVEL, tape=tape)
    sa.write_report(sa.propose_socket(limb, CONTAINMENT, liner_mm=3), tmp_path / "report.pdf")
    text = pdf_text(tmp_path / "report.pdf")
    assert "Skeletal M-L 128 mm 122 mm" in text and "The liner and socks take up 6 mm" in text
    assert "By the tape, the length is 225 mm, which sets the level of the ischium." in text


def test_a_child_gets_gentler_depths_and_a_soft_end(thigh):
    child = sa.propose_socket(replace(thigh, patient=sa.Patient(age_years=10)), CONTAINMENT)
    assert child.zones["scarpas_triangle"] < 6 and child.interface.pad_mm


def test_an_outline_that_doesnt_go_round_is_refused(tmp_path):
    points = ", ".join(
        f"{{ lateral_mm = {x}, front_mm = {y} }}" for x, y in ((0, 9), (-9, 0), (0, -9), (9, 0))
    )
    (path := tmp_path / "ours.toml").write_text(
        f'extends = "subischial"\n[brim.shape]\noutline = [{points}]\n'
    )
    with pytest.raises(sa.InputError, match="once round"):
        load_template(LEVEL, path)


def test_the_command_writes_the_widths_that_its_mould_has(run, tmp_path, bare):
    scan = sa.synthetic_scan(LEVEL, None)
    trimesh.Trimesh(scan.vertices, scan.faces).export(tmp_path / "thigh.stl")
    marks = {name: bare.landmarks[name].position.tolist() for name in ("ischium", "greater_trochanter")}
    (tmp_path / "marks.json").write_text(json.dumps(marks))
    (tmp_path / "tape.csv").write_text("measure,below_mm,mm\nskeletal_ml,,126\nmedial_ap,,90\n")
    run(
        f"design thigh.stl --level {LEVEL} --side {bare.side} --template {CONTAINMENT} "
        "--landmarks marks.json --tape tape.csv --tissue firm --set brim.medial_ap=86 --out out"
    )
    result = json.loads((tmp_path / "out/result.json").read_text())
    mould = trimesh.load_mesh(tmp_path / "out/socket.stl")
    assert result["patient"]["tissue"] == "firm" and (tmp_path / "out/shell.stl").exists()
    for name, mm in (("skeletal_ml", 126), ("medial_ap", 86)):
        ends = np.array(result["brim"]["sizes"][name]["ends"])
        assert np.linalg.norm(ends[1] - ends[0]) == pytest.approx(mm, abs=1)
        assert measuring.distances(ends, mould.triangles).max() < 0.3
