"""Planted sockets and shrinkage on the public legs and casts: `python -m benchmarks.reviews`."""

from dataclasses import replace

import numpy as np

import socketassist as sa
from tests.support import limbs, plant

FAULTS = {
    "bone": {"pressure_on_bone"},
    "void": {"void"},
    "step": {"sharp_step"},
    "low bar": {"bar_misplaced", "pressure_on_bone"},
    "high bar": {"bar_misplaced"},
    "other side": {"other_side"},
    "other limb": {"other_limb", "other_side"},
}
CAST_FIBULAR_HEAD = np.array([-54, 4, -70.0])  # model-labelled


def trial(index, leg, other, rng):
    limb, sound = leg.fit(), plant.rectified(leg)

    def checked(socket):
        return sa.check_socket(limb, plant.remeshed(socket, rng).posed(rng).scan(), "ptb")

    review = checked(plant.trimmed(sound) if index % 2 else sound)
    upright = leg.mapped(limb.frame.axes.T, -limb.frame.origin @ limb.frame.axes.T)
    z = limb.local("patellar_tendon")[2]

    def change(mesh):
        """Below the fitted datum's own plane."""
        return 100 * (
            plant.volume_below(replace(mesh, vertices=limb.frame.to_local(mesh.vertices)), z)
            / plant.volume_below(upright, z)
            - 1
        )

    design = sa.propose_socket(limb, "ptb")
    own = sa.check_socket(
        limb, limbs.Known("own", design.socket.vertices, design.socket.faces, {}).posed(rng).scan(), "ptb"
    )
    later = plant.shrunk(leg, (3, 7, 12)[index % 3], ("flesh", "even")[index % 2])
    row = {
        "depth, mm": max(abs(review.zones[name] - depth) for name, depth in plant.SOUND.items()),
        "volume, points": abs(review.sizing["volume"] - change(sound)),
        "alerts on the sound socket": len(limbs.codes(review, "alert")),
        "own socket.stl, moved, mm": max(
            abs(own.zones[name] - depth) for name, depth in design.zones.items()
        ),
        "shrinkage, points": abs(
            sa.compare_limbs(limb, plant.remeshed(later, rng).posed(rng).fit()).volume_change_percent
            - change(later)
        ),
    }
    for name, wanted in FAULTS.items():
        try:
            found = limbs.codes(
                checked(plant.rectified(other) if name == "other limb" else plant.faulty(leg, name)),
                "warning",
                "alert",
            )
        except sa.FitError:
            found = {"other_limb"}
        row[f"missed: {name}"] = not found & wanted
    return row


def main():
    casts = [
        replace(cast, landmarks=cast.landmarks | {"fibular_head": CAST_FIBULAR_HEAD})
        for cast in map(limbs.public_cast, limbs.CAST_TENDONS)
    ]
    legs, rng = [plant.dense(leg, 4) for leg in (*limbs.public_legs(), *casts)], np.random.default_rng(0)
    rows = [trial(index, leg, legs[index - 7], rng) for index, leg in enumerate(legs)]
    print(f"| Of {len(legs)} legs | Median | Worst | Sum | Worst legs |\n" + "|---" * 5 + "|")
    for key in rows[0]:
        values = np.array([row[key] for row in rows], float)
        worst = ", ".join(f"{legs[n].name} {values[n]:.2g}" for n in np.argsort(-values)[:5] if values[n])
        print(f"| {key} | {np.median(values):.2f} | {values.max():.2f} | {values.sum():.0f} | {worst} |")


if __name__ == "__main__":
    main()
