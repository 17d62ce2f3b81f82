"""Synthetic scans, for trying the product without a patient."""

from socketassist import registry
from socketassist.geometry import grid
from socketassist.population.specimen import along_limb
from socketassist.scan import Scan

ABOVE_JOINT_MM = 170.0


def synthetic_scan(level: str, member: int | None = None) -> Scan:
    """A synthetic right limb: the demo's, or the member of the built-in model that has this number."""
    skin = registry.get_level(level).synthetic(member).skin
    mesh = grid.grid_mesh(grid.refine(skin[along_limb(skin) < ABOVE_JOINT_MM], 2), open_top=True)
    return Scan(mesh.vertices, mesh.faces, units="mm", side="right")
