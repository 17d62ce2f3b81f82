"""Kill `design`, `export --force` and saving at random moments: `python -m benchmarks.kills [COUNT]`.

Nothing touches the disk until a design's files are ready in memory. So they are made once, and each trial
forks and is killed within the writing itself. It needs a system with `fork`, such as Linux.
"""

import os
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np

import socketassist as sa
from socketassist.formats.results_folder import write_results
from socketassist.formats.saving import write_file

CASE = "design.socketcase"


def visible(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*") if path.is_file()}


def killed(job, after_s):
    """Run the job in a child until it ends or its time is up, and give the seconds that it had."""
    ready, signal_ready = os.pipe()
    if not (child := os.fork()):
        try:
            os.write(signal_ready, b"!")
            job()
        finally:
            os._exit(0)
    os.read(ready, 1)
    start = time.perf_counter()
    if after_s is not None:
        time.sleep(after_s)
        os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    os.close(ready)
    os.close(signal_ready)
    return time.perf_counter() - start


def main(count=200):
    rng, faults = np.random.default_rng(0), 0
    with tempfile.TemporaryDirectory() as scratch:
        design = sa.propose_socket(sa.fit_limb(sa.synthetic_scan("transtibial"), "transtibial"))
        for name, version in (("old", design), ("new", design.adjust(patellar_tendon=8))):
            sa.write_design(version, Path(scratch, name))
        old, new = (visible(Path(scratch, name)) for name in ("old", "new"))
        out = Path(scratch, "trial", "out")
        export = partial(write_results, out, job="design", force=True)
        jobs = {  # the earlier state, the writing, the later state, and whether the folder has a subfolder
            "`design`": ({}, partial(export, new), new, False),
            "`export --force`": (old, partial(export, new), new, False),
            "Saving": (old, partial(write_file, out / CASE, new[CASE]), old | {CASE: new[CASE]}, False),
            "`export --force`, moving files as on Windows": (old, partial(export, new), new, True),
        }
        print("| Killed in | Earlier | Later | Part of one, with its case | Faults |\n" + "|---" * 5 + "|")
        for name, (before, job, after, subfolder) in jobs.items():
            outcomes, lasts_s = Counter(), None
            for _ in range(int(count) + 1):
                shutil.rmtree(out.parent, ignore_errors=True)
                if before:
                    export(before)
                if subfolder:
                    (out / "photos").mkdir()
                if lasts_s is None:
                    lasts_s = killed(job, None)
                    continue
                killed(job, rng.uniform(0, lasts_s))
                left = visible(out)
                part = CASE in left and (left.items() <= before.items() or left.items() <= after.items())
                outcomes[0 if left == before else 1 if left == after else 2 if part else 3] += 1
            print(f"| {name} | " + " | ".join(str(outcomes[n]) for n in range(4)) + " |", flush=True)
            faults += outcomes[3] + outcomes[2] * (not subfolder)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
