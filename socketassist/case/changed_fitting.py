"""An alert for a version that was revised from a fitting which has since been corrected or withdrawn."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from socketassist.case.decisions import digest
from socketassist.case.version import Version
from socketassist.case.visits import FittingVisit
from socketassist.core.flags import Flag


def findings_digest(visit: FittingVisit) -> str:
    """Of what a revision goes by. A fitting's date, comfort and note shape nothing."""
    findings = sorted(repr((each.kind, each.place, each.angle_deg, each.up_mm)) for each in visit.findings)
    return digest((findings, visit.sock_ply, visit.pistoning_mm))


def changed_fitting_flags(line: Sequence[Version], accepted: int | None) -> Iterator[Flag]:
    """`line` is a version and then its ancestors. A shape that has been tried or accepted stands on that."""
    for version, parent in pairwise(line):
        if version.visits or version.number == accepted:
            return
        standing = [findings_digest(visit) for visit in parent.visits.values()]
        if version.revised_from and version.revised_from not in standing:
            yield _changed_flag(version, parent)
            return


def _changed_flag(version: Version, parent: Version) -> Flag:
    """The fitting's note is left out, since it may name the patient."""
    what = "withdrawn."
    if visits := list(parent.visits.values()):
        what = f"changed. The latest now reads: {visits[-1].model_copy(update={'note': ''}).described()}."
    message = f"Version {version.number} was shaped for a fitting that has since been {what}"
    advice = f"Open version {parent.number} and go on from there, or check that this shape still suits."
    return Flag("fitting_changed", "alert", "socket", message, advice, "derived: the case's fittings")
