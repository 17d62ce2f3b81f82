"""The files of a design, a review and a comparison. All of a job's files are written, or none."""

from collections.abc import Mapping
from pathlib import Path

from socketassist.case.case import Case
from socketassist.case.manufacture import Manufacture, make
from socketassist.case.storage import SUFFIX, case_bytes
from socketassist.core.errors import OutputError
from socketassist.core.progress import Progress, silent
from socketassist.design.proposal import Design
from socketassist.fabrication import exports
from socketassist.formats.files import StrPath, check_folder, write_all
from socketassist.formats.meshes import stl_bytes
from socketassist.formats.plain import json_bytes
from socketassist.output.letterhead import Letterhead
from socketassist.output.results import previews
from socketassist.output.results.data import Json, design_result, ranking, result
from socketassist.review.limb_change import Comparison
from socketassist.socket.measurement import Review

REVIEW_FILES = ("report.pdf", "result.json")
DESIGN_FILES = (
    "socket.stl",
    "limb.stl",
    "bones.stl",
    "shell.stl",
    "shell.3mf",
    "socket.aop",
    "preview.glb",
    "trimline.obj",
    f"design{SUFFIX}",
    *REVIEW_FILES,
)
Reviewed = Review | Mapping[str, Review] | Comparison


def write_report(
    subject: Design | Case | Reviewed, path: StrPath, *, letterhead: Letterhead | None = None
) -> None:
    """Write the PDF of a design, of one or several named reviews, or of a comparison."""
    write_all(Path(path).parent, {Path(path).name: _report(subject, letterhead or Letterhead())})


def _report(
    subject: Design | Case | Reviewed, letterhead: Letterhead, made: Manufacture | None = None
) -> bytes:
    from socketassist.output.pdf import design, reviews

    if isinstance(subject, Design | Case):
        case = Case.of(subject)
        return design.report_bytes(case, made or make(case), letterhead)
    if isinstance(subject, Comparison):
        return reviews.comparison_bytes(subject, letterhead)
    return reviews.check_bytes(ranking(subject), letterhead)


def write_design(
    subject: Design | Case,
    folder: StrPath,
    *,
    force: bool = False,
    letterhead: Letterhead | None = None,
    progress: Progress = silent,
) -> Json:
    """Write a design's files, and return what `result.json` holds."""
    check_folder(folder, DESIGN_FILES, force=force)
    progress("Building the shell", 0.0)
    case = Case.of(subject)
    design, made = case.design, make(case)
    progress("Drawing the report", 0.4)
    data, report = design_result(case, made), _report(case, letterhead or Letterhead(), made)
    progress("Writing the files", 0.8)
    contents = (
        stl_bytes(design.socket),
        stl_bytes(design.limb.mesh),
        stl_bytes(design.limb.bones) if design.limb.bones else None,
        exports.shell_stl(made.shell) if made.shell else None,
        exports.shell_3mf(made.shell) if made.shell else None,
        made.aop,
        previews.preview_glb(design),
        previews.trimline_obj(design),
        case_bytes(case),
        report,
        json_bytes(data),
    )
    write_all(Path(folder), dict(zip(DESIGN_FILES, contents, strict=True)))
    return data


def check_review_folder(folder: StrPath, *, force: bool) -> None:
    """Not even by force is a design left beside another socket's report."""
    check_folder(folder, REVIEW_FILES, force=True)
    if all((Path(folder) / name).exists() for name in ("report.pdf", f"design{SUFFIX}", "socket.stl")):
        raise OutputError(
            f"{folder}: it holds a design, whose report would be replaced. Choose another folder."
        )
    check_folder(folder, REVIEW_FILES, force=force)


def write_review(
    subject: Reviewed, folder: StrPath, *, force: bool = False, letterhead: Letterhead | None = None
) -> Json:
    """Write the report and the figures of one or several named reviews, or of a comparison."""
    check_review_folder(folder, force=force)
    data = result(subject)
    write_all(
        Path(folder),
        {"report.pdf": _report(subject, letterhead or Letterhead()), "result.json": json_bytes(data)},
    )
    return data
