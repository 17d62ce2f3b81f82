"""Each job's speed as a ratio to the papers' registration, in one run: `python -m benchmarks.speed`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import trimesh

import socketassist as sa
from socketassist.geometry.grid import grid_mesh, refine
from socketassist_transtibial.generator import generate
from tests.support import limbs

# A child's peak memory starts from its parent's, so a small go-between starts it and reads the peak.
MEASURED = (
    "import resource, subprocess, sys, time; start = time.perf_counter();"
    "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
    "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)"
)


def seconds(job, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def design_process(scan, folder):
    """Seconds and peak megabytes of a whole `design` process with an empty home folder."""
    command = [
        sys.executable,
        "-m",
        "socketassist",
        "design",
        scan,
        "--level",
        "transtibial",
        "--side",
        "right",
    ]
    with tempfile.TemporaryDirectory(dir=folder) as home:
        environment = os.environ | {"HOME": home, "SOCKETASSIST_HOME": home}
        output = subprocess.check_output(
            [sys.executable, "-c", MEASURED, *command, "--out", home], env=environment
        )
    return tuple(map(float, output.split()))


def reference():
    mean, cast = (
        next(leg for leg in limbs.public_legs() if leg.name == "release-mean"),
        limbs.public_cast("cast-1"),
    )
    aligned = mean.mapped(np.eye(3), cast.landmarks["patellar_tendon"] - mean.landmarks["patellar_tendon"])
    return seconds(lambda: trimesh.registration.nricp_amberg(aligned.mesh, cast.mesh), 1)


def main(folder):
    cast = limbs.DATA / "real" / "cast-1.stl"
    first, _ = design_process(cast, folder)
    process, peak = np.median([design_process(cast, folder) for _ in range(3)], axis=0)
    scan = sa.load_scan(cast)
    limb = sa.fit_limb(scan, "transtibial", "right")
    design = sa.propose_socket(limb)
    times = {
        "fit_limb": seconds(lambda: sa.fit_limb(scan, "transtibial", "right")),
        "propose_socket": seconds(lambda: sa.propose_socket(limb)),
        "adjust": seconds(lambda: design.adjust(patellar_tendon=8.0).socket, 21),
        "write_design": seconds(lambda: sa.write_design(design, folder / "out", force=True)),
        "design process": process,
        "design process, first run": first,
    }
    baseline = reference()
    print(
        f"nricp_amberg: {baseline:.1f} s. Peak memory of design: {peak:.0f} MB\n\n| Job | Seconds | "
        "Times faster |\n|---|---|---|"
    )
    for name, time_s in times.items():
        print(f"| {name} | {time_s:.3f} | {baseline / time_s:,.0f} |")

    print(
        "\n| Faces | Reading, s | Fit and proposal, s | Times the smallest | Process, s | Peak MB |\n"
        + "|---" * 6
        + "|"
    )
    skin, smallest = generate(np.random.default_rng(7)).skin[:-5], None
    for factor in (3, 10, 19):
        mesh = grid_mesh(refine(skin, factor), open_top=True)
        dense = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
        dense.export(path := folder / "dense.stl")
        reading, scan = seconds(lambda path=path: sa.load_scan(path), 1), sa.load_scan(path)
        work = seconds(lambda scan=scan: sa.propose_socket(sa.fit_limb(scan, "transtibial", "right")), 3)
        smallest = smallest or work
        whole, peak = design_process(path, folder)
        print(
            f"| {len(dense.faces):,} | {reading:.2f} | {work:.2f} | {work / smallest:.1f} | {whole:.1f} "
            f"| {peak:.0f} |"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
