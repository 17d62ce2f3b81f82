"""The socket's surface once the edits that aren't zone depths have been made to it."""

from collections.abc import Iterator

import numpy as np

from socketassist.core.edits import Edits, Patch
from socketassist.core.flags import Flag
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, smoothstep
from socketassist.geometry.chart import Chart
from socketassist.geometry.sections import volume_below
from socketassist.socket.layout import FLAT, TRIMMED, Layout
from socketassist.socket.measurement import Review
from socketassist.socket.places import patch_distance
from socketassist.socket.socks import thickness_mm

_OWN = "derived: from the edit's place on this socket"
LENGTHENED_SHARE = 0.45  # of the limb, from its tip, over which extra length is spread


def edited_surface(layout: Layout, depth: Array, edits: Edits) -> Chart:
    chart = layout.skin
    for patch in edits.patches.values():
        depth = depth + patch.depth_mm * (1 - smoothstep(_patch_distance(layout, patch), 2 * FLAT, 1))
    if edits.smooth_mm:
        depth = grid.close_pole(chart.blur(depth, edits.smooth_mm), 0.1 * chart.spine.cap)
    socket = layout.surface(depth - thickness_mm(edits.sock_ply))
    if edits.volume_percent:
        socket = _resized(layout, socket, edits.volume_percent)
    return _lengthened(layout, socket, edits.lengthen_mm) if edits.lengthen_mm else socket


def _resized(layout: Layout, socket: Chart, percent: float) -> Chart:
    """Everything but the reliefs over bone moves in or out evenly."""
    bony = sum(layout.shares[name] for name, zone in layout.template.zones.items() if zone.over_bone)
    step = layout.below_brim * (1 - bony) / layout.ray_cosine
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


def without_effect(review: Review, edits: Edits) -> Iterator[Flag]:
    """Flags for the edits that lie where the socket isn't."""
    layout, advice = review.layout, "Move it, or raise the brim there."
    chart, idle = layout.skin, {name: review.label(name) for name in edits.depths if name in review.trimmed}
    for name, patch in edits.patches.items():
        if _patch_distance(layout, patch)[review.inside].min() > TRIMMED:
            idle[name] = f"{name} (above the brim)"
        elif (past := chart.heights.min() - layout.datum_z - patch.up_mm) > patch.half_height_mm:
            message = f"{name} is {past:.0f} mm past the limb's end, and was put on the end instead."
            yield Flag("misplaced_edit", "warning", "socket", message, "Check its height.", _OWN)
    for name, label in idle.items():
        message = f"{label}: this edit hardly changes the socket."
        yield Flag(
            "misplaced_edit", "warning", name if name in review.zones else "socket", message, advice, _OWN
        )


def _patch_distance(layout: Layout, patch: Patch) -> Array:
    heights = layout.skin.heights
    place = (
        np.radians(patch.angle_deg),
        float(np.clip(layout.datum_z + patch.up_mm, heights.min(), heights.max())),
    )
    return patch_distance(layout.skin, place, place, patch.half_width_mm, patch.half_height_mm)
