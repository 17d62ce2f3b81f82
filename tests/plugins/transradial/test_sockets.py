"""Arm sockets, measured with trimesh."""

import numpy as np
import pytest
import trimesh

import socketassist as sa
from socketassist.fabrication.checks import quick_flags
from socketassist.fabrication.specification import Specification
from socketassist_transradial import donning
from tests.support import arms, limbs, prostheses
from tests.support.limbs import codes


def upright(limb, mesh):
    return trimesh.Trimesh(limb.frame.to_local(mesh.vertices), mesh.faces, process=False)


@pytest.mark.parametrize(
    ("length", "flexion", "age"), [(60, 45, 30), (80, 70, 7), (130, 90, 30), (190, 20, 30), (260, 45, 30)]
)
def test_each_style_suspends_relieves_clears_and_bends(length, flexion, age):
    forearm = 251 * (0.68 if age == 7 else 1)
    limb = arms.typical(residual_fraction=length / forearm, flexion_deg=flexion, age_years=age).fit()
    skin, up = (
        upright(limb, limb.mesh),
        np.array([0, -np.sin(np.radians(flexion)), np.cos(np.radians(flexion))]),
    )
    medial, lateral = limb.local("medial_epicondyle"), limb.local("lateral_epicondyle")
    for style in arms.STYLES:
        design = sa.propose_socket(limb, style)
        mould, brim = upright(limb, design.socket), limb.frame.to_local(design.trimline)
        covered = [name for name in arms.BONY if (style, name) != ("three_quarter", "olecranon")]
        gaps = trimesh.proximity.signed_distance(mould, [limb.local(name) for name in covered])
        assert -gaps == pytest.approx([design.target_mm(name) for name in covered], abs=0.5)
        assert skin.bounds[0, 2] - mould.bounds[0, 2] > 3
        for side, bone in ((1, medial), (-1, lateral)):  # a pin pushed in above each epicondyle goes deeper
            above = bone + 24 * limb.scale * up + [30 * side, 0, 0]
            grip = mould.ray.intersects_location([above], [[-side, 0, 0]])[0][:, 0]
            assert (side * grip).max() < side * bone[0]
            assert ((brim - bone) @ up)[side * brim[:, 0] > 12].max() > 20 * limb.scale
        # At a right angle the upper arm lies along -y, and the front of the brim must stay under it.
        assert brim[0, 2] < -0.35 * (medial - lateral)[0]
        assert not codes(design) & {"no_suspension", "no_clearance", "flexion_limited", "pressure_on_bone"}
        assert not codes(design) & {"steep_grip", "extension_limited"}
        assert prostheses.grip_slope(design) <= 0.5
        assert limbs.folded_faces(design) == 0


@pytest.mark.parametrize("seed", range(6))
def test_within_the_cohort_every_descriptor_is_inside_its_interval(seed):
    fixed = {
        "fat": 0.5 * (seed % 3),
        "bulk": 0.9,
        "upper_bulk": 1,
        "flexion_deg": 10 + 12 * seed,
        "residual_fraction": 0.27 + 0.06 * seed,
    }
    design = sa.propose_socket(arms.synthetic(seed, **fixed).fit(), "northwestern")
    assert len(design.review.descriptors) == 15
    assert all(
        found.interval[0] <= found.socket <= found.interval[1] for found in design.review.descriptors.values()
    )


def test_the_three_quarter_socket_leaves_the_olecranon_out(arm):
    for style, covered in (("northwestern", True), ("three_quarter", False)):
        brim = arm.frame.to_local(sa.propose_socket(arm, style).trimline)
        assert (brim[len(brim) // 2, 2] > arm.local("olecranon")[2]) == covered


def test_a_full_upper_arm_gets_a_deeper_grip(data):
    design = sa.propose_socket(next(arms.public_arms()).fit(), "northwestern")
    assert design.zones["medial_supracondylar"] > 6 and prostheses.grip_slope(design) <= 0.5
    assert "no_suspension" not in codes(design)


def test_flags(arm):
    design = sa.propose_socket(arm, "northwestern")
    assert not codes(design, "warning", "alert")
    assert "no_clearance" in codes(design.adjust(distal_end=0))
    assert "no_suspension" in codes(design.adjust(medial_supracondylar=-6, lateral_supracondylar=-6))
    assert "flexion_limited" in codes(design.move_trimline(0, 45, 90))
    ledge = design.adjust(medial_supracondylar=13)
    assert "steep_grip" in codes(ledge) and prostheses.grip_slope(ledge) > 0.5


def test_only_the_three_quarter_socket_is_the_paper_s(arm):
    noted = {style for style in arms.STYLES if "other_style" in codes(sa.propose_socket(arm, style), "info")}
    assert noted == set(arms.STYLES) - {"three_quarter"}


def test_a_loose_socket_gets_one_flag_about_its_size_in_a_tape_s_words(arm):
    loose = sa.propose_socket(arm, "northwestern").resize(sock_ply=15)
    (flag,) = (flag for flag in loose.flags if flag.code == "descriptor")
    assert (flag.subject, flag.severity) == ("circumference_50", "alert")  # the best predictor
    assert "larger" in flag.message and "girth at half length" in flag.message
    assert "²" not in flag.message + flag.advice
    assert "2.5 % (95 % confidence interval 1.3 to 3.8)" in flag.source  # Table 3


def test_the_back_of_the_brim_lets_an_elbow_straighten_that_was_scanned_bent():
    design = sa.propose_socket(arms.typical(flexion_deg=88).fit(), "northwestern")
    assert "extension_limited" not in codes(design)
    assert "extension_limited" in codes(design.move_trimline(180, 25, 60), "warning")


def entry(design, **settings):
    return [flag for flag in quick_flags(design, sa.Fabrication(**settings)) if flag.code == "entry"]


def test_donning_is_judged_along_the_elbow_s_path(arm):
    design = sa.propose_socket(arm, "northwestern")
    assert not entry(design)
    (tight,) = entry(design.adjust(medial_supracondylar=9, lateral_supracondylar=9))
    (shut,) = entry(
        design.adjust(medial_supracondylar=18, lateral_supracondylar=18).move_trimline(0, 40, 120)
    )
    assert (tight.severity, shut.severity) == ("warning", "alert")
    # The same grips are easier to pass where the elbow can swing in through a lower front.
    deep = design.adjust(medial_supracondylar=9, lateral_supracondylar=9)
    shares = [donning.tightest(deep.move_trimline(0, mm, 110).review).share for mm in (-25, 0, 20)]
    assert shares == sorted(shares) and shares[0] < 0.8 * shares[2]


def test_a_bulbous_end_gets_a_pull_sock_hole(arm):
    design = sa.propose_socket(arms.typical(taper=0.25, bulb=0.2, residual_fraction=0.6).fit())
    (flag,) = entry(design, pull_sock=False)
    assert flag.subject == "distal_end" and "pull-sock" in flag.advice
    assert Specification(design).pull_sock and not Specification(sa.propose_socket(arm)).pull_sock


def test_outside_the_cohort_it_is_flagged_and_sized_by_the_template():
    design = sa.propose_socket(arms.typical(residual_fraction=1.0).fit(), "northwestern")
    assert "extrapolation" in codes(design)
    assert design.zones["distal_end"] == pytest.approx(-7, abs=0.5)
    assert design.review.sizing["area_50"] == pytest.approx(-4, abs=1.5)


@pytest.mark.parametrize(("zone", "more"), [("triceps", 4), ("cubital_fold", -4)])
def test_an_edit_at_the_brim_reaches_the_shell(arm, zone, more):
    design = sa.propose_socket(arm, "northwestern")
    edited = design.adjust(**{zone: design.target_mm(zone) + more})
    before, after = (upright(arm, sa.make_shell(each).mesh) for each in (design, edited))
    moved = after.vertices[np.argsort(-before.kdtree.query(after.vertices)[0])[:100]]
    assert trimesh.proximity.closest_point(before, moved)[1].max() == pytest.approx(4, abs=0.6)


def test_a_forearm_that_is_sunk_into_the_upper_arm_gets_a_sound_shell_and_a_warning():
    design = sa.propose_socket(arms.synthetic(45).fit(), "muenster")
    end = design.review.layout.depth(design.review.body)[:12]
    assert np.abs(np.diff(end, 2, axis=0)).max() < 0.25  # no crease where the zones meet
    assert "shallow_socket" in codes(design, "warning")
    assert upright(design.limb, sa.make_shell(design).mesh).is_watertight
