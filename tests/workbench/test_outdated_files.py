"""The user is told when exported files go out of date, and when a report among them keeps its name."""

from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

import socketassist as sa
from socketassist.patients.folder import Patients
from socketassist.patients.taking_in import take_in
from socketassist.workbench.workbench import Workbench
from tests.support.driving import open_patient, reach, running, see, sync, told

STARTED = "The files of version 1 are out of date, because version 2 has been started."
STALE = "report.pdf in limb-1-version-1 is out of date"


@pytest.fixture
def exported(design):
    patients = Patients()
    place = take_in(patients, sa.Case(design).rename("Ann Lee")).place
    bench = Workbench.open(patients.case_path(place), patients)
    bench.export()
    yield bench
    bench.close(discard=True)


@contextmanager
def report_in_viewer():
    """As on Windows, where a file that is open can't be renamed."""
    replace = Path.replace

    def refusing(source, target):
        if source.name == "report.pdf" and source.parent == Path(target).parent:
            raise PermissionError(13, "The file is being used by another process")
        return replace(source, target)

    with mock.patch.object(Path, "replace", refusing):
        yield


def edit(bench, mm):
    bench.edit(lambda design: design.set({"patellar_tendon": mm}))
    bench.save()


def test_it_is_said_once_and_the_way_back_that_it_gives_works(exported):
    shell = exported.results_folder / "shell.stl"
    before = shell.read_bytes()
    assert not exported.outdated_files
    edit(exported, 7)
    for words in (STARTED, "shell.stl", "outdated-report.pdf", "open version 1 and export it again"):
        assert words in exported.outdated_files
    assert not shell.exists() and not exported.file.stale_reports
    exported.dismiss_outdated_files()
    edit(exported, 7.5)
    assert not exported.outdated_files
    exported.export()
    exported.open_version(1)
    exported.export()
    assert shell.read_bytes() == before
    assert "version 2 are out of date, because version 1 has been exported" in exported.outdated_files


def test_an_undo_takes_the_notice_back(exported):
    edit(exported, 7)
    exported.undo()
    exported.save()
    assert exported.is_released and not exported.outdated_files


def test_nothing_is_said_of_an_export_that_was_held_back(exported):
    edit(exported, 15)
    exported.dismiss_outdated_files()
    assert exported.export()["held_back_by"]
    edit(exported, 7)
    assert not exported.outdated_files


def test_a_report_that_keeps_its_name_is_warned_of_until_it_is_renamed(exported):
    folder, file = exported.results_folder, exported.file
    with report_in_viewer():
        edit(exported, 7)
    assert (folder / "report.pdf").exists() and not (folder / "shell.stl").exists()
    assert STALE in file.stale_reports and STALE in file.patients.stale_reports(file.place)
    assert STARTED in exported.outdated_files and "outdated-report.pdf" not in exported.outdated_files
    edit(exported, 7.5)
    assert (folder / "outdated-report.pdf").exists() and not file.stale_reports


def test_a_script_is_warned_of_such_a_report(design, tmp_path):
    sa.write_design(design, tmp_path)
    case = sa.load_case(path := tmp_path / "design.socketcase")
    with report_in_viewer(), pytest.warns(UserWarning, match=r"report\.pdf in .* is out of date"):
        sa.save_case(case.with_design(case.design.set({"patellar_tendon": 7})), path)


def test_a_command_says_both(exported, run):
    exported.close()
    with report_in_viewer():
        said = run(f"revise {exported.file.path} --finding loose --out second").err
    assert said.count("The files of version 1 are out of date") == 1 and STALE in said


@sync
async def test_the_terminal_says_both(exported):
    exported.close()
    async with running(exported.file.path, size=(120, 40)) as pilot:
        bench = (await reach(pilot, "Workspace")).bench
        with report_in_viewer():
            edit(bench, 7)
            await told(pilot, STARTED)
            edit(bench, 7.5)
            await see(pilot, STALE)
        assert sum(STARTED in each.message for each in pilot.app._notifications) == 1
    async with running(size=(120, 40)) as pilot:
        await open_patient(pilot)
        await see(pilot, STALE)


def test_a_corrected_alignment_is_given_as_the_reason_and_the_order_is_mentioned(exported):
    exported.apply(lambda case: case.record_visit(sa.FittingVisit(comfort=9, foot_lateral_mm=-5)).accept())
    exported.make_definitive(material="nylon", weight_kg=70)
    exported.export(order=True)
    exported.dismiss_outdated_files()
    corrected = sa.FittingVisit(comfort=9, foot_lateral_mm=5)
    exported.apply(lambda case: case.version(1).correct_visit(1, corrected).version(case.number))
    exported.save()
    for words in ("a fitting that it follows from has changed", "read its alert", "Its order"):
        assert words in exported.outdated_files
