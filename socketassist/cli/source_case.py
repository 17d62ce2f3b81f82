"""The case that a command goes on from.

A patient's own case gets the changes, as well as the results' copy.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import socketassist as sa
from socketassist.cli.printing import print_line
from socketassist.formats.files import about
from socketassist.workbench.case_file import CaseFile


@dataclass(frozen=True)
class SourceCase:
    """A case as it was read from its file."""

    case: "sa.Case"
    file: CaseFile

    def update(self, case: "sa.Case") -> None:
        """Save a changed case to its patient's folder. Any other file is an input, and stays as it is."""
        if self.file.place:
            self.file.write(case, self.file.details_after(self.case.patient, case.patient))
            self.file.feed_library(case)
        for files in self.file.outdated:
            print_line(files.described(), stderr=True)
        for warning in filter(None, (self.file.warning, self.file.stale_reports)):
            print_line(f"Warning: {warning}", stderr=True)


@contextmanager
def source_case(path: Path, version: int | None = None) -> Iterator[SourceCase]:
    """A patient's case is kept from others meanwhile, and refused if one of them has it open."""
    file = CaseFile(path)
    try:
        if file.place:
            with about(path):
                file.lock.acquire()
        case = file.read() if file.place else sa.load_case(path)
        with about(path):
            case = case if version is None else case.version(version)
        yield SourceCase(case, file)
    finally:
        file.lock.release()
