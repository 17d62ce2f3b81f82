"""Cutting a solid, and proving that what is left is still one."""

from collections.abc import Sequence

import numpy as np

from socketassist.core.errors import OutputError
from socketassist.fabrication.holes import Cut
from socketassist.geometry.arrays import dot, norm
from socketassist.geometry.crossings import self_crossings
from socketassist.geometry.mesh import Mesh
from socketassist.geometry.slivers import without_slivers

GRAIN_MM = 2.0**-13  # every vertex is a multiple of this, which 32-bit floats hold exactly up to 2 m
# A cut that grazes a vertex can leave a knot of slivers too tight to mend. Moved by a hair, it misses.
NUDGES_MM = ((0, 0, 0), (0.013, 0.007, 0.011), (-0.009, 0.017, -0.013), (0.019, -0.015, 0.005))
SLIVERS_MM = (0.01, 0.02, 0.005, 0.015)
MIN_AREA_MM2 = 1e-8


def cut_solid(blank: Mesh, cuts: Sequence[Cut]) -> Mesh:
    """What is left of the blank above z = 0, without the cuts. Raises `OutputError` unless it is sound."""
    import manifold3d  # only a shell needs it

    whole = manifold3d.Manifold(
        manifold3d.Mesh64(np.array(blank.vertices, order="C"), blank.faces.astype(np.uint64))
    )
    tools = [manifold3d.Manifold.hull_points(cut.corners) for cut in cuts]
    size = 4 * np.abs(blank.vertices).max()
    tools.append(manifold3d.Manifold.cube((size, size, size)).translate((-size / 2, -size / 2, -size)))
    for nudge, width in zip(NUDGES_MM, SLIVERS_MM, strict=True):
        left = manifold3d.Manifold.batch_boolean([whole.translate(nudge), *tools], manifold3d.OpType.Subtract)
        made = left.to_mesh64()
        mesh = Mesh(
            np.round(made.vert_properties / GRAIN_MM) * GRAIN_MM + 0.0, made.tri_verts.astype(np.int64)
        )
        mesh = without_slivers(mesh, width)
        if (problem := fault(mesh)) is None:
            return mesh
    raise OutputError(
        f"the shell isn't a valid solid: {problem}. Change the wall, the fitting or its alignment, or smooth "
        "the socket."
    )


def fault(mesh: Mesh) -> str | None:
    """Why a mesh isn't one closed solid that a slicer would take as it is, or None."""
    if not len(mesh.faces):
        return "nothing is left of it"
    start, end = mesh.faces.ravel(), np.roll(mesh.faces, -1, axis=1).ravel()
    forth, back = np.sort(start << 32 | end), np.sort(end << 32 | start)
    if (forth != back).any() or (np.diff(forth) == 0).any():
        return "it isn't watertight"
    if mesh.pieces().any():
        return "it is in several pieces, or has a closed hollow"
    if dot(mesh.area_vectors, mesh.vertices[mesh.faces[:, 0]]).sum() <= 0:
        return "it is inside out"
    if (
        mesh.areas.min() < MIN_AREA_MM2
        or not norm(np.diff(mesh.vertices[np.lexsort(mesh.vertices.T)], axis=0)).all()
    ):
        return "it has faces or edges of no size"
    return "its surface passes through itself" if len(self_crossings(mesh)) else None
