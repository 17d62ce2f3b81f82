"""A version's history for a reader: each change once, with the figure that its socket has."""

import re
from collections.abc import Collection, Iterator, Mapping

from socketassist.case.changed_fitting import fitting_change
from socketassist.case.decisions import VOLUME_LABEL, VOLUME_SETTING, Decision, differences, shapes_in
from socketassist.case.version import Version
from socketassist.case.visits import adapters_after

NOT_PROPOSED = re.compile(r"It isn't proposed(?:, since|:) ")
CHOSEN = "The prosthetist chose it, although "
ONLY_IF = " Take it on top of their change only if the fault was still there with those socks on."
ON_TOP_OF_SOCKS = f"It isn't proposed, since the socks set the size.{ONLY_IF}"
_FIGURE = r"-?\d+\.\d"
DRIFT = 1.0  # in a control's own unit: a figure that has moved less since its revision is the same change


def as_chosen(reason: str, *, proposed: bool = True) -> str:
    """The reason for a change that was made, which says so if it was only offered."""
    reason = NOT_PROPOSED.sub(CHOSEN, reason).replace(ONLY_IF, "")
    return reason if proposed or CHOSEN in reason else f"{reason} {CHOSEN}it wasn't proposed."


def changes_between(before: Version, after: Version) -> Iterator[str]:
    """A sentence for each decision that differs."""
    return differences(*_as_made(before, after))


def history_of(own: Version, parent: Version | None) -> tuple[str, ...]:
    """Why a version was started, and then every other way in which it differs from its parent."""
    if not parent:
        return own.reasons
    reasons, others = _reasons_and_others(own, parent)
    if change := fitting_change(own, parent):
        reasons.insert(0, f"These changes were made for a fitting that has since been {change}")
    return (*reasons, *(_with_later_correction(line, parent) for line in others))


def _with_later_correction(line: str, parent: Version) -> str:
    """A socket that has been made keeps the alignment that its parent's fitting gave at the time."""
    taken = f"taken from version {parent.number}'s fitting ("
    if taken not in line or f"{taken}{adapters_after(parent.visits.values()).described()})" in line:
        return line
    return f"{line} The fittings have changed since, but this socket was made with these figures."


def _reasons_and_others(own: Version, parent: Version) -> tuple[list[str], list[str]]:
    reasons = [as_chosen(reason) for reason in own.reasons]  # an earlier release kept the proposal's words
    before, after = _as_made(parent, own)
    told = set[str]()
    for label, now in after.items():
        for index, reason in enumerate(reasons):
            if found := _amount(label, reason):
                reasons[index] = _restated(found, now)
                told.add(VOLUME_SETTING if label == VOLUME_LABEL else label)
    lines = (line for line in differences(before, after) if line.partition(": ")[0] not in told)
    return reasons, [line for line in lines if not any(line in reason for reason in reasons)]


def _amount(label: str, reason: str) -> re.Match[str] | None:
    """Where a revision's reason gives this control's change: its last figure, and the unit."""
    if f"{label}: " not in reason:
        return None
    return re.search(rf"(?:^|(?<=\. )){re.escape(label)}: {_FIGURE} to ({_FIGURE}) (\S+)\.", reason)


def _restated(amount: re.Match[str], now: Decision) -> str:
    """The reason with the present figure, which a later edit or correction may have moved."""
    if not re.fullmatch(_FIGURE, now.text):
        return amount.string
    since = f" (revised to {amount[1]}, and changed since)" * (
        abs(float(now.text) - float(amount[1])) >= DRIFT
    )
    return f"{amount.string[: amount.start(1)]}{now.text} {amount[2]}{since}{amount.string[amount.end(2) :]}"


def _as_made(before: Version, after: Version) -> tuple[Mapping[str, Decision], Mapping[str, Decision]]:
    """Both versions' decisions, with the mould's depth for each patch or outline that was set anew.

    Only the depth that was asked for is stored, so a design is read where there is such a change.
    """
    was, now = before.decisions.value, after.decisions.value
    changed = {label for label in shapes_in(was) | shapes_in(now) if was.get(label) != now.get(label)}
    return _measured(before, changed), _measured(after, changed)


def _measured(version: Version, shapes: Collection[str]) -> Mapping[str, Decision]:
    decisions = dict(version.decisions.value)
    if own := shapes_in(decisions).intersection(shapes):
        for control in version.content.value.design.controls:
            if control.group == "patches" and control.label in own and control.measured is not None:
                asked = decisions[control.label]
                decisions[control.label] = asked._replace(
                    text=f"{control.measured:z.1f}", digest=f"{asked.text} {asked.digest}"
                )
    return decisions
