"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

ScanFile = Annotated[Path, typer.Argument(metavar="SCAN", help="STL, OBJ, PLY, GLB, glTF, 3MF or AOP.")]
Level = Annotated[str, typer.Option(metavar="NAME", help="The level of amputation.")]
Side = Annotated[str | None, typer.Option(metavar="left|right", help="Needed unless the file states it.")]
Units = Annotated[
    str | None, typer.Option(metavar="mm|cm|m|in", help="Worked out from the limb if left out.")
]
Landmarks = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Marked points: JSON, CSV, .pp or .mrk.json.")
]
Height = Annotated[
    float | None, typer.Option(metavar="CM", help="With --age and --sex, sizes an adult's bones.")
]
Age = Annotated[float | None, typer.Option(metavar="YEARS")]
Sex = Annotated[str | None, typer.Option(metavar="male|female")]
Model = Annotated[str, typer.Option(metavar="NAME", help="The shape model.")]
Force = Annotated[bool, typer.Option("--force", help="Replace earlier results.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")]
Style = Annotated[
    str | None,
    typer.Option(
        "--template", metavar="NAME|FILE", help="Or a blend, as a=0.7,b=0.3. Recommended if left out."
    ),
]
Liner = Annotated[float, typer.Option(metavar="MM", help="A liner or sock that is not in the scan.")]
Name = Annotated[str, typer.Option("--patient", metavar="TEXT", help="A name or number for the report.")]
Depths = Annotated[
    list[str] | None, typer.Option("--set", metavar="ZONE=MM", help="A zone's depth; negative for a relief.")
]
Wall = Annotated[
    float | None, typer.Option(metavar="MM", help="The shell's wall. The template's if left out.")
]
Fitting = Annotated[
    str | None, typer.Option(metavar="NAME|FILE", help="none, four_hole, pin_lock, wrist_unit or your own.")
]
Making = Annotated[
    list[str] | None,
    typer.Option(
        "--make", metavar="KEY=VALUE", help="Another fabrication setting, as vents=yes or contracture_deg=10."
    ),
]
Paper = Annotated[str | None, typer.Option(metavar="a4|letter")]
Clinic = Annotated[str | None, typer.Option(metavar="TEXT", help="The clinic's name, for the report.")]
Logo = Annotated[Path | None, typer.Option(metavar="FILE", help="A PNG or JPEG, for the report.")]
