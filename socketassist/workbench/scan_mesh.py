"""A scan as a front end draws it: light enough to turn and pick on, with as much of its colour as fits."""

import numpy as np
from scipy.spatial import cKDTree

from socketassist.core.scan import Scan
from socketassist.core.texture import blend
from socketassist.geometry.arrays import Array, dot
from socketassist.geometry.mesh import Mesh

MAX_FACES = 160_000  # about 1 mm on a limb; a front end tests every face for each move of a drag
MAX_SPLIT = 16  # of a textured face's edge


def drawn_scan(scan: Scan) -> tuple[Mesh, Array | None]:
    """The mesh, facing outwards, and its vertices' (n, 3) uint8 colours if it has any."""
    if len(scan.faces) > MAX_FACES:
        mesh, colours = _thinned(scan)
    elif scan.texture is not None:
        mesh, colours = _split(scan)
    elif scan.colours is not None:
        mesh, colours = Mesh(scan.vertices, scan.faces), scan.colours
    else:
        mesh, colours = Mesh(scan.vertices, scan.faces).welded(), None
    from_middle = mesh.vertices[mesh.faces[:, 0]] - mesh.vertices.mean(0)
    inside_out = dot(mesh.area_vectors, from_middle).sum() < 0
    return Mesh(mesh.vertices, mesh.faces[:, ::-1]) if inside_out else mesh, colours


def _thinned(scan: Scan) -> tuple[Mesh, Array | None]:
    whole = Mesh(scan.vertices, scan.faces)
    mesh = whole.clustered(float(np.sqrt(3 * whole.areas.sum() / MAX_FACES)))  # a cell keeps about 3 faces
    if not scan.coloured:
        return mesh, None
    points, colours = scan.colour_samples(2 * MAX_FACES)
    return mesh, colours[cKDTree(points).query(mesh.vertices)[1]]


def _split(scan: Scan) -> tuple[Mesh, Array]:
    """Each face as a lattice of smaller ones, whose vertices take the texture's colour."""
    assert scan.texture is not None
    parts = min(int(np.sqrt(MAX_FACES / len(scan.faces))), MAX_SPLIT)
    nodes = {(i, j): None for i in range(parts + 1) for j in range(parts + 1 - i)}
    number = {node: index for index, node in enumerate(nodes)}
    upward = [((i, j), (i + 1, j), (i, j + 1)) for i, j in nodes if i + j < parts]
    downward = [((i + 1, j), (i + 1, j + 1), (i, j + 1)) for i, j in nodes if i + j < parts - 1]
    lattice = np.array([[number[node] for node in face] for face in upward + downward])
    weights = np.tile([(parts - i - j, i, j) for i, j in nodes], (len(scan.faces), 1)) / parts
    faces = np.repeat(np.arange(len(scan.faces)), len(nodes))
    small = (lattice + len(nodes) * np.arange(len(scan.faces))[:, None, None]).reshape(-1, 3)
    vertices = blend(scan.vertices[scan.faces[faces]], weights)
    # Joining the lattices makes the shading smooth. Where two meet, either's colour will do.
    _, first, joined = np.unique(vertices.astype(np.float32), axis=0, return_index=True, return_inverse=True)
    return Mesh(vertices[first], joined.ravel()[small]), scan.texture.colours_at(faces[first], weights[first])
