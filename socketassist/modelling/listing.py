"""What each model is, as plain data."""

from typing import Any

from socketassist.core import registry
from socketassist.core.errors import InputError
from socketassist.formats.models import builtin_model, downloads, installed_models, load_model
from socketassist.formats.plain import plain
from socketassist.population.limbmodel import LimbModel


def describe_model(model: LimbModel) -> dict[str, Any]:
    """A model's origin, size and licence, as plain data."""
    shape = model.shape
    data = {
        "name": model.name,
        "level": model.level,
        "origin": model.origin,
        "synthetic": shape.synthetic,
        "limbs": len(shape.member_scales),
        "limbs_drawn": model.drawn_members,
        "modes": len(shape.modes),
        "bones": list(shape.bone_faces),
        "bone_method": model.method if shape.bone_faces else None,
        "bone_error_mm": model.bone_error_mm,
        "licence": model.licence,
        "citation": model.citation,
    }
    return plain(data)


def members_in_words(described: dict[str, Any]) -> str:
    """In words, from `describe_model`."""
    kind = "synthetic limbs" if described["synthetic"] else "scanned limbs"
    kind = "synthetic limbs drawn from its modes" if described["limbs_drawn"] else kind
    return f"{described['limbs']:,} {kind}, {'with bones' if described['bones'] else 'skin only'}"


def list_models() -> list[dict[str, Any]]:
    """Every model, with a `status` of ready, unusable or not fetched."""
    rows = [describe_model(builtin_model(level)) | {"status": "ready"} for level in registry.levels()]
    installed = installed_models()
    for name, path in installed.items():
        try:
            rows.append(
                describe_model(load_model(path)) | {"name": name, "status": "ready", "path": str(path)}
            )
        except InputError as error:
            rows.append({"name": name, "status": "unusable", "path": str(path), "reason": str(error)})
    return rows + [
        {"name": name, "status": "not fetched", "licence": download.licence, "citation": download.citation}
        for name, download in downloads().items()
        if name not in installed
    ]
