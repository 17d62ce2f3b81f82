"""Slow results, such as the shell and the load, worked out on one thread while a front end stays live."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from socketassist.case.case import Case
from socketassist.case.manufacture import manufacture
from socketassist.core.errors import SocketAssistError
from socketassist.core.flags import Flag
from socketassist.design.proposal import Design

if TYPE_CHECKING:
    from socketassist.mechanics.preview import LoadPreview

KEPT = 6  # results: enough for an undo, and for two tabs that show different things
SETTLE_S = 0.2  # edits that come faster than this start no work


@dataclass(eq=False)
class Task:
    """Work that was asked for. Once it is `done`, it has its `value` or its `error` in words."""

    key: tuple[Any, ...]
    work: Callable[[], Any]
    value: Any = None
    error: str | None = None
    done: bool = False


class Background:
    """A result is found only under the key that it was made from, so a stale one can't be shown.

    `announce` is called on the working thread when a task is done, and `describe` words a task's error.
    """

    def __init__(self, announce: Callable[[], object], describe: Callable[[Exception], str]) -> None:
        self._announce, self._describe, self._lock = announce, describe, threading.Lock()
        self._tasks: deque[Task] = deque(maxlen=KEPT)
        self._waiting: dict[str, Task] = {}
        self._running = False
        self._previewed: tuple[Any, LoadPreview | None] = None, None

    def task(self, key: tuple[Any, ...], work: Callable[[], Any], *, start: bool = True) -> Task:
        """The task for `key`, whose first item is its kind. It replaces one of that kind that is waiting."""
        with self._lock:
            if known := next((t for t in (*self._tasks, *self._waiting.values()) if t.key == key), None):
                return known
            task = Task(key, work)
            if start:
                self._waiting[key[0]] = task
                if not self._running:
                    self._running = True
                    threading.Thread(target=self._run, daemon=True).start()
            return task

    def manufacture(self, case: Case, *, start: bool = True) -> Task:
        """For the case's shell, with the flags that only it shows. A note or a fitting builds no new one."""
        key = ("shell", case.design, case.fabrication, case.number)
        return self.task(key, lambda: manufacture(case), start=start)

    def flags(self, case: Case) -> tuple[Flag, ...]:
        """The case's, with the shell's and the load's once they are known. It starts no work."""
        built = self.manufacture(case, start=False).value
        return built.flags_of(case) if built else case.flags

    def load(self, design: Design, load_case: str | None, *, start: bool = True) -> Task:
        """For the load estimate, at the patient's weight."""

        def estimate() -> Any:
            from socketassist.mechanics.estimate import estimate_load  # its solvers are slow to import

            return estimate_load(design, None, load_case)

        return self.task(("load", design, load_case), estimate, start=start)

    def preview(self, design: Design, load_case: str | None) -> "LoadPreview | None":
        """A first answer to show until that task is done, made at once on the caller's thread."""
        from socketassist.mechanics.preview import preview_load

        with self._lock:
            solved = [task.key[1] for task in self._tasks if task.key[0] == "load" and task.value]
        if not any(each.limb is design.limb for each in solved):
            return None  # meshing a new limb is left to the task
        key, found = self._previewed
        if key != (design, load_case):
            try:
                found = preview_load(design, None, load_case)
            except SocketAssistError:
                found = None  # the task says why
            self._previewed = (design, load_case), found
        return found

    def difference(
        self, before: Case, after: Case, load_case: str | None = None, *, start: bool = True
    ) -> Task:
        """For `compare_sockets` of two versions."""

        def compare() -> Any:
            from socketassist.case.difference import compare_sockets  # it loads the solvers too

            return compare_sockets(before, after, load_case=load_case)

        key = ("versions", before.design, before.fabrication, after.design, after.fabrication, load_case)
        return self.task(key, compare, start=start)

    def clear(self) -> None:
        """Forget every result, and what hasn't begun."""
        with self._lock:
            self._tasks.clear()
            self._waiting.clear()
            self._previewed = None, None

    def _run(self) -> None:
        while task := self._next():
            try:
                task.value = task.work()
            except Exception as error:
                task.error = self._describe(error)
            task.done = True
            self._announce()

    def _next(self) -> Task | None:
        time.sleep(SETTLE_S)
        with self._lock:
            self._running = bool(self._waiting)
            if not self._waiting:
                return None
            self._tasks.append(self._waiting.pop(next(iter(self._waiting))))
            return self._tasks[-1]
