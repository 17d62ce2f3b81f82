"""The commands, gathered from the core and from the plugins."""

import json
from collections.abc import Iterable
from typing import Annotated

import typer

import socketassist as sa
from socketassist.cli import designing, library, models, reviewing, revising, studio
from socketassist.cli.setting_options import with_setting_options
from socketassist.core import registry


@registry.hook
def register_commands(app: typer.Typer) -> Iterable[None]:
    """Add commands to the command line. Returns nothing."""
    return ()


def schema(name: Annotated[str, typer.Argument(metavar="measure|design|check|compare|template")]) -> None:
    """Print the JSON Schema of a result, or of a template file."""
    print(json.dumps(sa.schema(name), indent=1))


def application() -> typer.Typer:
    app = typer.Typer(
        help="From a scan of a residual limb to an explained prosthetic socket. Not a certified device.\n\n"
        "With no command, or with a scan or a case alone, it opens the terminal UI.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,  # they would print local variables, which hold patient data
    )
    for command in (
        with_setting_options(designing.design),
        reviewing.measure,
        reviewing.check,
        reviewing.compare,
        with_setting_options(designing.export),
        with_setting_options(revising.revise),
        revising.versions,
        revising.sheet,
        revising.keys,
        designing.demo,
        studio.studio,
    ):
        app.command()(command)
    app.add_typer(models.app, name="model")
    app.add_typer(library.app, name="library")
    app.command()(schema)
    register_commands(app)
    return app
