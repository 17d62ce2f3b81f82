import numpy as np
import pytest

import socketassist as sa
from tests.support import limbs


def means(load):
    return np.array([zone.mean_kpa for zone in load.zones.values()])


@pytest.mark.parametrize(
    ("zone", "step_mm"), [("patellar_tendon", 2), ("fibular_head", 2), ("distal_end", -2)]
)
def test_a_preview_is_near_the_converged_estimate(design, zone, step_mm):
    before = means(sa.estimate_load(design, 80))
    edited = design.set({zone: design.control(zone).value + step_mm})
    first, true = means(sa.preview_load(edited, 80)), means(sa.estimate_load(edited, 80))
    assert (np.abs(first - true) <= np.maximum(0.1 * true, 5)).all()
    assert np.abs(first - true).max() < np.abs(before - true).max() / 2


def test_a_preview_follows_skin_that_sticks_again_in_a_socket_that_was_loose(data):
    leg = next(each for each in limbs.public_legs() if each.name == "draw-03")
    design = sa.propose_socket(leg.fit(), "ptb")
    sa.estimate_load(design.set({"volume": 3}), 80)
    first, true = means(sa.preview_load(design, 80)), means(sa.estimate_load(design, 80))
    assert (np.abs(first - true) <= np.maximum(0.1 * true, 5)).all()


def test_with_no_edit_a_preview_is_the_estimate(design):
    load = sa.estimate_load(design, 80)
    assert sa.preview_load(design, 80).pressure_kpa == pytest.approx(load.pressure_kpa, abs=0.1)


def test_there_is_no_preview_from_another_load_or_a_distant_socket(design):
    sa.estimate_load(design, 80)
    assert sa.preview_load(design, 100) is None
    assert sa.preview_load(design, 80, "push_off") is None
    assert sa.preview_load(design.adjust(patellar_tendon=16), 80) is None
    assert sa.preview_load(design.set({"trimline_front": -15}), 80) is None


@pytest.mark.parametrize("level", ["transtibial", "transradial", "transfemoral"])
def test_no_peak_is_under_its_mean(level):
    design = sa.propose_socket(sa.fit_limb(sa.synthetic_scan(level, None), level))
    # Deep reliefs bear on their flanks alone.
    design = design.adjust(**{name: mm - 3 for name, mm in design.zones.items() if mm < 0})
    load, preview = sa.estimate_load(design, 80), sa.preview_load(design.resize(percent=-1), 80)
    assert all(zone.peak_kpa >= zone.mean_kpa for each in (load, preview) for zone in each.zones.values())
    assert all(min(np.subtract(z.peak_range_kpa, z.mean_range_kpa)) >= 0 for z in load.zones.values())
    on_flanks = [zone for zone in load.zones.values() if zone.mean_kpa > load.pressure_kpa[zone.peak_node]]
    assert on_flanks or level == "transfemoral"  # whose soft flesh fills its reliefs
