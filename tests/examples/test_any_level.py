"""The core assumes no hinge, no size and no landmark on the skin: throwaway levels made from the example."""

import re
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import socketassist as sa
from socketassist.core import registry
from socketassist.geometry.frames import angle_deg
from socketassist.plugin import Population, ShellBuilder, hookimpl, locate_by_marks
from socketassist.toolkits.populations import member
from socketassist_legs.shells import LegShellBuilder
from socketassist_legs.windows import Window

ROOT = Path(__file__).parent.parent.parent


class OneLevel:
    def __init__(self, level):
        self.level = level

    @hookimpl
    def register_levels(self):
        return [self.level]


@pytest.fixture
def install(monkeypatch):
    """Registers the example's level with some of its parts replaced."""
    monkeypatch.syspath_prepend(ROOT / "examples" / "plugin")
    from socketassist_thigh import THIGH

    def register(**parts):
        level = replace(THIGH, **parts)
        registry.manager().register(OneLevel(level), "throwaway")
        return level

    yield register
    registry.manager().unregister(name="throwaway")


def fitted(**marks):
    return sa.fit_limb(sa.synthetic_scan("thigh"), "thigh", landmarks=marks)


def test_a_level_with_no_hinge_has_no_flexion_even_after_a_later_scan(install, tmp_path):
    install()
    limb = fitted()
    sa.save_case(sa.Case(sa.propose_socket(limb)), tmp_path / "thigh.socketcase")
    assert sa.load_case(tmp_path / "thigh.socketcase").design.limb.fit.flexion_deg is None
    later = sa.compare_limbs(limb, limb).later
    assert later.fit.flexion_deg is None
    assert later.local("ischium") == pytest.approx(limb.local("ischium"), abs=0.5)


def test_a_limb_over_half_a_metre_long_and_a_metre_round_is_fitted(install):
    from socketassist_thigh import THIGH
    from socketassist_thigh.generator import generate

    def giant(rng):
        limb = generate(rng)
        marks = {name: 2.5 * at for name, at in limb.landmarks.items()}
        return replace(limb, skin=2.5 * limb.skin, landmarks=marks, size_mm=2.5 * limb.size_mm)

    level = install(
        landmarks=tuple(replace(spec, depth_mm=2.5 * spec.depth_mm) for spec in THIGH.landmarks),
        girth_mm=tuple(replace(figure, value=2.5 * figure.value) for figure in THIGH.girth_mm),
        population=cache(lambda: Population.untrained(giant)),
        synthetic=lambda index: member(giant, 1000),
        locator=locate_by_marks,
    )
    limb, length_mm = fitted(), -level.synthetic(None).skin[..., 2].min()
    assert length_mm > 500 and limb.measures["girth_mm"] > 1000
    assert limb.measures["length_mm"] == pytest.approx(length_mm, abs=3)
    assert angle_deg(limb.frame.proximal, np.array([0, 0, 1.0])) < 2


def test_a_level_says_how_deep_its_templates_may_carve(install, tmp_path):
    install(deepest_carve_mm=30)
    template = (
        'extends = "plug"\n[zones.trochanter]\ndepth_mm = {}\nhalf_width_mm = 70\nhalf_height_mm = 70\n'
    )
    (path := tmp_path / "deep.toml").write_text(template.format(25.0))
    assert sa.propose_socket(fitted(), path).zones["trochanter"] == pytest.approx(25, abs=1)
    path.write_text(template.format(31.0))
    with pytest.raises(sa.InputError, match="at most 30"):
        sa.load_template("thigh", path)


@pytest.mark.parametrize("own_locator", [True, False])
def test_a_landmark_under_the_skin_is_marked_where_it_is_or_on_the_skin_over_it(
    install, own_locator, tmp_path
):
    level = install() if own_locator else install(locator=locate_by_marks)
    true = level.synthetic(None).landmarks["ischium"]
    on_skin = true / (1 - 30 / 85)  # the generator puts it this far along the ray to the skin
    for mark, error_mm in ((true, 0.01), (on_skin, 6)):
        limb = fitted(ischium=mark)
        assert np.linalg.norm(limb.landmarks["ischium"].position - true) < error_mm
        assert 22 < limb.chart.depth_of(limb.local("ischium")[None])[0] < 38
    template = 'extends = "plug"\n[zones.trochanter]\nat = { landmark = "ischium" }\nhalf_width_mm = 20\n'
    (tmp_path / "seat.toml").write_text(template)
    assert sa.propose_socket(limb, tmp_path / "seat.toml").zones["trochanter"] == pytest.approx(-2, abs=0.3)


def test_another_leg_gets_the_shared_settings_and_its_own_windows(install):
    class ThighShells(LegShellBuilder):
        def windows(self, design):
            return [Window("the back", 180, -90, 25, 30)]

    install(shell_builder=ThighShells())
    shell = sa.make_shell(sa.propose_socket(fitted()), sa.Fabrication(windows=True))
    assert [part.name for part in shell.parts] == ["shell", "inner_socket"]
    assert len(shell.features["window"]) == 1
    with pytest.raises(sa.InputError, match="a setting of the transtibial level"):
        sa.make_shell(shell.specification.design, sa.Fabrication(medial_wedge=True))


def test_a_wall_that_a_level_thins_is_judged(install):
    class ThinBehind(ShellBuilder):
        def wall_thickness(self, specification):
            return np.broadcast_to(np.linspace(6, 2, 152), specification.design.review.depth.shape)

    install(shell_builder=ThinBehind())
    flags = sa.quick_flags(sa.propose_socket(fitted()))
    assert [(flag.severity, flag.value) for flag in flags if flag.code == "thin_wall"] == [("alert", 2)]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("from socketassist.plugin import section", "'section'.*socketassist.toolkits"),
        ("@hookimpl\ndef wall_thickness(specification): ...", "wall_thickness is not a hook.*Level"),
        ("@hookimpl\ndef check_sockets(review): ...", "check_sockets is not a hook.*spelling"),
    ],
)
def test_a_plugin_with_a_name_or_a_hook_that_is_gone_is_left_out_with_the_cause(
    source, cause, tmp_path, monkeypatch
):
    (tmp_path / "outdated.py").write_text(f"from socketassist.plugin import hookimpl\n{source}")
    (info := tmp_path / "outdated-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: outdated\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[socketassist]\noutdated = outdated\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.warns(sa.PluginWarning, match=f"'outdated'.*{cause}"):
        plugins = registry.manager.__wrapped__()
    sys.modules.pop("outdated", None)
    assert plugins.has_plugin("transtibial") and not plugins.has_plugin("outdated")


def test_the_registry_and_the_guide_know_every_hook_that_is_declared():
    sources = "".join(path.read_text("utf-8") for path in (ROOT / "socketassist").rglob("*.py"))
    assert set(re.findall(r"@(?:registry\.)?hook\ndef (\w+)", sources)) == registry.HOOKS
    assert all(f"`{name}(" in (ROOT / "docs" / "plugins.md").read_text("utf-8") for name in registry.HOOKS)
