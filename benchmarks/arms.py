"""The arm's fit and its sockets, on public and synthetic arms: `python -m benchmarks.arms`."""

import numpy as np

import socketassist as sa
from socketassist_transradial import elbow
from tests.support import arms, limbs

COUNT, SHORT_MM = 120, 75


def postures():
    """Each arm generated at two elbow angles 15 degrees apart, with the same forearm."""
    rows = []
    for seed in range(24):
        angles = (30 + 15 * (seed % 3) + np.array([0, 15]))[:: (-1) ** seed]
        first, second = (arms.synthetic(2000 + seed, flexion_deg=angle).fit() for angle in angles)
        change, design = sa.compare_limbs(first, second), sa.propose_socket(first, "northwestern")
        socket = limbs.Known("own", design.socket.vertices, design.socket.faces, {})
        review = sa.check_socket(second, socket.posed(np.random.default_rng(seed)).scan(), "northwestern")
        gap = review.zones["distal_end"] - design.zones["distal_end"]
        rows.append((change.volume_change_percent, change.length_change_mm, gap))
    for name, errors in zip(("volume, points", "length, mm", "clearance, mm"), np.abs(rows).T, strict=True):
        spread = " / ".join(f"{x:.1f}" for x in np.percentile(errors, [50, 90, 100]))
        print(f"At another elbow angle, the error of the {name}: {spread}")


def main():
    for known in limbs.in_any_pose(list(arms.public_arms()) * 2):
        limb = known.fit()
        print(
            f"{known.name}, {known.side}: olecranon {known.errors(limb)['olecranon']:.1f} mm; alerts: "
            f"{len(limbs.fit_alerts(limb))}"
        )
    rows, rng = [], np.random.default_rng(0)
    for known in limbs.in_any_pose(
        arms.synthetic(1000 + seed, flexion_deg=rng.uniform(20, 100)) for seed in range(COUNT)
    ):
        try:
            limb = known.fit()
        except sa.SocketAssistError as error:
            print(f"{known.name}: {error}")
            continue
        design = sa.propose_socket(limb, "northwestern")
        found, width = design.review.descriptors.values(), elbow.brim_width_mm(design.review)
        rows.append(
            {
                "errors": list(known.errors(limb).values()),
                "flexion": abs(limb.fit.flexion_deg - known.flexion_deg),
                "length": limb.measures["length_mm"],
                "alert": bool(limbs.fit_alerts(limb)),
                "in cohort": not any(d.extrapolated for d in found),
                "inside": all(d.interval[0] <= d.socket <= d.interval[1] for d in found),
                "suspends": width is not None and width < elbow.epicondyle_width_mm(limb),
                "relief miss": max(abs(design.zones[name] - design.target_mm(name)) for name in arms.BONY),
                "clearance": -design.zones["distal_end"],
                "bends": elbow.free_flexion_deg(design.review),
            }
        )
    table = {key: np.array([row[key] for row in rows]) for key in rows[0]}
    print("\n| Arms | Landmarks, mm | Flexion, degrees | Flexion within 3 | Alerts |\n" + "|---" * 5 + "|")
    for name, chosen in (
        ("longer", table["length"] >= SHORT_MM),
        ("shorter", table["length"] < SHORT_MM),
        ("all", table["length"] > 0),
    ):
        spreads = (
            " / ".join(f"{x:.1f}" for x in np.percentile(table[key][chosen], [50, 90, 100]))
            for key in ("errors", "flexion")
        )
        print(
            f"| {name} ({chosen.sum()}) | {' | '.join(spreads)} | "
            f"{np.mean(table['flexion'][chosen] <= 3):.0%} | {table['alert'][chosen].sum()} |"
        )
    print(
        f"\nAll 15 inside their intervals: {table['inside'][table['in cohort']].sum()} of "
        f"{table['in cohort'].sum()} in the cohort's range"
    )
    print(
        f"Suspends: {table['suspends'].sum()} of {len(rows)}. Worst bony relief: "
        f"{table['relief miss'].max():.2f} mm off"
    )
    print(
        f"Least clearance: {table['clearance'].min():.1f} mm. Least flexion: {table['bends'].min():.0f} "
        "degrees"
    )


if __name__ == "__main__":
    main()
    postures()
