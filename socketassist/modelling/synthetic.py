"""Synthetic scans, for trying the product without a patient."""

from socketassist.core import registry
from socketassist.core.scan import Scan
from socketassist.geometry import grid
from socketassist.population.specimen import along_limb

ABOVE_JOINT_MM = 170.0


def synthetic_scan(level: str, member: int | None = None) -> Scan:
    """A synthetic right limb: the demo's, or the member of the built-in model that has this number.

    It comes with marks if its level can't do without them.
    """
    spec = registry.get_level(level)
    limb = spec.synthetic(member)
    mesh = grid.grid_mesh(grid.refine(limb.skin[along_limb(limb.skin) < ABOVE_JOINT_MM], 2), open_top=True)
    marks = {} if spec.population().search else {name: limb.landmarks[name] for name in spec.settling}
    return Scan(mesh.vertices, mesh.faces, units="mm", side="right", landmarks=marks, synthetic=True)
