"""What the user is told when a version's exported files go out of date."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from socketassist.case.case import Case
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

    def described(self) -> str:
        """Which files, why, and how to get them back."""
        others = [name for name in self.renamed if not name.endswith(".pdf")]
        named = ([name for name in NAMED if name in others] or others)[:MOST_NAMED]
        rest = len(others) - len(named)
        named += [f"{rest} more"] * bool(rest)
        report = f", and the report is {OUTDATED}-report.pdf" * ("report.pdf" in self.renamed)
        return (
            f"The files of version {self.version} are out of date, because {self.reason}. So that they "
            f"aren't made by mistake, {listed(named)} in {self.folder.name} now end in .{OUTDATED}{report}. "
            f"To get them back, open version {self.version} and export it again."
        )


def outdated_files(case: Case, folder: Path, renamed: Sequence[str]) -> OutdatedFiles | None:
    """None unless files for machines were among those renamed. An alert may have held them all back."""
    if "result.json" in renamed:
        with suppress(OSError, ValueError, TypeError, KeyError):
            result = json.loads((folder / f"result.json.{OUTDATED}").read_bytes())
            if not result.get("held_back_by"):
                return OutdatedFiles(folder, result["version"], renamed, _reason(case, result["version"]))
    return None


def _reason(case: Case, version: int) -> str:
    if case.record.released not in (None, version):
        return f"version {case.record.released} has been exported"
    if case.number > version and not case.frozen:
        return f"version {case.number} has been started"
    if case.accepted_number not in (None, version):
        return f"version {case.accepted_number} is the accepted one"
    if any(visit.has_broken_skin for visit in case.visits[-1:]):
        return "a fitting has found broken skin"
    return "the case has changed since they were written"
