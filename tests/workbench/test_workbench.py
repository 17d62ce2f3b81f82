import shutil
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import socketassist as sa
from socketassist.patients.folder import Patients
from socketassist.patients.opening import open_patients
from socketassist.workbench.workbench import Workbench
from tests.support.patients import admitted, for_machines, full_disk, opened


@pytest.fixture
def bench(design):
    yield (bench := opened(admitted(design)))
    bench.close(discard=True)


def bar(mm):
    return lambda design: design.adjust(patellar_tendon=mm)


def on_disk(bench):
    return sa.load_case(bench.file.path)


@settings(max_examples=6)
@given(st.lists(st.sampled_from(["undo", "redo", 4.0, 5.0, 8.0]), max_size=8))
def test_undo_and_redo_walk_a_list_of_states(design, steps):
    bench, states, at = opened(admitted(design)), [{}], 0
    for step in steps:
        if step == "undo":
            assert bench.undo() == (at > 0)
            at = max(at - 1, 0)
        elif step == "redo":
            assert bench.redo() == (at < len(states) - 1)
            at = min(at + 1, len(states) - 1)
        else:
            bench.edit(bar(step))
            states, at = [*states[: at + 1], {"patellar_tendon": step}], at + 1
        assert bench.design.edits.depths == states[at]
    bench.close()
    assert on_disk(bench).design.edits.depths == states[at]


def test_one_drag_is_one_step_and_a_refused_edit_is_none(bench):
    design = bench.design
    for mm in (5, 6, 7):
        bench.edit(bar(mm), gesture="drag 1")
    with pytest.raises(sa.InputError):
        bench.edit(bar(99))
    assert (bench.change_count, bench.undo(), bench.design, bench.can_undo) == (3, True, design, False)


def test_edits_from_two_threads_are_all_kept(bench):
    def add(name):
        for step in range(3):
            bench.edit(lambda d, n=f"{name}{step}": d.add_patch(n, -1, angle_deg=180, up_mm=-80))

    threads = [threading.Thread(target=add, args=[name]) for name in "ab"]
    for action in (threading.Thread.start, threading.Thread.join):
        [*map(action, threads)]
    assert len(bench.design.edits.patches) == 6


def test_a_change_is_saved_with_no_further_step(bench):
    saved = threading.Event()
    bench.subscribe(lambda: bench.saved and saved.set())
    bench.edit(bar(8))
    assert saved.wait(60) and on_disk(bench).design.edits.depths == {"patellar_tendon": 8}


def test_a_drawn_line_is_part_of_undo(bench, known):
    bench.edit(bar(8))
    bench.draw(
        line := [tuple(known.landmarks[name]) for name in ("fibular_head", "patellar_tendon", "distal_tibia")]
    )
    bench.edit(lambda design: design.add_outline("Drawn", line, -2), uses_line=True)
    states = [(len(bench.line), len(bench.design.edits.outlines))]
    for _ in range(2):
        bench.undo()
        states.append((len(bench.line), len(bench.design.edits.outlines)))
    assert states == [(0, 1), (3, 0), (0, 0)] and bench.design.edits.depths == {"patellar_tendon": 8}


def test_a_cancelled_or_refused_mark_is_no_mark(bench, known):
    def cancelling(step, share):
        if share == 1:
            raise sa.Cancelled()

    head = known.landmarks["fibular_head"]
    for marks, progress in (
        ({"fibular_head": head}, cancelling),
        ({"fibular_head": head + 500}, lambda *_: None),
    ):
        with pytest.raises(sa.SocketAssistError):
            bench.mark(marks, progress)
        assert not bench.marks and not bench.can_undo


def test_marks_and_styles_keep_the_edits(bench, known):
    bench.edit(bar(8))
    bench.correct(template="tsb", liner_mm=3)
    bench.mark({"fibular_head": known.landmarks["fibular_head"]})
    design = bench.design
    assert (design.template.name, design.liner_mm, design.edits.depths) == ("tsb", 3, {"patellar_tendon": 8})
    assert np.allclose(design.limb.landmarks["fibular_head"].position, known.landmarks["fibular_head"])
    bench.mark({"fibular_head": None})
    assert bench.design.limb.landmarks["fibular_head"].source == "fitted"


def test_a_typed_fitting_stays_with_its_own_version(bench):
    bench.apply(lambda case: case.branch())
    bench.keep_draft_visit(1, typed := {"texts": {"comfort": "4"}, "findings": []})
    bench.undo()
    bench.redo()
    bench.close()
    assert [version.open_version.draft_visit for version in on_disk(bench).versions] == [typed, {}]


def test_undo_withdraws_a_fitting_and_never_changes_what_was_made(bench):
    bench.edit(bar(8))
    bench.export()
    bench.apply(lambda case: case.record_visit(sa.FittingVisit(comfort=4)))
    bench.undo()
    assert bench.is_released and not bench.case.visits and len(bench.case.open_version.visit_log) == 2
    bench.undo()
    bench.save()
    first, second = on_disk(bench).versions
    assert (first.design.edits.depths, second.design.edits.depths) == ({"patellar_tendon": 8}, {})
    assert not for_machines(bench.file.path.parent)
    assert bench.redo() and bench.redo() and (len(bench.case.versions), bench.case.comfort) == (1, 4)


def test_a_revision_does_not_undo_an_edit_made_since(bench):
    bench.apply(lambda case: case.record_visit(sa.FittingVisit(findings=["loose"])))
    revision = sa.revise(bench.case)
    bench.edit(lambda design: design.adjust(popliteal=5))
    with pytest.raises(sa.InputError) as refusal:
        bench.revise(revision)
    assert (refusal.value.code, bench.design.edits.depths) == ("overtaken", {"popliteal": 5})
    bench.undo()
    bench.revise(revision)
    assert bench.design.edits.volume_percent < 0


def test_only_the_current_release_can_be_sent_to_a_machine(bench):
    def released():
        bench.save()
        return {path.parent.name for path in for_machines(bench.file.path.parent)}

    bench.export()
    assert released() == {"limb-1-version-1"}
    bench.edit(lambda design: design.adjust(fibular_head=5))
    assert released() == set() and bench.export()["held_back_by"] and released() == set()
    bench.apply(lambda case: case.acknowledge(*case.open_alerts()))
    bench.export()
    bench.open_version(1)
    assert released() == {"limb-1-version-2"}
    bench.apply(lambda case: case.accept())
    assert released() == set()
    bench.export()
    assert released() == {"limb-1-version-1"} and not list(bench.results_folder.glob("*outdated*"))


def test_an_export_that_is_held_back_keeps_the_outdated_shell_that_it_cannot_replace(bench):
    bench.export()
    shell = (bench.results_folder / "shell.stl").read_bytes()
    bench.apply(lambda case: case.record_visit(sa.FittingVisit(findings=["blister=fibular_head"])))
    assert bench.export()["held_back_by"]
    assert (bench.results_folder / "shell.stl.outdated").read_bytes() == shell
    bench.export(accept=["shape_broke_skin"])
    assert not list(bench.results_folder.glob("*outdated*"))


def test_undoing_a_slip_makes_the_release_current_again(bench):
    bench.export()
    Patients().mark_printed(bench.file.place)
    files = {path.name: path.read_bytes() for path in bench.results_folder.glob("[!.]*")}
    bench.edit(bar(8))
    bench.save()
    assert not for_machines(bench.file.path.parent)
    bench.undo()
    bench.save()
    assert {path.name: path.read_bytes() for path in bench.results_folder.glob("[!.]*")} == files
    assert bench.is_released and Patients().index.waiting()["fitting"]


def test_a_case_in_its_results_folder_is_edited_and_exported_there(design, tmp_path):
    sa.write_design(design, tmp_path)
    bench = Workbench.open(tmp_path / "design.socketcase")
    assert bench.is_released
    bench.edit(bar(8))
    bench.save()
    assert not for_machines(tmp_path)
    assert bench.export()["version"] == 2 and len(for_machines(tmp_path)) == 4
    bench.close()
    sa.write_design(on_disk(bench), tmp_path, force=True, opened_from=bench.file.path)


def test_the_second_person_is_told_who_has_the_case_and_then_takes_it_over(bench, run):
    second = Workbench.open(bench.file.path)
    for change in (
        lambda: second.edit(bar(5)),
        second.export,
        lambda: run(f"export {bench.file.path} --out a"),
    ):
        with pytest.raises(sa.InputError, match=r"open for \S+ on \S+, since") as refusal:
            change()
        assert refusal.value.code == "case_open"
    bench.edit(bar(8))
    bench.close()
    with pytest.raises(sa.InputError, match="their changes"):
        second.edit(lambda design: design.adjust(popliteal=5))
    second.edit(lambda design: design.adjust(popliteal=5))
    second.close()
    assert on_disk(bench).design.edits.depths == {"patellar_tendon": 8, "popliteal": 5}


def test_where_a_share_ignores_locks_both_people_s_work_is_kept(bench):
    bench.file.lock.release()
    second = Workbench.open(bench.file.path)
    second.edit(bar(5))
    second.close()
    bench.edit(bar(8))
    with pytest.raises(sa.OutputError, match="another program"):
        bench.save()
    bench.close()
    assert open_patients()[1] == []
    assert [version.design.target_mm("patellar_tendon") for version in on_disk(bench).versions] == [5, 8]


def test_a_full_disk_is_a_clear_error_and_the_work_stays_in_hand(bench, home):
    with full_disk(home):
        bench.edit(bar(8))
        with pytest.raises(sa.OutputError, match="No space"):
            bench.close()
        assert not bench.saved and "Not saved" in bench.save_problem and not on_disk(bench).design.edits
    bench.save()
    assert not bench.save_problem and on_disk(bench).design.edits.depths == {"patellar_tendon": 8}


def test_a_vanished_share_is_a_clear_error_and_the_work_returns_with_it(design, home, tmp_path):
    (home / "settings.toml").write_text(f"patients = '{(share := tmp_path / 'share')}'")
    bench = opened(admitted(design))
    shutil.move(share, tmp_path / "away")
    bench.edit(bar(8))
    for step in (bench.save, lambda: Patients().index):
        with pytest.raises(sa.OutputError, match="can't be reached"):
            step()
    bench.close()
    assert not share.exists()
    shutil.move(tmp_path / "away", share)
    assert open_patients()[1] == [] and not list((home / "unsaved").iterdir())
    assert (on_disk(bench).number, on_disk(bench).design.edits.depths) == (1, {"patellar_tendon": 8})
