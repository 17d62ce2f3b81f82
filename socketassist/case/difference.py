"""`compare_sockets`: the difference between two versions, designs or reviewed sockets."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from socketassist.case.case import Case
from socketassist.case.history import changes_between
from socketassist.case.manufacture import no_load_flag
from socketassist.core.flags import Flag
from socketassist.core.limb import Limb
from socketassist.design.proposal import Design
from socketassist.fitting.inner_surface import chart_surface
from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.chart import Chart
from socketassist.geometry.grid import grid_mesh
from socketassist.geometry.mesh import Mesh
from socketassist.geometry.sections import measure_of, volume_below
from socketassist.mechanics.comparison import LoadComparison, compare_loads
from socketassist.review.limb_change import compare_limbs
from socketassist.socket.girths import cut_at
from socketassist.socket.measurement import Review
from socketassist.socket.peaks import LIGHT_SMOOTHING_MM

SAME_SCAN_MM = 0.3  # two charts of one scan agree more closely than two scans can
Socket = Case | Design | Review


@dataclass(frozen=True, eq=False)
class SocketComparison(Value):
    """Two sockets of one limb. Changes are `after` less `before`, and pairs are in that order."""

    before: Review
    after: Review
    tighter_mm: Array  # (rings, spokes) on `after`'s chart: how far the wall has moved in
    volume_change_percent: float  # below the datum
    length_change_mm: float
    zones: Mapping[str, tuple[float, float]]  # the depths of the zones that both have
    girths_mm: Mapping[float, tuple[float, float]]  # by the distance below the datum
    edits: tuple[str, ...]  # what was done differently, in words; none are known of a reviewed socket
    load: LoadComparison | None = None  # where the patient's weight is known
    flags: tuple[Flag, ...] = ()
    names: tuple[str, str] = ("Earlier", "Later")  # or their versions' numbers


def compare_sockets(
    before: Socket,
    after: Socket,
    *,
    weight_kg: float | None = None,
    load_case: str | None = None,
    with_load: bool = True,
) -> SocketComparison:
    """For two versions of a case, give `case.version(1)` and `case.version(2)`.

    Sockets on different scans are laid over each other by their limbs' bones. The loads are compared where
    there is a `weight_kg` or the patient has one, unless `with_load` is off: that takes about a second.
    """
    first, second = _review(before), _review(after)
    socket, flags = _on_chart_of(first, second)
    layout, z = second.layout, second.layout.datum_z
    shared = [name for name in second.zones if name in first.zones.keys() - (first.trimmed & second.trimmed)]
    comparison = SocketComparison(
        first,
        second,
        second.socket.blur((socket.radii - second.socket.radii) * layout.ray_cosine, LIGHT_SMOOTHING_MM),
        100 * (volume_below(second.socket.points, z) / volume_below(socket.points, z) - 1),
        float(socket.points[..., 2].min() - second.socket.points[..., 2].min()),
        {name: (first.zones[name], second.zones[name]) for name in shared},
        {
            row.below_mm: (measure_of(cut_at(socket, z - row.below_mm), "girth"), row.socket_mm)
            for row in second.girths
            if z - row.below_mm > socket.points[..., 2].min()
        },
        tuple(_edits(before, after)),
        flags=flags,
    )
    if isinstance(before, Case) and isinstance(after, Case) and before.number != after.number:
        comparison = replace(comparison, names=(f"Version {before.number}", f"Version {after.number}"))
    weight_kg = weight_kg or second.limb.patient.weight_kg or first.limb.patient.weight_kg
    return _with_load(comparison, weight_kg, load_case) if weight_kg and with_load else comparison


def is_one_scan(first: Limb, second: Limb) -> bool:
    """Whether two limbs were fitted to the same scan, whatever their marks."""
    if first.record and second.record and first.record.scan_id == second.record.scan_id:
        return first.side == second.side
    sizes = [(limb.side, limb.scan.faces, limb.scan.removed_faces) for limb in (first, second)]
    if sizes[0] != sizes[1]:
        return False
    on_first = first.chart.depth_of(first.frame.to_local(second.mesh.vertices[:-2:97]))
    return bool(np.percentile(np.abs(on_first), 80) < SAME_SCAN_MM)


def _review(socket: Socket) -> Review:
    return socket if isinstance(socket, Review) else Case.of(socket).design.review


def _on_chart_of(first: Review, second: Review) -> tuple[Chart, tuple[Flag, ...]]:
    """The first socket on the second's rays, and any doubt that they are of one limb."""
    if np.array_equal(first.socket.spine.centres, second.socket.spine.centres):
        return first.socket, ()
    change = compare_limbs(second.limb, first.limb)
    to_second = first.limb.frame.inverse.then(change.later.frame)
    mesh = grid_mesh(first.socket.points, open_top=True)
    moved = chart_surface(second.body, Mesh(to_second.to_local(mesh.vertices), mesh.faces)).chart
    return moved, tuple(f for f in change.flags if f.code == "other_limb")


def _with_load(comparison: SocketComparison, weight_kg: float, load_case: str | None) -> SocketComparison:
    from socketassist.mechanics.estimate import estimate_load  # its solvers are slow to import
    from socketassist.mechanics.model import LoadError

    try:
        loads = [
            estimate_load(review, weight_kg, load_case) for review in (comparison.before, comparison.after)
        ]
    except LoadError as reason:
        return replace(comparison, flags=(*comparison.flags, no_load_flag(reason)))
    return replace(comparison, load=compare_loads(*loads))


def _edits(before: Socket, after: Socket) -> Iterator[str]:
    if isinstance(before, Review) or isinstance(after, Review):
        return
    yield from changes_between(Case.of(before).open_version, Case.of(after).open_version)
