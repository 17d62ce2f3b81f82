from types import SimpleNamespace

import pytest

import socketassist as sa
from socketassist.case.manufacture import manufacture
from socketassist.case.stages import REQUIREMENTS, definitive_strength_flags
from socketassist.case.undoing import reverted


def lacks(case):
    return {flag.code.removeprefix("definitive_") for flag in case.flags if flag.code in REQUIREMENTS}


def as_definitive(case, **settings):
    return case.with_fabrication(case.fabrication.changed(stage="definitive", **settings))


@pytest.fixture(scope="module")
def fits(design):
    return sa.Case(design).record_visit(sa.FittingVisit(comfort=9, flexed_deg=2)).accept()


@pytest.fixture(scope="module")
def definitive(fits):
    return sa.make_definitive(fits, "nylon", weight_kg=70)


def test_a_shell_that_was_shown_is_used_again_only_for_its_own_version(design):
    shown = manufacture(case := sa.Case(design))
    assert manufacture(case.with_note("A note"), earlier=shown).parts is shown.parts
    for other in (case.branch(), case.with_fabrication(sa.Fabrication(wall_mm=7))):
        assert manufacture(other, earlier=shown).parts is not shown.parts


def test_what_a_definitive_socket_lacks_can_t_be_acknowledged(design):
    case = as_definitive(sa.Case(design))
    assert sa.Case(design).stage == "check" and lacks(case) == {"untried", "no_weight", "no_material"}
    assert "untried" in lacks(case.accept())  # it was never made, so it can't have been tried on
    for alert in case.open_alerts():
        with pytest.raises(sa.InputError, match="can't be acknowledged"):
            case.acknowledge(alert)


def test_it_follows_an_accepted_fitting_of_the_same_shape(design, fits, definitive):
    assert (definitive.number, definitive.stage, lacks(definitive)) == (2, "definitive", set())
    assert definitive.fabrication.transfer.adapters.flexed_deg == 2
    assert lacks(definitive.with_design(definitive.design.set({"fibular_head": -4}))) == {"untried"}
    assert lacks(definitive.withdraw_acceptance()) == {"untried"}
    assert reverted(definitive, fits).stage == "check"
    for case, arguments, needed in (
        (sa.Case(design), {"material": "petg", "weight_kg": 70}, "Accept the version"),
        (fits, {"material": "petg"}, "weight"),
        (fits, {"weight_kg": 70}, "material"),
    ):
        with pytest.raises(sa.InputError, match=needed):
            sa.make_definitive(case, **arguments)


def test_it_needs_an_estimate_that_passes(fits, definitive):
    def codes(case, strength):
        return [flag.code for flag in definitive_strength_flags(case.open_version, strength)]

    assert (
        codes(definitive, None) == codes(definitive, SimpleNamespace(passes=False)) == ["definitive_unproven"]
    )
    assert not codes(definitive, SimpleNamespace(passes=True)) and not codes(fits, None)


def test_an_arm_needs_no_weight_and_its_files_go_with_the_acceptance(arm, tmp_path):
    case = sa.make_definitive(sa.Case(sa.propose_socket(arm)).accept(), "nylon")
    built = manufacture(case)
    assert not built.open_alerts and "strength_not_estimated" in {flag.code for flag in built.flags}
    made = case.release(built.parts)
    assert made.accept().record.released == 2 and not lacks(made.accept())
    assert made.withdraw_acceptance().record.released is None
    assert made.with_design(made.design.set({"volume": -3})).stage == "check"  # a new shape is tried first
    sa.save_case(made, tmp_path / "case")
    assert [version.stage for version in sa.load_case(tmp_path / "case").versions] == ["check", "definitive"]


@pytest.mark.parametrize("flexed_deg", [None, 4])
def test_a_detail_that_is_put_right_leaves_no_check_version_of_a_definitive_socket(
    flexed_deg, data, tmp_path
):
    scan = sa.load_scan(data / "thighs/standing-210/skin.ply")
    limb = sa.fit_limb(scan, "transfemoral", "right", patient=sa.Patient(height_cm=180, weight_kg=70))
    tried = sa.Case(sa.propose_socket(limb)).record_visit(sa.FittingVisit(comfort=9, flexed_deg=flexed_deg))
    case = sa.make_definitive(tried.accept(), material="nylon")
    case = case.release(case.parts())
    for height_cm, count, stage in ((150, 3, "check"), (180, 2, "definitive")):
        sa.save_case(case, tmp_path / f"{height_cm}.socketcase")
        case = sa.load_case(tmp_path / f"{height_cm}.socketcase").with_patient(
            sa.Patient(height_cm=height_cm)
        )
        assert (len(case.versions), case.stage) == (count, stage), case.reasons
