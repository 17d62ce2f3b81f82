"""A random walk through all that a prosthetist can do to some patients' cases, with what must hold after each
step.

The patients all have one name, and share their scans.
"""

import hashlib
import json
import os
import shutil
import tempfile
import zipfile
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from unittest import mock

import numpy as np
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import socketassist as sa
from socketassist.case.stages import REQUIREMENTS
from socketassist.case.storage import read_record
from socketassist.core.confirmation import UNCONFIRMED, confirmed, to_confirm
from socketassist.fabrication.exports import shell_stl
from socketassist.fitting.kept_scan import scan_id
from socketassist.fitting.limb_flags import flagged
from socketassist.patients.folder import Patients
from socketassist.patients.opening import open_patients
from socketassist.patients.removing import remove_patient
from socketassist.workbench.new_measures import NewMeasures
from socketassist.workbench.new_scan import NewScan
from socketassist.workbench.workbench import Workbench
from tests.support import arms, fused, limbs, plant, spoil, taping, thighs
from tests.support.patients import for_machines, full_disk

NAME = "Alex Example"
DETAILS = [{}, {"age_years": 14}, {"age_years": 54}, {"weight_kg": 110}, {"height_cm": 180, "sex": "male"}]
DEPTHS_MM = [-2.0, 3.0, 13.6, 14.4]  # the last two raise an alert at the datum
OF_THE_HISTORY = (
    "handwork_carried",
    "definitive_untried",
    "alignment_outdated",
    "fitting_changed",
    "made_differs",
)
STEPS = Counter()  # of every walk so far, by their kind


@cache
def scans(level):
    """A first scan, whose end is flat and so raises an alert, and a later one over a liner."""
    if level == "transtibial":
        whole = limbs.typical()
        known = whole.with_mesh(spoil.cropped(whole, 100).mesh.process())
    elif level == "transfemoral":
        known = thighs.cropped(thighs.alone(thighs.body(0, **thighs.USUAL)), 0, 0.4)
    else:
        known = arms.typical(100)
    return fused.capped_end(known), plant.pressed(known, np.full(len(known.vertices), -3.0))


@cache
def measures(level):
    """A tape of the limb that the later scan shows."""
    known = scans(level)[1]
    datum = known.landmarks[sa.levels()[level].datum]
    return sa.Tape(
        taping.tape_rows(taping.upright(known.mesh, datum, known.anterior, known.proximal), first_mm=25)
    )


def other_tape(limb):
    """With a girth taken again, where the tape is the limb. Otherwise a scan gains a length, or loses it."""
    if limb.from_measures:
        *others, last = limb.tape.readings
        return sa.Tape([*others, replace(last, mm=last.mm + 3)])
    return None if limb.tape else sa.Tape([("length", None, round(limb.measures["length_mm"]))])


@lru_cache(64)
def _fitted(scan, level, side, marks, patient, tape):
    if scan is None:
        return sa.limb_from_tape(tape, level, side, landmarks=dict(marks), patient=patient)
    every = {scan_id(each.vertices): each for name in sa.levels() for each in scans(name)}
    return sa.fit_limb(every[scan].scan(), level, side, landmarks=dict(marks), patient=patient, tape=tape)


def afresh(limb, patient, style):
    """A first proposal from the scan files, with the inputs of a limb's record given from the start."""
    record = limb.record
    marks = tuple((name, tuple(at)) for name, at in record.marks.items())
    fitted = _fitted(record.scan and record.scan_id, limb.level.name, limb.side, marks, patient, limb.tape)
    if record.earlier:
        before = replace(record.earlier.limb, patient=patient)
        fitted = sa.carry_over(sa.propose_socket(before, liner_mm=record.earlier.liner_mm), fitted).limb
    if record.confirmation:
        fitted = flagged(replace(fitted, record=replace(fitted.record, confirmation=record.confirmation)))
    return sa.propose_socket(fitted, **style)


def said(flags):
    return {(f.code, f.severity, f.message) for f in flags if f.code not in OF_THE_HISTORY}


class RecordWalk(RuleBasedStateMachine):
    levels = ("transtibial", "transradial", "transfemoral")
    from_measures = (False, True)  # whether the patients' first limbs may be, and may not be

    def __init__(self):
        super().__init__()
        self.home, self.stack = Path(tempfile.mkdtemp()), ExitStack()
        self.stack.enter_context(mock.patch.dict(os.environ, {"SOCKETASSIST_HOME": str(self.home)}))
        self.stack.enter_context(
            mock.patch("socketassist.output.results.files.report_bytes", return_value=b"PDF")
        )
        self.patients, self.bench, self.checked = Patients(), None, None
        self.places = []
        self.read = set()  # each alert that was ever acknowledged, as it read, with its limb's place
        self.palpated = []  # each landmark that was ever confirmed, with its limb's place and its position
        self.shells = {}  # the digest of each version that was made or tried
        self.logs = {}  # every entry that a limb's logs have held

    def teardown(self):
        if self.bench:
            self.bench.close()
        self.stack.close()
        shutil.rmtree(self.home)

    @property
    def case(self):
        return self.bench.case

    def attempt(self, kind, step):
        """A step that is refused must change nothing."""
        STEPS[kind] += 1
        before = self.case
        try:
            step()
        except (sa.InputError, sa.FitError):
            STEPS["refused"] += 1
            assert self.case is before
            return False
        return True

    @initialize(data=st.data())
    def start(self, data):
        self.measured = data.draw(st.sampled_from(self.from_measures))
        self.admit(data.draw(st.sampled_from(self.levels)))

    def admit(self, level):
        STEPS["new patient"] += 1
        if self.bench:
            self.bench.close()
        patient = self.patients.add(sa.Patient(NAME)).id
        if self.measured:
            new = NewMeasures.add(self.patients, patient)
        else:
            new = NewScan.add(self.patients, patient, scans(level)[0].scan())
        new.type({"level": level, "side": "right"})
        if self.measured:
            new.set_tape(measures(level))
        self.bench = new.fit()
        self.places.append(new.place)

    @precondition(lambda self: len(self.places) < 3)
    @rule()
    def new_patient(self):
        self.admit(self.case.design.limb.level.name)

    @precondition(lambda self: len(self.places) > 1)
    @rule()
    def remove_another_patient(self):
        STEPS["remove"] += 1
        place = next(place for place in self.places if place != self.bench.file.place)
        remove_patient(self.patients, place.patient)
        self.places.remove(place)

    @rule(which=st.integers(0, 2))
    def reopen(self, which):
        STEPS["reopen"] += 1
        self.bench.close()
        self.bench = Workbench.open(self.patients.case_path(self.places[which % len(self.places)]))

    @rule(depth_mm=st.sampled_from(DEPTHS_MM))
    def recover(self, depth_mm):
        """The patients' disk fills, and the program is closed with work in hand."""
        with full_disk(self.patients.folder):
            self.edit(0, depth_mm)
            before = self.case
            self.bench.close()
        STEPS["recover"] += 1
        assert open_patients()[1] == []
        self.bench = Workbench.open(self.bench.file.path)
        assert (self.case.number, self.case.design.edits) == (before.number, before.design.edits)

    @rule(zone=st.integers(0, 1), depth_mm=st.sampled_from(DEPTHS_MM))
    def edit(self, zone, depth_mm):
        design = self.case.design
        key, others = (design.limb.level.datum, next(iter(design.zones)))[zone], dict(design.edits.depths)
        if self.attempt("edit", lambda: self.bench.edit(lambda design: design.set({key: depth_mm}))):
            assert self.case.design.edits.depths == others | {key: depth_mm}

    @rule(more_mm=st.sampled_from([0.3, 0.8]))
    def deepen_what_was_acknowledged(self, more_mm):
        self.edit(0, DEPTHS_MM[2])
        self.acknowledge()
        self.edit(0, DEPTHS_MM[2] + more_mm)

    @rule(kind=st.sampled_from(["carve", "relieve"]))
    def brush(self, kind):
        at = self.case.design.limb.landmarks[self.case.design.limb.level.datum].position
        self.attempt("brush", lambda: self.bench.edit(lambda design: design.brush(kind, [at])))

    @rule(
        setting=st.sampled_from(
            [{"wall_mm": 7}, {"wall_mm": None}, {"wall_mm": 2}, {"printer_mm": (500,) * 3}]
        )
    )
    def make(self, setting):
        self.attempt("make", lambda: self.bench.set_fabrication(**setting))

    @rule(by_mm=st.sampled_from([None, 4]))
    def mark(self, by_mm):
        limb = self.case.design.limb
        name = limb.level.settling[1] if limb.from_measures else limb.level.datum
        at = by_mm and limb.landmarks[name].position - by_mm * limb.frame.proximal
        if self.attempt("mark", lambda: self.bench.mark({name: at})):
            assert (name in self.bench.marks) == bool(by_mm)

    @rule(wanted=st.sampled_from([True, True, False]))
    def confirm(self, wanted):
        self.attempt("confirm", lambda: self.bench.correct(confirmed=wanted))
        limb = self.case.design.limb
        assert confirmed(limb) == to_confirm(limb.level) * wanted
        if wanted:
            assert UNCONFIRMED not in {flag.code for flag in self.case.flags}
            self.palpated += [
                (self.bench.file.place, name, limb.landmarks[name].position) for name in confirmed(limb)
            ]

    @rule(details=st.sampled_from(DETAILS))
    def correct_details(self, details):
        patient = sa.Patient(NAME, **details)
        if self.attempt("correct", lambda: self.bench.correct(patient=patient)):
            assert self.case.design.limb.patient == patient

    @rule(change=st.sampled_from(["side", "level", "liner_mm", "interface", "tape"]))
    def correct(self, change):
        design = self.case.design
        value = {
            "side": "left" if design.limb.side == "right" else "right",
            "level": next(name for name in ("transtibial", "transradial") if name != design.limb.level.name),
            "liner_mm": 3 - design.interface.liner_mm,
            "interface": None if design.interface.liner else "gel_6mm",
            "tape": other_tape(design.limb),
        }[change]
        self.attempt("correct", lambda: self.bench.correct(**{change: value}))

    @rule()
    def acknowledge(self):
        STEPS["acknowledge"] += 1
        for flag in (flag for flag in self.case.open_alerts() if flag.code not in REQUIREMENTS):
            self.bench.apply(lambda case, flag=flag: case.acknowledge(flag, "Checked"))
            self.read.add((self.bench.file.place, flag.message))

    @precondition(lambda self: self.case.acknowledged)
    @rule()
    def withdraw(self):
        key = next(iter(self.case.acknowledged))
        self.attempt("withdraw", lambda: self.bench.apply(lambda case: case.withdraw_acknowledgement(key)))

    @rule(comfort=st.integers(0, 10), finding=st.sampled_from(["loose", "tight"]), revised=st.booleans())
    def record(self, comfort, finding, revised):
        visit = sa.FittingVisit(comfort=comfort, findings=[finding])
        self.attempt("record", lambda: self.bench.apply(lambda case: case.record_visit(visit)))
        assert visit in self.case.visits
        self.check_frozen()
        if revised:
            self.attempt("revise", lambda: self.bench.revise(sa.revise(self.case)))

    @precondition(lambda self: self.case.visits)
    @rule(visit=st.sampled_from([None, sa.FittingVisit(comfort=9)]))
    def correct_fitting(self, visit):
        number = next(iter(self.case.numbered_visits))
        self.attempt(
            "correct a fitting", lambda: self.bench.apply(lambda case: case.correct_visit(number, visit))
        )

    @rule()
    def accept(self):
        self.attempt("accept", lambda: self.bench.apply(lambda case: case.accept()))

    @rule(flexed_deg=st.sampled_from([0, 3]), revised=st.booleans())
    def align(self, flexed_deg, revised):
        visit = sa.FittingVisit(flexed_deg=flexed_deg, foot_lateral_mm=-flexed_deg)
        if self.attempt("align", lambda: self.bench.apply(lambda case: case.record_visit(visit))) and revised:
            self.attempt("branch", lambda: self.bench.apply(lambda case: case.branch()))

    @rule(accepted=st.booleans(), withdrawn=st.booleans())
    def definitive(self, accepted, withdrawn):
        if accepted:
            self.accept()
        weight_kg = self.case.patient.weight_kg or 70
        if self.attempt(
            "definitive", lambda: self.bench.make_definitive(material="nylon", weight_kg=weight_kg)
        ):
            assert self.case.stage == "definitive"
        if withdrawn:
            self.export(acknowledged=True)
            self.attempt("accept", lambda: self.bench.apply(lambda case: case.withdraw_acceptance()))

    @rule()
    def order(self):
        STEPS["order"] += 1
        before = self.case
        try:
            self.bench.export(order=True)
        except sa.OutputError:
            assert self.case is before
        else:
            assert self.case.frozen and not self.case.open_alerts()
            with zipfile.ZipFile(self.bench.results_folder / "order.zip") as order:
                self.same_shell(order.read("shell.stl"))

    @rule(which=st.integers(0, 5))
    def open_version(self, which):
        numbers = [*self.case.record.versions]
        self.attempt("open a version", lambda: self.bench.open_version(numbers[which % len(numbers)]))

    @rule(times=st.integers(1, 3), again=st.booleans())
    def undo(self, times, again):
        for _ in range(times):
            self.attempt("undo", self.bench.undo)
        if again:
            self.attempt("redo", self.bench.redo)

    @precondition(lambda self: not self.case.design.limb.record.earlier)
    @rule()
    def carry(self):
        scan = next(
            scans(n)[1]
            for n in self.levels
            if self.measured or scan_id(scans(n)[0].vertices) == self.case.open_version.limb.scan_id
        )
        new = NewScan.add(
            self.patients, self.bench.file.place.patient, scan.scan(), self.bench.file.place.limb
        )
        if not self.attempt("carry", lambda: new.fit(bench=self.bench)):
            new.discard()

    @rule(acknowledged=st.booleans())
    def export(self, acknowledged):
        if acknowledged:
            self.acknowledge()
        STEPS["export"] += 1
        result = self.bench.export()
        shell = self.bench.results_folder / "shell.stl"
        assert shell.exists() == (not result["held_back_by"] and "shell.stl" not in result["left_out"])
        if shell.exists():
            STEPS["released"] += 1
            self.same_shell(shell.read_bytes())

    @rule()
    def overwrite(self):
        """A script saves its own first design of this scan over the case."""
        STEPS["overwrite"] += 1
        self.bench.save()
        shutil.copy(self.bench.file.path, copy := self.home / "copy.socketcase")
        with suppress(sa.OutputError):
            sa.save_case(self.case.design, copy)
        assert self.logs.get(self.bench.file.place, set()) <= entries(read_record(copy))

    def same_shell(self, data):
        digest = hashlib.sha256(data + self.case.design.socket.vertices.tobytes()).hexdigest()
        assert self.shells.setdefault((self.bench.file.place, self.case.number), digest) == digest

    def check_frozen(self):
        if self.case.frozen and (shell := self.case.parts().shell):
            self.same_shell(shell_stl(shell))

    @invariant()
    def flags_are_those_derived_afresh(self):
        STEPS["steps"] += 1
        case, design = self.case, self.case.design
        if self.checked is not case.open_version.content.value:
            style = {"template": design.choice.template, **design.interface.inputs}
            fresh = afresh(design.limb, case.patient, style).with_edits(design.edits)
            assert not (odd := said(case.flags) ^ said(sa.Case(fresh, case.fabrication).flags)), odd
            assert np.abs(design.socket.vertices - fresh.socket.vertices).max() < 0.05
            if case.frozen and case.parts().shell:  # the frozen part is the one that the screen describes
                built = sa.make_shell(fresh, case.fabrication, version=case.number, code=case.code)
                assert abs(built.volume_ml - case.parts().shell.volume_ml) < 0.5
            self.checked = case.open_version.content.value

    @invariant()
    def a_limb_from_measures_has_them_and_says_so(self):
        limb = self.case.design.limb
        assert (limb.record.scan is None) == any(flag.code == "from_measures" for flag in self.case.flags)
        if limb.record.scan is None:
            assert all(abs(limb.scanned_mm(reading) - reading.mm) < 1 for reading in limb.tape.of_skin)

    @invariant()
    def only_what_was_read_is_acknowledged(self):
        for flag in self.case.flags:
            if flag.severity == "alert" and flag not in self.case.open_alerts():
                assert (self.bench.file.place, flag.message) in self.read

    @invariant()
    def only_what_was_palpated_is_confirmed(self):
        limb, here = self.case.design.limb, self.bench.file.place
        for name in confirmed(limb):
            places = [at for place, which, at in self.palpated if (place, which) == (here, name)]
            assert min(np.linalg.norm(at - limb.landmarks[name].position) for at in places) <= 2

    @invariant()
    def a_draft_has_its_last_fitting_s_alignment_once(self):
        case, tried = self.case, next((each for each in self.case.ancestors if each.visits), None)
        limbs = {(each.design.limb.level.name, each.design.limb.side) for each in (case, tried or case)}
        if tried and not case.frozen and len(limbs) == 1:
            flexed = [visit.flexed_deg for visit in tried.visits if visit.flexed_deg is not None]
            transfer, inherited = case.fabrication.transfer, tried.fabrication.transfer
            if any(flexed[-1:]):
                assert (transfer.version, transfer.adapters.flexed_deg) == (tried.number, flexed[-1])
            else:
                assert (transfer and transfer.settings) == (inherited and inherited.settings)
        elif not case.frozen:
            assert case.fabrication.transfer is None

    @invariant()
    def frozen_versions_give_the_same_bytes(self):
        self.check_frozen()

    @invariant()
    def the_disk_has_all_that_was_recorded_and_only_current_files(self):
        self.bench.save()
        listed = {patient.id for patient in self.patients.index.search(NAME)}
        assert listed == {place.patient for place in self.places}
        for place in self.places:
            record = read_record(path := self.patients.case_path(place))
            assert self.logs.get(place, set()) <= entries(record)
            assert all(number in record.versions for at, number in self.shells if at == place)
            self.logs[place] = entries(record)
            for folder in {file.parent for file in for_machines(path.parent)}:
                result = json.loads((folder / "result.json").read_bytes())
                assert result["version"] == record.released and not result["held_back_by"]
                for listed in result["versions"]:
                    visits = record.versions[listed["number"]].visits.values() if listed["fittings"] else ()
                    standing = [visit.model_dump(mode="json") for visit in visits]
                    assert all(fitting in standing for fitting in listed["fittings"])
                    assert not listed["accepted"] or record.accepted in (listed["number"], record.released)
                if place == self.bench.file.place:
                    released = self.case.version(record.released)
                    assert not released.open_alerts() and released.code == result["code"]


def entries(record):
    fittings = {
        (n, at, entry) for n, version in record.versions.items() for at, entry in enumerate(version.visit_log)
    }
    return fittings | set(enumerate(record.acceptances))
