"""What each suspension does to a below-knee socket's shape, and its checks."""

from pathlib import Path

import numpy as np
import pytest
import trimesh

import socketassist as sa
from tests.support import spoil
from tests.support.limbs import codes

RELEASED = Path(__file__).parents[1] / "released/format1/ptb.toml"


def test_a_pin_needs_a_liner_and_has_a_round_seat_outside_it(limb):
    assert "no_liner" in codes(sa.propose_socket(limb, suspension="pin"), "alert")
    design = sa.propose_socket(limb, suspension="pin", liner_mm=6)
    assert (design.suspension, design.template.name, design.recommendation.template) == ("pin", "tsb", "tsb")
    assert not codes(design, "alert")
    points = limb.frame.to_local(design.socket.vertices)
    end = points[points[:, 2] < points[:, 2].min() + 8]
    sphere = np.linalg.lstsq(np.column_stack([2 * end, np.ones(len(end))]), (end**2).sum(1))[0]
    assert np.ptp(np.linalg.norm(end - sphere[:3], axis=1)) < 0.1
    assert (design.review.socket.radii >= design.review.body.radii).all()


def test_suction_needs_total_contact(limb):
    design = sa.propose_socket(limb, suspension="suction")
    assert design.zones["distal_end"] > -2 and design.review.sizing["volume"] < -2
    assert not {"distal_gap", "no_suspension"} & codes(design)
    assert "distal_gap" in codes(design.set({"distal_end": -5}), "warning")
    assert "no_suspension" in codes(design.set({"volume": 5}), "warning")


def test_supracondylar_walls_close_in_above_the_condyles(limb):
    design = sa.propose_socket(limb, suspension="supracondylar")
    z, mould = limb.local("patellar_tendon")[2], limb.frame.to_local(design.socket.vertices)
    mould = trimesh.Trimesh(mould, design.socket.faces, process=False)

    def width(up_mm):
        cut = trimesh.intersections.mesh_plane(mould, [0, 0, 1], [0, 0, z + up_mm])[:, 0]
        return np.ptp(
            cut[np.abs(cut[:, 1] - limb.frame.to_local(design.handles["medial_supracondylar"])[1]) < 6, 0]
        )

    assert width(66) < max(width(30), width(40)) - 4
    assert limb.frame.to_local(design.trimline)[:, 2].max() > z + 75
    assert "no_suspension" not in codes(design)
    assert "no_suspension" in codes(design.set({"medial_supracondylar": -4, "lateral_supracondylar": -2}))


def test_a_scan_that_ends_at_the_condyles_cannot_be_held_above_them(whole):
    short = spoil.cropped(whole, 42).fit(["patellar_tendon"])
    assert "no_suspension" in codes(sa.propose_socket(short, suspension="supracondylar"), "warning")


def test_a_suspension_can_be_changed_back(limb, design):
    gripped = sa.propose_socket(limb, "ptb", suspension="supracondylar")
    assert sa.propose_socket(limb, gripped.template).suspension == "supracondylar"
    assert sa.propose_socket(limb, gripped.template, suspension="Sleeve").template == design.template


def test_a_clinic_s_own_suspension_goes_on_a_released_template(limb, tmp_path):
    released = sa.propose_socket(limb, RELEASED)
    assert released.suspension is None and not codes(released, "alert") and sa.make_shell(released).volume_ml

    (tmp_path / "ours.toml").write_text('extends = "suction"\ndepths_mm = { distal_end = -3.0 }')
    design = sa.propose_socket(limb, RELEASED, suspension=tmp_path / "ours.toml")
    assert (design.suspension, design.zones["distal_end"]) == ("suction", pytest.approx(-3, abs=0.1))


def test_an_unknown_suspension_is_refused(limb, arm):
    for subject, name, cause in ((limb, "sucton", "Did you mean 'suction'"), (arm, "pin", "no suspension")):
        with pytest.raises(sa.InputError, match=cause) as error:
            sa.propose_socket(subject, suspension=name)
        assert error.value.argument == "suspension"
