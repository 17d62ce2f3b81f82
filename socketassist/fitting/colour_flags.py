"""What is still in doubt about a scan's dots and ink. The record keeps each doubt, by its landmark."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from socketassist.core.confirmation import READ_FROM_COLOUR, confirmed, hardest_to_settle, named
from socketassist.core.flags import Flag, ranked
from socketassist.core.limb import Limb


def unclear_ink(landmarks: Sequence[str]) -> str:
    """The message for ink that was used, though it isn't sure."""
    return f"The ink on {named(landmarks)} is unclear, and may be misread. It was used."


def colour_flags(limb: Limb, findings: Sequence[Flag]) -> Iterator[Flag]:
    """At most one flag for the ink and one for the dots. A confirmed landmark is in no doubt."""
    settled = confirmed(limb)
    for code in READ_FROM_COLOUR:
        doubts = [flag for flag in findings if flag.code == code and flag.subject not in settled]
        lent = [flag for flag in doubts if _placed_by_earlier_scan(limb, flag.subject)]
        if own := [flag for flag in doubts if flag not in lent]:
            yield _foremost(limb, own)
        elif lent:
            yield _passed_over(limb, lent)


def _foremost(limb: Limb, doubts: Sequence[Flag]) -> Flag:
    worst = [flag for flag in doubts if flag.severity == ranked(doubts)[0].severity]
    subject = hardest_to_settle(limb.level, (flag.subject for flag in worst))
    first = next(flag for flag in worst if flag.subject == subject)
    unclear = [flag for flag in worst if flag.message == unclear_ink([flag.subject])]
    if first not in unclear:
        return first
    return replace(first, message=unclear_ink([flag.subject for flag in unclear]), value=unclear[0].value)


def _placed_by_earlier_scan(limb: Limb, name: str) -> bool:
    earlier = limb.record and limb.record.earlier
    is_estimated = name in limb.landmarks and limb.landmarks[name].source == "fitted"
    return bool(earlier and is_estimated and not earlier.limb.from_measures)


def _passed_over(limb: Limb, doubts: Sequence[Flag]) -> Flag:
    names = list(dict.fromkeys(flag.subject for flag in doubts))
    message = (
        f"What is drawn at {named(names)} wasn't used, because a later scan takes its landmarks from the "
        "earlier one."
    )
    subject = hardest_to_settle(limb.level, names)
    return replace(doubts[0], severity="warning", subject=subject, message=message, value=None)
