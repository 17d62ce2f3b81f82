"""Writing coloured meshes as binary glTF, which any 3D viewer opens.

trimesh could write it, but nothing else in a design from an STL, OBJ, GLB or 3MF scan imports trimesh, and
that import alone takes 0.1 to 0.2 s: up to a tenth of the whole command.
"""

import json
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from socketassist.geometry.arrays import Array, Value, norm
from socketassist.geometry.mesh import Mesh

MM_PER_METRE = 1000
_FLOAT, _UNSIGNED_INT = 5126, 5125
_VERTEX_DATA, _INDEX_DATA = 34962, 34963


@dataclass(frozen=True, eq=False)
class Body(Value):
    """One named mesh of a scene."""

    name: str
    mesh: Mesh  # in mm, with z up and the front towards -y
    colours: Array  # sRGB from 0 to 1: one, or one for each vertex
    opacity: float = 1.0


def glb_bytes(bodies: Sequence[Body]) -> bytes:
    """A scene as glTF wants it: in metres, with y up, the front towards +z, and linear colours."""
    views: list[dict[str, Any]] = []
    accessors: list[dict[str, Any]] = []
    data = bytearray()

    def stored(values: Array) -> int:
        indices = values.ndim == 1
        values = values.astype("<u4" if indices else "<f4")
        target = _INDEX_DATA if indices else _VERTEX_DATA
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": values.nbytes, "target": target})
        kind = (
            {"componentType": _UNSIGNED_INT, "type": "SCALAR"}
            if indices
            else {
                "componentType": _FLOAT,
                "type": "VEC3",
                "min": values.min(0).tolist(),
                "max": values.max(0).tolist(),
            }
        )
        accessors.append({"bufferView": len(accessors), "count": len(values)} | kind)
        data.extend(values.tobytes())
        return len(accessors) - 1

    meshes, materials = [], []
    for index, body in enumerate(bodies):
        normals = body.mesh.vertex_normals
        normals[norm(normals) < 0.5] = 0, 0, 1  # each must have unit length, even with no area round it
        attributes = {
            "POSITION": stored(_y_up(body.mesh.vertices) / MM_PER_METRE),
            "NORMAL": stored(_y_up(normals)),
        }
        colours = _linear(body.colours)
        if colours.ndim == 2:
            attributes["COLOR_0"], colours = stored(colours), np.ones(3)
        primitive = {"attributes": attributes, "indices": stored(body.mesh.faces.ravel()), "material": index}
        meshes.append({"name": body.name, "primitives": [primitive]})
        finish = {
            "baseColorFactor": [*colours.tolist(), body.opacity],
            "metallicFactor": 0,
            "roughnessFactor": 0.7,
        }
        solid = body.opacity == 1
        materials.append(
            {
                "name": body.name,
                "pbrMetallicRoughness": finish,
                "alphaMode": "OPAQUE" if solid else "BLEND",
                "doubleSided": solid,
            }
        )
    tree = {
        "asset": {"version": "2.0", "generator": "socketassist"},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(bodies)))}],
        "nodes": [{"name": body.name, "mesh": index} for index, body in enumerate(bodies)],
        "meshes": meshes,
        "materials": materials,
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(tree, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _y_up(vectors: Array) -> Array:
    return vectors[:, [0, 2, 1]] * [1, 1, -1]


def _linear(srgb: Array) -> Array:
    """The inverse of the sRGB transfer function of IEC 61966-2-1."""
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
