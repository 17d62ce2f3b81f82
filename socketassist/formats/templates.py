"""Template and suspension files: finding them, `extends`, blends, and errors that name the key."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from socketassist.core import registry
from socketassist.core.errors import InputError, unknown_name
from socketassist.core.template import Suspension, Template
from socketassist.formats.files import StrPath, about
from socketassist.formats.toml import read_toml

SLIP_LIKENESS = 0.88
Table = dict[str, Any]
_BLEND_PART = re.compile(r"\s*([\w-]+)\s*[=:]\s*(\d+(?:\.\d*)?|\.\d+)\s*")
_CLAIMS = {"depth_mm", "usual_mm", "change_percent", "sd", "points", "top_percent", "end_percent"}
# A figure that a file sets for itself is meant, so these inherited keys no longer replace it.
_REPLACED_BY = {"sizing": ("sized_by_liner", "reductions"), "depth_mm": ("prominent_cover_mm",)}


@registry.hook
def register_templates(level: str) -> Iterable[Path]:
    """Template files for a level. Each is known by its file's stem."""
    return registry.get_level(level).templates


@registry.hook
def register_suspensions(level: str) -> Iterable[Path]:
    """Suspension files for a level. Each is known by its file's stem."""
    return registry.get_level(level).suspensions


def template_files(level: str) -> dict[str, Path]:
    """A level's installed templates, by name."""
    return {path.stem: path for path in register_templates(level)}


def suspension_files(level: str) -> dict[str, Path]:
    """A level's installed suspensions, by name."""
    return {path.stem: path for path in register_suspensions(level)}


def suspended(template: Template, choice: StrPath) -> Template:
    """The template with a suspension, given by name or as a TOML file, instead of its own."""
    suspension = load_suspension(template.level, choice)
    for name in suspension.depths_mm.keys() - template.zones.keys():  # a template may lack it, but not nearly
        if get_close_matches(name, template.zones, cutoff=SLIP_LIKENESS):
            raise InputError(unknown_name("zone", name, template.zones), argument="suspension")
    return _checked(template.level, template.with_suspension(suspension))


def load_suspension(level: str, choice: StrPath) -> Suspension:
    """A suspension by name or by path. A file that `extends` one keeps its name, and so its parts."""
    known = suspension_files(level)
    path = known.get(str(choice).strip().lower(), Path(choice))
    if not path.suffix:
        message = f"the {level} level has no suspension to choose. Leave it out."
        if known:
            message = unknown_name("suspension", str(choice), known)
        raise InputError(message, code="unknown_suspension", argument="suspension")
    with about(path):
        table = extended_table(path, known, "suspension")
        try:
            return Suspension.model_validate(table)
        except ValidationError as errors:
            raise InputError(explained(errors, table, Suspension)) from None


def load_template(level: str, choice: StrPath | Mapping[str, float]) -> Template:
    """A template by name, by path, or as a blend such as `ptb=0.7,tsb=0.3` or `{"ptb": 0.7, "tsb": 0.3}`."""
    level = registry.get_level(level).name
    if isinstance(choice, Mapping):
        return _blend(level, choice)
    text, known = str(choice), template_files(level)
    if len(parts := [_BLEND_PART.fullmatch(part) for part in text.split(",")]) > 1 and all(parts):
        return _blend(level, {part[1]: float(part[2]) for part in parts if part})
    path = known.get(text.lower(), Path(text))
    if not path.suffix:
        raise InputError(
            unknown_name("template", text, known) + " Or give a TOML file, or a blend as a=0.7,b=0.3."
        )
    with about(path):
        table = extended_table(path, known)
        if path not in known.values():
            _check_spelling(table, known)
        own_copy = path != known.get(path.stem.lower(), path)  # must not pass for the built-in of that name
        suspension = table.pop("suspension") if isinstance(table.get("suspension"), str) else None
        template = _validated(level, table | {"name": path.name if own_copy else path.stem})
        if suspension and suspension.lower() not in (names := suspension_files(level)):
            raise InputError(unknown_name("suspension", suspension, names))
        return suspended(template, suspension) if suspension else template


def extended_table(path: Path, known: Mapping[str, Path], kind: str = "template") -> Table:
    """A file's table, laid over that of any known file that it `extends`."""
    table = read_toml(path)
    if (parent := table.pop("extends", None)) is None:
        return {"name": path.stem} | table
    others = {name: other for name, other in known.items() if other != path}
    if str(parent).lower() not in others:
        raise InputError(unknown_name(f"{kind} to extend", str(parent), others))
    inherited = extended_table(others[str(parent).lower()], others, kind)
    title = "title" if kind == "template" else "label"
    return _merged(inherited | {title: f"{path.stem}, based on {parent}"}, table)


def _check_spelling(table: Table, known: Mapping[str, Path]) -> None:
    """Plugins' checks look zones up by name, so one that is nearly a known name is taken for a slip."""
    usual = {name for path in known.values() for name in extended_table(path, known).get("zones", ())}
    for name in table["zones"] if isinstance(table.get("zones"), dict) else ():
        variant = name in usual or name.startswith(tuple(f"{other}_" for other in usual))
        if not variant and get_close_matches(name.lower(), usual, cutoff=SLIP_LIKENESS):
            raise InputError(unknown_name("zone", name, usual))


def _merged(base: Table, changes: Table) -> Table:
    overruled = {other for key, others in _REPLACED_BY.items() if key in changes for other in others}
    merged = {key: value for key, value in base.items() if key not in overruled}
    if (
        _CLAIMS & changes.keys() and base.get("basis") != "assumed"
    ):  # a changed figure isn't the published one
        merged |= {"basis": "assumed", "source": "set in this template"}
    for key, value in changes.items():
        nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        nested &= not (key == "sizes" and "outline" in changes)  # another outline has sizes of its own
        merged[key] = _merged(base[key], value) if nested else value
    return merged


def _validated(level: str, table: Table) -> Template:
    try:
        template = Template.model_validate(table)
    except ValidationError as errors:
        raise InputError(explained(errors, table, Template)) from None
    return _checked(level, template.with_suspension(template.suspension) if template.suspension else template)


def _checked(level: str, template: Template) -> Template:
    """The template, if it is this level's and keeps to the level's landmarks and its deepest carve."""
    if template.level != level:
        raise InputError(f"it is for the {template.level!r} level, not {level}. Choose another template.")
    spec = registry.get_level(level)
    names = [*(mark.name for mark in spec.landmarks), *spec.places]
    places = [place for zone in template.zones.values() for place in (zone.at, zone.to) if place]
    points = [*template.trimline.points, *(template.suspension.trimline if template.suspension else ())]
    own = [point.landmark for point in points if point.landmark]
    for name in [template.trimline.landmark, *own, *(place.landmark for place in places)]:
        if name not in names:
            raise InputError(unknown_name("landmark", name, names))
    measures = [measure.name for measure in spec.tape_measures]
    for size in template.shaped_brim.sizes.values() if template.shaped_brim else ():
        if size.measure and size.measure not in measures:
            raise InputError(unknown_name("measure", size.measure, measures))
    own_mm = template.suspension.depths_mm if template.suspension else {}
    depths = {f"zones.{name}.usual_mm": zone.usual_mm[1] for name, zone in template.zones.items()}
    depths |= {f"zones.{name}.depth_mm": zone.depth_mm for name, zone in template.zones.items()}
    for where, depth_mm in (depths | {f"depths_mm.{name}": mm for name, mm in own_mm.items()}).items():
        if depth_mm > spec.deepest_carve_mm:
            raise InputError(
                f"at {where}: it should be at most {spec.deepest_carve_mm:g}. Correct it and try again."
            )
    return template


def explained(errors: ValidationError, table: Table, model: type[BaseModel]) -> str:
    """The error to show for a table that isn't one of `model`'s, with the key that causes it."""
    # A misspelt key also shows as a missing one; the misspelling is the cause.
    error = min(errors.errors(), key=lambda error: error["type"] != "extra_forbidden")
    *parents, key = (str(part) for part in error["loc"])
    where = ".".join([*parents, key])
    if error["type"] == "extra_forbidden":
        owner = _model_at(model, parents)
        valid = set(owner.model_fields) if parents else {*model.model_fields, "extends"} - {"name"}
        return f"at {where}: " + unknown_name("key", key, valid)
    unlabelled = any(
        other["loc"] == (*parents, "label") and other["type"] == "missing" for other in errors.errors()
    )
    if unlabelled and len(parents) == 2 and len(table[parents[0]]) > 1:
        others = set(table[parents[0]]) - {parents[1]}
        return (
            unknown_name(f"entry in {parents[0]}", parents[1], others)
            + " A new one needs a label and all its keys."
        )
    return f"at {where}: {error['msg'].removeprefix('Value error, ')}. Correct it and try again."


def _model_at(model: type[BaseModel], keys: Sequence[str]) -> type[BaseModel]:
    """The kind of table that these keys lead to. A zone's name or a point's number leads no further."""
    for key in keys:
        if key in model.model_fields:
            kind: Any = model.model_fields[key].annotation
            model = next((each for each in (kind, *get_args(kind)) if hasattr(each, "model_fields")), model)
    return model


def _blend(level: str, shares: Mapping[str, float]) -> Template:
    total = sum(shares.values())
    if not 0 < total < float("inf") or min(shares.values()) < 0:
        raise InputError("a blend's shares must be positive numbers, as in a=0.7,b=0.3.")
    weights = {name: share / total for name, share in shares.items() if share}
    templates = [load_template(level, name) for name in weights]
    if len(templates) == 1:
        return templates[0]
    # These can't be mixed where one template lacks them, so they are the largest share's.
    main = templates[list(weights.values()).index(max(weights.values()))]
    parts = [part for part in ("brim", "finish") if not all(getattr(other, part) for other in templates)]
    whole = {part: getattr(main, part) for part in (*parts, "suspension")}
    table = (
        _mixed([other.model_dump(exclude=set(whole)) for other in templates], list(weights.values())) | whole
    )
    name = ",".join(f"{name}={share:.2g}" for name, share in weights.items())
    title = "Blend of " + " and ".join(
        f"{share:.0%} {template.short_title}"
        for template, share in zip(templates, weights.values(), strict=True)
    )
    return _validated(level, table | {"name": name, "title": title})


def _mixed(values: list[Any], weights: list[float]) -> Any:
    first = values[0]
    if all(value == first for value in values):
        return first
    if all(isinstance(value, dict) and value.keys() == first.keys() for value in values):
        mixed = {key: _mixed([value[key] for value in values], weights) for key in first}
        if "prominent_cover_mm" in mixed:  # a bone is no less prominent in a blend
            keys = ("prominent_cover_mm", "prominent_depth_mm")
            mixed |= {key: max((value[key] for value in values), key=abs) for key in keys}
        if "basis" in mixed:
            published = all(value["basis"] != "assumed" for value in values)
            sources = "; ".join(dict.fromkeys(value["source"] for value in values))
            mixed |= {
                "basis": "derived" if published else "assumed",
                "source": f"blended from: {sources}"[:400],
            }
        return mixed
    if all(isinstance(value, tuple) and len(value) == len(first) for value in values):
        return tuple(_mixed(list(column), weights) for column in zip(*values, strict=True))
    if all(type(value) in (int, float) for value in values):
        return sum(value * weight for value, weight in zip(values, weights, strict=True))
    if all(isinstance(value, str | bool) for value in values):
        return values[weights.index(max(weights))]
    raise InputError("these templates have different zones or trimline points, so they can't be blended.")
