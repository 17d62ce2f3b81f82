"""The work order: one page for whoever makes the socket."""

from collections.abc import Iterator, Mapping

from reportlab.platypus import Flowable, KeepInFrame, Spacer

from socketassist.output.job import Job
from socketassist.output.letterhead import Letterhead
from socketassist.output.pdf import figures, tables
from socketassist.output.pdf.document import WIDTH, masthead, page_height, pdf_bytes
from socketassist.output.pdf.text import HEADING, SMALL, paragraph
from socketassist.output.pictures import shells

PIXELS = (300, 520)
SHARES = (0.62, 0.38)  # of the width, for the checks and the pictures


def work_order_bytes(job: Job, files: Mapping[str, str], letterhead: Letterhead) -> bytes:
    """`files` has what each is for, by its name."""
    title = f"Work order {job.code}: {job.stage} socket"

    def page() -> Iterator[Flowable]:
        story = [masthead(title, letterhead), *_story(job, files)]
        yield KeepInFrame(WIDTH, page_height(letterhead), story, mode="shrink")

    return pdf_bytes(title, page(), letterhead)


def _story(job: Job, files: Mapping[str, str]) -> Iterator[Flowable]:
    yield tables.table((), job.instructions, (0.14, 0.86), WIDTH, whole_rows=True)
    yield paragraph("Files", HEADING)
    yield tables.table((), files.items(), (0.22, 0.78), WIDTH, whole_rows=True)
    yield paragraph("To check on arrival", HEADING)
    left, right = (share * WIDTH - 6 for share in SHARES)
    rows = [
        (each.label, f"{each.value:.{1 if each.tolerance < 1 else 0}f} ± {each.tolerance:g} {each.unit}", "")
        for each in job.checks
    ]
    checks = [
        tables.table(("", "Designed", "Found"), rows, (0.63, 0.24, 0.13), left),
        Spacer(0, 3),
        paragraph(
            "Heights are from the printer's bed, and widths pass through the middle of the outside. The "
            "tolerances are assumed. Look for cracks, gaps between layers and sharp edges.",
            SMALL,
        ),
    ]
    yield tables.columns(
        checks, [figures.views(shells.shell_views(job.shell, PIXELS), {}, right)], width=WIDTH, shares=SHARES
    )
    yield figures.blanks(("Made by", "Material's batch", "Checked by", "Date"), WIDTH)
