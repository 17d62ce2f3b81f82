"""When a scan is refused, which takes positive evidence against it, and what to ask for."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from socketassist.core.errors import FitError
from socketassist.core.level import Level
from socketassist.fitting.charting import Charted
from socketassist.fitting.open_edge import has_brim, open_edges, open_length
from socketassist.fitting.pose.bend import Bend
from socketassist.fitting.pose.flags import OTHER_READING
from socketassist.fitting.pose.located import faces_of
from socketassist.fitting.pose.networks import Kind
from socketassist.fitting.pose.scene import Scene
from socketassist.fitting.pose.search import JointCandidate
from socketassist.geometry import grid
from socketassist.geometry.mesh import Mesh

# The belief in another kind of shape that refuses a scan. With less, it gets its best reading and an alert.
# Where no joint shows, there is no reading to give.
SURE = {Kind.OBJECT: 0.98, Kind.NO_JOINT: 0.8, Kind.OTHER_LEVEL: 0.98, Kind.INTACT: 0.98}
MIN_BELIEF = 0.002  # in this level's joint, however the rest is shared
MAX_MISSING = 0.21  # a quarter of the way round is a little less of the area, where the limb is flat
MAX_MISSING_END = 0.5
MAX_MODEL_RMS_MM = 3.5  # five times what real limbs leave
TOP_OPENING = 1.5  # in girths: with no more open edge than this, a scan has no side missing
_SIDES = ("front", "outer (lateral) side", "back", "inner (medial) side")


def check_kind(candidate: JointCandidate, bend: Bend, scene: Scene) -> None:
    """Refuse what is clearly something else, or clearly shows no joint, unless marks say where that is."""
    level, kind = scene.level, Kind(int(candidate.kinds[: Kind.JOINT].argmax()))
    plausible = candidate.kinds[kind] < SURE[kind] and candidate.kinds[Kind.JOINT] > MIN_BELIEF
    if plausible or set(level.settling) <= scene.marks.keys():
        return
    if kind == Kind.NO_JOINT and any(
        spec.near_joint and spec.name in scene.marks for spec in level.landmarks
    ):
        return
    end = candidate.end
    mesh = scene.surface(faces_of(scene, end), end.mm_per_unit).mesh
    if end.missing > MAX_MISSING and open_length(mesh) > TOP_OPENING * end.tube.girth:
        raise FitError(
            f"about {candidate.end.missing:.0%} of the wall is missing, too much to tell front from back. "
            f"Check that this is a {level.name} limb. If it is, scan the open side again, all the way round.",
            code="wall_missing",
        )
    if kind in (Kind.OBJECT, Kind.NO_JOINT) and candidate.end.closed and bend.clarity == 1:
        return  # a closed tube with a sharp bend is a plausible limb, however unfamiliar its skin
    if kind != Kind.INTACT and end.closed and has_brim(mesh):
        cause = (
            f"no {level.joint} can be made out, and the open edge rises and falls as a socket's brim does."
        )
        advice = f"Use a scan of the limb itself, with the whole {level.joint}. To go on with this one,"
        scene.require_marks(f"{cause} {advice}", "no_joint")
    if kind == Kind.NO_JOINT:
        cause = f"no {level.joint} can be made out: this is another level's limb, or the scan stops too low."
        scene.require_marks(f"{cause} Check the level and scan further up, or", "no_joint")
    cause = f"this doesn't look like a {level.name} limb, but like {in_words(kind, level)}."
    code = {Kind.OTHER_LEVEL: "other_level", Kind.INTACT: "intact_limb"}.get(kind, "not_a_limb")
    scene.require_marks(f"{cause} Check the file, the level and the scan's scale. If it is one,", code)


def in_words(kind: Kind, level: Level) -> str:
    """What a shape is taken for, if not for the level's limb."""
    return {
        Kind.OBJECT: "some other object",
        Kind.NO_JOINT: f"a limb with no {level.joint} in view",
        Kind.OTHER_LEVEL: "a limb of another level",
        Kind.INTACT: "an intact limb",
    }[kind]


def check_shape(model_rms_mm: float, level: Level) -> None:
    """Refuse a skin that the level's shape model can't follow."""
    if not model_rms_mm < MAX_MODEL_RMS_MM:
        raise FitError(
            f"this doesn't look like a {level.name} limb: the nearest shape in the model is "
            f"{model_rms_mm:.1f} mm off. Check the file, the level and any marked landmarks.",
            code="not_a_limb",
        )


@contextmanager
def doubting_the_level(confidence: float, level: Level) -> Iterator[None]:
    """A part seems to be missing when another level's limb is misread, so a doubtful fit says that too."""
    try:
        yield
    except FitError as refusal:
        if 1 - confidence <= OTHER_READING.value or refusal.code not in ("end_missing", "wall_missing"):
            raise
        doubt = f"the {level.joint} can't be made out surely, so check that this is a {level.name} limb."
        raise FitError(f"{doubt} If it is, {refusal}", code=refusal.code) from refusal


def check_wall(charted: Charted, mesh: Mesh, level: Level) -> None:
    """Refuse a chart with too much of its wall or its end filled in. The mesh is in the limb's frame."""
    end, areas = slice(charted.chart.spine.cap), grid.node_areas(charted.chart.points)
    wall = charted.chart.heights < 0
    wall[: charted.chart.spine.cap // 2] = False
    missing = (charted.filled * wall).sum(0)
    share = missing.sum() / (areas * wall).sum()
    no_end = charted.filled[end].sum() > MAX_MISSING_END * areas[end].sum()
    if (share > MAX_MISSING or no_end) and not (mesh.vertices[open_edges(mesh), 2] < 0).any():
        raise FitError(
            f"this doesn't look like a {level.name} limb: its surface is whole, but much of it lies far from "
            "where any limb's would. Check the file and the level, and that nothing covers the limb.",
            code="not_a_limb",
        )
    if share > MAX_MISSING:
        quarter = np.rint(grid.spoke_angles(len(missing)) / (np.pi / 2)).astype(int) % 4
        by_side = np.bincount(quarter, missing)
        sides = " and the ".join(
            _SIDES[side] for side in np.argsort(-by_side) if by_side[side] > 0.6 * by_side.max()
        )
        raise FitError(
            f"{share:.0%} of the limb's wall is missing. Scan the {sides} again.", code="wall_missing"
        )
    if no_end:
        raise FitError(
            "most of the limb's end is missing, so its length is unknown. Scan the end again, from below.",
            code="end_missing",
        )
