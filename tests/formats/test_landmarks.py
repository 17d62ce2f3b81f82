import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import socketassist as sa

MARKS = {"patellar_tendon": (-3.5, -51.0, 35.25), "fibular_head": (-54.0, 4.0, 1200.5)}
PLAIN = "name,x,y,z\npatellar_tendon,-3.5,-51,35.25\nfibular_head,-54,4,1200.5\n"
GERMAN = PLAIN.replace(",", ";").replace(".", ",")


def load(folder, name, text):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return sa.load_landmarks(folder / name)


def slicer(system, flip):
    points = [{"label": name, "position": [flip * x, flip * y, z]} for name, (x, y, z) in MARKS.items()]
    points.append({"label": "distal_end", "position": [0, 0, 0], "positionStatus": "undefined"})
    return json.dumps(
        {"markups": [{"type": "Fiducial", "coordinateSystem": system, "controlPoints": points}]}
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps(MARKS)),
        ("a.JSON", json.dumps(MARKS).encode("utf-8-sig")),
        ("a.json", json.dumps(MARKS).encode("utf-16")),
        ("a.mrk.json", slicer("LPS", 1)),
        ("a.mrk.json", slicer("RAS", -1)),
        (
            "a.pp",
            "<!DOCTYPE PickedPoints><PickedPoints>"
            '<point name="patellar_tendon" x="-3.5" y="-51" z="35.25" active="1"/>'
            '<point z="1200.5" y="4" x="-54" name="fibular_head"/>'
            '<point name="b" x="0" y="0" z="0" active="0"/></PickedPoints>',
        ),
        ("a.csv", PLAIN),
        ("a.csv", PLAIN.split("\n", 1)[1]),
        ("a.csv", PLAIN.replace("\n", "\r")),
        ("a.csv", PLAIN.replace(",", " , ").replace("-", "\N{MINUS SIGN}")),
        ("a.csv", GERMAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", ("Müller, 2027-01-02;;;\n;;;\n" + GERMAN + ";;;\n").encode("cp1252")),
        ("a.csv", PLAIN.replace("z\n", "z\n,mm,mm,mm\n")),
        ("a.csv", PLAIN.replace("name", "Punkt").replace(",", ",,")),
        ("a.csv", "sep=;\n" + GERMAN),
        ("a.txt", GERMAN.replace(";", "\t")),
        (
            "a.csv",
            'name,x,y,z\npatellar_tendon,"-3,5",-51,"35,25"\nfibular_head,-54,4,"1200,5"\ndistal_end,,,\n',
        ),
        (
            "a.csv",
            "No,Z (mm),Y (mm),X "
            "(mm),Landmark,Note\n1,35.25,-51,-3.5,patellar_tendon,sore\n2,1200.5,4,-54,fibular_head,\n",
        ),
    ],
)
def test_the_same_marks_however_they_were_saved(name, text, tmp_path):
    assert load(tmp_path, name, text) == MARKS


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", GERMAN.replace(";", ","), "line 2.*decimal commas"),
        ("a.csv", GERMAN.replace("1200,5", "1.200,5"), "line 3"),
        ("a.csv", PLAIN.replace("-51", ""), "line 2"),
        ("a.csv", PLAIN + "distal_end 1 2 3\n", "line 4"),
        ("a.csv", PLAIN + "distal_end -3 -51\n", "line 4"),
        ("a.csv", PLAIN + "distal_end,#REF!,#REF!,#REF!\n", "line 4.*#REF!"),
        ("a.csv", PLAIN + "fibular_head,1,2,3\n", "twice"),
        ("a.csv", PLAIN.encode("utf-16"), "UTF-8"),
        ("a.csv", "name,x,y,z\n", "no landmarks"),
        ("a.json", '{"a": [1, 2, 3], "a": [1, 2, 4]}', "twice"),
        ("a.json", '{"a": [1, 2]}', "three finite"),
        ("a.json", '{"a": "123"}', "three finite"),
        ("a.json", '{"a": [1, 2, NaN]}', "three finite"),
        ("a.json", '{"a": [1, 2, 3],}', "line 1"),
        ("a.xlsx", "PK", "Use .json"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(name, text, cause, tmp_path):
    with pytest.raises(sa.InputError, match=cause):
        load(tmp_path, name, text)


@given(
    st.tuples(*[st.floats(-1e5, 1e5)] * 3), st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ",")])
)
def test_any_numbers_come_back_exactly(tmp_path_factory, point, style):
    row = style[0].join(["distal_end", *(repr(value).replace(".", style[1]) for value in point)])
    assert load(tmp_path_factory.getbasetemp(), "a.csv", row) == {"distal_end": point}


FCSV = (
    "# Markups fiducial file version = 4.11\n# CoordinateSystem = {}\n"
    "# columns = id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID\n"
    'node_0,4,5,6,0,0,0,1,1,1,0,fibular_head,"felt, twice",,2,0\n'
)
MICRONS = (
    '{"markups": [{"coordinateUnits": %s, "controlPoints": [{"label": "fibular_head", "position": %s}]}]}'
)


@pytest.mark.parametrize(
    ("name", "text", "position"),
    [
        ("a.fcsv", FCSV.format("RAS"), (-4, -5, 6)),
        ("a.fcsv", FCSV.format("0"), (-4, -5, 6)),
        ("a.fcsv", FCSV.format("LPS"), (4, 5, 6)),
        ("renamed.csv", FCSV.format("RAS"), (-4, -5, 6)),
        ("a.csv", "label,l,p,s,defined\nfibular_head,4,5,6,1\ndistal_end,0,0,0,0\n", (4, 5, 6)),
        ("a.tsv", "label\tr\ta\ts\nfibular_head\t4\t5\t6\n", (-4, -5, 6)),
        ("a.mrk.json", MICRONS % ('"um"', [4000, 5000, 6000]), (4, 5, 6)),
        ("a.mrk.json", MICRONS % ('["um", "UCUM", "micrometer"]', [4000, 5000, 6000]), (4, 5, 6)),
    ],
)
def test_3d_slicer_s_points_come_in_the_mesh_file_s_axes_and_in_mm(name, text, position, tmp_path):
    assert load(tmp_path, name, text) == {"fibular_head": position}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("a.fcsv", FCSV.format("IJK"), "IJK"), ("a.json", MICRONS % ('"px"', [1, 2, 3]), "px")],
)
def test_an_unknown_slicer_system_or_unit_is_named(name, text, cause, tmp_path):
    with pytest.raises(sa.InputError, match=cause):
        load(tmp_path, name, text)
