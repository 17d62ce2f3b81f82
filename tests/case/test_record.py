"""Everything follows from what was given and decided, in any order and however often it is reopened."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pypdfium2
import pytest
import trimesh

import socketassist as sa
from socketassist.case.balancing import propose_balance
from socketassist.fabrication.exports import shell_stl
from tests.support import fused, limbs, plant, spoil

SORE = sa.FittingVisit(findings=["pain=fibular_head"], comfort=4)


@pytest.fixture
def reopened(tmp_path):
    def saved_and_opened(case):
        sa.save_case(case, path := tmp_path / f"{len(list(tmp_path.iterdir()))}.socketcase")
        return sa.load_case(path)

    return saved_and_opened


def alerts(case):
    return {flag.code for flag in case.open_alerts()}


def nudged(case, name="fibular_head", by=(0, 0, 3)):
    limb = case.design.limb
    return case.correct(landmarks={name: (limb.landmarks[name].position + by) / limb.scan.mm_per_unit})


def assert_same(case, design):
    assert [flag.message for flag in case.flags] == [flag.message for flag in sa.Case(design).flags]
    assert np.abs(case.design.socket.vertices - design.socket.vertices).max() < 0.01


@pytest.mark.parametrize("spoiled", [fused.capped_end, fused.on_table, fused.held, fused.with_pin])
def test_a_scan_s_alert_stands_after_reopening_and_marking(spoiled, known, reopened):
    case = sa.Case(sa.propose_socket(spoiled(known).fit()))
    about_the_scan = [flag for flag in case.flags if flag.code in ("end_rebuilt", "not_limb_removed")]
    after = reopened(nudged(reopened(case)))
    assert about_the_scan and alerts(after) == alerts(case)
    assert {(f.code, f.severity) for f in about_the_scan} <= {(f.code, f.severity) for f in after.flags}


@pytest.mark.parametrize("name", ["tip-capped", "end-on-table", "fingers", "liner-pin"])
def test_the_public_faulty_scans_stay_held_back(name, data, reopened):
    limb = sa.fit_limb(sa.load_scan(data / "faults" / f"{name}.ply"), "transtibial", "right")
    case = sa.Case(sa.propose_socket(limb))
    assert alerts(nudged(reopened(case))) == alerts(case) != set()


def test_a_later_scan_s_alerts_stand_until_their_cause_goes(known, limb, reopened):
    first = sa.Case(sa.propose_socket(limb, liner_mm=3))
    lined = plant.pressed(known, np.full(len(known.vertices), -3.0)).fit()
    marked = reopened(nudged(reopened(sa.carry_over(first, lined))))
    assert "liner_changed" in alerts(marked) and "liner_changed" not in alerts(marked.correct(liner_mm=0))
    stranger = limbs.synthetic(5)
    stranger = stranger.with_mesh(spoil.cropped(stranger, 150).mesh.process()).fit()
    assert "other_limb" in alerts(nudged(reopened(sa.carry_over(first, stranger))))


def test_a_later_scan_keeps_its_own_alerts(known, design):
    assert "end_rebuilt" in alerts(sa.carry_over(sa.Case(design), fused.capped_end(known).fit()))


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ({"patient": sa.Patient(age_years=14)}, {"patient": sa.Patient(age_years=54)}),
        ({}, {"patient": sa.Patient(age_years=12)}),
        ({"patient": sa.Patient("A", 190, 40, "male", 95)}, {"patient": sa.Patient()}),
        ({"side": "left"}, {"side": "right"}),
        ({"tape": sa.Tape([("girth", 50, 290)])}, {"tape": None}),
        ({}, {"tape": sa.Tape([("girth", 50, 290)])}),
    ],
)
def test_a_correction_gives_what_would_have_been_given_first(first, then, known, reopened):
    def designed(**inputs):
        limb = sa.fit_limb(known.scan(), "transtibial", **{"side": "right"} | inputs)
        return sa.propose_socket(limb).adjust(popliteal=4)

    assert_same(reopened(sa.Case(designed(**first))).correct(**then), designed(**then))


def test_the_level_can_be_corrected(known_arm, arm, reopened):
    mistaken = sa.fit_limb(known_arm.scan(), "transtibial", "right", landmarks=known_arm_as_leg(known_arm))
    case = sa.Case(sa.propose_socket(mistaken).adjust(popliteal=4), sa.Fabrication(light_wall_mm=5))
    case = reopened(case).correct(level="transradial")
    assert np.abs(case.design.socket.vertices - sa.propose_socket(arm).socket.vertices).max() < 0.01
    assert "edits_set_aside" in limbs.codes(case) and case.fabrication == sa.Fabrication()


def known_arm_as_leg(known_arm):
    """Marks that make an arm pass for a leg: its olecranon for the tendon."""
    at = known_arm.landmarks
    return {"patellar_tendon": at["olecranon"], "fibular_head": at["medial_epicondyle"]}


def test_a_saved_case_keeps_only_the_part_of_the_scan_around_the_limb(known, reopened):
    far_away = trimesh.util.concatenate(spoil.other_leg(known)).apply_translation([150, 0, 0])
    scene = spoil.beside(known, far_away)
    case = sa.Case(sa.propose_socket(scene.fit()))
    kept = reopened(case).design.limb.record.scan.value.scan
    assert kept.vertices[:, 0].max() < far_away.bounds[0, 0]
    limbs.assert_same(nudged(reopened(case)).design.limb, nudged(case).design.limb)


def ring(centre, limb, radius_mm=14):
    """A loop on the skin, over the scan."""
    skin = limb.mesh.vertices
    near = skin[np.abs(np.linalg.norm(skin - centre, axis=1) - radius_mm) < 1]
    across = np.linalg.svd(near - near.mean(0))[2][:2]
    return near[np.argsort(np.arctan2(*(across @ (near - centre).T)))]


def middle_of(design, key):
    """Where an edit is on the skin, over the scan."""
    kind, _, name = key.partition(".")
    shapes = {"outline": design.handwork.outlines, "patch": design.handwork.patches}
    share = shapes[kind][name][1] if kind in shapes else np.abs(design.handwork.brushed)
    nodes = design.limb.frame.to_world(design.limb.chart.points[share > 0.5 * share.max()])
    return nodes.mean(0)


@pytest.mark.parametrize("correction", ["side", "mark"])
def test_shaping_by_hand_stays_on_the_skin(correction, known, reopened):
    limb = sa.fit_limb(known.scan(), "transtibial", "left" if correction == "side" else "right")
    head, end = known.landmarks["fibular_head"], known.landmarks["distal_tibia"]
    design = sa.propose_socket(limb).add_outline("Ring", ring(head, limb), -3).add_patch("Scar", -2, at=end)
    case = reopened(sa.Case(design.brush("carve", [fused.skin_at(known, 150, -80)], 15, 2)))
    after = (
        case.correct(side="right") if correction == "side" else nudged(case, "patellar_tendon", (6, 0, -9))
    )
    assert after.design.edits.outlines != design.edits.outlines
    assert ("anatomy_moved" in limbs.codes(after)) == (correction == "side")
    for key in ("outline.Ring", "patch.Scar", "brush"):
        assert np.linalg.norm(middle_of(after.design, key) - middle_of(case.design, key)) < 2.5, key


def test_a_dragged_zone_stays_where_it_was_put_and_a_typed_move_follows_its_landmark(design, known):
    target = fused.skin_at(known, 115, -45)
    dragged, typed = design.drag("fibular_head", target), design.set({"fibular_head.up_mm": -8})
    after = [nudged(sa.Case(each), by=(0, 0, -10)).design for each in (dragged, typed)]
    assert np.linalg.norm(after[0].handles["fibular_head"] - dragged.handles["fibular_head"]) < 2
    assert after[1].edits.moves == typed.edits.moves


def test_on_a_later_scan_shaping_by_hand_follows_the_anatomy_and_says_so(design, known):
    shaped = design.add_patch("Scar", -2, at=known.landmarks["distal_tibia"])
    later = plant.shrunk(known, 3).posed(np.random.default_rng(1))
    carried = sa.carry_over(shaped, later.fit())
    assert np.linalg.norm(middle_of(carried, "patch.Scar") - later.landmarks["distal_tibia"]) < 8
    assert "handwork_carried" in limbs.codes(carried) - limbs.codes(sa.carry_over(design, later.fit()))


def stretch(design, first_deg, last_deg, lower_mm):
    """Points on the skin, this far under the trimline between two angles."""
    line = design.review.trimline_on_limb
    angles = np.arange(len(line)) * 360 / len(line)
    lowered = line[(angles >= first_deg) & (angles <= last_deg)] - lower_mm * design.limb.frame.proximal
    skin = design.limb.mesh.vertices
    return skin[np.linalg.norm(skin[:, None] - lowered, axis=2).argmin(0)]


@pytest.mark.parametrize("first", ["drawn", "dragged", "raised"])
def test_drawing_one_wall_of_the_trimline_leaves_the_other(first, design):
    if first == "drawn":
        lateral = design.follow_trimline(stretch(design, 60, 120, 12))
    elif first == "dragged":
        key = min(
            (key for key in design.handles if key.startswith("trimline.")), key=lambda k: design.handles[k][0]
        )
        lateral = design.drag(key, design.handles[key] - [0, 0, 12])
    else:
        lateral = design.set({"trimline_lateral": -12, "trimline": -4})
    both = lateral.follow_trimline(line := stretch(lateral, 240, 300, 10))
    was, first_edit, now = (each.review.trimline_on_limb for each in (design, lateral, both))
    lateral_wall = slice(len(was) // 8, 3 * len(was) // 8)
    assert (
        np.abs(first_edit - was)[lateral_wall].max() > 8 > 0.01 > np.abs(now - first_edit)[lateral_wall].max()
    )
    assert np.linalg.norm(now[:, None] - line[3:-3], axis=2).min(0).max() < 2.5


def test_socks_that_are_added_after_a_typed_girth_leave_no_waist(design):
    typed = design.set({"girth_50": round(design.control("girth_50").value) - 6})
    for socked in (typed.set({"sock_ply": 5}), typed.resize(sock_ply=5)):
        gains = [
            after.socket_mm - before.socket_mm
            for before, after in zip(typed.girths, socked.girths, strict=True)
        ]
        assert gains[1:-1] == pytest.approx([2 * np.pi * 1.5] * (len(gains) - 2), abs=1.2)
    exact = design.set({"sock_ply": 5, "girth_50": 330})
    assert exact.control("girth_50").measured == pytest.approx(330, abs=1)


def test_edits_that_undo_each_other_are_named(design):
    typed = design.adjust(popliteal=4)
    assert "edits_conflict" not in limbs.codes(typed.set({"sock_ply": 8}))
    (flag,) = (
        f
        for f in typed.add_patch(
            "Scar", -4, at=typed.handles["popliteal"], half_width_mm=70, half_height_mm=60
        ).flags
        if f.code == "edits_conflict"
    )
    assert "set to 4 mm" in flag.message and "a patch" in flag.message


def test_only_the_edits_that_act_at_a_zone_are_named(design):
    far = design.handles["distal_tibia"]
    edited = (
        design.adjust(popliteal=4).add_patch("Scar", -2, at=far).brush("relieve", [far]).resize(percent=-9)
    )
    (flag,) = (f for f in edited.flags if f.code == "edits_conflict")
    assert flag.message.endswith("The difference comes from the change of volume.")


def test_an_edit_that_a_style_has_no_place_for_comes_back(design):
    held = sa.Case(design).correct(suspension="supracondylar")
    (grip, *_) = held.design.zones.keys() - design.zones.keys()
    without = held.with_design(held.design.adjust(**{grip: 5.0})).correct(suspension="sleeve")
    assert "edits_set_aside" in limbs.codes(without)
    assert without.correct(suspension="supracondylar").design.edits.depths == {grip: 5}


def test_balance_leaves_a_typed_depth_unless_its_change_is_taken(design):
    case = sa.Case(
        design.adjust(fibular_head=-1.5, tibial_tuberosity=-1.5, medial_paratibial=4.5)
    ).with_patient(sa.Patient(weight_kg=80))
    proposal, typed = propose_balance(case), case.design.edits.depths
    offered = [change for change in proposal.changes if change.key in typed]
    assert offered and not any(change.taken for change in offered)
    assert typed.items() <= proposal.apply().design.edits.depths.items() and proposal.apply().number == 1
    assert proposal.apply(take=[offered[0].name]).design.target_mm(offered[0].key) == pytest.approx(
        typed[offered[0].key] + offered[0].asked
    )


def acknowledged(case):
    for flag in case.open_alerts():
        case = case.acknowledge(flag, "Checked")
    return case


def test_an_acknowledgement_holds_for_exactly_what_was_acknowledged(design, limb, reopened):
    deep = reopened(acknowledged(sa.Case(design.adjust(patellar_tendon=13.6))))
    assert deep.acknowledged and not alerts(deep.with_design(deep.design.set({"trimline_lateral": -4})))
    assert alerts(deep.with_design(deep.design.adjust(patellar_tendon=14.4)))
    assert alerts(deep.withdraw_acknowledgement("zone_depth")) == {"zone_depth"}

    heavy = acknowledged(sa.Case(design).with_patient(sa.Patient(weight_kg=140)))
    assert heavy.acknowledged and alerts(heavy.with_patient(sa.Patient(weight_kg=22))) == {"patient_details"}

    pin = sa.propose_socket(limb, suspension="pin", liner_mm=6)
    lockless = acknowledged(sa.Case(pin, sa.Fabrication(fitting="four_hole")))
    assert "no_lock" in alerts(lockless.with_fabrication(sa.Fabrication(fitting="none")))


@pytest.fixture(scope="module")
def accepted(design, tmp_path_factory):
    """A named patient's first version, made and accepted."""
    folder = tmp_path_factory.mktemp("accepted")
    sa.write_design(sa.Case(design).rename("Alice Example").record_visit(SORE).accept(), folder)
    return folder


def test_a_made_version_is_frozen_with_its_parts(accepted, monkeypatch):
    case = sa.load_case(accepted / "design.socketcase")
    monkeypatch.setattr("socketassist.case.parts.make_shell", None)  # as if a later release built another
    assert shell_stl(case.rename("Alice Married").parts().shell) == (accepted / "shell.stl").read_bytes()


def test_a_new_version_starts_exactly_when_a_part_would_change(accepted):
    case = sa.load_case(accepted / "design.socketcase")
    heavier = case.with_patient(sa.Patient(weight_kg=110))
    assert (heavier.number, heavier.accepted_number, heavier.reasons) == (
        2,
        1,
        ("Weight: not given to 110 kg.",),
    )
    small_printer = case.with_fabrication(sa.Fabrication(printer_mm=(150, 150, 150)))
    assert (small_printer.number, small_printer.code) == (1, case.code)
    assert "too_large" in {flag.code for flag in small_printer.parts().flags}
    assert case.with_note("A note").correct(tape=sa.Tape([("length", None, 150)]), units="mm").number == 1


def test_export_takes_any_input_and_lists_every_change(run, accepted, known, tmp_path):
    (tmp_path / "marks.json").write_text(json.dumps({"fibular_head": list(known.landmarks["fibular_head"])}))
    changes = "--wall 5 --make adduction_deg=7 --liner 3 --landmarks marks.json --weight '176 lb' --sex male"
    result = json.loads(run(f"export {accepted / 'design.socketcase'} {changes} --out a --json").out)
    history = " ".join(result["versions"][1]["reasons"])
    for words in (
        "Wall: usual to 5 mm",
        "Adduction: usual to 7",
        "Liner: 0 to 3",
        "fibular head",
        "79.8",
        "male",
    ):
        assert words in history
    cleared = "--landmarks none --weight none --sex none --liner 0 --patient ''"
    result = json.loads(run(f"export a/design.socketcase {cleared} --out b --json").out)
    assert set(result["patient"].values()) == {None, ""}
    assert result["landmarks"]["fibular_head"]["source"] == "fitted"


def test_a_name_is_corrected_in_every_version_and_is_never_mixed(accepted, known, reopened, tmp_path):
    case = sa.revise(sa.load_case(accepted / "design.socketcase")).apply()
    with pytest.raises(sa.InputError, match=r"Alice Example.*Bob"):
        sa.carry_over(case, sa.fit_limb(known.scan(), "transtibial", "right", patient=sa.Patient("Bob")))
    renamed = reopened(case.correct(patient=sa.Patient("Alicia Example")))
    assert [version.design.limb.patient.name for version in renamed.versions] == ["Alicia Example"] * 2
    assert b"Alice" not in (tmp_path / "0.socketcase").read_bytes()


def test_force_never_replaces_another_patient_s_case_or_what_was_recorded(design, tmp_path):
    plain, path = sa.Case(design).rename("Alice"), tmp_path / "design.socketcase"
    bob = sa.Case(design.with_limb(replace(design.limb, patient=sa.Patient("Bob")))).record_visit(SORE)
    for earlier, later, cause in (
        (plain, bob, "case of 'Alice'"),
        (plain.record_visit(SORE), bob, "case of 'Alice'"),
        (plain.accept(), plain, "accepted version"),
        (plain.record_visit(SORE), plain.with_design(design.lengthen(3)).record_visit(SORE), "1 fitting"),
    ):
        path.unlink(missing_ok=True)
        sa.save_case(earlier, path)
        before = path.read_bytes()
        with pytest.raises(sa.OutputError, match=cause):
            sa.write_design(later, tmp_path, force=True, opened_from=path)
        with pytest.raises(sa.OutputError, match=cause):
            sa.save_case(later, path)
        assert path.read_bytes() == before


def test_a_sheet_replaces_only_a_sheet(run, accepted, tmp_path):
    sheet = f"sheet {accepted / 'design.socketcase'} --force --out"
    run(f"{sheet} sheet.pdf")
    run(f"{sheet} sheet.pdf")
    pypdfium2.PdfDocument(tmp_path / "sheet.pdf").save(tmp_path / "annotated.pdf")
    (tmp_path / "report.pdf").write_bytes((accepted / "report.pdf").read_bytes())
    for name in ("annotated.pdf", "report.pdf"):
        with pytest.raises(sa.OutputError, match=name):
            run(f"{sheet} {name}")


def test_two_revisions_at_once_lose_no_fitting(design, tmp_path):
    sa.write_design(design, tmp_path)
    command = [sys.executable, "-m", "socketassist", "revise", tmp_path / "design.socketcase", "--force"]
    runs = {
        comfort: subprocess.Popen(
            [*command, "--out", tmp_path, "--comfort", str(comfort)], stdout=subprocess.DEVNULL
        )
        for comfort in (3, 8)
    }
    done = {comfort for comfort, process in runs.items() if process.wait() == 0}
    kept = {visit.comfort for visit in sa.load_case(tmp_path / "design.socketcase").visits}
    assert kept == done != set() and {process.returncode for process in runs.values()} <= {0, 2}


def test_a_fitting_is_dated_recorded_once_corrected_and_withdrawn(run, accepted):
    case = sa.load_case(accepted / "design.socketcase")
    assert case.record_visit(SORE).visits == (SORE,)
    run(f"revise {accepted / 'design.socketcase'} --comfort 6 --date 2020-02-29 --note Early --fits --out a")
    run("revise a/design.socketcase --correct 2 --comfort 7 --withdraw 1 --out a --force")
    (visit,) = sa.load_case("a/design.socketcase").visits
    assert (visit.comfort, visit.note, str(visit.date)) == (7, "Early", "2020-02-29")
    history = " ".join(run("versions a/design.socketcase").out.split())
    assert all(words in history for words in ("Corrected on", "Comfort 6", "Withdrawn on", "Comfort 4"))
    with pytest.raises(sa.InputError, match="future"):
        run("revise a/design.socketcase --comfort 6 --date 2999-01-01 --out b")


def test_a_fitting_is_never_refused_and_opening_reads_one_version(design, reopened):
    case = sa.Case(design)
    for _ in range(55):
        case = case.branch()
    for day in range(1, 56):
        case = case.record_visit(sa.FittingVisit(note=f"Day {day}"))
    opened = reopened(case)
    assert (len(opened.versions), len(opened.visits), len(sa.result(opened)["versions"])) == (56, 55, 56)
    assert [number for number, version in opened.record.versions.items() if version.content.ready] == [56]


def test_saving_a_changed_case_beside_its_results_marks_them_outdated(design, tmp_path):
    sa.write_design(design, tmp_path)
    case = sa.load_case(path := tmp_path / "design.socketcase")
    sa.save_case(case.record_visit(SORE), path)
    assert (tmp_path / "shell.stl").exists()
    sa.save_case(second := sa.revise(case, SORE).apply(), path)
    assert not list(tmp_path.glob("*.stl")) and (tmp_path / "outdated-report.pdf").exists()
    assert sa.write_design(second, tmp_path, force=True)["version"] == 2
    assert (tmp_path / "shell.stl").exists() and not list(tmp_path.glob("*outdated*"))


def test_a_detail_that_changes_no_part_rewrites_no_history(accepted):
    second = sa.revise(sa.load_case(accepted / "design.socketcase")).apply()
    corrected = second.version(1).with_patient(sa.Patient(sex="male"))
    assert corrected.number == 1 and corrected.version(2).reasons == second.reasons


def test_a_mark_on_an_earlier_scan_is_no_mark_on_a_later_one(known, limb):
    marked = known.fit(marked=["patellar_tendon"])
    before = marked.landmarks["patellar_tendon"]
    after = sa.carry_over(sa.propose_socket(marked), plant.shrunk(known, 4).fit()).limb.landmarks[
        "patellar_tendon"
    ]
    assert (before.source, after.source) == ("marked", "fitted") and after.sd_mm > before.sd_mm


def test_a_socket_that_broke_the_skin_is_not_accepted_until_that_has_healed(design):
    case = sa.Case(design).record_visit(sa.FittingVisit(findings=["blister=fibular_head"], comfort=8))
    assert [flag.code for flag in case.flags[:2]] == ["shape_broke_skin", "broken_skin"]
    with pytest.raises(sa.InputError, match="broke the skin"):
        case.accept()
    assert case.record_visit(sa.FittingVisit(comfort=9)).accept().accepted
