"""Surfaces stored as (rings, spokes, 3) points.

Rings run upwards. Spokes start at -y and turn towards -x, which is clockwise seen from above.
"""

from functools import lru_cache

import numpy as np
from scipy import ndimage
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import spsolve

from socketassist.geometry.arrays import Array, dot, norm, read_only, smoothstep, unit
from socketassist.geometry.mesh import Mesh


def spoke_angles(spokes: int) -> Array:
    """(spokes,): each one's angle from the front, in radians."""
    return np.arange(spokes) * 2 * np.pi / spokes


@lru_cache(maxsize=8)  # each takes up to 1.5 MB
def wall_faces(rings: int, spokes: int) -> Array:
    """The triangles between a grid's rings, facing outwards."""
    node = np.arange(rings * spokes).reshape(rings, spokes)
    beside = np.roll(node, -1, axis=1)
    a, b, c, d = node[:-1], node[1:], beside[1:], beside[:-1]
    return read_only(np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3))


def _closed(points: Array, open_top: bool) -> tuple[Array, Array]:
    rings, spokes = points.shape[:2]
    count, here = rings * spokes, np.arange(spokes)
    beside = np.roll(here, -1)
    vertices = [points.reshape(-1, 3), points[0].mean(0, keepdims=True)]
    faces = [wall_faces(rings, spokes), np.stack([np.full(spokes, count), here, beside], axis=1)]
    if not open_top:
        last = count - spokes
        vertices.append(points[-1].mean(0, keepdims=True))
        faces.append(np.stack([np.full(spokes, count + 1), last + beside, last + here], axis=1))
    return np.concatenate(vertices), np.concatenate(faces)


def grid_mesh(points: Array, *, open_top: bool = False) -> Mesh:
    """The grid as a mesh with outward faces, watertight unless its top is left open."""
    return Mesh(*_closed(points, open_top))


def fair_mesh(points: Array) -> Mesh:
    """`grid_mesh` with each cell split along its straighter diagonal, so that no slanted edge is jagged."""
    (vertices, faces), facing = _closed(points, open_top=False), normals(points)
    points_beside, facing_beside = np.roll(points, -1, axis=1), np.roll(facing, -1, axis=1)
    usual = np.abs(dot(facing[:-1] - facing_beside[1:], points[:-1] - points_beside[1:]))
    other = np.abs(dot(facing[1:] - facing_beside[:-1], points[1:] - points_beside[:-1]))
    cells, turned = faces[: 2 * usual.size].reshape(-1, 6), (other < usual).ravel()
    np.copyto(cells[:, 2], cells[:, 5], where=turned)  # abc acd to abd bcd
    np.copyto(cells[:, 3], cells[:, 1], where=turned)
    return Mesh(vertices, faces)


def area_vectors(points: Array) -> Array:
    """The outward normal at each node, times the area that the node stands for."""
    return np.cross(np.gradient(points, axis=0), (np.roll(points, -1, 1) - np.roll(points, 1, 1)) / 2)


def normals(points: Array) -> Array:
    """(rings, spokes, 3): outwards, at length 1."""
    return unit(area_vectors(points))


def node_areas(points: Array) -> Array:
    """(rings, spokes): the area that each node stands for."""
    return norm(area_vectors(points))


def blur(field: Array, rings: float, spokes: float) -> Array:
    """A Gaussian blur, with its widths counted in nodes."""
    return ndimage.gaussian_filter(field, (rings, spokes), mode=("nearest", "wrap"), axes=(0, 1))


def close_pole(field: Array, rings: float) -> Array:
    """The field, drawn over its first rings to a single value at the apex, where all spokes meet."""
    near = 1 - smoothstep(np.arange(len(field)), 0, rings)[:, None]
    return field + near * (field.mean(1, keepdims=True) - field)


def look_up(field: Array, ring: Array, spoke: Array) -> Array:
    """A (rings, spokes, ...) field, interpolated at fractional indices."""
    rings, spokes = field.shape[:2]
    row = np.clip(np.floor(ring).astype(int), 0, rings - 2)
    column = np.floor(spoke).astype(int)
    trailing = (..., *(None,) * (field.ndim - 2))
    up, along = np.clip(ring - row, 0, 1)[trailing], (spoke - column)[trailing]
    flat = field.reshape(rings * spokes, *field.shape[2:])  # from which `take` is quicker than indexing
    here, beside = row * spokes + column % spokes, row * spokes + (column + 1) % spokes
    lower, upper = (
        flat.take(here + ahead, 0) * (1 - along) + flat.take(beside + ahead, 0) * along
        for ahead in (0, spokes)
    )
    return lower * (1 - up) + up * upper


def refine(points: Array, factor: int) -> Array:
    """A smooth grid through the same points, `factor` times finer each way."""
    from scipy.interpolate import CubicSpline

    rings, spokes = points.shape[:2]
    points = CubicSpline(np.arange(rings), points)(np.linspace(0, rings - 1, factor * (rings - 1) + 1))
    loop = np.concatenate([points, points[:, :1]], axis=1)
    around = CubicSpline(np.arange(spokes + 1), loop, axis=1, bc_type="periodic")
    return around(np.arange(spokes * factor) / factor)


@lru_cache(maxsize=4)
def _laplacian(rings: int, spokes: int) -> csr_array:
    node = np.arange(rings * spokes).reshape(rings, spokes)
    start = np.concatenate([node.ravel(), node[:-1].ravel()])
    end = np.concatenate([np.roll(node, 1, axis=1).ravel(), node[1:].ravel()])
    links = csr_array((np.ones(len(start)), (start, end)), shape=(node.size, node.size))
    links = links + links.T
    return csr_array(diags_array(links.sum(0)) - links)


def fill_gaps(field: Array, *, smooth: bool = False) -> Array:
    """The field with its NaNs replaced by a membrane stretched between the known values.

    With `smooth` it is a thin plate, which also carries on their slopes.
    """
    missing = np.isnan(field).ravel()
    filled = np.nan_to_num(field).ravel()
    if missing.any() and not missing.all():
        rows = _laplacian(*field.shape)[np.flatnonzero(missing)]
        rows = rows @ _laplacian(*field.shape) if smooth else rows
        filled[missing] = spsolve(rows[:, np.flatnonzero(missing)].tocsc(), -(rows @ filled))
    return filled.reshape(field.shape)
