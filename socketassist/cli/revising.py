"""The commands that carry a case from one fitting to the next."""

import json
from pathlib import Path
from typing import Annotated

import typer

import socketassist as sa
from socketassist.case.changes import as_made
from socketassist.case.definitive import awaits_definitive
from socketassist.cli import inputs
from socketassist.cli import options as o
from socketassist.cli.designing import edited, finish
from socketassist.cli.form_options import takes
from socketassist.cli.printing import print_line, print_wrapped
from socketassist.cli.source_case import source_case
from socketassist.core.restating import change_line
from socketassist.formats.files import about
from socketassist.formats.user_settings import saved_units
from socketassist.forms.form import Texts
from socketassist.forms.visit import VISIT, visit_from
from socketassist.output.results.files import check_design_folder
from socketassist.patients.details import corrected

NEXT_STEP = "This one fits. For the definitive socket: export CASE --stage definitive --material NAME."
Findings = Annotated[
    list[str] | None,
    typer.Option(
        "--finding",
        metavar="KIND[=PLACE]",
        help="pain, redness, blister, wound, bruise, callus or gap at a zone, a landmark or ANGLE/HEIGHT; "
        "numbness, swelling, rash, loose or tight, there or all over; pistoning; sitting; donning; "
        "turning; roll.",
    ),
]
Take = Annotated[list[str] | None, typer.Option(metavar="CHANGE", help="Make a change that wasn't proposed.")]
Leave = Annotated[list[str] | None, typer.Option(metavar="CHANGE", help="Don't make a proposed change.")]
Fits = Annotated[bool, typer.Option("--fits", help="This version is the accepted one. Nothing is changed.")]
Correct = Annotated[
    int | None,
    typer.Option(metavar="N", help="Correct this fitting with what is given, and change no socket."),
]
Withdraw = Annotated[
    str | None, typer.Option(metavar="N|fits", help="Take back this fitting, or that the version fits.")
]


@takes(lambda: [*VISIT.fields, *inputs.intake_fields("weight_kg", "skin"), *inputs.setting_fields()])
def revise(
    case: o.CaseFile, out: o.Out, typed: Texts, findings: Findings = None, version: o.Version = None,
    take: Take = None, leave: Leave = None, fits: Fits = False, correct: Correct = None,
    withdraw: Withdraw = None, edits: o.Edits = None, making: o.Making = None, accept: o.Accept = None,
    paper: o.Paper = None, clinic: o.Clinic = None, logo: o.Logo = None, force: o.Force = False,
    as_json: o.Json = False,
) -> None:  # fmt: skip
    """Record a fitting, and write the next version of the socket with a reason for each change."""
    check_design_folder(out, force=force, opened_from=case)
    changes, settings = inputs.edits(edits), inputs.settings(typed, making)
    head, only_records = inputs.letterhead(paper, clinic, logo), fits or correct is not None or withdraw
    if only_records and (changes or settings or take):
        raise sa.InputError(
            "--fits, --correct and --withdraw keep the socket. Leave out --set, --make and --take."
        )
    with source_case(case, version) as source:
        tried = _recorded(source.case, typed, findings, correct, withdraw)
        tried = tried.accept() if fits else tried
        with about(case):
            weighed = corrected(tried, patient=inputs.patient(typed, tried.patient))
        if only_records:
            lines = [f"The weight changes a part, so this is version {weighed.number}."] * (
                weighed.number != tried.number
            )
            lines += [NEXT_STEP] * awaits_definitive(weighed)
            return finish(weighed, out, force, accept, head, as_json, source, lines)
        with about(case):
            revision = sa.revise(weighed if weighed.number == tried.number else tried, start=weighed.design)
        revised = edited(revision.apply(take or (), leave or ()), changes, settings, None)
        lines = _revision_lines(revision.ticked(take or (), leave or ()), revised)
        finish(revised, out, force, accept, head, as_json, source, lines)


def _recorded(
    case: "sa.Case", typed: Texts, findings: list[str] | None, correct: int | None, withdraw: str | None
) -> "sa.Case":
    """The case with the fitting that was typed, corrected or withdrawn."""
    if withdraw and not (withdraw == "fits" or withdraw.isdecimal()):
        raise sa.InputError("--withdraw takes a fitting's number, as `versions` lists it, or `fits`.")
    if withdraw:
        case = case.withdraw_acceptance() if withdraw == "fits" else case.correct_visit(int(withdraw), None)
    if correct is not None:
        earlier = case.numbered_visits.get(correct)
        kept = earlier.findings if earlier else ()
        found = [] if findings == [inputs.CLEARED] else findings or kept
        return case.correct_visit(correct, visit_from(typed, found, earlier))
    if findings or any(each.name in typed for each in VISIT.fields):
        return case.record_visit(visit_from(typed, findings or ()))
    return case


def _revision_lines(revision: "sa.Revision", revised: "sa.Case") -> list[str]:
    tried = revision.case
    lines = [f"Version {tried.number}: {tried.visits[-1].described()}."]
    for change in revision.changes:  # --set may have moved a figure since
        shown = as_made([change], revised.design)[0] if change.taken else change
        lines.append(f"{'Made' if change.taken else 'Left'} [{change.name}] {shown.described()}")
    lines += [*(f"Conflict: {text}" for text in revision.conflicts), *revision.advice]
    return [
        *lines,
        f"This is version {revised.number}." if revised.number != tried.number else "Nothing changes.",
    ]


def versions(case: o.CaseFile, as_json: o.Json = False) -> None:
    """List a case's versions, with their fittings."""
    saved = sa.load_case(case)
    if as_json:
        return print(json.dumps(sa.result(saved)["versions"], indent=1))
    for version in saved.versions:
        facts = [
            version.date and version.date.isoformat(),
            version.parent and f"from version {version.parent}",
        ]
        facts += [
            f"code {version.code}" * version.frozen,
            "definitive" * (version.stage == "definitive"),
            "accepted" * version.accepted,
            "open" * (version.number == saved.number),
        ]
        print_line(", ".join([f"Version {version.number}", *map(str, filter(None, facts))]))
        fittings = (f"{name}, {day}: {text}" for name, day, text in version.record.history(version.number))
        for line in (*(change_line(each, saved_units()) for each in version.reasons), *fittings):
            print_wrapped(f"  {line}", indent=4)


def sheet(
    case: o.CaseFile, out: Annotated[Path, typer.Option(metavar="FILE", help="The PDF to write.")],
    version: o.Version = None, paper: o.Paper = None, clinic: o.Clinic = None, logo: o.Logo = None,
    force: o.Force = False,
) -> None:  # fmt: skip
    """Write a one-page fitting sheet, with the limb's outline to mark by pen."""
    path = out if out.suffix.lower() == ".pdf" else out / "fitting-sheet.pdf"
    if path.exists() and not force:
        raise sa.OutputError(f"{path}: it exists. Replace it, or choose another name.", argument="force")
    sa.write_fitting_sheet(
        inputs.case(case, version), path, letterhead=inputs.letterhead(paper, clinic, logo)
    )
    print_line(f"Wrote {path}.", stderr=True)


def keys(case: o.CaseFile, version: o.Version = None) -> None:
    """List what --set and --make can change on a case, with the present values."""
    saved = inputs.case(case, version)
    print_line("--set")
    for control in saved.design.controls:
        if control.group != "places":
            print_line(f"  {control.key:<30}{control.value:z7.1f} {control.unit:<4}{control.label}")
    print_line("  ZONE.up_mm, .around_mm, .width and .height move and size a zone.")
    print_line("  patch.NAME=DEPTH, with patch.NAME.angle_deg and .up_mm, adds a carve or a relief.")
    print_line("--make (some choices bring further keys)")
    for setting in sa.settings_for(saved.design, saved.fabrication):
        value = setting.format(setting.usual if setting.value is None else setting.value)
        choices = f" One of: {', '.join(setting.choices)}." * bool(setting.choices)
        print_wrapped(f"  {setting.key}={value}: {setting.about or setting.label + '.'}{choices}", indent=6)
