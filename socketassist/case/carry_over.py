"""`carry_over`: a design, with its edits, on a later scan of the same limb."""

from collections.abc import Iterator
from dataclasses import replace
from typing import overload

import numpy as np

from socketassist.case.case import Case
from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, ranked
from socketassist.core.limb import Limb
from socketassist.design.girth_targets import carried_targets
from socketassist.design.plan import plan_for
from socketassist.design.proposal import Design
from socketassist.review.limb_change import Comparison, compare_limbs
from socketassist.socket.layout import Layout

LINER_SIGN_MM = Figure(2.0, "assumed", "the skin over bone hardly moves as a limb shrinks or swells")
BONY_PERCENTILE = 25  # the quarter of the wall with the thinnest cover


@overload
def carry_over(earlier: Design, later: Limb, /, *, liner_mm: float | None = None) -> Design: ...
@overload
def carry_over(earlier: Case, later: Limb, /, *, liner_mm: float | None = None) -> Case: ...
def carry_over(design: Design | Case, later: Limb, *, liner_mm: float | None = None) -> Design | Case:
    """The same rectification, trimline and edits, over the later scan. Its flags say how the limb changed.

    A case goes on to its next version. Give `liner_mm` if only one of the two scans has the liner in it.
    """
    if isinstance(design, Case):
        carried = carry_over(design.design, later, liner_mm=liner_mm)
        return design.branch(carried, ["Carried over to a new scan of the limb."])
    liner_mm = design.liner_mm if liner_mm is None else liner_mm
    change = compare_limbs(design.limb, later)
    flags = ranked([*change.later.flags, *_change_flags(change, design.liner_mm, liner_mm)])
    layout = Layout.of(replace(change.later, flags=flags), design.template, liner_mm)
    # Both limbs are on one set of rays, so a learned plan holds as it is. A template's is sized again.
    learned = design.plan.precedent and design.plan.precedent.used
    plan = design.plan if learned else replace(plan_for(layout), precedent=design.plan.precedent)
    edits = design.edits.but(girths=carried_targets(design.edits.girths, design.review.layout, layout))
    return Design.of(layout.moved(edits.moves), plan, edits)


def _change_flags(change: Comparison, earlier_liner_mm: float, liner_mm: float) -> Iterator[Flag]:
    yield from (flag for flag in change.flags if flag.code == "other_limb")
    thicker_mm = _growth_over_bone_mm(change)
    if abs(unexplained := thicker_mm + liner_mm - earlier_liner_mm) > LINER_SIGN_MM.value < abs(thicker_mm):
        if unexplained < 0:
            cause = "The earlier scan seems to have been taken over a liner, and this one without it."
            advice = f"Give the liner's thickness, about {liner_mm - unexplained:.0f} mm."
        elif liner_mm:
            cause = (
                f"It seems to have been scanned over its liner, so the {liner_mm:g} mm liner counts twice."
            )
            advice = "Set the liner to 0, or scan the bare limb."
        else:
            cause = "It seems to have been scanned over a liner or a sock."
            advice = "Go on only if the patient will wear that in the socket."
        message = (
            f"The limb is {abs(thicker_mm):.0f} mm {'thicker' if thicker_mm > 0 else 'thinner'} all over, "
            f"even over bone. {cause}"
        )
        yield Flag("liner_changed", "alert", "liner", message, advice, LINER_SIGN_MM.citation, thicker_mm)
    elif (
        abs(thicker_mm) <= LINER_SIGN_MM.value
    ):  # otherwise the change is the liner's, and has been allowed for
        for flag in (flag for flag in change.flags if flag.code == "volume_change"):
            advice = "The design was carried over to the new shape."
            if flag.severity == "alert":  # a new socket is what is being made, so it is no alert here
                advice += " Check that its edits still suit, and that the limb isn't swollen for now."
            yield replace(
                flag, severity="warning" if flag.severity == "alert" else flag.severity, advice=advice
            )


def _growth_over_bone_mm(change: Comparison) -> float:
    tissue = change.layout.tissue
    rings = np.arange(len(tissue))[:, None]
    wall = (rings < change.trim) & (rings >= min(change.layout.skin.spine.cap, change.trim.min() - 1))
    bony = wall & (tissue <= np.percentile(tissue[wall], BONY_PERCENTILE))
    return -float(np.median(change.shrinkage[bony]))
