"""The commands that measure a limb, an existing socket, or the change between two scans."""

from pathlib import Path
from typing import Annotated

import typer

import socketassist as sa
from socketassist.case.difference import is_one_scan
from socketassist.case.storage import SUFFIX
from socketassist.cli import inputs
from socketassist.cli import options as o
from socketassist.cli.form_options import takes
from socketassist.cli.output import show
from socketassist.cli.printing import print_line
from socketassist.cli.source_case import source_case
from socketassist.core.interface import CHILD_SWITCHES, INTERFACE_INPUTS
from socketassist.formats.files import about
from socketassist.formats.liners import interface_of
from socketassist.forms.form import Texts
from socketassist.output.results.files import Reviewed, check_review_folder

OF_LIMB, OF_SIZE = ("level", "side", "units", "model"), ("height_cm", "age_years", "sex")
WORN = ("interface", "liner_mm", "liner_in_scan", "socks")


@takes(lambda: inputs.intake_fields(*OF_LIMB, *OF_SIZE))
def measure(
    scan: o.ScanFile, typed: Texts, landmarks: o.Landmarks = None, tape: o.Tape = None,
    as_json: o.Json = False
) -> None:  # fmt: skip
    """Find a limb's landmarks and measure it."""
    limb = inputs.fit(scan, typed, landmarks, tape)
    show(limb, sa.result(limb), as_json=as_json)


@takes(lambda: inputs.intake_fields(*OF_LIMB, *OF_SIZE, "template", *WORN, "name"))
def check(
    scan: Annotated[Path, typer.Argument(metavar="SCAN|CASE", help="A limb's scan, or a saved case.")],
    sockets: Annotated[list[Path], typer.Argument(metavar="SOCKET...", help="Moulds, shells or cases.")],
    out: o.Out, typed: Texts, landmarks: o.Landmarks = None, version: o.Version = None,
    realign: Annotated[bool, typer.Option("--realign", help="Even if it lies over the scan.")] = False,
    paper: o.Paper = None, clinic: o.Clinic = None, logo: o.Logo = None,
    force: o.Force = False, as_json: o.Json = False,
) -> None:  # fmt: skip
    """Review existing sockets on a limb, and rank them. A saved case gives each of its versions.

    With a case first, and then a scan of its finished socket, say whether that was made as designed.
    """
    check_review_folder(out, force=force)
    values, head = inputs.given(typed), inputs.letterhead(paper, clinic, logo)
    if scan.suffix.lower() == SUFFIX:
        if len(sockets) > 1:
            raise sa.InputError("a case is checked against one scan of its finished socket. Give one.")
        with source_case(scan, version) as source:
            finished = sa.load_scan(sockets[0], values.get("units"))
            with inputs.about_files(scan, sockets[0]):
                made = sa.check_made(source.case, finished)
            _finish(made, out, force, head, as_json)
            return source.update(made.recorded(source.case))
    if version is not None:
        raise sa.InputError(
            "--version is for a case that is given first, with a scan of its finished socket."
        )
    # Another's socket can't be taken to have the room to grow, or the depths, that a proposal would.
    worn = {name: values.get(name) for name in INTERFACE_INPUTS} | dict.fromkeys(CHILD_SWITCHES, False)
    style, liner, limb = values.get("template"), interface_of(**worn), inputs.fit(scan, typed, landmarks)
    reviews: dict[str, sa.Review] = {}
    for path in sockets:
        socket = sa.load_case(path) if path.suffix.lower() == SUFFIX else sa.load_scan(path)
        with about(path):
            if isinstance(socket, sa.Case):
                reviews |= {f"{path}, version {n}": r for n, r in sa.check_case(limb, socket, style).items()}
            else:
                reviews[str(path)] = sa.check_socket(limb, socket, style, liner_mm=liner, realign=realign)
    _finish(reviews, out, force, head, as_json)


@takes(lambda: inputs.intake_fields(*OF_LIMB, "name", "weight_kg"))
def compare(
    earlier: Annotated[Path, typer.Argument(metavar="EARLIER", help="A scan, or a saved case.")],
    out: o.Out, typed: Texts,
    later: Annotated[
        Path | None, typer.Argument(metavar="[LATER]", help="Another, unless both are in one case.")
    ] = None,
    versions: Annotated[tuple[int, int] | None, typer.Option(metavar="N N", help="Of the cases.")] = None,
    sockets: Annotated[
        bool | None, typer.Option("--sockets/--limbs", help="Otherwise sockets, if both are on one scan.")
    ] = None,
    landmarks: o.Landmarks = None, later_landmarks: o.Landmarks = None,
    paper: o.Paper = None, clinic: o.Clinic = None, logo: o.Logo = None,
    force: o.Force = False, as_json: o.Json = False,
) -> None:  # fmt: skip
    """Measure how a limb has changed between two scans, or how two versions of its socket differ."""
    check_review_folder(out, force=force)
    head, paths = inputs.letterhead(paper, clinic, logo), (earlier, later or earlier)
    first, second = (
        inputs.case(path, number) if path.suffix.lower() == SUFFIX else None
        for path, number in zip(paths, versions or (None, None), strict=True)
    )
    if not later and not versions:
        if not (first and first.parent):
            raise sa.InputError(f"{earlier}: there is nothing to compare it with. Give a later scan or case.")
        first = first.version(first.parent)
    if (sockets or versions) and not (first and second):
        raise sa.InputError("only saved cases have sockets and versions. Give two, or leave the option out.")
    if case := first or second:
        typed = {"level": case.design.limb.level.name, "side": case.design.limb.side, **typed}
    limbs = [
        case.design.limb if case else inputs.fit(path, typed, marks)
        for case, path, marks in zip((first, second), paths, (landmarks, later_landmarks), strict=True)
    ]
    with about(" and ".join(map(str, dict.fromkeys(paths)))):
        change: Reviewed
        if first and second and (is_one_scan(*limbs) if sockets is None else sockets):
            change = sa.compare_sockets(first, second, weight_kg=inputs.patient(typed).weight_kg)
        else:
            change = sa.compare_limbs(*limbs)
    _finish(change, out, force, head, as_json)


def _finish(subject: Reviewed, out: Path, force: bool, letterhead: "sa.Letterhead", as_json: bool) -> None:
    show(subject, sa.write_review(subject, out, force=force, letterhead=letterhead), as_json=as_json)
    print_line(f"Wrote the results to {out}. Start with report.pdf.", stderr=True)
