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
