import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import socketassist as sa
from socketassist.workbench import recovery
from socketassist.workbench.intake import Intake
from socketassist.workbench.workbench import Workbench


@pytest.fixture
def bench(design):
    yield (opened := Workbench(sa.Case(design)))
    opened.close(discard=True)


def bar(mm):
    return lambda design: design.adjust(patellar_tendon=mm)


@settings(max_examples=10)
@given(st.lists(st.sampled_from(["undo", "redo", 4.0, 5.0, 8.0]), max_size=8))
def test_undo_and_redo_walk_a_list_of_states(design, steps):
    bench, states, at = Workbench(sa.Case(design)), [{}], 0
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
    bench.close(discard=True)


def test_one_drag_is_one_step_and_a_refused_edit_is_none(bench, design):
    seen = []
    bench.subscribe(lambda: seen.append(bench.change_count))
    for mm in (5, 6, 7):
        bench.edit(bar(mm), gesture="drag 1")
    with pytest.raises(sa.InputError):
        bench.edit(bar(99))
    assert (seen, bench.undo(), bench.design, bench.can_undo) == ([1, 2, 3, 4], True, design, False)


def test_edits_from_two_threads_are_all_kept(bench):
    def add(name):
        for step in range(3):
            bench.edit(lambda d, n=f"{name}{step}": d.add_patch(n, -1, angle_deg=180, up_mm=-80))

    threads = [threading.Thread(target=add, args=[name]) for name in "ab"]
    for action in (threading.Thread.start, threading.Thread.join):
        [*map(action, threads)]
    assert len(bench.design.edits.patches) == 6


def test_unsaved_work_is_offered_once_its_window_is_gone(bench, tmp_path):
    bench.edit(bar(8))
    bench.flush()
    assert recovery.unsaved() == []
    bench.close()
    recovered = Workbench.recover(*recovery.unsaved())
    assert recovered.unsaved and recovered.design.edits.depths == {"patellar_tendon": 8}
    recovered.save(tmp_path / "a")
    recovered.close()
    assert (recovery.unsaved(), recovery.recent()) == ([], [tmp_path / "a.socketcase"])


def test_saving_never_replaces_other_work_unasked(bench, tmp_path):
    other = Workbench.open(path := bench.save(tmp_path / "a.socketcase"))
    other.edit(bar(8))
    other.save()
    bench.edit(bar(5))
    for stale in (bench, Workbench(bench.case, path=tmp_path / "b.socketcase")):
        with pytest.raises(sa.OutputError) as refusal:
            stale.save(path)
        assert refusal.value.argument == "force"
    assert sa.load_case(path).design.edits.depths == {"patellar_tendon": 8}
    bench.save(force=True)
    assert sa.load_case(path).design.edits.depths == {"patellar_tendon": 5} and not bench.unsaved


def test_an_export_is_the_case_s_file_and_can_be_saved_and_exported_again(bench, tmp_path):
    bench.export(tmp_path / "out")
    assert (bench.unsaved, bench.usual_folder) == (False, tmp_path / "out")
    bench.edit(bar(8))
    bench.save()
    assert bench.export(force=True)["edits"]["depths"] == {"patellar_tendon": 8}


def test_a_version_that_was_tried_stays_as_it_was(bench, design):
    bench.apply(lambda case: case.record_visit(sa.FittingVisit(comfort=4)))
    bench.edit(bar(8))
    bench.set_fabrication(wall_mm=7)
    first, second = bench.case.versions
    assert (first.design, first.fabrication.wall_mm, first.comfort) == (design, None, 4)
    assert (second.parent, second.fabrication.wall_mm, second.visits) == (1, 7, ())


def test_marks_and_styles_keep_the_edits(bench, known):
    bench.edit(bar(8))
    bench.propose_again(template="tsb", liner_mm=3)
    bench.refit(landmarks={"fibular_head": known.landmarks["fibular_head"]})
    design = bench.design
    assert (design.template.name, design.liner_mm, design.edits.depths) == ("tsb", 3, {"patellar_tendon": 8})
    assert np.allclose(design.limb.landmarks["fibular_head"].position, known.landmarks["fibular_head"])
    assert list(bench.intake.landmarks) == ["fibular_head"]


def test_an_untouched_demo_leaves_nothing_to_recover():
    demo = Workbench.start(Intake.demo("transradial"))
    demo.close()
    assert not demo.unsaved and recovery.unsaved() == []
