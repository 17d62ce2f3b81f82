import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import socketassist.plugin
from tests.support import thighs

ROOT = Path(__file__).parent.parent
TOOLKITS = ("commands", "geometry", "populations", "scans", "sockets", "solids", "training")


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True, **options)


def test_the_library_prints_nothing_and_loads_no_front_end():
    done = python(
        "import sys, socketassist as sa\n"
        "sa.propose_socket(sa.fit_limb(sa.synthetic_scan('transtibial'), 'transtibial'))\n"
        "assert not {'reportlab', 'typer', 'textual', 'starlette', 'sklearn', 'torch'} & set(sys.modules)"
    )
    assert done.stdout + done.stderr == ""


def test_the_first_screen_waits_for_no_geometry():
    assert python(
        "import sys, socketassist.cli, socketassist.tui.app; print('numpy' in sys.modules)"
    ).stdout.split() == ["False"]


def test_the_core_names_no_level_s_anatomy():
    anatomy = re.compile("patell|fibul|tibia|olecranon|epicondyl", re.IGNORECASE)
    assert [
        path.name for path in (ROOT / "socketassist").rglob("*.py") if anatomy.search(path.read_text("utf-8"))
    ] == []


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_works_installed_outside_the_checkout(source, scan_file, known_arm, tmp_path):
    if source == "git" and not shutil.which("git"):
        pytest.skip("git isn't on the PATH")
    copy, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, copy, ignore=shutil.ignore_patterns(".*", "out", "build", "*.egg-info", "__pycache__")
    )
    pip, offline = [sys.executable, "-m", "pip"], ["--no-deps", "--no-build-isolation"]
    if source == "wheel":
        subprocess.run([*pip, "wheel", *offline, "-w", tmp_path, copy], check=True, capture_output=True)
        target = next(tmp_path.glob("*.whl"))
    else:
        for step in ("init", "add .", "-c user.name=test -c user.email=test@invalid commit -m test"):
            subprocess.run(["git", *step.split()], cwd=copy, check=True, capture_output=True)
        target = f"git+{copy.as_uri()}"
    subprocess.run([*pip, "install", *offline, "--target", site, target], check=True, capture_output=True)
    shutil.copy(scan_file, tmp_path / "transtibial.stl")
    known_arm.mesh.export(tmp_path / "transradial.stl")
    thighs.alone(thighs.body(0)).mesh.export(tmp_path / "transfemoral.stl")
    done = python(INSTALLED, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)})
    assert done.stdout.count(str(site)) == 4
    assert len(list(tmp_path.glob("out/*/shell.stl"))) == 6
    page = [path.relative_to(ROOT) for path in (ROOT / "socketassist/studio/static").rglob("*.*")]
    assert [path for path in page if not (site / path).exists()] == []
    assert all(
        (site / "socketassist" / name).exists() for name in ("py.typed", "tui/app.tcss", "tui/help.md")
    )


INSTALLED = """
import socketassist, socketassist_templates, socketassist_transradial, socketassist_transtibial
from socketassist.cli.commands import application

for package in (socketassist, socketassist_templates, socketassist_transradial, socketassist_transtibial):
    print(*package.__path__)
for level in socketassist.levels():
    for command in ("demo", f"design {level}.stl --side right --out out/{level} --confirm-landmarks"):
        application()([*command.split(), "--level", level], standalone_mode=False)
"""


def test_plugins_import_only_the_public_modules():
    sources = [*(ROOT / "plugins").rglob("*.py"), *(ROOT / "examples" / "plugin").glob("*/*.py")]
    imported = r"^\s*(?:from|import) (socketassist\b[\w.]*)"
    names = {name for path in sources for name in re.findall(imported, path.read_text("utf-8"), re.MULTILINE)}
    assert names == {"socketassist.plugin", *(f"socketassist.toolkits.{name}" for name in TOOLKITS)}
    assert len(socketassist.plugin.__all__) <= 50


@pytest.mark.parametrize("module", [socketassist, socketassist.plugin])
def test_every_public_name_exists_and_has_a_docstring(module):
    for name in module.__all__:
        try:
            value = getattr(module, name)
        except ModuleNotFoundError as error:
            assert error.name in ("torch", "anny"), name  # training has an extra of its own
            continue
        if inspect.isfunction(value) or inspect.isclass(value):
            assert value.__doc__, name
            assert not value.__doc__.startswith(f"{name}("), "a dataclass without one is given its signature"
