"""`carry_over`: a design, with its edits, on a later scan of the same limb."""

from dataclasses import replace

from socketassist.core.flags import ranked
from socketassist.core.limb import Limb
from socketassist.design.proposal import Design, plan_for
from socketassist.review.limb_change import compare_limbs
from socketassist.socket.layout import Layout


def carry_over(design: Design, later: Limb) -> Design:
    """The same rectification, trimline and edits, over the later scan. Its flags say how the limb changed."""
    change = compare_limbs(design.limb, later)
    notes = [flag for flag in change.flags if flag.code == "other_limb"]
    notes += [
        replace(flag, severity="info", advice="The design was carried over to the new shape.")
        for flag in change.flags
        if flag.code == "volume_change"
    ]
    layout = Layout.of(
        replace(change.later, flags=ranked([*change.later.flags, *notes])), design.template, design.liner_mm
    )
    # Both limbs are on one set of rays, so a learned plan holds as it is. A template's is sized again.
    learned = design.plan.precedent and design.plan.precedent.used
    plan = design.plan if learned else replace(plan_for(layout), precedent=design.plan.precedent)
    return Design.of(layout.moved(design.edits.moves), plan, design.edits)
