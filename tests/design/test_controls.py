"""The keys that every front end edits a design by."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

import socketassist as sa
from tests.support.limbs import codes


def sizes(design, below_mm, mesh=None):
    """The girth and the two widths of a level, cut with trimesh."""
    mesh, limb = mesh or design.socket, design.limb
    upright = trimesh.Trimesh(limb.frame.to_local(mesh.vertices), mesh.faces, process=False)
    cut = trimesh.intersections.mesh_plane(
        upright, [0, 0, 1], [0, 0, limb.local("patellar_tendon")[2] - below_mm]
    )
    girth = np.linalg.norm(cut[:, 0] - cut[:, 1], axis=1).sum()
    return {"girth": girth, "ap": np.ptp(cut[..., 1]), "ml": np.ptp(cut[..., 0])}


@pytest.mark.parametrize("level", ["limb", "arm"])
def test_every_control_can_be_set_and_reset(level, request):
    design = sa.propose_socket(request.getfixturevalue(level)).add_patch(
        "Scar 1.a", -2, angle_deg=90, up_mm=-60
    )
    keys = [control.key for control in design.controls]
    assert len(set(keys)) == len(keys)
    for control in design.controls[::3]:
        changed = design.set({control.key: control.value + control.step})
        after = changed.control(control.key)
        assert (after.value, after.edited) == (pytest.approx(control.value + control.step), True), control.key
        assert not np.array_equal(changed.socket.vertices, design.socket.vertices) or not np.array_equal(
            changed.trimline, design.trimline
        )
        if not control.key.startswith("patch."):
            assert changed.reset(control.key).edits == design.edits


def test_keys_make_the_same_edits_as_the_methods(design):
    by_key = design.set(
        {
            "Patellar tendon": "7,5",
            "volume": "\N{MINUS SIGN}3",
            "sock_ply": 3,
            "lengthen": 4,
            "popliteal.up_mm": -5,
        }
        | {"trimline_back": -6, "patch.Scar.up_mm": -80, "patch.Scar": -3, "patch.Scar.angle_deg": 150}
    )
    by_method = design.adjust(patellar_tendon=7.5).resize(percent=-3, sock_ply=3).lengthen(4)
    by_method = by_method.move_zone("popliteal", up_mm=-5).move_trimline(180, -6)
    assert by_key.edits == by_method.add_patch("Scar", -3, angle_deg=150, up_mm=-80).edits
    assert not by_key.set({"patch.Scar": "reset"}).edits.patches


def test_a_control_shows_the_depth_that_the_socket_has(design, limb):
    edited = design.set({"popliteal": 6, "volume": -3})
    moulds = (trimesh.Trimesh(d.socket.vertices, d.socket.faces, process=False) for d in (design, edited))
    tendon = [limb.landmarks["patellar_tendon"].position]
    deeper = np.subtract(*(trimesh.proximity.signed_distance(mould, tendon)[0] for mould in moulds))
    bar = edited.control("patellar_tendon")
    assert bar.value == 6.7
    assert bar.measured == pytest.approx(6.7 + deeper, abs=0.2) and deeper > 0.5


@pytest.mark.parametrize(
    ("setting", "code", "cause"),
    [
        ({"volum": 1}, "unknown_key", "Did you mean 'volume'"),
        ({"popliteal.up": 1}, "unknown_key", "Did you mean 'popliteal.up_mm'"),
        ({"patch.none": None}, "unknown_key", "unknown"),
        ({"volume": "a lot"}, "bad_edit", "Give a number"),
        ({"volume": "nan"}, "bad_edit", "Give a number"),
        ({"volume": 60}, "bad_edit", "can't be 60"),
        ({"sock_ply": 1.5}, "bad_edit", "can't be 1.5"),
        ({"girth_50": 33}, "bad_edit", "Give the whole girth"),
        ({"girth_400": 300}, "bad_edit", "no level 400 mm"),
        ({"patch.scar": -3}, "bad_edit", "needs a place"),
        ({"trimline.patella.around_deg": 60}, "bad_edit", "pass its neighbour"),
    ],
)
def test_a_bad_setting_names_its_cause(setting, code, cause, design):
    with pytest.raises(sa.InputError, match=cause) as error:
        design.set(setting)
    assert error.value.code == code


def test_the_table_has_the_limb_the_tape_and_the_socket(limb):
    design = sa.propose_socket(replace(limb, tape=sa.Tape([("girth", 50, 330), ("ml", 60, 101)])), "ptb")
    rows = {row.below_mm: row for row in design.girths}
    assert list(rows)[:5] == [0, 25, 50, 60, 75]
    assert (rows[50].tape_mm, rows[60].tape_ml_mm, rows[75].tape_mm) == (330, 101, None)
    for row in (rows[50], rows[100]):
        own = [row.limb_mm, row.limb_ap_mm, row.limb_ml_mm, row.socket_mm, row.socket_ap_mm, row.socket_ml_mm]
        cut = [*sizes(design, row.below_mm, limb.mesh).values(), *sizes(design, row.below_mm).values()]
        assert own == pytest.approx(cut, abs=0.3)


@settings(max_examples=10)
@given(
    st.dictionaries(
        st.tuples(st.sampled_from(["girth", "ap", "ml"]), st.sampled_from([0, 25, 50, 75, 100, 125])),
        st.floats(-0.04, 0.04),
        min_size=1,
        max_size=4,
    )
)
def test_typed_sizes_are_met(design, changes):
    plain = design.set({"shelf": 0, "flare": -100, "volume": -2})
    wanted = {
        (measure, below): sizes(plain, below)[measure] * (1 + by) for (measure, below), by in changes.items()
    }
    sized = plain.set({f"{measure}_{below}": mm for (measure, below), mm in wanted.items()})
    assert {key: sizes(sized, key[1])[key[0]] for key in wanted} == pytest.approx(wanted, abs=1)
    assert sized.zones["fibular_head"] < -0.5


def test_a_tighter_size_keeps_the_reliefs_and_digs_no_trench_beside_them(design):
    typed = {"girth_50": 0.95 * sizes(design, 50)["girth"], "ap_0": design.girths[0].socket_ap_mm - 5}
    tight = design.set(typed | {"volume": -3})
    deeper = {name: tight.zones[name] - depth for name, depth in design.zones.items()}
    even = (design.girths[2].socket_mm - tight.girths[2].socket_mm) / (2 * np.pi)
    assert max(deeper["medial_paratibial"], deeper["lateral_paratibial"]) < even
    assert max(tight.zones["medial_hamstring"], tight.zones["lateral_hamstring"]) < 0
    assert "relief_lost" not in codes(tight, "warning")


def test_a_relief_that_an_edit_makes_a_carve_is_a_warning(design):
    covered = design.add_patch("over", 4, at=design.handles["medial_hamstring"], half_height_mm=40)
    assert covered.zones["medial_hamstring"] > 0 and "relief_lost" in codes(covered, "warning")
    assert "relief_lost" not in {flag.code for flag in design.adjust(medial_hamstring=1).flags}


def test_a_girth_that_leaves_out_the_liner_is_told_so(limb):
    lined = sa.propose_socket(limb, liner_mm=6)
    row = lined.girths[2]
    assert "liner_left_out" in codes(lined.set({"girth_50": row.limb_mm}), "warning")
    assert "liner_left_out" not in codes(lined.set({"girth_50": row.socket_mm - 5}), "warning")


def test_a_change_of_size_doesn_t_pass_for_a_forgotten_liner(limb):
    lined = sa.propose_socket(limb, interface="socks")
    typed = lined.set({"girth_50": lined.girths[2].socket_mm + 1})
    for design in (typed, typed.set({"all_round": -1}), typed.set({"volume": -4})):
        assert "liner_left_out" not in codes(design)


def test_sizes_that_contradict_each_other_are_flagged(design):
    now = sizes(design, 75)
    edited = design.set({"girth_75": 1.25 * now["girth"], "ap_75": 0.8 * now["ap"], "ml_75": 0.8 * now["ml"]})
    assert "girth_missed" in codes(edited, "warning")


@pytest.mark.parametrize(
    ("setting", "code"),
    [
        ({"volume": -11}, "sizing"),
        ({"distal_end": -24}, "distal_gap"),
        ({"trimline_back": 40}, "flexion_limited"),
        ({"fibular_head": 4}, "pressure_on_bone"),
        ({"trimline_front": -60}, "zone_trimmed"),
    ],
)
def test_one_cause_gives_one_flag(setting, code, design):
    flags = sa.confirm_landmarks(design).set(setting).review.flags
    assert [flag.code for flag in flags if flag.severity != "info"] == [code]
    assert not any(" SD" in flag.message for flag in flags)
