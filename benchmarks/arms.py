"""Arms, public and synthetic: `python -m benchmarks.arms [prostheses [EVERY] | fit | postures]`.

`prostheses` takes every third arm unless EVERY says otherwise. Each gets its default design, and is then made
in a style and with options that change from arm to arm.
"""

import sys
from collections import Counter

import numpy as np

import socketassist as sa
from socketassist.fabrication.checks import quick_flags
from socketassist_transradial import grips, motion
from tests.support import arms, limbs, prostheses, sources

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


def fit():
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
        found = design.review.descriptors.values()
        rows.append(
            {
                "errors": list(known.errors(limb).values()),
                "flexion": abs(limb.fit.flexion_deg - known.flexion_deg),
                "length": limb.measures["length_mm"],
                "alert": bool(limbs.fit_alerts(limb)),
                "in cohort": not any(d.extrapolated for d in found),
                "inside": all(d.interval[0] <= d.socket <= d.interval[1] for d in found),
                "relief miss": max(abs(design.zones[name] - design.target_mm(name)) for name in arms.BONY),
                "clearance": -design.zones["distal_end"],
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
        f"Worst bony relief: {table['relief miss'].max():.2f} mm off. Least clearance: "
        f"{table['clearance'].min():.1f} mm"
    )


def options(index, limb):
    """Their cycles share no factor, so that every pairing comes up."""
    chosen = {
        "construction": ("one_piece", "two_piece")[index // 2 % 2],
        "control": ("passive", "myoelectric", "body_powered")[index % 3],
        "forearm_mm": round(265 * limb.scale) if index % 5 else None,
        "pull_sock": index % 11 < 4 or None,
    }
    return (None, None, None, *arms.STYLES)[index % 7], sa.Fabrication(**chosen)


def default_design(limb):
    design = sa.propose_socket(limb)
    flags = [*design.review.flags, *quick_flags(design, sa.Fabrication(forearm_mm=400))]
    return {
        "flagged": {f"{flag.code} ({flag.severity})" for flag in flags if flag.severity != "info"},
        "slope": max(prostheses.grip_slope(design), *grips.slopes(design.review).values()),
        "flexion": motion.flexion_deg(design.review),
        "extension": motion.extension_deg(design.review),
    }


def prosthesis(index, limb):
    style, settings = options(index, limb)
    design = sa.propose_socket(limb, style)
    shell = sa.make_shell(design, settings)
    solids, codes = prostheses.assembled(shell), limbs.codes(shell)
    wanted = None if "long_prosthesis" in codes else settings.forearm_mm
    bones, brim = prostheses.clearances_mm(design, shell)
    return {
        "parts": len(solids),
        "sound": sum(prostheses.is_sound(part, slowly=index % 10 == 1) for part in shell.parts),
        "length": abs(prostheses.forearm_mm(limb, shell) - wanted) if wanted else 0,
        "intrusion": prostheses.intrusion_mm3(design, shell),
        "overlap": (solids[0] ^ solids[1]).volume() if len(solids) > 1 else 0,
        "bones": bones / limb.scale,
        "brim": brim,
        "built": codes & {"no_room", "long_prosthesis"},
    }


def fitted(known):
    """With its known landmarks marked, if the fit asks for marks."""
    try:
        return known.fit()
    except sa.LandmarksNeededError:
        print(f"{known.name} is marked")
        return known.fit(marked=known.landmarks)


def prostheses_of(name, knowns, every):
    rows, failures = [], []
    for index, known in enumerate(knowns[::every]):
        try:
            rows.append(default_design(limb := fitted(known)))
            rows[-1] |= prosthesis(index, limb)
        except sa.SocketAssistError as error:
            failures.append(f"{known.name}: {error}")
    column = {key: [row[key] for row in rows if key in row] for row in rows for key in row}
    print(f"\n{name}: {len(knowns[::every])} tried, {len(rows)} fitted, {len(column['parts'])} made")
    print(*failures, f"Sound parts: {sum(column['sound'])} of {sum(column['parts'])}", sep="\n")
    for words, key, worst in (
        ("Steepest grip", "slope", max),
        ("Least flexion, degrees", "flexion", min),
        ("Most extension lost, degrees", "extension", max),
        ("Length's error, mm", "length", max),
        ("Inside the socket, mm3", "intrusion", max),
        ("Two pieces' overlap, mm3", "overlap", max),
        ("From a window or an anchor to a bony point, mm on an average elbow", "bones", min),
        ("To the brim, mm", "brim", min),
    ):
        print(f"{words}: {worst(column[key]):.2f}")
    print("Default designs flagged:", dict(Counter(code for codes in column["flagged"] for code in codes)))
    print("With over two flags:", sum(len(codes) > 2 for codes in column["flagged"]))
    print("Prostheses flagged:", dict(Counter(code for codes in column["built"] for code in codes)))


def all_prostheses(every=3):
    design = sa.propose_socket(arms.typical(age_years=30).fit())
    for construction in ("one_piece", "two_piece"):
        shell = sa.make_shell(design, sa.Fabrication(forearm_mm=260, construction=construction))
        print(f"A typical adult, 260 mm, {construction}: {sum(part.mass_g for part in shell.parts):.0f} g")
    if limbs.DATA:
        prostheses_of("Scanned arms", list(sources.bent_arms()), int(every))
        prostheses_of("Body arms", limbs.in_any_pose(sources.bodies("arms")), int(every))
    synthetic = limbs.in_any_pose(arms.synthetic(3000 + seed) for seed in range(100))
    prostheses_of("Synthetic arms", synthetic, int(every))


if __name__ == "__main__":
    job, *arguments = sys.argv[1:] or ["prostheses"]
    {"prostheses": all_prostheses, "fit": fit, "postures": postures}[job](*arguments)
