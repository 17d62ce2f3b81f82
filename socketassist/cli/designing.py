"""The commands that design a socket and write its files."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

import socketassist as sa
from socketassist.cli import inputs
from socketassist.cli import options as o
from socketassist.cli.output import print_line, print_wrapped, show
from socketassist.formats.files import about
from socketassist.output.results.files import check_design_folder

Carry = Annotated[
    Path | None, typer.Option(metavar="CASE", help="Continue this limb's case on the new scan.")
]


def design(
    scan: o.ScanFile, out: o.Out, level: o.CaseLevel = None, side: o.Side = None, template: o.Style = None,
    units: o.Units = None, landmarks: o.Landmarks = None, tape: o.Tape = None, liner: o.CaseLiner = None,
    suspension: o.Suspension = None, as_is: o.AsIs = False, edits: o.Edits = None,
    patient: o.Name = "", height: o.Height = None, age: o.Age = None, sex: o.Sex = None,
    weight: o.Weight = None, model: o.Model = "builtin",
    library: Annotated[Path | None, typer.Option(metavar="FILE", help="The clinic's own cases.")] = None,
    carry: Carry = None, making: o.Making = None, note: o.Note = None, accept: o.Accept = None,
    paper: o.Paper = None, clinic: o.Clinic = None, logo: o.Logo = None,
    force: o.Force = False, as_json: o.Json = False,
) -> None:  # fmt: skip
    """Design a socket, and write its shell, mould, report and figures."""
    check_design_folder(out, force=force, inputs=[scan], opened_from=carry)
    if carry and (template or library or suspension or as_is):
        raise sa.InputError(
            "--carry keeps the earlier design. Leave out --template, --suspension, --as-is and --library."
        )
    earlier, head = sa.load_case(carry) if carry else None, inputs.letterhead(paper, clinic, logo)
    who = inputs.patient(patient, height, age, sex, weight)
    if earlier:
        known = earlier.design.limb
        level, side, who = level or known.level.name, side or known.side, known.patient.updated(who)
    level = inputs.level(level)
    style, changes = sa.load_template(level, template) if template else None, inputs.edits(edits)
    settings = inputs.fabrication(earlier.fabrication if earlier else sa.Fabrication(), making)
    cases = sa.Library(library) if library else None
    limb = inputs.fit(scan, level, side, units, landmarks, who, model, tape)
    if earlier:
        with about(f"{carry} and {scan}"):
            case = sa.carry_over(earlier, limb, liner_mm=liner)
    else:
        proposal = sa.propose_socket(
            limb, style, liner_mm=liner or 0, library=cases, suspension=suspension, as_is=as_is
        )
        case = sa.Case(proposal)
    finish(edited(case, changes, settings, note), out, force, accept, head, as_json, opened_from=carry)


def export(
    case: o.CaseFile, out: o.Out, version: o.Version = None, weight: o.Weight = None,
    edits: o.Edits = None, making: o.Making = None, note: o.Note = None, accept: o.Accept = None,
    paper: o.Paper = None, clinic: o.Clinic = None, logo: o.Logo = None,
    force: o.Force = False, as_json: o.Json = False,
) -> None:  # fmt: skip
    """Write a saved case's files again, with any changes."""
    check_design_folder(out, force=force, opened_from=case)
    saved = inputs.case(case, version, weight)
    changed = edited(saved, inputs.edits(edits), inputs.fabrication(saved.fabrication, making), note)
    finish(changed, out, force, accept, inputs.letterhead(paper, clinic, logo), as_json, opened_from=case)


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
    check_design_folder(out, force=force)
    print_line("Generating and fitting a synthetic limb", stderr=True)
    limb = sa.fit_limb(sa.synthetic_scan(level), level, patient=sa.Patient("Synthetic demo patient"))
    finish(sa.Case(sa.propose_socket(limb)), out, force, None, sa.Letterhead.saved(), as_json)


def edited(
    case: "sa.Case", edits: dict[str, str], fabrication: "sa.Fabrication", note: str | None
) -> "sa.Case":
    """The case with what `--set`, `--make` and `--note` ask for."""
    case = case.with_design(case.design.set(edits) if edits else case.design).with_fabrication(fabrication)
    return case if note is None else replace(case, note=note)


def finish(
    case: "sa.Case", out: Path, force: bool, accept: list[str] | None, head: "sa.Letterhead", as_json: bool,
    opened_from: Path | None = None, preface: Sequence[str] = (),
) -> None:  # fmt: skip
    """Write the case's files, and end on what the user has to do next."""
    result = sa.write_design(
        case, out, force=force, accept=inputs.codes(accept), opened_from=opened_from, letterhead=head
    )
    for paragraph in preface:
        print_wrapped(paragraph, stderr=as_json)
    show(case.design, result, as_json=as_json)
    print_line(f"Wrote the results to {out}. Start with report.pdf.", stderr=True)
    if codes := result["held_back_by"]:
        options = " ".join(f"--accept {code}" for code in codes)
        print_line(
            f"Left out while an alert stands ({', '.join(codes)}): {', '.join(result['left_out'])}. "
            f"Put its cause right or, if you have checked it, add {options}.",
            stderr=True,
        )
    else:
        for name, reason in result["left_out"].items():
            print_line(f"{name} was left out: {reason}", stderr=True)
