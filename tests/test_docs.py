"""The manual's examples, run as they are written, and its links, and the released manual's examples.

`test_package` and `examples/test_plugin` do what the `pip` lines do. Retraining takes too long for a test.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from PIL import Image

import socketassist as sa
from socketassist.cli.commands import application
from tests.support import limbs, plant

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}


TEXTS = {page: path.read_text("utf-8") for page, path in PAGES.items()}
for section in (ROOT / "tests" / "released" / "manual.md").read_text("utf-8").split("\n## ")[1:]:
    TEXTS[f"released {section.split()[0]}"] = section


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", TEXTS[page], re.DOTALL)


def commands(page):
    lines = re.findall(r"^    socketassist .*", TEXTS[page], re.MULTILINE)
    return [shlex.split(line, comments=True)[1:] for line in lines + "".join(blocks(page, "sh")).splitlines()]


def pages_with_examples():
    """A released page is run only where today's differs from it."""
    found = {
        repr(examples): page
        for page in reversed(TEXTS)
        if any(examples := (blocks(page, "python"), commands(page)))
    }
    return sorted(found.values())


@pytest.mark.parametrize("page", pages_with_examples())
def test_the_examples_run(page, scan_file, known, known_arm, limb, design, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(scan_file, "limb.stl")
    known_arm.mesh.export("arm.stl")
    plant.shrunk(known, 4).mesh.export("later.stl")
    Path("pairs.csv").write_text("limb,socket,level,side\nlimb.stl,later.stl,transtibial,right\n")
    if page.endswith("models.md"):
        sa.write_samples(sa.load_model("builtin", "transtibial"), "scans", 6)
    for arguments in commands(page):
        if arguments[:1] == ["studio"]:  # it runs until it is stopped; tests/studio starts it
            continue
        if arguments[:2] == ["model", "fetch"]:  # from the disk instead of the internet
            if limbs.DATA is None:
                continue
            arguments += ["--from", str(limbs.DATA / "openlimbtt")]
        assert not application()(arguments, standalone_mode=False)
    exec("\n".join(blocks(page, "python")), {"sa": sa, "limb": limb, "design": design})


def test_the_toml_examples_are_read(design, home):
    assert {page: len(blocks(page, "toml")) for page in PAGES if blocks(page, "toml")} == dict.fromkeys(
        ("commands.md", "fabrication.md", "templates.md"), 1
    )
    for page, name in (("commands.md", "settings"), ("fabrication.md", "lock"), ("templates.md", "ours")):
        (home / f"{name}.toml").write_text(blocks(page, "toml")[0])
    Image.new("RGB", (9, 9)).save(home / "logo.png")
    ours = sa.propose_socket(design.limb, home / "ours.toml")
    case = sa.Case(ours, sa.Fabrication(fitting=home / "lock.toml"))
    result = sa.write_design(case, home / "out", letterhead=sa.Letterhead.saved())
    assert result["zones"]["patellar_tendon"]["depth_mm"] == pytest.approx(5, abs=0.1)
    assert result["shell"]["settings"]["fitting"] == "Lock with a sunken body"


@pytest.mark.parametrize("page", PAGES)
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", PAGES[page].read_text("utf-8")):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], (
                anchor
            )
