"""Plane sections through a limb, its bones and its socket, as line segments for any front end."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from socketassist.core.limb import Limb
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.mesh import Mesh, join
from socketassist.output.pictures.surfaces import trimmed_socket
from socketassist.socket.measurement import Review

SKIN_ABOVE_BRIM = 14  # rings
BONE_END_MM = 12.0
MIN_LENGTH_MM = 60.0  # on a shorter limb, following the bone would tip the plane over


@dataclass(frozen=True, eq=False)
class PlaneSection(Value):
    title: str
    sides: tuple[str, str]  # what lies to the left and to the right
    lines: Mapping[str, Array]  # (n, 2, 2) in mm, rightwards and upwards


def bodies(review: Review) -> dict[str, Mesh]:
    """What a section of a socket on its limb goes through, in the limb's frame."""
    limb, rings = review.limb, int(review.trim.max()) + SKIN_ABOVE_BRIM
    return skin_and_bones(limb, rings) | {"socket": trimmed_socket(review, 60, 2)[0]}


def skin_and_bones(limb: Limb, rings: int | None = None) -> dict[str, Mesh]:
    skin = grid.grid_mesh(limb.chart.points[:rings:2, ::2], open_top=True)
    return ({"bones": join(limb.local_bones.values())} if limb.local_bones else {}) | {"limb": skin}


def across(meshes: Mapping[str, Mesh], limb: Limb, z: float, title: str) -> PlaneSection:
    """Seen from above, with the front at the top."""
    hand = 1 if limb.side == "left" else -1
    return _cut(meshes, 2, z, np.array([[hand, 0, 0], [0, -1, 0]]), title, ("Medial", "Lateral")[::-hand])


def lengthwise(meshes: Mapping[str, Mesh], limb: Limb) -> tuple[PlaneSection, PlaneSection]:
    """From front to back through the datum, and from side to side through the joint.

    Both planes lean so as to follow the main bone to its end.
    """
    hand, datum = -1 if limb.side == "left" else 1, limb.local(limb.level.datum)
    side, front = (_leaning(meshes, axis, top, _bone_end(limb)) for axis, top in ((0, datum), (1, 0 * datum)))
    sideways, across_front = np.array([[0, 1, 0], [0, 0, 1]]), np.array([[hand, 0, 0], [0, 0, 1]])
    return (
        _cut(side, 0, 0.0, sideways, "From the side", ("Anterior", "Posterior")),
        _cut(front, 1, 0.0, across_front, "From the front", ("Lateral", "Medial")[::hand]),
    )


def _bone_end(limb: Limb) -> Array:
    """The middle of the main bone's cut end or, without one, the limb's tip."""
    anatomy = limb.level.anatomy
    if not anatomy or anatomy.main_bone not in limb.local_bones:
        return limb.local(limb.level.tip)
    bone = limb.local_bones[anatomy.main_bone].vertices
    return bone[bone[:, 2] < bone[:, 2].min() + BONE_END_MM].mean(0)


def _leaning(meshes: Mapping[str, Mesh], axis: int, top: Array, end: Array) -> dict[str, Mesh]:
    """The meshes sheared along `axis`, so that it is 0 on the plane through both points."""
    slope = (end[axis] - top[axis]) / min(end[2] - top[2], -MIN_LENGTH_MM)
    return {
        name: Mesh(
            mesh.vertices - np.outer(top[axis] + slope * (mesh.vertices[:, 2] - top[2]), np.eye(3)[axis]),
            mesh.faces,
        )
        for name, mesh in meshes.items()
    }


def _cut(
    meshes: Mapping[str, Mesh], axis: int, at: float, view: Array, title: str, sides: tuple[str, ...]
) -> PlaneSection:
    return PlaneSection(
        title, (sides[0], sides[1]), {name: mesh.slice(axis, at) @ view.T for name, mesh in meshes.items()}
    )
