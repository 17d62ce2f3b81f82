"""The commands that measure a limb, an existing socket, or the change between two scans."""

from pathlib import Path
from typing import Annotated

import typer

import socketassist as sa
from socketassist.cli import inputs
from socketassist.cli import options as o
from socketassist.cli.output import print_line, show
from socketassist.formats.files import about
from socketassist.output.results.files import Reviewed, check_review_folder


def measure(
    scan: o.ScanFile, level: o.Level, side: o.Side = None, units: o.Units = None,
    landmarks: o.Landmarks = None, tape: o.Tape = None,
    height: o.Height = None, age: o.Age = None, sex: o.Sex = None,
    model: o.Model = "builtin", as_json: o.Json = False,
) -> None:  # fmt: skip
    """Find a limb's landmarks and measure it."""
    limb = inputs.fit(scan, level, side, units, landmarks, inputs.patient("", height, age, sex), model, tape)
    show(limb, sa.result(limb), as_json=as_json)


def check(
    scan: o.ScanFile,
    sockets: Annotated[list[Path], typer.Argument(metavar="SOCKET...", help="Moulds, surfaces or shells.")],
    level: o.Level, out: o.Out, side: o.Side = None, template: o.Style = None,
    realign: Annotated[bool, typer.Option("--realign", help="Even if it lies over the scan.")] = False,
    units: o.Units = None, landmarks: o.Landmarks = None, liner: o.Liner = 0.0, patient: o.Name = "",
    height: o.Height = None, age: o.Age = None, sex: o.Sex = None, model: o.Model = "builtin",
    paper: o.Paper = None, clinic: o.Clinic = None, logo: o.Logo = None,
    force: o.Force = False, as_json: o.Json = False,
) -> None:  # fmt: skip
    """Review existing sockets on a limb, and rank them."""
    check_review_folder(out, force=force)
    style, head = (
        sa.load_template(level, template) if template else None,
        inputs.letterhead(paper, clinic, logo),
    )
    limb = inputs.fit(scan, level, side, units, landmarks, inputs.patient(patient, height, age, sex), model)
    reviews = {}
    for path in sockets:
        socket = sa.load_scan(path)
        with about(path):
            reviews[str(path)] = sa.check_socket(limb, socket, style, liner_mm=liner, realign=realign)
    _finish(reviews, out, force, head, as_json)


def compare(
    earlier: Annotated[Path, typer.Argument(metavar="EARLIER", help="A scan, or a saved case.")],
    later: Annotated[Path, typer.Argument(metavar="LATER", help="A later scan of the same limb.")],
    level: o.Level, out: o.Out, side: o.Side = None, units: o.Units = None, landmarks: o.Landmarks = None,
    later_landmarks: o.Landmarks = None, patient: o.Name = "", model: o.Model = "builtin",
    paper: o.Paper = None, clinic: o.Clinic = None, logo: o.Logo = None,
    force: o.Force = False, as_json: o.Json = False,
) -> None:  # fmt: skip
    """Measure how a limb has changed between two scans."""
    check_review_folder(out, force=force)
    head, who = inputs.letterhead(paper, clinic, logo), sa.Patient(patient)
    first, second = (
        sa.load_case(path).design.limb
        if path.suffix.lower() == ".socketcase"
        else inputs.fit(path, level, side, units, marks, who, model)
        for path, marks in ((earlier, landmarks), (later, later_landmarks))
    )
    with about(f"{earlier} and {later}"):
        change = sa.compare_limbs(first, second)
    _finish(change, out, force, head, as_json)


def _finish(subject: Reviewed, out: Path, force: bool, letterhead: "sa.Letterhead", as_json: bool) -> None:
    show(subject, sa.write_review(subject, out, force=force, letterhead=letterhead), as_json=as_json)
    print_line(f"Wrote the results to {out}. Start with report.pdf.", stderr=True)
