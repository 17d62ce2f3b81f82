"""What an order says of an arm: the things to buy, and how they go together."""

import math
from collections.abc import Iterator

from socketassist.toolkits.solids import Shell

from .forearm import JOINT_GAP_MM, SCREWS, SPIGOT_MM, clearance_mm
from .myoelectric import MUSCLES
from .settings import has_straps

_SIZE = "{:g} by {:g} by {:g} mm"


def hardware(shell: Shell) -> Iterator[str]:
    """An electrode or a battery is listed for a pocket that was made, and named as missing otherwise."""
    made, placed = shell.specification, {each.key for each in shell.dimensions}
    if "forearm_mm" not in placed:
        return
    if holes := made.fitting.side_holes:
        yield f"A wrist unit, and {len(holes)} screws to hold it, for holes of {holes[0].diameter_mm:g} mm."
    if made.construction == "two_piece":
        yield f"{SCREWS} self-tapping M3 screws, at most {_longest_screw_mm(shell)} mm long."
    if made.control == "myoelectric":
        if count := sum(f"{muscle}_below_mm" in placed for muscle in MUSCLES):
            size = _SIZE.format(*made.electrode_mm)
            yield f"{count} electrode{'s' * (count > 1)} of {size}, with a lead each."
        if count < len(MUSCLES):
            yield "There wasn't room for every electrode: ask the clinic."
        if "battery_angle_deg" in placed:
            yield f"A battery of {_SIZE.format(*made.battery_mm)}, with its lead."
        else:
            yield "A battery to be carried outside, since there is no bay for one."
    if made.control == "body_powered":
        yield f"A control cable in a housing {made.cable_mm:g} mm across, and a harness."
    if has_straps(made):
        yield f"2 flexible hinges or straps, {made.strap_mm:g} mm wide, and their cuff or harness."
    if made.fitting.holes:
        yield "The clinic chooses the hand or hook."


def assembly(shell: Shell) -> Iterator[str]:
    """In the order of the work."""
    made = shell.specification
    if not (length_mm := shell.dimension("forearm_mm")):
        return
    if made.control == "myoelectric":
        yield "Seat the electrodes from inside the socket, and run every lead down the hollow to the wrist."
    if made.construction == "two_piece":
        yield "Slide the outer forearm over the shell's collar, and screw it on. No screw may go through."
    if made.control == "body_powered":
        yield "Pass the cable's housing through its guides."
    if has_straps(made):
        yield "Pass the straps through their slots."
    yield f"The forearm is {length_mm:.0f} mm long, from the olecranon to the wrist's face."


def _longest_screw_mm(shell: Shell) -> int:
    """Its pilot hole ends in the collar, or else halfway through the socket's wall."""
    made = shell.specification
    in_collar = made.forearm_wall_mm + JOINT_GAP_MM.value + SPIGOT_MM
    return math.floor(min(in_collar, clearance_mm(made) + shell.wall_range_mm[0] / 2))
