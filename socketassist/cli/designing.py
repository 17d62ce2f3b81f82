"""The commands that design a socket and write its files."""

from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

import socketassist as sa
from socketassist.cli import inputs
from socketassist.cli import options as o
from socketassist.cli.output import say, show
from socketassist.formats.files import about, check_folder
from socketassist.output.results.files import DESIGN_FILES


def design(
    scan: o.ScanFile, level: o.Level, out: o.Out, side: o.Side = None, template: o.Style = None,
    units: o.Units = None, landmarks: o.Landmarks = None, liner: o.Liner = 0.0, settings: o.Depths = None,
    patient: o.Name = "", height: o.Height = None, age: o.Age = None, sex: o.Sex = None,
    model: o.Model = "builtin",
    library: Annotated[Path | None, typer.Option(metavar="FILE", help="The clinic's own cases.")] = None,
    carry: Annotated[Path | None, typer.Option(metavar="CASE", help="Carry over this limb's design.")] = None,
    wall: o.Wall = None, fitting: o.Fitting = None, making: o.Making = None,
    paper: o.Paper = None, clinic: o.Clinic = None, logo: o.Logo = None,
    force: o.Force = False, as_json: o.Json = False,
) -> None:  # fmt: skip
    """Design a socket, and write its shell, mould, report and figures."""
    check_folder(out, DESIGN_FILES, force=force, inputs=filter(None, [scan, carry]))
    if carry and (template or liner or library):
        raise sa.InputError(
            "--carry keeps the earlier template and liner. Leave out --template, --liner and --library."
        )
    style, depths = sa.load_template(level, template) if template else None, inputs.depths(settings)
    earlier, head = sa.load_case(carry) if carry else None, inputs.letterhead(paper, clinic, logo)
    made = inputs.fabrication(earlier.fabrication if earlier else sa.Fabrication(), wall, fitting, making)
    cases = sa.Library(library) if library else None
    limb = inputs.fit(scan, level, side, units, landmarks, inputs.patient(patient, height, age, sex), model)
    if earlier:
        with about(f"{carry} and {scan}"):
            proposal = sa.carry_over(earlier.design, limb)
    else:
        proposal = sa.propose_socket(limb, style, liner_mm=liner, library=cases)
    _finish(sa.Case(proposal.adjust(**depths), made), out, force, head, as_json)


def export(
    case: Annotated[Path, typer.Argument(metavar="CASE", help="A saved case.")], out: o.Out,
    settings: o.Depths = None, wall: o.Wall = None, fitting: o.Fitting = None, making: o.Making = None,
    paper: o.Paper = None, clinic: o.Clinic = None, logo: o.Logo = None,
    force: o.Force = False, as_json: o.Json = False,
) -> None:  # fmt: skip
    """Write a saved case's files again, with any changes."""
    check_folder(out, DESIGN_FILES, force=force)
    saved = sa.load_case(case)
    made = inputs.fabrication(saved.fabrication, wall, fitting, making)
    changed = replace(saved, design=saved.design.adjust(**inputs.depths(settings)), fabrication=made)
    _finish(changed, out, force, inputs.letterhead(paper, clinic, logo), as_json)


def demo(
    level: Annotated[
        str | None, typer.Option(metavar="NAME", help="The first installed level if left out.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder under out/ if left out.")
    ] = None,
    force: o.Force = False,
    as_json: o.Json = False,
) -> None:
    """Design a socket for a synthetic patient."""
    level = level or next(iter(sa.levels()), "")
    out = out or next(path for number in count(1) if not (path := Path("out", f"demo-{number}")).exists())
    check_folder(out, DESIGN_FILES, force=force)
    say("Generating and fitting a synthetic limb", progress=True)
    limb = sa.fit_limb(sa.synthetic_scan(level), level, patient=sa.Patient("Synthetic demo patient"))
    _finish(sa.Case(sa.propose_socket(limb)), out, force, sa.Letterhead.saved(), as_json)


def _finish(case: "sa.Case", out: Path, force: bool, letterhead: "sa.Letterhead", as_json: bool) -> None:
    result = sa.write_design(case, out, force=force, letterhead=letterhead)
    show(case.design, result, as_json=as_json)
    for name, reason in result["left_out"].items():
        say(f"{name} was left out: {reason}", progress=True)
    say(f"Wrote the results to {out}. Start with report.pdf.", progress=True)
