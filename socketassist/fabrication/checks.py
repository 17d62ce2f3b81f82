"""What to know about a shell before it is printed."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, over_limit
from socketassist.core.template import Making
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, norm, unit
from socketassist.geometry.chart import Chart
from socketassist.geometry.mesh import Mesh

if TYPE_CHECKING:
    from socketassist.fabrication.shell import Shell

WALL_TOLERANCE_MM = 0.2
OVERHANG_DEG = Figure(45.0, "assumed", "filament printers need supports past about this angle from upright")
OVERHANG_MM2 = Figure(200.0, "assumed", "smaller patches of overhang usually print without supports")
THIN_SHARE = Figure(0.75, "assumed", "walls of two thirds of a leg's usual thickness have failed in use")
SQUEEZE_MM = Figure(6.0, "assumed", "soft tissue gives about this much more than a style allows for")
OFF_CENTRE_MM = Figure(4.0, "assumed", "a liner's pin can't lean further than this to find its lock")


def overhang_mm2(blank: Mesh) -> float:
    """The area above the bed that faces down too steeply. The blank has no holes, whose roofs are bridged."""
    steep = unit(blank.area_vectors)[:, 2] < -np.sin(np.radians(OVERHANG_DEG.value))
    return float(blank.areas[steep & (blank.vertices[blank.faces, 2].min(1) > 0)].sum())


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


def shell_flags(shell: "Shell", making: Making) -> Iterator[Flag]:
    yield from _wall(shell, making)
    yield from _entry(shell, making)
    yield from _printing(shell)
    yield from _openings(shell)


def _wall(shell: "Shell", making: Making) -> Iterator[Flag]:
    chosen = shell.plan.wall_mm
    if chosen < making.wall_mm:
        yield Flag(
            "thin_wall",
            "alert" if chosen < THIN_SHARE.value * making.wall_mm else "warning",
            "shell",
            f"The wall is {chosen:g} mm thick, under this style's usual {making.wall_mm:g} mm.",
            "No strength is calculated. Thicken it, or reinforce and test the socket before it bears load.",
            making.citation,
            chosen,
            (making.wall_mm, 15.0),
        )


def _entry(shell: "Shell", making: Making) -> Iterator[Flag]:
    allowed = making.undercut_mm
    if shell.undercut_mm > allowed:
        across = ("from front to back", "diagonally", "from side to side", "diagonally")
        yield Flag(
            "entry",
            "alert" if shell.undercut_mm > allowed + SQUEEZE_MM.value else "warning",
            "shell",
            f"The limb must pass a place {shell.undercut_mm:.1f} mm narrower than itself, "
            f"{across[round(shell.undercut_angle_deg / 45) % 4]}. This style allows {allowed:g} mm.",
            "It may not get in. Ease the carves or lower the trimline there, or plan a soft insert or a "
            "window.",
            making.citation,
            shell.undercut_mm,
            (0.0, allowed),
        )


def _printing(shell: "Shell") -> Iterator[Flag]:
    yield from over_limit(
        shell.overhang_mm2,
        OVERHANG_MM2,
        "overhang",
        "info",
        "shell",
        f"{shell.overhang_mm2 / 100:.0f} cm² of the shell overhangs by more than {OVERHANG_DEG.value:g} "
        "degrees.",
        "Print it with supports, and smooth any marks that they leave inside.",
    )
    if shell.topples:
        yield Flag(
            "topples",
            "info",
            "shell",
            "At this alignment the shell's weight falls outside its base.",
            "Hold it to the bed with a brim or supports while it prints.",
            "derived: the centre of its volume against its flat face",
        )
    (*across, height), (*bed, headroom) = shell.size_mm, shell.plan.printer_mm
    if height > headroom or (np.sort(across) > np.sort(bed)).any():
        size, room = (" x ".join(f"{mm:.0f}" for mm in box) for box in (shell.size_mm, shell.plan.printer_mm))
        yield Flag(
            "too_large",
            "warning",
            "shell",
            f"The shell measures {size} mm, and the printer takes {room} mm.",
            "Use a larger printer and give its size as printer_mm, or carve the mould instead.",
            "derived: the shell's bounding box against the printer's",
        )


def _openings(shell: "Shell") -> Iterator[Flag]:
    plan = shell.plan
    opens = any(cut.name == "opening" for cut in shell.cuts)
    if opens:
        off = float(np.hypot(plan.anterior_mm, plan.lateral_mm))
        yield from over_limit(
            off,
            OFF_CENTRE_MM,
            "opening_off_centre",
            "warning",
            "fitting",
            f"The offsets put the fitting's opening {off:.0f} mm from the middle of the socket's end.",
            "A liner's pin may miss it. Make the offset below the lock instead.",
        )
    if plan.valve and (opens or shell.vents):
        yield Flag(
            "valve_leaks",
            "warning",
            "valve",
            "The socket has a valve, but "
            f"{'its vents let' if shell.vents else 'the opening in its end lets'} air in.",
            "It can't hold suction unless they are sealed." if shell.vents else "Use a lock that seals.",
            "derived: suction needs an airtight socket",
        )
    if plan.vents and not shell.vents:
        yield Flag(
            "no_vents",
            "info",
            "shell",
            "There is no room for a vent between the end, the zones and the brim.",
            "Choose a smaller vent_diameter_mm.",
            "assumed: vents keep clear of shaped zones and of the brim",
        )
