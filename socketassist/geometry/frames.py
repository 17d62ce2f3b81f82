"""Rigid placements, which may include a mirror."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from socketassist.geometry.arrays import Array, Value, unit
from socketassist.geometry.mesh import Mesh


@dataclass(frozen=True, eq=False)
class Frame(Value):
    """Local coordinates in which z is proximal and -y is anterior."""

    origin: Array  # (3,)
    axes: Array  # (3, 3): the local x, y and z as rows

    @classmethod
    def facing(cls, origin: Array, anterior: Array, proximal: Array) -> "Frame":
        z = unit(proximal)
        x = unit(np.cross(z, anterior))
        return cls(origin, np.stack([x, np.cross(z, x), z]))

    @property
    def anterior(self) -> Array:
        return -self.axes[1]

    @property
    def proximal(self) -> Array:
        return self.axes[2]

    def to_local(self, points: Array) -> Array:
        return (points - self.origin) @ self.axes.T

    def to_world(self, points: Array) -> Array:
        return points @ self.axes + self.origin

    @property
    def matrix(self) -> Array:
        """(4, 4): `to_local`, for column vectors."""
        return np.vstack([np.column_stack([self.axes, -self.axes @ self.origin]), [0, 0, 0, 1]])

    @property
    def inverse(self) -> "Frame":
        return Frame(-self.axes @ self.origin, self.axes.T)

    def place(self, mesh: Mesh) -> Mesh:
        """A local mesh in world coordinates, its faces still pointing outwards."""
        mirrored = np.linalg.det(self.axes) < 0
        return Mesh(self.to_world(mesh.vertices), mesh.faces[:, ::-1] if mirrored else mesh.faces)

    def then(self, inner: "Frame") -> "Frame":
        """The world placement of a frame that is given in this one's local coordinates."""
        return Frame(self.to_world(inner.origin), inner.axes @ self.axes)


def rotation(vector: Array) -> Array:
    """The (..., 3, 3) matrices that turn row vectors, as `points @ matrix`, by rotation vectors."""
    return np.swapaxes(Rotation.from_rotvec(np.array(vector, float)).as_matrix(), -1, -2)


def perpendicular(direction: Array) -> Array:
    return unit(np.cross(direction, np.eye(3)[np.argmin(np.abs(direction))]))


def angle_deg(a: Array, b: Array) -> float:
    return float(np.degrees(np.arccos(np.clip(unit(a) @ unit(b), -1, 1))))
