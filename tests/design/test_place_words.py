"""Patches and trimline points are named as a prosthetist would say them."""

import math
from itertools import combinations

import numpy as np
import pytest

from socketassist.case.sites import SAME_SITE_MM, site_of
from socketassist.case.visits import Finding
from socketassist.core.edits import Patch
from socketassist.design.place_words import patch_name, trim_point_label


def site(design, angle_deg, up_mm):
    return site_of(Finding(kind="pain", angle_deg=angle_deg, up_mm=up_mm), design)


@pytest.mark.parametrize(
    ("angle_deg", "up_mm", "name"),
    [
        (-94, -150, "Medial patch, 150 mm below the ischium"),
        (-113, -150, "Medial patch, 150 mm below the ischium, 20 mm towards the back"),
        (67, 20, "Lateral patch, 20 mm above the ischium, 20 mm towards the front"),
        (-12, 0.2, "Anterior patch, level with the ischium, 10 mm medially"),
        (168, -40, "Posterior patch, 40 mm below the ischium, 10 mm laterally"),
        (-168, -40, "Posterior patch, 40 mm below the ischium, 10 mm medially"),
    ],
)
def test_a_patch_is_named_by_its_side_and_its_level(angle_deg, up_mm, name):
    assert patch_name(math.radians(angle_deg), 50, up_mm, "ischium") == name


@pytest.mark.parametrize("datum", ["patellar_tendon", "x" * 18, "x" * 60])
def test_the_longest_name_is_one_that_a_patch_may_have(datum, design):
    first = patch_name(math.radians(46), 140, -600, datum)
    name = patch_name(math.radians(46), 140, -600, datum, taken=[first])
    assert design.edits.but(patches={name: Patch(depth_mm=-1, angle_deg=46, up_mm=-600)})


def test_two_places_at_one_level_never_share_a_patch(design):
    sites = [site(design, angle_deg, -80) for angle_deg in range(-180, 180, 7)]
    for first, second in combinations(sites, 2):
        assert first.patch != second.patch or np.linalg.norm(first.point - second.point) < SAME_SITE_MM.value


@pytest.mark.parametrize(
    "name", ["Patch 80 mm down at -94 deg", "Medial patch, 80 mm below the patellar tendon"]
)
def test_a_second_finding_finds_its_patch_under_any_name(name, design):
    patched = design.with_edits(
        design.edits.but(patches={name: Patch(depth_mm=-2, angle_deg=-94, up_mm=-80)})
    )
    assert site(patched, -90, -84).patch == name


def test_a_patch_that_was_moved_away_is_not_taken_for_the_one_of_its_old_place(design):
    name = site(design, -90, -80).patch
    moved = design.with_edits(design.edits.but(patches={name: Patch(depth_mm=-2, angle_deg=90, up_mm=-80)}))
    assert name == "Medial patch, 80 mm below the patellar tendon"
    assert site(moved, -90, -80).patch == f"{name} (2)"


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("ramus", "Trimline at the ramus"),
        ("front", "Trimline at the front"),
        ("medial", "Trimline at the medial side"),
        ("front_lateral", "Trimline at the anterolateral corner"),
        ("medial_wing_back", "Trimline at the back of the medial wing"),
        ("3", "Trimline point 3"),
    ],
)
def test_a_trimline_point_is_named_by_its_place(name, label):
    assert trim_point_label(name) == label
