"""An arm's printed parts, measured on their meshes."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

import socketassist as sa
from socketassist.fabrication import arrival
from socketassist.fabrication.checks import quick_flags
from socketassist.fabrication.specification import Specification, settings_for
from socketassist.geometry.frames import Frame, angle_deg
from tests.fabrication.measuring import as_manifold, hits
from tests.support import arms, prostheses
from tests.support.limbs import codes


@pytest.fixture(scope="module")
def design(arm):
    return sa.propose_socket(arm)


def shell_of(design, **settings):
    return sa.make_shell(design, sa.Fabrication(**settings))


def quick_codes(design, **settings):
    return {flag.code for flag in quick_flags(design, sa.Fabrication(**settings))}


@pytest.fixture(scope="module")
def myoelectric(design):
    return shell_of(design, forearm_mm=260, control="myoelectric", construction="two_piece", pull_sock=True)


def test_an_adult_s_forearm_is_hollow_light_and_as_long_as_asked(design):
    shell = shell_of(design, forearm_mm=260)
    assert prostheses.is_sound(shell.parts[0], slowly=True) and shell.mass_g <= 350
    assert prostheses.forearm_mm(design.limb, shell) == pytest.approx(260, abs=0.1)
    assert prostheses.intrusion_mm3(design, shell) < 1
    assert not codes(shell, "warning", "alert") | codes(design, "warning", "alert")
    solid = as_manifold(shell.mesh)
    assert solid.genus() == 3  # the wrist's screw holes, and no gap where the forearm meets the socket
    for angle in np.radians(np.arange(5, 360, 45)):
        walls = np.array(
            [hits(solid, (0, 0, z), (np.cos(angle), np.sin(angle), 0), 99) for z in range(25, 110, 20)]
        )
        assert np.diff(walls).ravel() == pytest.approx(2.4, abs=0.15)
        assert (np.diff(walls[:, 1]) > 0).all()  # it tapers to the wrist


def test_an_extension_is_hollow_and_a_prosthesis_without_a_length_is_called_short(design):
    short, extended = shell_of(design), shell_of(design, extension_mm=100)
    assert "short_prosthesis" in codes(short, "warning")
    assert extended.build_height_mm - short.build_height_mm == pytest.approx(100, abs=0.1)
    assert extended.mass_g - short.mass_g < 80  # 100 mm of a tube, 60 mm across and 2.4 thick, is 57 g


def test_the_length_comes_from_the_height_and_is_flagged_where_the_socket_needs_more(arm, design):
    tall = sa.propose_socket(replace(arm, patient=sa.Patient(height_cm=180)))
    assert Specification(tall).forearm_mm == 272 and not quick_codes(tall)
    assert quick_codes(design, forearm_mm=120) == {"long_prosthesis", "forearm_length"}
    assert quick_codes(design, forearm_mm=260, extension_mm=30) == {"extension_unused"}


def test_a_short_limb_s_forearm_has_the_style_s_preflexion_and_a_child_s_a_smaller_wrist():
    limb = arms.typical(age_years=7, residual_fraction=0.3).fit(units="mm")
    shell = shell_of(sa.propose_socket(limb, "muenster"), forearm_mm=170, control="body_powered")
    assert angle_deg(shell.frame.proximal, limb.frame.proximal) == pytest.approx(35)
    assert shell.frame.proximal @ limb.frame.anterior < 0  # so the wrist lies forwards
    assert np.ptp(shell.mesh.vertices[shell.mesh.vertices[:, 2] == 0, 0]) == pytest.approx(34, abs=0.5)
    assert prostheses.is_sound(shell.parts[0]) and len(shell.features["strap_anchor"]) == 2


def test_two_pieces_slide_together_and_the_screws_stop_short_of_the_skin(design, myoelectric):
    assert [part.name for part in myoelectric.parts] == ["shell", "forearm"]
    assert all(map(prostheses.is_sound, myoelectric.parts))
    assert prostheses.forearm_mm(design.limb, myoelectric) == pytest.approx(260, abs=0.1)
    socket, forearm = prostheses.assembled(myoelectric)
    assert 0.1 < socket.min_gap(forearm, 1) < 0.3
    for mm in (0, 6, 30):
        assert (socket.translate(mm * myoelectric.bench.proximal) ^ forearm).volume() < 0.5
    mould = as_manifold(myoelectric.bench.inverse.place(design.socket))
    assert min(as_manifold(screw).min_gap(mould, 2) for screw in myoelectric.features["screw"]) > 1


def test_an_electrode_s_seat_holds_its_face_on_the_skin(design, myoelectric):
    socket = as_manifold(myoelectric.bench.inverse.place(myoelectric.frame.place(myoelectric.mesh)))
    mould = as_manifold(myoelectric.bench.inverse.place(design.socket))
    for muscle, medial in (("flexor", True), ("extensor", False)):
        corners = myoelectric.features[f"{muscle}_electrode"][0].vertices
        centre = corners.mean(0)
        axes = np.linalg.svd(corners - centre)[2]
        along, out = axes[0], axes[np.abs(axes[:, :2] @ centre[:2]).argmax()]
        out = out * np.sign(out[:2] @ centre[:2])
        assert (centre[0] > 0) == medial and np.ptp(corners @ along) == pytest.approx(27.4, abs=0.2)
        start = centre - 20 * out
        assert not hits(socket, start, out, 60)  # the window
        seat = min(
            hits(socket, start + way * 12.2 * along + 4 * np.cross(along, out), out, 60)[0] for way in (-1, 1)
        )
        assert hits(mould, start, out, 60)[0] - (seat - 9.5) == pytest.approx(1.5, abs=0.6)
    bones, brim = prostheses.clearances_mm(design, myoelectric)
    assert bones > 20 and brim > 5


def test_the_wires_get_from_each_electrode_and_the_battery_to_the_wrist(myoelectric):
    parts = [
        as_manifold(myoelectric.bench.inverse.place(part.frame.place(part.mesh)))
        for part in myoelectric.parts
    ]
    for way in myoelectric.features["wire_way"]:
        assert sum((as_manifold(way) ^ part).volume() for part in parts) < 0.1 * as_manifold(way).volume()
    assert len(myoelectric.features["wire_way"]) == 3
    assert hits(parts[1], (0, 0, -1), (0, 0, 1), 60) == []


def test_the_battery_bay_is_sunk_into_the_forearm(myoelectric):
    forearm = myoelectric.parts[1]
    solid = as_manifold(myoelectric.bench.inverse.place(forearm.frame.place(forearm.mesh)))
    (pocket,), (housing,) = myoelectric.features["battery_bay"], myoelectric.features["battery_housing"]
    assert (as_manifold(pocket) ^ solid.hull()).volume() > 52 * 25 * 10
    low, high = np.percentile(housing.vertices[:, 2], [0, 100])
    outside = [np.ptp(np.vstack(solid.slice(z).to_polygons())[:, 1]) for z in np.arange(low - 6, high + 6, 2)]
    assert np.abs(np.diff(outside)).max() < 3  # a box on the outside would start with a step


def test_a_child_gets_a_smaller_battery(design):
    child = sa.propose_socket(arms.typical(age_years=7).fit(units="mm"))
    small, usual = (Specification(each).battery_mm for each in (child, design))
    assert np.prod(small) < np.prod(usual) / 2


def test_the_thinnest_wall_is_the_forearm_s_and_the_elbow_s_range_is_stated(myoelectric):
    near, far = hits(as_manifold(myoelectric.parts[1].mesh), (0, 0, 40), (1, 0, 0), 100)
    assert myoelectric.least_wall_mm == pytest.approx(far - near, abs=0.1)
    found = {each.key: each.value for each in myoelectric.dimensions}
    assert 0 <= found["elbow_extension_deg"] <= 45 and 90 <= found["elbow_flexion_deg"] <= 145


def test_an_electrode_is_movable_but_not_onto_a_bone(design):
    sites = {
        "flexor_angle_deg": -120,
        "flexor_below_mm": 80,
        "extensor_angle_deg": 100,
        "extensor_below_mm": 20,
    }
    shell = shell_of(design, forearm_mm=260, control="myoelectric", battery_mm=(100, 60, 20), **sites)
    found = {each.key: each.value for each in shell.dimensions}
    assert (found["flexor_angle_deg"], found["flexor_below_mm"]) == pytest.approx((-120, 80), abs=1.5)
    (moved,) = (flag for flag in shell.flags if flag.code == "electrode_moved")
    assert (moved.subject, moved.severity) == ("extensor_below_mm", "warning")
    assert prostheses.clearances_mm(design, shell)[0] > 20


def test_a_left_arm_is_the_mirror_of_a_right_one(arm, design):
    mirror = np.array([-1.0, 1, 1])
    left = replace(
        arm,
        side="left",
        frame=Frame(arm.frame.origin * mirror, arm.frame.axes * mirror),
        landmarks={
            name: replace(mark, position=mark.position * mirror) for name, mark in arm.landmarks.items()
        },
    )
    settings = {"forearm_mm": 250, "control": "body_powered", "pull_sock": True}
    right, left = shell_of(design, **settings), shell_of(sa.propose_socket(left), **settings)
    assert left.mass_g == pytest.approx(right.mass_g, rel=0.005)
    assert all(guide.vertices[:, 0].max() < 0 for guide in right.features["cable_anchor"])  # lateral
    for name in ("cable_anchor", "strap_anchor", "pull_sock_hole"):
        ours, theirs = (
            np.vstack([mesh.vertices for mesh in shell.features[name]]) for shell in (right, left)
        )
        assert cKDTree(ours * mirror).query(theirs)[0].max() < 0.05


def test_the_other_arm_gives_the_length_and_its_mirrored_shape(design, tmp_path):
    mesh, length = prostheses.intact_arm(250, 80, bulge_mm=9)
    mesh.apply_scale([-0.001, 0.001, 0.001])  # a left arm, in metres and in any pose
    mesh.vertices = Rotation.random(rng=np.random.default_rng(2)).apply(mesh.vertices) + 0.4
    mesh.export(tmp_path / "other.ply")
    settings = sa.Fabrication(other_arm=tmp_path / "other.ply").self_contained()
    sa.save_case(sa.Case(design, settings), tmp_path / "arm.socketcase")
    (tmp_path / "other.ply").unlink()
    shell = sa.make_shell(design, sa.load_case(tmp_path / "arm.socketcase").fabrication)
    assert prostheses.forearm_mm(design.limb, shell) == pytest.approx(length, abs=6)
    solid = as_manifold(shell.mesh)
    lateral, medial = (hits(solid, (0, 0, 100), (side, 0, 0), 99)[-1] for side in (-1, 1))
    assert lateral > medial + 2.5


@pytest.mark.parametrize(
    ("flexion", "lowest", "cause"), [(5, -400, "no bent elbow"), (80, -200, "wrist|measures")]
)
def test_an_other_arm_that_is_straight_or_has_no_hand_is_refused(design, tmp_path, flexion, lowest, cause):
    mesh = prostheses.intact_arm(250, flexion)[0]
    mesh.update_faces(mesh.triangles_center[:, 2] > lowest)
    mesh.export(tmp_path / "other.stl")
    settings = sa.Fabrication(other_arm=tmp_path / "other.stl")
    assert settings_for(design, settings)  # a form still opens
    with pytest.raises(sa.InputError, match=cause) as refused:
        quick_flags(design, settings)
    assert refused.value.fields["key"] == "other_arm"


def test_a_socket_with_no_front_wall_still_gets_its_forearm():
    sunk = arms.synthetic(4006, residual_fraction=0.22, flexion_deg=95).fit()
    design = sa.propose_socket(sunk, "three_quarter")
    shell = shell_of(design, forearm_mm=260)
    assert "shallow_socket" in codes(design)
    assert prostheses.is_sound(shell.parts[0]) and prostheses.intrusion_mm3(design, shell) < 1


def test_a_check_socket_with_no_fitting_stands_on_a_plain_base(design):
    shell = shell_of(design, fitting="none")
    assert as_manifold(shell.mesh).genus() == 0 and not shell.topples
    assert "short_prosthesis" not in codes(shell)


def test_a_whole_prosthesis_is_checked_by_its_socket_and_not_by_its_hollow_forearm(design):
    mesh = shell_of(design, forearm_mm=260).mesh
    review = sa.check_socket(design.limb, sa.Scan(mesh.vertices, mesh.faces), design.template)
    assert review.zones["distal_end"] == pytest.approx(design.zones["distal_end"], abs=1)


def test_no_width_that_is_checked_on_arrival_runs_into_an_electrode_s_seat(myoelectric, monkeypatch):
    def widths():
        return [each.value for each in arrival.arrival_checks(myoelectric) if "side to side" in each.label]

    monkeypatch.setattr(arrival, "LEVELS", np.linspace(0.3, 1, 12))
    kept = widths()
    monkeypatch.setattr(arrival, "RECESS_MM", np.inf)
    # The wall widens gently, so only a seat makes a width jump from one level to the next.
    assert len(kept) > 3 and np.diff(kept).max() < 3 < np.diff(widths()).max()


def test_an_electrode_that_has_half_of_its_site_is_not_called_usual(design):
    made = sa.Fabrication(
        control="myoelectric", flexor_below_mm=50, extensor_angle_deg=70, extensor_below_mm=45
    )
    (flag,) = (
        each for each in sa.Case(design).with_fabrication(made).flags if each.code == "electrode_sites"
    )
    assert flag.message.startswith("No value was given for the flexor electrode's angle, so the usual one")
