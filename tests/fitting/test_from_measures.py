"""Limbs from measures alone. The tapes are taken, and the limbs judged, by code that isn't the product's."""

import json

import numpy as np
import pypdfium2
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

import socketassist as sa
from socketassist.core.confirmation import statement
from tests.support import taping
from tests.support.limbs import codes

ROWS = [
    ("length", None, 150),
    *(("girth", 25 * n, mm) for n, mm in enumerate((345, 330, 318, 305, 290, 245))),
]


def changed(rows=ROWS, **readings):
    """`girth_50=300` changes or adds a reading, and None takes it out."""
    given = {(name, below): mm for name, below, mm in rows}
    for key, mm in readings.items():
        name, _, below = key.partition("_")
        given[name, int(below) if below else None] = mm
    return [(name, below, mm) for (name, below), mm in given.items() if mm]


def limb_of(rows=ROWS, level="transtibial", side="right", **options):
    return sa.limb_from_tape(sa.Tape(rows), level, side, **options)


def mesh_of(limb):
    return trimesh.Trimesh(limb.mesh.vertices, limb.mesh.faces)


@pytest.fixture(scope="module")
def case():
    return sa.Case(sa.propose_socket(limb_of(), "ptb"))


@pytest.fixture(scope="module")
def true(known):
    return taping.upright(known.mesh, known.landmarks["patellar_tendon"], known.anterior, known.proximal)


@pytest.mark.parametrize("level", sa.levels())
def test_every_level_s_limb_has_the_measures_and_is_near_the_skin(level):
    spec = sa.levels()[level]
    person = spec.synthetic(None)
    nodes = np.arange(person.skin[..., 0].size).reshape(person.skin.shape[:2])
    quads = np.stack([nodes[:-1], nodes[1:], np.roll(nodes, -1, 1)[1:], np.roll(nodes, -1, 1)[:-1]], -1)
    faces = trimesh.geometry.triangulate_quads(quads.reshape(-1, 4))
    true = trimesh.Trimesh(person.skin.reshape(-1, 3) - person.landmarks[spec.datum], faces)
    rows = taping.tape_rows(true, measures=("girth", "ap", "ml"), first_mm=25)
    made = mesh_of(limb := limb_of(rows, level))
    assert np.abs(taping.misses_mm(made, rows, ("girth", "ap", "ml"))).max() < 1
    assert -made.bounds[0, 2] == pytest.approx(rows[0][2], abs=0.5) and made.is_watertight
    placed, closest, _ = taping.skin_distances(true, made, 25)
    assert closest < 3 and placed < 1.5 * limb.fit.rms_mm < 9
    assert "from_measures" in codes(limb, "warning") and not codes(limb, "alert")


@settings(max_examples=6)
@given(st.floats(0.62, 1.3), st.lists(st.integers(-5, 5), min_size=6, max_size=6))
def test_a_limb_of_any_size_has_its_girths_however_the_tape_errs(size, errors):
    rows = [("length", None, 150 * size)]
    rows += [
        (name, below * size, (mm + e) * size) for (name, below, mm), e in zip(ROWS[1:], errors, strict=True)
    ]
    assert np.abs(taping.misses_mm(mesh_of(limb_of(rows)), rows)).max() < 1


def test_what_is_known_narrows_the_limb_and_sizes_its_bones(case):
    plain = case.design.limb
    widths = limb_of(changed(ap_0=108, ml_0=106, ap_50=102, ml_50=99, ap_100=93, ml_100=91))
    sparse = limb_of(changed(girth_25=None, girth_50=None, girth_100=None, girth_125=None))
    assert widths.fit.rms_mm < plain.fit.rms_mm < sparse.fit.rms_mm
    short, tall = (limb_of(patient=sa.Patient("", cm, 40, "male")) for cm in (160, 190))
    assert short.scale < plain.scale < tall.scale
    assert limb_of([(name, below and below * 0.6, mm * 0.6) for name, below, mm in ROWS]).is_child


def test_only_the_datum_was_felt_until_another_landmark_is_marked(case):
    found = case.design.limb.landmarks
    assert [name for name in found if found[name].source != "fitted"] == ["patellar_tendon"]
    assert np.allclose(found["patellar_tendon"].position, 0) and found["fibular_head"].position[0] < -30
    assert 3 < found["patellar_tendon"].sd_mm < 6 < found["fibular_head"].sd_mm < 15
    lower = found["fibular_head"].position - [0, 0, 8]
    left = case.correct(landmarks={"fibular head": lower}).correct(side="left").design.limb
    assert left.landmarks["fibular_head"].position == pytest.approx(lower * [-1, 1, 1], abs=3)
    for marks, cause in (
        ({"patellar_tendon": [0, 0, 5]}, "can't be marked"),
        ({"FH": -lower}, "Check the side"),
    ):
        with pytest.raises(sa.InputError, match=cause):
            case.correct(landmarks=marks)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (changed(length=None), "the length is missing"),
        (ROWS[:2], "only one girth"),
        (ROWS[:3], "no girth between 25 and 150"),
        (changed(girth_175=200), "girth 175 mm below is beyond the limb's end"),
        (changed(length=15), "length is 15 mm. It may be in centimetres"),
        ([(name, below and below / 10, mm) for name, below, mm in ROWS], "centimetres or inches"),
        ([(name, below and -below, mm) for name, below, mm in ROWS], "minus sign"),
        (changed(girth_50=12.5), "It may be in centimetres or inches"),
        (changed(girth_50=420), "girth 25 mm below, 330 mm, to the girth 50 mm below, 420 mm"),
        (changed(girth_50=270), "girth 50 mm below can't be 270 mm: the other measures point to about 3[12]"),
        (changed(ml_25=165), "M-L width 25 mm below, 165 mm, can't go with the girth"),
        (changed(ml_25=80, ap_25=80), "girth 25 mm below, 330 mm, can't go with the A-P and M-L widths"),
        (
            [(name, below, mm * (2.3 if below is not None else 1)) for name, below, mm in ROWS],
            "no transtibial limb",
        ),
    ],
)
def test_measures_that_make_no_limb_are_refused_by_name(rows, cause):
    with pytest.raises(sa.InputError, match=cause) as refusal:
        limb_of(rows)
    assert refusal.value.argument == "tape"


def test_confirming_says_what_to_check_with_a_tape(case):
    limb = case.design.limb
    below_mm = -limb.landmarks["fibular_head"].position[2]
    assert 12 < below_mm < 35 and f"the fibular head {below_mm:.0f} mm below" in statement(limb)


def test_a_girth_through_a_bent_elbow_s_crease_is_met_and_doubted():
    rows = [
        ("length", None, 160),
        ("girth", 50, 378),
        ("girth", 75, 308),
        ("girth", 100, 296),
        ("girth", 125, 270),
    ]
    limb = limb_of(rows, "transradial")
    assert np.abs(taping.misses_mm(mesh_of(limb), rows)).max() < 1 and codes(limb, "alert")


def test_a_likely_slip_is_an_alert_and_a_wrong_detail_is_not_the_tape_s_fault():
    (alert,) = [flag for flag in limb_of(changed(girth_50=348)).flags if flag.severity == "alert"]
    assert "girth 50 mm below is 348 mm" in alert.message
    with pytest.raises(sa.InputError, match="height of 68 centimetres contradicts the tape"):
        limb_of(patient=sa.Patient(height_cm=68))


def test_a_stored_case_is_corrected_as_if_that_had_been_typed_first(case, tmp_path):
    sa.save_case(case.with_design(case.design.adjust(patellar_tendon=8)), path := tmp_path / "a.socketcase")
    rows, stored = changed(girth_50=324), sa.load_case(path)
    assert stored.design.limb.tape == sa.Tape(ROWS) and stored.design.limb.flags == case.design.limb.flags
    fresh = sa.propose_socket(limb_of(rows, side="left"), "ptb").adjust(patellar_tendon=8)
    again = stored.correct(tape=sa.Tape(rows), side="left").design
    assert np.abs(again.socket.vertices - fresh.socket.vertices).max() < 0.05
    for change in ({"tape": None}, {"units": "cm"}, {"as_is": True}):
        with pytest.raises(sa.InputError, match="measures"):
            stored.correct(**change)


def test_a_later_scan_replaces_the_estimate_and_keeps_the_design(true, limb):
    design = sa.propose_socket(limb_of(taping.tape_rows(true)), "ptb").adjust(patellar_tendon=8)
    later = sa.carry_over(sa.Case(design), limb)
    assert later.number == 2 and later.design.zones["patellar_tendon"] == pytest.approx(8, abs=0.3)
    assert later.design.limb.chart is limb.chart and not later.design.limb.from_measures
    assert not codes(later) & {"from_measures", "other_limb", "liner_changed"}
    longer = limb_of(
        [(name, below and below * 1.4, mm * (1.4 if below is None else 1)) for name, below, mm in ROWS]
    )
    assert "other_limb" in codes(sa.carry_over(sa.propose_socket(longer), limb), "alert")


def test_a_scan_in_place_of_the_measures_takes_back_the_size_that_socks_called_for(true, limb):
    design = sa.propose_socket(limb_of(taping.tape_rows(true))).set({"all_round": -0.3})
    case = sa.revise(design, sa.FittingVisit(sock_ply=3)).apply(take=["all_round"])
    assert case.correct(patient=sa.Patient(weight_kg=70)).design.edits.all_round_mm == -1.5
    assert case.correct(scan=limb.record.scan.value.scan).design.edits.all_round_mm == -0.3


def test_a_comparison_with_measures_has_each_limb_s_own_volume_and_length(arm):
    rows = [("length", None, 150), *(("girth", 30 * n, mm) for n, mm in enumerate((255, 245, 225, 195), 1))]
    taped = limb_of(rows, "transradial")
    change = sa.compare_limbs(taped, arm)
    for name, found in (("volume_ml", change.volume_change_ml), ("length_mm", change.length_change_mm)):
        assert found == pytest.approx(arm.measures[name] - taped.measures[name], abs=0.5)


def test_a_library_lists_it_and_learns_nothing_from_it(case, tmp_path):
    library = sa.Library(tmp_path / "clinic.library", create=True)
    library.add(case.accept(), trust=True)
    assert "from measures" in library.cases()[0].set_aside
    with library.reading() as stored:
        assert not stored.usable()


def test_the_command_says_so_in_every_result(run, tmp_path):
    lines = [f"{name},{'' if below is None else below},{mm}" for name, below, mm in ROWS]
    (tmp_path / "tape.csv").write_text("\n".join(["measure,below_mm,mm", *lines]))
    printed = run("design --tape tape.csv --level transtibial --side left --out a --confirm-landmarks").out
    result = json.loads((tmp_path / "a" / "result.json").read_text())
    assert "from measures alone" in printed and 2 < result["from_measures"]["skin_sd_mm"] < 7
    assert np.abs(taping.misses_mm(trimesh.load(tmp_path / "a" / "limb.stl"), ROWS)).max() < 1
    assert all(row["limb_mm"] == pytest.approx(row["tape_mm"], abs=0.5) for row in result["girths"])
    assert (
        "from measures alone"
        in pypdfium2.PdfDocument(tmp_path / "a" / "report.pdf")[0].get_textpage().get_text_range()
    )
    run("tape-sheet --level transfemoral --out a.pdf --patient <b>Ann")
    (sheet,) = pypdfium2.PdfDocument(tmp_path / "a.pdf")
    assert all(
        words in sheet.get_textpage().get_text_range() for words in ("<b>Ann", "Ischium", "Skeletal M-L")
    )
    assert (tmp_path / "a" / "shell.stl").exists()
