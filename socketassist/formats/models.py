"""Finding a model by its name or its path, and installing one."""

import re
from pathlib import Path

from socketassist.core import registry
from socketassist.core.errors import InputError, OutputError, unknown_name
from socketassist.core.model_words import BUILTIN
from socketassist.formats.files import StrPath, about, read_bytes
from socketassist.formats.home import home
from socketassist.formats.modelfile import LIMIT_MB, NAME, model_bytes, read_model
from socketassist.formats.saving import write_file
from socketassist.population.anatomy import Download
from socketassist.population.limbmodel import LimbModel

SUFFIX = ".socketmodel"
ModelChoice = StrPath | LimbModel
_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")  # Windows has no files of these names


def builtin_model(level: str) -> LimbModel:
    spec = registry.get_level(level)
    return LimbModel(spec.population().model, spec.name, "builtin")


def downloads() -> dict[str, Download]:
    anatomies = filter(None, (level.anatomy for level in registry.levels().values()))
    return {download.name: download for anatomy in anatomies for download in anatomy.downloads}


def installed_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted((home() / "models").glob(f"*{SUFFIX}"))}


def load_model(choice: ModelChoice, level: str | None = None) -> LimbModel:
    """The built-in model, an installed one, or a file. With a `level`, a model of another one is refused."""
    if isinstance(choice, LimbModel):
        model = choice
    elif isinstance(choice, str) and choice.lower() == BUILTIN:
        model = builtin_model(level or next(iter(registry.levels()), ""))
    else:
        path = _installed(choice) if isinstance(choice, str) and re.fullmatch(NAME, choice) else Path(choice)
        with about(path):
            model = read_model(read_bytes(path, LIMIT_MB))
    if level and model.level != (wanted := registry.get_level(level).name):
        raise InputError(f"the model {model.name!r} is of {model.level} limbs, not {wanted}. Choose another.")
    return model


def _installed(name: str) -> Path:
    known = installed_models()
    if name.lower() in known:
        return known[name.lower()]
    if name.lower() in downloads():
        raise InputError(f"the model {name!r} isn't installed. Run: socketassist model fetch {name.lower()}")
    raise InputError(unknown_name("model", name, [BUILTIN, *known]))


def check_name(name: str) -> None:
    if not re.fullmatch(NAME, name) or name.lower() == BUILTIN or _DEVICES.fullmatch(name.lower()):
        raise InputError(
            f"a model can't be called {name[:60]!r}. Choose a name of its own, in up to 40 letters, "
            "digits, - and _."
        )


def install_path(name: str, *, force: bool) -> Path:
    """Where a model of this name goes. Ask before long work, to be refused early."""
    check_name(name)
    if name.lower() in installed_models() and not force:
        raise OutputError(
            f"a model called {name!r} is installed. Choose another name, or replace it.", argument="force"
        )
    return home() / "models" / f"{name.lower()}{SUFFIX}"


def save_model(model: LimbModel, path: StrPath | None = None, *, force: bool = False) -> Path:
    """Write a model to a file. With no `path`, install it under its name."""
    if model.origin == "builtin":
        raise InputError("the built-in model comes with its level, and isn't saved. Save another model.")
    check_name(model.name)
    target = install_path(model.name, force=force) if path is None else Path(path)
    write_file(target, model_bytes(model), replace=force)
    return target
