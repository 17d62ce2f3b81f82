"""The `studio` command."""

import logging
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from socketassist.cli.printing import print_line


def studio(
    file: Annotated[Path | None, typer.Argument(metavar="[SCAN or CASE]", show_default=False)] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="Otherwise any free one.", show_default=False)
    ] = 0,
) -> None:
    """Open the 3D workspace in the browser. It runs on this computer alone, until Ctrl+C."""
    from socketassist.core.memory import return_freed_memory_forever, share_one_heap
    from socketassist.studio.problems import log
    from socketassist.studio.server import Studio
    from socketassist.studio.session import Session
    from socketassist.studio.uploads import open_path
    from socketassist.workbench.scratch import sweep

    share_one_heap()
    sweep()
    log.addHandler(logging.StreamHandler())
    session = Session()
    if file:
        open_path(session, file)
    running = Studio(session, port)
    try:
        print(running.address, flush=True)
        if not no_browser and not running.open_browser():
            print_line("No browser could be started. Open that address in one.", stderr=True)
        print_line(
            "Keep the address to yourself. Ctrl+C stops. Every change is saved as it is made.", stderr=True
        )
        with suppress(KeyboardInterrupt):
            return_freed_memory_forever()
    finally:
        running.stop()
