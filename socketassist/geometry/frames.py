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
        """With z along `proximal`, and -y as near to `anterior` as that allows."""
        z = unit(proximal)
        x = unit(np.cross(z, anterior))
        return cls(origin, np.stack([x, np.cross(z, x), z]))

    @property
    def anterior(self) -> Array:
        """The direction of -y."""
        return -self.axes[1]

    @property
    def proximal(self) -> Array:
        """The direction of z."""
        return self.axes[2]

    def to_local(self, points: Array) -> Array:
        """(..., 3) points, in this frame's coordinates."""
        return (points - self.origin) @ self.axes.T

    def to_world(self, points: Array) -> Array:
        """The reverse of `to_local`."""
        return points @ self.axes + self.origin

    @property
    def matrix(self) -> Array:
        """(4, 4): `to_local`, for column vectors."""
        return np.vstack([np.column_stack([self.axes, -self.axes @ self.origin]), [0, 0, 0, 1]])

    @property
    def inverse(self) -> "Frame":
        """The frame whose `to_local` is this one's `to_world`."""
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
    """Any unit vector that is square to this one."""
    return unit(np.cross(direction, np.eye(3)[np.argmin(np.abs(direction))]))


def angle_deg(a: Array, b: Array) -> float:
    """Between two directions."""
    return float(np.degrees(np.arccos(np.clip(unit(a) @ unit(b), -1, 1))))
