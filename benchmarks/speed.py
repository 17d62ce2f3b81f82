"""Each job's speed as a ratio to the papers' registration, in one run: `python -m benchmarks.speed`."""

import asyncio
import os
import pty
import subprocess
import sys
import tempfile
import termios
import time
from functools import partial
from pathlib import Path

import numpy as np
import trimesh

import socketassist as sa
from socketassist.geometry.grid import grid_mesh, refine
from socketassist_transtibial.generator import generate
from tests.support import arms, limbs, plant
from tests.support.driving import reach, running, shown, until

EVERY_EDIT = sa.Edits(
    patches={"a": {"depth_mm": -3, "angle_deg": 180, "up_mm": -60}},
    volume_percent=2,
    sock_ply=1,
    lengthen_mm=5,
    smooth_mm=2,
    brim=[{"angle_deg": 0, "up_mm": -4}],
)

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


def process(*arguments):
    """Seconds and peak megabytes of a whole command with an empty home folder."""
    with tempfile.TemporaryDirectory() as home:
        out = ["--out", home] * (arguments[0] != "measure")
        command = [sys.executable, "-c", MEASURED, sys.executable, "-m", "socketassist", *arguments, *out]
        return tuple(
            map(
                float,
                subprocess.check_output(
                    command, env=os.environ | {"HOME": home, "SOCKETASSIST_HOME": home}
                ).split(),
            )
        )


def first_screen():
    """From starting the program in a pseudo-terminal until its menu has been drawn."""
    terminal, inside = pty.openpty()
    termios.tcsetwinsize(inside, (50, 160))
    start, seen = time.perf_counter(), b""
    with subprocess.Popen(
        [sys.executable, "-m", "socketassist"], stdin=inside, stdout=inside, stderr=inside
    ) as child:
        while b"Compare two scans" not in seen:
            seen += os.read(terminal, 65536)
        taken = time.perf_counter() - start
        child.kill()
    for end in (terminal, inside):
        os.close(end)
    return taken


async def redraws(case, size):
    """CPU seconds from a key to the finished screen, with every line rendered for the terminal."""
    async with running(case, size) as pilot:
        await reach(pilot, "Workspace")
        pilot.app._display = lambda screen, update: update and update.render_segments(pilot.app.console)
        times = {}
        for name, tab, key in (
            ("edit", "1", "right"),
            ("turn", "1", "full_stop"),
            ("turn the shell", "5", "comma"),
        ):
            await pilot.press(tab)
            await until(pilot, lambda: "Building" not in shown(pilot))
            await pilot.pause(0.6)
            start = time.process_time()
            for _ in range(12):
                await pilot.press(key)
                await pilot.pause()
            times[f"terminal UI at {size[0]} x {size[1]}: {name}"] = (time.process_time() - start) / 12
        return times


def jobs(known, later, folder):
    """Every feature, through the library, the command and the terminal UI."""
    folder.mkdir()
    limb_file, later_file, socket_file = (folder / name for name in ("limb.stl", "later.stl", "moved.stl"))
    known.mesh.export(limb_file)
    later.mesh.export(later_file)
    scan, limb, second = known.scan(), known.fit(), later.fit()
    design, options = sa.propose_socket(limb), ("--level", known.level, "--side", "right")
    socket = limbs.Known("socket", design.socket.vertices, design.socket.faces, {}).posed(
        np.random.default_rng(0)
    )
    socket.mesh.export(socket_file)
    zone, case = next(iter(design.zones)), folder / "out" / "design.socketcase"
    times = {
        "`fit_limb`": seconds(lambda: sa.fit_limb(scan, known.level, "right")),
        "`propose_socket`": seconds(lambda: sa.propose_socket(limb)),
        "`adjust`, with its mesh": seconds(lambda: design.adjust(**{zone: 1.0}).socket, 21),
        "`move_zone`": seconds(lambda: design.move_zone(zone, up_mm=3)),
        "an edit of every kind at once": seconds(
            lambda: design.with_edits(EVERY_EDIT.but(moves={zone: {"up_mm": 3}}))
        ),
        "`make_shell`": seconds(lambda: sa.make_shell(design), 3),
        "`write_design`": seconds(lambda: sa.write_design(design, folder / "out", force=True), 3),
        "`load_case`": seconds(lambda: sa.load_case(case)),
        "`check_socket`, in any pose": seconds(lambda: sa.check_socket(limb, socket.scan()), 3),
        "`compare_limbs`": seconds(lambda: sa.compare_limbs(limb, second), 3),
        "`design`, first run": process("design", limb_file, *options)[0],
    }
    for name, files in (("design", []), ("measure", []), ("check", [socket_file]), ("compare", [later_file])):
        times[f"`{name}`"], peak = np.median(
            [process(name, limb_file, *files, *options) for _ in range(3)], axis=0
        )
        print(f"{known.name}: `{name}` peaks at {peak:.0f} MB")
    for size in ((80, 24), (160, 50)):
        times |= asyncio.run(redraws(case, size))
    return times | {"terminal UI: first screen": float(np.median([first_screen() for _ in range(5)]))}


def reference():
    mean, cast = (
        next(leg for leg in limbs.public_legs() if leg.name == "release-mean"),
        limbs.public_cast("cast-1"),
    )
    aligned = mean.mapped(np.eye(3), cast.landmarks["patellar_tendon"] - mean.landmarks["patellar_tendon"])
    return seconds(lambda: trimesh.registration.nricp_amberg(aligned.mesh, cast.mesh), 1)


def sizes(folder):
    print(
        "\n| Faces | Reading, s | Fit and proposal, s | `check_socket`, s | `design`, s | Peak MB |\n"
        + "|---" * 6
        + "|"
    )
    skin = generate(np.random.default_rng(7)).skin[:-5]
    for factor in (1, 3, 10, 19):
        mesh = grid_mesh(refine(skin, factor), open_top=True)
        trimesh.Trimesh(mesh.vertices, mesh.faces, process=False).export(path := folder / "dense.stl")
        reading, scan = seconds(lambda path=path: sa.load_scan(path), 1), sa.load_scan(path)
        work = seconds(lambda scan=scan: sa.propose_socket(sa.fit_limb(scan, "transtibial", "right")), 3)
        limb, moved = sa.fit_limb(scan, "transtibial", "right"), sa.Scan(scan.vertices + 300, scan.faces)
        check = seconds(partial(sa.check_socket, limb, moved), 1)
        whole, peak = process("design", path, "--level", "transtibial", "--side", "right")
        print(
            f"| {len(mesh.faces):,} | {reading:.2f} | {work:.2f} | {check:.2f} | {whole:.1f} | {peak:.0f} |"
        )


def main(folder):
    os.environ |= {"SOCKETASSIST_HOME": str(folder / "home"), "SOCKETASSIST_IMAGES": "blocks"}
    arm = next(arms.public_arms())
    leg = jobs(*map(limbs.public_cast, limbs.CAST_TENDONS), folder / "leg")
    arm = jobs(arm, plant.pressed(arm, np.ones(len(arm.vertices))), folder / "arm")
    baseline = reference()
    print(
        f"\nnricp_amberg: {baseline:.1f} s\n\n| Job | Leg, s | Times faster | Arm, s | Times faster |\n"
        + "|---" * 5
        + "|"
    )
    for name in leg:
        print(
            f"| {name} | "
            + " | ".join(f"{times[name]:.3g} | {baseline / times[name]:,.0f}" for times in (leg, arm))
            + " |"
        )
    sizes(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
