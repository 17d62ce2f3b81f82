"""Ways to look inside the load estimate, for its tests and benchmarks."""

from dataclasses import replace

from socketassist.mechanics.estimate import chosen_case, read_load, tissue_of
from socketassist.mechanics.meshing import mesh_limb
from socketassist.mechanics.model import LimbMechanics, top_ring


def afresh(review, weight_kg=80, load_case=None, fineness=1.0, model=LimbMechanics):
    """An estimate on a new model, which starts from no earlier one."""
    case = chosen_case(review.limb, weight_kg, load_case)[1]
    built = model(mesh_limb(review.layout, top_ring(review), fineness), tissue_of(review.limb))
    return read_load(review, weight_kg, case, built.loaded(review, case))


def on_limb(review, limb):
    """The same socket and zones, on a limb with other bones."""
    return replace(review, layout=replace(review.layout, limb=limb))
