"""A negative cast or a socket that was scanned inside and out: the limb is its inner wall."""

import numpy as np

from socketassist.fitting.charting import Charted
from socketassist.fitting.removal.removal import Removal
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, dot
from socketassist.geometry.mesh import Mesh

WALL_MM = (1.0, 25.0)  # a thinner one is a scanner's doubled surface, and a thicker gap is to something else
MIN_DOUBLE_SHARE = 0.35  # of the rays. A hand or the other leg doubles far fewer
SAME_FACING_SHARE = 0.95


def is_wall(gaps_mm: Array) -> Array:
    """Whether each distance between two surfaces could be a cast's thickness."""
    return (gaps_mm > WALL_MM[0]) & (gaps_mm < WALL_MM[1])


def outer_wall(mesh: Mesh, charted: Charted) -> Removal | None:
    """The faces beyond the middle of the wall, if most rays cross two surfaces."""
    gaps = charted.last_hits - charted.first_hits
    double = is_wall(gaps)
    if double.mean() < MIN_DOUBLE_SHARE:
        return None
    chart, centres = charted.chart, mesh.vertices[mesh.faces].mean(1)
    # Where only one wall was scanned, it is the outer one.
    middle = np.where(double, charted.first_hits + gaps / 2, charted.last_hits - np.median(gaps[double]) / 2)
    ring, angle, radius = chart.spine.coordinates(centres)
    outer = radius > grid.look_up(grid.fill_gaps(middle), ring, chart.spoke_of(angle))
    # Above the chart, the way that a face is turned tells the walls apart.
    rays = grid.look_up(chart.spine.rays(gaps.shape[1])[1], ring, chart.spoke_of(angle))
    outwards, above = dot(mesh.area_vectors, rays) > 0, ring > len(gaps) - 1
    agreeing = float((outwards == outer)[~above].mean())
    if max(agreeing, 1 - agreeing) > SAME_FACING_SHARE:
        outer = np.where(above, outwards == (agreeing > 0.5), outer)
    return Removal("outer_wall", outer)
