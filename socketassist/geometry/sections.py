"""Plane sections of a grid surface, measured as a tape or a caliper would."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from socketassist.geometry.arrays import Array, Value, dot, norm, unit

PAST_BEND = 0.7  # in radii of the limb


@dataclass(frozen=True, eq=False)
class Section(Value):
    """A closed, level outline."""

    points: Array  # (spokes, 3), all at one height

    @property
    def girth(self) -> float:
        """Its perimeter."""
        return float(norm(self.points - np.roll(self.points, 1, axis=0)).sum())

    @cached_property
    def tape_girth(self) -> float:
        """What a tape reads round it, bridging its hollows."""
        import shapely  # it is slow to import

        return float(shapely.linestrings(self.points[:, :2]).convex_hull.length)

    @property
    def area(self) -> float:
        """What it encloses."""
        x, y, _ = self.points.T
        return float(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2)

    @property
    def width(self) -> float:
        """From side to side."""
        return float(np.ptp(self.points[:, 0]))

    @property
    def depth(self) -> float:
        """From front to back."""
        return float(np.ptp(self.points[:, 1]))


def measure_of(cut: Section, measure: str) -> float:
    """A section's `girth`, `ap` or `ml`. Every girth and width that is shown or typed is taken here."""
    return cut.tape_girth if measure == "girth" else cut.depth if measure == "ap" else cut.width


def gradient_of(cut: Section, measure: str) -> Array:
    """(spokes, 3): how much that measure gains as each point moves. One in a hollow doesn't count."""
    import shapely

    flat, gains = cut.points[:, :2], np.zeros(cut.points.shape)
    if measure == "girth":
        corners = shapely.get_coordinates(shapely.linestrings(flat).convex_hull)
        sides = unit(np.diff(corners, axis=0))
        gains[norm(corners[:-1, None] - flat).argmin(1), :2] = np.roll(sides, 1, axis=0) - sides
    else:
        axis = int(measure == "ap")
        gains[[flat[:, axis].argmin(), flat[:, axis].argmax()], axis] = -1, 1
    return gains


def ring_at(heights: Array, level: Array | float) -> Array:
    """(spokes,): the fractional ring at which each spoke's (rings, spokes) heights first pass `level`.

    A spoke that never gets there gives its highest ring.
    """
    over = heights > level
    above = np.maximum(np.where(over.any(0), over.argmax(0), heights.argmax(0)), 1)
    spoke = np.arange(heights.shape[1])
    lower, upper = heights[above - 1, spoke], heights[above, spoke]
    return above - 1 + np.clip((level - lower) / np.maximum(upper - lower, 1e-9), 0, 1)


def curve_at(points: Array, ring: Array) -> Array:
    """(spokes, 3): the loop through one fractional ring of each spoke."""
    row, spoke = np.minimum(np.maximum(ring.astype(int), 0), len(points) - 2), np.arange(points.shape[1])
    up = np.minimum(np.maximum(ring - row, 0), 1).reshape(-1, *(1,) * (points.ndim - 2))
    return points[row, spoke] * (1 - up) + points[row + 1, spoke] * up


def _cut(points: Array, z: float) -> Array:
    """(spokes,): the ring at which the plane at `z` cuts each spoke.

    Past a sharp bend a limb runs along the plane instead of through it, so the cut stops a little after
    the rings' centres have come as far as `z` along the limb.
    """
    some = points[:, :: max(points.shape[1] // 16, 1)]
    centres = np.full(some.shape[1], 1 / some.shape[1]) @ some
    along = np.cumsum(np.append(centres[0, 2], norm(centres[1:] - centres[:-1])))
    ring = min(int(np.searchsorted(along, z)), len(along) - 1)
    last = int(np.searchsorted(along, z + PAST_BEND * norm(some[ring] - centres[ring]).mean()))
    return ring_at(points[: max(last, 1) + 1, :, 2], z)


def section(points: Array, z: float) -> Section:
    """Of (rings, spokes, 3) points, at a height."""
    return _section_at(points, _cut(points, z), z)


def _section_at(points: Array, ring: Array, z: float) -> Section:
    loop = curve_at(points, ring)
    loop[:, 2] = z
    return Section(loop)


def cuts_across(points: Array, z: float) -> bool:
    """Whether every spoke rises through the plane at `z`, and stays above it."""
    above = points[..., 2] > z
    return bool(above[-1].all() and (above[1:] >= above[:-1]).all())


def whole_cut(points: Array, z: float) -> Array:
    """(spokes,): the rings of the whole outline at `z`. One that runs on past a bend is closed there."""
    return ring_at(points[..., 2], z) if cuts_across(points, z) else _cut(points, z)


def whole_section(points: Array, z: float) -> Section:
    """The section that a tape or calipers are put round."""
    return _section_at(points, whole_cut(points, z), z)


def _wall_below(points: Array, z: float) -> tuple[Array, Array]:
    """The grid from its apex to the plane at `z`, as seen from the middle of the cut, and its next spokes."""
    ring = _cut(points, z)
    rim = curve_at(points, ring)
    rows = min(int(ring.max()) + 2, len(points))
    wall, whole = np.empty((rows + 1, *rim.shape)), min(int(ring.min()) + 1, rows)
    wall[1:] = points[:rows]
    np.copyto(wall[1 + whole :], rim, where=(np.arange(whole, rows)[:, None] > ring)[..., None])
    wall[1:] -= np.broadcast_to(rim.mean(0), rim.shape).copy()  # whole rows subtract much faster than triples
    wall[0] = wall[1].mean(0)
    return wall, np.roll(wall, -1, axis=1)


def volume_below(points: Array, z: float) -> float:
    """The volume between the grid's closed end and the plane at `z`."""
    wall, beside = _wall_below(points, z)
    # Seen from a point in the plane, the lid has no volume, so only the wall counts.
    return float(dot(np.cross(wall[:-1], beside[1:]), beside[:-1] - wall[1:]).sum() / 6)


def area_below(points: Array, z: float) -> float:
    """The area of the wall below the plane at `z`, without a lid."""
    wall, beside = _wall_below(points, z)
    return float(norm(np.cross(beside[1:] - wall[:-1], beside[:-1] - wall[1:])).sum() / 2)
