"""What the prosthetist should look at."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from socketassist.core.evidence import Figure

Severity = Literal["info", "warning", "alert"]
WORST_FIRST: tuple[Severity, ...] = ("alert", "warning", "info")
SAME_PLACE_MM = 15.0
MOST_DECIMALS = 6  # figures that agree this far are the same

_GRADING = "one expert socket in five lies outside each published range, so only larger deviations warn"
WARNING_SDS = Figure(2.0, "assumed", _GRADING)
ALERT_SDS = Figure(3.3, "assumed", _GRADING)


@dataclass(frozen=True)
class Flag:
    """Something to look at. An alert holds back the files for machines until it is acknowledged.

    A warning needs a look, and info needs no action. Programs should match on `code`, which docs/flags.md
    lists. `value` and `expected` are in the unit that the message uses.
    """

    code: str
    severity: Severity
    subject: str  # a landmark, a zone or a measure
    message: str  # what, where and by how much
    advice: str  # what to consider
    source: str  # the evidence, marked published, derived or assumed
    value: float | None = None
    expected: tuple[float, float] | None = None
    position: tuple[float, float, float] | None = None  # over the scan, where the subject doesn't say

    @property
    def key(self) -> str:
        """What an acknowledgement holds for: all that the flag says, with its value and its place."""
        place = [round(mm / SAME_PLACE_MM) for mm in self.position or ()]
        said = f"{self.severity} {self.message} {self.value or 0:z.3g} {place}"
        return f"{self.code}:{self.subject}:{hashlib.sha256(said.encode(errors='replace')).hexdigest()[:12]}"


def over_limit(
    value: float, limit: Figure, code: str, severity: Severity, subject: str, message: str, advice: str
) -> Iterator[Flag]:
    """A flag, if the value is over its limit."""
    if value > limit.value:
        yield Flag(code, severity, subject, message, advice, limit.citation, value, (0.0, limit.value))


def decimals_apart(value: float, limit: float, decimals: int) -> int:
    """How many decimals to give a figure and its limit: these, or as many more as tell the two apart."""
    tried = range(decimals, MOST_DECIMALS + 1)
    return next((n for n in tried if f"{value:z.{n}f}" != f"{limit:z.{n}f}"), decimals)


def grade(sds: float) -> Severity:
    """The severity of a value that is outside its usual range, this many SDs from the centre."""
    return "alert" if abs(sds) > ALERT_SDS.value else "warning" if abs(sds) > WARNING_SDS.value else "info"


def ranked(flags: Iterable[Flag]) -> tuple[Flag, ...]:
    """Worst first, and otherwise in the order given."""
    return tuple(sorted(flags, key=lambda flag: WORST_FIRST.index(flag.severity)))


def new_warnings(flags: Iterable[Flag], earlier: Iterable[Flag]) -> list[Flag]:
    """The warnings and alerts that weren't among the earlier flags, or were milder there."""
    known = {
        (flag.code, flag.subject, severity)
        for flag in earlier
        for severity in WORST_FIRST[WORST_FIRST.index(flag.severity) :]
    }
    return [f for f in flags if f.severity != "info" and (f.code, f.subject, f.severity) not in known]


def milder(severity: Severity) -> Severity:
    """One step lower. Info stays info."""
    return "warning" if severity == "alert" else "info"
