"""Shaded views of meshes, with no graphics card: an orthographic z-buffer."""

from dataclasses import dataclass

import numpy as np

from socketassist.geometry.arrays import Array, Value, cells_in_boxes, unit
from socketassist.geometry.mesh import Mesh

_LIGHT = unit(np.array([-0.42, -0.22, 0.88]))  # from the upper left, in the picture's coordinates
INSIDE_SHADE = 0.62


@dataclass(frozen=True, eq=False)
class Camera(Value):
    centre: Array
    axes: Array  # rows: rightwards, downwards and towards the viewer
    pixels_per_mm: float
    size: tuple[int, int]  # width and height in pixels

    @classmethod
    def around(
        cls, points: Array, angle_deg: float, size: tuple[int, int], *, mirrored: bool, tilt_deg: float = 0
    ) -> "Camera":
        """Looking at upright points from a spoke's angle, at a scale that holds them from any side."""
        angle, tilt = np.radians([angle_deg, tilt_deg])
        level, up = np.array([-np.sin(angle), -np.cos(angle), 0]), np.array([0, 0, 1.0])
        towards = np.cos(tilt) * level + np.sin(tilt) * up
        right = np.cross(up, level)
        axes = np.stack([-right if mirrored else right, np.cross(right, towards), towards])
        low, high = points.min(0), points.max(0)
        width = (high - low)[:2].max()
        height = (
            (high - low)[2] * np.cos(tilt)
            + width * np.sin(tilt) ** 2
            + 0.4 * width * abs(np.sin(2 * tilt)) / 2
        )
        return cls((low + high) / 2, axes, 0.95 * min(size[0] / width, size[1] / height), size)

    def project(self, points: Array) -> Array:
        """Column, row and nearness, in pixels."""
        return (points - self.centre) @ self.axes.T * self.pixels_per_mm + [
            self.size[0] / 2,
            self.size[1] / 2,
            0,
        ]


def shade(
    mesh: Mesh,
    colours: Array,
    camera: Camera,
    *,
    two_sided: bool = False,
    solid: bool = False,
    flat: Array | None = None,
) -> Array:
    """(height, width, 4) from 0 to 1: the mesh in one colour, or in one for each vertex.

    Its inside is darker, unless it is `two_sided`, as a raw scan whose faces may point either way is. A
    `solid` shows no inside, so the faces that look away are skipped, which halves the work.

    `flat` says for each vertex whether it is among sharp edges. Its normal is then the mean of faces at right
    angles, and would smear a slot's shadow over the wall around it, so each face there is lit by its own.
    """
    width, height = camera.size
    drawn = np.flatnonzero(mesh.area_vectors @ camera.axes[2] > 0) if solid else np.arange(len(mesh.faces))
    faces = mesh.faces[drawn]
    x, y, near = (values[faces.T] for values in camera.project(mesh.vertices).T.astype(np.float32))
    low = np.maximum(np.stack([y.min(0), x.min(0)], 1), 0)
    face, row, column = cells_in_boxes(
        low, np.minimum(np.stack([y.max(0), x.max(0)], 1), [height - 1, width - 1])
    )
    dx, dy = x.take(face, axis=1) - column.astype(np.float32), y.take(face, axis=1) - row.astype(np.float32)
    weights = dx[[1, 2, 0]] * dy[[2, 0, 1]] - dx[[2, 0, 1]] * dy[[1, 2, 0]]
    total = weights.sum(0)
    inside = np.flatnonzero((weights * total >= 0).all(0) & (total != 0))
    face, pixel, weights = face[inside], (row * width + column)[inside], weights[:, inside] / total[inside]
    nearness = (weights * near.take(face, axis=1)).sum(0)
    nearest = np.full(width * height, -np.inf, np.float32)
    np.maximum.at(nearest, pixel, nearness)
    seen = np.flatnonzero(nearness == nearest[pixel])
    image = np.zeros((width * height, 4), np.float32)
    lit, face = _lit(colours, mesh.vertex_normals, camera, two_sided), face[seen]
    image[pixel[seen], :3] = np.einsum("cn,nci->ni", weights[:, seen], lit[faces[face]])
    if flat is not None:
        own = flat[faces[face]].any(1)
        paint = np.broadcast_to(colours, mesh.vertices.shape)[faces[face[own], 0]]
        normals = unit(mesh.area_vectors[drawn[face[own]]])
        image[pixel[seen[own]], :3] = _lit(paint, normals, camera, two_sided)
    image[pixel[seen], 3] = 1
    return image.reshape(height, width, 4)


def _lit(colours: Array, normals: Array, camera: Camera, two_sided: bool) -> Array:
    """(n, 3): the colours as they look on surfaces with these normals."""
    facing = normals @ camera.axes.T
    outside = facing[:, 2:] > -0.05
    light = 0.45 + 0.57 * np.clip(np.where(outside, facing, -facing) @ _LIGHT, 0, 1)[:, None]
    return np.clip(colours * light * np.where(outside | two_sided, 1, INSIDE_SHADE), 0, 1).astype(np.float32)


def on_white(*layers: tuple[Array, float]) -> Array:
    """(height, width, 3) bytes: the images, each with its opacity, laid over white in order."""
    picture = np.ones_like(layers[0][0][..., :3])
    for image, opacity in layers:
        picture += opacity * image[..., 3:] * (image[..., :3] - picture)
    return (255 * picture + 0.5).astype(np.uint8)
