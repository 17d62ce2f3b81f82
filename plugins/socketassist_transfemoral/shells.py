"""What is particular to an above-knee shell: its way in, its windows, a lanyard and the room for a knee."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from socketassist.plugin import Build, Design, Fabrication, Figure, Flag, Specification
from socketassist.toolkits.geometry import Array, norm
from socketassist.toolkits.sockets import Donning
from socketassist.toolkits.solids import Addition, Shell
from socketassist_legs.patients import is_small_child
from socketassist_legs.shells import LegShellBuilder
from socketassist_legs.windows import Window

from . import knee
from .lanyard import LANYARD_HARDWARE, lanyard_cuts

TIGHT_PERCENT = Figure(12, "assumed", "a thigh can be drawn through a girth about this much under its own")
TOO_TIGHT_PERCENT = Figure(18, "assumed", "a thigh can't be drawn through a girth this much under its own")
WINDOW_SHARE = 0.2  # a window's half height, of the wall from the socket's end to its edge
WINDOW_MIDDLE = 0.58  # and where on that wall it lies


class AboveKneeShellBuilder(LegShellBuilder):
    """The whole wall carries load, since a thigh bears all over, so no part of it is made lighter."""

    settings = (*LegShellBuilder.settings, *knee.SETTINGS)
    flexes_forwards = True

    def usual_settings(self, design: Design, fabrication: Fabrication) -> Iterator[tuple[str, Any]]:
        yield from super().usual_settings(design, fabrication)
        yield "inner_socket", bool(fabrication.windows)  # no thigh needs build-ups to get in
        yield "light_wall_mm", lambda chosen: chosen.wall_mm
        yield "valve_angle_deg", -45.0  # in front, where the hand reaches it and a seat doesn't press it
        if (held := design.template.suspension) and held.airtight:
            yield "valve", "small" if is_small_child(design) else True

    def datum_height_mm(self, specification: Specification) -> float | None:
        knee_mm = specification.knee_height_mm
        return knee_mm and float(knee_mm + specification.thigh_length_mm)

    def windows(self, design: Design) -> Iterator[Window]:
        """Over the muscles behind and in front. The side walls carry the load, and stay whole."""
        length = design.review.layout.length_mm
        for label, angle_deg, half_width in (("the hamstrings", 180, 42), ("the quadriceps", 10, 34)):
            if angle_deg < 90 and design.suspension == "lanyard":  # whose fastener lies there
                continue
            wall = length + min(design.review.brim_height_mm(np.radians(angle_deg)), 0)
            half_height = WINDOW_SHARE * wall / design.limb.size
            yield Window(label, angle_deg, WINDOW_MIDDLE * wall - length, half_width, half_height)

    def donning(self, specification: Specification) -> Donning:
        """A thigh takes any shape of its own girth, so only girths that it must pass can stop it."""
        review = specification.design.review
        rings = slice(review.socket.spine.cap, max(int(review.trim.min()), review.socket.spine.cap + 1))
        passing = np.maximum.accumulate(_girths(review.layout.base.points[rings]))
        short = (
            passing - _girths(review.unflared.points[rings])
            if review.trim.min() > rings.start
            else 0 * passing
        )
        percent, undercut_mm = float((100 * short / passing).max()), max(float(short.max()) / np.pi, 0)
        if percent <= TIGHT_PERCENT.value:
            return Donning(undercut_mm)
        flag = Flag(
            "entry",
            "alert" if percent > TOO_TIGHT_PERCENT.value else "warning",
            "shell",
            f"The limb must pass a girth that is {percent:.0f} % under its own.",
            "It may not get in, or a roll may be left over the brim. Ease the socket there.",
            TIGHT_PERCENT.citation,
            percent,
            (0.0, TIGHT_PERCENT.value),
        )
        return Donning(undercut_mm, (flag,))

    def additions(self, build: Build) -> Iterator[Addition]:
        yield from super().additions(build)
        if build.design.suspension == "lanyard":
            yield from lanyard_cuts(build)
        yield from knee.knee_room(build)

    def hardware(self, shell: Shell) -> Iterator[str]:
        yield from super().hardware(shell)
        if shell.specification.design.suspension == "lanyard":
            yield LANYARD_HARDWARE

    def assembly(self, shell: Shell) -> Iterator[str]:
        if shell.specification.design.suspension == "lanyard":
            yield "Round the edges of the lanyard's slot. Rivet its fastener on, and sink the heads inside."


def _girths(rings: Array) -> Array:
    return norm(rings - np.roll(rings, 1, axis=1)).sum(1)
