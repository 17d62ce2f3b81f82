"""The commands that design a socket and write its files."""

from collections.abc import Sequence
from contextlib import nullcontext
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

import socketassist as sa
from socketassist.case.stages import REQUIREMENTS
from socketassist.cli import inputs
from socketassist.cli import options as o
from socketassist.cli.form_options import takes
from socketassist.cli.output import show
from socketassist.cli.printing import print_line, print_wrapped
from socketassist.cli.source_case import SourceCase, source_case
from socketassist.core.confirmation import would_settle
from socketassist.formats.files import about
from socketassist.forms.form import Texts
from socketassist.output.results.files import check_design_folder, export_case
from socketassist.patients.details import corrected
from socketassist.workbench.intake import DEMO_NAME, Intake

ScanOrNone = Annotated[
    Path | None,
    typer.Argument(metavar="[SCAN]", help=f"{o.SCAN_FORMATS} Without one, --tape makes the limb."),
]
Carry = Annotated[
    Path | None, typer.Option(metavar="CASE", help="Continue this limb's case on the new scan.")
]
Library = Annotated[Path | None, typer.Option(metavar="FILE", help="The clinic's own cases.")]
OtherScan = Annotated[
    Path | None,
    typer.Option("--scan", metavar="FILE", help="In place of a wrong one. For a later scan: --carry."),
]
Match = Annotated[
    Path | None, typer.Option(metavar="CASE", help="Stand level with the other leg, in its case.")
]
Withdraw = Annotated[list[str] | None, typer.Option(metavar="CODE", help="Take back this acknowledgement.")]
Confirm = Annotated[
    bool | None,
    typer.Option(
        "--confirm-landmarks/--no-confirm-landmarks",
        help="You have palpated them, and they are where the report shows them. The report says so.",
        show_default=False,
    ),
]
FollowInk = Annotated[
    bool,
    typer.Option("--follow-ink", help="Take the inked trimline and areas. --set gives an area its depth."),
]


@takes(lambda: [*inputs.intake_fields(), *inputs.setting_fields()])
def design(
    out: o.Out, typed: Texts, scan: ScanOrNone = None, landmarks: o.Landmarks = None, tape: o.Tape = None,
    edits: o.Edits = None, library: Library = None, carry: Carry = None, making: o.Making = None,
    note: o.Note = None, confirm: Confirm = None, accept: o.Accept = None, paper: o.Paper = None,
    clinic: o.Clinic = None, logo: o.Logo = None, force: o.Force = False, as_json: o.Json = False,
    ink: FollowInk = False,
) -> None:  # fmt: skip
    """Design a socket from a scan or from measures, and write its shell, mould, report and figures."""
    if not (scan or tape):
        raise sa.InputError("give a scan or, to design from measures alone, --tape FILE.")
    check_design_folder(out, force=force, inputs=[scan], opened_from=carry)
    values, head = inputs.given(typed, landmarks, tape), inputs.letterhead(paper, clinic, logo)
    changes, settings = inputs.edits(edits), inputs.settings(typed, making)
    if carry and (library or any(values.get(name) for name in ("template", "suspension", "as_is"))):
        raise sa.InputError(
            "--carry keeps the earlier design. Leave out --template, --suspension, --as-is and --library."
        )
    with source_case(carry) if carry else nullcontext() as source:
        if source:
            limb = source.case.design.limb
            values = {"level": limb.level.name, "side": limb.side} | values
            intake = inputs.intake(scan, values, inputs.patient(typed, limb.patient))
            with inputs.about_files(carry, scan, landmarks, tape):
                case = intake.carried(source.case)
        else:
            if library:
                sa.Library(library)  # one that can't be used is refused before the fit
            intake = inputs.intake(scan, values | {"library": library}, inputs.patient(typed))
            with inputs.about_files(scan, landmarks, tape):
                case = intake.first_case()
        case = corrected(case, confirmed=True) if confirm else case
        case = inked(case) if ink else case
        finish(edited(case, changes, settings, note), out, force, accept, head, as_json, source)


@takes(lambda: [*inputs.intake_fields(), *inputs.setting_fields()])
def export(
    case: o.CaseFile, out: o.Out, typed: Texts, version: o.Version = None, scan: OtherScan = None,
    landmarks: o.Landmarks = None, tape: o.Tape = None, edits: o.Edits = None, library: Library = None,
    making: o.Making = None, note: o.Note = None, accept: o.Accept = None, withdraw: Withdraw = None,
    match: Match = None,
    confirm: Confirm = None, paper: o.Paper = None, clinic: o.Clinic = None, logo: o.Logo = None,
    force: o.Force = False, as_json: o.Json = False,
    ink: FollowInk = False,
) -> None:  # fmt: skip
    """Write a saved case's files again, with any input or edit changed. `none` clears an input."""
    check_design_folder(out, force=force, inputs=[scan], opened_from=case)
    values, head = inputs.given(typed, landmarks, tape), inputs.letterhead(paper, clinic, logo)
    changes, settings = inputs.edits(edits), inputs.settings(typed, making)
    values |= {} if confirm is None else {"confirmed": confirm}
    values |= {"scan": sa.load_scan(scan)} if scan else {}
    values |= {"library": None if str(library) == inputs.CLEARED else sa.Library(library)} if library else {}
    with source_case(case, version) as source:
        with about(case):
            changed = corrected(source.case, patient=inputs.patient(typed, source.case.patient), **values)
            for code in inputs.codes(withdraw):
                changed = changed.withdraw_acknowledgement(code)
        changed = edited(inked(changed) if ink else changed, changes, settings, note)
        if other := match and sa.load_case(match):
            with inputs.about_files(case, match):
                changed = sa.match_height(changed, other)
        preface = [f"Version {source.case.number} stays as it was made. This is version {changed.number}:"]
        preface = [*preface, *changed.reasons, ""] if changed.number != source.case.number else []
        finish(changed, out, force, accept, head, as_json, source, preface)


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
    case = Intake(sa.synthetic_scan(level), level, patient=sa.Patient(DEMO_NAME)).first_case()
    finish(case, out, force, None, sa.Letterhead.saved(), as_json)


def inked(case: "sa.Case") -> "sa.Case":
    """The case with what is drawn on its limb. The areas' keys are printed, for `--set`."""
    from socketassist.design.inked import follow_ink, taken_from_ink  # slow to import

    design = follow_ink(case.design)
    keys = [f"outline.{name}" for name in design.edits.outlines if name not in case.design.edits.outlines]
    print_line(" ".join([taken_from_ink(case.design, design), *keys]), stderr=True)
    return case.with_design(design)


def edited(case: "sa.Case", edits: dict[str, str], settings: dict[str, Any], note: str | None) -> "sa.Case":
    """The case with what `--set`, `--make` and `--note` ask for."""
    case = case.with_design(case.design.set(edits) if edits else case.design)
    case = case.with_fabrication(case.fabrication.changed(**settings).self_contained())
    return case if note is None else case.with_note(note)


def finish(
    case: "sa.Case", out: Path, force: bool, accept: list[str] | None, head: "sa.Letterhead", as_json: bool,
    source: SourceCase | None = None, preface: Sequence[str] = (),
) -> None:  # fmt: skip
    """Write the case's files, and end on what the user has to do next."""
    opened_from = source.file.path if source else None
    written, result = export_case(case, out, force, inputs.codes(accept), opened_from, head)
    if source:
        source.update(written)
    for paragraph in preface:
        print_wrapped(paragraph, stderr=as_json)
    show(case.design, result, as_json=as_json)
    print_line(f"Wrote the results to {out}. Start with report.pdf.", stderr=True)
    if codes := result["held_back_by"]:
        settled = {flag.code for flag in case.open_alerts() if would_settle(case.design.limb, flag)}
        options = " ".join(
            ["--confirm-landmarks"] * bool(settled)
            + [f"--accept {code}" for code in codes if code not in settled]
        )
        way_on = f" or, if you have checked it, add {options}" * set(codes).isdisjoint(REQUIREMENTS)
        print_line(
            f"Left out while an alert stands ({', '.join(codes)}): {', '.join(result['left_out'])}. "
            f"Put its cause right{way_on}.",
            stderr=True,
        )
    else:
        for name, reason in result["left_out"].items():
            print_line(f"{name} was left out: {reason}", stderr=True)
