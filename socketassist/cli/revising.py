"""The commands that carry a case from one fitting to the next."""

import json
from pathlib import Path
from typing import Annotated

import typer

import socketassist as sa
from socketassist.cli import inputs
from socketassist.cli import options as o
from socketassist.cli.designing import edited, finish
from socketassist.cli.output import print_line, print_wrapped
from socketassist.formats.files import about
from socketassist.output.results.files import check_design_folder

Findings = Annotated[
    list[str] | None,
    typer.Option(
        "--finding",
        metavar="KIND[=PLACE]",
        help="pain, redness or gap at a zone, a landmark or ANGLE/HEIGHT; loose; tight; pistoning; sitting; "
        "donning.",
    ),
]
Comfort = Annotated[float | None, typer.Option(metavar="0-10", help="The socket comfort score.")]
Socks = Annotated[int | None, typer.Option(metavar="PLY", help="The socks worn in it.")]
Pistoning = Annotated[float | None, typer.Option(metavar="MM", help="How far the limb slides in it.")]
Take = Annotated[list[str] | None, typer.Option(metavar="CHANGE", help="Make a change that wasn't proposed.")]
Leave = Annotated[list[str] | None, typer.Option(metavar="CHANGE", help="Don't make a proposed change.")]
Fits = Annotated[bool, typer.Option("--fits", help="This version is the accepted one. Nothing is changed.")]


def revise(
    case: o.CaseFile, out: o.Out, findings: Findings = None, comfort: Comfort = None, socks: Socks = None,
    pistoning: Pistoning = None, note: o.Note = None, version: o.Version = None, weight: o.Weight = None,
    take: Take = None, leave: Leave = None, fits: Fits = False, edits: o.Edits = None,
    making: o.Making = None, accept: o.Accept = None, paper: o.Paper = None, clinic: o.Clinic = None,
    logo: o.Logo = None, force: o.Force = False, as_json: o.Json = False,
) -> None:  # fmt: skip
    """Record a fitting, and write the next version of the socket with a reason for each change."""
    check_design_folder(out, force=force, opened_from=case)
    if fits and (edits or making or take):
        raise sa.InputError("--fits keeps the socket as it is. Leave out --set, --make and --take.")
    tried, head = inputs.case(case, version, weight), inputs.letterhead(paper, clinic, logo)
    changes, settings = inputs.edits(edits), inputs.fabrication(tried.fabrication, making)
    fitting: dict[str, object] = {
        "findings": findings,
        "comfort": comfort,
        "sock_ply": socks,
        "pistoning_mm": pistoning,
    }
    fitting["note"] = note
    if given := {key: value for key, value in fitting.items() if value not in (None, [])}:
        tried = tried.record_visit(sa.FittingVisit.model_validate(given))
    if fits:
        return finish(tried.accept(), out, force, accept, head, as_json, opened_from=case)
    with about(case):
        revision = sa.revise(tried)
    chosen = revision.chosen(take or (), leave or ())
    revised = edited(revision.apply(take or (), leave or ()), changes, settings, None)

    lines = [f"Version {tried.number}: {tried.visits[-1].described()}."]
    lines += [f"{'Made' if c in chosen else 'Left'} [{c.name}] {c.described()}" for c in revision.changes]
    lines += [*(f"Conflict: {text}" for text in revision.conflicts), *revision.advice]
    lines += [f"This is version {revised.number}." if revised.number != tried.number else "Nothing changes."]
    finish(revised, out, force, accept, head, as_json, opened_from=case, preface=lines)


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
        facts += ["accepted" * version.accepted, "open" * (version.number == saved.number)]
        print_line(", ".join([f"Version {version.number}", *map(str, filter(None, facts))]))
        for line in (*version.reasons, *(f"Fitting, {v.date}: {v.described()}." for v in version.visits)):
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
