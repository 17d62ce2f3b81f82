"""Writing coloured meshes as binary glTF, which any 3D viewer opens."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from socketassist.geometry.arrays import Array, Value, norm
from socketassist.geometry.mesh import Mesh

MM_PER_METRE = 1000
ROUGHNESS = 0.7  # matt, so that highlights don't hide the colours


@dataclass(frozen=True, eq=False)
class Body(Value):
    """One named mesh of a scene."""

    name: str
    mesh: Mesh  # in mm, with z up and the front towards -y
    colours: Array  # sRGB from 0 to 1: one, or one for each vertex
    opacity: float = 1.0


def glb_bytes(bodies: Sequence[Body]) -> bytes:
    """A scene as glTF wants it: in metres, with y up, the front towards +z, and linear colours."""
    import trimesh  # slow to import

    scene = trimesh.Scene()
    for body in bodies:
        colours, solid = _linear(body.colours), body.opacity == 1
        material = trimesh.visual.material.PBRMaterial(
            name=body.name,
            baseColorFactor=np.append(colours if colours.ndim == 1 else np.ones(3), body.opacity),
            metallicFactor=0,
            roughnessFactor=ROUGHNESS,
            alphaMode="OPAQUE" if solid else "BLEND",
            doubleSided=solid,
        )
        visual = trimesh.visual.TextureVisuals(material=material)
        if colours.ndim == 2:
            visual.vertex_attributes["color"] = colours
        normals = body.mesh.vertex_normals
        normals[norm(normals) < 0.5] = 0, 0, 1  # each must have unit length, even with no area round it
        vertices = _y_up(body.mesh.vertices) / MM_PER_METRE
        mesh = trimesh.Trimesh(vertices, body.mesh.faces, None, _y_up(normals), visual=visual, process=False)
        scene.add_geometry(mesh, node_name=body.name, geom_name=body.name)
    return scene.export(file_type="glb", include_normals=True)


def _y_up(vectors: Array) -> Array:
    return vectors[:, [0, 2, 1]] * [1, 1, -1]


def _linear(srgb: Array) -> Array:
    """The inverse of the sRGB transfer function of IEC 61966-2-1."""
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
