"""`carry_over`: a design, with its edits, on a later scan of the same limb."""

from dataclasses import replace
from typing import Any, overload

from socketassist.case.case import Case
from socketassist.case.correction import is_learned
from socketassist.case.later_limb import on_earlier_skeleton
from socketassist.case.socks_and_scan import SOCKS_PUT_BACK, before_socks
from socketassist.core.errors import InputError, unknown_name
from socketassist.core.interface import INTERFACE_INPUTS, Interface
from socketassist.core.limb import Limb
from socketassist.core.limb_record import EarlierScan
from socketassist.core.tape import Tape
from socketassist.design.girth_targets import carried_targets
from socketassist.design.moving_edits import suited
from socketassist.design.plan import plan_for
from socketassist.design.proposal import Design
from socketassist.fitting.refit import refit_limb
from socketassist.formats.liners import changed_interface
from socketassist.review.limb_change import check_same_kind
from socketassist.socket.layout import Layout
from socketassist.socket.suiting import settled

CARRIED = "Carried over to a new scan of the limb."
REMEASURED = "Carried over to new measures of the limb."
UNLEARNED = (
    "What was learned from the clinic's library is of the earlier shape, so the template's design returns."
)


@overload
def carry_over(earlier: Design, later: Limb, /, **worn: Any) -> Design: ...
@overload
def carry_over(earlier: Case, later: Limb, /, **worn: Any) -> Case: ...
def carry_over(design: Design | Case, later: Limb, /, **worn: Any) -> Design | Case:
    """The same rectification, trimline and edits, over the later scan. Its flags say how the limb changed.

    A case goes on to its next version, and refuses a limb with another patient's name. The interface stays,
    unless one of `propose_socket`'s arguments for it is given. Give `liner_in_scan` or `liner_mm` if only one
    of the two scans has the liner in it.
    """
    if isinstance(design, Case):
        earlier = before_socks(design.design, design.record.line(design.number))
        reasons = [REMEASURED if later.from_measures else CARRIED]
        reasons += [SOCKS_PUT_BACK] * (earlier is not design.design)
        reasons += [UNLEARNED] * (is_learned(earlier) and (earlier.limb.from_measures or later.from_measures))
        return design.branch(carry_over(earlier, later, **worn), reasons)
    check_same_kind(design.limb, later)
    patient, tape = design.limb.patient.updated(later.patient), _with_own_measures(design.limb, later.tape)
    if later.from_measures:  # whose shape follows from the patient's details too
        later = refit_limb(later, patient=patient, tape=tape)
    later = replace(later, patient=patient, tape=tape)
    limb = on_earlier_skeleton(later, EarlierScan(design.limb, design.liner_mm, design.edits.by_hand))
    for name in worn.keys() - INTERFACE_INPUTS:
        raise InputError(unknown_name("input", name, INTERFACE_INPUTS))
    changes = {name: value for name, value in worn.items() if value is not None}
    interface = settled(changed_interface(design.interface, changes), limb, design.template)
    # Two scans are put on one set of rays, so a learned plan holds as it is. A template's is sized again.
    keeps_plan = is_learned(design) and not (design.limb.from_measures or later.from_measures)
    if keeps_plan:
        interface = _with_depths_of(design.interface, interface)
    layout = Layout.of(limb, design.template, interface)
    precedent = None if is_learned(design) else design.plan.precedent
    plan = design.plan if keeps_plan else replace(plan_for(layout), precedent=precedent)
    girths = carried_targets(design.edits.girths, design.review.layout, layout)
    edits = suited(design.edits.but(girths=girths), layout)
    # The style stays, even if another would be recommended for the limb as it is now.
    kept = design.choice.template or (None if design.as_is else design.template)
    return replace(
        Design.of(layout.moved(edits.moves), plan, edits), choice=replace(design.choice, template=kept)
    )


def _with_own_measures(earlier: Limb, tape: Tape | None) -> Tape | None:
    """A level's own measures are of bone, so they hold until they are taken again."""
    taken = tape.readings if tape else ()
    names = {each.name for each in earlier.level.tape_measures} - {reading.measure for reading in taken}
    kept = [reading for reading in earlier.tape.readings if reading.measure in names] if earlier.tape else []
    return Tape((*taken, *kept)) if kept else tape


def _with_depths_of(earlier: Interface, later: Interface) -> Interface:
    """A learned plan keeps its depths, so the later interface must say that they are as gentle as before."""
    if not (child := later.child or earlier.child):
        return later
    changes = {"depth_share": earlier.child.depth_share if earlier.child else 1.0}
    if not later.child:
        changes |= {"cushion_mm": 0.0, "growth_mm": 0.0, "growth_ply": 0}
    child = child.model_copy(update=changes)
    return later.model_copy(update={"child": child if any(child.described()) else None})
