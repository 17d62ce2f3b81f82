import datetime
import io
import itertools
import json
import shutil
import stat
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st

import socketassist as sa
from socketassist.case.outdated_files import outdated_by_export
from socketassist.forms.definitive import definitive_form
from socketassist.patients.backup import back_up, restore
from socketassist.patients.details import change_details
from socketassist.patients.folder import Patients
from socketassist.patients.opening import open_patients
from socketassist.patients.summary import summary_of
from socketassist.patients.taking_in import take_in
from socketassist.workbench.new_scan import NewScan
from tests.support import plant
from tests.support.patients import admitted, for_machines, opened

RELEASED = Path(__file__).parent.parent / "released"
TODAY = datetime.date.today()


def listed(run, options=""):
    return json.loads(run(f"patients list --json {options}").out)["patients"]


def files_under(folder):
    visible = (path for path in folder.rglob("*") if path.is_file() and ".changes" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in visible}


def test_two_patients_with_one_name_and_one_file_stay_apart(known):
    patients, benches = Patients(), []
    for depth_mm in (5, 8):
        new = NewScan.add(patients, patients.add(sa.Patient("Alex Example")).id, known.scan())
        new.type({"level": "transtibial", "side": "R"})
        benches.append(bench := new.fit())
        bench.edit(lambda design, mm=depth_mm: design.adjust(patellar_tendon=mm))
        bench.close()
    cases = [sa.load_case(bench.file.path) for bench in benches]
    assert [case.design.target_mm("patellar_tendon") for case in cases] == [5, 8]
    assert cases[0].record.id != cases[1].record.id and not list(patients.folder.rglob("*.socketscan"))


def test_a_scan_and_what_is_typed_for_it_are_kept_before_the_first_fit(known):
    colours = np.random.default_rng(0).integers(0, 256, known.vertices.shape)
    scan, patients = sa.Scan(known.vertices, known.faces, colours=colours), Patients()
    new = NewScan.add(patients, patients.add(sa.Patient("A", weight_kg=80)).id, scan)
    new.type({"level": "transtibial", "liner_mm": "3 m m"})
    new.mark("fibular_head", known.landmarks["fibular_head"])
    new.set_tape(tape := sa.Tape([("girth", 50, 330)]))
    again = NewScan(Patients(), new.place)
    assert np.array_equal(again.scan.colours, colours) and np.array_equal(again.scan.vertices, known.vertices)
    assert (again.form.texts["liner_mm"], list(again.marks), again.tape) == ("3 m m", ["fibular_head"], tape)
    with pytest.raises(sa.InputError) as refusal:
        again.fit()
    assert refusal.value.argument == "liner_mm" and patients.index.waiting()["design"]


def test_a_limb_waits_for_each_step_in_turn(design, known):
    patients, bench = Patients(), opened(place := admitted(design))

    def waiting(by=None):
        bench.save()
        return [step for step, found in patients.index.waiting(by=by).items() if found]

    assert waiting() == ["design"]
    bench.export()
    assert waiting() == ["print"]
    patients.mark_printed(place)
    assert waiting() == ["fitting"]
    bench.apply(lambda case: case.record_visit(sa.FittingVisit(comfort=8, sock_ply=1)))
    assert waiting() == ["design"]
    bench.apply(lambda case: case.accept())
    assert (waiting(), waiting(TODAY + datetime.timedelta(90))) == (["definitive"], ["definitive", "review"])
    patients.set_review(place, TODAY)
    assert waiting() == ["definitive", "review"]
    NewScan.add(patients, place.patient, plant.shrunk(known, 6).scan(), place.limb).fit(bench=bench)
    assert waiting() == ["design"]
    events = patients.patient(place.patient).limbs[place.limb].summary.events
    before, after = (event.volume_ml for event in events if event.kind == "scan")
    assert after / before == pytest.approx(0.94, abs=0.015)
    assert [(event.comfort, event.sock_ply) for event in events if event.kind == "fitting"] == [(8, 1)]
    bench.close()


def test_a_later_scan_goes_on_from_the_version_on_the_patient_s_page(design, known):
    patients, bench = Patients(), opened(place := admitted(design))
    bench.export()
    bench.edit(lambda each: each.adjust(patellar_tendon=9))
    bench.open_version(1)
    bench.close()
    assert patients.patient(place.patient).limb(place.limb).summary.version == 2
    bench = NewScan.add(patients, place.patient, plant.shrunk(known, 4).scan(), place.limb).fit()
    bench.close()
    assert bench.design.target_mm("patellar_tendon") == 9


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("o'neil", [0]),
        ("LUKASZ", [0]),
        ("smith jo", [1, 2]),
        ("mit", [1, 2]),
        ("小明", [3]),
        ("%", None),
        ("zz zz", []),
    ],
)
def test_a_search_ignores_capitals_accents_and_order(typed, found):
    patients = Patients()
    names = ["Łukasz O'Néil", "Jo Smith", "Smith, John", "王小明", "Robert'); DROP TABLE patients;--"]
    ids = [patients.add(sa.Patient(name)).id for name in names]
    wanted = set(ids) if found is None else {ids[number] for number in found}
    assert {patient.id for patient in patients.index.search(typed)} == wanted
    assert [patient.name for patient in patients.index.search(ids[4].lower())] == names[4:]


def test_any_name_is_kept_as_it_was_typed():
    patients = Patients()

    @given(st.text(min_size=1))
    def check(name):
        record = patients.add(sa.Patient(name))
        assert [patient.name for patient in patients.index.search(record.id)] == [name]

    check()


def test_the_index_follows_other_computers_and_can_be_deleted(design, home, tmp_path, monkeypatch):
    here = Patients(share := tmp_path / "share")
    first = admitted(design, patients=here)
    monkeypatch.setenv("SOCKETASSIST_HOME", str(tmp_path / "another computer"))
    there = Patients(share)
    second = there.add(sa.Patient("Second"))
    change_details(there, first.patient, sa.Patient("Renamed"))
    expected = here.index.recent(9)
    assert [patient.name for patient in expected] == ["Renamed", "Second"]
    shutil.rmtree(home / "index")
    assert here.index.recent(9) == expected
    here.index.path.write_bytes(b"damaged" * 1000)
    assert here.index.recent(9) == expected
    shutil.rmtree(share / second.id)
    (share / first.patient / "patient.json").write_text("{")
    shutil.rmtree(home / "index")
    assert [(patient.name, len(patient.limbs)) for patient in here.index.recent(9)] == [("Renamed", 1)]


@pytest.mark.skipif(sys.platform == "win32", reason="its folders have access lists instead")
def test_the_folder_is_private_unless_it_was_shared(design, home, tmp_path):
    def mode(path):
        return stat.S_IMODE(path.stat().st_mode)

    admitted(design)
    assert mode(home / "patients") == mode(home / "index") == 0o700
    (share := tmp_path / "share").mkdir()
    share.chmod(0o770)
    place = admitted(design, patients=Patients(share))
    assert mode(share) == mode(share / place.patient) == 0o770


def test_copies_of_one_case_become_one(run, design, tmp_path):
    sa.write_design(sa.Case(design).rename("Alice"), tmp_path / "first")
    run("revise first/design.socketcase --finding loose --out second")
    run("export first/design.socketcase --set popliteal=5 --out aside")
    run("patients add first second aside first")
    ((limb,),) = (patient["limbs"] for patient in listed(run))
    case = sa.load_case(limb["case"])
    assert (limb["version"], case.number, len(case.version(1).visits)) == (3, 2, 1)
    assert case.version(3).design.edits.depths == {"popliteal": 5}
    run("revise first/design.socketcase --finding tight --out elsewhere")
    assert "second case" in run("patients add elsewhere").out and len(listed(run)[0]["limbs"]) == 2


def test_adding_a_later_copy_says_which_files_it_puts_out_of_date(run, design):
    place = admitted(design)
    (bench := opened(place)).export()
    bench.close()
    shutil.copy(Patients().case_path(place), "copy.socketcase")
    run("revise copy.socketcase --finding loose --out second")
    assert "The files of version 1 are out of date" in " ".join(run("patients add second").err.split())


def test_a_limb_s_card_warns_of_broken_skin_until_it_has_healed(design):
    def notice(case):
        place = admitted(case)
        return Patients().patient(place.patient).limb(place.limb).notice

    blistered = sa.Case(design).record_visit(sa.FittingVisit(findings=["blister=fibular_head"]))
    assert "stop wearing" in notice(blistered.branch())
    assert not notice(blistered.record_visit(sa.FittingVisit(comfort=8)))


def test_exporting_the_check_socket_again_leaves_the_definitive_one_to_be_exported(design):
    accepted = sa.Case(design).record_visit(sa.FittingVisit(comfort=9)).accept()
    definitive = sa.make_definitive(accepted, "nylon", weight_kg=70)
    check = definitive.release(definitive.parts()).version(1)
    assert "puts those of version 2 out of date" in outdated_by_export(check)
    summary = summary_of(check.release(check.parts()), "")
    assert (summary.version, summary.stage) == (2, "draft")


def test_exporting_a_socket_that_was_revised_again_doesn_t_turn_the_limb_back(design):
    first = sa.Case(design).record_visit(sa.FittingVisit(findings=["blister=fibular_head"]))
    again = first.branch().record_visit(sa.FittingVisit(comfort=9)).accept().version(1)
    summary = summary_of(again.release(again.parts()), "")
    assert (summary.version, summary.stage, summary.stop_wearing) == (2, "accepted", "")


def test_an_earlier_version_isn_t_exported_for_a_patient_who_has_become_heavier(design):
    def opened_at(number):
        return sa.load_case(Patients().case_path(place)).version(number)

    def severities(case):
        return {flag.subject: flag.severity for flag in case.flags if flag.code == "details_changed"}

    place = admitted(sa.Case(design).with_patient(sa.Patient(weight_kg=70)))
    (bench := opened(place)).export()
    bench.close()
    change_details(Patients(), place.patient, sa.Patient("Alex Example", weight_kg=125, skin="numb"))
    assert not severities(opened_at(2))
    assert (
        severities(opened_at(1))
        == {"weight": "alert", "skin": "warning"}
        == severities(opened_at(1).branch())
    )
    definitive = sa.make_definitive(accepted := opened_at(1).accept(), "nylon")
    assert definitive_form(accepted).texts["weight_kg"] == "125" and not severities(definitive)
    (bench := opened(place)).open_version(1)
    assert "details_changed" in bench.export()["held_back_by"] and not for_machines(bench.file.path.parent)
    bench.close()
    change_details(Patients(), place.patient, sa.Patient("Alex Example", weight_kg=70))
    assert not severities(opened_at(1)) and severities(opened_at(2)) == {"weight": "warning"}


def test_editing_an_ordered_socket_says_that_its_maker_must_be_told(design):
    (bench := opened(admitted(design))).export(order=True)
    bench.apply(lambda case: case.with_design(case.design.adjust(distal_end=-5)))
    bench.save()
    assert "tell whoever is making it" in bench.outdated_files
    bench.close()


def test_a_command_on_a_patient_s_case_reaches_their_record(run, design):
    admitted(design)
    ((limb,),) = (patient["limbs"] for patient in listed(run, "--search alex --due"))
    assert (limb["level"], limb["side"], limb["version"]) == ("transtibial", "right", 1)
    run(f"revise {limb['case']} --finding loose --comfort 5 --weight 70 --out second")
    assert listed(run)[0]["limbs"][0]["version"] == 2 and sa.load_case(limb["case"]).version(1).comfort == 5
    assert Patients().patient(listed(run)[0]["id"]).details.weight_kg == 70


def test_released_recent_cases_and_unsaved_work_are_taken_in(home):
    (home / "unsaved").mkdir()
    shutil.copy(RELEASED / "format1" / "arm.socketcase", home / "unsaved" / "0123abcd-scan.socketcase")
    (home / "unsaved" / "4567abcd-scan.socketcase").write_bytes(b"damaged")
    recent = [str(RELEASED / "format2" / "leg.socketcase"), "gone.socketcase"]
    (home / "recent.json").write_text(json.dumps({"format": 1, "cases": recent}))
    for _ in range(2):
        patients, (problem,) = open_patients()
        levels = sorted(limb.level for patient in patients.index.recent(9) for limb in patient.limbs)
        assert levels == ["transradial", "transtibial"] and "4567abcd" in problem


def test_an_accepted_socket_reaches_the_library_and_leaves_with_its_patient(run, design, home, monkeypatch):
    (home / "settings.toml").write_text("library = 'clinic.library'")
    stays, bench = (
        admitted(sa.Case(design).accept(), "Stays"),
        opened(place := admitted(design, "Zebedee Erased")),
    )
    bench.export()
    bench.apply(lambda case: case.accept())
    bench.save()
    library = sa.Library(home / "clinic.library")
    assert {case.notes.patient for case in library.cases()} == {stays.patient, place.patient}
    with pytest.raises(sa.InputError, match="open for"):
        run(f"patients remove {place.patient} --yes")
    bench.close()
    monkeypatch.setattr("sys.stdin", io.StringIO("\nyes\n"))
    with pytest.raises(sa.InputError, match="wasn't erased"):
        run(f"patients remove {place.patient}")
    assert "Zebedee Erased" in " ".join(run(f"patients remove {place.patient}").err.split())
    assert [case.notes.patient for case in library.cases()] == [stays.patient]
    assert not any(b"zebedee" in data.lower() for data in files_under(home).values())
    assert [patient["name"] for patient in listed(run)] == ["Stays"] and not for_machines(home)


def test_a_backup_restores_whole_on_an_empty_home(run, design, known, home, tmp_path, monkeypatch):
    bench = opened(place := admitted(sa.Case(design).record_visit(sa.FittingVisit(comfort=5))))
    bench.export()
    bench.close()
    NewScan.add(Patients(), place.patient, known.scan())
    before = listed(run)
    run("patients backup all.zip")
    monkeypatch.setenv("SOCKETASSIST_HOME", str(empty := tmp_path / "empty"))
    run("patients restore all.zip")
    assert files_under(empty / "patients") == files_under(home / "patients")
    assert json.dumps(listed(run)) == json.dumps(before).replace(
        json.dumps(str(home))[1:-1], json.dumps(str(empty))[1:-1]
    )
    change_details(Patients(), place.patient, sa.Patient("Changed since"))
    assert (
        "were here already" in run("patients restore all.zip").err
        and listed(run)[0]["name"] == "Changed since"
    )


def test_a_backup_replaces_only_a_backup_and_a_false_one_writes_nothing(tmp_path):
    patients = Patients()
    record = patients.add(sa.Patient("A"))
    (tmp_path / "thesis.zip").write_text("A user's own file")
    with pytest.raises(sa.OutputError, match="isn't a backup"):
        back_up(patients, tmp_path / "thesis.zip", force=True)
    back_up(patients, path := tmp_path / "all.zip")
    with pytest.raises(sa.OutputError, match="exists"):
        back_up(patients, path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(f"{record.id}/../../escaped", "")
    with pytest.raises(sa.InputError, match="damaged"):
        restore(other := Patients(tmp_path / "other"), path)
    assert not other.ids() and not (tmp_path / "escaped").exists()


def test_a_case_with_another_name_is_not_added_to_a_patient(design):
    place = admitted(design, "Alice")
    with pytest.raises(sa.InputError, match="Bob"):
        take_in(Patients(), sa.Case(design).rename("Bob"), place.patient)


def test_the_paper_says_which_patient_of_that_name(design, tmp_path):
    bench = opened(place := admitted(design))
    result = bench.export()
    bench.close()
    sa.write_fitting_sheet(bench.case, tmp_path / "sheet.pdf")
    for path in (bench.results_folder / "report.pdf", tmp_path / "sheet.pdf"):
        text = pypdfium2.PdfDocument(path)[0].get_textpage().get_text_range()
        assert f"Alex Example, {place.patient}" in text and result["code"] in text
    assert result["patient_id"] == place.patient


def test_a_patient_is_saved_while_a_colleague_reads_them():
    patients, colleague = Patients(), Patients()
    patient = patients.add(sa.Patient(name="Zoë")).id
    with ThreadPoolExecutor(1) as pool:
        saving = pool.submit(lambda: [patients.change(patient, lambda same: same) for _ in range(50)])
        while not wait([saving], timeout=0.005).done:
            assert colleague.patient(patient).details.name == "Zoë"
    assert len(saving.result()) == 50


def test_a_record_that_is_denied_is_waited_for_and_never_taken_for_a_damaged_one(monkeypatch):
    patients, real = Patients(), Path.open
    patient = patients.add(sa.Patient(name="Zoë")).id

    def deny(denials):
        def as_on_windows(path, *arguments, **options):
            if path.name == "patient.json" and next(denials, False):
                raise PermissionError(13, "Sharing violation")
            return real(path, *arguments, **options)

        monkeypatch.setattr(Path, "open", as_on_windows)

    deny(itertools.repeat(True))
    with pytest.raises(sa.InputError, match="can't be read"):
        patients.change(patient, lambda same: same)
    deny(itertools.repeat(True, 2))
    assert patients.patient(patient).details.name == "Zoë"
