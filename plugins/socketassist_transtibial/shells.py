"""How a below-knee socket is usually made: its wall, its alignment, and each suspension's hardware."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from socketassist.plugin import (
    SQUEEZE_MM,
    Array,
    Design,
    Edits,
    Fabrication,
    Figure,
    Flag,
    Plan,
    Review,
    Setting,
    Specification,
    smoothstep,
    spoke_angles,
    thin_wall,
    wrap,
)

from . import wedge

LIGHT_SHARE = Figure(0.7, "assumed", "of the loaded wall, between the areas that carry the load")
SMALL_CHILD = Figure(0.85, "assumed", "of an adult's size: a larger child takes an adult's hardware")
CHILD_KG = Figure(45.0, "assumed", "children's components are usually rated to about this weight")
HEAVY_KG = Figure(
    100.0, "assumed", "the usual wall is meant for an average adult, and has not been load tested"
)
CHILD_WALL_SHARE = Figure(0.75, "assumed", "of an adult's wall")
_LOADED = "where a socket takes the limb's weight, or passes it to the fitting"
COLLAR_MM = (Figure(-18.0, "assumed", _LOADED), Figure(10.0, "assumed", _LOADED))  # from the tendon
FRONT_DEG = Figure(45.0, "assumed", "the front wall is bent hardest, late in stance")
END_MM = Figure(25.0, "assumed", _LOADED)
BLEND_MM = 12.0
CARVE_EDGE = (0.5, 0.9)  # of the way to a carve's edge: the wall thins over its last, shallow part
PIN_LEAN_DEG = Figure(15.0, "assumed", "a liner's pin finds its lock up to about this angle")
_PROPOSALS = WeakKeyDictionary[Plan, Review]()  # every edit asks about the same proposal

# fmt: off
SETTINGS = (
    Setting("light_wall_mm", "Wall where unloaded", "number", lambda chosen: chosen.wall_mm, "mm", (1.5, 15),
            level="transtibial", about="Over the calf and in the wings. It follows a wall that you type."),
    Setting("windows", "Windows in the frame", "switch", False, group="Parts", level="transtibial",
            about="Over the fibular head, the tibia's end and the calf. They need a soft inner socket."),
    Setting("medial_wedge", "Medial wedge", "switch", False, group="Parts", level="transtibial",
            applies=lambda chosen: bool(chosen.medial_wedge) or wedge.has_room(chosen.design),
            about="A removable grip above the medial condyle. Usual where the knee can't get in without."),
)
# fmt: on


def is_small_child(design: Design) -> bool:
    """Whether a child's wall and hardware suit this limb."""
    limb = design.limb
    return limb.is_child and limb.size < SMALL_CHILD.value and (limb.patient.weight_kg or 0) <= CHILD_KG.value


def is_heavy(design: Design) -> bool:
    """Whether the patient weighs more than the usual wall is meant for."""
    return (design.limb.patient.weight_kg or 0) > HEAVY_KG.value


def _is_bulbous(specification: Specification) -> bool:
    """Whether no rigid socket of this shape would let the limb in."""
    allowed = specification.design.template.making.undercut_mm + SQUEEZE_MM.value
    return wedge.rigid_undercut_mm(specification) > allowed


def _also_as_proposed(needs_part: Callable[[Specification], bool]) -> Callable[[Specification], bool]:
    """A part is usual only if the proposal needed it too. An edit that chokes the socket is flagged."""

    def usual(specification: Specification) -> bool:
        design = specification.design
        if not needs_part(specification):
            return False
        if design.edits == Edits():
            return True
        if design.plan not in _PROPOSALS:
            _PROPOSALS[design.plan] = design.with_edits(Edits()).review
        proposal = replace(design, review=_PROPOSALS[design.plan], edits=Edits())
        return needs_part(Specification(proposal, specification.fabrication))

    return usual


def usual_settings(design: Design, fabrication: Fabrication) -> Iterator[tuple[str, Any]]:
    """A design from a template that names no suspension keeps one wall all over, on the limb's axis."""
    yield (
        "inner_socket",
        bool(fabrication.windows) or (_also_as_proposed(_is_bulbous) if design.suspension else False),
    )
    yield "alignment", "plumb_lines" if design.suspension else "limb_axis"
    if design.suspension is None:
        return
    child, making = is_small_child(design), design.template.making
    wall_mm = making.wall_mm * (CHILD_WALL_SHARE.value if child else 1)
    yield "wall_mm", wall_mm
    if not (fabrication.inner_socket or fabrication.windows):  # an inner socket has its own build-ups
        yield "medial_wedge", _also_as_proposed(wedge.is_needed)
    if fabrication.wall_mm is None and not (fabrication.windows or is_heavy(design)):  # they need it all
        yield "light_wall_mm", round(LIGHT_SHARE.value * wall_mm, 1)
    if making.fitting == "four_hole":
        yield "fitting", ("shuttle_lock" if design.suspension == "pin" else "four_hole") + "_child" * child
    if design.suspension == "suction":
        yield "valve", "small" if child else True


def wall_thickness(specification: Specification) -> Array:
    """(rings, spokes): `wall_mm` where the socket is loaded, and `light_wall_mm` between."""
    spared = max(specification.wall_mm - specification.light_wall_mm, 0)
    return specification.wall_mm - spared * _unloaded(specification.design)


def _unloaded(design: Design) -> Array:
    """(rings, spokes): 1 away from the carves, the collar at the tendon, the front wall and the end."""
    layout, scale = design.review.layout, design.limb.scale
    up = (layout.skin.heights - layout.datum_z) / scale
    low, high = (figure.value for figure in COLLAR_MM)
    above, below = smoothstep(up, high, high + BLEND_MM), 1 - smoothstep(up, low - BLEND_MM, low)
    from_front = np.abs(wrap(spoke_angles(up.shape[1]))) - np.radians(FRONT_DEG.value)
    below *= smoothstep(from_front * layout.skin.radii, 0, BLEND_MM)
    below *= smoothstep(up + layout.length_mm / scale, END_MM.value, END_MM.value + BLEND_MM)
    unloaded = below + above * (design.suspension != "supracondylar")  # then the wings carry the prosthesis
    for name, distance in layout.distances.items():
        if design.target_mm(name) > 0:
            unloaded *= smoothstep(distance, *CARVE_EDGE)
    return unloaded


def flags(specification: Specification) -> Iterator[Flag]:
    """Whether the hardware, the parts and the wall suit the suspension and each other."""
    suspension, fitting = specification.design.suspension, specification.fitting
    lean = specification.flexion_deg + specification.contracture_deg
    if specification.inner_socket and not (specification.fabrication.inner_socket or specification.windows):
        yield Flag(
            "needs_inner_socket",
            "info",
            "inner_socket",
            "The limb is too bulbous to enter a rigid socket, so it has a soft inner one with build-ups.",
            "Print both. The inner socket goes on to the limb first; slit it if it won't stretch enough.",
            SQUEEZE_MM.citation,
        )
    if suspension == "pin" and not fitting.opens:
        yield Flag(
            "no_lock",
            "alert",
            "fitting",
            "The socket is shaped for a pin, but its fitting has no opening for one.",
            "Choose a fitting with a lock, or another suspension.",
            "derived: nothing else holds this socket on",
        )
    if fitting.opens and lean > PIN_LEAN_DEG.value:
        yield Flag(
            "pin_leans",
            "warning",
            "fitting",
            f"The liner's pin meets its lock at {lean:g} degrees.",
            "Set less of the flexion in the socket, and the rest in the adapter below the lock.",
            PIN_LEAN_DEG.citation,
            lean,
            (0.0, PIN_LEAN_DEG.value),
        )
    if suspension == "suction" and not specification.valve:
        yield Flag(
            "no_valve",
            "warning",
            "valve",
            "The socket is shaped for suction, but has no valve to let the air out.",
            "Add the valve port, or drill one.",
            "derived: the limb can't enter a sealed socket",
        )
    if suspension == "sleeve" and specification.vents and not specification.valve:
        yield Flag(
            "sleeve_leaks",
            "info",
            "shell",
            "The vents let air in, so the sleeve holds by its grip alone.",
            "Leave them out if the limb pistons.",
            "derived: a sleeve holds partly by sealing the socket",
        )
    if specification.valve and specification.windows and specification.inner_socket:
        yield Flag(
            "valve_leaks",
            "warning",
            "inner_socket",
            "Air can reach the valve's bore from the windows, between the frame and the inner socket.",
            "Use a valve that seals against the inner socket.",
            "derived: suction needs an airtight socket",
        )
    if specification.windows and not specification.inner_socket:
        yield Flag(
            "no_windows",
            "warning",
            "shell",
            "The windows are left out, because flesh would swell through them.",
            "Add the soft inner socket.",
            "derived: the limb needs support all over",
        )
    if specification.fabrication.light_wall_mm and specification.wall_mm >= (
        usual := specification.usual("wall_mm")
    ):
        least = usual if is_heavy(specification.design) else round(LIGHT_SHARE.value * usual, 1)
        yield from thin_wall(specification, "light_wall_mm", least, " where it is unloaded")
    yield from _heavy_patient(specification)
    yield from wedge.flags(specification)


def _heavy_patient(specification: Specification) -> Iterator[Flag]:
    if is_heavy(specification.design):
        weight = specification.design.limb.patient.weight_kg
        yield Flag(
            "heavy_patient",
            "warning",
            "shell",
            f"The patient weighs {weight:g} kg, and the usual wall and fitting are meant for up to "
            f"{HEAVY_KG.value:g} kg." + " Windows weaken the frame further." * specification.windows,
            "No strength is calculated. Thicken or reinforce the wall, check each component's weight limit, "
            "and test the socket before it bears load.",
            HEAVY_KG.citation,
            weight,
            (0.0, HEAVY_KG.value),
        )
