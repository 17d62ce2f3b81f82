"""The files of a library: its analysis as PDF, JSON and CSV, its template, and a synthetic clinic to try."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from socketassist.clinic.analysis.mean_template import template_text
from socketassist.clinic.library import Library
from socketassist.clinic.record import LibraryCase
from socketassist.clinic.simulation import synthetic_pairs
from socketassist.core import registry
from socketassist.core.errors import InputError, OutputError
from socketassist.core.progress import Progress, silent
from socketassist.formats.files import StrPath
from socketassist.formats.meshes import stl_bytes
from socketassist.formats.plain import json_bytes, plain
from socketassist.formats.results_folder import check_folder, write_results
from socketassist.formats.saving import write_file
from socketassist.output.letterhead import Letterhead
from socketassist.output.results.data import FORMAT, Json

if TYPE_CHECKING:
    from socketassist.clinic.analysis.analyse import Analysis

TABLES = ("table", "cases", "models", "rectifications", "differences", "correlations", "regressions")
ANALYSIS_FILES = ("report.pdf", "result.json", *(f"{name}.csv" for name in TABLES))
MAX_SIMULATED = 200  # they are held in memory until all can be written
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def case_result(case: LibraryCase) -> Json:
    head = {name: getattr(case, name) for name in ("id", "level", "side", "added")}
    head |= {"history": case.history and asdict(case.history), "set_aside": case.set_aside}
    return plain(
        head | vars(case.notes) | {"limb": case.measures, "zones": case.zones, "sizing": case.sizing}
    )


def write_analysis(
    library: Library,
    folder: StrPath,
    *,
    level: str | None = None,
    force: bool = False,
    letterhead: Letterhead | None = None,
    progress: Progress = silent,
) -> Json:
    """Analyse a library, write the report and the tables, and return what `result.json` holds."""
    from socketassist.clinic.analysis.analyse import analyse_library  # scipy.stats is slow to import
    from socketassist.output.pdf.clinic import analysis_bytes

    check_folder(folder, ANALYSIS_FILES, job="analysis", force=force, inputs=[library.path])
    analyses = analyse_library(library, level, progress=lambda step, share: progress(step, 0.75 * share))
    progress("Drawing the report", 0.75)
    levels = {analysis.level.name: plain(_analysis(analysis)) for analysis in analyses}
    data = {"format": FORMAT, "synthetic": any(analysis.synthetic for analysis in analyses), "levels": levels}
    report = analysis_bytes(analyses, letterhead or Letterhead())
    tables = (csv_bytes(list(_rows(levels, name))) for name in TABLES)
    progress("Writing the files", 0.95)
    files = dict(zip(ANALYSIS_FILES, (report, json_bytes(data), *tables), strict=True))
    write_results(folder, files, job="analysis", force=force)
    return data


def _analysis(analysis: "Analysis") -> Json:
    found, level = analysis.discovery, analysis.level
    return {
        "summary": analysis.summary,
        "departures": list(map(asdict, analysis.departures)),
        "versions": analysis.versions and asdict(analysis.versions),
        "synthetic": analysis.synthetic,
        "patients": analysis.patients,
        "learning": analysis.validation and asdict(analysis.validation),
        "table": [
            vars(row)
            | {"all": asdict(row.all), "styles": {style: asdict(own) for style, own in row.styles.items()}}
            | {"references": {usual.group: asdict(usual) for usual in row.references}}
            for row in analysis.table
        ],
        "models": [
            {"model": name, "modes_for_95_percent": model.compactness, "variance": model.variance}
            | {
                "training_sizes": model.sizes,
                "left_out_error_mm": model.left_out_mm,
                "mean_error_mm": model.mean_mm,
            }
            for name, model in analysis.models.items()
        ],
        "discovery": found
        and {"cases": found.cases, "regions": found.regions, "outliers_moved": found.moved},
        "rectifications": [
            {
                "name": c.name,
                "kind": "carve" if c.carve else "relief",
                "prevalence": len(c.depths) / found.cases,
            }
            | {"depths_mm": c.depths}
            for c in found.clusters
        ]
        if found
        else [],
        "differences": list(map(asdict, analysis.differences)),
        "correlations": list(map(asdict, analysis.correlations)),
        "regressions": [
            {"descriptor": name, **asdict(refit), "published": asdict(level.predictors[name].line)}
            for name, refit in analysis.regressions.items()
        ],
        "cases": list(map(case_result, analysis.cases)),
    }


def _rows(levels: Mapping[str, Json], table: str) -> Iterator[Json]:
    for level, data in levels.items():
        rows = data[table]
        if table == "rectifications":
            rows = [
                {"name": row["name"], "kind": row["kind"], "case": case, "depth_mm": depth}
                for row in rows
                for case, depth in row["depths_mm"].items()
            ]
        yield from ({"level": level, "synthetic": data["synthetic"]} | dict(_flat(row)) for row in rows)


def _flat(values: Mapping[str, Any] | list[Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items() if isinstance(values, Mapping) else enumerate(values, 1):
        if isinstance(value, Mapping | list):
            yield from _flat(value, f"{prefix}{key}_")
        else:
            yield f"{prefix}{key}", value


def csv_bytes(rows: Sequence[Mapping[str, Any]]) -> bytes:
    """For a spreadsheet, in which text that looks like a formula stays text."""

    def cells(values: Iterable[Any]) -> list[Any]:
        return [f"'{v}" if isinstance(v, str) and v.startswith(FORMULA_STARTS) else v for v in values]

    header, output = list(dict.fromkeys(name for row in rows for name in row)) or ["level"], io.StringIO()
    csv.writer(output).writerows([cells(header), *(cells(map(row.get, header)) for row in rows)])
    return output.getvalue().encode("utf-8-sig")


def write_template(
    library: Library,
    path: StrPath,
    *,
    level: str | None = None,
    style: str | None = None,
    force: bool = False,
) -> None:
    """Write a library's mean design as a template file."""
    path = Path(path)
    if path.suffix.lower() != ".toml":
        raise InputError(f"{path}: a template's name ends in .toml. Choose another.")
    if path.resolve() == library.path.resolve():
        raise OutputError(
            f"{path}: this is the library itself. Choose another file.", code="input_in_the_way"
        )
    write_file(path, template_text(library, level, style).encode(), replace=force)


def simulate_clinic(
    folder: StrPath,
    level: str,
    count: int = 67,
    *,
    seed: int = 0,
    force: bool = False,
    progress: Progress = silent,
) -> Path:
    """Write synthetic limbs and sockets as meshes, and return the path of the table that lists them."""
    if not 1 <= count <= MAX_SIMULATED or seed < 0:
        raise InputError(f"a synthetic clinic has 1 to {MAX_SIMULATED} pairs, and a seed from 0 up.")
    level, rows, files = registry.get_level(level).name, [], dict[str, bytes]()
    names = [
        {part: f"synthetic-{n:03d}-{part}.stl" for part in ("limb", "socket")} for n in range(1, count + 1)
    ]
    check_folder(
        folder,
        ["pairs.csv", *(name for both in names for name in both.values())],
        job="simulation",
        force=force,
    )
    for both, pair in zip(names, islice(synthetic_pairs(level, seed), count), strict=True):
        files |= {both["limb"]: stl_bytes(pair.limb), both["socket"]: stl_bytes(pair.socket)}
        rows.append(
            both
            | {"level": level, "side": pair.side, "units": "mm"}
            | vars(pair.notes)
            | {"synthetic": "yes"}
        )
        progress(f"Made {len(rows)} of {count} synthetic pairs", len(rows) / count)
    write_results(folder, files | {"pairs.csv": csv_bytes(rows)}, job="simulation", force=force)
    return Path(folder, "pairs.csv")
