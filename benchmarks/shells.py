"""Every part of many legs' sockets: `python -m benchmarks.shells [LEGS] [--all]`.

Each leg takes one suspension in turn, or all four with `--all`. Every fifth also has a distal pad, an inner
socket and windows. Parts are measured from their STL files, by the tests' own code and by PrusaSlicer where
it is installed. 25 legs take about two minutes.
"""

import shutil
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import numpy as np

import socketassist as sa
from socketassist.fabrication.carving import carve, mould_aop
from socketassist.fabrication.exports import shell_stl
from tests.fabrication import measuring
from tests.support import limbs

SUSPENSIONS = ("sleeve", "pin", "suction", "supracondylar")
MIN_MATING_SHARE = 0.3  # of a part's surface, of which a half faces its holder, less any windows
DEFINITIVE, LINER_MM = "pad, inner socket, windows", 6


def fitted(count):
    """The public casts and legs where they are at hand, then synthetic ones; every other as a left leg."""
    public = chain(map(limbs.public_cast, limbs.CAST_TENDONS), limbs.public_legs()) if limbs.DATA else ()
    for known in limbs.in_any_pose(islice(chain(public, map(limbs.synthetic, range(count))), count)):
        yield known.name, known.fit(units="mm")


def measured(design, settings, folder):
    start = time.process_time()
    shell = sa.make_shell(design, settings, version=1)
    parts = {part.name: part for part in shell.parts}
    row = {"seconds": time.process_time() - start, "mass": shell.mass_g, "parts": len(parts), "gaps": []}
    row["entry"] = {flag.severity for flag in shell.flags if flag.code == "entry"}
    if len(parts) == 1:
        result = measuring.measure(design, shell, rays=500)
        row |= {"sound": result.sound, "under": result.under_mm, "rms": result.rms_mm}
    else:
        row["sound"] = all(map(measuring.is_sound, shell.parts))
    for part in shell.parts[1:]:
        holder = parts[
            "shell" if part.name == "inner_socket" else "inner_socket" if "inner_socket" in parts else "shell"
        ]
        *gaps, share = measuring.mating_mm(part, holder, rays=800)
        row["gaps"] += gaps
        row["sound"] &= share > MIN_MATING_SHARE
    with suppress(sa.OutputError):
        place = design.limb.frame.then(carve(design).frame)
        row["aop"] = measuring.aop_error_mm(design, mould_aop(design), place, rays=100)
    row["files"] = [Path(tempfile.mkdtemp(dir=folder), "part.stl") for _ in parts]
    for path, part in zip(row["files"], shell.parts, strict=True):
        path.write_bytes(shell_stl(part))
    return row


def summary(name, rows):
    built = [row for row in rows if row]
    files, gaps = ([item for row in built for item in row[key]] for key in ("files", "gaps"))
    clean = (
        sum(not faults for _, faults in measuring.inspected(files)) if shutil.which("prusa-slicer") else "-"
    )

    def most(key):
        return f"{max(found):.2f}" if (found := [row[key] for row in built if key in row]) else "-"

    cells = (
        name,
        f"{sum(row['sound'] for row in built)} of {len(rows)}",
        f"{clean} of {len(files)}",
        f"{most('under')}; {most('rms')}",
        f"{min(gaps):.2f} to {max(gaps):.2f}" if gaps else "-",
        "; ".join(str(sum(severity in row["entry"] for row in built)) for severity in ("alert", "warning")),
        f"{sum('aop' in row for row in built)}; {most('aop')}",
        f"{np.median([row['mass'] for row in built]):.0f}",
        f"{np.median([row['seconds'] for row in built]):.2f}",
    )
    return "| " + " | ".join(cells) + " |"


def main(legs, every_suspension):
    table = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for index, (name, limb) in enumerate(legs):
            # Stepping by twos gives each suspension left and right legs alike.
            own = SUSPENSIONS[index // 2 % len(SUSPENSIONS)]
            jobs = [(each, each, None) for each in (SUSPENSIONS if every_suspension else [own])]
            jobs += [(DEFINITIVE, own, sa.Fabrication(distal_pad=True, windows=True))] * (index % 5 == 0)
            for title, suspension, settings in jobs:
                design = sa.propose_socket(
                    limb, suspension=suspension, liner_mm=LINER_MM * (suspension == "pin")
                )
                try:
                    row = measured(design, settings, folder)
                except sa.OutputError as error:
                    row = {}
                    print(f"{name}, {title}: {error}", flush=True)
                if row and (
                    not row["sound"] or "alert" in row["entry"] or max(map(abs, [0, *row["gaps"]])) > 0.3
                ):
                    print(f"{name}, {title}: {row | {'files': ''}}", flush=True)
                table[title].append(row)
        print(
            "| Socket | Sound | Parts unrepaired | Wall under; inside off, mm | Gap between parts, mm "
            "| Entry alerts; warnings | AOP written; error, mm | Median g | Median CPU s |"
        )
        print("|---" * 9 + "|")
        for title, rows in table.items():
            print(summary(title, rows))


if __name__ == "__main__":
    main(fitted(next((int(word) for word in sys.argv[1:] if word.isdecimal()), 25)), "--all" in sys.argv)
