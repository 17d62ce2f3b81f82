"""How a leg's socket is usually made: its wall, its alignment, its adapter and its inner socket."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from socketassist.plugin import Build, Design, Fabrication, Figure, Flag, Patient, Setting, Specification
from socketassist.toolkits.geometry import Array, Frame
from socketassist.toolkits.sockets import SQUEEZE_MM, highest_gate_ring, undercut
from socketassist.toolkits.solids import (
    BASES,
    PLAIN,
    Addition,
    DistalFitting,
    ProofLoad,
    ProvedShellBuilder,
    Shell,
    middle,
)

from .fittings import fitting_flags, weight_beside
from .patients import HEAVY_KG, is_heavy, is_small_child
from .proof_loads import loads_about, usual_base
from .suspensions import hardware_flags
from .windows import Window, window_cuts

LIGHT_SHARE = Figure(0.7, "assumed", "of the loaded wall, between the areas that carry the load")
CHILD_WALL_SHARE = Figure(0.75, "assumed", "of an adult's wall")
KNEE_UNDER_FITTING_MM = Figure(40.0, "assumed", "from the socket's face to a prosthetic knee's axis")
KNEE_SHARE = Figure(0.285, "assumed", "of stature: the knee's joint line above the floor, barefoot")
SHOE_MM = Figure(25.0, "assumed", "an everyday shoe's heel")


def _usual_knee_height_mm(specification: Specification) -> float | None:
    height_cm = specification.design.limb.patient.height_cm
    return height_cm and float(round(10 * KNEE_SHARE.value * height_cm + SHOE_MM.value))


# fmt: off
SETTINGS = (
    Setting("light_wall_mm", "Wall where unloaded", "number", lambda chosen: chosen.wall_mm, "mm", (1.5, 15),
            about="Between the areas that carry the load. It follows a wall that you type."),
    Setting("reinforce", "Reinforce where needed", "switch", False,
            applies=lambda chosen: bool(chosen.design.limb.patient.weight_kg),
            about="Thickens the wall where the strength estimate needs it. Usual unless you type a wall."),
    Setting("base", "Base", "choice", usual_base, choices=(PLAIN, *BASES), group="Hardware",
            about="How the nuts are set. Strong and heavy are taller, with wide washers and longer bolts."),
    Setting("windows", "Windows in the frame", "switch", False, group="Parts",
            about="Over bony points and large muscles. They need a soft inner socket."),
    Setting("knee_height_mm", "Knee height", "number", _usual_knee_height_mm, "mm", (120, 750),
            group="Height", option="knee-height", about="From the floor to the other leg's knee joint line, "
            "standing in the shoe. With no other leg, the height that both knees are to have."),
)
# fmt: on


def also_as_proposed(needs_part: Callable[[Specification], bool]) -> Callable[[Specification], bool]:
    """A part is usual only if the proposal needed it too. An edit that chokes the socket is flagged."""

    def usual(specification: Specification) -> bool:
        if not needs_part(specification):
            return False
        proposed = specification.as_proposed()
        return proposed is specification or needs_part(proposed)

    return usual


def undercut_mm(specification: Specification, room: Array | float) -> float:
    """The undercut of a rigid socket whose inside is moved out by `room`."""
    review = specification.design.review
    inside = review.socket.with_radii(review.socket.radii + room)
    return undercut(review.layout.base, inside, highest_gate_ring(specification))[0]


def _is_bulbous(specification: Specification) -> bool:
    """Whether no rigid socket of this shape would let the limb in, once its removable parts are out."""
    allowed = specification.design.template.making.undercut_mm + SQUEEZE_MM.value
    return undercut_mm(specification, sum(specification.builder.room_inside(specification), 0.0)) > allowed


def _least_walls(design: Design, fabrication: Fabrication) -> dict[str, float]:
    """The thinnest that the loaded wall and the light one may be. Windows and a heavy patient need it all."""
    wall_mm = design.template.making.wall_mm * (CHILD_WALL_SHARE.value if is_small_child(design) else 1)
    if fabrication.wall_mm is None and not (fabrication.windows or is_heavy(design)):
        return {"wall_mm": wall_mm, "light_wall_mm": round(LIGHT_SHARE.value * wall_mm, 1)}
    return {"wall_mm": wall_mm}


class LegShellBuilder(ProvedShellBuilder):
    """A socket that bears the body's weight. A level says where it is `unloaded`, and where `windows` go."""

    settings: Sequence[Setting] = SETTINGS
    bears_weight, height_setting = True, "knee_height_mm"

    def datum_height_mm(self, specification: Specification) -> float | None:
        """Below the knee, the datum is level with the joint line."""
        height_mm: float | None = specification.knee_height_mm
        return height_mm

    def unloaded(self, design: Design) -> Array:
        """(rings, spokes): 1 where the wall may be light, and 0 where it carries the load."""
        return 0 * design.review.socket.radii

    def windows(self, design: Design) -> Iterable[Window]:
        """Where a frame is opened, so that its soft inner socket can give."""
        return ()

    def usual_settings(self, design: Design, fabrication: Fabrication) -> Iterator[tuple[str, Any]]:
        """A design from a template that names no suspension keeps one wall all over, on the limb's axis."""
        yield (
            "inner_socket",
            bool(fabrication.windows) or (also_as_proposed(_is_bulbous) if design.suspension else False),
        )
        yield "alignment", "plumb_lines" if design.suspension else "limb_axis"
        weighed = bool(design.limb.patient.weight_kg)
        yield "reinforce", weighed and fabrication.wall_mm is None and fabrication.light_wall_mm is None
        if design.suspension is None:
            return
        child, making = is_small_child(design), design.template.making
        # A wall starts thinner than the template's only if the estimate will thicken it wherever it must.
        if weighed and fabrication.reinforce is not False:
            yield from _least_walls(design, fabrication).items()
        if making.fitting == "four_hole":
            yield (
                "fitting",
                ("shuttle_lock" if design.suspension == "pin" else "four_hole") + "_child" * child,
            )
        if design.suspension == "suction":
            yield "valve", "small" if child else True

    def as_released(self, design: Design, fabrication: Fabrication) -> Fabrication:
        walls = _least_walls(design, fabrication) if design.suspension and not design.as_is else {}
        return Fabrication(**{**walls, "base": PLAIN, "reinforce": False} | dict(fabrication))

    def reinforces(self, specification: Specification) -> bool:
        return bool(specification.reinforce)

    def knee_z(self, design: Design, bench: Frame) -> float:
        """The height of the knee's centre on the bench. A knee that is bolted on lies just below the face."""
        return -KNEE_UNDER_FITTING_MM.value

    def proof_loads(
        self, specification: Specification, bench: Frame, patient: Patient
    ) -> Iterator[ProofLoad]:
        """The foot stands under the socket's middle, wherever the adapter is."""
        design = specification.design
        knee = np.append(bench.to_local(middle(design))[:2], self.knee_z(design, bench))
        return loads_about(knee, specification, patient.weight_kg or 0.0, patient.activity)

    def offers(self, specification: Specification, fitting: DistalFitting) -> bool:
        """The suspension decides whether there is a lock, so that it is chosen only once."""
        return not any(fitting_flags(specification.design, fitting))

    def wall_thickness(self, specification: Specification) -> Array:
        """(rings, spokes): `wall_mm` where the socket is loaded, and `light_wall_mm` between."""
        spared = max(specification.wall_mm - specification.light_wall_mm, 0)
        return specification.wall_mm - spared * self.unloaded(specification.design)

    def thinner_walls(
        self, specification: Specification, least_mm: float
    ) -> Iterator[tuple[float, float, str]]:
        """The light wall, which may be thinner than the loaded one for a known weight that isn't heavy."""
        if specification.fabrication.light_wall_mm and specification.light_wall_mm < specification.wall_mm:
            design = specification.design
            share = LIGHT_SHARE.value if design.limb.patient.weight_kg and not is_heavy(design) else 1
            yield specification.light_wall_mm, round(share * least_mm, 1), " where it is unloaded"

    def additions(self, build: Build) -> Iterator[Addition]:
        if build.specification.windows and build.specification.inner_socket:
            yield from window_cuts(build, self.windows(build.design))

    def flags(self, specification: Specification) -> Iterator[Flag]:
        yield from fitting_flags(specification.design, specification.fitting)
        for check in (_inner_socket, hardware_flags, _heavy_patient):
            yield from check(specification)

    def hardware(self, shell: Shell) -> Iterator[str]:
        if shell.specification.design.suspension == "sleeve":
            yield "It is held on by a sleeve, which the clinic fits."


def _inner_socket(specification: Specification) -> Iterator[Flag]:
    if specification.inner_socket and not (specification.fabrication.inner_socket or specification.windows):
        yield Flag(
            "needs_inner_socket",
            "info",
            "inner_socket",
            "The limb is too bulbous to enter a rigid socket, so it has a soft inner one with build-ups.",
            "Print both. The inner socket goes on to the limb first; slit it if it won't stretch enough.",
            SQUEEZE_MM.citation,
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


def _heavy_patient(specification: Specification) -> Iterator[Flag]:
    if is_heavy(specification.design):
        weight = specification.design.limb.patient.weight_kg
        yield Flag(
            "heavy_patient",
            "warning",
            "shell",
            f"The patient weighs {weight_beside(weight or 0, HEAVY_KG.value)} kg, and the usual components "
            f"are meant for up to {HEAVY_KG.value:g} kg."
            + " Windows weaken the frame further."
            * specification.windows,
            "Read the strength estimate, check each bought component's weight limit, and test the socket "
            "before it bears load.",
            HEAVY_KG.citation,
            weight,
            (0.0, HEAVY_KG.value),
        )
