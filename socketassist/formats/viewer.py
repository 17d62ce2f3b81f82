"""Opening a file in whatever program the system has for it."""

import os
import subprocess
import sys
from pathlib import Path

FAILS_WITHIN_S = 1.0  # xdg-open ends at once if it finds no viewer, and may otherwise last as long as that


def open_in_viewer(path: Path) -> bool:
    """Whether a viewer was started. It doesn't wait for the viewer, and keeps its output off the terminal."""
    try:
        if sys.platform == "win32":
            os.startfile(path.resolve())  # `start` is a word of the shell, and can't be run as a program
            return True
        quiet = subprocess.DEVNULL
        command = ["open" if sys.platform == "darwin" else "xdg-open", str(path.resolve())]
        viewer = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
        return viewer.wait(FAILS_WITHIN_S) == 0
    except subprocess.TimeoutExpired:
        return True
    except OSError:
        return False
