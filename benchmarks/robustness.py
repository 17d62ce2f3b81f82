"""Refusals, alerts and confident errors on spoiled limbs: `python -m benchmarks.robustness [SEED]`."""

import sys
from functools import cache

import numpy as np
from scipy.stats import spearmanr

import socketassist as sa
from socketassist.core.scan import MM_PER_UNIT
from tests.support import limbs, spoil

PUBLIC_COPIES, SYNTHETIC = 3, 126
# Every other synthetic limb is one of these, far from the population's mean.
EXTREMES = (
    {"tibia_length_mm": 230},
    {"residual_fraction": 0.16},
    {"residual_fraction": 0.7},
    {"fat": 4.2},
    {"bulb": 0.25, "taper": 0.2},
    {"flexion_deg": 60},
)


@cache
def public():
    return list(limbs.public_legs()) * PUBLIC_COPIES


def is_wrong(known, limb):
    return abs(known.height_error(limb)) > 15 or abs(known.rotation_error(limb)) > 20


def spoiled(seed, index):
    number = index - len(public())
    extreme = EXTREMES[number // 2 % len(EXTREMES)] if number % 2 else {}
    clean = public()[index] if number < 0 else limbs.synthetic(1000 * seed + number, **extreme)
    return spoil.at_random(clean, np.random.default_rng([seed, index]))


def trial(seed, index):
    known = spoiled(seed, index)
    row = {"index": index, "name": known.name, "refused": None, "alert": False, "wrong": False, "errors": []}
    try:
        limb = known.fit()
    except sa.SocketAssistError as error:
        units = {mm: name for name, mm in MM_PER_UNIT.items()}[known.mm_per_unit]
        try:
            marked = known.fit(
                ("patellar_tendon", "fibular_head"), units if error.argument == "units" else None
            )
            rescued = not is_wrong(known, marked)
        except sa.SocketAssistError:
            rescued = False
        return row | {"refused": str(error), "rescued": rescued}
    errors = [(error, limb.landmarks[name].sd_mm) for name, error in known.errors(limb).items()]
    off = f"{known.height_error(limb):+.0f} mm, {known.rotation_error(limb):+.0f} degrees"
    return row | {
        "alert": bool(limbs.fit_alerts(limb)),
        "wrong": is_wrong(known, limb),
        "errors": errors,
        "off": off,
    }


def main(seed=8):
    count = len(public()) + SYNTHETIC
    rows = [trial(seed, index) for index in range(count)]
    print(
        "| Limbs | Refused | Right once marked | Alert | Confidently wrong | Within 2 sd | Median sd | "
        "Rank correlation |"
    )
    print("|---" * 8 + "|")
    for name, group in (
        ("public", rows[: len(public())]),
        ("synthetic", rows[len(public()) :]),
        ("all", rows),
    ):
        error, sd = np.array([pair for row in group for pair in row["errors"]]).T
        refused = [row for row in group if row["refused"]]
        print(
            f"| {name} ({len(group)}) | {len(refused) / len(group):.1%} | "
            f"{sum(row['rescued'] for row in refused)} of {len(refused)} "
            f"| {np.mean([row['alert'] for row in group]):.1%} | "
            f"{sum(row['wrong'] and not row['alert'] for row in group)} "
            f"| {np.mean(error <= 2 * sd):.1%} | {np.median(sd):.1f} mm | {spearmanr(error, sd)[0]:.2f} |"
        )
    for row in rows:
        if row["refused"] or (row["wrong"] and not row["alert"]):
            print(
                row["index"],
                row["name"],
                row["refused"] or f"confidently wrong: {row['off']}",
                row.get("rescued", ""),
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
