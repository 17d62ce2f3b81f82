"""What the user is told when a version's exported files go out of date."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from socketassist.case.case import Case
from socketassist.case.stages import REQUIREMENTS
from socketassist.core.level import listed
from socketassist.formats.results_folder import OUTDATED

NAMED = ("shell.stl", "socket.aop", "order.zip", "socket.stl")  # those that a user is most likely to look for
MOST_NAMED = 2


@dataclass(frozen=True, eq=False)
class OutdatedFiles:
    """One version's files, just after they were renamed."""

    folder: Path
    version: int
    renamed: Sequence[str]  # their earlier names
    reason: str
    is_held: bool = False  # by an alert, so that exporting it again wouldn't give them back
    was_ordered: bool = False

    def described(self) -> str:
        """Which files, why, and how to get them back."""
        others = [name for name in self.renamed if not name.endswith(".pdf")]
        named = ([name for name in NAMED if name in others] or others)[:MOST_NAMED]
        rest = len(others) - len(named)
        named += [f"{rest} more"] * bool(rest)
        report = f", and the report is {OUTDATED}-report.pdf" * ("report.pdf" in self.renamed)
        again = f"To get them back, open version {self.version} and export it again."
        return (
            f"The files of version {self.version} are out of date, because {self.reason}. So that they "
            f"aren't made by mistake, {listed(named)} in {self.folder.name} now end in .{OUTDATED}{report}. "
            + (f"Open version {self.version} and read its alert." if self.is_held else again)
            + " Its order had been written. If that no longer stands, tell whoever is making it."
            * self.was_ordered
        )


def outdated_by_export(case: Case) -> str:
    """What to know before exporting the open version, if another one's files are current."""
    if (number := case.record.released) is None or number == case.number:
        return ""
    if_free = ", once no alert holds it back," * bool(case.open_alerts())
    ordered = ", and its order" * bool(case.record.versions[number].ordered)
    return (
        f"Only one version's files are current. Exporting this one{if_free} puts those of version "
        f"{number}{ordered}{',' * bool(ordered)} out of date, until you export version {number} again."
    )


def outdated_files(case: Case, folder: Path, renamed: Sequence[str]) -> OutdatedFiles | None:
    """None unless files for machines were among those renamed. An alert may have held them all back."""
    if "result.json" in renamed:
        with suppress(OSError, ValueError, TypeError, KeyError):
            result = json.loads((folder / f"result.json.{OUTDATED}").read_bytes())
            if not result.get("held_back_by"):
                codes = {flag["code"] for flag in result["flags"]}
                return _outdated(case, result["version"], codes, folder, renamed)
    return None


def _outdated(
    case: Case, number: int, codes: set[str], folder: Path, renamed: Sequence[str]
) -> OutdatedFiles:
    """`codes` are those of the flags that the files were written with."""
    record = case.record
    known = record.versions[number].acknowledgements if number in record.versions else None
    was_ordered = known is not None and bool(record.versions[number].ordered)
    new = set() if known is None else {f.code for f in record.fitting_flags(number) if f.key not in known}
    if "shape_broke_skin" in new:
        reason = "a socket of its shape has broken the skin"
    elif new:
        reason = "a fitting that it follows from has changed"
    elif known is not None and any(flag.code in REQUIREMENTS for flag in record.stage_flags(number)):
        reason = "its shape is no longer the accepted one"
    else:
        return OutdatedFiles(folder, number, renamed, _reason(case, number, codes), was_ordered=was_ordered)
    return OutdatedFiles(folder, number, renamed, reason, True, was_ordered)


def _reason(case: Case, version: int, codes: set[str]) -> str:
    if case.record.released not in (None, version):
        return f"version {case.record.released} has been exported"
    if case.number > version and not case.frozen:
        return f"version {case.number} has been started"
    if case.accepted_number not in (None, version) and case.record.acceptances[-1].newest >= version:
        return f"version {case.accepted_number} is the accepted one"
    is_broken = version in case.record.versions and case.record.skin_flags(version)
    if is_broken and "broken_skin" not in codes:
        return "a fitting has found broken skin"
    if case.record.misreported:
        return "a fitting or an acceptance in its report has been corrected or withdrawn"
    if "broken_skin" in codes and not is_broken:
        return "its report says that the skin is broken, and the latest fitting doesn't"
    return "the case has changed since they were written"
