"""An order: one zip with all that a fabricator needs, and nothing that says whose socket it is."""

import datetime
import hashlib
import io
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from socketassist.case.case import Case
from socketassist.case.manufacture import Manufacture, manufacture
from socketassist.case.skin_care import broken_skin
from socketassist.case.stages import REQUIREMENTS
from socketassist.core.errors import OutputError
from socketassist.design.proposal import Design
from socketassist.fabrication.carving import upright_mould
from socketassist.fabrication.exports import shell_3mf, shell_stl
from socketassist.fabrication.parts import Shell
from socketassist.formats.files import StrPath
from socketassist.formats.meshes import stl_bytes
from socketassist.formats.plain import json_bytes, plain
from socketassist.formats.saving import write_file
from socketassist.output.anonymity import identifies
from socketassist.output.job import Job
from socketassist.output.letterhead import Letterhead

FORMAT = 1
ORDER_FILE, WORK_ORDER, FIGURES, CHECKSUMS = "order.zip", "work-order.pdf", "order.json", "checksums.sha256"
SIGNATURE = b"socketassist order"  # the zip's comment


def write_order(
    subject: Design | Case,
    path: StrPath,
    *,
    force: bool = False,
    accept: Collection[str] = (),
    letterhead: Letterhead | None = None,
) -> Case:
    """Write the open version's order, and return the case with that version frozen. Save that case.

    An open alert raises `OutputError`, as does a label that identifies the patient. `force` replaces an
    earlier order, and never another kind of file.
    """
    check_order_path(Path(path), force=force)
    case, data = ordered(manufacture(Case.of(subject), accept), letterhead)
    write_file(path, data, replace=force)
    return case


def check_order_path(path: Path, *, force: bool) -> None:
    """Refuse, before the work, a path that an order can't be written to."""
    if path.suffix.lower() != ".zip" or path.is_dir():
        raise OutputError(
            f"{path}: an order is one zip file. Give a name that ends in .zip.", code="not_a_zip"
        )
    if path.exists() and not _is_order(path):
        message = (
            f"{path}: it isn't an order that this program wrote, and won't be replaced. Choose another name."
        )
        raise OutputError(message, code="not_our_file")
    if path.exists() and not force:
        message = f"{path}: it is an earlier order. Replace it, or choose another name."
        raise OutputError(message, code="earlier_results", argument="force")


def _is_order(path: Path) -> bool:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return archive.comment == SIGNATURE
    return False


def ordered(built: Manufacture, letterhead: Letterhead | None) -> tuple[Case, bytes]:
    """The case with its version frozen and ordered, and the zip. Which files are current doesn't change."""
    shell, case = _orderable(built), built.case.release(built.parts)
    own = replace(case.open_version, ordered=case.open_version.ordered or datetime.date.today())
    case = Case.of(case.record.having(own).with_files_of(built.case.record))
    return case, _zipped(_contents(replace(built, case=case), shell, letterhead or Letterhead()))


def _orderable(built: Manufacture) -> Shell:
    if alerts := built.open_alerts:
        said = " ".join(alert.message for alert in alerts)
        other_way = "" if any(alert.code in REQUIREMENTS for alert in alerts) else ", or acknowledge it"
        message = f"nothing is ordered while an alert stands: {said} Put its cause right{other_way}."
        raise OutputError(message, code="open_alert", codes=tuple(alert.code for alert in alerts))
    if broken_skin(built.case.open_version):
        raise OutputError(
            f"version {built.case.number} broke the skin at its latest fitting, so it isn't ordered. Revise "
            "it, or record a later fitting once the skin has healed.",
            code="broken_skin",
        )
    if not (shell := built.shell):
        raise OutputError(f"there is no shell to order: {built.parts.failure}", code="no_shell")
    if shell.specification.marks and identifies(shell.specification.label, built.case):
        raise OutputError(
            "the label on the shell has some of the patient's name, initials, id or notes, which no order "
            "carries. Clear or change the label: the job's code is on the shell already.",
            code="label_identifies",
        )
    return shell


def _for_machines(built: Manufacture, shell: Shell) -> Iterator[tuple[str, str, bytes]]:
    """Each file's name, what it is for, and its content."""
    for part in shell.parts:
        size = "{:.0f} by {:.0f} by {:.0f} mm".format(*part.size_mm)
        yield f"{part.name}.stl", f"{part.label}, {part.material}: {size}. Print one.", shell_stl(part)
    yield "shell.3mf", "The same as shell.stl, for a slicer that prefers it.", shell_3mf(shell)
    if built.aop:
        yield "socket.aop", "The mould, for a carver. Check its side before you form over it.", built.aop
    mould = stl_bytes(upright_mould(built.case.design), rectified=True)
    yield "socket_upright.stl", "The mould as a mesh, for milling. It is not a part to print.", mould


def _contents(built: Manufacture, shell: Shell, letterhead: Letterhead) -> dict[str, bytes]:
    from socketassist.output.pdf.work_order import work_order_bytes  # ReportLab is slow to import

    job, made, limb = Job.of(built, shell), list(_for_machines(built, shell)), built.case.design.limb
    about = {name: words for name, words, _ in made} | {CHECKSUMS: "Check the others with sha256sum -c."}
    # A logo is a picture, and nothing can vouch for what it shows.
    head = Letterhead(
        letterhead.paper, "" if identifies(letterhead.clinic, built.case) else letterhead.clinic
    )
    figures = {
        "format": FORMAT,
        "code": job.code,
        "stage": job.stage,
        "level": limb.level.name,
        "side": limb.side,
        "version": built.case.number,
        "instructions": dict(job.instructions),
        "files": about,
        "checks": [asdict(check) for check in job.checks],
    }
    files = {WORK_ORDER: work_order_bytes(job, about, head), FIGURES: json_bytes(plain(figures))}
    files |= {name: data for name, _, data in made}
    sums = "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in files.items())
    return files | {CHECKSUMS: sums.encode()}


def _zipped(files: dict[str, bytes]) -> bytes:
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        archive.comment = SIGNATURE
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16  # or only its owner could read what is unpacked
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return package.getvalue()
