"""What is particular to a below-knee shell: where it is loaded, its windows, and the medial wedge."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from socketassist.plugin import Build, Design, Fabrication, Figure, Flag, Setting, Specification
from socketassist.toolkits.geometry import Array, Frame, smoothstep, spoke_angles, wrap
from socketassist.toolkits.sockets import Donning
from socketassist.toolkits.solids import Addition, Shell
from socketassist_legs.shells import LegShellBuilder, also_as_proposed
from socketassist_legs.windows import Window

from . import wedge

_LOADED = "where a socket takes the limb's weight, or passes it to the adapter"
COLLAR_MM = (Figure(-18.0, "assumed", _LOADED), Figure(10.0, "assumed", _LOADED))  # from the tendon
FRONT_DEG = Figure(45.0, "assumed", "the front wall is bent hardest, late in stance")
END_MM = Figure(25.0, "assumed", _LOADED)
THIGH_BEARS = Figure(0.25, "assumed", "of the shank's firmness: the knee bends, so the thigh gives way")
OVER_KNEE_MM = (10.0, 40.0)  # above the tendon, where the shank gives way to the thigh
BLEND_MM = 12.0
CARVE_EDGE = (0.5, 0.9)  # of the way to a carve's edge: the wall thins over its last, shallow part

# fmt: off
WEDGE = Setting("medial_wedge", "Medial wedge", "switch", False, group="Parts",
                applies=lambda chosen: bool(chosen.medial_wedge) or wedge.has_room(chosen.design),
                about="A removable grip above the medial condyle. Usual where the knee can't get in without.")
# fmt: on


class BelowKneeShellBuilder(LegShellBuilder):
    settings = (*LegShellBuilder.settings, WEDGE)

    def usual_settings(self, design: Design, fabrication: Fabrication) -> Iterator[tuple[str, Any]]:
        yield from super().usual_settings(design, fabrication)
        has_build_ups = fabrication.inner_socket or fabrication.windows  # an inner socket has its own
        if design.suspension and not has_build_ups:
            yield "medial_wedge", also_as_proposed(wedge.is_needed)

    def unloaded(self, design: Design) -> Array:
        """(rings, spokes): 1 away from the carves, the collar at the tendon, the front wall and the end."""
        layout, scale = design.review.layout, design.limb.scale
        up = (layout.skin.heights - layout.datum_z) / scale
        low, high = (figure.value for figure in COLLAR_MM)
        above, below = smoothstep(up, high, high + BLEND_MM), 1 - smoothstep(up, low - BLEND_MM, low)
        from_front = np.abs(wrap(spoke_angles(up.shape[1]))) - np.radians(FRONT_DEG.value)
        below *= smoothstep(from_front * layout.skin.radii, 0, BLEND_MM)
        below *= smoothstep(up + layout.length_mm / scale, END_MM.value, END_MM.value + BLEND_MM)
        wings_carry = design.suspension == "supracondylar"
        unloaded = below + above * (not wings_carry)
        for name, distance in layout.distances.items():
            if design.target_mm(name) > 0:
                unloaded *= smoothstep(distance, *CARVE_EDGE)
        return unloaded

    def knee_z(self, design: Design, bench: Frame) -> float:
        return float(bench.to_local(np.zeros(3))[2])

    def bearing(self, design: Design) -> Array:
        layout = design.review.layout
        above = smoothstep((layout.skin.heights - layout.datum_z) / design.limb.scale, *OVER_KNEE_MM)
        return 1 - (1 - THIGH_BEARS.value) * above

    def windows(self, design: Design) -> Iterator[Window]:
        """Over the two bony points that most often hurt, and over the calf below the popliteal support."""
        layout, limb = design.review.layout, design.limb
        for name, label, width, height in (
            ("fibular_head", "the fibular head", 18, 22),
            ("distal_tibia", "the tibia's end", 15, 22),
        ):
            angle, z = layout.skin.place_of(limb.local(name))
            yield Window(label, float(np.degrees(angle)), z - layout.datum_z, width, height)
        yield Window("the calf", 180, -0.55 * layout.length_mm, 24, 0.2 * layout.length_mm / limb.size)

    def room_inside(self, specification: Specification) -> Iterator[Array]:
        return wedge.room_inside(specification)

    def donning(self, specification: Specification) -> Donning | None:
        return wedge.donning(specification)

    def additions(self, build: Build) -> Iterator[Addition]:
        yield from wedge.wedge_parts(build)
        yield from super().additions(build)

    def flags(self, specification: Specification) -> Iterator[Flag]:
        yield from super().flags(specification)
        yield from wedge.flags(specification)

    def assembly(self, shell: Shell) -> Iterator[str]:
        if any(part.name == "medial_wedge" for part in shell.parts):
            yield "The medial wedge's bar must press into its slot, and push out again. Don't glue it."
