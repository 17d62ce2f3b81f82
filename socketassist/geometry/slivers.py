"""Removing hair-thin faces, which rounding to 32 bits or an offset would turn over."""

import math

import numpy as np

from socketassist.geometry.arrays import Array, dot, unit
from socketassist.geometry.mesh import Mesh

SHORT = 3.0  # an edge is collapsed if it is under this many times a sliver's greatest width
MAX_PASSES = 12

Face = tuple[int, int, int]


def without_slivers(mesh: Mesh, width: float) -> Mesh:
    """A closed mesh with the faces under this width collapsed or flipped away, where that keeps it closed."""
    corners = mesh.vertices[mesh.faces]
    edges = corners - np.roll(corners, 1, axis=1)
    thin = set(np.flatnonzero(4 * mesh.areas**2 < width**2 * dot(edges, edges).max(1)).tolist())
    if not thin:
        return mesh
    surface = _Surface(mesh, width)
    surface.mend_all(thin)
    return Mesh(mesh.vertices, surface.faces).keep(surface.alive)


def untangled(sheet: Mesh, outwards: Array, least_cosine: float) -> Array:
    """A sheet's faces, with edges flipped where a face tilts further than this from `outwards`."""
    cosines = dot(unit(sheet.area_vectors), outwards[sheet.faces[:, 0]])
    surface = _Sheet(sheet, least_cosine, outwards)
    surface.mend_all(set(np.flatnonzero(cosines < least_cosine).tolist()))
    return surface.faces


class _Surface:
    """A mesh under repair. Only the few vertices that are visited have their faces listed."""

    def __init__(self, mesh: Mesh, width: float) -> None:
        self.vertices, self.faces, self.width = mesh.vertices, mesh.faces.copy(), width
        self.alive = np.ones(len(self.faces), bool)
        self._by_vertex = np.argsort(self.faces.ravel()) // 3
        self._starts = np.append(0, np.cumsum(np.bincount(self.faces.ravel())))
        self._fans: dict[int, set[int]] = {}

    def fan(self, vertex: int) -> set[int]:
        if vertex not in self._fans:
            self._fans[vertex] = set(
                self._by_vertex[self._starts[vertex] : self._starts[vertex + 1]].tolist()
            )
        return self._fans[vertex]

    def corners(self, face: int) -> Face:
        return tuple(self.faces[face].tolist())

    def shape(self, face: Face) -> tuple[float, list[float], list[float]]:
        """Its width, its normal, and the length of the edge after each corner."""
        a, b, c = (self.vertices[corner].tolist() for corner in face)
        u, v = [q - p for p, q in zip(a, b, strict=True)], [q - p for p, q in zip(a, c, strict=True)]
        normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
        lengths = [math.dist(a, b), math.dist(b, c), math.dist(c, a)]
        return math.hypot(*normal) / (max(lengths) or 1), normal, lengths

    def is_sliver(self, face: int) -> bool:
        return bool(self.alive[face]) and self.shape(self.corners(face))[0] < self.width

    def mend_all(self, thin: set[int]) -> None:
        for _ in range(MAX_PASSES):
            touched = {face for sliver in sorted(thin) for face in self.mend(sliver)}
            thin = {face for face in thin | touched if self.is_sliver(face)}
            if not touched:
                break

    def mend(self, face: int) -> set[int]:
        """Remove one sliver if that can be done, and return the faces that changed."""
        if not self.is_sliver(face):
            return set()
        corners = self.corners(face)
        lengths = self.shape(corners)[2]
        a, b, _ = (corners * 2)[(first := lengths.index(min(lengths))) : first + 3]
        if min(lengths) < SHORT * self.width:
            a, b = sorted((a, b), key=lambda vertex: self.vertices[vertex, 2])  # a flat base stays flat
            if changed := self._collapse(a, b) or self._collapse(b, a):
                return changed
        return self._flip(face, *(corners * 2)[(first := lengths.index(max(lengths))) : first + 3])

    def _neighbours(self, vertex: int) -> set[int]:
        return {corner for face in self.fan(vertex) for corner in self.corners(face)} - {vertex}

    def _turns_over(self, before: Face, after: Face) -> bool:
        (width, normal, _), (_, new, _) = self.shape(before), self.shape(after)
        return width >= self.width and sum(p * q for p, q in zip(normal, new, strict=True)) <= 0

    def _collapse(self, kept: int, lost: int) -> set[int]:
        shared = self.fan(kept) & self.fan(lost)
        moved: dict[int, Face] = {}
        for face in self.fan(lost) - shared:
            a, b, c = (kept if corner == lost else corner for corner in self.corners(face))
            moved[face] = a, b, c
        pinches = len(self._neighbours(kept) & self._neighbours(lost)) != 2
        if pinches or any(self._turns_over(self.corners(face), after) for face, after in moved.items()):
            return set()
        return self._replace(dict.fromkeys(shared) | moved)

    def _flip(self, face: int, a: int, b: int, c: int) -> set[int]:
        if (other := min(self.fan(a) & self.fan(b) - {face}, default=None)) is None:
            return set()
        (d,) = set(self.corners(other)) - {a, b}
        before, after = [(a, b, c), (b, a, d)], [(c, a, d), (c, d, b)]
        narrowest = [min(self.shape(corners)[0] for corners in pair) for pair in (before, after)]
        if (
            narrowest[1] <= narrowest[0]
            or self.fan(c) & self.fan(d)
            or any(self._turns_over(before[1], corners) for corners in after)
        ):
            return set()
        return self._replace({face: after[0], other: after[1]})

    def _replace(self, changes: dict[int, Face | None]) -> set[int]:
        for face, corners in changes.items():
            for corner in self.corners(face):
                self.fan(corner).discard(face)
            if corners is None:
                self.alive[face] = False
                continue
            self.faces[face] = corners
            for corner in corners:
                self.fan(corner).add(face)
        return set(changes)


class _Sheet(_Surface):
    """An open mesh that keeps all its vertices. A face's width gives way to its tilt's cosine."""

    def __init__(self, mesh: Mesh, width: float, outwards: Array) -> None:
        super().__init__(mesh, width)
        self.outwards = outwards

    def shape(self, face: Face) -> tuple[float, list[float], list[float]]:
        _, normal, lengths = super().shape(face)
        return float(self.outwards[face[0]] @ normal) / (math.hypot(*normal) or 1), normal, lengths

    def mend(self, face: int) -> set[int]:
        if self.is_sliver(face):
            corners = self.corners(face)
            for first in np.argsort(self.shape(corners)[2])[::-1]:
                if changed := self._flip(face, *(corners * 2)[first : first + 3]):
                    return changed
        return set()
