"""The manual's examples, run as they are written, its links and flags, and the released manual's examples.

`test_package` and `examples/test_plugin` do what the `pip` lines do. Retraining takes too long for a test.
"""

import ast
import re
import shlex
import shutil
from pathlib import Path

import pytest
from PIL import Image

import socketassist as sa
from socketassist.cli.commands import application
from socketassist.fabrication.exports import shell_stl
from tests.support import limbs, plant, taping, thighs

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
    if page == "scanning.md":
        Path("shell.stl").write_bytes(shell_stl(sa.make_shell(design)))
    if page in ("above-knee.md", "tape.md"):
        thigh = thighs.alone(thighs.body(0, **thighs.USUAL)).mesh
        thigh.export("thigh.stl")
        rows = [*taping.tape_rows(thigh, first_mm=25), ("skeletal_ml", None, 122), ("medial_ap", None, 84)]
        lines = [f"{measure},{below_mm or ''},{mm}" for measure, below_mm, mm in rows]
        Path("tape.csv").write_text("\n".join(["measure,below_mm,mm", *lines]))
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
    assert {page: len(blocks(page, "toml")) for page in PAGES if blocks(page, "toml")} == {
        "commands.md": 1,
        "fabrication.md": 1,
        "strength.md": 1,
        "templates.md": 2,
    }
    (home / "petg.toml").write_text(blocks("strength.md", "toml")[0])
    assert sa.estimate_strength(design, 80, home / "petg.toml").material == "our_petg"
    (home / "liner.toml").write_text(blocks("templates.md", "toml")[1])
    assert sa.load_liner(home / "liner.toml").thickness.at(120) == pytest.approx(4.5)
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


def calls(tree, name):
    return [node for node in ast.walk(tree) if isinstance(node, ast.Call) and ast.unparse(node.func) == name]


def argument(call, position, name):
    return next((given.value for given in call.keywords if given.arg == name), None) or call.args[position]


def texts_of(node, module):
    """Every text that an expression can be, following a variable to its assignments or to the callers."""
    if isinstance(node, ast.Constant):
        return {node.value}
    if isinstance(node, ast.IfExp):
        return texts_of(node.body, module) | texts_of(node.orelse, module)
    function = next(f for f in ast.walk(module) if isinstance(f, ast.FunctionDef) and node in ast.walk(f))
    parameters = [parameter.arg for parameter in function.args.args]
    if node.id in parameters:
        values = [argument(call, parameters.index(node.id), node.id) for call in calls(module, function.name)]
    else:
        values = [
            value
            for line in ast.walk(function)
            if isinstance(line, ast.Assign)
            for target, value in zip(
                *(getattr(side, "elts", [side]) for side in (line.targets[0], line.value)), strict=False
            )
            if ast.unparse(target) == node.id
        ]
    assert values, f"the code at line {node.lineno} can't be followed"
    return set().union(*(texts_of(value, module) for value in values))


def test_the_flags_page_has_every_code_and_no_other():
    raised = set()
    for path in (*(ROOT / "socketassist").rglob("*.py"), *(ROOT / "plugins").rglob("*.py")):
        source = path.read_text("utf-8")
        if re.search(r"\b(Flag|over_limit)\(", source) and "def over_limit" not in source:
            module = ast.parse(source)
            for name, position in (("Flag", 0), ("over_limit", 2)):
                for call in calls(module, name):
                    raised |= texts_of(argument(call, position, "code"), module)
    first_cells = " ".join(re.findall(r"^\| ([^|]*)\|", TEXTS["flags.md"], re.MULTILINE))
    assert raised == set(re.findall(r"`(\w+)`", first_cells))


def test_every_function_that_the_library_s_page_lists_can_be_imported():
    page = (Path(__file__).parent.parent / "docs" / "library.md").read_text(encoding="utf-8")
    cells = " ".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE))
    names = set(re.findall(r"`([A-Za-z_]+)[`(]", cells))
    assert len(names) > 20 and {name for name in names if not hasattr(sa, name)} == set()
