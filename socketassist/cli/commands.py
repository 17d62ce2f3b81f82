"""The commands, gathered from the core and from the plugins."""

import json
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

import socketassist as sa
from socketassist.cli.form_options import with_its_fields
from socketassist.core import registry

# Each command's module, in the order of the help.
MODULES = {
    "design": "designing", "measure": "reviewing", "check": "reviewing", "compare": "reviewing",
    "export": "designing", "revise": "revising", "order": "ordering", "versions": "revising",
    "sheet": "revising", "tape-sheet": "tape_sheet", "keys": "revising", "demo": "designing",
    "studio": "studio", "schema": "commands", "patients": "patients", "model": "models", "library": "library",
}  # fmt: skip


@registry.hook
def register_commands(app: typer.Typer) -> Iterable[None]:
    """Add commands to the command line. Returns nothing."""
    return ()


def schema(name: Annotated[str, typer.Argument(metavar="measure|design|check|compare|template")]) -> None:
    """Print the JSON Schema of a result, or of a template file."""
    print(json.dumps(sa.schema(name), indent=1))


def application(wanted: str = "") -> typer.Typer:
    """If `wanted` names one of the core's commands, only that one is imported, so that it starts sooner."""
    app = typer.Typer(
        help="From a scan of a residual limb to an explained prosthetic socket. Not a certified device.\n\n"
        "With no command, or with a scan or a case alone, it opens the terminal UI.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,  # they would print local variables, which hold patient data
    )
    app.callback()(lambda: None)  # or Typer would take a single command for the whole program
    for name in [wanted] if wanted in MODULES else MODULES:
        module = import_module(f"socketassist.cli.{MODULES[name]}")
        if group := getattr(module, "app", None):
            app.add_typer(group, name=name)
        else:
            app.command(name)(with_its_fields(getattr(module, name.replace("-", "_"))))
    register_commands(app)
    return app
