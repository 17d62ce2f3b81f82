"""Where a shell's wall has its nodes: columns along the chart's spokes, and rows that follow the trimline."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value, dot, norm
from socketassist.geometry.chart import Chart
from socketassist.geometry.sections import curve_at, ring_at

FLARE_ROOM = 0.4  # the most that the flare takes of the way from the trimline to the end
ROUND_ROWS, FLARE_ROWS = 5, 4  # a quarter circle of the brim's edge, and the flare below it
COLUMN_MM, MIN_COLUMNS = 3.6, 72  # a chord this long lies 0.03 mm inside an adult's socket
ROW_SHARE = 0.08  # of the radius: the furthest that rows are apart
SAG_MM = 0.06  # they are closer where a straight edge would cut more than this off a curve
NEIGHBOUR_SHARE = 0.04  # of the way round
MIN_ROWS, MAX_ROWS = 40, 160
STEEPEST_STEP = 1.7  # where the brim climbs more than this many spoke gaps in one, columns are added
PROBES = 32  # down each column, closest at the top, to find its distances from the trimline


@dataclass(frozen=True, eq=False)
class Lattice(Value):
    rings: Array  # (rows, columns): where each node lies on the chart
    spokes: Array  # (columns,)
    drops: Array  # (rows, 1): each row's distance from the trimline, up to the flare's length
    surface: Array  # (rows, columns, 3)

    @property
    def flare_length_mm(self) -> float:
        return float(self.drops[0, 0])

    @property
    def edge_mm(self) -> float:
        return float(self.drops[-1 - ROUND_ROWS, 0])

    def cut_back(self, field: Array) -> Array:
        """A (rows, columns, ...) field on the rows of a lower brim, whose edge starts where the flare did."""
        drops, start = self.drops[:, 0], len(self.drops) - 1 - ROUND_ROWS - FLARE_ROWS
        wanted = drops[start] - self.edge_mm + drops[-ROUND_ROWS:]
        rows = np.interp(-wanted, -drops[start:], np.arange(start, len(drops)))
        edge = grid.look_up(field, rows[:, None], np.arange(field.shape[1], dtype=float)[None])
        return np.concatenate([field[: start + 1], edge])


def lay_lattice(
    socket: Chart, trim: Array, flare_length_mm: float, edge_mm: float, most_splits: int
) -> Lattice:
    """Rows fill the flare and the rounded edge, which are shortened where the socket has no room for them."""
    whole = np.arange(len(trim), dtype=float)
    fine = np.linspace(0, len(trim), 32 * len(trim), endpoint=False)
    brim = cKDTree(grid.look_up(socket.points, np.interp(fine, whole, trim, period=len(trim)), fine))
    flare = min(flare_length_mm, FLARE_ROOM * brim.query(socket.points[0].mean(0))[0])
    edge = min(edge_mm, flare / 2)
    drops = np.append(
        np.linspace(flare, edge, FLARE_ROWS, endpoint=False),
        edge * (1 - np.cos(np.linspace(np.pi / 2, 0, ROUND_ROWS + 1))),
    )

    def near_brim(spokes: Array) -> Array:
        probes = np.interp(spokes, whole, trim, period=len(trim)) * (
            1 - np.linspace(0, 1, PROBES)[:, None] ** 3
        )
        away = brim.query(grid.look_up(socket.points, probes, spokes[None]), distance_upper_bound=3 * flare)[
            0
        ]
        return np.array(
            [curve_at(probes, ring_at(np.minimum(away, 3 * flare), drop)) for drop in drops[:-1]]
            + [probes[0]]
        )

    girth = 2 * np.pi * socket.radii[: int(trim.min()) + 1].mean(1).max()
    even = np.linspace(0, len(trim), min(max(int(girth / COLUMN_MM), MIN_COLUMNS), len(trim)), endpoint=False)
    spokes = _columns(socket, even, near_brim(even), most_splits)
    top = near_brim(spokes)
    per_ring = grid.look_up(
        _rows_per_ring(socket, trim), np.arange(len(socket.radii) - 1.0)[:, None], spokes[None]
    )
    along = np.vstack([0 * spokes, np.cumsum(per_ring, axis=0)])
    lengths = curve_at(along, top[0])
    count = min(max(int(lengths.max()) + 1, MIN_ROWS), MAX_ROWS)
    shares, whole_rings = (np.arange(count) + 0.5) / (count + 0.5), np.arange(len(along))
    body = np.column_stack(
        [np.interp(shares * end, column, whole_rings) for end, column in zip(lengths, along.T, strict=True)]
    )
    rings = np.vstack([body, top])
    surface = grid.look_up(socket.points, rings, spokes[None])
    return Lattice(rings, spokes, np.append(np.full(count, flare), drops)[:, None], surface)


def _columns(socket: Chart, even: Array, rings: Array, most_splits: int) -> Array:
    """The evenly spaced spokes, and more between them where any of these rows is steep."""
    rows = grid.look_up(socket.points, rings, even[None])
    gap = 2 * np.pi * grid.look_up(socket.radii, rings[-1], even).mean() / len(even)
    steps = norm(np.roll(rows, -1, axis=1) - rows).max(0)
    splits = np.clip(np.ceil(steps / (STEEPEST_STEP * gap)), 1, most_splits).astype(int)
    return np.concatenate([at + even[1] * np.arange(n) / n for at, n in zip(even, splits, strict=True)])


def _rows_per_ring(socket: Chart, trim: Array) -> Array:
    """(rings - 1, spokes): more where the socket curves tightly from one ring to the next."""
    steps = np.diff(socket.points, axis=0)
    bends = np.abs(dot(np.diff(steps, axis=0, append=steps[-1:]), grid.normals(socket.points)[1:]))
    bends *= np.arange(len(bends))[:, None] < trim
    # Neighbouring columns have much the same rows, or the faces between them would be thin.
    width = NEIGHBOUR_SHARE * len(trim)
    bends = ndimage.maximum_filter1d(bends, 2 * int(width) + 1, axis=1, mode="wrap")
    even = norm(steps).mean(1, keepdims=True) / (ROW_SHARE * np.median(socket.radii[: int(trim.min()) + 1]))
    return grid.blur(np.maximum(even, np.sqrt(bends / (8 * SAG_MM))), 2, width)


def faces_below_edge(lattice: Lattice) -> Array:
    """Outward faces for all the rows but the edge's. One more node closes the end."""
    rows, columns = lattice.rings[:-ROUND_ROWS].shape
    here = np.arange(columns)
    end = np.stack([np.full(columns, rows * columns), here, np.roll(here, -1)], axis=1)
    flare = rows - 1 - FLARE_ROWS
    return np.vstack([_zipped(lattice.rings[: flare + 1]), _cells(lattice.surface[:rows], flare), end])


def with_edge(surface: Array, faces: Array) -> Array:
    """The faces below a (rows, columns, 3) surface's edge, of all in `faces`, and those of its edge."""
    rows, columns = surface.shape[:2]
    closing = faces == faces.max()
    below = (closing | (faces < (rows - ROUND_ROWS) * columns)).all(1)
    return np.vstack(
        [np.where(closing, rows * columns, faces)[below], _cells(surface, rows - 1 - ROUND_ROWS)]
    )


def _zipped(rings: Array) -> Array:
    """Faces that join each column to the next at like rings.

    Rows slant under a steep trimline, and faces that followed them would be thin enough to turn over.
    """
    rows, columns = rings.shape
    middles = (rings[1:] + rings[:-1]) / 2
    # Each face takes one step up its left or its right column, whichever step is lower.
    left = np.argsort(np.vstack([middles, np.roll(middles, -1, axis=1)]), axis=0, kind="stable") < rows - 1
    here, beside = np.arange(columns), np.roll(np.arange(columns), -1)
    a, b = (np.cumsum(left, 0) - left) * columns + here, (np.cumsum(~left, 0) - ~left) * columns + beside
    return np.stack([a, np.where(left, a, b) + columns, b], axis=-1).reshape(-1, 3)


def _cells(surface: Array, first_row: int) -> Array:
    """Faces that do follow the rows, which keeps the brim smooth: each cell's shorter diagonal splits it."""
    points = surface.reshape(-1, 3)
    node = np.arange(len(points)).reshape(surface.shape[:2])[first_row:]
    beside = np.roll(node, -1, axis=1)
    a, b, c, d = node[:-1], node[1:], beside[1:], beside[:-1]
    rising = (norm(points[a] - points[c]) < norm(points[b] - points[d]))[..., None]
    return np.where(rising, np.stack([a, b, c, a, c, d], -1), np.stack([a, b, d, b, c, d], -1)).reshape(-1, 3)
