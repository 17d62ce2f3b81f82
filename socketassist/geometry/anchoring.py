"""Resampling a chart onto a fixed grid, on which a node is the same place on every limb."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value, norm, wrap
from socketassist.geometry.sections import ring_at


@dataclass(frozen=True, eq=False)
class Anchoring(Value):
    """Where each node of the fixed grid lies on one chart, as fractional indices."""

    ring: Array  # (rings, spokes)
    spoke: Array  # (spokes,)

    def resample(self, field: Array) -> Array:
        """Any (chart rings, chart spokes, ...) field, on the fixed grid."""
        return grid.look_up(field, self.ring, self.spoke[None])


def anchor(
    points: Array,
    heights: Array,
    levels: Sequence[tuple[float, int]],
    spokes: int,
    turns: Sequence[tuple[float, float]] = (),
) -> Anchoring:
    """A grid that runs from the apex through each (height, rings up to it), evenly over the skin between.

    Each of `turns` is a (usual, actual) angle in radians: the grid's usual angle falls on that actual one.
    Heights must rise along every spoke. Inside a sharp bend z doesn't, and the spine's own heights do.
    """
    angle = grid.spoke_angles(spokes)
    if turns:
        usual, actual = np.array(turns).T
        angle = angle + np.interp(angle, usual, wrap(actual - usual), period=2 * np.pi)
    spoke, index = angle / (2 * np.pi) * points.shape[1], np.arange(len(points), dtype=float)
    lines, rises = (grid.look_up(field, index[:, None], spoke[None]) for field in (points, heights))
    arcs = np.vstack([np.zeros(spokes), np.cumsum(norm(np.diff(lines, axis=0)), axis=0)])
    ends = np.array([np.zeros(spokes), *(ring_at(rises, height) for height, _ in levels)])
    # The first ring stands half a step from the apex, so that its nodes don't coincide.
    knots = np.append(-0.5, np.cumsum([rings for _, rings in levels]) - 1)
    wanted = np.arange(knots[-1] + 1)
    columns = [
        np.interp(np.interp(wanted, knots, np.interp(end, index, arc)), arc, index)
        for arc, end in zip(arcs.T, ends.T, strict=True)
    ]
    return Anchoring(np.stack(columns, axis=1), spoke)
