"""A change at one place of a limb, which its volume hides, and the pad that would fill a loss."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag
from socketassist.core.level import spoken
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value, dot, smoothstep
from socketassist.geometry.mesh import Mesh
from socketassist.socket.layout import Layout
from socketassist.socket.places import direction

LOCAL_MM = Figure(4.0, "assumed", "twice what repeat scans of one limb differ by at any one place")
BLUR_MM = 4.0  # a wrinkle or a scanner's blemish is no change of the limb
PAD_EDGE_SHARE = 0.25  # a pad reaches as far as the loss is this share of its deepest
PAD_EDGE_MM = 0.6  # about the thinnest that prints
PAD_RINGS, PAD_SPOKES = 12, 48


@dataclass(frozen=True, eq=False)
class LocalChange(Value):
    """Where the skin has moved in or out by more than the rest of the limb has."""

    depth_mm: float  # positive for a loss
    angle_deg: float
    below_mm: float  # the datum
    width_mm: float
    height_mm: float
    pad: Mesh | None  # for a loss: a solid that fills it, over the earlier scan


def local_change(layout: Layout, shrinkage: Array) -> LocalChange | None:
    """The largest one below the datum, if it is over `LOCAL_MM`."""
    chart = layout.limb.chart
    judged = (chart.heights < layout.datum_z) & (np.arange(len(shrinkage))[:, None] < chart.edge)
    # What has changed all round, socks take up. It is whichever quartile is nearer to no change.
    even = float(np.median([0, *np.percentile(shrinkage[judged], [25, 75])]))
    excess = chart.blur(shrinkage - even, BLUR_MM)
    ring, spoke = np.unravel_index(np.abs(excess * judged).argmax(), excess.shape)
    if abs(depth := float(excess[ring, spoke])) < LOCAL_MM.value:
        return None
    middle = excess.shape[1] // 2  # with the peak turned to here, its region doesn't cross the seam
    pieces = ndimage.label(np.roll(excess / depth > PAD_EDGE_SHARE, middle - spoke, axis=1))[0]
    rings, spokes = np.nonzero(pieces == pieces[ring, middle])
    box = np.array([[rings.min(), rings.max()], [spokes.min(), spokes.max()]]) + np.array(
        [[0], [spoke - middle]]
    )
    along, around = (float(step[ring, spoke]) for step in chart.steps)
    return LocalChange(
        depth,
        float(np.degrees(grid.spoke_angles(2 * middle)[spoke] + np.pi) % 360 - 180),
        float(layout.datum_z - chart.heights[ring, spoke]),
        float(np.ptp(box[1]) * around),
        float(np.ptp(box[0]) * along),
        _pad(layout, excess, box) if depth > 0 else None,
    )


def _pad(layout: Layout, loss: Array, box: Array) -> Mesh:
    """An oval whose outside is the earlier skin, and which thins to its edge."""
    share, angle = np.linspace(0, 1, PAD_RINGS + 1)[1:, None], grid.spoke_angles(PAD_SPOKES)
    (ring, spoke), (half_height, half_width) = box.mean(1), np.ptp(box, axis=1) / 2
    at = ring + half_height * share * np.cos(angle), spoke + half_width * share * np.sin(angle)
    outside = grid.look_up(layout.skin.points, *at)
    thickness = np.maximum(grid.look_up(loss, *at) * (1 - smoothstep(share, 0.7, 1)), PAD_EDGE_MM)
    inside = grid.look_up(layout.skin.spine.surface(layout.skin.radii - 1 / layout.ray_cosine), *at)
    solid = grid.grid_mesh(np.vstack([outside, (outside + thickness[..., None] * (inside - outside))[::-1]]))
    if dot(solid.area_vectors, solid.vertices[solid.faces[:, 0]]).sum() < 0:
        solid = Mesh(solid.vertices, solid.faces[:, ::-1])
    return layout.limb.frame.place(solid)


def local_flag(change: LocalChange, layout: Layout) -> Flag:
    """The warning about it, with its remedy."""
    size, angle = abs(change.depth_mm), np.radians(change.angle_deg)
    message = (
        f"The limb has {'lost' if change.depth_mm > 0 else 'swollen by'} {size:.0f} mm {direction(angle)}, "
        f"{change.below_mm:.0f} mm below the {spoken(layout.limb.level.datum)}."
    )
    area = f"{change.width_mm:.0f} mm wide and {change.height_mm:.0f} mm high"
    advice = f"The socket will press on an area {area}. Find the cause before you relieve it."
    if change.pad:
        advice = f"Socks can't fill one place. Try a pad {size:.0f} mm thick, {area}, as in pad.stl."
    at = layout.skin.point_at(np.array([angle]), np.array([layout.datum_z - change.below_mm]))[0]
    x, y, z = layout.limb.frame.to_world(at).tolist()
    usual = (0.0, LOCAL_MM.value)
    return Flag("local_change", "warning", "limb", message, advice, LOCAL_MM.citation, size, usual, (x, y, z))
