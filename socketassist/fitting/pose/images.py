"""What the networks see and say: a scan unwrapped along a tube or around a pose, and pose corrections."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from socketassist.geometry.arrays import Array, Value, dot
from socketassist.geometry.frames import Frame, rotation
from socketassist.geometry.grid import spoke_angles
from socketassist.geometry.spine import Spine
from socketassist.geometry.tubes import Tube
from socketassist.geometry.unwrap import local_mean, unwrap

TUBE_SHAPE = (64, 32)
TUBE_SPACING_MM = 6.0
WINDOW_SHAPE = (48, 48)
# The window stops where a short scan would, so that the answer doesn't depend on how much more was scanned.
WINDOW_MM = (-125.0, 68.0)
REACH_MM = 150.0
# One unit of a network's output: millimetres of shift, radians of turn, and log scale.
POSE_UNITS = np.array([10, 10, 10, 0.15, 0.15, 0.15, 0.12])
LANDMARK_UNIT_MM = 10.0


@dataclass(frozen=True, eq=False)
class Pose(Value):
    """Where the joint is, and the limb's size against the population's mean."""

    frame: Frame
    scale: float = 1.0

    def to_local(self, points: Array) -> Array:
        return self.frame.to_local(points) / self.scale

    def to_world(self, points: Array) -> Array:
        return self.frame.to_world(points * self.scale)

    def corrected(self, change: Array) -> "Pose":
        inner = Frame(change[:3] * self.scale, rotation(change[3:6]))
        return Pose(self.frame.then(inner), self.scale * float(np.exp(change[6])))

    def change_to(self, other: "Pose") -> Array:
        turn = Rotation.from_matrix(self.frame.axes @ other.frame.axes.T).as_rotvec()
        return np.concatenate([self.to_local(other.frame.origin), turn, [np.log(other.scale / self.scale)]])


def tube_image(points: Array, tube: Tube) -> tuple[Spine, Array]:
    """The scan unwrapped from the tube's first end, as (channels, rings, spokes)."""
    spine = tube.spine(points, TUBE_SHAPE[0], TUBE_SPACING_MM)
    ring, angle, radius = spine.coordinates(points)
    near = radius < min(REACH_MM, 2.2 * tube.radii.max())
    radii = unwrap(ring[near], angle[near], radius[near], TUBE_SHAPE)
    bend = dot(spine.rays(TUBE_SHAPE[1])[1], np.gradient(spine.axes, axis=0)[:, None])
    return spine, _channels(radii, (3.0, 1.0), np.tanh(bend * 15))


def cell_places() -> tuple[Array, Array]:
    """The ring of each row, and the angle of each column, of a tube image's half-resolution cells."""
    return np.arange(0, TUBE_SHAPE[0], 2), spoke_angles(TUBE_SHAPE[1] // 2)


def place_on(spine: Spine, pose: Pose) -> tuple[float, float]:
    """The ring of a pose's origin, and the angle of its front."""
    ring = float(np.clip(spine.coordinates(pose.frame.origin[None])[0][0], 0, spine.rings - 2))
    front = np.cross(pose.frame.axes[0], spine.axes[round(ring)])  # the hinge is square to both segments
    return ring, float(np.arctan2(front @ spine.sides[round(ring)], front @ spine.fronts[round(ring)]))


def cell_pose(spine: Spine, row: int, column: int) -> Pose:
    """The pose that a half-resolution cell of a tube image stands for."""
    ring, angle = 2 * row, 4 * np.pi * column / TUBE_SHAPE[1]
    front = np.cos(angle) * spine.fronts[ring] + np.sin(angle) * spine.sides[ring]
    return Pose(Frame.facing(spine.centres[ring], front, spine.axes[ring]))


def window_image(points: Array, pose: Pose, tip: Array) -> Array:
    """The scan unwrapped around the pose's long axis, with the front in the middle.

    Two even channels tell the network what the window can't show: the limb's size and its length.
    """
    x, y, z = pose.to_local(points).T
    row = (z - WINDOW_MM[0]) / (WINDOW_MM[1] - WINDOW_MM[0]) * (WINDOW_SHAPE[0] - 1)
    radius = np.sqrt(x * x + y * y)
    near = (radius < REACH_MM) & (row < WINDOW_SHAPE[0])
    radii = unwrap(row[near], np.arctan2(x[near], y[near]), radius[near], WINDOW_SHAPE)
    size, length = 3 * np.log(pose.scale), np.tanh(-pose.to_local(tip)[2] / 100 - 1.6) * 2
    return _channels(radii, (3.5, 1.3), size, length)


def _channels(radii: Array, widths: tuple[float, float], *extra: Array | float) -> Array:
    """Size, broad relief and fine relief. Each is bounded, so that no odd patch can dominate."""
    broad, fine = (radii - local_mean(radii, width) for width in widths)
    seen = np.isfinite(radii)
    channels = [seen, 2 * np.tanh((radii - 55) / 45), 2 * np.tanh(broad / 5), 2 * np.tanh(fine / 2), *extra]
    return np.where(seen, np.broadcast_arrays(*channels), 0).astype(np.float32)
