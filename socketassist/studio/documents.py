"""The PDFs of the open case that the page links to. They are drawn on request, never read from the disk."""

from socketassist.case.manufacture import manufacture
from socketassist.output.letterhead import Letterhead
from socketassist.output.results.files import report_bytes
from socketassist.studio.session import Session


def _report(session: Session) -> bytes:
    return report_bytes(manufacture(session.bench.case), Letterhead.saved())


DOCUMENTS = {"report.pdf": _report}
