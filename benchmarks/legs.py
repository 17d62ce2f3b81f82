"""Below-knee designs on many legs: depths, sizing, shelf and flags, and the CPU time of each edit.

Run as `python -m benchmarks.legs [SYNTHETIC_LEGS]`. The public legs are added where SOCKETASSIST_DATA is set.
"""

import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import socketassist as sa
from socketassist.fabrication.checks import quick_flags

STROKES, REPEATS = 200, 10


def legs(synthetic: int) -> Iterator[tuple[str, sa.Limb]]:
    """Each fitted leg, with its source."""
    data = os.environ.get("SOCKETASSIST_DATA")
    for path in sorted(Path(data).glob("legs/*/skin.ply")) if data else ():
        yield "public", sa.fit_limb(sa.load_scan(path), "transtibial", "right")
    for member in range(synthetic):
        yield "synthetic", sa.fit_limb(sa.synthetic_scan("transtibial", member), "transtibial", "right")


def shelf_mm(design: sa.Design) -> float:
    """How far the socket's back stands behind its wall 20 to 35 mm below the tendon, scaled for size."""
    review, size = design.review, design.limb.size
    middle = len(review.trim) // 2
    back = np.s_[:, middle - 6 : middle + 7]
    _, y, z = review.socket.points[back][review.inside[back]].T
    above = (z - review.layout.datum_z) / size
    return float(y[above > -20].max() - y[(above < -20) & (above > -35)].max()) / size


def shapes(fitted: list[tuple[str, sa.Limb]]) -> None:
    """For each source and suspension, the worst misses and the flags."""
    for source in dict.fromkeys(source for source, _ in fitted):
        for suspension in sa.suspension_files("transtibial"):
            rows, alerts = [], Counter[str]()
            for limb in (limb for own, limb in fitted if own == source):
                design = sa.propose_socket(limb, suspension=suspension, liner_mm=6 * (suspension == "pin"))
                published = [
                    name for name, zone in design.template.zones.items() if zone.basis == "published"
                ]
                depth = max(abs(design.zones[name] - design.target_mm(name)) for name in published)
                volume = abs(design.review.sizing["volume"] - design.template.sizing["volume"].change_percent)
                rows.append(
                    (depth, volume, shelf_mm(design), sum(f.severity != "info" for f in design.flags))
                )
                alerts.update(
                    f.code for f in (*design.review.flags, *quick_flags(design)) if f.severity == "alert"
                )
            depths, volumes, shelves, flags = np.array(rows).T
            print(
                f"{len(rows)} {source}, {suspension}: depths within {depths.max():.2f} mm, volume within "
                f"{volumes.max():.2f} %, shelf {shelves.min():.1f} to {shelves.max():.1f} mm "
                f"({(shelves < 15).sum()} under 15), {(flags > 2).sum()} with over two flags, "
                f"alerts {dict(alerts)}"
            )


def edit_times(limb: sa.Limb) -> None:
    """Before and after many strokes."""
    design, rng = sa.propose_socket(limb), np.random.default_rng(0)

    def line() -> np.ndarray:
        along = np.linspace(0, 1, 30)
        return limb.frame.to_world(
            limb.chart.point_at(rng.uniform(0, 6) + along, rng.uniform(-100, -40) + 20 * along)
        )

    edits: dict[str, Callable[[sa.Design], sa.Design]] = {
        "adjust": lambda d: d.adjust(popliteal=4),
        "brush": lambda d: d.brush("carve", line()),
        "drag": lambda d: d.drag("popliteal", line()[0]),
        **{key: lambda d, key=key: d.set({key: 2}) for key in ("volume", "lengthen", "trimline.patella")},
        "girth_50": lambda d: d.set({"girth_50": limb.measures["girth_50_mm"]}),
    }
    for strokes in (0, STROKES):
        for index in range(strokes):
            design = design.brush(("carve", "relieve", "smooth", "erase")[index % 4], line(), 15, 0.5)
        times = []
        for name, edit in edits.items():
            start = time.process_time()
            for _ in range(REPEATS):
                edit(design)
            times.append(f"{name} {1000 * (time.process_time() - start) / REPEATS:.1f}")
        print(f"CPU ms after {strokes} strokes: {', '.join(times)}")


if __name__ == "__main__":
    all_legs = list(legs(int(sys.argv[1]) if len(sys.argv) > 1 else 62))
    shapes(all_legs)
    edit_times(all_legs[-1][1])
