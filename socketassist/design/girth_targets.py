"""Meeting typed girths and widths, by the least smooth change to the wall that spares the reliefs."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from socketassist.core.edits import MEASURE_LABELS
from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, over_limit
from socketassist.geometry.arrays import Array, bell
from socketassist.geometry.chart import POLE_SHARE, Chart
from socketassist.geometry.grid import close_pole, look_up, spoke_angles
from socketassist.geometry.sections import Section, measure_of, ring_at
from socketassist.socket.girths import cut_at, level_range
from socketassist.socket.layout import Layout

MISSED_MM = Figure(2.0, "assumed", "about the error of a tape measurement")
# The SDs of a change along the limb. The narrow part keeps rows apart, and the wide one leaves no waist.
SPREADS_MM = (18.0, 36.0)
MAX_CHANGE_MM = 15.0  # of the wall; targets that contradict each other would ask for any amount
MAX_ROUNDS, CLOSE_ENOUGH_MM = 6, 0.2
DAMPING = 1e-3  # keeps a round finite where two targets ask the same of the wall
RELIEF_SHARE = 0.06  # what a relief takes of a change, so that a level with one on both sides can be met
LINER_SHARES = (-1.0, 0.5)  # of what a liner adds: a typed size this near the bare limb's has left it out


def sized(layout: Layout, body: Chart, targets: Mapping[str, float], made: Callable[[Chart], Chart]) -> Chart:
    """The body whose mould, once it is `made`, has each `girth_N`, `ap_N` or `ml_N`. By Newton's method."""
    keys, wanted = [_parsed(key) for key in targets], np.array(list(targets.values()))
    levels = {below: layout.datum_z - below for _, below in keys}
    angles, heights = spoke_angles(body.radii.shape[1]), body.points[..., 2]
    around = {"girth": np.ones(len(angles)), "ap": np.cos(angles) ** 4, "ml": np.sin(angles) ** 4}
    movable = (RELIEF_SHARE + (1 - RELIEF_SHARE) * layout.yielding) / layout.ray_cosine
    bands = {below: sum(bell(heights, z, sd) for sd in SPREADS_MM) * movable for below, z in levels.items()}
    fields = np.stack([bands[below] * around[measure] for measure, below in keys], axis=-1)
    spokes = np.arange(len(angles), dtype=float)
    at_level = {below: look_up(fields, ring_at(heights, z), spokes) for below, z in levels.items()}
    amounts, socket = np.zeros(len(keys)), body
    for _ in range(MAX_ROUNDS):
        mould = made(socket)
        cuts = {below: cut_at(mould, z) for below, z in levels.items()}
        misses = wanted - [measure_of(cuts[below], measure) for measure, below in keys]
        if np.abs(misses).max() < CLOSE_ENOUGH_MM:
            break
        slopes = np.array([_sensitivity(cuts[below], measure) @ at_level[below] for measure, below in keys])
        amounts += np.linalg.solve(slopes.T @ slopes + DAMPING * np.eye(len(keys)), slopes.T @ misses)
        change = MAX_CHANGE_MM * np.tanh(fields @ amounts / MAX_CHANGE_MM)
        socket = body.with_radii(body.radii + close_pole(change, body.spine.cap * POLE_SHARE))
    return socket


def carried_targets(targets: Mapping[str, float], earlier: Layout, later: Layout) -> dict[str, float]:
    """The targets for a later scan: each changes as the limb did. One past the limb's new end stays."""
    carried = dict(targets)
    for key, mm in targets.items():
        measure, below = _parsed(key)
        if below <= min(level_range(earlier)[1], level_range(later)[1]):
            before, now = (cut_at(layout.base, layout.datum_z - below) for layout in (earlier, later))
            carried[key] = round(mm + measure_of(now, measure) - measure_of(before, measure), 1)
    return carried


def resized_targets(
    targets: Mapping[str, float], layout: Layout, before: Chart, after: Chart
) -> dict[str, float]:
    """The targets, each changed by as much as one surface differs from another there."""
    changed = {}
    for key, mm in targets.items():
        measure, below = _parsed(key)
        was, now = (measure_of(cut_at(body, layout.datum_z - below), measure) for body in (before, after))
        changed[key] = round(mm + now - was, 1)
    return changed


def targets_on_mould(
    targets: Mapping[str, float], layout: Layout, body: Chart, socket: Chart
) -> dict[str, float]:
    """Format 2's targets, which were perimeters and widths without the brim, as the mould has them."""
    changed = {}
    for key, mm in targets.items():
        measure, below = _parsed(key)
        wall, mould = (cut_at(chart, layout.datum_z - below) for chart in (body, socket))
        more = measure_of(mould, measure) - (wall.girth if measure == "girth" else measure_of(wall, measure))
        changed[key] = round(mm + more, 1) if abs(more) > CLOSE_ENOUGH_MM else mm
    return changed


def missed_targets(layout: Layout, socket: Chart, targets: Mapping[str, float]) -> Iterator[Flag]:
    """One flag, for the target that is missed by most."""
    found = {
        key: measure_of(cut_at(socket, layout.datum_z - below), measure)
        for key in targets
        for measure, below in [_parsed(key)]
    }
    if found:
        key = max(found, key=lambda key: abs(found[key] - targets[key]))
        measure, below = _parsed(key)
        label = f"{MEASURE_LABELS[measure]} at {below:g} mm"
        message = f"{label} is {found[key]:.0f} mm instead of {targets[key]:g} mm."
        advice = "It is too far from the limb's, or from the other sizes that were typed. Check them."
        miss = abs(found[key] - targets[key])
        yield from over_limit(miss, MISSED_MM, "girth_missed", "warning", key, message, advice)


def forgotten_liner(
    layout: Layout, targets: Mapping[str, float], stages: Mapping[str, Chart]
) -> Iterator[Flag]:
    """One flag, if a size was typed as the bare limb's, and so tightens a socket that goes over a liner.

    `stages` has the body after each step of the edits. What a change of size has moved it by doesn't count.
    """
    resized = stages.get("volume_percent") or stages.get("all_round_mm") or stages["depths"]
    for key, mm in targets.items() if layout.liner_mm else ():
        measure, below = _parsed(key)
        bare, lined, before, after = (
            measure_of(cut_at(chart, layout.datum_z - below), measure)
            for chart in (layout.skin, layout.base, stages["depths"], resized)
        )
        over_bare = mm - (after - before) - bare
        if mm < after and LINER_SHARES[0] * (lined - bare) < over_bare < LINER_SHARES[1] * (lined - bare):
            unsized = "Before the change of size, that was" if resized is not stages["depths"] else "That is"
            yield Flag(
                "liner_left_out",
                "warning",
                key,
                f"{MEASURE_LABELS[measure]} at {below:g} mm is set to {mm:g} mm. {unsized} nearer "
                f"to the bare limb's {bare:.0f} mm than to the {lined:.0f} mm that it measures with the "
                f"{layout.liner_mm:g} mm that it wears.",
                "A typed size is the socket's, over what is worn. If it was taken on the bare limb and no "
                f"fitting has borne it out, add about {lined - bare:.0f} mm to it.",
                "derived: the limb's section with and without its liner",
                mm,
            )
            return


def _parsed(key: str) -> tuple[str, float]:
    measure, below = key.split("_")
    return measure, float(below)


def _sensitivity(cut: Section, measure: str) -> Array:
    """(spokes,): about how much a measure grows when each spoke grows by 1 mm."""
    if measure == "girth":
        return np.full(len(cut.points), 2 * np.pi / len(cut.points))
    across = cut.points[:, 1 if measure == "ap" else 0]
    return np.isin(np.arange(len(across)), (across.argmin(), across.argmax())).astype(float)
