"""Whether the limb can get into the socket."""

from dataclasses import dataclass

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, decimals_apart
from socketassist.fabrication.specification import Specification
from socketassist.fabrication.wall import flare_length_mm
from socketassist.geometry.arrays import Array, norm
from socketassist.geometry.chart import Chart
from socketassist.geometry.sections import curve_at

SQUEEZE_MM = Figure(6.0, "assumed", "soft tissue gives about this much more than a style allows for")
EASY_SHARE = Figure(0.6, "assumed", "of the undercut that a style allows: what a wedge or a build-up leaves")
STRETCH_MM = Figure(12.0, "assumed", "a soft inner socket stretches about a tenth of its width over the limb")
MAX_BUILD_UP_MM = Figure(12.0, "assumed", "a thicker build-up is too stiff to stretch")
BUILD_UP_PASSES, BUILD_UP_BLEND_MM = 4, 8.0
BLEND_GAIN = 1.3  # blending takes about this much off a build-up's peak
ACROSS = ("from front to back", "diagonally", "from side to side", "diagonally")


@dataclass(frozen=True)
class Donning:
    """How much narrower than the limb the way in is, at worst, and any `entry` flag about it."""

    undercut_mm: float
    flags: tuple[Flag, ...] = ()


def donning(specification: Specification) -> Donning:
    """The level's judgement, or else that of a rigid limb which goes straight in."""
    return specification.builder.donning(specification) or straight_donning(specification)


def straight_donning(specification: Specification, socket: Chart | None = None) -> Donning:
    """For a rigid limb that goes straight in. `socket` is the inside, if a part is taken out to don it."""
    review, making = specification.design.review, specification.design.template.making
    socket = socket or review.socket
    short, angle_deg = undercut(review.layout.base, socket, highest_gate_ring(specification))
    if specification.inner_socket:  # the limb enters that first, and the two then enter the frame
        frame = socket.with_radii(socket.radii + build_up(specification, socket))
        into_frame = undercut(review.layout.base, frame, highest_gate_ring(specification))
        short, angle_deg = max((short - STRETCH_MM.value, angle_deg), into_frame)
    if short <= (allowed := making.undercut_mm):
        return Donning(short)
    flag = Flag(
        "entry",
        "alert" if short > allowed + SQUEEZE_MM.value else "warning",
        "shell",
        f"The limb must pass a place {short:.{decimals_apart(short, allowed, 1)}f} mm narrower than itself, "
        f"{ACROSS[round(angle_deg / 45) % 4]}. This style allows {allowed:g} mm.",
        "It may not get in. Ease the carves or lower the trimline there"
        + ("." if specification.inner_socket else ", or add a soft inner socket."),
        making.citation,
        short,
        (0.0, allowed),
    )
    return Donning(short, (flag,))


def build_up(specification: Specification, socket: Chart) -> Array:
    """(rings, spokes): how much thicker a soft inner socket is where it fills an undercut.

    It goes on to the limb first and stretches over it. Its outside then slides into the frame.
    """
    limb, allowed = specification.design.review.layout.base, specification.design.template.making.undercut_mm
    top, added = highest_gate_ring(specification), np.zeros(socket.radii.shape)
    for _ in range(BUILD_UP_PASSES):
        short = shortfall(limb, socket.with_radii(socket.radii + added), top)
        if short.max() <= allowed:
            break
        each_side = np.maximum(short - EASY_SHARE.value * allowed, 0) / 2
        each_side = np.pad(each_side, ((0, len(added) - len(short)), (0, 0)), "edge")
        added = np.minimum(
            added + socket.blur(each_side, BUILD_UP_BLEND_MM) * BLEND_GAIN, MAX_BUILD_UP_MM.value
        )
    return added


def highest_gate_ring(specification: Specification) -> Array:
    """(spokes,): the highest ring that can stop the limb. Above the middle of its flare, the brim opens."""
    review = specification.design.review
    flare = flare_length_mm(specification.wall_mm, specification.flare_mm) / 2
    return np.maximum(review.trim - flare / review.socket.spacing[0], review.trim / 2)


def shortfall(limb: Chart, socket: Chart, top: Array) -> Array:
    """(rings, spokes): how much narrower the socket is at each node than the limb that must pass it.

    Each point of the wall up to the ring `top` makes a gate with the one opposite, or with the opposite
    brim where that is lower. The limb must pass that gate at its widest below it.
    """
    half, count = len(top) // 2, min(int(top.max()) + 2, len(socket.radii))
    rings = np.minimum(np.arange(count)[:, None], top)
    wall = np.where((rings < top)[..., None], socket.points[:count], curve_at(socket.points, top))
    gates = norm(wall - np.roll(wall, half, axis=1))
    widths = np.maximum.accumulate(norm(limb.points[:count] - np.roll(limb.points[:count], half, axis=1)))
    lower = np.minimum(rings, np.roll(rings, half, axis=1))
    passing = np.take_along_axis(widths, np.minimum(np.round(lower).astype(int), count - 1), 0)
    # On the way into the closed end the limb only gets narrower, and is meant to be squeezed.
    return np.where(lower >= min(socket.spine.cap, top.min()), passing - gates, -np.inf)


def undercut(limb: Chart, socket: Chart, top: Array) -> tuple[float, float]:
    """The worst `shortfall`, and the angle across which it lies."""
    short = shortfall(limb, socket, top)
    worst = np.unravel_index(short.argmax(), short.shape)
    return max(float(short[worst]), 0.0), float(worst[1] * 360 / len(top) % 180)
