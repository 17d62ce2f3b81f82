"""The inner surface of a closed-ended tube, whether that is a solid, one wall or a shell with two."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value, norm
from socketassist.geometry.frames import perpendicular
from socketassist.geometry.mesh import Mesh
from socketassist.geometry.spine import Spine, arc_lengths, interpolate
from socketassist.geometry.tubes import STUBBY_STEPS, TRACED_POINTS, Tube, find_tubes

RINGS, CAP, SPOKES = 56, 10, 48  # coarse, since it only has to start an alignment
CLOSED_SHARE = 0.6  # of the rays through an end, which must meet it
WIDER = 1.15  # than the clearest tube, and so not the same one traced again
ONWARDS = 1.5  # radii that the spine runs on for, since a brim is seldom whole enough to trace


@dataclass(frozen=True, eq=False)
class Cavity(Value):
    """The inside of a tube, as seen from its middle line."""

    points: Array  # spread by area, in random order
    tips: Array  # (n, 3): where its closed end may be
    radius: float


def cavities(mesh: Mesh) -> list[Cavity]:
    """One for each closed end of the clearest tube, or of a wider one, in the mesh's own units.

    The hollow under a socket is a tube with a closed end too, but a narrower one.
    """
    samples = mesh.sample(TRACED_POINTS)
    if not (tubes := find_tubes(samples)):
        return []
    least = WIDER * np.median(tubes[0].radii)
    wider = [[tube] for tube in tubes if np.median(tube.radii) > least]
    wider.sort(key=lambda one: -np.median(one[0].radii))
    clearest = tubes[:1] if len(tubes[0].path) >= STUBBY_STEPS else tubes[:3]
    for tried in (*wider, clearest):
        ends = [end for tube in tried for end in (tube, tube.reversed())]
        if closed := [found for end in ends if (found := _seen_from(end, mesh, samples))]:
            return closed
    return []


def spine_of(tube: Tube, rings: int, cap: int, onwards: float = ONWARDS) -> Spine:
    """A smooth spine along the tube, which runs on past its open end by `onwards` radii."""
    path = np.vstack([tube.path, tube.path[-1] + onwards * tube.radii[-1] * tube.reversed().heading()])
    along = arc_lengths(path)
    centres = interpolate(np.linspace(0, along[-1], rings), along, path)
    width = 0.5 * np.median(tube.radii) / along[-1] * rings
    axes = gaussian_filter1d(np.gradient(centres, axis=0), 1.5 * width, axis=0, mode="nearest")
    return Spine.along(centres, axes, perpendicular(axes[0]), cap)


def _seen_from(tube: Tube, mesh: Mesh, samples: Array) -> Cavity | None:
    spine, radius = spine_of(tube, RINGS, CAP), float(np.median(tube.radii))
    radii = spine.radii(mesh, SPOKES)[0]
    seen = radii < 3 * radius
    if seen[: CAP - 2].mean() < CLOSED_SHARE:
        return None
    surface = spine.surface(grid.fill_gaps(np.where(seen, radii, np.nan)))
    areas = grid.node_areas(surface)[seen]
    keys = np.random.default_rng(0).exponential(size=len(areas)) / np.minimum(areas, 2 * np.median(areas))
    points, tips = surface[seen][np.argsort(keys)[: 2 * len(keys) // 3]], [surface[0].mean(0)]
    # A short limb on a sharply bent joint ends to one side of the tube.
    end = surface[: CAP + RINGS // 4].reshape(-1, 3)
    side = end[norm(end[:, None] - tube.path).min(1).argmax()]
    return Cavity(points, np.array(tips + [side] * int(norm(side - tips[0]) > 0.7 * radius)), radius)
