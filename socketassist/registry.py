"""Finding the installed plugins, and calling their hooks."""

import warnings
from functools import cache
from importlib.metadata import entry_points
from typing import Any

import pluggy

from socketassist import hookspecs
from socketassist.errors import InputError, unknown_name
from socketassist.level import Level


class PluginWarning(UserWarning):
    """A plugin couldn't be loaded. The others still work."""


@cache
def manager() -> pluggy.PluginManager:
    plugins = pluggy.PluginManager("socketassist")
    plugins.add_hookspecs(hookspecs)
    for entry in entry_points(group="socketassist"):
        try:
            plugins.register(entry.load(), entry.name)
        except Exception as error:  # whatever one plugin raises must not take the other levels down
            warnings.warn(
                f"the plugin {entry.name!r} can't be loaded: {error!r}", PluginWarning, stacklevel=2
            )
    return plugins


def collect(hook: str, **arguments: Any) -> list[Any]:
    """Everything that the plugins answer, in the order they were registered."""
    return [item for answer in reversed(getattr(manager().hook, hook)(**arguments)) for item in answer]


def levels() -> dict[str, Level]:
    return {level.name: level for level in collect("register_levels")}


def get_level(name: str) -> Level:
    known = levels()
    if name.lower() not in known:
        raise InputError(unknown_name("level", name, known))
    return known[name.lower()]
