"""Landmark errors and pressure on bone, on the public legs and casts: `python -m benchmarks.accuracy`."""

import numpy as np

import socketassist as sa
from tests.support import limbs

BONY = ("distal_tibia", "tibial_tuberosity", "fibular_head")


def main():
    rows = {}
    for known in limbs.in_any_pose(limbs.public_legs()):
        limb = known.fit()
        pressed = limbs.pressed_mm(sa.propose_socket(limb), known, BONY)
        rows[known.name] = known.errors(limb) | {
            "rotation_deg": abs(known.rotation_error(limb)),
            "pressed": pressed.max(),
            "alerts": len(limbs.fit_alerts(limb)),
        }
    columns = list(next(iter(rows.values())))[:-2]
    print(
        "Median / 90th percentile\n\n| Legs | "
        + " | ".join(columns)
        + " |\n"
        + "|---" * (len(columns) + 1)
        + "|"
    )
    for group in ("draw", "release", "cut", ""):
        table = np.array(
            [[row[key] for key in columns] for name, row in rows.items() if name.startswith(group)]
        )
        cells = [f"{median:.1f} / {worst:.1f}" for median, worst in np.percentile(table, [50, 90], axis=0).T]
        print(f"| {group or 'all'} ({len(table)}) | " + " | ".join(cells) + " |")
    print("\nWorst rotation:", round(max(row["rotation_deg"] for row in rows.values()), 1))
    print(
        "Pressed in by at most 1 mm over bone:",
        sum(row["pressed"] <= 1 for row in rows.values()),
        "of",
        len(rows),
    )
    print("With an alert about the fit:", sum(row["alerts"] > 0 for row in rows.values()))
    for known in limbs.in_any_pose(map(limbs.public_cast, limbs.CAST_TENDONS)):
        limb = known.fit()
        error = known.errors(limb)["patellar_tendon"]
        print(
            f"{known.name}: tendon {error:.1f} mm from its model-labelled point, chart "
            f"{limb.fit.rms_mm:.3f} mm RMS"
        )


if __name__ == "__main__":
    main()
