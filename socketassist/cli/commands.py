"""The commands and their options."""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer

import socketassist as sa
from socketassist.cli.options import (
    Age,
    Force,
    Height,
    Json,
    Landmarks,
    Level,
    Model,
    Out,
    ScanFile,
    Sex,
    Side,
    Units,
)
from socketassist.cli.output import say, show
from socketassist.errors import unknown_name
from socketassist.formats.files import about, check_folder
from socketassist.results import DESIGN_FILES

app = typer.Typer(
    help="From a scan of a residual limb to an explained prosthetic socket. Not a certified device.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they would print local variables, which hold patient data
)


@app.command()
def design(
    scan: ScanFile,
    level: Level,
    out: Out,
    side: Side = None,
    template: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="Or a blend, as a=0.7,b=0.3. Recommended if left out."),
    ] = None,
    units: Units = None,
    landmarks: Landmarks = None,
    liner: Annotated[
        float, typer.Option(metavar="MM", help="A liner or sock that is not in the scan.")
    ] = 0.0,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="ZONE=MM", help="A zone's depth; negative for a relief."),
    ] = None,
    patient: Annotated[str, typer.Option(metavar="TEXT", help="A name or number for the report.")] = "",
    height: Height = None,
    age: Age = None,
    sex: Sex = None,
    model: Model = "builtin",
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Design a socket, and write its mould, report and figures."""
    check_folder(out, DESIGN_FILES, force=force, inputs=[scan])
    style, depths = sa.load_template(level, template) if template else None, _depths(settings or [])
    limb = _fit(scan, level, side, units, landmarks, _patient(patient, height, age, sex), model)
    _finish(sa.propose_socket(limb, style, liner_mm=liner).adjust(**depths), out, force, as_json)


@app.command()
def measure(
    scan: ScanFile,
    level: Level,
    side: Side = None,
    units: Units = None,
    landmarks: Landmarks = None,
    height: Height = None,
    age: Age = None,
    sex: Sex = None,
    model: Model = "builtin",
    as_json: Json = False,
) -> None:
    """Find a limb's landmarks and measure it."""
    limb = _fit(scan, level, side, units, landmarks, _patient("", height, age, sex), model)
    show(limb, sa.result(limb), as_json=as_json)


@app.command()
def demo(
    level: Annotated[
        str | None, typer.Option(metavar="NAME", help="The first installed level if left out.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder under out/ if left out.")
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Design a socket for a synthetic patient."""
    level = level or next(iter(sa.levels()), "")
    out = out or next(path for number in count(1) if not (path := Path("out", f"demo-{number}")).exists())
    check_folder(out, DESIGN_FILES, force=force)
    say("Generating and fitting a synthetic limb", progress=True)
    limb = sa.fit_limb(sa.synthetic_scan(level), level, patient=sa.Patient("Synthetic demo patient"))
    _finish(sa.propose_socket(limb), out, force, as_json)


def _patient(name: str, height: float | None, age: float | None, sex: str | None) -> sa.Patient:
    return sa.Patient(name, height, age, sex.lower() if sex else None)  # type: ignore[arg-type]


def _depths(settings: list[str]) -> dict[str, float]:
    depths = {}
    for setting in settings:
        name, _, depth = setting.partition("=")
        try:
            depths[name.strip()] = float(depth.replace(",", "."))
        except ValueError:
            raise sa.InputError(
                f"--set {setting!r} should be a zone and its depth in mm, as in ZONE=-2.5."
            ) from None
    return depths


def _fit(
    path: Path,
    level: str,
    side: str | None,
    units: str | None,
    landmarks: Path | None,
    patient: sa.Patient,
    model: str,
) -> sa.Limb:
    if model != "builtin":
        raise sa.InputError(unknown_name("model", model, ["builtin"]))
    marks = sa.load_landmarks(landmarks) if landmarks else None
    scan = sa.load_scan(path, units.lower() if units else None)
    with about(f"{path} with {landmarks}" if landmarks else path):
        return sa.fit_limb(scan, level, side, landmarks=marks, patient=patient)


def _finish(proposal: sa.Design, out: Path, force: bool, as_json: bool) -> None:
    result = sa.write_design(proposal, out, force=force)
    show(proposal, result, as_json=as_json)
    for name, reason in result["left_out"].items():
        say(f"{name} was left out: {reason}", progress=True)
    say(f"Wrote the results to {out}. Start with report.pdf.", progress=True)
