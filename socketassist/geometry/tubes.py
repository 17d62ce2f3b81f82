"""Finding the tubes in a cloud of points, whatever its units and whatever else is in view."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import cKDTree

from socketassist.geometry.arrays import Array, Value, dot, norm, unit
from socketassist.geometry.frames import perpendicular
from socketassist.geometry.spine import Spine, arc_lengths, interpolate

TRACED_POINTS = 12_000
LEAD_RINGS = 2.5  # how far beyond its end a tube's spine starts
SECTORS = 16
MIN_SECTORS = 7  # a ring with fewer has run off the open end
# Lengths from here on are in radii of the tube.
STEP = 0.25
SLAB = 0.17
MAX_STEPS = 70
STUBBY_STEPS = 8
STUB_REACH, STUB_POINTS = (1.3, 4.0), 40
CORNER, MIN_STEPS_PAST_CORNER = 0.8, 7


@dataclass(frozen=True, eq=False)
class Tube(Value):
    path: Array  # (n, 3)
    radii: Array  # (n,)

    def reversed(self) -> "Tube":
        return Tube(self.path[::-1], self.radii[::-1])

    def mapped(self, matrix: Array) -> "Tube":
        """The tube after a scaling or a mirror."""
        return Tube(self.path @ matrix, self.radii * abs(np.linalg.det(matrix)) ** (1 / 3))

    def holds(self, points: Array, margin: float = 1.0) -> Array:
        return (norm(points[:, None] - self.path) / self.radii).min(1) < margin

    def heading(self) -> Array:
        """The direction in which the path leaves its first end."""
        return unit(self.path[0] - self.path[min(len(self.path) - 1, 3)])

    def closure(self, points: Array) -> float | None:
        """How far beyond the path's first end the tube closes, if it does."""
        offset, radius = points[:TRACED_POINTS] - self.path[0], self.radii[0]
        ahead = offset @ self.heading()
        end = ahead[
            (dot(offset, offset) - ahead**2 < (0.7 * radius) ** 2) & (ahead > 0) & (ahead < 3 * radius)
        ]
        return float(np.median(end)) if len(end) > 5 else None

    def hooked(self, points: Array) -> "Tube | None":
        """The tube turned into a stub that sticks out sideways at its first end, too short to be traced."""
        corner, radius = self.path[min(1, len(self.path) - 1)], float(np.percentile(self.radii[:8], 30))
        near = points[:TRACED_POINTS][norm(points[:TRACED_POINTS] - corner) < STUB_REACH[1] * radius]
        out = (norm(near[:, None] - self.path) / np.maximum(0.9 * self.radii, radius)).min(1)
        if np.count_nonzero(out > STUB_REACH[0]) < STUB_POINTS:
            return None
        tip = near[np.argsort(-out)[:STUB_POINTS]].mean(0)
        length = max(float(norm(tip - corner)) - 0.7 * radius, 0.6 * radius)
        steps = np.linspace(length, 0, max(round(length / (STEP * radius)), 4), endpoint=False)
        stub = corner + steps[:, None] * unit(tip - corner)
        return Tube(
            np.vstack([stub, self.path[1:]]), np.concatenate([np.full(len(stub), radius), self.radii[1:]])
        )

    def spine(self, points: Array, rings: int, spacing: float) -> Spine:
        """Evenly spaced rings that start just beyond the first end and run on straight past the other."""
        arc, outwards, onwards = arc_lengths(self.path), self.heading(), self.reversed().heading()
        start = (self.closure(points) or 0.4 * self.radii[0]) + LEAD_RINGS * spacing
        far = rings * spacing
        path = np.vstack([self.path[0] + start * outwards, self.path, self.path[-1] + far * onwards])
        known = np.concatenate([[0], start + arc, [start + arc[-1] + far]])
        centres = interpolate(np.arange(-rings, 2 * rings) * spacing, known, path)
        centres[:rings] += np.arange(rings, 0, -1)[:, None] * spacing * outwards
        centres = gaussian_filter1d(centres, 0.45 * np.median(self.radii) / spacing, axis=0)
        axes = np.gradient(centres, axis=0)[rings : 2 * rings]
        return Spine.along(centres[rings : 2 * rings], axes, perpendicular(axes[0]))


def find_tubes(points: Array, most: int = 3) -> list[Tube]:
    """The clearest tubes among points that are in random order."""
    points = points[:TRACED_POINTS]
    centres, axes, radii = _seeds(points)
    tubes: list[Tube] = []
    untried = np.ones(len(centres), bool)
    for _ in range(2 * most):
        if not untried.any() or len(tubes) == most:
            break
        seed = int(untried.argmax())
        untried &= norm(centres - centres[seed]) > 0.5 * radii[seed]
        tube = trace(points, centres[seed], axes[seed], radii[seed])
        if tube is None:
            continue
        untried &= ~tube.holds(centres, 1.1)
        if not any(other.holds(tube.path).mean() > 0.5 for other in tubes):
            tubes.append(tube)
    if all(len(tube.path) < STUBBY_STEPS for tube in tubes):
        # The normals of a tube that is no longer than it is wide don't show its axis, so try each main one.
        centre = points.mean(0)
        axes, radius = np.linalg.eigh(np.cov(points.T))[1].T, float(np.median(norm(points - centre)))
        tubes += filter(None, (trace(points, centre, axis, 0.9 * radius) for axis in axes))
    return tubes


def trace(points: Array, centre: Array, axis: Array, radius: float) -> Tube | None:
    """Follow a tube both ways from inside it. A second pass starts from the first one's middle."""
    for _ in range(2):
        first = _ring(points, centre, axis, radius)
        if first is None:
            return None
        centre, radius, _ = first
        rows = np.array(
            [
                *_follow(points, centre, -axis, radius)[::-1],
                [*centre, radius],
                *_follow(points, centre, axis, radius),
            ]
        )
        if len(rows) < 2:
            return None
        middle = len(rows) // 2
        centre, radius = rows[middle, :3], rows[middle, 3]
        axis = unit(rows[min(middle + 2, len(rows) - 1), :3] - rows[max(middle - 2, 0), :3])
    return Tube(rows[:, :3], rows[:, 3])


def _follow(points: Array, centre: Array, axis: Array, radius: float) -> list[list[float]]:
    """A march that, where it stops, looks to each side in case the tube only turned a sharp corner."""
    rows = _march(points, centre, axis, radius)
    if len(rows) < 3:
        return rows
    *last, radius = rows[-2]
    axis = unit(np.array(last) - rows[-3][:3])
    front = perpendicular(axis)
    sides = (front, -front, np.cross(axis, front), np.cross(front, axis))
    onward = max(
        (_march(points, np.array(last), unit(axis + CORNER * side), radius) for side in sides), key=len
    )
    return rows[:-1] + onward if len(onward) >= MIN_STEPS_PAST_CORNER else rows


def _march(points: Array, centre: Array, axis: Array, radius: float) -> list[list[float]]:
    rows: list[list[float]] = []
    first_radius = radius
    for _ in range(MAX_STEPS):
        step = STEP * radius
        ring = _ring(points, centre + step * axis, axis, radius)
        if ring is None or not 0.25 < ring[1] / first_radius < 3:
            break
        found, radius, seen = ring
        trust = seen**4  # a partial ring's centre wanders
        found = found + (1 - trust) * (centre + step * axis - found)
        axis = unit(axis + 0.6 * (found - centre) / step)
        centre = found
        rows.append([*centre, radius])
    return rows


def _ring(points: Array, centre: Array, axis: Array, radius: float) -> tuple[Array, float, float] | None:
    """The centre, the radius and the share seen of the wall around a point; None at either end of a tube."""
    front = perpendicular(axis)
    basis = np.stack([front, np.cross(axis, front), axis])
    height = points @ axis - centre @ axis
    x, y, z = basis @ (points[(height > -SLAB * radius) & (height < 0.55 * radius)] - centre).T
    distance = np.hypot(x, y)
    sector = ((np.arctan2(y, x) / (2 * np.pi) + 1) * SECTORS).astype(int) % SECTORS
    if np.count_nonzero(np.bincount(sector[distance < 0.55 * radius] // 2)) >= 6:
        return None  # closed just ahead
    wall = np.flatnonzero((z < SLAB * radius) & (distance < 1.9 * radius))
    innermost = np.full(SECTORS, np.inf)
    np.minimum.at(innermost, sector[wall], distance[wall])
    wall = wall[distance[wall] < innermost[sector[wall]] + 0.25 * radius]
    counts = np.bincount(sector[wall], minlength=SECTORS)
    if np.count_nonzero(counts) < MIN_SECTORS:
        return None
    x, y = (
        np.bincount(sector[wall], part[wall], SECTORS)[counts > 0] / counts[counts > 0] for part in (x, y)
    )
    terms, weight = np.column_stack([2 * x, 2 * y, np.ones(len(x))]), np.ones(len(x))
    for _ in range(3):  # a circle, refitted with less weight on what is far from it
        weighted = terms.T * weight
        a, b, _ = np.linalg.solve(weighted @ terms, weighted @ (x * x + y * y))
        reach = np.hypot(x - a, y - b)
        fitted = float(np.average(reach, weights=weight))
        weight = 1 / (1 + ((reach - fitted) / (0.22 * fitted)) ** 4)
    if np.hypot(a, b) > 0.8 * radius or fitted > 1.5 * radius:
        return None
    return centre + a * basis[0] + b * basis[1], fitted, len(x) / SECTORS


def _seeds(points: Array) -> tuple[Array, Array, Array]:
    """Centres, axes and radii of places inside tubes, the clearest first.

    Where the normals of two points meet, equally far from both, is inside a tube or between two.
    """
    probes = points[:1500]
    patches = points[cKDTree(points).query(probes, 16)[1]]
    patches = patches - patches.mean(1, keepdims=True)
    normals = np.linalg.eigh(patches.transpose(0, 2, 1) @ patches)[1][..., 0]
    chords = probes - probes[:160, None]
    lengths = norm(chords) + 1e-30
    here, there = dot(chords, normals[:160, None]) / lengths, dot(chords, normals) / lengths
    radii = lengths / np.maximum(np.abs(here) + np.abs(there), 1e-3)
    inwards = np.sign(here)[..., None] * normals[:160, None]
    miss = norm(radii[..., None] * (inwards + np.sign(there)[..., None] * normals) - chords) / radii
    meeting = (
        (np.minimum(np.abs(here), np.abs(there)) > 0.7) & (miss < 0.3) & (lengths > 0.03 * lengths.max())
    )
    start = np.flatnonzero(meeting.any(1))
    other = np.where(meeting, radii * (1 + miss), np.inf)[start].argmin(1)
    radii = radii[start, other]
    centres = probes[start] + radii[:, None] * inwards[start, other]

    offsets = probes - centres[:, None]
    near = norm(offsets) < 1.45 * radii[:, None]
    counts = np.maximum(near.sum(1), 1)
    spread = near @ (normals[:, :, None] * normals[:, None]).reshape(-1, 9) / counts[:, None]
    values, vectors = np.linalg.eigh(spread.reshape(-1, 3, 3))
    lopsided = norm((near[..., None] * unit(offsets)).sum(1)) / counts
    hollow = norm(offsets).min(1) / radii
    clarity = (
        (values[:, 1] - values[:, 0]) * (1 - lopsided) * np.minimum(hollow, 1) * np.minimum(counts / 60, 1)
    )
    best = np.argsort(-clarity)[: np.count_nonzero(clarity > 0.2 * clarity.max(initial=0))]
    return centres[best], vectors[best, :, 0], radii[best]
