"""Dots on painted limbs: `python -m benchmarks.dots [LIMBS] [FIRST SEED]`.

Half are synthetic legs, a quarter synthetic arms, and a quarter public legs where those are at hand. Each
has up to four dots of 6 to 15 mm, and moles, a scar, a shadow and drawn lines. One in five has a stray
sticker 35 mm or more from every landmark.
"""

import sys
from collections import Counter

import numpy as np

import socketassist as sa
from tests.support import arms, limbs, painted, spoil

FOUND_MM, ON_DOT_MM = 2.0, 5.0


def subject(seed, public):
    if seed % 4 == 3:
        return arms.synthetic(seed)
    if seed % 4 == 1 and public:
        return public[seed // 4 % len(public)]
    return spoil.cropped(limbs.synthetic(seed), 130)


def painted_scan(known, rng):
    """The scan, where its dots are by name, and the names of its skin and ink."""
    skin = rng.choice(list(painted.SKINS))
    ink = rng.choice([name for name in painted.INKS if name not in skin])
    canvas = painted.Canvas(known, skin, rng)
    names = rng.permutation(list(known.landmarks))[: rng.integers(0, 5)]
    canvas.add_distractions(painted.INKS[ink], away_mm=25 if len(names) else 0)
    if rng.random() < 0.2 and (stray := canvas.somewhere(35)) is not None:
        canvas.paint(stray, 10, painted.INKS[ink])
    dots = {}
    for name in names:
        at = canvas.on_skin(known.landmarks[name])
        if all(np.linalg.norm(at - other) > 20 for other in dots.values()):
            dots[name] = at
            canvas.paint(at, rng.uniform(6, 15), painted.INKS[ink], opacity=rng.uniform(0.85, 1))
    return canvas.scan(), dots, f"{ink} on {skin}"


def main(count=200, first=0):
    public, tally = list(limbs.public_legs()) if limbs.DATA else [], Counter()
    for seed in range(first, first + count):
        known = subject(seed, public)
        scan, dots, colours = painted_scan(known, np.random.default_rng(seed))
        tally["dots"] += len(dots)
        try:
            limb = sa.fit_limb(scan, known.level, "right")
        except sa.SocketAssistError:
            tally["limbs refused"] += 1
            continue
        used = {name: mark.position for name, mark in limb.landmarks.items() if mark.source == "dot"}
        off = {name: np.linalg.norm(at - dots.get(name, np.inf)) for name, at in used.items()}
        missed = [name for name in dots if not off.get(name, np.inf) < FOUND_MM]
        wrong = [name for name in used if off[name] > ON_DOT_MM]
        alerted = bool(limbs.codes(limb, "alert") & {"dots", "fit_marks", "wrong_side"})
        tally[f"dots used within {FOUND_MM:g} mm"] += len(dots) - len(missed)
        tally["limbs with an alert about their dots"] += alerted
        tally["false or misnamed dots"] += len(wrong)
        tally["of those, with no alert"] += len(wrong) * (not alerted)
        if missed or wrong:
            print(seed, known.name, colours, "missed", *missed, "wrong", *wrong, "(alert)" * alerted)
    print(*(f"{name}: {number}" for name, number in tally.items()), sep="\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
