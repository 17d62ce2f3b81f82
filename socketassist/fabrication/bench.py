"""Bench alignment: how the socket stands over its fitting."""

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.core.scan import Side
from socketassist.fabrication.specification import Specification
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array
from socketassist.geometry.frames import Frame, rotation

END_GAIN = Figure(1.5, "assumed", "the socket's end is at least this many walls thick")
END_MM = 10.0  # the fitting goes under the middle of this much of the socket's end


def true_hand(side: Side) -> Frame:
    """Undoes the mirror that makes every limb a right one."""
    return Frame(np.zeros(3), np.diag([-1.0 if side == "left" else 1.0, 1, 1]))


def bench_frame(inner: Array, specification: Specification, side: Side, lift_mm: float) -> Frame:
    """The printer's coordinates in the limb's: the fitting's face is centred on the origin, in z = 0.

    The angles are the limb's own long axis against the vertical, whatever the joint's angle in the scan.
    """
    flexion, adduction = np.radians(
        [specification.flexion_deg + specification.contracture_deg, specification.adduction_deg]
    )
    # Adduction leans the socket's top laterally, and flexion then leans it forwards.
    leaning = Frame(
        np.zeros(3), (rotation(np.array([0, -adduction, 0])) @ rotation(np.array([flexion, 0, 0]))).T
    )
    weights = grid.node_areas(inner) * np.maximum(inner[..., 2].min() + END_MM - inner[..., 2], 0)
    x, y, _ = leaning.to_local(np.average(inner.reshape(-1, 3), 0, weights.ravel()))
    lowest = leaning.to_local(inner)[..., 2].min()
    floor = (
        max(END_GAIN.value * specification.wall_mm, specification.fitting.height_mm + specification.wall_mm)
        + specification.extension_mm
    )
    origin = np.array([x - specification.lateral_mm, y - specification.anterior_mm, lowest - floor - lift_mm])
    return leaning.then(Frame(origin, true_hand(side).axes))
