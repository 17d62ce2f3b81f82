"""A patient's details reach each of their limbs, wherever they are changed."""

from dataclasses import replace

import pytest

import socketassist as sa
from socketassist.patients.details import change_details
from socketassist.patients.folder import Patients
from socketassist.patients.taking_in import take_in
from socketassist.workbench.case_file import CaseFile
from socketassist.workbench.workbench import Workbench
from tests.support.patients import admitted, for_machines, opened


def test_details_are_typed_once_and_reach_both_limbs(design, arm):
    patients, leg = Patients(), admitted(design)
    other = admitted(sa.propose_socket(arm), patient=leg.patient)
    bench = opened(leg)
    bench.correct(patient=(details := sa.Patient("Alex Married", age_years=40)))
    bench.save()
    assert sa.load_case(patients.case_path(other)).patient == details == patients.patient(leg.patient).details
    change_details(patients, leg.patient, heavier := replace(details, weight_kg=80))
    bench.close()
    (bench := opened(leg)).close()
    assert bench.case.patient == heavier
    with pytest.raises(sa.InputError, match="contradicts"):
        change_details(patients, leg.patient, replace(details, weight_kg=8))
    assert patients.patient(leg.patient).details == heavier


def test_an_open_case_releases_nothing_at_a_weight_that_was_changed_elsewhere(design):
    patients, bench = Patients(), opened(place := admitted(design))
    bench.correct(patient=(details := sa.Patient("Alex Example", weight_kg=70)))
    bench.export()
    change_details(patients, place.patient, replace(details, weight_kg=95))
    assert not for_machines(patients.folder) and patients.index.waiting()["design"]
    bench.keep_draft_visit(1, {"comfort": "7"})
    bench.save()
    assert not for_machines(patients.folder) and "changed elsewhere" in bench.save_problem
    with pytest.raises(sa.InputError, match="changed elsewhere"):
        bench.export()
    assert not for_machines(patients.folder) and not bench.save_problem
    assert bench.export()["strength"]["weight_kg"] == 95
    change_details(patients, place.patient, replace(details, weight_kg=60))
    with pytest.raises(sa.InputError, match="changed elsewhere"):
        bench.correct(patient=replace(bench.case.patient, age_years=50))
    change_details(patients, place.patient, lighter := replace(details, weight_kg=65))
    bench.close()
    assert sa.load_case(bench.file.path).patient == lighter == patients.patient(place.patient).details


@pytest.mark.parametrize("slip", [{"weight_kg": 130}, {"name": "Alexa"}])
@pytest.mark.parametrize("where", ["page", "case", "page, while it is open"])
def test_a_mistyped_detail_that_is_put_right_leaves_the_limb_as_it_was(design, slip, where):
    patients, bench = Patients(), opened(place := admitted(design))
    bench.correct(patient=(details := sa.Patient("Alex Example", weight_kg=70)))
    bench.export()
    patients.mark_printed(place)
    files = for_machines(patients.folder)
    if where == "page":
        bench.close()
    for typed in (replace(details, **slip), details):
        if where == "case":
            bench.correct(patient=typed)
            bench.save()
        else:
            assert change_details(patients, place.patient, typed).limb(place.limb).notice or typed == details
        assert typed == details or not for_machines(patients.folder)
    bench.close()
    entry = patients.patient(place.patient).limb(place.limb)
    assert (entry.waiting, entry.notice, for_machines(patients.folder)) == ("fitting", "", files)
    assert len(sa.load_case(bench.file.path).versions) == 1


def test_a_weight_that_is_put_right_restores_the_files_of_a_version_with_later_details(design):
    patients, bench = Patients(), opened(place := admitted(design))
    bench.apply(lambda case: case.accept())
    bench.make_definitive(material="nylon", weight_kg=70, activity="high")
    bench.export()
    bench.close()
    files, details = for_machines(patients.folder), patients.patient(place.patient).details_today
    for weight_kg in (48, 70):
        change_details(patients, place.patient, replace(details, weight_kg=weight_kg))
    assert files and for_machines(patients.folder) == files


def test_an_arm_that_was_ordered_before_it_was_ever_reopened_gets_its_files_back_too(arm):
    patients, details = Patients(), sa.Patient("Al", weight_kg=74)
    case = sa.Case(sa.propose_socket(arm)).with_patient(details)
    place = take_in(patients, case).place
    case = sa.Case.of(replace(case.record, patient_id=place.patient))
    bench = Workbench(CaseFile(patients.case_path(place), patients), case)
    bench.export(order=True, accept=[flag.code for flag in case.open_alerts()])
    bench.close()
    files = for_machines(patients.folder)
    for weight_kg in (47, 74):
        change_details(patients, place.patient, replace(details, weight_kg=weight_kg))
    assert files and for_machines(patients.folder) == files


def test_exporting_again_ends_the_notice_and_a_copy_outlasts_a_new_name(design):
    patients, bench = Patients(), opened(place := admitted(design))
    bench.export()
    for name in ("Alexa", "Alex Example"):
        change_details(patients, place.patient, sa.Patient(name))
    with pytest.raises(sa.InputError, match="changed elsewhere"):
        bench.export()
    bench.export()
    bench.close()
    assert for_machines(patients.folder) and not patients.patient(place.patient).limb(place.limb).notice
    assert sa.Case(design).accept().branch().correct(patient=sa.Patient("B")).number == 2
