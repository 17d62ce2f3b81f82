"""A surface resampled onto rings and spokes, on which every field about it is an array."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value, dot, norm, read_only, smoothstep, wrap
from socketassist.geometry.sections import ring_at
from socketassist.geometry.spine import Spine

# Over this height above the origin, heights change from plain z to following the bend.
BEND_MM = 60.0


@dataclass(frozen=True, eq=False)
class Chart(Value):
    spine: Spine
    radii: Array  # (rings, spokes)
    edge: Array  # (spokes,): the highest ring that was scanned

    @cached_property
    def points(self) -> Array:
        return read_only(self.spine.surface(self.radii))

    @cached_property
    def heights(self) -> Array:
        """(rings, spokes): z up to the origin, and the distance along the spine further up."""
        along = self.spine.heights()[:, None]
        return read_only(self.points[..., 2] + smoothstep(along, 0, BEND_MM) * (along - self.points[..., 2]))

    @cached_property
    def spacing(self) -> tuple[float, float]:
        """The usual distance between rings, and between spokes."""
        steps = np.diff(self.spine.centres, axis=0)
        around = 2 * np.pi * np.median(self.radii) / self.radii.shape[1]
        return float(dot(steps, self.spine.axes[1:]).mean()), float(around)

    def blur(self, field: Array, mm: float) -> Array:
        return grid.blur(field, mm / self.spacing[0], mm / self.spacing[1])

    def smoothed(self, mm: float) -> "Chart":
        """Without the detail below this size. What one blur takes off the larger shapes, a second puts back."""
        once = self.blur(self.radii, mm)
        radii = once + self.blur(self.radii - once, mm)
        return Chart(self.spine, grid.close_pole(radii, self.spine.cap * 0.1), self.edge)

    def place_of(self, point: Array) -> tuple[float, float]:
        """The angle in radians and the height of a point on the surface."""
        ring, angle, _ = self.spine.coordinates(point[None])
        return float(wrap(angle[0])), float(grid.look_up(self.heights, ring, self.spoke_of(angle))[0])

    def spoke_of(self, angle: Array) -> Array:
        return angle / (2 * np.pi) * self.radii.shape[1]

    def point_at(self, angle: Array, height: Array) -> Array:
        """(n, 3): the surface at these angles and heights."""
        spoke = self.spoke_of(angle)
        columns = grid.look_up(self.heights, np.arange(len(self.radii), dtype=float)[:, None], spoke[None])
        return grid.look_up(self.points, ring_at(columns, height), spoke)

    def depth_of(self, points: Array) -> Array:
        """How far each point lies inside the surface, along its ray."""
        ring, angle, radius = self.spine.coordinates(points)
        return grid.look_up(self.radii, ring, self.spoke_of(angle)) - radius

    def moved_inside(self, points: Array, margin: float) -> Array:
        """The points, with those that are outside or too close drawn in along their rays."""
        ring, angle, radius = self.spine.coordinates(points)
        spoke = self.spoke_of(angle)
        excess = np.maximum(radius + margin - grid.look_up(self.radii, ring, spoke), 0)
        rays = grid.look_up(self.spine.rays(self.radii.shape[1])[1], ring, spoke)
        return points - (excess / norm(rays))[:, None] * rays
