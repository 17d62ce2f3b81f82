"""Sockets with planted carves and faults, remeshed and moved."""

from dataclasses import replace

import numpy as np
import pytest

import socketassist as sa
from tests.support import arms, limbs, plant, spoil
from tests.support.limbs import codes


def checked(limb, socket, seed=0, **options):
    rng = np.random.default_rng(seed)
    return sa.check_socket(limb, socket.posed(rng).scan(), "ptb", **options)


def assert_recovered(review, leg, socket):
    z = review.limb.landmarks["patellar_tendon"].position[2]
    assert {name: review.zones[name] for name in plant.SOUND} == pytest.approx(plant.SOUND, abs=1)
    assert review.sizing["volume"] == pytest.approx(
        100 * (plant.volume_below(socket, z) / plant.volume_below(leg, z) - 1), abs=1
    )
    assert not codes(review, "alert")


@pytest.fixture(scope="module")
def sound(known):
    return plant.rectified(known)


@pytest.mark.parametrize("form", ["closed mould", "open surface", "two walls", "metres"])
def test_planted_depths_are_recovered_from_any_form_in_any_pose(form, known, limb, sound):
    socket = {
        "closed mould": lambda: spoil.capped(sound),
        "open surface": lambda: plant.remeshed(plant.trimmed(sound), np.random.default_rng(1)),
        "two walls": lambda: plant.walled(plant.trimmed(sound)),
        "metres": lambda: replace(sound, vertices=sound.vertices / 1000),
    }[form]()
    review = checked(limb, socket)
    assert_recovered(review, known, sound)
    assert review.origin.realigned
    assert review.origin.trimline_found == (form in ("open surface", "two walls"))
    if review.origin.trimline_found:
        x, y, z = (review.trimline - known.landmarks["patellar_tendon"] - [0, 50, 0]).T
        assert np.abs(z - 32 - 13 * np.cos(np.arctan2(x, -y)) + 16 * np.cos(2 * np.arctan2(x, -y))).mean() < 4


@pytest.mark.parametrize("name", ["release-mean", "draw-14", "cut-160"])
def test_planted_depths_on_public_legs(name, data):
    leg = plant.dense(next(leg for leg in limbs.public_legs() if leg.name == name), 4)
    socket = plant.rectified(leg)
    assert_recovered(checked(leg.fit(), plant.remeshed(socket, np.random.default_rng(2))), leg, socket)


def test_a_large_distal_gap_is_not_averaged_away(known, limb):
    review = checked(limb, plant.rectified(known, plant.SOUND | {"distal_end": -15}))
    assert review.zones["distal_end"] == pytest.approx(-15, abs=1)
    assert "distal_gap" in codes(review)


def test_a_pair_that_overlays_is_kept_unless_it_is_to_be_realigned(limb, sound):
    sunk = sound.mapped(np.eye(3), (0, 0, -3)).scan()
    kept, moved = (sa.check_socket(limb, sunk, "ptb", realign=realign) for realign in (False, True))
    assert (kept.zones["distal_end"], moved.zones["distal_end"]) == pytest.approx((-8, -5), abs=0.6)
    assert np.array(kept.origin.matrix) == pytest.approx(np.eye(4), abs=1e-9)
    assert np.array(moved.origin.matrix)[:3, 3] == pytest.approx([0, 0, 3], abs=0.6)


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ("bone", "pressure_on_bone"),
        ("void", "void"),
        ("step", "sharp_step"),
        ("low bar", "bar_misplaced"),
        ("high bar", "bar_misplaced"),
        ("other side", "other_side"),
    ],
)
def test_a_planted_fault_is_flagged(fault, code, known, limb):
    assert code in codes(checked(limb, plant.faulty(known, fault)), "warning", "alert")


def test_another_limb_s_socket_is_flagged(limb):
    other = spoil.cropped(limbs.synthetic(3, flexion_deg=10), 150)
    assert "other_limb" in codes(checked(limb, plant.rectified(other)), "warning", "alert")


@pytest.mark.parametrize("level", ["limb", "arm"])
@pytest.mark.parametrize("file", ["socket.stl", "moved", "shell.stl"])
def test_our_own_files_give_back_the_design(level, file, request, tmp_path):
    limb = request.getfixturevalue(level)
    design = sa.propose_socket(limb, "ptb" if level == "limb" else "northwestern")
    mesh = sa.make_shell(design).mesh if file == "shell.stl" else design.socket
    socket = limbs.Known("own", mesh.vertices, mesh.faces, {})
    review = sa.check_socket(
        limb, (socket.posed(np.random.default_rng(3)) if file == "moved" else socket).scan(), design.template
    )
    at_brim = ("hamstring", "supracondylar", "cubital", "triceps") * (file == "shell.stl")  # it flares there
    for name, depth in design.zones.items():
        assert review.zones[name] == pytest.approx(depth, abs=0.3) or any(word in name for word in at_brim), (
            name
        )
    assert review.sizing["volume"] == pytest.approx(
        design.review.sizing["volume"], abs=0.3 if file != "shell.stl" else 1
    )
    assert not codes(review, "alert")
    for name, found in design.review.descriptors.items():
        assert review.descriptors[name].socket == pytest.approx(
            found.socket, rel=0.03 if file == "shell.stl" else 0.005
        )


def test_a_left_limb_takes_a_left_socket(known, sound):
    left = known.mirrored().fit()
    assert checked(left, sound.mirrored()).zones["fibular_head"] == pytest.approx(-2.5, abs=1)


def test_the_sound_socket_ranks_first(known, limb, sound):
    sockets = {
        "bony": plant.rectified(known, plant.SOUND | {"fibular_head": 4}),
        "plain": known,
        "sound": sound,
    }
    ranking = sa.rank_sockets(
        {name: sa.check_socket(limb, socket.scan(), "ptb") for name, socket in sockets.items()}
    )
    assert [entry.name for entry in ranking] == ["sound", "plain", "bony"]
    assert "over bone" in " ".join(ranking[-1].reasons)


def test_what_is_no_socket_is_refused(limb, known):
    sheet = sa.Scan([[0, 0, 0], [90, 0, 0], [0, 90, 0], [90, 90, 1]], [[0, 1, 2], [1, 3, 2]])
    for socket in (sheet, known.mapped(2.2 * np.eye(3)).scan("mm")):
        with pytest.raises(sa.FitError):
            sa.check_socket(limb, socket)


def test_the_vendor_s_socket_can_be_measured(data):
    socket = sa.load_scan(data / "real" / "ptb-socket.AOP")
    limb = sa.fit_limb(socket, "transtibial")
    assert limb.landmarks["patellar_tendon"].position[2] == pytest.approx(127.48, abs=0.5)
    assert sa.check_socket(limb, socket).sizing["volume"] == pytest.approx(0, abs=0.5)


def test_a_long_limb_s_socket_is_found_in_every_pose():
    leg = spoil.cropped(limbs.typical(residual_fraction=0.62, sag_medial_mm=14), 100)
    limb, socket = leg.fit(), plant.rectified(leg)
    assert max(checked(limb, socket, seed).origin.mismatch_mm for seed in range(5)) < 0.3


def test_an_open_socket_on_a_short_bent_arm_is_not_refused():
    design = sa.propose_socket(arms.typical(residual_fraction=0.22, flexion_deg=60).fit(), "three_quarter")
    shell = sa.make_shell(design).mesh
    review = sa.check_socket(design.limb, sa.Scan(shell.vertices, shell.faces), "three_quarter")
    assert review.zones["distal_end"] == pytest.approx(design.zones["distal_end"], abs=1)
    assert not sa.result(review)["sockets"][0]["zones"]["olecranon"]["in_socket"]


def test_a_mould_s_lid_is_no_step(data):
    cast = plant.dense(limbs.public_cast("cast-1"), 4)
    mould = cast.mesh.slice_plane([0, 0, 10], [0, 0, -1])
    mould.merge_vertices()
    mould = spoil.capped(limbs.Known("mould", mould.vertices, mould.faces, {}))
    assert "sharp_step" not in codes(sa.check_socket(cast.fit(), mould.scan()))


def test_the_limb_itself_has_no_change_of_volume(known, limb):
    assert sa.check_socket(limb, known.scan()).sizing["volume"] == pytest.approx(0, abs=0.15)


def test_a_review_never_replaces_a_design_s_report(design, tmp_path):
    sa.write_design(design, tmp_path)
    before = (tmp_path / "report.pdf").read_bytes()
    with pytest.raises(sa.OutputError, match="holds a design"):
        sa.write_review(design.review, tmp_path, force=True)
    assert (tmp_path / "report.pdf").read_bytes() == before


def test_a_limb_is_its_own_socket_up_to_its_pointed_tip(data):
    scan = sa.load_scan(data / "real/marked-left.ply")
    review = sa.check_socket(sa.fit_limb(scan, "transtibial", "left"), scan)
    assert abs(review.depth[review.inside]).max() < 0.3


def test_a_socket_with_room_all_round_stays_in_place_and_suggests_a_liner(known, limb):
    roomy = sa.Scan(known.mesh.vertices + 7 * known.mesh.vertex_normals, known.mesh.faces, "mm")
    review = sa.check_socket(limb, roomy)
    assert not review.origin.realigned and "other_limb" not in codes(review)
    assert next(flag.value for flag in review.flags if flag.code == "liner_suggested") == pytest.approx(
        7, abs=0.3
    )
