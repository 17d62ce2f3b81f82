"""The socket's surface once the edits that aren't zone depths have been made to it."""

import numpy as np

from socketassist.edits import Edits
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, smoothstep
from socketassist.geometry.chart import Chart
from socketassist.geometry.sections import volume_below
from socketassist.review.layout import FLAT, Layout
from socketassist.review.places import patch_distance
from socketassist.review.socks import thickness_mm

LENGTHENED_SHARE = 0.45  # of the limb, from its tip, over which extra length is spread


def edited_surface(layout: Layout, depth: Array, edits: Edits) -> Chart:
    chart = layout.skin
    for patch in edits.patches.values():
        place = np.radians(patch.angle_deg), layout.datum_z + patch.up_mm
        place = place[0], float(np.clip(place[1], chart.heights.min(), chart.heights.max()))
        distance = patch_distance(chart, place, place, patch.half_width_mm, patch.half_height_mm)
        depth = depth + patch.depth_mm * (1 - smoothstep(distance, 2 * FLAT, 1))
    if edits.smooth_mm:
        depth = grid.close_pole(chart.blur(depth, edits.smooth_mm), 0.1 * chart.spine.cap)
    socket = layout.surface(depth - thickness_mm(edits.sock_ply))
    if edits.volume_percent:
        socket = _resized(layout, socket, edits.volume_percent)
    return _lengthened(layout, socket, edits.lengthen_mm) if edits.lengthen_mm else socket


def _resized(layout: Layout, socket: Chart, percent: float) -> Chart:
    """Everything but the reliefs over bone moves in or out evenly."""
    bony = sum(layout.shares[name] for name, zone in layout.template.zones.items() if zone.over_bone)
    step = layout.below_brim * (1 - bony) / layout.squareness
    wanted = volume_below(socket.points, layout.datum_z) + percent / 100 * layout.base_sizes[0]
    for _ in range(3):
        now, more = (
            volume_below(socket.spine.surface(socket.radii + mm * step), layout.datum_z) for mm in (0, 0.5)
        )
        socket = socket.with_radii(socket.radii + 0.5 * (wanted - now) / max(more - now, 1.0) * step)
    return socket


def _lengthened(layout: Layout, socket: Chart, mm: float) -> Chart:
    z, rings = socket.points[..., 2], len(socket.radii)
    drop = mm * (1 - smoothstep(z, z.min(), z.min() + max(LENGTHENED_SHARE * layout.length_mm, 3 * abs(mm))))
    reach = min(int(np.flatnonzero(drop.any(1)).max()) + 3, rings)
    stretched = socket.points[:reach] - drop[:reach, :, None] * np.array([0, 0, 1])
    radii = socket.spine.radii(grid.grid_mesh(stretched, open_top=True), z.shape[1])[0]
    return socket.with_radii(np.where(np.isfinite(radii) & (drop != 0), radii, socket.radii))
