"""Each step from a scan to an order, for a patient with a weight: `python -m benchmarks.patient_path`.

One public limb of each level goes through the library, the command and the 3D workspace's server. Each step
is timed once, as a user meets it, so the first limb's times include what is imported on the way.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import socketassist as sa
from socketassist.studio.server import Studio
from socketassist.studio.session import Session
from tests.support import limbs
from tests.support.made import scan_of
from tests.support.studio_client import Client

WEIGHT_KG = 80
# Each level's scan, and the zone that is sore at its fitting.
LIMBS = {
    "transtibial": ("legs/draw-17/skin.ply", "fibular_head"),
    "transfemoral": ("thighs/standing-210/skin.ply", "distal_femur"),
    "transradial": ("real/arms/arm-12.ply", "olecranon"),
}
TIMES = {}


@contextmanager
def timing(name):
    start = time.perf_counter()
    yield
    TIMES.setdefault(name, []).append(time.perf_counter() - start)


def by_library(path, level, sore, folder):
    limb = sa.fit_limb(sa.load_scan(path), level, "right", patient=sa.Patient(weight_kg=WEIGHT_KG))
    case = sa.Case(sa.propose_socket(limb)).correct(confirmed=True)
    with timing("`estimate_load`, the first"):
        sa.estimate_load(case.design)
    with timing("`balance`"):
        sa.balance(case.design)
    with timing("`make_shell`, sized for the weight"):
        sa.make_shell(case.design)
    with timing("`revise`, for a sore place"):
        sa.revise(case, sa.FittingVisit(findings=[sa.Finding(kind="pain", place=sore)])).apply()
    with timing("`make_definitive` and `write_order`"):
        case = sa.make_definitive(case.accept(), "nylon")
        sa.write_order(case, folder / "order.zip", accept=[flag.code for flag in case.flags])
    finished = scan_of(case := case.accept())
    with timing("`check_made`"):
        sa.check_made(case, finished)
    girths = [("girth", row.below_mm, row.limb_mm) for row in case.design.girths if row.below_mm >= 25]
    with timing("`limb_from_tape`"):
        sa.limb_from_tape(sa.Tape([("length", None, limb.measures["length_mm"]), *girths]), level, "right")


def by_command(path, level, sore, folder):
    case = folder / "first" / "design.socketcase"
    scan = [path, "--level", level, "--side", "right", "--confirm-landmarks"]
    for name, *options in (
        ["design", *scan, "--weight", str(WEIGHT_KG), "--out", case.parent],
        ["export", case, "--set", "volume=-1", "--out", folder / "edited"],
        ["revise", case, "--finding", f"pain={sore}", "--out", folder / "second"],
        ["versions", case],
    ):
        with timing(f"The `{name}` command"):
            subprocess.run(
                [sys.executable, "-m", "socketassist", name, *options], check=True, capture_output=True
            )


def by_workspace(path, level, sore, page):
    page.view = {}
    page.do("show_patient", patient=None)
    with timing("Workspace: from the scan to its socket"):
        page.upload({path.name: path.read_bytes()})
        page.do("add_patient", texts={"name": level, "weight_kg": str(WEIGHT_KG)})
        page.do("set_limb", texts={"level": level, "side": "right"})
        page.do("fit_scan")
    page.view = {"colouring": "pressure"}
    with timing("Workspace: the first pressure"):
        page.settle()
    with timing("Workspace: an edit, with its pressure"):
        page.do("set_control", key="volume", value=-1)
    with timing("Workspace: that pressure, refined"):
        page.settle()
    page.view = {"step": "make", "layers": ["shell"]}
    with timing("Workspace: the shell"):
        page.settle()
    with timing("Workspace: exporting"):
        page.do("export")
    page.do("add_finding", version=1, kind="pain", place=sore)
    page.view = {"step": "fitting"}
    with timing("Workspace: a fitting's proposed changes"):
        page.do("record_visit", version=1)
        page.settle()


def main(folder):
    os.environ["SOCKETASSIST_HOME"] = str(folder / "home")
    studio = Studio(Session(), 0)
    for level, (name, sore) in LIMBS.items():
        (folder / level).mkdir()
        by_library(limbs.DATA / name, level, sore, folder / level)
        by_command(limbs.DATA / name, level, sore, folder / level)
        by_workspace(limbs.DATA / name, level, sore, Client(studio.address))
    studio.stop()
    print(f"| Step, in seconds | {' | '.join(LIMBS)} |\n" + "|---" * (len(LIMBS) + 1) + "|")
    for name, seconds in TIMES.items():
        print(f"| {name} | {' | '.join(f'{each:.2f}' for each in seconds)} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
