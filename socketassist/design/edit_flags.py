"""Flags for edits that do nothing, or that undo each other."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from socketassist.core.edits import Edits
from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, over_limit
from socketassist.design.edit_words import described
from socketassist.design.handwork import Handwork
from socketassist.design.place_words import outline_label
from socketassist.design.surface import all_round_depths
from socketassist.geometry.chart import Chart
from socketassist.socket.measurement import Review
from socketassist.socket.socks import thickness_mm

_OWN = "derived: from the edit's place on this socket"
IDLE_SHARE = 0.8  # an edit that has less of its depth than this anywhere below the trimline is cut away
CONFLICT_MM = Figure(1.5, "assumed", "nearly the difference between two prosthetists' sockets")
OTHER_ANATOMY_MM = Figure(25.0, "assumed", "further than the next bony point")
NOTICED_MM = 0.2  # an edit that moves a zone by less isn't named as a cause
# The edits that can change the depth at a zone, and their names.
RIVALS = {
    "girths": "a typed girth or width",
    "patches": "a patch",
    "outlines": "a drawn outline",
    "strokes": "the brush",
    "smooth_mm": "the smoothing",
    "volume_percent": "the change of volume",
}


def edit_flags(
    review: Review, edits: Edits, handwork: Handwork, stages: Mapping[str, Chart]
) -> Iterator[Flag]:
    """Every flag about the edits themselves. `stages` has the body after each step of the edits."""
    yield from _without_effect(review, edits, handwork)
    yield from _conflicts(review, edits, handwork, stages)
    message = (
        f"A correction has moved the landmarks by up to {edits.anatomy_moved_mm:.0f} mm. What you shaped "
        "by hand "
        "has stayed on the skin, so it now lies over other anatomy."
    )
    advice = "Check each drawn trimline, outline, stroke and patch, and remove any that isn't right there."
    yield from over_limit(
        edits.anatomy_moved_mm, OTHER_ANATOMY_MM, "anatomy_moved", "warning", "edits", message, advice
    )
    if edits.set_aside:
        lines = described(edits.set_aside.as_edits(), review.layout.template.zones)
        message = f"This style or limb has no place for some edits: {' '.join(lines)}"
        advice = "They do nothing here, and come back with a style that has those places."
        yield Flag("edits_set_aside", "warning", "socket", message, advice, _OWN)


def _without_effect(review: Review, edits: Edits, handwork: Handwork) -> Iterator[Flag]:
    layout, advice = review.layout, "Move it, or raise the trimline there."
    for name in (name for name in edits.depths if name in review.trimmed):
        message = f"{review.label(name)}: this edit hardly changes the socket."
        yield Flag("misplaced_edit", "warning", name, message, advice, _OWN)
    outlines = {outline_label(name): shape for name, shape in handwork.outlines.items()}
    for name, (edit, share) in (*handwork.patches.items(), *outlines.items()):
        if edit.depth_mm and share[review.inside].max() < IDLE_SHARE:
            message = f"{name} (above the brim): this edit hardly changes the socket."
            yield Flag("misplaced_edit", "warning", "socket", message, advice, _OWN)
    for name, patch in edits.patches.items():
        if (past := layout.skin.heights.min() - layout.datum_z - patch.up_mm) > patch.half_height_mm:
            message = f"{name} is {past:.0f} mm past the limb's end, and was put on the end instead."
            yield Flag("misplaced_edit", "warning", "socket", message, "Check its height.", _OWN)


def _conflicts(
    review: Review, edits: Edits, handwork: Handwork, stages: Mapping[str, Chart]
) -> Iterator[Flag]:
    """One flag, for the typed depth that other edits change most. Socks and size are meant to change it."""
    if not (edits.depths and any(getattr(edits, name) for name in RIVALS)):
        return
    layout, sized = review.layout, all_round_depths(review.layout, stages)
    gaps = {
        name: abs(review.wall_zones[name] + thickness_mm(edits.sock_ply) - sized[name] - depth_mm)
        for name, depth_mm in edits.depths.items()
        if name not in review.trimmed and not (edits.lengthen_mm and layout.template.zones[name].lengthens)
    }
    if gaps and gaps[name := max(gaps, key=gaps.__getitem__)] > CONFLICT_MM.value:
        causes = " and ".join(_rivals_at(review, name, edits, handwork, stages)) or "the shaping around it"
        message = (
            f"{review.label(name)} is {review.zones[name]:z.1f} mm on the mould, although the zone itself is "
            f"set to {edits.depths[name]:z.3g} mm. The difference comes from {causes}."
        )
        advice = "Go by the mould's figure. If that isn't what you want there, change one of these edits."
        yield from over_limit(gaps[name], CONFLICT_MM, "edits_conflict", "warning", "edits", message, advice)


def _rivals_at(
    review: Review, zone: str, edits: Edits, handwork: Handwork, stages: Mapping[str, Chart]
) -> list[str]:
    """The names of the edits that move the wall in a zone's middle."""
    middle = review.layout.cores[zone]
    moved = {
        name: abs(after.radii.take(middle) - before.radii.take(middle)).max()
        for (_, before), (name, after) in pairwise(stages.items())
    }
    for name, shapes in (("patches", handwork.patches), ("outlines", handwork.outlines)):
        moved[name] = sum(abs(edit.depth_mm) * share.take(middle).max() for edit, share in shapes.values())
    moved["smooth_mm"] = edits.smooth_mm  # which reaches every zone
    return [words for name, words in RIVALS.items() if moved.get(name, 0) > NOTICED_MM]
