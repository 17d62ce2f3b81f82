"""This version beside an installed release, in one run: `python -m benchmarks.release PYTHON [ROUNDS]`.

PYTHON is the interpreter of an environment that has the release. The two take turns on the same public scans,
and each figure is the least of its rounds, which is the one that other work disturbed least.
"""

import json
import subprocess
import sys
import tempfile

import numpy as np

from benchmarks.speed import MEASURED
from tests.support import limbs

SCANS = (
    ("real/cast-1.stl", "transtibial"),
    ("real/cast-2.stl", "transtibial"),
    ("legs/draw-11/skin.ply", "transtibial"),
    ("legs/cut-160/skin.ply", "transtibial"),
    ("arms/cut-130/skin.ply", "transradial"),
)
IN_PROCESS = """
import json, sys, timeit, socketassist as sa
scan = sa.load_scan(sys.argv[1])
design = sa.propose_socket(sa.fit_limb(scan, sys.argv[2], "right"))
fit = timeit.repeat(lambda: sa.fit_limb(scan, sys.argv[2], "right"), number=1, repeat=3)
adjust = timeit.repeat(lambda: design.adjust(distal_end=-5).socket, number=1, repeat=15)
print(json.dumps([min(fit), min(adjust)]))
"""


def measured(python, scan, level):
    """The seconds of the fit, of an edit and of the whole command, and the command's peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:  # away from the checkout, which Python would import first
        inside = json.loads(subprocess.check_output([python, "-c", IN_PROCESS, scan, level], cwd=folder))
        design = [python, "-m", "socketassist", "design", scan, "--level", level, "--side", "right"]
        whole = subprocess.check_output([python, "-c", MEASURED, *design, "--out", "out"], cwd=folder)
    return [*inside, *map(float, whole.split())]


def main(released, rounds):
    print("| Scan | `fit_limb`, s | `adjust`, s | `design`, s | Peak MB |\n" + "|---" * 5 + "|")
    for name, level in SCANS:
        runs = [
            [measured(p, limbs.DATA / name, level) for p in (released, sys.executable)] for _ in range(rounds)
        ]
        cells = (f"{old:.3g} to {new:.3g} ({old / new:.2f}x)" for old, new in np.min(runs, axis=0).T)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 3)
