"""The socks worn at a fitting measure how far the socket is from the limb's size."""

from dataclasses import replace

import numpy as np

from socketassist.case.case import Case
from socketassist.case.changes import ALL_ROUND, MAX_VOLUME_PERCENT, MIN_STEP, VOLUME, Change, with_steps
from socketassist.design.proposal import Design
from socketassist.socket.socks import thickness_mm

DAILY_PLY = 1  # a limb changes by about this much in a day, so it is no fault of the socket
SOURCE = "derived: the thickness of the socks, which is assumed"


def extra_ply(case: Case) -> int:
    """How many more were worn at the version's latest fitting; negative for fewer, and 0 if none counted."""
    worn = case.visits[-1].sock_ply if case.visits else None
    return 0 if worn is None else worn - case.design.intended_ply


def sock_change(case: Case, design: Design) -> Change | None:
    """The change after which the socket fits with the intended socks as it did with those worn."""
    extra, intended, control = extra_ply(case), case.design.intended_ply, design.control(ALL_ROUND)
    wanted = round(control.value + thickness_mm(intended) - thickness_mm(intended + extra), 1)
    size = float(np.clip(wanted, *control.limits))
    if abs(step := round(size - control.value, 1)) < MIN_STEP:
        return None
    reason = f"The patient wore {_socks(intended + extra)}, and the socket is meant for {_socks(intended)}."
    if size != wanted:
        reason += " This is as far as the size goes, which isn't enough: scan the limb again."
    else:
        reason += f" It is made {'smaller' if step < 0 else 'larger'} by the difference."
    reason += " The reliefs keep their depth, and the soft tissue takes their share." * (step < 0 >= size)
    percent = with_steps(design, {ALL_ROUND: step}).review.sizing[VOLUME] - design.review.sizing[VOLUME]
    if size == wanted and abs(percent) > MAX_VOLUME_PERCENT.value:
        reason += f" That is over {MAX_VOLUME_PERCENT.value:g} % of its volume: a new scan would be surer."
    change = Change(ALL_ROUND, ALL_ROUND, control.label, control.value, size, "mm", reason, SOURCE, (), step)
    return replace(change, taken=abs(extra) > DAILY_PLY)


def _socks(ply: int) -> str:
    return f"{ply} ply of socks ({thickness_mm(ply):.1f} mm)" if ply else "no socks"
