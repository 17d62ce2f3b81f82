import numpy as np
import pytest

import socketassist as sa
from socketassist.case.difference import is_one_scan
from tests.support import plant


def test_a_planted_carve_is_the_whole_difference(design):
    carved = design.add_patch("scar", 3, angle_deg=180, up_mm=-90)
    change = sa.compare_sockets(design, sa.Case(carved, sa.Fabrication(wall_mm=7)), weight_kg=80)
    assert change.tighter_mm.max() == pytest.approx(3, abs=0.2) and change.tighter_mm.min() > -0.1
    assert {f"scar: none to {carved.control('patch.scar').measured:.1f} mm.", "Wall: usual to 7 mm."} <= set(
        change.edits
    )
    assert (
        change.girths_mm[0][0] == pytest.approx(change.girths_mm[0][1]) and change.volume_change_percent < 0
    )
    assert change.load.pressure_kpa.flat[change.tighter_mm.argmax()] > 5


def test_sockets_on_two_scans_are_laid_over_each_other(known, design):
    later = plant.shrunk(known, 7).posed(np.random.default_rng(0)).fit()
    change = sa.compare_sockets(design, sa.propose_socket(later, "ptb"))
    assert change.volume_change_percent == pytest.approx(-7, abs=1) and not change.flags
    assert not is_one_scan(design.limb, later) and is_one_scan(design.limb, known.fit(["patellar_tendon"]))
