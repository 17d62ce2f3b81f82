"""The report's list of a case's versions and fittings."""

from collections.abc import Iterator

from reportlab.platypus import Flowable

from socketassist.case.case import Case
from socketassist.core.display_units import DisplayUnits
from socketassist.core.restating import change_line
from socketassist.output.pdf import tables
from socketassist.output.pdf.document import WIDTH
from socketassist.output.pdf.text import heading


def versions(case: Case, units: DisplayUnits) -> Iterator[Flowable]:
    """Why each version was made, and how it fitted. Nothing for a first socket that hasn't been tried."""
    if not (case.others or case.open_version.visit_log):
        return
    rows = []
    for version in case.versions:
        name = f"Version {version.number}" + " (this one)" * (version.number == case.number)
        start = f"From version {version.parent}." if version.parent else "The first design."
        lines = [
            start + " Accepted." * version.accepted,
            *(change_line(line, units) for line in version.reasons),
        ]
        rows.append((name, str(version.date or ""), "\n".join(lines)))
        rows += [(name, str(day), text) for name, day, text in version.record.history(version.number)]
    yield from heading("Versions and fittings", 110)
    yield tables.table((), rows, (0.18, 0.12, 0.7), WIDTH)
