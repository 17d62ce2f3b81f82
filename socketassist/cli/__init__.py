"""The `socketassist` command: a thin layer over the public API."""

import io
import sys
import warnings

from socketassist import SocketAssistError
from socketassist.cli.output import say


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                errors="backslashreplace"
            )  # a console that can't show a name mustn't fail the job
    warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}", progress=True)
    try:
        from socketassist.cli.commands import application

        application()(prog_name="socketassist")
    except SocketAssistError as error:
        say(f"Error: {error}", progress=True)
        sys.exit(2)
