"""The closest points of a mesh."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from socketassist.geometry.arrays import TINY, Array, Value, dot, norm, rms, unit
from socketassist.geometry.mesh import Mesh

CANDIDATES = 6  # faces tried for each point


@dataclass(frozen=True, eq=False)
class Closest(Value):
    points: Array  # (n, 3)
    faces: Array  # (n,)
    weights: Array  # (n, 3): of each face's corners


@dataclass(frozen=True, eq=False)
class Proximity(Value):
    """A mesh that keeps its search tree. Only nearby faces are tried, so a distance can be a little long."""

    mesh: Mesh

    @cached_property
    def _seeds(self) -> tuple[cKDTree, Array]:
        """Each face's centre, with more points on the faces that are far larger than most."""
        areas = self.mesh.areas
        extra = np.repeat(np.arange(len(areas)), (areas / (2 * areas.mean() + TINY)).astype(int))
        corners = self.mesh.vertices[self.mesh.faces]
        spread = np.random.default_rng(0).dirichlet(np.ones(3), len(extra))
        points = np.vstack([corners.mean(1), np.einsum("nc,nci->ni", spread, corners[extra])])
        return cKDTree(points, balanced_tree=False), np.append(np.arange(len(areas)), extra)

    def closest(self, points: Array) -> Closest:
        tree, owners = self._seeds
        faces = owners[tree.query(points, range(1, min(CANDIDATES, tree.n) + 1))[1]]
        corners = self.mesh.vertices[self.mesh.faces[faces]]
        weights = _corner_weights(corners - points[:, None, None])
        found = np.einsum("nkc,nkci->nki", weights, corners)
        best = np.arange(len(points)), norm(found - points[:, None]).argmin(1)
        return Closest(found[best], faces[best], weights[best])

    def distances(self, points: Array) -> Array:
        return norm(self.closest(points).points - points)

    def normals(self, at: Closest) -> Array:
        return unit(np.einsum("nc,nci->ni", at.weights, self.mesh.vertex_normals[self.mesh.faces[at.faces]]))


def surface_distance(first: Proximity, second: Proximity, samples: int = 2000) -> float:
    """The RMS distance from each surface to the other, evenly by area."""
    pairs = ((first, second), (second, first))
    return rms(np.concatenate([other.distances(one.mesh.sample(samples)) for one, other in pairs]))


def _corner_weights(corners: Array) -> Array:
    """(..., 3): the mix of each (..., 3, 3) triangle's corners that is closest to the origin."""
    following = np.roll(corners, -1, axis=-2)
    edges = following - corners
    normal = np.cross(edges[..., 0, :], edges[..., 1, :])
    within = np.roll(dot(np.cross(corners, following), normal[..., None, :]), -1, axis=-1)
    along = np.clip(-dot(corners, edges) / (dot(edges, edges) + TINY), 0, 1)
    nearest = np.eye(3)[norm(corners + along[..., None] * edges).argmin(-1)]
    on_edge = nearest * (1 - along) + np.roll(nearest * along, 1, axis=-1)
    inside = (within > 0).all(-1, keepdims=True)
    return np.where(inside, within / np.where(inside, within.sum(-1, keepdims=True), 1), on_edge)
