"""The files that validating and sampling a model leave behind."""

from collections.abc import Sequence
from typing import Any

from socketassist.core import registry
from socketassist.core.progress import Progress, silent, within
from socketassist.formats.files import StrPath
from socketassist.formats.meshes import stl_bytes
from socketassist.formats.plain import json_bytes, plain
from socketassist.formats.results_folder import check_folder, write_results
from socketassist.modelling.cohort import TABLE, size_column
from socketassist.modelling.listing import describe_model
from socketassist.modelling.sampling import sample_model
from socketassist.modelling.validation import validate_model
from socketassist.population.limbmodel import LimbModel

FORMAT = 1
VALIDATION_FILES = ("validation.json", "validation.pdf")
SAMPLE_FILES = ("samples.json", TABLE)
PREFIX = "virtual-"


def write_validation(
    model: LimbModel, folder: StrPath, *, force: bool = False, progress: Progress = silent
) -> dict[str, Any]:
    """Validate a model, write both files or neither, and return what `validation.json` holds."""
    from socketassist.output.pdf.model import validation_bytes  # ReportLab loads only when a report is wanted

    check_folder(folder, VALIDATION_FILES, job="validation", force=force)
    data = validate_model(model, progress=within(progress, 0, 0.85))
    progress("Drawing the report", 0.85)
    files = dict(zip(VALIDATION_FILES, (json_bytes(data), validation_bytes(model, data)), strict=True))
    write_results(folder, files, job="validation", force=force)
    return data


def write_samples(
    model: LimbModel,
    folder: StrPath,
    count: int = 1,
    *,
    seed: int = 0,
    scores: Sequence[float] | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Write virtual patients as a folder that `build_model` reads, and return what `samples.json` holds."""
    check_folder(folder, SAMPLE_FILES, job="samples", force=force)
    files: dict[str, bytes] = {}
    lines, samples = [f"id,side,{size_column(registry.get_level(model.level))},synthetic"], []
    for number, patient in enumerate(
        sample_model(model, count, seed=seed, scores=scores, progress=progress), 1
    ):
        name, limb = f"{PREFIX}{number:03}", patient.limb
        meshes = {f"{name}.{part}.stl": mesh for part, mesh in {"skin": patient.skin, **limb.bones}.items()}
        files |= {file: stl_bytes(mesh) for file, mesh in meshes.items()}
        files[f"{name}.landmarks.json"] = json_bytes(plain(limb.landmarks))
        lines.append(f"{name},right,{limb.size_mm:.1f},yes")
        samples.append({"id": name, "files": list(meshes), "size_mm": limb.size_mm, "scores": patient.scores})
    data = plain(
        {
            "format": FORMAT,
            "model": describe_model(model),
            "synthetic": True,
            "seed": seed,
            "samples": samples,
        }
    )
    files |= dict(zip(SAMPLE_FILES, (json_bytes(data), "\n".join([*lines, ""]).encode()), strict=True))
    write_results(folder, files, job="samples", force=force)
    return data
