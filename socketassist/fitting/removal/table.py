"""A table, a bed or a wall that is fused to the limb. It goes before the search, which it would swamp."""

import numpy as np

from socketassist.geometry.arrays import Array, dot, norm, unit
from socketassist.geometry.mesh import Mesh

SAMPLES, TRIED_PLANES, NEIGHBOURS = 300, 24, 8
OFF_PLANE_WEIGHT = 5.0  # so that a sample's neighbours are on its own side of a table top
MIN_SHARE = 0.25  # of the area. The lid on a short, wide limb has up to a fifth
# In spreads of the samples about their middle, since the units aren't known yet: about 0.5 mm on a limb.
FLATNESS = 0.005
MAX_TILT = np.radians(50)  # of a face that is still the table's, rough as it may be
MAX_PLANES = 3  # a table's top and underside, and a wall
MIN_LEFT = 0.02  # of the area. With less left over, the scan is of the flat thing itself


def table_faces(mesh: Mesh) -> Array:
    """(faces,): which lie in planes that hold too much of the scan to be part of a limb."""
    flat, rest = np.zeros(len(mesh.faces), bool), mesh
    for _ in range(MAX_PLANES):
        found = _largest_plane(rest)
        if found is None or rest.areas[~found].sum() < MIN_LEFT * mesh.areas.sum():
            break
        flat[~flat] = found
        rest = Mesh(mesh.vertices, mesh.faces[~flat])
    return flat


def _largest_plane(mesh: Mesh) -> Array | None:
    """By random sample consensus, each trial plane being fitted to a few neighbouring samples."""
    faces, weights = mesh.sample_places(SAMPLES)
    points = dot(mesh.vertices[mesh.faces[faces]].swapaxes(1, 2), weights[:, None])
    tolerance = FLATNESS * float(norm(points.std(0)))
    offsets, facing = points - points[:TRIED_PLANES, None], unit(mesh.area_vectors[faces[:TRIED_PLANES]])
    distances = norm(offsets) + OFF_PLANE_WEIGHT * np.abs(dot(offsets, facing[:, None]))
    nearest = np.argpartition(distances, NEIGHBOURS)[:, :NEIGHBOURS]
    centres, normals = fit_planes(points[nearest])
    inliers = np.abs(dot(points - centres[:, None], normals[:, None])) < tolerance
    best = inliers[inliers.sum(1).argmax()]
    if best.mean() < MIN_SHARE:
        return None
    centre, normal = fit_planes(points[best])
    close = np.abs((mesh.vertices - centre) @ normal) < 2 * tolerance
    return close[mesh.faces].all(1) & (np.abs(unit(mesh.area_vectors) @ normal) > np.cos(MAX_TILT))


def fit_planes(points: Array) -> tuple[Array, Array]:
    """The centre and the normal of the least-squares plane through each set of (..., n, 3) points."""
    centres = points.mean(-2)
    offsets = points - centres[..., None, :]
    return centres, np.linalg.eigh(offsets.swapaxes(-1, -2) @ offsets)[1][..., 0]
