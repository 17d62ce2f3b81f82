"""The socks worn at a fitting measure how far the socket is from the limb's size."""

from dataclasses import replace

from socketassist.case.case import Case
from socketassist.case.changes import MAX_VOLUME_PERCENT, MIN_STEP, SOCKS, VOLUME, Change, with_steps
from socketassist.case.difference import is_one_scan
from socketassist.design.proposal import Design
from socketassist.socket.peaks import core_depths
from socketassist.socket.socks import thickness_mm

DAILY_PLY = 1  # a limb changes by about this much in a day, so it is no fault of the socket
SOURCE = "derived: the thickness of the socks, which is assumed"


def intended_ply(case: Case) -> int:
    """The socks that a version is meant to be worn with. Taking worn socks out of it doesn't change them."""
    while case.parent:
        own, parent = case.design, case.version(case.parent)
        counted = case.open_version.reasons and parent.visits and parent.visits[-1].sock_ply is not None
        if not is_one_scan(own.limb, parent.design.limb) or own.interface.ply != parent.design.interface.ply:
            break
        if not counted and own.edits.sock_ply != parent.design.edits.sock_ply:
            break
        case = parent
    return case.design.intended_ply


def extra_ply(case: Case) -> int:
    """How many more were worn at the version's latest fitting; negative for fewer, and 0 if none counted."""
    worn = case.visits[-1].sock_ply if case.visits else None
    return 0 if worn is None else worn - intended_ply(case)


def sock_change(case: Case, design: Design) -> Change | None:
    """The change after which the socket fits with the intended socks as it did with those worn."""
    if not (extra := extra_ply(case)):
        return None
    intended, control = intended_ply(case), design.control(SOCKS)
    worn, now = intended + extra, design.edits.sock_ply
    room_mm = thickness_mm(intended) - thickness_mm(worn)
    least, most = map(int, control.limits)
    if not (plies := range(least, now) if extra > 0 else range(now + 1, most + 1)):
        return None
    ply = min(plies, key=lambda ply: abs(thickness_mm(ply) - thickness_mm(now) - room_mm))
    reason = f"{worn} ply of socks were worn, and it is meant for {intended or 'none'}, so the socket is "
    reason += f"{abs(room_mm):.1f} mm {'smaller' if extra > 0 else 'larger'} all round."
    reason += " The reliefs keep their depth, and the soft tissue takes their share." * (extra > 0)
    wanted = _volume_percent(design, room_mm)
    if abs(wanted - _volume_percent(design)) > MAX_VOLUME_PERCENT.value:
        reason += f" That is over {MAX_VOLUME_PERCENT.value:g} % of its volume: a new scan would be surer."
    change = Change(SOCKS, SOCKS, control.label, now, ply, "ply", reason, SOURCE, (), ply - now)
    if ply in (least, most):  # as far as socks go, so the volume makes up nothing beyond them
        wanted = _volume_percent(design, thickness_mm(ply) - thickness_mm(now))
    along = _kept_reliefs(design, thickness_mm(now) - thickness_mm(ply)) if extra > 0 else {}
    along = {name: mm for name, mm in along.items() if name not in design.review.trimmed}
    short = wanted - _volume_percent(with_steps(design, {SOCKS: ply - now, **along}))
    along |= {VOLUME: round(short, 1)}
    reason += f" By itself, this changes the volume by {wanted - _volume_percent(design):+.0f} %."
    return replace(change, reason=reason, along=along, taken=abs(extra) > DAILY_PLY)


def with_socks_put_back(design: Design, ply: int) -> Design:
    """At this larger `sock_ply`, without what a revision added to the reliefs and the volume for the rest."""
    room_mm = thickness_mm(ply) - thickness_mm(design.edits.sock_ply)
    steps: dict[str, float] = {SOCKS: ply - design.edits.sock_ply}
    reliefs = {
        name: room_mm
        for name in _kept_reliefs(design, room_mm)
        if design.target_mm(name) + room_mm < design.plan.targets[name].depth_mm + MIN_STEP
    }
    if reliefs:
        short = _volume_percent(design, room_mm) - _volume_percent(with_steps(design, steps | reliefs))
        steps |= reliefs | {VOLUME: round(short, 1)}
    return with_steps(design, steps)


def _kept_reliefs(design: Design, tighter_mm: float) -> dict[str, float]:
    """A limb shrinks in its flesh, and its bones and tendons stay."""
    depths = core_depths(design.review.layout, design.review.zoned_depth)
    return {
        name: -tighter_mm
        for name, zone in design.template.zones.items()
        if zone.over_bone or max(design.target_mm(name), depths[name]) < 0
    }


def _volume_percent(design: Design, room_mm: float = 0) -> float:
    """Of the bearing wall against the limb, with this much more room all over."""
    layout, body = design.review.layout, design.review.body
    grown = body.with_radii(body.radii + room_mm / layout.ray_cosine)
    return layout.changes_percent(grown)[VOLUME]
