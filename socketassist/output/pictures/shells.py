"""The printed parts, assembled and standing as on the bench."""

import numpy as np

from socketassist.fabrication.parts import Shell
from socketassist.geometry.arrays import Array, unit
from socketassist.geometry.mesh import Mesh, join
from socketassist.output.pictures import colours
from socketassist.output.pictures.shading import Camera, on_white, shade
from socketassist.output.pictures.surfaces import Picture

FACING = 0.7  # a cosine: a plumb line is drawn where it lies within about 45 degrees of the viewer
SLOTS_ABOVE_END_MM = 10  # a slot may lie beside the socket's round end


def assembled(shell: Shell) -> tuple[Mesh, Array]:
    """Every part in the bench's coordinates, and each vertex's colour by its part's material."""
    meshes = [
        Mesh(shell.bench.to_local(p.frame.to_world(p.mesh.vertices)), p.mesh.faces) for p in shell.parts
    ]
    paint = [colours.RIGID if part.material == "rigid" else colours.FLEXIBLE for part in shell.parts]
    return join(meshes), np.repeat(paint, [len(mesh.vertices) for mesh in meshes], axis=0)


def in_base(shell: Shell, mesh: Mesh) -> Array:
    """Which vertices of the `assembled` mesh are in its base, which has slots and so is shaded flat.

    The wall above is smoothed, because its raised letters are finer than a pixel and would break up.
    """
    heights = mesh.vertices[:, 2]
    return np.asarray(heights < heights.min() + shell.build_height_mm + SLOTS_ABOVE_END_MM)


def shell_views(shell: Shell, size: tuple[int, int]) -> dict[str, Picture]:
    """From the front and from the lateral side, each with its plumb line."""
    mesh, paint = assembled(shell)
    lateral_deg = -90 if shell.specification.design.limb.side == "left" else 90
    views, base = {}, in_base(shell, mesh)
    for caption, angle in (("Shell, anterior", 0), ("Shell, lateral", lateral_deg)):
        camera = Camera.around(mesh.vertices, angle, size, mirrored=False)
        facing = (line for line in shell.plumb_lines.values() if is_facing(line, camera))
        line = next((camera.project(line)[:, :2] / size for line in facing), None)
        views[caption] = Picture(on_white((shade(mesh, paint, camera, solid=True, flat=base), 1)), {}, line)
    return views


def is_facing(line: Array, camera: Camera) -> bool:
    """Whether a plumb line is on the side of the shell that the camera sees."""
    return bool(len(line) and unit(line.mean(0) * [1, 1, 0]) @ camera.axes[2] > FACING)
