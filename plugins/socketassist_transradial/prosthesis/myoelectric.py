"""Electrode windows, and the way for their wires to the wrist."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from socketassist.plugin import Dimension, Feature, Figure, Flag, Specification
from socketassist.toolkits.geometry import Frame, norm
from socketassist.toolkits.solids import EVERY_PART, Addition, Solid, circle, loft, rounded_box

from .forearm import WIRE_ROOM_MM, Forearm
from .profile import STEP_MM
from .sites import Room, no_room

MUSCLES = ("flexor", "extensor")
ON_MUSCLE_MM = Figure(
    35, "assumed", "further than this from its site, an adult's electrode is on another muscle"
)
MOVED_MM = Figure(5, "assumed", "a myotester finds a site to about this")
PLAY_MM = 0.2  # all round an electrode or a battery
RIM_MM, CORNER_MM = 2.0, 2.5  # of a housing's walls, and of a pocket's corners
SEAT_MM = 3.0  # the ledge behind an electrode. The window within it gives access to the gain dial
FOOT_MM = 2.5  # a housing is this much wider all round where it meets the wall
CURVE_MM = 8.0  # behind a flat frame, a round wall has fallen away by at most this much
OUTSIDE_MM = 60.0  # past any wall


@dataclass(frozen=True, eq=False)
class Electrode:
    """An electrode's place. Its face lies in the frame's xy plane, and z points out of the socket."""

    muscle: str
    frame: Frame
    size_mm: tuple[float, float, float]  # with its play
    moved_mm: float  # from where it was wanted

    def box(self, margin_mm: float, *z_mm: float) -> Solid:
        """Its outline, grown by a margin, between two heights above its face."""
        length, width, _ = self.size_mm
        corner = max(CORNER_MM + margin_mm, 1)
        return rounded_box(self.frame, width + 2 * margin_mm, length + 2 * margin_mm, z_mm, corner)

    @property
    def housing(self) -> Solid:
        """The block that its pocket is cut in."""
        top = self.size_mm[2] + RIM_MM
        return (self.box(RIM_MM, 0, top) + self.box(RIM_MM + FOOT_MM, -CURVE_MM / 2, 0)).hull()


def place_electrodes(specification: Specification, room: Room) -> tuple[Room, list[Electrode]]:
    """Each at the free place nearest to its site, if there is one; and the room that is left."""
    review, placed = room.review, []
    length, width, thickness = specification.electrode_mm
    size = length + 2 * PLAY_MM, width + 2 * PLAY_MM, thickness
    for muscle in MUSCLES:
        angle, below = (getattr(specification, f"{muscle}_{key}") for key in ("angle_deg", "below_mm"))
        wanted = review.socket.point_at(np.radians([angle]), np.array([review.layout.datum_z - below]))[0]
        wanted, reach = room.bench.to_local(wanted), ON_MUSCLE_MM.value * max(review.limb.scale, 1)
        if site := room.on_skin().site(wanted, size[0] + 3 * RIM_MM, size[1] + 2 * RIM_MM, reach):
            # Where the wall stands off the skin, the electrode reaches that much further in.
            gap = -min(review.layout.base.depth_of(room.bench.to_world(site.origin)[None])[0], 0)
            face = site.to_world(np.array([0, 0, -specification.electrode_press_mm - gap]))
            placed.append(Electrode(muscle, Frame(face, site.axes), size, float(norm(site.origin - wanted))))
            line = site.to_world(np.outer([-0.5, 0, 0.5], [0, max(length - width, 0) + RIM_MM, 0]))
            room = room.without(line, width / 2 + RIM_MM + FOOT_MM)
    return room, placed


def electrode_features(forearm: Forearm, electrode: Electrode, mould: Solid) -> Iterator[Addition]:
    """A pocket that opens to the skin, whose seat holds the electrode's face against it."""
    name, thickness = f"{electrode.muscle}_electrode", electrode.size_mm[2]
    yield Feature("electrode_housing", electrode.housing - mould, "add")
    yield Feature(name, electrode.box(0, -CURVE_MM, thickness), part=EVERY_PART)
    seat = min(SEAT_MM, min(electrode.size_mm[:2]) / 4)
    yield Feature("electrode_window", electrode.box(-seat, thickness / 2, OUTSIDE_MM))
    yield Feature("wire_way", _wire_way(forearm, electrode))


def _wire_way(forearm: Forearm, electrode: Electrode) -> Solid:
    """From the pocket's lower end, down the outside of the wall into the forearm's hollow."""
    profile, (length, _, thickness) = forearm.profile, electrode.size_mm
    start = electrode.frame.to_world(
        np.array([0, RIM_MM - length / 2, thickness - WIRE_ROOM_MM.value / 2 - 1])
    )
    angle = float(np.degrees(np.arctan2(-start[0], -start[1])))
    first = start[2] - 2 * (RIM_MM + FOOT_MM)
    heights = np.arange(first, min(forearm.free_mm[1], first) - 4 * STEP_MM, -2 * STEP_MM)
    hollow = np.maximum(profile.socket, forearm.inside - 2 * WIRE_ROOM_MM.value) + WIRE_ROOM_MM.value / 2
    path = np.vstack([start, profile.point(angle, heights, hollow)])
    rings = [
        circle(point, along, WIRE_ROOM_MM.value - 0.5, 12)
        for point, along in zip(path, np.gradient(path, axis=0), strict=True)
    ]
    return loft(np.array(rings))


def electrode_notes(specification: Specification, room: Room, placed: list[Electrode]) -> Iterator[Addition]:
    """Where each electrode is, and a flag for any that had to be moved or left out."""
    review = room.review
    for electrode in placed:
        label = f"{electrode.muscle.capitalize()} electrode"
        angle, height = review.socket.place_of(room.bench.to_world(electrode.frame.origin))
        yield Dimension(
            f"{electrode.muscle}_angle_deg", f"{label}, around", float(np.degrees(angle)), "degrees"
        )
        yield Dimension(f"{electrode.muscle}_below_mm", f"{label}, down", review.layout.datum_z - height)
        if electrode.moved_mm > MOVED_MM.value:
            keys = (f"{electrode.muscle}_angle_deg", f"{electrode.muscle}_below_mm")
            yield Flag(
                "electrode_moved",
                "warning" if dict(specification.fabrication).keys() & set(keys) else "info",
                keys[1],
                f"The {label.lower()} was moved by {electrode.moved_mm:.0f} mm, to keep it on the skin and "
                "clear of the bones and the brim.",
                "Check the signal there with a myotester, or choose a smaller electrode.",
                MOVED_MM.citation,
                electrode.moved_mm,
                (0.0, MOVED_MM.value),
            )
    if missing := [muscle for muscle in MUSCLES if muscle not in {each.muscle for each in placed}]:
        what = f"the {' or the '.join(missing)} electrode"
        yield from no_room(
            "electrode_mm", what, "Choose a smaller electrode or another site, or raise the brim."
        )


def site_flags(specification: Specification) -> Iterator[Flag]:
    """A warning while either electrode is at its usual site, which is nobody's own."""
    typed = dict(specification.fabrication).keys()
    figures = {
        f"{muscle}_{key}": f"the {muscle} electrode's {words}"
        for muscle in MUSCLES
        for key, words in (("angle_deg", "angle"), ("below_mm", "distance down"))
    }
    if usual := [key for key in figures if key not in typed]:
        message = "Both electrodes are at usual sites, which must be found on the patient"
        if len(usual) < len(figures):
            which = " or ".join(figures[key] for key in usual)
            message = f"No value was given for {which}, so the usual one is used. "
            message += "Each site must be found on the patient"
        yield Flag(
            "electrode_sites",
            "warning",
            usual[0],
            f"{message} before the socket is made.",
            "Find the strongest signal with a myotester, and give its angle and its distance below the "
            "olecranon.",
            "assumed: the best site differs from one patient to the next by more than an electrode's size",
        )
