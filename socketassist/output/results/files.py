"""The files of a design, a review and a comparison. All of a job's files are written, or none."""

import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from socketassist.case.case import Case
from socketassist.case.difference import SocketComparison
from socketassist.case.inspection import MadeCheck
from socketassist.case.manufacture import Manufacture, manufacture
from socketassist.case.storage import CASE_FILE, case_bytes, check_replaceable, results_folder_of
from socketassist.core.errors import OutputError
from socketassist.core.progress import Progress, silent
from socketassist.core.registry import get_level
from socketassist.core.scan import parse_side
from socketassist.design.proposal import Design
from socketassist.fabrication.carving import upright_mould
from socketassist.fabrication.exports import shell_3mf, shell_stl
from socketassist.formats.files import StrPath
from socketassist.formats.meshes import stl_bytes
from socketassist.formats.plain import json_bytes
from socketassist.formats.results_folder import check_folder, write_results
from socketassist.formats.saving import write_file, writing_to
from socketassist.output.letterhead import Letterhead
from socketassist.output.pdf.font_files import fira_go
from socketassist.output.results import previews
from socketassist.output.results.data import Json, design_result, ranking, result
from socketassist.output.results.made import made_result
from socketassist.output.results.order import ORDER_FILE, ordered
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
    "socket_upright.stl",
    "preview.glb",
    "trimline.obj",
    CASE_FILE,
    *REVIEW_FILES,
)

Reviewed = Review | Mapping[str, Review] | Comparison | SocketComparison | MadeCheck
Files = Iterator[tuple[str, Callable[[], bytes]]]


def _files_to_look_at(case: Case) -> Files:
    design = case.design
    yield "socket.stl", partial(stl_bytes, design.socket, rectified=True)
    yield "limb.stl", partial(stl_bytes, design.limb.mesh)
    if design.limb.bones:
        yield "bones.stl", partial(stl_bytes, design.limb.bones)
    yield "preview.glb", partial(previews.preview_glb, design)
    yield "trimline.obj", partial(previews.trimline_obj, design)


def _files_for_machines(built: Manufacture) -> Files:
    """An alert holds these back."""
    if built.shell:
        yield from ((f"{part.name}.stl", partial(shell_stl, part)) for part in built.shell.parts)
        yield "shell.3mf", partial(shell_3mf, built.shell)
    yield "socket_upright.stl", lambda: stl_bytes(upright_mould(built.case.design), rectified=True)
    if built.aop:
        yield "socket.aop", partial(bytes, built.aop)


def write_design(
    subject: Design | Case,
    folder: StrPath,
    *,
    force: bool = False,
    accept: Collection[str] = (),
    opened_from: StrPath | None = None,
    letterhead: Letterhead | None = None,
    progress: Progress = silent,
) -> Json:
    """Write a design's files, and return what `result.json` holds.

    While an alert stands, the files for printers and carvers are left out: `left_out` says why, and
    `held_back_by` has the alerts' codes. Acknowledge each on the case, or give its code in `accept`.

    Once they are written, the version is frozen in the folder's case file.

    `force` replaces the folder's earlier results, unless they have been changed since. The case file that
    this case was `opened_from` may be replaced even so, as this case holds its work. Nothing replaces another
    patient's case, or one with a fitting or an acceptance that this one lacks.
    """
    return export_case(Case.of(subject), folder, force, accept, opened_from, letterhead, progress)[1]


def export_case(
    case: Case,
    folder: StrPath,
    force: bool,
    accept: Collection[str],
    opened_from: StrPath | None,
    letterhead: Letterhead | None,
    progress: Progress = silent,
) -> tuple[Case, Json]:
    """`write_design`, which also returns the case as it was written."""
    earlier = Path(folder, CASE_FILE)
    check_design_folder(folder, force=force, opened_from=earlier)  # its content decides later
    check_replaceable(case, earlier)
    if not opened_from and earlier.is_file() and earlier.read_bytes() == case_bytes(case):
        opened_from = earlier
    case, data, files = design_files(case, accept, letterhead, progress)
    files[CASE_FILE] = case_bytes(case)
    write_results(
        folder,
        dict.fromkeys(DESIGN_FILES) | files,
        job="design",
        force=force,
        updates=[opened_from],
        check=lambda: check_replaceable(case, earlier),
    )
    return case, data


def design_files(
    case: Case,
    accept: Collection[str],
    letterhead: Letterhead | None,
    progress: Progress,
    order: bool = False,
    earlier: Manufacture | None = None,
) -> tuple[Case, Json, dict[str, bytes | None]]:
    """The case once these files are written, its result, and every file but its own. None is one left out."""
    progress("Building the shell", 0.0)
    with ThreadPoolExecutor(1) as meanwhile:
        meanwhile.submit(fira_go)
        built = manufacture(case, accept, earlier)
    files, left_out = dict(_files_to_look_at(built.case)), dict(built.failures)
    if order:
        try:
            sent, package = ordered(built, letterhead)
            built, files[ORDER_FILE] = replace(built, case=sent), partial(bytes, package)
        except OutputError as reason:
            left_out[ORDER_FILE] = str(reason)
    if built.open_alerts:
        alerts = " ".join(f"{alert.message} ({alert.code})" for alert in built.open_alerts)
        left_out |= {name: f"An alert stands: {alerts}" for name, _ in _files_for_machines(built)}
    else:
        built = replace(built, case=built.case.release(built.parts))
        files |= _files_for_machines(built)
    progress("Drawing the report", 0.4)
    with ThreadPoolExecutor(1) as meanwhile:  # packing meshes mostly leaves Python free for the report
        packed = {name: meanwhile.submit(write) for name, write in files.items()}
        data = design_result(built.case, built) | {"left_out": left_out}
        report = report_bytes(built, letterhead)
        progress("Writing the files", 0.8)
    contents = {name: file.result() for name, file in packed.items()} | {"report.pdf": report}
    return built.case, data, dict.fromkeys(left_out) | contents | {"result.json": json_bytes(data)}


def write_beside_case(path: Path, case: Case, files: Mapping[str, bytes | None]) -> None:
    """Write `design_files` into their one place beside a case that has been saved at `path`."""
    folder = results_folder_of(path, case.number)
    with writing_to(folder, folder), suppress(PermissionError):
        shutil.copymode(path.parent, folder)  # whoever shares the case can replace its files too
    absent = dict.fromkeys(name for name in DESIGN_FILES if name != CASE_FILE)
    write_results(folder, absent | dict(files), job="design", force=True)


def check_design_folder(
    folder: StrPath, *, force: bool, inputs: Iterable[StrPath | None] = (), opened_from: StrPath | None = None
) -> None:
    """Refuse, before the work, a folder that `write_design` would, or where one of `inputs` would be lost."""
    check_folder(folder, DESIGN_FILES, job="design", force=force, inputs=inputs, updates=[opened_from])


def write_report(
    subject: Design | Case | Reviewed, path: StrPath, *, letterhead: Letterhead | None = None
) -> None:
    """Write the PDF of a design, of one or several named reviews, or of a comparison."""
    shown = manufacture(Case.of(subject)) if isinstance(subject, Design | Case) else subject
    write_file(path, report_bytes(shown, letterhead))


def write_fitting_sheet(
    subject: Design | Case, path: StrPath, *, letterhead: Letterhead | None = None
) -> None:
    """Write one page to take to a fitting, with the limb's outline to mark by pen.

    It replaces only an earlier sheet that no other program has changed.
    """
    from socketassist.output.pdf.fitting_sheet import TITLE, sheet_bytes

    _check_replaces_sheet(Path(path), TITLE)
    write_file(path, sheet_bytes(Case.of(subject), letterhead or Letterhead()))


def write_tape_sheet(
    level: str,
    path: StrPath,
    *,
    side: str | None = None,
    patient: str = "",
    letterhead: Letterhead | None = None,
) -> None:
    """Write one page to take to a patient, with where to measure and boxes for the readings.

    It replaces only an earlier sheet that no other program has changed.
    """
    from socketassist.output.pdf.tape_sheet import TITLE, tape_sheet_bytes

    _check_replaces_sheet(Path(path), TITLE)
    known_side = parse_side(side) if side else None
    write_file(path, tape_sheet_bytes(get_level(level), known_side, patient, letterhead or Letterhead()))


def _check_replaces_sheet(path: Path, title: str) -> None:
    from socketassist.output.pdf.fitting_sheet import is_sheet

    if path.is_file() and not is_sheet(path, title):
        message = (
            f"{path}: it isn't a {title.lower()} as this program wrote it, and won't be replaced. Choose "
            "another name."
        )
        raise OutputError(message, code="not_our_file")


def report_bytes(subject: Manufacture | Reviewed, letterhead: Letterhead | None) -> bytes:
    """The PDF of a built case, of reviews or of a comparison, without writing it."""
    from socketassist.output.pdf import design, difference, made, reviews  # ReportLab is slow to import

    letterhead = letterhead or Letterhead()
    if isinstance(subject, Manufacture):
        return design.report_bytes(subject, letterhead)
    if isinstance(subject, MadeCheck):
        return made.made_bytes(subject, letterhead)
    if isinstance(subject, SocketComparison):
        return difference.difference_bytes(subject, letterhead)
    if isinstance(subject, Comparison):
        return reviews.comparison_bytes(subject, letterhead)
    return reviews.check_bytes(ranking(subject), letterhead)


def check_review_folder(folder: StrPath, *, force: bool) -> None:
    """Refuse, before the work, a folder that `write_review` would, such as one that holds a design."""
    check_folder(folder, REVIEW_FILES, job="review", force=force)


def write_review(
    subject: Reviewed, folder: StrPath, *, force: bool = False, letterhead: Letterhead | None = None
) -> Json:
    """Write the report and the figures of named reviews, of a comparison or of a finished socket's check."""
    check_review_folder(folder, force=force)
    data = made_result(subject) if isinstance(subject, MadeCheck) else result(subject)
    files = {"report.pdf": report_bytes(subject, letterhead), "result.json": json_bytes(data)}
    if isinstance(subject, Comparison) and subject.local and subject.local.pad:
        files["pad.stl"] = stl_bytes(subject.local.pad)
    write_results(folder, files, job="review", force=force)
    return data
