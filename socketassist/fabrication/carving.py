"""A mould on one straight axis, as a carver holds it."""

from dataclasses import dataclass

import numpy as np

from socketassist.core.errors import OutputError
from socketassist.core.evidence import Figure
from socketassist.core.flags import decimals_apart
from socketassist.design.proposal import Design
from socketassist.fabrication.bench import true_hand
from socketassist.fabrication.settings import Fabrication
from socketassist.fabrication.specification import Specification
from socketassist.formats.aop import aop_bytes
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.frames import Frame
from socketassist.geometry.mesh import Mesh
from socketassist.geometry.sections import curve_at, ring_at, section
from socketassist.geometry.spine import Spine

END_SLICES_MM = 12 * np.linspace(0.05, 1, 20) ** 2  # closer together where the end curves in
LEVEL_SLOPE, LEVEL_PARTS = 4.0, 4  # and where a bent joint turns the wall nearly level, a step is divided
BLUNT_MM = 5.0  # within this of the very end, a dimple may split a slice without harm
ABOVE_BRIM_MM = 4.0
UNDERCUT_MM = 1.5
STEEPEST_LID = 0.7  # its rise over its width; past this the mould lies across the axis
MAX_ERROR_MM = Figure(0.25, "assumed", "a mean radial error over this changes a socket's fit")


@dataclass(frozen=True, eq=False)
class Carving(Value):
    frame: Frame  # the cylinder in the limb's frame: z is its axis, and 0 at its first slice
    heights: Array  # (slices,)
    radii: Array  # (slices, spokes)


def mould_aop(design: Design, settings: Fabrication | None = None) -> bytes:
    """The mould as an AOP file. Raises `OutputError` where one straight axis can't hold its shape."""
    limb, carved = design.limb, carve(design, settings)
    places = {name: carved.frame.to_local(limb.local(name)) for name in limb.landmarks}
    places[limb.level.tip] = np.zeros(3)  # the mould's own
    marks = {(spec.aliases or (spec.name,))[0]: places[spec.name] for spec in limb.level.landmarks}
    return aop_bytes(carved.radii, carved.heights, limb.side, marks, f"{limb.level.name} mould")


def upright_mould(design: Design) -> Mesh:
    """The mould on the carver's axis, for milling or for printing in vase mode.

    Its end is on z = 0 and its front towards -y. It stops level, just above the brim.
    """
    points = _cylinder(design).to_local(design.review.socket.points)
    top = curve_at(points, design.review.trim)[:, 2].max() + ABOVE_BRIM_MM
    last = np.maximum(ring_at(points[..., 2], top), design.review.trim)
    shares, spokes = np.linspace(0, 1, int(last.max()) + 1)[:, None], np.arange(len(last), dtype=float)
    # The rings are kept as they are up to the lowest cut, and only those above it are spread out.
    rings = np.minimum(shares * last.max(), last.min() - 1)
    rings = rings + (shares * last.max() - rings) / (last.max() - last.min() + 1) * (last - last.min() + 1)
    points = grid.look_up(points, rings, spokes[None])
    mesh = grid.fair_mesh(points - [0, 0, points[..., 2].min()])
    return Mesh(mesh.vertices, mesh.faces[:, ::-1]) if design.limb.side == "left" else mesh


def _cylinder(design: Design) -> Frame:
    """In the limb's frame: from the mould's tip through its middle at the datum, in the limb's true hand."""
    points = design.review.socket.points
    tip = points.reshape(-1, 3)[points[..., 2].argmin()]
    through = section(points, design.review.layout.datum_z).points.mean(0)
    return Frame.facing(tip, np.array([0, -1.0, 0]), through - tip).then(true_hand(design.limb.side))


def carve(design: Design, settings: Fabrication | None = None) -> Carving:
    """The mould as radii about one axis. Raises `OutputError` where they can't hold its shape."""
    specification = Specification(design, settings)
    spokes, step = specification.aop_spokes, specification.aop_slice_mm
    points = design.review.socket.points
    cylinder = _cylinder(design)
    local = cylinder.to_local(points)
    bottom, brim = local[..., 2].min(), curve_at(local, design.review.trim)[:, 2].max()
    top = float(np.clip(local[-1, :, 2].min(), brim, brim + ABOVE_BRIM_MM))
    lid, closed = local[-1], local
    if np.ptp(lid[:, 2]) < STEEPEST_LID * np.ptp(lid[:, 0]):  # it runs straight on, so no slice leaves it
        closed = np.vstack([local, np.column_stack([lid[:, :2], np.maximum(lid[:, 2], top) + 1])[None]])
    count = int(np.ceil((top - bottom - END_SLICES_MM[-1]) / step))
    heights = np.append(END_SLICES_MM, END_SLICES_MM[-1] + step * np.arange(1, count + 1))
    heights = np.append(heights[heights < top - bottom - 0.1], top - bottom)
    mould = grid.grid_mesh(closed)
    in_socket = np.zeros(len(mould.vertices), bool)
    in_socket[: local[..., 0].size] = (np.arange(len(local))[:, None] < design.review.trim + 1).ravel()
    outer, undercut = _radii(mould, in_socket, bottom + heights, spokes)
    level = np.abs(np.diff(outer, axis=0)).max(1) > LEVEL_SLOPE * np.diff(heights)
    if (level := level & (heights[:-1] >= END_SLICES_MM[-1])).any():
        heights = np.union1d(heights, np.linspace(heights[:-1][level], heights[1:][level], LEVEL_PARTS + 1))
        outer, undercut = _radii(mould, in_socket, bottom + heights, spokes)
    if not (undercut < UNDERCUT_MM)[heights > BLUNT_MM].all():
        raise OutputError(
            "the mould bends or folds too much for the one straight axis of an AOP file. Use socket.stl."
        )
    first = Frame(np.array([0, 0, bottom + heights[0]]), np.eye(3))
    carved = Carving(cylinder.then(first), heights - heights[0], np.nan_to_num(outer))
    if (error := _mean_error_mm(carved, points)) > MAX_ERROR_MM.value:
        decimals = decimals_apart(error, MAX_ERROR_MM.value, 2)
        raise OutputError(
            f"{spokes} spokes and slices {step:g} mm apart would miss the mould by {error:.{decimals}f} mm "
            "on average, "
            f"over the limit of {MAX_ERROR_MM.value:g} mm. Choose more spokes or closer slices."
        )
    return carved


class _Slices(Spine):
    """Level rings on the z axis. They are too unevenly spaced for a spine's own search to find."""

    def coordinates(self, points: Array) -> tuple[Array, Array, Array]:
        (x, y, z), heights = points.T, self.centres[:, 2]
        ring = np.interp(z, heights, np.arange(len(heights)), left=-0.5, right=len(heights) - 0.5)
        return ring, np.arctan2(-x, -y), np.hypot(x, y)


def _radii(mould: Mesh, in_socket: Array, heights: Array, spokes: int) -> tuple[Array, Array]:
    """(slices, spokes) twice: each spoke's last crossing, and how much of the socket that hides.

    `in_socket` marks the vertices up to the trimline. A fold that lies wholly above it, as in the crease of a
    bent joint, is no part of the socket, and is carved full. Both are NaN where a spoke misses the mould.
    """
    axis = np.tile([0, 0, 1.0], (len(heights), 1))
    slices = _Slices.along(axis * heights[:, None], axis, np.array([0, -1.0, 0]))
    node, distance, face = slices.hits(mould, spokes)
    first, last = np.full((2, len(heights) * spokes), np.nan)
    np.fmin.at(first, node, distance)
    np.fmax.at(last, node, distance)
    meets_socket = np.bincount(node, in_socket[mould.faces[face]].any(1), len(last)) > 0
    return last.reshape(-1, spokes), ((last - first) * meets_socket).reshape(-1, spokes)


def _mean_error_mm(carved: Carving, mould: Array) -> float:
    """From the mould to the flat faces between the file's points, along the cylinder's radii."""
    x, y, z = np.moveaxis(carved.frame.to_local(mould), -1, 0)
    step = 2 * np.pi / carved.radii.shape[1]
    spoke = np.arctan2(-x, -y) / step
    radii = grid.look_up(carved.radii, np.interp(z, carved.heights, np.arange(len(carved.heights))), spoke)
    flats = radii * np.cos(step / 2) / np.cos((spoke % 1 - 0.5) * step)
    weights = grid.node_areas(mould) * ((z > 0) & (z < carved.heights[-1]))
    return float(np.average(np.abs(flats - np.hypot(x, y)), weights=weights))
