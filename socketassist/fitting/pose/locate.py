"""`locate_joint`: which part of a scan is the limb, in what units, and where its joint is."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from socketassist.core.level import Level
from socketassist.core.scan import Scan, Side
from socketassist.fitting import marks as marking
from socketassist.fitting.cleaning import ScanPieces
from socketassist.fitting.cloud import Cloud
from socketassist.fitting.pose import refusals
from socketassist.fitting.pose.refinement import Refined, refine
from socketassist.fitting.pose.rival_poses import settle
from socketassist.fitting.pose.search import JointCandidate, search
from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.mesh import Mesh


@dataclass(frozen=True, eq=False)
class Located(Value):
    """A limb in its scan, as a right limb in millimetres."""

    candidate: JointCandidate
    joint: Refined
    kept: Array  # (faces,): which of the scan's faces are the limb's
    mesh: Mesh
    cloud: Cloud
    marks: Mapping[str, Array]


def locate_joint(
    pieces: ScanPieces, scan: Scan, mirror: Array, level: Level, side: Side, marked: Mapping[str, Array]
) -> Located:
    """`marked` is in the scan's own coordinates, and `mirror` makes a left limb a right one."""
    population = level.population()
    candidate = search(pieces, scan, mirror, level, population, marked)
    kept = pieces.wall_pieces(candidate.matrix, candidate.spine, 1.6 * candidate.tube.radii.max())
    mesh = pieces.mesh.keep(kept)
    mesh = Mesh(mesh.vertices @ candidate.matrix, mesh.faces)
    cloud, marks = Cloud.of(mesh), {name: at @ candidate.matrix for name, at in marked.items()}
    marking.check(marks, cloud, candidate, level, side)
    refusals.check_candidate(candidate, level, marks)

    near_joint = [mark.name for mark in level.landmarks if mark.near_joint]
    refined = partial(
        refine, cloud.points, tip=candidate.tip, population=population, names=near_joint, marks=marks
    )
    candidate, joint = settle(candidate, refined)
    marking.check_fit(marks, joint, candidate.tip, level)
    return Located(candidate, joint, kept, mesh, cloud, marks)
