"""`preview_load`: the pressure straight after an edit, from the limb's last estimate.

The flesh is taken as linear about that equilibrium, so its factorised tangents serve again and nothing is
assembled. Only the contact is corrected, where the edit opens or closes a gap.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from socketassist.design.proposal import Design
from socketassist.geometry.arrays import Array, Value, read_only
from socketassist.mechanics.estimate import chosen_case, tissue_of
from socketassist.mechanics.model import load_on_core, model_for
from socketassist.mechanics.moved_wall import in_moved_wall
from socketassist.mechanics.newton import MAX_STEP_MM
from socketassist.mechanics.readout import Readout, regions
from socketassist.mechanics.wall import SocketWall
from socketassist.socket.measurement import Review

CHECKED_MM = 2.0  # the largest edit for which previews were compared with the converged estimate


@dataclass(frozen=True)
class ZonePreview:
    """The pressure in one zone, below the trimline."""

    label: str
    over_bone: bool
    mean_kpa: float
    peak_kpa: float


@dataclass(frozen=True, eq=False)
class LoadPreview(Value):
    """A first answer, with no ranges and no flags. Show it as one, until `estimate_load` has refined it."""

    zones: Mapping[str, ZonePreview]
    pressure_kpa: Array  # (rings, spokes) on the limb's chart
    moved_mm: float  # the most that the wall has moved since the estimate that this comes from


def preview_load(
    subject: Design | Review, weight_kg: float | None = None, load_case: str | None = None
) -> LoadPreview | None:
    """The pressure in an edited socket, in a few hundredths of a second.

    It follows from the last `estimate_load` on this limb. There is none if that had another load or another
    trimline, or if the wall has since moved by over 6 mm. The arguments and errors are `estimate_load`'s.
    """
    review = subject.review if isinstance(subject, Design) else subject
    case = chosen_case(review.limb, weight_kg, load_case)[1]
    model = model_for(review, tissue_of(review.limb))
    last = model.last
    solved_for = last[case.name].problem.load if case.name in last else None
    if solved_for is None or not np.array_equal(solved_for, load_on_core(case)):
        return None
    donned, bearing, wall = last[None], last[case.name], SocketWall.of(review)
    before = bearing.problem.contact.wall
    assert isinstance(before, SocketWall)
    moved_mm = wall.apart_mm(before)
    if moved_mm > MAX_STEP_MM or not np.allclose(wall.above_brim_mm, before.above_brim_mm, atol=CHECKED_MM):
        return None

    anchors_step = in_moved_wall(donned, wall, 0.0)[0].points - donned.outcome.points
    outcome, state = in_moved_wall(bearing, wall, anchors_step)
    readout = Readout(review, model, outcome, model.solid.nodes + state.displacements)
    pressure, templates = model.mesh.on_chart(readout.pressure_kpa(outcome)), review.layout.template.zones
    zones = {
        name: ZonePreview(
            templates[name].label, templates[name].over_bone, mean, region.peak_kpa(pressure, mean)
        )
        for name, region in regions(review).items()
        for mean in readout.mean_kpa(region, [outcome])
    }
    return LoadPreview(zones, read_only(pressure), moved_mm)
