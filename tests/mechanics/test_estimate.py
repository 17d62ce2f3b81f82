from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import socketassist as sa
from socketassist.geometry import grid
from socketassist.geometry.mesh import Mesh
from socketassist.mechanics import newton
from tests.support.limbs import codes
from tests.support.loads import afresh, on_limb

WEIGHT_N = 80 * 9.80665


@pytest.fixture(scope="module")
def load(design):
    return sa.estimate_load(design, weight_kg=80)


def figures(load):
    return np.array([(zone.mean_kpa, zone.peak_kpa, *zone.peak_range_kpa) for zone in load.zones.values()])


def test_the_socket_carries_the_body_weight(load):
    assert load.case.name == "standing"
    assert load.support_n == pytest.approx(WEIGHT_N, rel=1e-3)
    assert load.imbalance[0] < 1e-3 * WEIGHT_N
    assert load.imbalance[1] < 1e-3 * WEIGHT_N * 100
    assert "measured pressures" in load.caveat


def test_the_maps_add_up_to_the_weight_within_coulombs_limit(load, design):
    areas = grid.area_vectors(design.review.socket.points)
    by_pressure, by_shear = (
        -(load.pressure_kpa * areas[..., 2]).sum() / 1000,
        (load.shear_kpa * np.hypot(*areas.T[:2]).T).sum() / 1000,
    )
    assert by_pressure < WEIGHT_N < 1.1 * (by_pressure + by_shear)
    assert load.pressure_kpa.shape == design.review.depth.shape
    assert (load.shear_kpa <= 0.5 * load.pressure_kpa + 1e-6).all()
    assert not load.pressure_kpa[int(design.review.trim.max()) + 25 :].any()


def test_carves_bear_more_than_the_reliefs_beside_them(load):
    zones = load.zones
    assert 50 < zones["patellar_tendon"].peak_kpa < 300
    assert zones["patellar_tendon"].mean_kpa > 3 * zones["tibial_tuberosity"].mean_kpa
    assert zones["medial_paratibial"].mean_kpa > 1.5 * zones["tibial_crest"].mean_kpa
    assert 1 < load.sink_mm < 10
    assert not codes(load, "warning", "alert")


def test_every_figure_lies_inside_its_range(load):
    for zone in load.zones.values():
        assert 0 <= zone.mean_range_kpa[0] <= zone.mean_kpa < zone.mean_range_kpa[1]
        assert 0 <= zone.peak_range_kpa[0] <= zone.peak_kpa < zone.peak_range_kpa[1]
        assert load.pressure_kpa[zone.peak_node] == zone.peak_kpa
    assert load.sink_range_mm[0] < load.sink_mm < load.sink_range_mm[1]
    assert load.end_share_range[0] < load.end_share < load.end_share_range[1]
    assert (load.pressure_range_kpa[0] <= load.pressure_kpa).all()


def test_a_comparison_tells_a_deeper_bar_from_no_change(design, load):
    change = sa.compare_loads(load, sa.estimate_load(design.adjust(patellar_tendon=8.7), 80))
    bar, far = change.zones["patellar_tendon"].peak_kpa, change.zones["fibular_head"].peak_kpa
    assert bar.change > 0 and bar.clear and not far.clear
    assert bar.uncertainty < np.ptp(load.zones["patellar_tendon"].peak_range_kpa) / 2
    *clear, unclear = change.described()
    assert "Patellar bar, peak: up" in " ".join(clear)
    assert "Fibular head" not in " ".join(clear)
    assert unclear == "Every other change is smaller than its uncertainty."


def test_a_loose_short_socket_bears_on_the_end(design, load):
    loose = sa.estimate_load(design.resize(percent=14).lengthen(-10), 80)
    assert load.end_share + 0.1 < loose.end_share <= 1
    assert "end_bearing" in codes(loose) - codes(load)
    assert not codes(loose, "alert")


@pytest.mark.parametrize(("depth", "code"), [(5.0, "bone_bearing"), (10.0, "peak_on_bone")])
def test_a_carve_on_bone_is_flagged_where_it_is(design, depth, code):
    flags = sa.estimate_load(design.adjust(tibial_crest=depth), 80).flags
    flag = next(flag for flag in flags if flag.subject == "tibial_crest")
    assert flag.code == code
    assert design.limb.frame.to_local(np.array(flag.position))[1] < 0  # at the front


def test_earlier_estimates_and_other_threads_change_nothing(design, load):
    designs = [design.resize(percent=-4), design, design.adjust(fibular_head=-4.0), design]
    with ThreadPoolExecutor(2) as threads:
        loads = list(threads.map(lambda one: sa.estimate_load(one, 80), designs))
    for again in loads[1::2]:
        assert figures(again)[:, :2] == pytest.approx(figures(load)[:, :2], abs=0.3)
        assert figures(again)[:, 2:] == pytest.approx(figures(load)[:, 2:], abs=1.5)
        assert again.sink_mm == pytest.approx(load.sink_mm, abs=0.01)


def test_heel_strike_loads_the_tibias_end_and_push_off_the_tendon(design, load):
    heel, push = (sa.estimate_load(design.review, 80, name).zones for name in ("heel_strike", "Push-off"))
    assert heel["distal_tibia"].mean_kpa > load.zones["distal_tibia"].mean_kpa > push["distal_tibia"].mean_kpa
    assert (
        heel["patellar_tendon"].mean_kpa
        < load.zones["patellar_tendon"].mean_kpa
        < push["patellar_tendon"].mean_kpa
    )


def test_balance_is_an_edit_that_unloads_the_bones(design, load):
    balanced = sa.balance(design, weight_kg=80)
    after = sa.estimate_load(balanced, 80)
    assert after.bone_peak_kpa < 0.95 * load.bone_peak_kpa
    assert after.sink_mm < load.sink_mm + 0.25
    assert not balanced.edits.but(depths={})
    assert codes(balanced, "warning", "alert") <= codes(design, "warning", "alert")
    for name, depth in balanced.edits.depths.items():
        low, high = design.template.zones[name].usual_mm
        assert low <= depth <= high
        assert depth < design.target_mm(name) or design.target_mm(name) >= 0


def test_a_liner_cushions_the_bar(limb):
    bare, lined = (afresh(sa.propose_socket(limb, "ptb", liner_mm=mm).review, fineness=0.75) for mm in (0, 6))
    assert lined.zones["patellar_tendon"].peak_kpa < 0.95 * bare.zones["patellar_tendon"].peak_kpa


def test_bones_nearer_the_skin_raise_the_pressure_over_them(design):
    forward = {
        name: Mesh(bone.vertices - [0, 3, 0], bone.faces) for name, bone in design.limb.local_bones.items()
    }
    reviews = design.review, on_limb(design.review, replace(design.limb, local_bones=forward))
    usual, thin = (afresh(review, fineness=0.75).zones["distal_tibia"] for review in reviews)
    assert usual.peak_kpa < thin.peak_kpa < usual.peak_range_kpa[1]


def test_an_arm_holds_a_share_of_the_patients_weight(arm):
    design = sa.propose_socket(arm)
    held, hanging = (sa.estimate_load(design, 80, name) for name in sa.load_cases(arm, 80))
    assert (held.support_n, hanging.support_n) == pytest.approx((2 * 9.80665, 4 * 9.80665), rel=0.01)
    assert hanging.sink_mm < 0
    assert 0 <= hanging.end_share <= held.end_share_range[1] <= 1
    assert "bones_unchecked" in codes(held, "info")
    # The weight levers the socket down onto the front of the forearm's end.
    low = (arm.chart.heights < 0.7 * arm.chart.heights.min())[:, 0]
    assert held.pressure_kpa[low, 0].mean() > 2 * held.pressure_kpa[low, arm.chart.radii.shape[1] // 2].mean()


def test_two_limbs_of_different_levels_are_not_compared(arm, load):
    with pytest.raises(sa.InputError, match="one level"):
        sa.compare_loads(load, replace(load, review=sa.propose_socket(arm).review))


def test_no_figure_is_given_without_convergence(design, monkeypatch):
    monkeypatch.setattr(newton, "MAX_FACTORISATIONS", 0)
    with pytest.raises(sa.LoadError, match="didn't converge") as caught:
        sa.estimate_load(design, 80)
    assert caught.value.code == "not_converged"


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda limb: {"local_bones": {}}, "no_bones"),
        (lambda limb: {"level": replace(limb.level, tissue=None)}, "no_load_model"),
    ],
)
def test_a_level_that_has_no_estimate_says_so(design, change, code):
    with pytest.raises(sa.LoadError) as caught:
        sa.estimate_load(on_limb(design.review, replace(design.limb, **change(design.limb))))
    assert caught.value.code == code


@pytest.mark.parametrize("weight", [None, 0, -80, 800, float("nan"), "80"])
def test_a_weight_must_be_given_and_plausible(design, weight):
    with pytest.raises(sa.InputError) as caught:
        sa.estimate_load(design, weight)
    assert caught.value.argument == "weight_kg"


def test_the_weight_defaults_to_the_patients_and_a_misspelt_case_gets_the_nearest(design):
    limb = replace(design.limb, patient=sa.Patient(weight_kg=50))
    assert sa.load_cases(limb)["standing"].force_n[2] == pytest.approx(50 * 9.80665)
    with pytest.raises(sa.InputError, match="Did you mean 'heel_strike'"):
        sa.estimate_load(design, 80, "heelstrike")
