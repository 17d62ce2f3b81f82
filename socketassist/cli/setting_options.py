"""Options for the fabrication settings that ask for one, the plugins' among them."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from socketassist.fabrication.settings import all_settings


def with_setting_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command with an option such as `--wall 5` for `--make wall_mm=5`, which it gets in `making`."""
    settings = {f"setting_{key}": setting for key, setting in all_settings().items() if setting.option}

    @wraps(command)
    def run(**arguments: Any) -> None:
        typed = {setting.key: arguments.pop(name) for name, setting in settings.items()}
        making = [f"{key}={text}" for key, text in typed.items() if text is not None]
        command(**arguments | {"making": [*making, *(arguments["making"] or ())]})

    added = {
        name: Annotated[
            str | None,
            typer.Option(f"--{setting.option}", metavar=(setting.unit or "text").upper(), help=setting.about),
        ]
        for name, setting in settings.items()
    }
    parameters = [*inspect.signature(command).parameters.values()]
    at = [parameter.name for parameter in parameters].index("making")
    parameters[at:at] = [
        inspect.Parameter(name, parameters[at].kind, default=None, annotation=kind)
        for name, kind in added.items()
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = command.__annotations__ | added
    return run
