import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True, **options)


def test_the_library_prints_nothing_and_loads_no_front_end():
    done = python(
        "import sys, socketassist as sa\n"
        "sa.propose_socket(sa.fit_limb(sa.synthetic_scan('transtibial'), 'transtibial'))\n"
        "assert not {'reportlab', 'typer', 'textual', 'sklearn', 'torch'} & set(sys.modules)"
    )
    assert done.stdout + done.stderr == ""


def test_the_core_names_no_level_s_anatomy():
    anatomy = re.compile("patell|fibul|tibia|olecranon|epicondyl", re.IGNORECASE)
    assert [
        path.name for path in (ROOT / "socketassist").rglob("*.py") if anatomy.search(path.read_text())
    ] == []


def test_the_wheel_works_outside_the_checkout(tmp_path):
    shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "out", "build", "*.egg-info")
    )
    install = [
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--target",
        tmp_path / "site",
        tmp_path / "source",
    ]
    subprocess.run([sys.executable, *install], check=True, capture_output=True)
    done = python(
        "import sys, socketassist_templates as templates, socketassist_transtibial as plugin, "
        "socketassist.cli as cli\n"
        "print(templates.__file__, plugin.__file__, cli.__file__); sys.argv[1:] = ['demo']; cli.main()",
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
    )
    assert done.stdout.count(str(tmp_path / "site")) == 3
    assert (tmp_path / "out" / "demo-1" / "report.pdf").stat().st_size > 50_000


def test_the_python_examples_in_the_docs_run(scan_file, tmp_path):
    shutil.copy(scan_file, tmp_path / "limb.stl")
    pages = [ROOT / "README.md", ROOT / "docs" / "library.md"]
    examples = [
        code for page in pages for code in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    ]
    python("\n".join(examples), cwd=tmp_path)
    assert (tmp_path / "report.pdf").exists()
