import numpy as np
import pytest

import socketassist as sa
from socketassist.fabrication.hardware import DistalFitting, Valve, built_in, load_hardware
from socketassist.fabrication.settings import Fabrication, setting_named
from socketassist.fabrication.shell import make_shell
from socketassist.fabrication.specification import settings_for
from tests.fabrication.measuring import as_manifold, hits, reloaded

OWN = """
title = "One stud"
face_diameter_mm = 50
basis = "assumed"
source = "a test"
holes = [{ x_mm = 12, y_mm = -5, diameter_mm = 8, depth_mm = 10 }]
"""


def test_the_built_in_parts_load():
    assert set(built_in(DistalFitting)) >= {"none", "four_hole", "pin_lock", "wrist_unit"}
    assert all(
        load_hardware(kind, name).citation for kind in (DistalFitting, Valve) for name in built_in(kind)
    )


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"wall_mm": 0.5}, "the wall can't be 0.5 mm. It should be from 1.5 to 15 mm"),
        ({"wall_mm": float("nan")}, "the wall can't be nan"),
        ({"wall_mm": "thick"}, "the wall can't be 'thick'"),
        ({"wall_mm": True}, "the wall can't be True"),
        ({"wal_mm": 5}, "Did you mean 'wall_mm'"),
        ({"label": "Иван"}, "the label can't have 'И'"),
        ({"aop_spokes": 3}, "the AOP spokes can't be 3"),
        ({"fitting": 4}, "the adapter can't be 4"),
        ({"fitting": {"title": "x"}}, "is missing"),
        ({"printer_mm": (200, 200)}, "the printer can't be"),
    ],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(sa.InputError, match=cause):
        Fabrication(**settings)
    with pytest.raises(sa.InputError, match=cause):
        Fabrication().changed(**settings)


def test_a_misspelt_fitting_gets_the_nearest_name(design):
    with pytest.raises(sa.InputError, match="Did you mean 'four_hole'"):
        make_shell(design, Fabrication(fitting="fourhole"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("depth_mm", "dept_mm", "Did you mean 'depth_mm'"),
        ("x_mm = 12", "x_mm = 22", "face_diameter_mm at least 57"),
        ("depth_mm = 10", "nut = true", r"\[nut\] table"),
        ('"a test"', "a test", "isn't valid TOML"),
    ],
)
def test_a_bad_fitting_file_is_named_with_its_fault(old, new, cause, tmp_path):
    (tmp_path / "own.toml").write_text(OWN.replace(old, new))
    with pytest.raises(sa.InputError, match=f"own.toml: .*{cause}"):
        load_hardware(DistalFitting, str(tmp_path / "own.toml"))


def test_a_user_s_fitting_outlives_its_file_and_is_not_mirrored_on_a_left_limb(left_design, tmp_path):
    (path := tmp_path / "own.toml").write_text(OWN)
    settings = Fabrication(fitting=path, valve=False, wall_mm=5, printer_mm=(250, 210, 400)).self_contained()
    path.unlink()
    reopened = Fabrication.model_validate_json(settings.model_dump_json())
    assert reopened == settings == Fabrication.model_validate(settings.model_dump(mode="json"))
    solid = as_manifold(reloaded(make_shell(left_design, reopened)))
    depths = [hits(solid, (x, -5.1, -1), np.array([0, 0, 1]), 12)[0] - 1 for x in (12, -12)]
    assert depths == pytest.approx([10, 0], abs=0.02)


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("wall_mm", " 5,5 ", 5.5),
        ("vents", "Yes", True),
        ("printer_mm", "250X210x220", (250, 210, 220)),
        ("alignment", "Limb_Axis", "limb_axis"),
        ("label", "007", "007"),
        ("aop_spokes", "90", 90),
        ("wall_mm", "", None),
    ],
)
def test_typed_text_becomes_the_setting_s_own_kind_of_value(key, typed, value):
    setting = setting_named(key)
    assert setting.parse(typed) == value == setting.parse(setting.format(value))


def test_a_form_lists_what_applies_with_its_usual_value(design):
    plain = {setting.key: setting for setting in settings_for(design)}
    assert plain["wall_mm"].usual == 6 and "four_hole" in plain["fitting"].choices
    assert not {"vent_diameter_mm", "forearm_mm"} & plain.keys()
    chosen = {setting.key: setting for setting in settings_for(design, Fabrication(vents=True, windows=True))}
    assert chosen["vents"].value and "vent_diameter_mm" in chosen and chosen["inner_socket"].usual


def test_another_level_s_setting_is_refused(design):
    with pytest.raises(sa.InputError, match="transradial"):
        make_shell(design, Fabrication(forearm_mm=250))
