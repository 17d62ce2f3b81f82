"""Saying that a shell has been built again, because the release that saved its case kept no parts."""

from collections.abc import Iterator

from socketassist.case.version import Version
from socketassist.core.flags import Flag

_NO_PARTS_KEPT = "derived: the format that the case was saved in"


def rebuilt_flags(version: Version, parent: Version | None) -> Iterator[Flag]:
    """A warning for a socket from 0.1 and its next version, and a note for one from 0.2."""
    if 1 in (version.earlier_format, parent and parent.earlier_format):
        message = (
            "Version 0.1 designed this socket, and its shell has been rebuilt. The mould is as it was "
            "saved, but the shell's base may be narrower, and its outside has raised marks."
        )
        advice = (
            "Don't take it for a copy of the shell that was printed then. The changelog lists the changes."
        )
        yield Flag("shell_rebuilt", "warning", "shell", message, advice, _NO_PARTS_KEPT)
    elif version.earlier_format:
        message = "Version 0.2 kept this socket but not its parts, so the shell has been rebuilt from it."
        advice = (
            "The changelog lists how it may differ from the one that was printed then. It keeps that "
            "release's wall and base, where a new version gets today's."
        )
        yield Flag("shell_rebuilt", "info", "shell", message, advice, _NO_PARTS_KEPT)
