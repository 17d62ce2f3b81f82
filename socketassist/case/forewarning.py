"""The warnings and alerts that changes would raise, in words, before the changes are made."""

from collections.abc import Iterable, Iterator

from socketassist.case.case import Case
from socketassist.case.changes import Change
from socketassist.core.flags import Flag, Severity, new_warnings

Forewarning = tuple[Severity, str]


def raised(later: Case, *earlier: Case) -> list[Flag]:
    """What none of the earlier cases has. An acknowledged alert counts if it needs acknowledging again."""
    known = [
        flag
        for case in earlier
        for flag in case.flags
        if flag.severity != "alert" or flag.key not in case.acknowledged
    ]
    same = {flag.key for case in earlier for flag in case.flags}
    eased = {(f.code, f.subject) for case in earlier for f in case.flags if f.severity == "alert"}
    return [
        flag
        for flag in new_warnings(later.flags, known)
        if flag.key not in same and (flag.severity == "alert" or (flag.code, flag.subject) not in eased)
    ]


def of_ticked(flags: Iterable[Flag], *, as_proposed: bool) -> Iterator[Forewarning]:
    """For the changes that are to be made."""
    which = "proposed" if as_proposed else "chosen"
    for flag in flags:
        yield flag.severity, f"The {which} changes raise a new {flag.severity}. {flag.message} {flag.advice}"


def of_offered(change: Change, flags: Iterable[Flag]) -> Iterator[Forewarning]:
    """For one that would be made as well."""
    taking = f"{change.label}: taking its change to {change.after:z.1f} {change.unit}"
    for flag in flags:
        yield flag.severity, f"{taking} would raise a new {flag.severity}. {flag.message} {flag.advice}"
