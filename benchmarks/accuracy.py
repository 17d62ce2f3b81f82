"""The fit on each public source of shapes: `python -m benchmarks.accuracy [--weights FOLDER]`.

FOLDER is what `rebuild --keep` wrote. Its weights have never seen the body model.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

import socketassist as sa
from socketassist.population.population import read_arrays
from tests.support import limbs, sources

BONY = ("distal_tibia", "tibial_tuberosity", "fibular_head")
FAR_MM, FAR_DEG = 25, 25


def fitted(known):
    try:
        return known.fit()
    except sa.SocketAssistError:
        return None


def table(*rows):
    head, *body = (f"| {' | '.join(map(str, row))} |" for row in rows)
    print("", head, "|---" * len(rows[0]) + "|", *body, sep="\n")


def spread(values):
    return "{:.1f} / {:.1f}".format(*np.percentile(values, [50, 90])) if len(values) else ""


def outcomes(name, fits):
    found = [(known, limb) for known, limb in fits if limb]
    errors = [known.errors(limb)[limb.level.datum] for known, limb in found]
    turns = [
        abs(known.rotation_error(limb)) if known.anterior is not None else np.nan for known, limb in found
    ]
    # Where a source states no side, an alert about the side may be right.
    ignored = {"wrong_side"} if name == "scanned arms" else set()
    alerted = [any(flag.code not in ignored for flag in limbs.fit_alerts(limb)) for _, limb in found]
    far = (np.greater(errors, FAR_MM) | np.greater(turns, FAR_DEG)) & np.logical_not(alerted)
    known_turns = [turn for turn in turns if turn == turn]
    return (
        f"{name} ({len(fits)})",
        len(fits) - len(found),
        sum(alerted),
        far.sum(),
        spread(errors),
        spread(known_turns),
    )


def against_bones(fits):
    errors = [known.errors(limb) for known, limb in fits]
    within = {
        name: [
            row[name] <= 2 * limb.landmarks[name].sd_mm for row, (_, limb) in zip(errors, fits, strict=True)
        ]
        for name in errors[0]
    }
    table(
        ("Landmark", "Error, mm", "Within 2 `sd_mm`"),
        *((name, spread([row[name] for row in errors]), f"{np.mean(within[name]):.0%}") for name in within),
    )
    pressed = [limbs.pressed_mm(sa.propose_socket(limb), known, BONY).max() <= 1 for known, limb in fits]
    print(f"\nPressed in by at most 1 mm over bone: {sum(pressed)} of {len(fits)}")


def as_other_side(name, group):
    flipped = [fitted(replace(known, side="left" if known.side == "right" else "right")) for known in group]
    alerted = sum(limb is None or bool(limbs.fit_alerts(limb)) for limb in flipped)
    warned = sum(
        bool(limb and not limbs.fit_alerts(limb) and "side_unconfirmed" in limbs.codes(limb))
        for limb in flipped
    )
    return f"{name} ({len(group)})", alerted, warned, len(group) - alerted - warned


def as_impostors(name, group):
    found = list(filter(None, map(fitted, group)))
    alerted = sum(bool(limbs.fit_alerts(limb)) for limb in found)
    return f"{name} ({len(group)})", len(group) - len(found), alerted, len(found) - alerted


def use_weights(folder):
    for name, level in sa.levels().items():
        weights = {part: read_arrays(folder / name / f"{part}.npz") for part in ("search", "refine")}
        population = replace(level.population(), **weights)
        object.__setattr__(level, "population", lambda population=population: population)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weights", type=Path)
    if folder := parser.parse_args().weights:
        use_weights(folder)
    groups = sources.by_source()
    fits = {name: [(known, fitted(known)) for known in group] for name, group in groups.items()}
    print("Errors are the median / the 90th percentile.")
    table(
        ("Source", "Refused", "Alerted", "Far off, with no alert", "Datum, mm", "Rotation, degrees"),
        *(outcomes(name, group) for name, group in fits.items()),
    )
    against_bones([fit for fit in fits["shape-model legs"] + fits["cut legs"] if fit[1]])
    for known, limb in fits["scanned legs"]:
        errors = known.errors(limb).items() if limb else ()
        print(
            known.name, *(f"{name} {mm:.1f} mm (sd {limb.landmarks[name].sd_mm:.1f})" for name, mm in errors)
        )
    table(
        ("Given as the other side", "Alerted", "Warned", "Neither"),
        *(as_other_side(name, group) for name, group in groups.items() if name != "scanned arms"),
    )
    table(
        ("Impostors", "Refused", "Alerted", "Neither"),
        *(as_impostors(name, group) for name, group in sources.impostors(groups).items()),
    )


if __name__ == "__main__":
    main()
