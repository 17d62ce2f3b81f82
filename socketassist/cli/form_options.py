"""A form's fields as a command's options."""

import inspect
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Annotated, Any

import typer

from socketassist.forms.form import Field, text_of

Command = Callable[..., None]
METAVARS = {"date": "YYYY-MM-DD", "choice": "NAME", "file": "FILE", "number": "NUMBER"}
_FIELDS: dict[Command, Callable[[], Iterable[Field]]] = {}


def takes(fields: Callable[[], Iterable[Field]]) -> Callable[[Command], Command]:
    """Declare a command's form fields. They depend on the installed levels, so they are asked for later."""

    def declared(command: Command) -> Command:
        _FIELDS[command] = fields
        return command

    return declared


def with_its_fields(command: Command) -> Command:
    """The command with an option for each of its fields that names one.

    Its `typed` gets the texts that were given.
    """
    if command not in _FIELDS:
        return command
    known = {f"field_{each.name}": each for each in _FIELDS[command]() if each.option}

    @wraps(command)
    def run(**arguments: Any) -> None:
        given = {each.name: arguments.pop(name) for name, each in known.items()}
        command(
            **arguments, typed={name: text_of(value) for name, value in given.items() if value is not None}
        )

    added = {name: _option(each) for name, each in known.items()}
    parameters = [*inspect.signature(command).parameters.values()]
    at = [parameter.name for parameter in parameters].index("typed")
    parameters[at : at + 1] = [
        inspect.Parameter(name, parameters[at].kind, default=None, annotation=kind)
        for name, kind in added.items()
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {k: v for k, v in command.__annotations__.items() if k != "typed"} | added
    return run


def _option(field: Field) -> Any:
    name, about = field.option, f"{field.about} Otherwise: {field.blank}." if field.blank else field.about
    if field.kind == "switch":
        return Annotated[bool | None, typer.Option(f"--{name}/--no-{name}", help=about, show_default=False)]
    listed = "|".join(field.choices) if field.parse is not str else ""
    metavar = listed or field.unit.upper() or METAVARS.get(field.kind, "TEXT")
    return Annotated[str | None, typer.Option(f"--{name}", metavar=metavar, help=about)]
