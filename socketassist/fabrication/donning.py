"""Whether the limb can get into the socket."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from socketassist.core import registry
from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag
from socketassist.fabrication.specification import Specification
from socketassist.fabrication.wall import flare_length_mm
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, norm
from socketassist.geometry.chart import Chart

SQUEEZE_MM = Figure(6.0, "assumed", "soft tissue gives about this much more than a style allows for")
ACROSS = ("from front to back", "diagonally", "from side to side", "diagonally")


@dataclass(frozen=True)
class Donning:
    """How much narrower than the limb the way in is, at worst, and any `entry` flag about it."""

    undercut_mm: float
    flags: tuple[Flag, ...] = ()


@registry.hook
def check_donning(specification: Specification) -> Iterable[Donning]:
    """This plugin's own judgement, in place of a limb that goes straight in. It runs on every edit."""
    return ()


def donning(specification: Specification) -> Donning:
    """A plugin's judgement, or else that of a rigid limb which goes straight in."""
    return next(iter(check_donning(specification)), None) or straight_donning(specification)


def straight_donning(specification: Specification, socket: Chart | None = None) -> Donning:
    """For a rigid limb that goes straight in. `socket` is the inside, if a part is taken out to don it."""
    review, making = specification.design.review, specification.design.template.making
    socket = socket or review.socket
    # Above the middle of the flare, the brim opens and lets the limb in.
    flare = flare_length_mm(specification.wall_mm, specification.flare_mm) / 2
    top = np.maximum(review.trim - flare / socket.spacing[0], review.trim / 2)
    short, angle_deg = undercut(review.layout.base, socket, top)
    if short <= (allowed := making.undercut_mm):
        return Donning(short)
    flag = Flag(
        "entry",
        "alert" if short > allowed + SQUEEZE_MM.value else "warning",
        "shell",
        f"The limb must pass a place {short:.1f} mm narrower than itself, "
        f"{ACROSS[round(angle_deg / 45) % 4]}. This style allows {allowed:g} mm.",
        "It may not get in. Ease the carves or lower the trimline there, or plan a soft insert or a window.",
        making.citation,
        short,
        (0.0, allowed),
    )
    return Donning(short, (flag,))


def undercut(limb: Chart, socket: Chart, top: Array) -> tuple[float, float]:
    """How much narrower the socket is than the limb that must pass it, at worst, and across which angle.

    Each point of the wall up to the ring `top` makes a gate with the one opposite, or with the opposite
    brim where that is lower. The limb must pass that gate at its widest below it.
    """
    spoke = np.arange(len(top), dtype=float)[None]
    half = len(top) // 2
    rings = np.minimum(np.arange(int(top.max()) + 2)[:, None], top)
    wall = grid.look_up(socket.points, rings, spoke)
    gates = norm(wall - np.roll(wall, half, axis=1))
    widths = np.maximum.accumulate(norm(limb.points - np.roll(limb.points, half, axis=1)))
    lower = np.minimum(rings, np.roll(rings, half, axis=1))
    # On the way into the closed end the limb only gets narrower, and is meant to be squeezed.
    short = np.where(
        lower >= min(socket.spine.cap, top.min()), grid.look_up(widths, lower, spoke) - gates, -np.inf
    )
    worst = np.unravel_index(short.argmax(), short.shape)
    return max(float(short[worst]), 0.0), float(worst[1] * 360 / len(top) % 180)
