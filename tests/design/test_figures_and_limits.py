"""A flag's figure never reads the same as the limit that it has passed."""

import re
from types import SimpleNamespace

import numpy as np
import pytest

import socketassist as sa
from socketassist.core.display_units import DisplayUnits
from socketassist.core.flags import decimals_apart
from socketassist.core.restating import restated
from socketassist.socket import checks
from socketassist_legs.fittings import weight_beside
from tests.support import limbs


@pytest.mark.parametrize(
    ("value", "limit", "decimals"),
    [(-11.3, -11.1, 1), (-11.12, -11.09, 2), (4.001, 4, 3), (-0.01, 0.01, 2), (4, 4, 1)],
)
def test_decimals_are_added_only_to_tell_two_figures_apart(value, limit, decimals):
    assert decimals_apart(value, limit, 1) == decimals


@pytest.mark.parametrize(("beyond", "flare"), [(0.001, 0), (0.02, 0), (0.1, 0.3), (2, 0)])
def test_a_size_that_is_flagged_is_seen_to_be_outside_its_range(beyond, flare, design):
    sizing = design.template.sizing["volume"]
    wall = checks.usual_sizing(sizing.change_percent, sizing.sd)[0] - beyond
    review = SimpleNamespace(
        layout=SimpleNamespace(template=SimpleNamespace(sizing={"volume": sizing})),
        wall_sizing={"volume": wall},
        sizing={"volume": wall + flare},
        shaping=None,
    )
    (flag,) = checks._sizing(review)
    *_, judged, low, _ = map(float, re.findall(r"[+-]\d+\.\d+", flag.message))
    assert judged < low


def test_a_weight_just_over_its_limit_reads_so_in_kilograms_and_in_pounds():
    assert (weight_beside(125.04, 125), weight_beside(131.088, 125)) == ("125.04", "131.1")
    said = restated("It is meant for up to 125 kg, and they weigh 125.01 kg.", DisplayUnits(weights="lb"))
    limit, weight = map(float, re.findall(r"([\d.]+) lb", said))
    assert limit < weight


def test_a_smaller_size_beside_a_relief_is_not_read_as_that_relief(data):
    patient = sa.Patient(weight_kg=87, height_cm=168, age_years=61, skin="fragile")
    limb = sa.fit_limb(sa.load_scan(data / "legs/cut-160/skin.ply"), "transtibial", "right", patient=patient)
    design = sa.propose_socket(sa.confirm_landmarks(limb), "hydrostatic", interface="gel_6mm")
    design = design.set({"fibular_head": -2, "girth_75": 380})
    for mm in (-0.6, -0.9, -1.2):
        smaller = design.set({"all_round": mm})
        assert smaller.zones["lateral_hamstring"] == pytest.approx(design.zones["lateral_hamstring"], abs=0.2)


@pytest.mark.parametrize("style", ["hydrostatic", "tsb"])
def test_a_small_change_of_size_makes_a_small_change_to_every_zone(data, style):
    limb = next(limbs.public_legs()).fit()
    design = sa.propose_socket(limb, style, interface="gel_6mm")
    depths = [list(design.set({"all_round": -0.3 * step}).zones.values()) for step in range(5)]
    assert np.abs(np.diff(depths, axis=0)).max() < 0.8  # the flesh takes the reliefs' share too


def test_an_outline_that_jumps_to_the_far_wall_is_refused_but_one_round_the_end_is_not(design):
    skin, datum_z = design.review.layout.skin, design.review.layout.datum_z

    def loop(angles_deg, below_mm):
        return design.limb.frame.to_world(skin.point_at(np.radians(angles_deg), datum_z - np.array(below_mm)))

    with pytest.raises(sa.InputError, match="jumps to the other side"):
        design.add_outline("a", loop([-15, 15, 15, 170, 190, -15], [50, 50, 30, 20, 20, 30]), -3)
    round_end = design.add_outline("a", loop([0, 90, 180, 270], [100] * 4), -3)
    assert round_end.zones["distal_end"] == pytest.approx(design.zones["distal_end"] - 3, abs=0.3)


@pytest.mark.parametrize("how", ["patch", "outline", "brush"])
def test_a_relief_made_by_hand_keeps_its_depth_in_a_socket_that_is_smaller_all_round(design, how):
    skin, datum_z = design.review.layout.skin, design.review.layout.datum_z
    angles, heights = np.radians([180, 160, 200, 200, 160]), datum_z - np.array([85, 70, 70, 100, 100])
    local = skin.point_at(angles, heights)
    middle, *corners = design.limb.frame.to_world(local)
    relieved = {
        "patch": lambda: design.add_patch("scar", -3, at=middle),
        "outline": lambda: design.add_outline("scar", corners, -3),
        "brush": lambda: design.brush("relieve", [middle], radius_mm=20, depth_mm=3),
    }[how]()
    node = np.linalg.norm(skin.points - local[0], axis=-1).argmin()
    smaller, plain = (each.set({"all_round": -1.2}).review for each in (relieved, design))
    assert smaller.socket.radii.flat[node] == pytest.approx(relieved.review.socket.radii.flat[node], abs=0.05)
    lost = (smaller.sizing["volume"] - relieved.review.sizing["volume"]) / (
        plain.sizing["volume"] - design.review.sizing["volume"]
    )
    assert lost == pytest.approx(1, abs=0.03)
