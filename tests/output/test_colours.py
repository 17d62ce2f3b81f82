import numpy as np

from socketassist.output.pictures.colours import pressure_top_kpa


def test_a_pressure_scale_covers_its_peak_and_stays_put_under_a_small_change():
    for peak in np.geomspace(15, 2000, 300):
        top = pressure_top_kpa([3, peak])
        assert peak < top < 3 * peak
        assert {pressure_top_kpa([share * peak], top) for share in (0.9, 1, 1.14)} == {top}


def test_a_thigh_has_one_scale_at_72_and_at_80_kg():
    assert pressure_top_kpa([47]) == pressure_top_kpa([53]) == 80


def test_a_scale_that_no_longer_serves_is_replaced():
    assert [pressure_top_kpa([peak], 160) for peak in (30, 60, 160, 161)] == [40, 160, 160, 240]
