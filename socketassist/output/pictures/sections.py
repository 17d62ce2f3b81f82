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
    """Through the limb's datum from front to back, and through its middle from side to side."""
    hand, datum = -1 if limb.side == "left" else 1, limb.local(limb.level.datum)
    return (
        _cut(
            meshes, 0, datum[0], np.array([[0, 1, 0], [0, 0, 1]]), "From the side", ("Anterior", "Posterior")
        ),
        _cut(
            meshes,
            1,
            0.0,
            np.array([[hand, 0, 0], [0, 0, 1]]),
            "From the front",
            ("Lateral", "Medial")[::hand],
        ),
    )


def _cut(
    meshes: Mapping[str, Mesh], axis: int, at: float, view: Array, title: str, sides: tuple[str, ...]
) -> PlaneSection:
    return PlaneSection(
        title, (sides[0], sides[1]), {name: mesh.slice(axis, at) @ view.T for name, mesh in meshes.items()}
    )
