import csv
import json
from dataclasses import replace

import numpy as np
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st

import socketassist as sa
from socketassist.clinic.analysis import cohort, discovery, modes, regions
from socketassist.clinic.record import record_of
from socketassist.geometry.arrays import bell
from tests.clinic import prosthetists
from tests.clinic.conftest import TAUGHT

NAME = '=HYPERLINK("x") <b>Łukasz & Co'


@pytest.fixture(scope="module")
def record(design):
    return record_of(design.review, sa.Notes())


def test_planted_rectifications_are_found_and_named(patients):
    records, planted = [], []
    for number, (known, limb) in enumerate(patients[:14]):
        socket, depths = prosthetists.as_published(known, np.random.default_rng([7, number]))
        records.append(record_of(prosthetists.reviewed(limb, socket), sa.Notes()))
        planted.append((records[-1].entry.id, depths))
    found = discovery.discover([r.entry for r in records], [r.shapes for r in records])
    right, missed, invented, absent = prosthetists.classified(found, planted)
    assert absent >= 3 and (right + absent) / (right + missed + invented + absent) >= 0.97
    bar = next(cluster for cluster in found.clusters if cluster.name == "patellar_tendon")
    assert max(abs(bar.depths[case] - depths["patellar_tendon"]) for case, depths in planted) < 1.2
    assert discovery.features(regions.find_regions([records[0].shapes])).shape[1] == 75


def test_a_habit_that_no_template_has_is_found_across_the_map_s_seam(record):
    rings, spokes = np.indices(record.shapes.depth.shape)
    shapes = [
        replace(record.shapes, depth=mm * bell(rings, 20, 3) * bell(spokes, 36, 3)) for mm in range(3, 9)
    ]
    entries = [replace(record.entry, id=str(mm)) for mm in range(3, 9)]
    (cluster,) = discovery.discover(entries, shapes).clusters
    assert cluster.name.startswith("carve at the back") and cluster.cover[20, 36] == 1
    assert all(depth == pytest.approx(int(mm), rel=0.02) for mm, depth in cluster.depths.items())


def test_the_models_find_the_modes_that_were_planted(record):
    rng, (rings, spokes) = np.random.default_rng(0), np.indices(record.shapes.depth.shape)
    sizes, (a, b) = rng.normal(1, 0.05, 12), rng.normal(0, 2, (2, 12))
    cases = [
        replace(
            record.shapes,
            skin=size * record.shapes.skin,
            depth=u * bell(rings, 9, 3) + v * bell(rings, 30, 3) + 0 * spokes,
        )
        for size, u, v in zip(sizes, a, b, strict=True)
    ]
    limb, design, combined = modes.build_models(cases).values()
    assert (len(limb.variance), design.compactness, len(combined.variance)) == (1, 2, 3)
    assert abs(np.corrcoef(limb.scores[:, 0], sizes)[0, 1]) > 0.999
    ends = sorted(np.ptp(skin) / np.ptp(record.shapes.skin) for skin, _ in limb.ends)
    assert ends == pytest.approx(sizes.mean() + np.array([-2, 2]) * sizes.std(ddof=1))
    assert design.left_out_mm[0] > 0.1 > 0.01 > design.left_out_mm[1:].max()  # three points span a plane


@given(st.integers(0, 10_000))
def test_the_left_out_error_is_that_of_a_pca_of_the_others(seed):
    values = np.random.default_rng(seed).normal(size=(5, 9))
    errors = []
    for out, case in enumerate(values):
        others = np.delete(values, out, axis=0)
        axes, offset = np.linalg.svd(others - others.mean(0))[2][:3], case - others.mean(0)
        errors.append(np.linalg.norm(offset - axes @ offset @ axes))
    centred = values - values.mean(0)
    assert modes.generality(centred @ centred.T)[1][-1] == pytest.approx(np.mean(errors))


def test_groups_are_compared_by_the_textbook_s_tests(record):
    # Student's sleep data, unpaired: t = -1.8608 on 18 degrees of freedom, and W = 25.5.
    sleep = [
        0.7,
        -1.6,
        -0.2,
        -1.2,
        -0.1,
        3.4,
        3.7,
        0.8,
        0,
        2,
        1.9,
        0.8,
        1.1,
        0.1,
        -0.1,
        4.4,
        5.5,
        1.6,
        4.6,
        3.4,
    ]
    cases = [
        replace(
            record.entry, notes=sa.Notes(style="ab"[n // 10]), zones={"bar": mm, "rare": 9.0 * (n % 10 == 0)}
        )
        for n, mm in enumerate(sleep)
    ]
    bar, rare = cohort.differences(cases)
    assert (bar.t_p, bar.mann_whitney_p) == pytest.approx((0.07919, 0.06933), abs=1e-5)
    assert bar.p == bar.t_p and not rare.normal and rare.p == rare.mann_whitney_p


def test_correlations_leave_out_what_isn_t_noted(record):
    # The first of Anscombe's quartet.
    x = [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5, None]
    y = np.array([8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68, 99])
    cases = [replace(record.entry, notes=sa.Notes(years_since_amputation=years)) for years in x]
    (found,) = cohort.correlations(cases, {"y": y})
    assert (found.n, found.r, found.p) == pytest.approx((11, 0.8164, 0.00217), abs=1e-4)


def test_the_analysis_of_two_levels(library, habitual, tmp_path):
    arms = [sa.fit_limb(sa.synthetic_scan("transradial", n), "transradial") for n in range(6)]
    designs = [sa.propose_socket(arm).resize(percent=-10) for arm in arms]
    for design in designs[:5]:
        library.add(design, style=NAME, prosthetist=NAME, synthetic=True, trust=True)
    learned = sa.propose_socket(arms[5], library=library)
    assert learned.plan.precedent.used and learned.plan.precedent.synthetic
    assert learned.review.sizing["volume"] < sa.propose_socket(arms[5]).review.sizing["volume"] - 4

    result = sa.write_analysis(library, out := tmp_path / "out")
    assert result == json.loads((out / "result.json").read_text())
    legs, forearms = result["levels"].values()
    assert (legs["synthetic"], forearms["synthetic"], legs["regressions"]) == (False, True, [])
    bar = next(row for row in legs["table"] if row["name"] == "patellar_tendon_depth_mm")
    planted = np.median([depths["patellar_tendon"] for _, depths in habitual[:TAUGHT]])
    assert bar["all"]["median"] == pytest.approx(planted, abs=0.6)
    assert (bar["references"]["ptb"]["centre"], bar["references"]["ptb"]["spread"]) == (6.7, [4.2, 9.1])
    volumes = np.array(
        [(d.review.descriptors["volume"].limb, d.review.descriptors["volume"].socket) for d in designs[:5]]
    )
    assert len(forearms["regressions"]) == 15
    assert forearms["regressions"][0]["line"]["slope"] == pytest.approx(
        np.polyfit(*volumes.T, 1)[0], abs=1e-4
    )

    rows = list(csv.DictReader((out / "cases.csv").read_text("utf-8-sig").splitlines()))
    assert rows[-1]["prosthetist"] == f"'{NAME}" and float(rows[0]["zones_distal_end"]) < 0
    text = " ".join(
        " ".join(
            page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(out / "report.pdf")
        ).split()
    )
    assert "<b>łukasz & co" in text and "(synthetic data)" in text and "6.7 (4.2 to 9.1)" in text
    with pytest.raises(sa.OutputError, match="earlier results"):
        sa.write_analysis(library, out)
