import pytest
from hypothesis import given
from hypothesis import strategies as st

import socketassist as sa
from socketassist.formats.templates import template_files

ZONES = ("patellar_tendon", "fibular_head", "medial_paratibial", "lateral_paratibial", "distal_end")
# Dickinson et al. 2021, Table 3: zones' medians and 10th and 90th percentiles; sizing means and SDs.
TABLE_3 = {
    "ptb": (
        [(6.7, 4.2, 9.1), (-1.6, -4.4, 0.4), (4.5, 1.2, 6.9), (4.9, 2.8, 7.9), (-4.1, -14.4, 0)],
        [(-1.6, 4.4), (-3.8, 5.6), (-5.7, 4.2), (-1.6, 5.8)],
    ),
    "tsb": (
        [(6.6, 3.8, 8.6), (0, -3, 0.4), (3.8, 0, 7.2), (3.5, -0.2, 8.7), (-5.2, -21, 0.6)],
        [(-3.1, 3.7), (-5.6, 5.8), (-7.7, 5.4), (-3.7, 5.5)],
    ),
}
PTB = template_files("transtibial")["ptb"].read_text()


def load(folder, text, encoding="utf-8", name="mine.toml"):
    (folder / name).write_bytes(text.encode(encoding))
    return sa.load_template("transtibial", folder / name)


@pytest.mark.parametrize("name", TABLE_3)
def test_the_templates_hold_table_3_and_call_nothing_else_published(name):
    template = sa.load_template("transtibial", name)
    assert [(template.zones[zone].depth_mm, *template.zones[zone].usual_mm) for zone in ZONES] == TABLE_3[
        name
    ][0]
    assert [(sizing.change_percent, sizing.sd) for sizing in template.sizing.values()] == TABLE_3[name][1]
    assert {name for name, zone in template.zones.items() if zone.basis == "published"} == set(ZONES)


@given(st.integers(1, 99))
def test_a_blend_lies_between_its_parts_and_is_called_derived(share):
    zone = sa.load_template("transtibial", f"ptb={share},tsb={100 - share}").zones["lateral_paratibial"]
    assert zone.depth_mm == pytest.approx(3.5 + 1.4 * share / 100)
    assert zone.basis == "derived"


def test_a_copy_saved_by_notepad_is_the_same_but_not_under_the_built_in_s_name(tmp_path):
    copy = load(tmp_path, PTB.replace("\n", "\r\n"), "utf-8-sig", "ptb.toml")
    assert copy.zones == sa.load_template("transtibial", "ptb").zones
    assert copy.name == "ptb.toml"


def test_a_changed_figure_does_not_inherit_its_publication(tmp_path):
    zones = load(tmp_path, 'extends = "tsb"\n[zones.patellar_tendon]\ndepth_mm = 5').zones
    assert (zones["patellar_tendon"].depth_mm, zones["patellar_tendon"].basis) == (5, "assumed")
    assert (zones["distal_end"].depth_mm, zones["distal_end"].basis) == (-5.2, "published")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PTB.replace("depth_mm = 6.7", "dept_mm = 6.7"), "Did you mean 'depth_mm'"),
        (PTB.replace("zones.distal_end", "zones.distal_ed"), "Did you mean 'distal_end'"),
        (PTB.replace("[trimline]", "[trim_line]"), "Did you mean 'trimline'"),
        (PTB.replace("around_mm = 35", "arround_mm = 35"), "Did you mean 'around_mm'"),
        (PTB.replace('landmark = "fibular_head"', 'landmark = "fibula"'), "Did you mean 'fibular_head'"),
        (PTB.replace("depth_mm = 6.7", "depth_mm = 6,7"), r"line \d+.*decimal point"),
        (PTB.replace("depth_mm = 6.7", "depth_mm = 67"), "zones.patellar_tendon.depth_mm"),
        (PTB.replace("depth_mm = 6.7", "depth_mm = true"), "zones.patellar_tendon.depth_mm"),
        (PTB.replace("[4.2, 9.1]", "[4,2, 9,1]"), "usual_mm"),
        (PTB.replace("format = 1", "format = 2"), "format"),
        (PTB.replace('"transtibial"', '"other"'), "'other' level"),
        ('extends = "ptb"\n[zones.patelar_tendon]\ndepth_mm = 5', "Did you mean 'patellar_tendon'"),
        ('extends = "pbt"', "Did you mean 'ptb'"),
    ],
)
def test_a_mistake_is_refused_and_named(text, cause, tmp_path):
    with pytest.raises(sa.InputError, match=rf"mine\.toml: .*{cause}"):
        load(tmp_path, text)
