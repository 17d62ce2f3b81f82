"""How well the skin is recovered from under things that are fused to it, on synthetic and public limbs.

Run from the project's root: python -m benchmarks.fused_things [LIMBS]
"""

import sys
from functools import partial

import numpy as np

import socketassist as sa
from tests.support import arms, fused, limbs, spoil

REMOVED = {"not_limb_removed", "end_rebuilt"}
WRONG_MM = 3.0
SPOILERS = {
    "table": fused.on_table,
    "stool": fused.on_stool,
    "cap, 5 mm short": partial(fused.capped_end, short_mm=5),
    "cap, 12 mm short": fused.capped_end,
    "open end": fused.open_end,
    "pin": fused.with_pin,
    "one finger": partial(fused.held, count=1, towards_deg=90),
    "three fingers": fused.held,
    "hollow cast": fused.hollow_cast,
    "dog-ears (stay)": fused.with_dog_ears,
    "scar (stays)": fused.with_scar,
}


def subjects(count):
    """A third each of synthetic legs, synthetic arms and, where they are at hand, public legs."""
    public = list(limbs.public_legs())[3::4] if limbs.DATA else []
    for index in range(count):
        if index % 3 == 2 and public:
            yield public.pop(0)
        elif index % 3 == 1:
            yield arms.synthetic(index)
        else:
            yield spoil.cropped(limbs.synthetic(index, flexion_deg=15), 150)


def outcome(known, clean, noise_mm):
    """Whether something was removed, whether there is an alert or a refusal, and the skin's worst error."""
    try:
        limb = spoil.noisy(known, noise_mm, np.random.default_rng(0)).fit()
    except sa.SocketAssistError:
        return False, True, np.nan
    return bool(limbs.codes(limb) & REMOVED), bool(limbs.fit_alerts(limb)), fused.skin_error_mm(limb, clean)


def main(count):
    results = {name: [] for name in SPOILERS}
    for index, known in enumerate(subjects(count)):
        clean = known.fit()
        for name, spoiler in SPOILERS.items():
            results[name].append(outcome(spoiler(known), clean, 0.3 * (index % 2)))
    print(f"| Of {count} | Removed | Refused | Alerted | Median worst mm | Over {WRONG_MM:g} mm, no alert |")
    print("|---" * 6 + "|")
    for name, rows in results.items():
        removed, alerted, error = np.array(rows).T
        refused, silent = np.isnan(error).sum(), ((error > WRONG_MM) & (alerted == 0)).sum()
        cells = [int(removed.sum()), refused, int(alerted.sum()) - refused, np.nanmedian(error).round(1)]
        print("|", " | ".join(map(str, [name, *cells, "" if "stay" in name else silent])), "|")
    return results


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 18)
