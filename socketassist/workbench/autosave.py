"""Writing unsaved work to its recovery file, without making an edit wait for the disk."""

import threading
from contextlib import suppress

from socketassist.case.case import Case
from socketassist.case.storage import save_case
from socketassist.core.errors import OutputError
from socketassist.workbench.recovery import RecoveryFile

DELAY_S = 0.15  # a slider's steps come faster than this, so one write covers several


class Autosave:
    """Keeps the latest case that it was given in a recovery file. Any thread may call it."""

    def __init__(self, file: RecoveryFile) -> None:
        self.file = file
        self._waiting: Case | None = None
        self._state, self._disk = threading.Lock(), threading.Lock()

    def keep(self, case: Case) -> None:
        """Write this case shortly, unless a later one takes its place first."""
        with self._state:
            if self._waiting is None:
                threading.Timer(DELAY_S, self.flush).start()  # no daemon: the program waits for it to exit
            self._waiting = case

    def flush(self) -> None:
        """Write what is waiting now. A full or missing disk mustn't stop the work, so it fails unheard."""
        with self._disk:
            if (case := self._take()) and self.file.hold():
                with suppress(OutputError):
                    save_case(case, self.file.path)

    def drop(self) -> None:
        """Forget what is waiting, and delete the file."""
        with self._disk:
            self._take()
            self.file.drop()

    def _take(self) -> Case | None:
        with self._state:
            case, self._waiting = self._waiting, None
        return case
