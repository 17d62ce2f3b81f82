"""A mould on one straight axis, as a carver holds it."""

import numpy as np

from socketassist.design.proposal import Design
from socketassist.errors import OutputError
from socketassist.formats.aop import aop_bytes
from socketassist.geometry.frames import Frame
from socketassist.geometry.grid import grid_mesh
from socketassist.geometry.sections import curve_at, section
from socketassist.geometry.spine import Spine

SPOKES, SLICE_MM = 120, 2.0
END_SLICES_MM = (0.05, 0.2, 0.5, 1, 1.6, 2.4, 3.4, 4.6, 6)  # closer together where the end curves in
BLUNT_MM = 5.0  # within this of the very end, a dimple may split a slice without harm
ABOVE_BRIM_MM = 4.0
UNDERCUT_MM = 1.5


def mould_aop(design: Design) -> bytes:
    """The mould as an AOP file. Raises `OutputError` where one straight axis can't hold its shape."""
    limb, points = design.limb, design.review.socket.points
    tip = points.reshape(-1, 3)[points[..., 2].argmin()]
    through = section(points, design.review.layout.datum_z).points.mean(0)
    upright = Frame.facing(tip, np.array([0, -1.0, 0]), through - tip)
    true_hand = Frame(np.zeros(3), np.diag([-1.0 if limb.side == "left" else 1.0, 1, 1]))
    cylinder = upright.then(true_hand)

    local = cylinder.to_local(points)
    bottom, brim = local[..., 2].min(), curve_at(local, design.review.trim)[:, 2].max()
    top = min(brim + ABOVE_BRIM_MM, local[-1, :, 2].mean() - 0.5)
    heights = np.concatenate([END_SLICES_MM, np.arange(END_SLICES_MM[-1] + SLICE_MM, top - bottom, SLICE_MM)])
    axis = np.tile([0, 0, 1.0], (len(heights), 1))
    spine = Spine.along(axis * (bottom + heights[:, None]), axis, np.array([0, -1.0, 0]))
    inner, outer = spine.radii(grid_mesh(local), SPOKES)
    if top < brim - SLICE_MM or not (outer - inner < UNDERCUT_MM)[heights > BLUNT_MM].all():
        raise OutputError(
            "the mould bends or folds too much for the one straight axis of an AOP file. Use socket.stl."
        )

    places = {name: limb.local(name) for name in limb.landmarks} | {limb.level.tip: tip}  # the mould's own
    marks = {
        (spec.aliases or (spec.name,))[0]: cylinder.to_local(places[spec.name]) - [0, 0, bottom + heights[0]]
        for spec in limb.level.landmarks
    }
    return aop_bytes(np.nan_to_num(outer), heights - heights[0], limb.side, marks, f"{limb.level.name} mould")
