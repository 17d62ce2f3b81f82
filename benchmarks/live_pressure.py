"""The pressure after an edit, beside CalculiX: `python -m benchmarks.live_pressure [LEGS]`.

Every second public leg gets random edits of up to 2 mm, is loosened by 3 % and tightened again, which is the
hardest for a first answer, and then gets one large edit. CalculiX solves each leg's socket on the same mesh,
which takes minutes. A ratio compares CPU seconds on one leg, and a leg that CalculiX can't solve gives none.
"""

import sys
import time
from collections import defaultdict

import numpy as np

import socketassist as sa
from benchmarks import calculix
from socketassist.mechanics.estimate import tissue_of
from socketassist.mechanics.model import model_for
from tests.support import limbs

WEIGHT_KG, EDITS = 80, 6
LARGE = {"patellar_tendon": 11, "popliteal": 7, "fibular_head": -5, "volume": -4}


def timed(job, design):
    start = time.process_time()
    return job(design, WEIGHT_KG), time.process_time() - start


def small_edit(design, number, rng):
    """A zone's depth, the volume or a brush stroke, in turn. Half of them are of the whole 2 mm."""
    step = rng.choice([-2, 2]) * rng.choice([1, rng.uniform(0.25, 1)])
    zone = rng.choice(sorted(design.handles.keys() & design.zones.keys()))
    if number % 3 == 0:
        return design.set({zone: design.control(zone).value + step})
    if number % 3 == 1:
        return design.set({"volume": design.control("volume").value + 1.5 * step})
    path = design.handles[zone] - np.outer([0, 10, 20], design.limb.frame.proximal)
    return design.brush("carve" if step > 0 else "relieve", path, 15, abs(step))


def edits_of(design, rng):
    for number in range(EDITS):
        yield (design := small_edit(design, number, rng))
    yield from (design.set({"volume": design.control("volume").value + 3}), design)


def means(load):
    return np.array([zone.mean_kpa for zone in load.zones.values()])


def main(count=8):
    rng, errors, taken = np.random.default_rng(0), [], defaultdict(list)
    for number, known in enumerate(list(limbs.public_legs())[4::2][: int(count)]):
        proposed, seconds = sa.propose_socket(known.fit(), ("ptb", "tsb")[number % 2]), []
        sa.estimate_load(proposed, WEIGHT_KG)
        sa.preview_load(proposed, WEIGHT_KG)
        for design in edits_of(proposed, rng):
            (first, quick), (load, slow) = timed(sa.preview_load, design), timed(sa.estimate_load, design)
            errors.append(np.abs(means(first) - means(load)) / np.maximum(0.1 * means(load), 5))
            seconds += [("The first answer", quick), ("Converged, small edits", slow)]
        seconds.append(("Converged, a large edit", timed(sa.estimate_load, design.set(LARGE))[1]))
        solved = calculix.solve(load.review, model_for(load.review, tissue_of(design.limb)), load.case)
        print(known.name, f"CalculiX: {solved['seconds']:.0f} s" if solved else "no solution", flush=True)
        for name, own in seconds:
            taken[name].append((own, solved["seconds"] / own if solved else np.nan))
    worst, every = np.array([each.max() for each in errors]), np.concatenate(errors)
    print(f"Within 10 % or 5 kPa: {(every <= 1).sum()} of {len(every)} zone means, and all of them after")
    print(f"{(worst <= 1).sum()} of {len(worst)} edits. The worst is {worst.max():.2f} of that limit.")
    for name, pairs in taken.items():
        own, ratios = np.transpose(pairs)
        print(
            f"{name}: {np.median(own):.3f} s, at most {own.max():.3f}; {np.nanmedian(ratios):,.0f} times "
            f"faster, and at least {np.nanmin(ratios):,.0f}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
