"""The shell's wall: an inner and an outer sheet on one grid, which meet in a rounded brim.

Both sheets lie along one field of directions out of the socket. The field is smoothed until its lines stay
apart through the whole wall, so neither sheet can fold or cross the other.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from socketassist.errors import OutputError
from socketassist.evidence import Figure
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value, dot, norm, smoothstep, unit
from socketassist.geometry.chart import Chart
from socketassist.geometry.frames import Frame
from socketassist.geometry.mesh import Mesh
from socketassist.geometry.sections import curve_at, ring_at
from socketassist.geometry.spine import interpolate

BRIM_GAIN = Figure(7 / 6, "assumed", "a printed wall of 6 mm is made about 7 mm thick at the brim")
FLARE_LENGTH = Figure(10 / 3, "assumed", "a flare runs down the wall this many times as far as it turns out")
LEAST_FLARE_LENGTH_MM = 5.0
FLARE_ROOM = 0.4  # the most that the flare takes of the way from the trimline to the end
ROUND_ROWS, FLARE_ROWS = 5, 4  # a quarter circle of the brim, and the flare below it
ROW_SHARE = 0.08  # of the radius: the furthest that rows are apart
SAG_MM = 0.04  # they are closer where a straight edge would cut more than this off a curve
LEAST_ROWS, MOST_ROWS = 40, 160
STEEPEST_STEP = 2.0  # where the trimline climbs more than this many spoke gaps in one, columns are added
MOST_SPLITS = 8
SMOOTHINGS_MM = (4.0, 8.0, 16.0, 32.0)
LEAST_SPREAD = 0.2  # the share of its area that a face must keep on its way out through the wall
LEAST_COSINE = 0.3
SPARE_MM = 0.1  # for flat faces cutting the corners of a curved wall
CLOSE_ENOUGH_MM, MOST_PASSES = 0.03, 8


@dataclass(frozen=True, eq=False)
class Wall(Value):
    """Rows run up from the socket's end. The last is the top of the brim, where the sheets meet."""

    inner: Array  # (rows, columns, 3)
    outer: Array
    rings: Array  # (rows, columns): where each node lies on the socket's chart
    spokes: Array  # (columns,)
    faces: Array  # of one sheet, facing out of the socket; the node after the last closes its end
    least_mm: float  # below the rounded edge
    flare_length_mm: float

    @property
    def below_flare(self) -> int:
        """The last row that follows the design."""
        return self.below_edge - FLARE_ROWS

    @property
    def below_edge(self) -> int:
        """The last row that has the wall's whole thickness."""
        return len(self.rings) - 1 - ROUND_ROWS

    def first_hidden_ring(self, eye: Array) -> float:
        """The lowest ring below the flare at which the outer sheet turns its back on a point inside."""
        sheet = Mesh(_closed(self.outer) - eye, self.faces)
        hidden = self.faces[dot(sheet.area_vectors, sheet.vertices[self.faces[:, 0]]) <= 0]
        hidden = hidden[hidden.max(1) // len(self.spokes) <= self.below_flare]
        return float(self.rings.ravel()[hidden].min(initial=np.inf))

    def seen_from(self, frame: Frame) -> "Wall":
        faces = self.faces[:, ::-1] if np.linalg.det(frame.axes) < 0 else self.faces
        return replace(self, inner=frame.to_local(self.inner), outer=frame.to_local(self.outer), faces=faces)

    def mesh(self) -> Mesh:
        inner, outer = _closed(self.inner), _closed(self.outer)
        index = np.arange(len(inner)) + len(outer)
        seam = slice(-1 - len(self.spokes), -1)
        index[seam] -= len(outer)
        faces = np.vstack([self.faces, index[self.faces[:, ::-1]]])
        return Mesh(np.vstack([outer, inner]), faces).keep(slice(None))


def build_wall(socket: Chart, trim: Array, wall_mm: float, flare_mm: float) -> Wall:
    spokes = _columns(socket, trim)
    rings, drop, flare_length, round_mm = _rows(socket, trim, spokes, wall_mm, flare_mm)
    surface = grid.look_up(socket.points, rings, spokes[None])
    faces = _faces(surface)
    flare = min(flare_mm, flare_length / FLARE_LENGTH.value) * (1 - drop / flare_length) ** 2
    wanted = wall_mm * (1 + (BRIM_GAIN.value - 1) * (1 - smoothstep(drop, round_mm, flare_length))) + SPARE_MM
    for smoothing in SMOOTHINGS_MM:
        outwards = unit(grid.look_up(_directions(socket, trim, smoothing), rings, spokes[None]))
        inner = surface + flare[..., None] * outwards
        if not _stays_apart(surface, outwards, flare + wanted, faces):
            continue
        thickness, gaps = _thickness(inner, outwards, wanted, faces)
        if _stays_apart(surface, outwards, flare + thickness, faces):
            break
    else:
        raise OutputError(
            f"the socket has a hollow too sharp for a wall of {wall_mm:g} mm. Smooth it, lower the trimline "
            "there or choose a thinner wall."
        )
    # Round the edge, the outside stops following the flare, which would leave it a thin lip.
    thickness[-ROUND_ROWS:] = (flare + thickness)[-ROUND_ROWS - 1] - flare[-ROUND_ROWS:]
    rounded = thickness * (1 - np.sqrt(1 - (1 - np.minimum(drop / round_mm, 1)) ** 2)) / 2
    return Wall(
        inner + rounded[..., None] * outwards,
        inner + (thickness - rounded)[..., None] * outwards,
        rings,
        spokes,
        faces,
        float(gaps[:-ROUND_ROWS].min() - SPARE_MM),
        float(flare_length),
    )


def _closed(sheet: Array) -> Array:
    return np.vstack([sheet.reshape(-1, 3), sheet[0].mean(0)])


def _columns(socket: Chart, trim: Array) -> Array:
    """The chart's spokes, and fractional ones between them where the trimline is steep."""
    brim = curve_at(socket.points, trim)
    gap = 2 * np.pi * curve_at(socket.radii, trim).mean() / len(trim)
    steps = ndimage.maximum_filter1d(norm(np.roll(brim, -1, axis=0) - brim), 3, mode="wrap")
    splits = np.clip(np.ceil(steps / (STEEPEST_STEP * gap)), 1, MOST_SPLITS).astype(int)
    return np.concatenate([spoke + np.arange(count) / count for spoke, count in enumerate(splits)])


def _rows(
    socket: Chart, trim: Array, spokes: Array, wall_mm: float, flare_mm: float
) -> tuple[Array, Array, float, float]:
    """Each node's ring, each row's distance from the trimline, and the lengths of the flare and the edge."""
    top = np.interp(spokes, np.arange(len(trim)), trim, period=len(trim))
    brim = grid.look_up(socket.points, top, spokes)
    fine = np.linspace(0, len(brim), 24 * len(brim), endpoint=False)
    tree = cKDTree(interpolate(fine, np.arange(len(brim) + 1), np.vstack([brim, brim[:1]])))
    flare_length = min(
        max(FLARE_LENGTH.value * flare_mm, LEAST_FLARE_LENGTH_MM),
        FLARE_ROOM * tree.query(socket.points[0].mean(0))[0],
    )
    round_mm = min(BRIM_GAIN.value * wall_mm, flare_length) / 2
    edge = round_mm * (1 - np.cos(np.linspace(0, np.pi / 2, ROUND_ROWS + 1)))
    drops = np.append(edge, np.linspace(round_mm, flare_length, FLARE_ROWS + 1)[1:])

    probes = top * (1 - np.linspace(0, 1, 32)[:, None] ** 3)
    away = tree.query(
        grid.look_up(socket.points, probes, spokes[None]), distance_upper_bound=3 * flare_length
    )
    distance = np.minimum(away[0], 3 * flare_length)
    near_brim = np.array([curve_at(probes, ring_at(distance, drop)) for drop in drops[::-1]])

    along = np.append(0, np.cumsum(_rows_per_ring(socket, trim)))
    lengths = np.interp(near_brim[0], np.arange(len(along)), along)
    count = min(max(int(lengths.max()) + 1, LEAST_ROWS), MOST_ROWS)
    body = np.interp(
        (np.arange(count)[:, None] + 0.5) / (count + 0.5) * lengths, along, np.arange(len(along))
    )
    drop = np.append(np.full(count, flare_length), drops[::-1])[:, None]
    return np.vstack([body, near_brim]), drop, flare_length, round_mm


def _rows_per_ring(socket: Chart, trim: Array) -> Array:
    """(rings - 1,): more where the socket curves tightly from one ring to the next."""
    steps = np.diff(socket.points, axis=0)
    bends = np.abs(dot(np.diff(steps, axis=0, append=steps[-1:]), grid.normals(socket.points)[1:]))
    bends = (bends * (np.arange(len(bends))[:, None] < trim)).max(1)
    even = norm(steps).mean(1) / (ROW_SHARE * np.median(socket.radii[: int(trim.min()) + 1]))
    return ndimage.gaussian_filter1d(np.maximum(even, np.sqrt(bends / (8 * SAG_MM))), 2, mode="nearest")


def _faces(surface: Array) -> Array:
    """Each cell split along its shorter diagonal, since rows slant under a steep trimline."""
    rows, columns = surface.shape[:2]
    node = np.arange(rows * columns).reshape(rows, columns)
    beside, points = np.roll(node, -1, axis=1), surface.reshape(-1, 3)
    a, b, c, d = node[:-1], node[1:], beside[1:], beside[:-1]
    rising = (norm(points[a] - points[c]) < norm(points[b] - points[d]))[..., None]
    cells = np.where(rising, np.stack([a, b, c, a, c, d], -1), np.stack([a, b, d, b, c, d], -1))
    return np.vstack([cells.reshape(-1, 3), np.stack([np.full(columns, node.size), node[0], beside[0]], 1)])


def _directions(socket: Chart, trim: Array, smoothing_mm: float) -> Array:
    """The socket's normals, smoothed without regard to what lies above the trimline."""
    rows = min(int(trim.max()) + 2, len(socket.radii))
    rays = socket.spine.rays(len(trim))[1][:rows]
    kept = (np.arange(rows)[:, None] < trim + 2)[..., None] + 1e-6
    lean = socket.blur(kept * (grid.normals(socket.points[:rows]) - rays), smoothing_mm)
    lean /= socket.blur(kept, smoothing_mm)
    # All the spokes meet at the end, so there they must lean as one.
    near_end = 1 - smoothstep(np.arange(rows), 0, socket.spine.cap / 2)[:, None, None]
    return rays + lean + near_end * (lean.mean(1, keepdims=True) - lean)


def _stays_apart(surface: Array, outwards: Array, reach: Array, faces: Array) -> bool:
    """Whether each face, seen along its direction, keeps its side and enough of its area out to `reach`."""
    along = _closed(outwards)[faces[:, 0]]
    before = dot(Mesh(_closed(surface), faces).area_vectors, along)
    after = dot(Mesh(_closed(surface + reach[..., None] * outwards), faces).area_vectors, along)
    return bool((before > 0).all() and (after > LEAST_SPREAD * before).all())


def _thickness(inner: Array, outwards: Array, wanted: Array, faces: Array) -> tuple[Array, Array]:
    """How far out each node must go to be `wanted` from the whole inner sheet, and the gap that it gets."""
    points, directions = inner.reshape(-1, 3), outwards.reshape(-1, 3)
    normals = Mesh(_closed(inner), faces).vertex_normals[:-1]
    wanted = np.broadcast_to(wanted, inner.shape[:2]).ravel()
    thickness = wanted / np.maximum(dot(normals, directions), LEAST_COSINE)
    tree, gaps, thin = (
        cKDTree(points, 32, False, balanced_tree=False),
        np.zeros(len(points)),
        np.arange(len(points)),
    )
    for _ in range(MOST_PASSES):
        outer = points[thin] + thickness[thin, None] * directions[thin]
        nearest = tree.query(outer)[1]
        gaps[thin] = dot(outer - points[nearest], normals[nearest])
        short = wanted[thin] - gaps[thin]
        push = short / np.maximum(dot(normals[nearest], directions[thin]), LEAST_COSINE)
        thickness[thin] += np.maximum(push, 0)
        if not len(thin := thin[short > CLOSE_ENOUGH_MM]):
            break
    return thickness.reshape(inner.shape[:2]), gaps.reshape(inner.shape[:2])
