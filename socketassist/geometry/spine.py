"""A centreline that may bend, and the rings and spokes of rays that it casts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from socketassist.geometry.arrays import Array, Value, cells_in_boxes, dot, norm, read_only, unit, wrap
from socketassist.geometry.grid import spoke_angles
from socketassist.geometry.mesh import Mesh, ray_triangle

# A straight edge curves in (ring, spoke) coordinates, so each triangle's box is grown by this share.
BOX_MARGIN = 0.2
AT_ONCE = 4096  # points or rays: few enough that their arrays stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Spine(Value):
    """Plane rings around `centres`, below which `cap` more rings fan out from the first centre.

    Ring indices count the cap's rings first.
    """

    centres: Array  # (n, 3)
    axes: Array  # (n, 3): each ring plane's normal
    fronts: Array  # (n, 3): each ring's first spoke
    cap: int = 0

    @classmethod
    def along(cls, centres: Array, axes: Array, front: Array, cap: int = 0) -> "Spine":
        """A spine whose first spoke starts at `front` and doesn't twist."""
        axes = unit(axes)
        fronts = np.empty_like(axes)
        for index, axis in enumerate(axes):
            front = front - (front @ axis) * axis
            front = fronts[index] = front / np.sqrt(front @ front)
        return cls(centres, axes, fronts, cap)

    @property
    def rings(self) -> int:
        return self.cap + len(self.centres)

    @cached_property
    def sides(self) -> Array:
        """(n, 3): each ring's spoke at a quarter turn."""
        return read_only(np.cross(self.fronts, self.axes))

    def first(self, rings: int) -> "Spine":
        wall = slice(rings - self.cap)
        return Spine(self.centres[wall], self.axes[wall], self.fronts[wall], self.cap)

    def heights(self) -> Array:
        """(rings,): the distance along the ring planes' normals, starting from the first centre's z."""
        steps = dot(np.diff(self.centres, axis=0), self.axes[1:])
        return self.centres[0, 2] + np.concatenate([np.zeros(self.cap + 1), np.cumsum(steps)])

    def fold_limits(self, spokes: int) -> Array:
        """(rings, spokes): how long each ray can be before it meets its neighbours inside a bend."""
        if spokes not in self._fold_limits:
            self._fold_limits[spokes] = read_only(self._meeting(spokes))
        return self._fold_limits[spokes]

    @cached_property
    def _fold_limits(self) -> dict[int, Array]:
        return {}

    def _meeting(self, spokes: int) -> Array:
        advance = dot(np.gradient(self.centres, axis=0), self.axes)
        closing = dot(self.rays(spokes)[1][self.cap :], np.gradient(self.axes, axis=0)[:, None])
        return np.vstack([np.full((self.cap, spokes), np.inf), advance[:, None] / np.maximum(closing, 1e-6)])

    @cached_property
    def _rays(self) -> dict[int, tuple[Array, Array]]:
        return {}

    def rays(self, spokes: int) -> tuple[Array, Array]:
        """Origins (rings, 1, 3) and unit directions (rings, spokes, 3)."""
        if spokes not in self._rays:
            self._rays[spokes] = self._cast(spokes)
        return self._rays[spokes]

    def _cast(self, spokes: int) -> tuple[Array, Array]:
        angle = spoke_angles(spokes)[:, None]
        wall = np.cos(angle) * self.fronts[:, None] + np.sin(angle) * self.sides[:, None]
        polar = ((np.arange(self.cap) + 0.5) / (self.cap + 0.5) * np.pi / 2)[:, None, None]
        cap = np.sin(polar) * wall[0] - np.cos(polar) * self.axes[0]
        origins = np.concatenate([np.repeat(self.centres[:1], self.cap, axis=0), self.centres])
        return read_only(origins[:, None]), read_only(np.concatenate([cap, wall]))

    def surface(self, radii: Array) -> Array:
        """(rings, spokes, 3): the points at these radii on the rays."""
        origins, directions = self.rays(radii.shape[1])
        return origins + radii[..., None] * directions

    def coordinates(self, points: Array) -> tuple[Array, Array, Array]:
        """The fractional ring, the angle and the radius of (n, 3) points."""
        found = np.empty((3, len(points)))
        for first in range(0, len(points), AT_ONCE):
            found[:, first : first + AT_ONCE] = self._coordinates(
                np.ascontiguousarray(points[first : first + AT_ONCE].T)
            )
        return found[0], found[1], found[2]

    @cached_property
    def _tables(self) -> tuple[Array, Array]:
        """A column for each ring: its plane and its frame, each with its change up to the next ring."""
        planes = np.vstack([self.axes.T, -dot(self.centres, self.axes)])
        least_gap = 0.15 * norm(np.diff(self.centres, axis=0))  # planes converge inside a bend
        frames = np.vstack([self.centres.T, self.fronts.T, self.sides.T])
        return np.vstack([planes[:, :-1], np.diff(planes), least_gap]), np.vstack(
            [frames[:, :-1], np.diff(frames)]
        )

    def _coordinates(self, points: Array) -> tuple[Array, Array, Array]:
        """Of (3, n) points: from a nearby centre, the secant method finds the plane through each."""
        stride, last, (planes, frames) = max(1, len(self.centres) // 24), len(self.centres) - 2, self._tables
        some = self.centres[::stride]
        ring = (points.T @ (-2 * some.T) + dot(some, some)).argmin(1) * float(stride)
        for _ in range(3):
            below = ring.clip(0, last).astype(int)
            plane = planes.take(below, axis=1)
            height, fall = (plane[:3] * points).sum(0) + plane[3], (plane[4:7] * points).sum(0) + plane[7]
            ring = below + height / np.maximum(-fall, plane[8])
        below = ring.clip(0, last).astype(int)
        frame = frames.take(below, axis=1)
        frame = frame[:9] + (ring - below).clip(0, 1) * frame[9:]
        offset = points - frame[:3]
        front, side = (offset * frame[3:6]).sum(0), (offset * frame[6:]).sum(0)
        radius = np.sqrt(front * front + side * side)
        if self.cap:
            low = np.flatnonzero(ring < 0)
            polar = np.arctan2(radius[low], -self.axes[0] @ offset[:, low])
            ring += self.cap
            ring[low] = polar / (np.pi / 2) * (self.cap + 0.5) - 0.5
            radius[low] = norm(offset[:, low].T)
        return ring, np.arctan2(side, front), radius

    def hits(self, mesh: Mesh, spokes: int, reach: float = np.inf) -> tuple[Array, Array, Array]:
        """Each crossing of a ray with the mesh, as (flat node index, distance, face)."""
        ring, angle, radius = (values.take(mesh.faces.T) for values in self.coordinates(mesh.vertices))
        spoke = (angle[0] + wrap(angle - angle[0])) * spokes / (2 * np.pi)
        low, high = np.stack([ring.min(0), spoke.min(0)], 1), np.stack([ring.max(0), spoke.max(0)], 1)
        span = high - low
        low, high = low - BOX_MARGIN * span - 0.1, high + BOX_MARGIN * span + 0.1
        wide = span[:, 1] > spokes / 12  # close to the axis: may cover the pole, or dip towards it
        low[wide & (low[:, 0] < self.cap), 0] = 0
        around = span[:, 1] > spokes / 3
        low[around, 1], high[around, 1] = 0, spokes - 1
        low[:, 0], high[:, 0] = np.maximum(low[:, 0], 0), np.minimum(high[:, 0], self.rings - 1)
        high[radius.min(0) > reach, 0] = -1
        face, row, column = cells_in_boxes(low, high)
        node = row * spokes + column % spokes
        origins, directions = self.rays(spokes)
        starts, rays, vertices, faces = (
            np.ascontiguousarray(rows.T)
            for rows in (origins[:, 0], directions.reshape(-1, 3), mesh.vertices, mesh.faces)
        )
        distance = np.empty(len(node))
        for first in range(0, len(node), AT_ONCE):
            some = slice(first, first + AT_ONCE)
            corners = vertices.take(faces.take(face[some], axis=1), axis=1)
            distance[some] = ray_triangle(
                starts.take(row[some], axis=1), rays.take(node[some], axis=1), corners
            )
        ahead = distance > 0
        return node[ahead], distance[ahead], face[ahead]

    def radii(self, mesh: Mesh, spokes: int) -> tuple[Array, Array]:
        """(rings, spokes) twice: how far each ray goes to its first and to its last crossing, or NaN."""
        node, distance, _ = self.hits(mesh, spokes)
        first, last = np.full((2, self.rings * spokes), np.nan)
        np.fmin.at(first, node, distance)
        np.fmax.at(last, node, distance)
        return first.reshape(-1, spokes), last.reshape(-1, spokes)


def arc_lengths(path: Array) -> Array:
    """(n,): the distance of each point along a path, from the first."""
    return np.concatenate([[0.0], np.cumsum(norm(np.diff(path, axis=0)))])


def interpolate(at: Array, known: Array, rows: Array) -> Array:
    """`np.interp` for each column of `rows`."""
    return np.stack([np.interp(at, known, column) for column in rows.T], axis=-1)
