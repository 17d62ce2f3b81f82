"""When a scan doesn't settle the anatomy, and what to ask for."""

from collections.abc import Collection

import numpy as np

from socketassist.core.errors import FitError, LandmarksNeededError
from socketassist.core.level import Level
from socketassist.fitting.charting import Charted
from socketassist.fitting.pose.search import JointCandidate
from socketassist.geometry import grid

MIN_BELIEF = 0.02  # in a joint of this level. With more, the best reading is given, and doubts are an alert
MAX_MISSING = 0.21  # a quarter of the way round is a little less of the area, where the limb is flat
MAX_MISSING_END = 0.5
WORST_MODEL_RMS_MM = 3.5
_SIDES = ("front", "outer (lateral) side", "back", "inner (medial) side")


def check_candidate(candidate: JointCandidate, level: Level, marked: Collection[str]) -> None:
    not_a_limb, no_joint, joint = candidate.kinds
    if joint >= MIN_BELIEF or all(name in marked for name in level.settling):
        return
    if no_joint > not_a_limb and any(spec.near_joint and spec.name in marked for spec in level.landmarks):
        return
    if candidate.missing > MAX_MISSING:
        raise FitError(
            f"about {candidate.missing:.0%} of the wall is missing, too much to tell front from back. "
            "Scan the open side again, all the way round the limb."
        )
    if no_joint > not_a_limb:
        raise _ask(
            level,
            marked,
            f"no {level.joint} can be made out, so the joint's level and the front are unknown. Scan "
            "further up, or",
        )
    raise _ask(
        level,
        marked,
        f"this doesn't look like a {level.name} limb. Check the file and the level. If it is one,",
    )


def check_shape(model_rms_mm: float, level: Level) -> None:
    if not model_rms_mm < WORST_MODEL_RMS_MM:
        raise FitError(
            f"this doesn't look like a {level.name} limb: the nearest shape in the model is "
            f"{model_rms_mm:.1f} mm off. "
            "Check the file, the level and any marked landmarks."
        )


def check_wall(charted: Charted) -> None:
    end, areas = slice(charted.chart.spine.cap), grid.node_areas(charted.chart.points)
    wall = charted.chart.heights < 0
    wall[: charted.chart.spine.cap // 2] = False
    missing = (charted.filled * wall).sum(0)
    share = missing.sum() / (areas * wall).sum()
    if share > MAX_MISSING:
        quarter = np.rint(grid.spoke_angles(len(missing)) / (np.pi / 2)).astype(int) % 4
        by_side = np.bincount(quarter, missing)
        sides = " and the ".join(
            _SIDES[side] for side in np.argsort(-by_side) if by_side[side] > 0.6 * by_side.max()
        )
        raise FitError(f"{share:.0%} of the limb's wall is missing. Scan the {sides} again.")
    if charted.filled[end].sum() > MAX_MISSING_END * areas[end].sum():
        raise FitError(
            "most of the limb's end is missing, so its length is unknown. Scan the end again, from below."
        )


def _ask(level: Level, marked: Collection[str], lead: str, most: int = 2) -> LandmarksNeededError:
    names = tuple(name for name in level.settling if name not in marked)[:most]
    return LandmarksNeededError(f"{lead} mark {' and '.join(names)}.", names)
