import base64
import hashlib
import io
import json
import re
import shutil
import zipfile
import zlib
from contextlib import closing

import numpy as np
import pypdf
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

import socketassist as sa
from socketassist.fabrication.hardware import DistalFitting, built_in
from socketassist.output.anonymity import identifies
from socketassist.patients.folder import Patients
from tests.support.made import scan_of
from tests.support.patients import admitted, full_disk, opened

NAME, SECRETS = "Zoë Quixwell", ("zoë", "quixwell", "marmalade", "trombone", "walrus")


def every_byte(data):
    """A file, and whatever is packed in it: a zip's members, and a PDF's streams and its text."""
    yield data
    if zipfile.is_zipfile(io.BytesIO(data)):
        archive = zipfile.ZipFile(io.BytesIO(data))
        for name in archive.namelist():
            yield from every_byte(archive.read(name))
    elif data.startswith(b"%PDF"):
        for stream in re.findall(rb"stream\r?\n(.*?)endstream", data, re.DOTALL):
            is_text = stream.rstrip().endswith(b"~>")
            yield zlib.decompress(base64.a85decode(stream.rstrip()[:-2]) if is_text else stream)
        pdf = pypdf.PdfReader(io.BytesIO(data))
        yield f"{pdf.metadata} {[page.extract_text() for page in pdf.pages]}".encode()


def leaks(data, secrets):
    wanted = {(word, word.encode(code)) for word in secrets for code in ("utf-8", "latin-1", "utf-16-le")}
    return {word for part in every_byte(data) for word, spelt in wanted if _holds(part.lower(), spelt)}


def _holds(part, spelt):
    """Three or four given bytes turn up by chance in megabytes, so in binary data only its header counts."""
    return spelt in (part if len(spelt) > 4 or b"\0" not in part else part[:80])


@pytest.fixture(scope="module")
def case(design, tmp_path_factory):
    """With the patient's name or a note in every place that takes text."""
    fitting = tmp_path_factory.mktemp("hardware") / "Quixwell.toml"
    usual = built_in(DistalFitting)["four_hole"].read_text()
    fitting.write_text(re.sub(r"(?m)^title = .*", 'title = "Mrs Quixwell\'s plate"', usual))
    made = sa.Fabrication(fitting=fitting, label="A-47", distal_pad=True).self_contained()
    case = sa.Case(design, made, "Likes marmalade").rename(NAME)
    case = case.acknowledge(sa.Flag("some", "alert", "shell", "", "", ""), "Plays the trombone")
    return case.record_visit(sa.FittingVisit(toe_out_deg=4, note="Keeps a walrus")).branch()


@pytest.fixture(scope="module")
def written(case, tmp_path_factory):
    path = tmp_path_factory.mktemp("order") / "job.zip"
    return sa.write_order(case, path, letterhead=sa.Letterhead(clinic="For Zoe")), path


def test_no_byte_holds_the_name_or_a_note(written, tmp_path):
    sent, path = written
    assert not leaks(path.read_bytes(), (*SECRETS, "for zoe", sent.record.id))
    assert leaks(path.read_bytes(), [sent.code.lower(), "check socket"]) == {
        sent.code.lower(),
        "check socket",
    }
    sa.write_fitting_sheet(sent, tmp_path / "sheet.pdf")  # the same search does find a name in a PDF
    assert "quixwell" in leaks((tmp_path / "sheet.pdf").read_bytes(), SECRETS)


def test_it_has_the_frozen_parts_their_checksums_and_one_page_of_true_measures(written):
    sent, archive = written[0], zipfile.ZipFile(written[1])
    sums = dict(line.split("  ")[::-1] for line in archive.read("checksums.sha256").decode().splitlines())
    assert sums == {name: hashlib.sha256(archive.read(name)).hexdigest() for name in archive.namelist()[:-1]}
    machines = {"shell.stl", "shell.3mf", "distal_pad.stl", "socket.aop", "socket_upright.stl"}
    assert set(sums) == machines | {"work-order.pdf", "order.json"}
    assert len(pypdf.PdfReader(io.BytesIO(archive.read("work-order.pdf"))).pages) == 1
    shell = trimesh.load(io.BytesIO(archive.read("shell.stl")), "stl")
    assert sent.frozen and shell.volume / 1000 == pytest.approx(sent.parts().shell.volume_ml, rel=1e-4)
    checks = {each["label"]: each["value"] for each in json.loads(archive.read("order.json"))["checks"]}
    assert checks["Shell: height"] == pytest.approx(shell.extents[2], abs=0.01)
    assert checks["Shell: between the furthest bolt holes' centres"] == pytest.approx(36 * 2**0.5, abs=0.01)
    label = next(label for label in checks if label.startswith("Shell: inside, side to side"))
    cut = shell.section([0, 0, 1], [0, 0, float(label.split()[-3])])
    assert checks[label] == pytest.approx(min(np.ptp(loop[:, 0]) for loop in cut.discrete), abs=4)


@pytest.mark.parametrize(
    "text", ["QUIXWELL 3", "zquixwell", "Zoe L", "Z.Q.", "ZQ7", "the trombone", "a WALRUS"]
)
def test_what_identifies_is_recognised(case, text):
    assert identifies(text, case) and not identifies("Case 47, left", case)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("Zoë O'Neill", ["ZO", "Z.O.", "ZO arm", "ZON"]),
        ("Mary-Ann van der Berg", ["MB", "MAB", "MvdB"]),
        ("Smith, John Paul", ["JS", "JPS", "SJP"]),
    ],
)
def test_initials_are_found_however_the_name_is_shortened(case, name, labels):
    named = case.rename(name)
    assert [label for label in labels if not identifies(label, named)] == []
    assert not identifies("Left 2", named)


@given(st.text(st.characters(categories=["Lu", "Ll"], max_codepoint=0xFF), min_size=2, max_size=12))
def test_any_name_is_found_in_a_label(case, name):
    assert identifies(f"{name.upper()} 12", case.rename(f"Ann {name}"))


def test_a_refused_order_writes_nothing_and_replaces_nothing(case, written, design, tmp_path):
    def refusal(subject, path, **options):
        with pytest.raises(sa.OutputError) as refused:
            sa.write_order(subject, path, **options)
        return refused.value.code

    path = tmp_path / "job.zip"
    assert refusal(design.set({"patellar_tendon": 14.4}), path) == "open_alert"
    assert refusal(written[0].rename("A 47"), path) == "label_identifies"
    with full_disk(tmp_path):
        refusal(written[0], path)
    assert not list(tmp_path.iterdir())
    zipfile.ZipFile(path, "w").close()
    assert refusal(case, path, force=True) == "not_our_file"
    assert refusal(case, shutil.copy(written[1], path)) == "earlier_results"


def test_a_patient_s_order_is_frozen_checked_and_put_aside(design, run, tmp_path):
    patients, place = Patients(), admitted(design, NAME)
    path = patients.case_path(place)
    code = json.loads(run(f"order '{path}' --out job.zip --json").out)["code"]
    data, kept = (tmp_path / "job.zip").read_bytes(), path.with_name("limb-1-version-1") / "order.zip"
    assert kept.read_bytes() == data and not leaks(data, [*SECRETS, place.patient[2:].lower()])
    case = sa.load_case(path)
    assert case.frozen and case.code == code
    scan = scan_of(case)
    trimesh.Trimesh(scan.vertices, scan.faces).export(tmp_path / "made.stl")
    assert json.loads(run(f"check '{path}' made.stl --out made --json").out)["as_designed"]
    assert "Finished socket" in run(f"versions '{path}'").out
    with closing(opened(place)) as bench:
        bench.apply(lambda case: case.accept())
        bench.save()
        waiting = patients.index.waiting()
        assert [patient.id for patient in waiting["definitive"]] == [place.patient] and not waiting["review"]
        bench.make_definitive(material="petg", weight_kg=72)
        bench.save()
        assert not kept.exists() and kept.with_name("order.zip.outdated").exists()
        assert patients.patient(place.patient).details.weight_kg == 72
        assert not patients.index.waiting()["definitive"]


def test_the_work_order_of_a_socket_that_fails_its_estimate_says_so(design, tmp_path):
    case = sa.Case(design, sa.Fabrication(base="plain")).with_patient(sa.Patient(weight_kg=110))
    sa.write_order(case, tmp_path / "job.zip", accept=["too_weak", "patient_details"])
    assert any(b"FAILS ITS ESTIMATE" in part for part in every_byte((tmp_path / "job.zip").read_bytes()))


def reordered(case, tmp_path):
    """The zip and the figures of an order from a saved case, whose parts aren't built again."""
    alerts = [flag.code for flag in case.flags if flag.severity == "alert"]
    sa.save_case(sa.write_order(case, tmp_path / "first.zip", accept=alerts), tmp_path / "sent.socketcase")
    sa.write_order(sa.load_case(tmp_path / "sent.socketcase"), tmp_path / "job.zip")
    archive = zipfile.ZipFile(tmp_path / "job.zip")
    return archive, json.loads(archive.read("order.json"))


def test_an_arm_s_order_lists_what_goes_into_it_and_checks_both_pieces(arm, tmp_path):
    made = sa.Fabrication(forearm_mm=280, control="myoelectric", construction="two_piece")
    case = sa.Case(sa.propose_socket(arm), made)
    archive, order = reordered(case, tmp_path)
    for words in ("3 screws", "4 self-tapping M3", "2 electrodes of 27 by 18 by 9.5", "battery of 52 by 25"):
        assert words in order["instructions"]["Hardware"]
    assert "280 mm long" in order["instructions"]["Assembly"]
    checks = {each["label"]: each["value"] for each in order["checks"]}
    shell, forearm = (trimesh.load(io.BytesIO(archive.read(f"{n}.stl")), "stl") for n in ("shell", "forearm"))
    assert checks["Shell: height"] == pytest.approx(shell.extents[2], abs=0.01)
    assert checks["Outer forearm: height"] == pytest.approx(forearm.extents[2], abs=0.01)
    assert checks["Outer forearm: the bore in its base"] == 32.3
    assert 280 < checks["Assembled: overall length"] < shell.extents[2] + forearm.extents[2] - 10


@pytest.mark.parametrize(
    ("level", "suspension", "settings", "expected"),
    [
        ("transtibial", "pin", {"base": "strong"}, ["4 bolts", "4 nuts", "washer", "A lock"]),
        ("transtibial", "suction", {"inner_socket": True}, ["one-way valve", "into the frame"]),
        ("transfemoral", "lanyard", {}, ["A lanyard", "2 rivets"]),
        (
            "transradial",
            None,
            {"control": "body_powered", "forearm_mm": 260},
            ["control cable", "13 mm wide"],
        ),
    ],
)
def test_every_level_s_order_lists_its_hardware_and_checks_each_part(
    level, suspension, settings, expected, tmp_path
):
    limb = sa.confirm_landmarks(sa.fit_limb(sa.synthetic_scan(level, None), level))
    case = sa.Case(sa.propose_socket(limb, liner_mm=3, suspension=suspension), sa.Fabrication(**settings))
    order = reordered(case, tmp_path)[1]
    said = f"{order['instructions']['Hardware']} {order['instructions']['Assembly']}"
    assert [words for words in expected if words not in said] == []
    parts = {about.split(",")[0] for about in order["files"].values() if about.endswith("Print one.")}
    assert {each["label"].split(":")[0] for each in order["checks"]} == parts


def test_the_history_of_an_order_names_a_later_one_for_the_same_kind_of_socket(written, tmp_path):
    sent, _ = written
    thicker = sent.with_fabrication(sent.fabrication.changed(wall_mm=7.5))
    again = sa.write_order(thicker, tmp_path / "again.zip")

    def words(case, number):
        return [text for _, _, text in case.record.making_history(number)]

    assert words(thicker, 2) == words(again, 3) == ["Written for a fabricator."]
    assert "A later check socket, version 3, has been ordered too." in words(again, 2)[0]
