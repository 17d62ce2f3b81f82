"""Finding the limb in a scene, its units, and roughly where its joint is and which way it faces."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

from socketassist.core.errors import FitError, InputError, LandmarksNeededError
from socketassist.core.level import Level, spoken
from socketassist.core.scan import MM_PER_UNIT, Scan
from socketassist.fitting.cleaning import ScanPieces
from socketassist.fitting.cloud import Cloud
from socketassist.fitting.pose import images, networks
from socketassist.fitting.pose.images import Pose
from socketassist.geometry.arrays import Array, Value, norm, wrap
from socketassist.geometry.mesh import Mesh
from socketassist.geometry.spine import Spine
from socketassist.geometry.tubes import LEAD_RINGS, TRACED_POINTS, Tube, find_tubes
from socketassist.population.model import ShapeModel
from socketassist.population.population import Population

WRONG_SIDE_PRIOR = 0.002
FLOOR = 1e-7  # belief kept for every cell, so that marks can overrule the network
MARK_HEIGHT_MM, MARK_ANGLE = 10.0, np.radians(16)  # how well a mark places the joint before any refinement
WORST_TURN_SDS = 5.0  # or marks for the wrong side would be met by turning the limb upside down
MARK_OFF_SKIN_MM = 10.0
NEAR_MM, NEAR_ANGLE = 22.0, np.radians(36)  # cells this close to a pose count as agreeing with it
# In log belief. They tell a limb from the gap beside it, and from a whole limb that leaves the scan.
MISSING_PENALTY, OPEN_END_PENALTY = 3.0, 3.0
GOOD_SCORE = -1.0
APART_MM = 90.0
GIRTH_ROOM = 1.25


@dataclass(frozen=True, eq=False)
class JointCandidate(Value):
    """One end of one tube, read in one unit, as a right limb in millimetres."""

    units: str
    matrix: Array  # from the scan's coordinates
    tube: Tube
    spine: Spine
    missing: float  # the share of the traced wall that wasn't scanned
    belief: Array  # (rows, columns): where the joint is, given that there is one
    shape_belief: Array  # the same without the marks
    changes: Array  # (7, rows, columns): from each cell's pose to the joint's
    kinds: Array  # the chances of: not a limb's end, no joint in view, a joint
    other_side: float
    score: float

    @property
    def peak(self) -> tuple[int, int]:
        row, column = np.unravel_index(self.belief.argmax(), self.belief.shape)
        return int(row), int(column)

    @property
    def pose(self) -> Pose:
        return images.cell_pose(self.spine, *self.peak).corrected(self.changes[:, *self.peak])

    @property
    def tip(self) -> Array:
        return self.spine.centres[0] + LEAD_RINGS * images.TUBE_SPACING_MM * self.spine.axes[0]

    @property
    def girth_mm(self) -> float:
        at_joint = norm(self.tube.path - self.spine.centres[2 * self.peak[0]]).argmin()
        return float(2 * np.pi * self.tube.radii[at_joint])

    def agreement(self, pose: Pose, *, shape_alone: bool = False) -> tuple[float, float]:
        """The belief that the joint is at this pose's level, and that it faces this pose's way."""
        ring, angle = images.place_on(self.spine, pose)
        rings, angles = images.cell_places()
        level = np.abs(rings - ring) * images.TUBE_SPACING_MM < NEAR_MM
        facing = np.abs(wrap(angles - angle)) < NEAR_ANGLE
        belief = self.shape_belief if shape_alone else self.belief
        return float(belief[level].sum()), float(belief[:, facing].sum())


def search(
    scene: ScanPieces,
    scan: Scan,
    mirror: Array,
    level: Level,
    population: Population,
    marks: Mapping[str, Array],
    mm_per_unit: float | None = None,
    any_scale: bool = False,
) -> JointCandidate:
    """The best candidate. `marks` are in the scan's own coordinates."""
    least, most = (figure.value for figure in level.girth_mm)
    candidates: list[JointCandidate] = []
    girths = []
    for mesh in scene.candidates():
        if mesh is scene.mesh and any(candidate.score > GOOD_SCORE for candidate in candidates):
            break  # one piece is a whole limb, and is seen more clearly without the rest
        tubes = find_tubes(mesh.sample(TRACED_POINTS))
        girths += [2 * np.pi * float(np.median(tube.radii)) for tube in tubes]
        if any_scale and girths and not mm_per_unit:
            mm_per_unit = np.sqrt(least * most) / girths[0]
        scales = {name: mm for name, mm in MM_PER_UNIT.items() if scan.units in (None, name)}
        for units, scale in ({"mm": mm_per_unit} if mm_per_unit else scales).items():
            matrix = mirror * scale
            sized = [tube.mapped(matrix) for tube in tubes]
            if sized := [
                tube for tube in sized if 0.65 * least < 2 * np.pi * np.median(tube.radii) < 1.45 * most
            ]:
                points = Cloud.of(Mesh(mesh.vertices @ matrix, mesh.faces)).points
                ends = [end for tube in sized for end in (tube, tube.reversed())]
                ends += filter(
                    None, [end.hooked(points) for end in ends if level.folds and end.closure(points)]
                )
                candidates += [_sight(points, end, units, matrix, population, marks) for end in ends]
    candidates = [
        s
        for s in candidates
        if _plausible(s.girth_mm, level, wide=bool(scan.units) or s.units in ("mm", "m"))
    ]
    if not candidates:
        raise _nothing_found(level, scan.units, girths)
    return _chosen(sorted(candidates, key=lambda s: -s.score), scan, level, marks)


def _sight(
    points: Array, tube: Tube, units: str, matrix: Array, population: Population, marks: Mapping[str, Array]
) -> JointCandidate:
    spine, image = images.tube_image(points, tube)
    cells, changes, absent = _read(image, population)
    by_side = logsumexp(cells, axis=(1, 2))
    kinds = softmax(np.append(absent, logsumexp(by_side)))
    given_side = logsumexp(cells + np.log([1 - WRONG_SIDE_PRIOR, WRONG_SIDE_PRIOR])[:, None, None], axis=0)
    seen = kinds[2] * softmax(given_side)
    joint = np.log(seen + FLOOR * (kinds[1:].sum() + FLOOR)) + _mark_evidence(
        spine, population.model, {k: at @ matrix for k, at in marks.items()}
    )
    traced = slice(*np.clip(spine.coordinates(tube.path[[0, -1]])[0].astype(int) + np.array([0, 1]), 0, None))
    missing = float(1 - image[0, traced].sum() / max(image[0, traced].size, 1))
    return JointCandidate(
        units,
        matrix,
        tube,
        spine,
        missing=missing,
        belief=softmax(joint),
        shape_belief=softmax(given_side),
        changes=changes
        * images.POSE_UNITS[:, None, None]
        * seen
        / (seen + 1e-4),  # only trained near a joint
        kinds=kinds,
        other_side=float(softmax(by_side)[1]),
        score=float(logsumexp(joint))
        - MISSING_PENALTY * missing
        - OPEN_END_PENALTY * (tube.closure(points) is None),
    )


def _read(image: Array, population: Population) -> tuple[Array, Array, Array]:
    if not population.search:  # every cell alike, and "no joint can be made out"
        rows, columns = map(len, images.cell_places())
        return (
            np.zeros((2, rows, columns)),
            np.zeros((networks.POSE_OUTPUTS, rows, columns)),
            np.array([0, 12.0]),
        )
    # The mirror image, read as the other side, is a second opinion on the same cells.
    both = np.stack([image, _flipped(image)])
    cells, changes, absent = networks.search(networks.trained(population)[0], both)
    return (cells[0] + _flipped(cells[1, ::-1])) / 2, changes[0], absent.mean(0)


def _flipped(image: Array) -> Array:
    return np.roll(image[..., ::-1], 1, axis=-1)


def _mark_evidence(spine: Spine, model: ShapeModel, marks: Mapping[str, Array]) -> Array:
    """For each cell, the log likelihood of the marks if the joint were there."""
    rings, angles = images.cell_places()
    evidence = np.zeros((len(rings), len(angles)))
    for name, position in marks.items():
        (ring,), (angle,), (radius,) = spine.coordinates(position[None])
        index = model.landmark_index(name)
        usual, spread = model.mean[index], np.sqrt((model.modes[:, index] ** 2).sum(0))
        bearing, reach = model.bearing(name)
        height = ((ring - rings) * images.TUBE_SPACING_MM - usual[2]) / np.hypot(MARK_HEIGHT_MM, spread[2])
        turn = np.abs(wrap(angle - angles - bearing)) / np.hypot(MARK_ANGLE, spread[0] / reach)
        elsewhere = max(radius - images.REACH_MM, 0) / MARK_OFF_SKIN_MM
        evidence -= 0.5 * (height[:, None] ** 2 + np.minimum(turn, WORST_TURN_SDS) ** 2 + elsewhere**2)
    return evidence


def _chosen(
    candidates: list[JointCandidate], scan: Scan, level: Level, marks: Mapping[str, Array]
) -> JointCandidate:
    """The best of the candidates, unless a close rival is in other units or is another limb."""
    rivals = [s for s in candidates if s.score > candidates[0].score + np.log(0.3)]
    rivals = [s for s in rivals if s.units == scan.stated_units] or rivals
    best = rivals[0]
    if best.kinds[2] < 0.5 and not marks:
        return best

    for other in rivals:
        ratio = MM_PER_UNIT[other.units] / MM_PER_UNIT[best.units]
        apart = norm(other.tube.path[:, None] / ratio - best.tube.path).min()
        if ratio != 1 and apart < APART_MM / 3 and _plausible(best.girth_mm * ratio, level, wide=False):
            raise InputError(
                f"the scan's units are unclear: the {level.joint}'s girth is {best.girth_mm:.0f} mm if "
                "they are "
                f"'{best.units}', or {best.girth_mm * ratio:.0f} mm if they are '{other.units}'. Give "
                "its units.",
                argument="units",
            )
        if ratio == 1 and other.kinds[2] > 0.9 and apart > APART_MM and not marks:
            raise LandmarksNeededError(
                f"two {level.name} limbs are in view. Crop one out, or mark the {spoken(level.settling[0])} "
                f"({level.settling[0]}) of the one to fit.",
                level.settling[:1],
            )
    return best


def _plausible(girth_mm: float, level: Level, *, wide: bool) -> bool:
    """Only centimetres and inches can be taken for each other, so other readings get more room."""
    least, most = (figure.value for figure in level.girth_mm)
    room = GIRTH_ROOM if wide else 1.0
    return least / room < girth_mm < most * room


def _nothing_found(level: Level, units: str | None, girths: list[float]) -> FitError | InputError:
    least, most = (figure.value for figure in level.girth_mm)
    likely = [
        name for name, mm in MM_PER_UNIT.items() if girths and _plausible(girths[0] * mm, level, wide=True)
    ]
    if units and likely and units not in likely:
        return InputError(
            f"read in {units}, the limb's girth is {girths[0] * MM_PER_UNIT[units]:.4g} mm, which isn't "
            "plausible. "
            f"It fits {' or '.join(likely)}: correct the units, or leave them out.",
            argument="units",
        )
    if not units and {"cm", "in"} & set(likely):
        return InputError(
            f"this doesn't look like a {level.name} limb of a usual size in any units. If it is a very "
            "small or "
            "very large one, give its units.",
            argument="units",
        )
    return FitError(
        f"this doesn't look like a {level.name} limb: nothing in it is a closed-ended tube of {least:.0f} to "
        f"{most:.0f} mm girth. Check the file and the level. If only one side was scanned, scan all the "
        "way round."
    )
