import json
import sys

import pytest

import socketassist as sa
from socketassist.cli import main


def order(reviews):
    return [entry.name for entry in sa.rank_sockets(reviews)]


def test_a_moderate_extra_relief_over_bone_costs_nothing(design):
    for zone in ("fibular_head", "distal_tibia", "tibial_crest"):
        relieved = design.adjust(**{zone: design.target_mm(zone) - 3}).review
        assert order({"first": design.review, "relieved": relieved}) == ["relieved", "first"], zone
    ranking = sa.rank_sockets({"hollow": design.adjust(fibular_head=-14).review, "first": design.review})
    assert ranking[0].name == "first" and "by shape, not comfort" in ranking[0].reasons[0]


def test_a_case_s_versions_are_ranked_by_their_fittings(design, scan_file, tmp_path, monkeypatch, capsys):
    case = sa.Case(design).record_visit(sa.FittingVisit(findings=["pain=patellar_tendon"]))
    case = case.with_design(design.adjust(patellar_tendon=1)).record_visit(sa.FittingVisit(comfort=9))
    case = case.with_design(design.adjust(patellar_tendon=4))
    assert order({v.number: v.design.review for v in case.versions}) == [1, 3, 2]
    sa.save_case(case, path := tmp_path / "a.socketcase")
    arguments = [
        "check",
        scan_file,
        path,
        "--level",
        "transtibial",
        "--side",
        "right",
        "--out",
        tmp_path / "out",
    ]
    monkeypatch.setattr(sys, "argv", ["socketassist", *map(str, arguments)])
    monkeypatch.setattr("warnings.showwarning", None)  # so that the command's own is put back
    with pytest.raises(SystemExit):
        main()
    sockets = json.loads((tmp_path / "out" / "result.json").read_text())["sockets"]
    assert [socket["file"] for socket in sockets] == [f"{path}, version {number}" for number in (2, 3, 1)]
    assert "It hurt at its fitting. Pain at the patellar tendon." in capsys.readouterr().out


def test_a_version_is_measured_again_by_another_template(design, arm):
    (review,) = sa.check_case(design.limb, sa.Case(design), "tsb").values()
    assert review.layout.template.name == "tsb"
    assert review.zones["patellar_tendon"] == pytest.approx(design.zones["patellar_tendon"], abs=0.3)
    with pytest.raises(sa.InputError, match="Check both files"):
        sa.check_case(arm, sa.Case(design))
