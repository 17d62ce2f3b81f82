import json

import numpy as np
import pypdfium2
import pytest

import socketassist as sa
from tests.support import plant

FOR_MACHINES = {"shell.stl", "shell.3mf", "socket.aop", "socket_upright.stl"}


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_an_alert_holds_back_the_machines_files_until_it_is_accepted(run, design, tmp_path):
    sa.save_case(design, "a.socketcase")
    run("export a.socketcase --out out")
    assert names(tmp_path / "out") > FOR_MACHINES

    pressed = "export a.socketcase --out out --force --json --set fibular_head=5"
    out, err = run(f"{pressed} --accept wrong_side")
    result = json.loads(out)
    assert not FOR_MACHINES & names(tmp_path / "out") and {"socket.stl", "report.pdf"} < names(
        tmp_path / "out"
    )
    assert result["left_out"].keys() == FOR_MACHINES and result["held_back_by"] == ["pressure_on_bone"]
    assert "--accept pressure_on_bone" in err.splitlines()[-1]

    assert json.loads(run(f"{pressed} --accept pressure_on_bone").out)["left_out"] == {}
    assert "Acknowledged" in pypdfium2.PdfDocument("out/report.pdf")[0].get_textpage().get_text_range()
    assert not sa.load_case("out/design.socketcase").open_alerts() and names(tmp_path / "out") > FOR_MACHINES


def test_the_donning_alert_is_on_the_case_before_any_shell_is_built(design):
    for name, angle in (("a", 0), ("b", 180)):
        design = design.add_patch(name, 20, angle_deg=angle, up_mm=-60, half_width_mm=60)
    assert "entry" in {alert.code for alert in sa.Case(design).open_alerts()}


@pytest.mark.parametrize(("level", "sore"), [("transtibial", "fibular_head"), ("transradial", "olecranon")])
def test_a_scan_goes_through_two_fittings_to_a_third_version(level, sore, run, known, known_arm):
    (known if level == "transtibial" else known_arm).mesh.export("limb.stl")
    run(f"design limb.stl --level {level} --side right --out 1")
    assert (
        f"Made [{sore}]" in run(f"revise 1/design.socketcase --finding pain={sore} --comfort 3 --out 2").out
    )
    third = json.loads(run("revise 2/design.socketcase --finding loose --comfort 6 --out 3 --json").out)
    assert [(v["number"], v["comfort"], len(v["findings"])) for v in third["versions"]] == [
        (1, 3, 1), (2, 6, 1), (3, None, 0)
    ]  # fmt: skip
    case = sa.load_case("3/design.socketcase")
    sockets = [sa.load_case(f"{number}/design.socketcase").design.socket.vertices for number in (1, 2, 3)]
    for number, socket in enumerate(sockets, 1):
        assert np.array_equal(case.version(number).design.socket.vertices, socket)
    assert not np.allclose(sockets[0], sockets[1]) and not np.allclose(sockets[1], sockets[2])
    assert "Version 3" in run("versions 3/design.socketcase").out
    change = json.loads(run("compare 2/design.socketcase 3/design.socketcase --out change --json").out)
    assert (change["compared"], change["edits"]) == ("sockets", ["Volume setting: 0.0 to -2.5 %."])
    assert change["volume_change_percent"] == pytest.approx(-2.5, abs=0.3)
    assert "Comparing the limbs" in run("compare 3/design.socketcase --limbs --out change --force").out
    assert all(key in run("keys 3/design.socketcase").out for key in (sore, "girth_50", "wall_mm="))
    with pytest.raises(sa.OutputError, match="2 fittings"):
        run(f"design limb.stl --level {level} --side right --out 3 --force")
    branched = case.version(1).with_design(case.version(1).design.lengthen(3))
    assert (branched.number, branched.parent) == (4, 1)


def test_a_later_scan_continues_the_history_and_changes_only_the_details_given(run, known, design):
    sa.save_case(sa.Case(design).with_patient(sa.Patient("A-102", age_years=54, sex="male")), "a.socketcase")
    plant.shrunk(known, 4).mesh.export("later.stl")
    result = json.loads(run("design later.stl --carry a.socketcase --age 55 --out out --json").out)
    assert [result["patient"][key] for key in ("name", "age_years", "sex")] == ["A-102", 55, "male"]
    assert (result["version"], result["held_back_by"]) == (2, [])
    first = sa.load_case("out/design.socketcase").version(1).design
    assert np.array_equal(first.socket.vertices, design.socket.vertices)


def test_a_liner_that_is_in_only_one_scan_is_named(known, limb):
    lined = plant.pressed(known, np.full(len(known.vertices), -6.0)).fit()

    def alerts(earlier, later, **liner):
        return [flag for flag in sa.carry_over(earlier, later, **liner).flags if flag.code == "liner_changed"]

    bare = sa.propose_socket(limb, liner_mm=6)
    (twice,) = alerts(bare, lined)
    assert twice.severity == "alert" and "6 mm liner counts twice" in twice.message
    (missing,) = alerts(sa.propose_socket(lined), limb)
    assert "about 6 mm" in missing.advice
    assert not alerts(bare, lined, liner_mm=0) and not alerts(bare, limb)


def test_a_weight_that_is_typed_later_is_checked_against_the_limb(design):
    with pytest.raises(sa.InputError, match="weight"):
        sa.Case(design).with_patient(sa.Patient(weight_kg=8))


def test_revise_prints_the_figures_that_the_version_gets_from_what_is_taken_and_set(run, design):
    sa.save_case(design, "a.socketcase")
    fitting = "--finding pain=distal_tibia --finding loose --socks 3"
    printed = run(
        f"revise a.socketcase {fitting} --take volume --leave popliteal --set medial_flare=6 --out b"
    )
    said, made = " ".join((printed.out + printed.err).split()), sa.load_case("b/design.socketcase").design
    assert f"to {made.review.sizing['volume']:.1f} %. " in said and "Left [popliteal]" in said
    for zone in ("patellar_tendon", "medial_flare"):
        label = design.template.zones[zone].label
        assert f"Made [{zone}] {label}: {design.zones[zone]:.1f} to {made.zones[zone]:.1f} mm" in said
