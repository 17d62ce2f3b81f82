"""`locate`: which part of a scan is the limb, at what scale, and how the shape model lies on it."""

from collections.abc import Mapping

from socketassist.core.level import Level
from socketassist.core.scan import Scan, Side
from socketassist.fitting.cleaning import ScanPieces
from socketassist.fitting.pose import refusals
from socketassist.fitting.pose.located import Located
from socketassist.fitting.pose.mark_locator import locate_by_marks
from socketassist.fitting.pose.scene import Scene
from socketassist.geometry.arrays import Array


def locate(
    pieces: ScanPieces,
    scan: Scan,
    level: Level,
    side: Side,
    marked: Mapping[str, Array],
    *,
    size_mm: float | None = None,
    mm_per_unit: float | None = None,
    any_scale: bool = False,
) -> Located:
    """Find the limb with its level's own locator. The arguments are the fields of a `Scene`."""
    scene = Scene(pieces, scan, level, side, marked, size_mm, mm_per_unit, any_scale)
    located: Located = (level.locator or locate_by_marks)(scene)
    refusals.check_shape(located.fitted.rms_mm, level)
    return located
