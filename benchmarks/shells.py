"""Shells and AOP files of many limbs, with every template: `python -m benchmarks.shells [LEVEL]`.

Each is measured from its file, by the tests' own code. Where PrusaSlicer is installed, it slices a sample.
"""

import shutil
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np

import socketassist as sa
from socketassist.fabrication.carving import carve, mould_aop
from socketassist.fabrication.exports import shell_3mf, shell_stl
from socketassist.fabrication.shell import make_shell
from socketassist.formats.templates import template_files
from tests.fabrication import measuring
from tests.support import arms, limbs

SYNTHETIC, SLICE_EVERY = 100, 49


def scanned(level):
    if level == "transradial":
        return [*arms.public_arms(), *map(arms.synthetic, range(SYNTHETIC))]
    casts = map(limbs.public_cast, limbs.CAST_TENDONS)
    return [*limbs.public_legs(), *casts, *map(limbs.synthetic, range(SYNTHETIC))]


def designs(level):
    for known in limbs.in_any_pose(scanned(level)):
        name = known.name
        try:
            limb = known.fit(units="mm")
        except sa.FitError as error:
            print(f"{name}: not fitted: {error}", flush=True)
            continue
        for template in template_files(level):
            yield name, template, sa.propose_socket(limb, template)


def measured(design, slicing):
    start = time.process_time()
    shell = make_shell(design)
    row = {"seconds": time.process_time() - start, "undercut": shell.undercut_mm, "mass": shell.mass_g}
    result = measuring.measure(design, shell)
    row |= vars(result) | {"sound": result.sound, "entry": "entry" in limbs.codes(shell), "aop": np.nan}
    with suppress(sa.OutputError):
        row["aop"] = measuring.aop_error_mm(
            design, mould_aop(design), design.limb.frame.then(carve(design).frame)
        )
    if slicing:
        with tempfile.TemporaryDirectory() as folder:
            (stl := Path(folder, "shell.stl")).write_bytes(shell_stl(shell))
            (package := Path(folder, "shell.3mf")).write_bytes(shell_3mf(shell))
            row["repairs"] = measuring.sliced(stl) + measuring.sliced(package, only_inspect=True)
    return row


def summary(template, rows):
    made = [row for row in rows if row]
    column = {key: np.array([row[key] for row in made]) for key in made[0] if key != "repairs"}
    sliced = [row["repairs"] for row in made if "repairs" in row]
    cells = (
        template,
        f"{column['sound'].sum()} of {len(rows)}",
        f"{column['under_mm'].max():.2f}",
        f"{column['rms_mm'].max():.3f}",
        f"{np.isfinite(column['aop']).sum()}; {np.nanmax(column['aop']):.2f}",
        f"{sliced.count([])} of {len(sliced)}",
        " / ".join(f"{mm:.0f}" for mm in np.percentile(column["undercut"], [50, 90, 100])),
        column["entry"].sum(),
        f"{np.median(column['mass']):.0f}",
        f"{np.median(column['seconds']):.2f}",
    )
    return "| " + " | ".join(map(str, cells)) + " |"


def main():
    table = defaultdict(list)
    for level in sys.argv[1:] or ("transtibial", "transradial"):
        for index, (name, template, design) in enumerate(designs(level)):
            try:
                row = measured(design, index % SLICE_EVERY == 0 and shutil.which("prusa-slicer"))
            except sa.OutputError as error:
                row = {}
                print(f"{name}, {template}: {error}", flush=True)
            if row and (not row["sound"] or row["aop"] > 0.25 or row.get("repairs")):
                print(f"{name}, {template}: {row}", flush=True)
            table[template].append(row)
    print(
        "| Template | Sound | Wall, most under, mm | Inside, worst RMS, mm | AOP written; worst mean "
        "error, mm "
        "| Sliced unrepaired | Undercut, median / 90th / most, mm | Entry flags | Median g | Median CPU s |"
    )
    print("|---" * 10 + "|")
    for template, rows in table.items():
        print(summary(template, rows))


if __name__ == "__main__":
    main()
