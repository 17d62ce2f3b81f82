"""The locator of a level that has no joint to find: its marks give the pose."""

from functools import partial

from socketassist.fitting import marks as marking
from socketassist.fitting.pose import refusals
from socketassist.fitting.pose.ends import best_end
from socketassist.fitting.pose.located import LimbSurface, Located
from socketassist.fitting.pose.refinement import from_marks
from socketassist.fitting.pose.scene import Scene
from socketassist.fitting.pose.search import by_marks

ABOVE_SCAN_MM = 100.0  # further than this above the scan's top, the shape model would be a guess


def locate_by_marks(scene: Scene) -> Located:
    """Follow the limb from its closed end, and take its level and its facing from the `settling` marks.

    The joint needn't be in view, and a mark may lie above the top of the scan, where the limb leads.
    """
    level, candidate = scene.level, best_end(scene, partial(by_marks, scene=scene))
    if not set(level.settling) <= scene.marked.keys():
        raise refusals.marks_needed(
            scene, f"a {level.name} limb's level and front can't be told from its shape:"
        )
    surface, rough = LimbSurface.of(scene, candidate.end), candidate.pose(candidate.belief)
    located = surface.registered(scene, joint := from_marks(rough, level, surface.marks))
    top = candidate.tube.path[-1]
    above = {
        name for name, at in surface.marks.items() if 0 < (at - top) @ rough.frame.proximal < ABOVE_SCAN_MM
    }
    marking.check(surface.marks, surface.cloud, candidate, level, scene.side, off_skin=above)
    marking.check_fit(surface.marks, joint, candidate.tip, level)
    return located
