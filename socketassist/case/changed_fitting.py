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
        if change := fitting_change(version, parent):
            message = f"Version {version.number} was shaped for a fitting that has since been {change}"
            advice = f"Open version {parent.number} and go on from there, or check that this shape suits."
            yield Flag("fitting_changed", "alert", "socket", message, advice, "derived: the case's fittings")
            return


def fitting_change(version: Version, parent: Version) -> str:
    """What has become of the fitting that a version answers, if it no longer stands.

    The fitting's note is left out, since it may name the patient.
    """
    visits = list(parent.visits.values())
    if not version.revised_from or version.revised_from in map(findings_digest, visits):
        return ""
    if not visits:
        return "withdrawn."
    return f"changed. The latest now reads: {visits[-1].model_copy(update={'note': ''}).described()}."
