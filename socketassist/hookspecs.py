"""The hooks. A plugin is a module that implements some, named by a `socketassist` entry point."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from typer import Typer

    from socketassist.design.depths import Target
    from socketassist.flags import Flag
    from socketassist.level import Level
    from socketassist.limb import Limb
    from socketassist.review.layout import Layout
    from socketassist.review.review import Review

hookspec = pluggy.HookspecMarker("socketassist")
hookimpl = pluggy.HookimplMarker("socketassist")


@hookspec
def register_levels() -> Iterable[Level]:
    """The levels that this plugin adds."""
    return ()


@hookspec
def register_templates(level: str) -> Iterable[Path]:
    """Template files for a level. Each is known by its file's stem."""
    return ()


@hookspec
def check_limb(limb: Limb) -> Iterable[Flag]:
    """Flags about a fitted limb, of any level."""
    return ()


@hookspec
def zone_targets(layout: Layout) -> Iterable[tuple[str, Target]]:
    """Depths for some of a template's zones on this limb, of any level, instead of the template's own."""
    return ()


@hookspec
def register_commands(app: Typer) -> None:
    """Add commands to the command line."""


@hookspec
def check_socket(review: Review) -> Iterable[Flag]:
    """Flags about a measured socket, of any level."""
    return ()
