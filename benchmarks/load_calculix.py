"""The load estimate beside CalculiX, on public legs: `python -m benchmarks.load_calculix [LEGS] [CACHE]`.

Each leg takes about three minutes, nearly all of it in `ccx`. The default is one; the manual uses
all six. CACHE is a folder that keeps CalculiX's answers, by the hash of their input.
"""

import sys
import time
import tracemalloc

import numpy as np

import socketassist as sa
from benchmarks import calculix
from socketassist.mechanics.estimate import tissue_of
from socketassist.mechanics.model import model_for
from tests.support import limbs

# Each leg gets both templates, and then one edit of its PTB socket.
EDITS = {
    "draw-02": {"patellar_tendon": 8.7},
    "draw-19": {"medial_paratibial": 2.0, "lateral_paratibial": 2.9},
    "cut-120": {"distal_end": -8.0},
    "draw-16": {"fibular_head": -4.4, "popliteal": 6.0},
    "draw-28": {"volume": 2},
    "release-mean": {"volume": -3},
}
NO_CHANGE_KPA = 0.5  # a smaller change in CalculiX has no direction to agree with


def timed(design):
    start = time.process_time()
    return sa.estimate_load(design, 80), time.process_time() - start


def estimates(known):
    """The product's load and its seconds: for the PTB socket from nothing, its edit, and then the TSB one."""
    limb = known.fit()
    ptb = sa.propose_socket(limb, "ptb")
    designs = {"ptb": ptb, "edit": ptb.set(EDITS[known.name]), "tsb": sa.propose_socket(limb, "tsb")}
    return {name: [*timed(design), None] for name, design in designs.items()}


def add_calculix(name, run, cache):
    load, seconds, _ = run
    model = model_for(load.review, tissue_of(load.review.limb))
    run[2] = other = calculix.solve(load.review, model, load.case, cache)
    print(f"{name}: {seconds:.2f} s, sinks {load.sink_mm:.2f} mm; ", end="")
    if other:
        print(f"CalculiX {other['seconds']:.0f} s, {other['sink_mm']:.2f} mm")
        print(
            *(f"{zone.mean_kpa:.0f}/{other['means'][key]:.0f}" for key, zone in load.zones.items()),
            flush=True,
        )
    else:
        print("CalculiX didn't converge", flush=True)


def report(legs):
    solved = [run for runs in legs for run in runs.values() if run[2]]
    ours, theirs = np.array(
        [
            (zone.mean_kpa, other["means"][name])
            for load, _, other in solved
            for name, zone in load.zones.items()
        ]
    ).T
    off = np.abs(ours - theirs)
    print(f"\n{len(solved)} of {3 * len(legs)} runs of CalculiX converged.")
    print(f"Zone means within 20 % or 10 kPa: {(off <= np.maximum(0.2 * theirs, 10)).sum()} of {len(off)}")
    print(
        f"  median {np.median(off):.1f} kPa apart;",
        f"over 10 kPa, at most {(off / theirs.clip(1))[off > 10].max(initial=0):.0%}",
    )
    print(f"Sinking: within {max(abs(load.sink_mm - other['sink_mm']) for load, _, other in solved):.2f} mm")
    for name in ("edit", "tsb"):
        pairs = [(runs["ptb"], runs[name]) for runs in legs if runs["ptb"][2] and runs[name][2]]
        ours, theirs = np.array(
            [
                (
                    new[0].zones[zone].mean_kpa - old[0].zones[zone].mean_kpa,
                    new[2]["means"][zone] - old[2]["means"][zone],
                )
                for old, new in pairs
                for zone in old[0].zones.keys() & new[0].zones.keys()
            ]
        ).T
        same, moved = ours * theirs > 0, np.abs(theirs) > NO_CHANGE_KPA
        print(
            f"PTB to {name}: the same way in {same.sum()} of {len(same)} zones, and in "
            f"{same[moved].sum()} of the {moved.sum()} that CalculiX moves by over {NO_CHANGE_KPA} kPa"
        )
    for name, words in (("ptb", "The first estimate"), ("edit", "After an edit")):
        ratios = [runs[name][2]["seconds"] / runs[name][1] for runs in legs if runs[name][2]]
        print(f"{words}: {min(ratios):.0f} to {max(ratios):.0f} times faster, in CPU time")


def main(count=1, cache=None):
    legs = {known.name: known for known in limbs.public_legs()}
    runs = {name: estimates(legs[name]) for name in list(EDITS)[: int(count)]}
    for socket in ("ptb", "tsb", "edit"):
        for name, leg in runs.items():
            add_calculix(f"{name} {socket}", leg[socket], cache)
    report(list(runs.values()))
    design = sa.propose_socket(legs["draw-10"].fit(), "tsb", liner_mm=6)
    tracemalloc.start()
    sa.estimate_load(design, 80)
    print(f"Memory for the longest leg, with a liner: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
