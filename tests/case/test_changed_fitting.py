import threading

import pytest

import socketassist as sa
from socketassist.case.undoing import reverted
from socketassist.workbench.background import Background

SORE = ["pain=fibular_head"]


@pytest.fixture(scope="module")
def revised(design):
    return sa.revise(design, sa.FittingVisit(findings=SORE, sock_ply=2)).apply()


def corrected(case, visit):
    return case.version(1).correct_visit(1, visit).version(case.number)


def is_held(case):
    return "fitting_changed" in [flag.code for flag in case.open_alerts()]


@pytest.mark.parametrize(
    "visit", [None, sa.FittingVisit(findings=SORE, sock_ply=1), sa.FittingVisit(sock_ply=2)]
)
def test_a_version_is_held_once_the_fitting_that_shaped_it_has_changed(revised, visit, tmp_path):
    sa.save_case(revised, tmp_path / "a.socketcase")
    reopened = sa.load_case(tmp_path / "a.socketcase")
    assert not is_held(reopened)
    changed = corrected(reopened.release(reopened.parts()), visit)
    assert is_held(changed) and is_held(changed.branch()) and changed.record.released is None
    assert not is_held(corrected(changed, revised.version(1).visits[0]))


def test_a_comfort_score_another_fitting_or_a_trial_of_the_new_socket_holds_nothing(revised):
    assert not is_held(corrected(revised, sa.FittingVisit(findings=SORE, sock_ply=2, comfort=4)))
    assert not is_held(revised.version(1).record_visit(sa.FittingVisit(comfort=6)).version(2))
    assert not is_held(corrected(revised.record_visit(sa.FittingVisit(comfort=8)), None))


def test_the_screens_show_the_alert_although_the_shell_was_built_before_it(revised):
    done = threading.Event()
    background, changed = Background(done.set, str), corrected(revised, None)
    background.manufacture(revised)
    assert done.wait(120) and background.manufacture(changed, start=False).value
    for case, is_shown in ((changed, True), (revised, False)):
        assert ("fitting_changed" in [flag.code for flag in background.flags(case)]) == is_shown


def test_files_go_out_of_date_when_their_report_gains_or_loses_its_warning_of_broken_skin(design):
    case = sa.Case(design)
    made = case.release(case.parts())
    assert made.record_visit(sa.FittingVisit(findings=SORE)).record.released == 1
    hurt = made.record_visit(sa.FittingVisit(findings=["blister=distal_tibia"]))
    assert hurt.record.released is None and reverted(hurt, made).record.released == 1
    again = hurt.release(hurt.parts())
    assert again.correct_visit(1, None).record.released is None
    assert again.record_visit(sa.FittingVisit(comfort=8)).record.released is None
    assert reverted(again, hurt.correct_visit(1, None)).record.released is None


def test_files_are_current_only_while_the_fittings_in_their_report_stand(design, tmp_path):
    tried = sa.Case(design).record_visit(sa.FittingVisit(comfort=8)).accept()
    sa.write_design(tried, tmp_path)
    exported = sa.load_case(path := tmp_path / "design.socketcase")
    later = exported.record_visit(sa.FittingVisit(comfort=9))
    assert later.record.released == later.correct_visit(2, None).record.released == 1
    corrected = exported.correct_visit(1, sa.FittingVisit(comfort=7))
    for changed in (corrected, exported.correct_visit(1, None), exported.withdraw_acceptance()):
        assert changed.record.released is None and reverted(changed, exported).record.released == 1
    sa.save_case(corrected, path)
    assert (tmp_path / "outdated-report.pdf").exists() and not (tmp_path / "report.pdf").exists()
