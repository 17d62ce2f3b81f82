"""The level's locator: a thigh's pose from its shape, any marks and the tape's length."""

from collections.abc import Iterator, Mapping

import numpy as np

from socketassist.plugin import Figure, Flag, PoseEstimate, Scene, over_limit
from socketassist.toolkits.geometry import Array, Frame, Mesh

from .locating import refusals
from .locating.belief import Belief
from .locating.marks import check_marks, given_marks, is_at_bone
from .locating.shaft import SPOKES
from .locating.skin import limb_faces
from .locating.thigh import Thigh, find_thigh, to_keep
from .parameters import NOMINAL_FEMUR_MM, PARAMETERS

LENGTH_SDS = Figure(4.0, "assumed", "a limb's shape and a tape that are this far apart aren't both right")
AXIS_SD_DEG = Figure(5.0, "assumed", "this tilts one side of an adult's brim by about 8 mm")
# From the limb's axis to the ischium: inwards in radii of the thigh, and backwards in mm at the nominal size.
ISCHIUM_INWARDS, ISCHIUM_BACK_MM, ACROSS_SD_MM = 0.52, 21.0, 6.0
LEAST_TILT_SD, CENTRE_SD_MM = np.radians(3.0), 2.0


def locate(scene: Scene) -> PoseEstimate:
    """Find the limb. Raises where it isn't a thigh, or where nothing shows the ischium's level."""
    with refusals.naming_another_level(scene):
        thigh = find_thigh(scene)
        estimate = _estimate(scene, thigh)
    if "ischium" not in scene.marks and thigh.may_be_another_limb:
        refusals.check_other_levels(scene)
    return estimate


def _estimate(scene: Scene, thigh: Thigh) -> PoseEstimate:
    shaft, matrix = thigh.shaft, scene.matrix(thigh.mm_per_unit)
    marks = {name: shaft.frame.to_local(at @ matrix) for name, at in scene.marks.items()}
    check_marks(thigh, marks, scene.side)
    refusals.check_wall(thigh.shaft)
    belief = given_marks(thigh, marks, scene.length_mm)
    if "ischium" not in marks:
        refusals.check_shape(thigh.shaft, belief, thigh.size)
        if not thigh.hips:
            refusals.check_level(belief, thigh.size)
    pose = _pose(thigh, belief, marks.get("ischium"))
    frame, tilt_sd = shaft.frame.then(pose), np.hypot(shaft.tilt_sd, LEAST_TILT_SD) / np.sqrt(2)
    places = _landmarks(thigh, belief, {name: pose.to_local(at) for name, at in marks.items()})
    mesh = Mesh(scene.pieces.mesh.vertices @ matrix, scene.pieces.mesh.faces)
    return PoseEstimate(
        frame,
        np.diag([CENTRE_SD_MM, CENTRE_SD_MM, belief.level_sd, tilt_sd, tilt_sd, belief.front_sd]) ** 2,
        limb_faces(thigh, mesh, belief.level),
        scale=thigh.size * NOMINAL_FEMUR_MM / scene.level.population().model.size_mm,
        other_side=thigh.other_side,
        tip=shaft.frame.origin,
        mm_per_unit=thigh.mm_per_unit,
        charts_unscanned_top=True,
        rest_of_body=to_keep(thigh),
        findings=(
            *_axis_flags(thigh),
            *_length_flags(thigh, None if "ischium" in marks else scene.length_mm),
        ),
        landmarks={name: frame.to_world(at) for name, (at, _) in places.items()},
        landmark_sd={name: sd for name, (_, sd) in places.items()},
    )


def _pose(thigh: Thigh, belief: Belief, ischium: Array | None) -> Frame:
    """In the shaft's frame. A thigh's flesh leans inwards from its axis, if inwards is known."""
    front, up = np.array([-np.sin(belief.front), -np.cos(belief.front), 0]), np.array([0, 0, 1.0])
    lean = np.radians(PARAMETERS["lean_medial_deg"].mean) * np.exp(-(belief.front_sd**2))
    if thigh.hips:  # the less that the wall shows of its axis, the more the usual stance counts
        stance, variance = PARAMETERS["adduction_deg"], np.degrees(thigh.shaft.tilt_sd) ** 2
        usual = thigh.shaft.frame.proximal @ thigh.hips.medial + np.radians(stance.mean)
        lean += (usual - lean) * variance / (variance + stance.sd**2)
    pose = Frame.facing(belief.level * up, front, up - lean * np.cross(up, front))
    return pose if ischium is None else Frame(pose.to_world(pose.to_local(ischium) * up), pose.axes)


def _landmarks(thigh: Thigh, belief: Belief, marks: Mapping[str, Array]) -> dict[str, tuple[Array, Array]]:
    """In the limb's frame: the place of each near the hip, and its SD on each axis."""
    shaft, up, radius = thigh.shaft, PARAMETERS["trochanter_up_mm"], thigh.shaft.upper_radius()
    turn_mm = radius * min(belief.front_sd, 1)
    ischium = np.array([ISCHIUM_INWARDS * radius, ISCHIUM_BACK_MM * thigh.size, 0])
    if "ischium" in marks and is_at_bone(thigh, marks["ischium"]):
        ischium = marks["ischium"]
    ring = np.abs(shaft.heights - belief.level - thigh.size * up.mean).argmin()
    spoke = round((belief.front / (2 * np.pi) + 0.25) * SPOKES) % SPOKES
    lateral = shaft.radii[ring, spoke] if shaft.wall[ring, spoke] else radius
    across = np.hypot(ACROSS_SD_MM, turn_mm / 3)
    return {
        "ischium": (ischium, np.array([across, across, belief.level_sd])),
        "greater_trochanter": (
            marks.get("greater_trochanter", np.array([-lateral, 0, thigh.size * up.mean])),
            np.array([CENTRE_SD_MM, turn_mm, np.hypot(belief.level_sd, up.sd)]),
        ),
    }


def _axis_flags(thigh: Thigh) -> Iterator[Flag]:
    """A short limb is mostly its round end, which has no axis. Marks don't show one either."""
    sd_deg = float(np.degrees(np.hypot(thigh.shaft.tilt_sd, LEAST_TILT_SD)))
    message = (
        f"Little of this limb's wall is straight, so its axis may be {2 * sd_deg:.0f} degrees out. The "
        "brim's tilt and the bench alignment count from that axis."
    )
    advice = "Check the brim's heights all round, and the flexion and adduction, when the socket is tried on."
    yield from over_limit(sd_deg, AXIS_SD_DEG, "axis_uncertain", "warning", "scan", message, advice)


def _length_flags(thigh: Thigh, length_mm: float | None) -> Iterator[Flag]:
    """The tape's length places the ischium, so only the crotch can show that it is wrong."""
    shape = thigh.belief
    if length_mm and thigh.hips and abs(length_mm - shape.level) > LENGTH_SDS.value * shape.level_sd:
        message = (
            f"The tape's length is {length_mm:.0f} mm, but the crotch in the scan puts the ischium about "
            f"{shape.level:.0f} mm above the limb's end. The tape was used."
        )
        advice = "Measure again from the ischium to the end, or mark the ischium."
        yield Flag("tape_disagrees", "alert", "ischium", message, advice, LENGTH_SDS.citation, length_mm)
