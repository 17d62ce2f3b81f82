import csv
import ctypes
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import socketassist as sa
from socketassist.cli import main
from socketassist.clinic.record import CaseShapes
from socketassist.clinic.store import encoding
from socketassist.clinic.store.pairs import Skipped, read_pairs
from tests.clinic import prosthetists
from tests.clinic.conftest import TAUGHT

AWKWARD = "=Robert'); DROP TABLE cases;-- <b> Łukasz 王"


def python(code, *arguments):
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)])


@pytest.fixture
def run(monkeypatch, capsys):
    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["socketassist", *map(str, arguments)])
        monkeypatch.setattr("warnings.showwarning", None)  # so that the command's own is put back
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return command


def test_adding_twice_changes_nothing(library, design, tmp_path):
    case = library.add(design, patient=AWKWARD, comfort=8)
    before = library.path.read_bytes()
    sa.save_case(design, tmp_path / "a.socketcase")
    assert library.add(sa.Case(design), comfort=1) == case
    assert library.add_pairs([sa.Pair(tmp_path / "a.socketcase")]).known == (case,)
    assert library.path.read_bytes() == before
    assert library.cases()[-1].notes == sa.Notes(patient=AWKWARD, style="ptb", comfort=8)
    assert library.note(case, comfort=3).notes == library.cases()[-1].notes
    assert library.cases()[-1].notes.comfort == 3


def test_removing_a_patient_leaves_no_trace(library, taught, design):
    ids = [library.add(design.adjust(patellar_tendon=mm), patient=AWKWARD) for mm in (14, 15)]
    with closing(sqlite3.connect(library.path)) as database:
        blobs = database.execute(
            "SELECT entry, shapes FROM cases WHERE patient = ?", [AWKWARD.casefold()]
        ).fetchall()
    traces = [
        AWKWARD.encode(),
        AWKWARD.casefold().encode(),
        *map(str.encode, ids),
        *(blob[200:232] for row in blobs for blob in row),
    ]
    assert sum(trace in library.path.read_bytes() for trace in traces) >= 6
    assert library.remove(AWKWARD) == tuple(ids)
    assert not any(trace in library.path.read_bytes() for trace in traces)
    assert list(library.path.parent.iterdir()) == [library.path]
    after, never = (sa.result(sa.propose_socket(design.limb, library=own)) for own in (library, taught))
    assert after == never
    for name in (AWKWARD, "", "%"):
        with pytest.raises(sa.InputError, match="no case or patient"):
            library.remove(name)


def test_a_missing_library_is_refused_and_a_read_only_one_is_read(library, limb, tmp_path):
    with pytest.raises(sa.InputError, match=r"typo.*no such library"):
        sa.Library(tmp_path / "typo")
    empty = sa.Library(tmp_path / "typo", create=True)
    assert empty.cases() == () and not sa.propose_socket(limb, library=empty).plan.precedent.used
    assert not empty.path.exists()
    odd = library.path.rename(tmp_path / "a #%20 é.library")
    odd.chmod(0o444)
    before = odd.read_bytes()
    assert sa.propose_socket(limb, library=sa.Library(odd)).plan.precedent.used
    assert odd.read_bytes() == before


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: b"", "empty"),
        (lambda data: b"limb,socket\n" * 99, "isn't a case library"),
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: data[:60] + (7).to_bytes(4) + data[64:], "format 7"),
        (lambda data: data[:68] + bytes(4) + data[72:], "isn't a case library"),
        (lambda data: bytes(b ^ (i > 30_000 and i % 997 == 0) for i, b in enumerate(data)), "damaged"),
    ],
)
def test_a_damaged_file_is_named(library, limb, spoil, cause):
    library.path.write_bytes(spoil(library.path.read_bytes()))
    with pytest.raises(sa.InputError, match=f"clinic.library: .*{cause}"):
        sa.propose_socket(limb, library=sa.Library(library.path))


def test_a_process_that_dies_while_writing_loses_nothing(library):
    before = library.path.read_bytes()
    dying = (
        "import os, sys, pathlib; from socketassist.clinic.store.database import transaction\n"
        "with transaction(pathlib.Path(sys.argv[1]), write=True) as stored:\n"
        "    stored.database.execute('PRAGMA cache_size = 1')\n"
        "    stored.database.execute('DELETE FROM cases'); os._exit(9)"
    )
    assert python(dying, library.path).wait() == 9 and library.path.read_bytes() != before
    assert len(sa.Library(library.path).cases()) == TAUGHT and library.path.read_bytes() == before


def test_a_learned_design_loads_little(taught, design, tmp_path):
    sa.save_case(design, tmp_path / "a.socketcase")
    designing = (
        "import sys, socketassist as sa; limb = sa.load_case(sys.argv[1]).design.limb\n"
        "assert sa.propose_socket(limb, library=sa.Library(sys.argv[2])).plan.precedent.used\n"
        "assert not {'scipy.stats', 'sklearn', 'joblib', 'reportlab'} & set(sys.modules)"
    )
    assert python(designing, tmp_path / "a.socketcase", taught.path).wait() == 0


def test_two_processes_share_a_new_library(design, tmp_path):
    sa.save_case(design, tmp_path / "a.socketcase")
    adding = (
        "import sys, socketassist as sa; design = sa.load_case(sys.argv[1]).design\n"
        "library = sa.Library(sys.argv[2], create=True)\n"
        "for n in range(4): library.add(design.adjust(popliteal=int(sys.argv[3]) + n), patient=n + "
        "int(sys.argv[3]))\n"
        "sa.propose_socket(design.limb, library=library)"
    )
    both = [python(adding, tmp_path / "a.socketcase", tmp_path / "shared", first) for first in (0, 3)]
    assert [process.wait() for process in both] == [0, 0]
    assert sorted(round(case.zones["popliteal"]) for case in sa.Library(tmp_path / "shared").cases()) == [
        *range(7)
    ]


def test_an_interrupted_import_resumes(pairs_file, limb, tmp_path, monkeypatch):
    def stop(step, share):
        if step.startswith("Measured 2"):
            raise sa.Cancelled

    library = sa.Library(tmp_path / "a", create=True)
    with pytest.raises(sa.Cancelled):
        library.add_pairs(pairs_file, jobs=1, progress=stop)
    first = tuple(case.id for case in library.cases())
    assert sa.propose_socket(limb, library=library).plan.precedent.cases == len(first) == 2
    done = library.add_pairs(pairs_file, jobs=1)
    assert done.known == first and len(done.added) == 1
    assert b".stl" not in library.path.read_bytes()
    monkeypatch.setattr("socketassist.clinic.store.workers.measured", None)  # nothing is measured again
    assert (
        len(library.add_pairs(shutil.copytree(pairs_file.parent, tmp_path / "moved") / "pairs.csv").known)
        == 3
    )


@pytest.mark.skipif(
    sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version"),
    reason="Dask waits for Windows' clock to stand still between ticks, which Wine's never does",
)
def test_processes_and_a_cluster_measure_alike(pairs_file, tmp_path):
    distributed = pytest.importorskip("distributed")
    pairs, libraries = read_pairs(pairs_file)[:2], [sa.Library(tmp_path / name, create=True) for name in "ab"]
    libraries[0].add_pairs(pairs, jobs=2)
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **local) as cluster:
        libraries[1].add_pairs(pairs, scheduler=cluster.scheduler_address)
        assert cluster.workers[0].state.executed_count >= 2
    here, there = (library.cases() for library in libraries)
    assert len(here) == 2
    for a, b in zip(here, there, strict=True):
        assert a.notes == b.notes and dict(a.zones) == pytest.approx(dict(b.zones), abs=0.01)


def test_the_commands_name_and_skip_bad_pairs(run, pairs_file, tmp_path):
    folder = shutil.copytree(pairs_file.parent, tmp_path / "pairs")
    rows = list(csv.DictReader(pairs_file.read_text("utf-8-sig").splitlines()))
    (folder / "cut.stl").write_bytes((folder / rows[0]["socket"]).read_bytes()[:5000])
    faults = [{}, {"socket": "gone.stl"}, {"socket": "cut.stl"}, {"comfort": "11"}, {"level": "transtibal"}]
    faults.append({"socket": rows[1]["socket"]})
    with (folder / "pairs.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *((rows[0] | fault).values() for fault in faults)])
    code, out, err = run("library", "add", library := tmp_path / "a", folder / "pairs.csv", "--json")
    (case,), reasons = json.loads(out)["added"], {s["name"]: s["reason"] for s in json.loads(out)["skipped"]}
    causes = ("gone.stl: no such file", "cut.stl", "comfort", "installed levels", rows[1]["socket"])
    assert code == 0 and all(
        cause in reasons[f"line {n}"] and cause in err for n, cause in enumerate(causes, 3)
    )
    files = (folder / rows[0][part] for part in ("limb", "socket"))
    again = run("library", "add", library, *files, "--level", "transtibial", "--side", rows[0]["side"])
    assert f"already there 1, skipped 0. It is {case}" in again[1]
    assert run("library", "note", library, case, "--comfort", 4)[0] == 0
    assert "comfort 4    synthetic-001 (synthetic)" in run("library", "list", library)[1]
    assert run("library", "analyse", library, "--out", tmp_path / "one")[0] == 0
    assert "needs 5 patients" in run("library", "template", library, "--out", tmp_path / "a.toml")[2]
    assert case in run("library", "remove", library, "synthetic-001")[1]
    assert json.loads(run("library", "list", library, "--json")[1]) == {"cases": []}
    assert run("library", "analyse", library, "--out", tmp_path / "none")[0] == 2
    assert run("library", "add", tmp_path / "b", folder / "cut.stl")[0] == 2
    assert not (tmp_path / "b").exists() and not (tmp_path / "none").exists()


def test_a_table_from_a_spreadsheet(tmp_path):
    text = (
        "\ufeffOur pairs\r\nLimb;Socket;Level;Side;Patient ID;K level;Time since amputation "
        "(years);Comfort score\r\n"
        "scans\\a.stl;b.stl;Transtibial;L;007;K3;1,5;n/a\r\nc.stl;d.stl;transtibial;up;;;;\r\n"
    )
    (tmp_path / "pairs.csv").write_text(text, "utf-8", newline="")
    good, bad = read_pairs(tmp_path / "pairs.csv")
    assert (good.limb, good.level, good.side) == (tmp_path / "scans" / "a.stl", "transtibial", "left")
    assert good.notes == sa.Notes(patient="007", k_level=3, years_since_amputation=1.5)
    assert isinstance(bad, Skipped) and bad.name == "line 4" and "isn't a side" in bad.reason


@pytest.mark.parametrize(
    "notes",
    [{"comfort": float("nan")}, {"k_level": 2.5}, {"comfort": "8"}, {"confort": 8}, {"patient": "x" * 5000}],
)
def test_notes_that_can_t_be_right_are_refused(library, design, notes):
    with pytest.raises(sa.InputError):
        library.add(design, **notes)
    assert len(library.cases()) == TAUGHT


@given(st.integers(0, 10_000))
def test_stored_shapes_come_back_to_a_fortieth_of_a_millimetre(seed):
    rng = np.random.default_rng(seed)
    arrays = {name: rng.uniform(-300, 300, shape) for name, (shape, _) in encoding.ARRAYS.items()}
    arrays["places"] = arrays["places"].round()
    back = encoding.unpack_shapes(encoding.pack_shapes(CaseShapes(**arrays)))
    assert all(np.abs(getattr(back, name) - values).max() < 0.0251 for name, values in arrays.items())


def test_a_case_is_small(habitual, tmp_path):
    few, more = (prosthetists.library_of(tmp_path / str(n), [r for r, _ in habitual[:n]]) for n in (1, 4))
    assert more.path.stat().st_size - few.path.stat().st_size < 3 * 20_000


def test_workers_read_the_files_of_the_present_folder(pairs_file, tmp_path, monkeypatch):
    """They outlive an import, in the folder where it ran."""
    for name in ("first", "second"):
        monkeypatch.chdir(shutil.copytree(pairs_file.parent, tmp_path / name))
        assert len(sa.Library("a", create=True).add_pairs(read_pairs("pairs.csv")[:1], jobs=2).added) == 1
        for path in filter(Path.is_file, (tmp_path / name).rglob("*")):  # Windows keeps a folder in use
            path.unlink()


def test_ids_that_look_alike_are_one_patient(library, design):
    spellings = "Zo\u00eb 1", "Zoe\u0308\u00a01", " ZO\u00cb  1"
    ids = [library.add(design.adjust(popliteal=n), patient=name) for n, name in enumerate(spellings)]
    assert library.remove(spellings[1]) == tuple(ids)


@pytest.mark.parametrize(
    ("heading", "meant"),
    [
        ("Liner", "liner_mm"),
        ("Patient name", "patient"),
        ("Comfort (0-10)", "comfort"),
        ("Confort", "comfort"),
    ],
)
def test_a_column_that_is_nearly_known_is_not_left_out(heading, meant, tmp_path):
    (table := tmp_path / "pairs.csv").write_text(f"limb,socket,level,side,{heading}\na,b,transtibial,l,6")
    with pytest.raises(sa.InputError, match=f"If it is '{meant}'"):
        read_pairs(table)
    table.write_text("limb,socket,level,side,patient,patient name,limb length\na,b,transtibial,l,Na,x,6")
    assert read_pairs(table)[0].notes.patient == "Na"


def test_a_correction_to_a_stored_pair_is_not_passed_over(pairs_file, tmp_path):
    library, pair = sa.Library(tmp_path / "a", create=True), read_pairs(pairs_file)[0]
    (case,) = library.add_pairs([pair]).added
    assert library.add_pairs([pair]).doubts == ()
    for changed, words in (
        (replace(pair, side="left" if pair.side == "right" else "right"), "remove it"),
        (replace(pair, liner_mm=3), "remove it"),
        (replace(pair, notes=pair.notes.but(patient="other")), "another patient"),
    ):
        done = library.add_pairs([changed])
        assert (done.added, done.known) == ((), (case,))
        assert words in done.doubts[0][1]


def test_a_synthetic_scan_stays_labelled(tmp_path):
    limb = sa.fit_limb(sa.synthetic_scan("transtibial"), "transtibial")
    sa.save_case(sa.propose_socket(limb), case := tmp_path / "a.socketcase")
    library = sa.Library(tmp_path / "a", create=True)
    library.add_pairs([sa.Pair(case)])
    assert library.cases()[0].notes.synthetic
