"""Slow results, such as the shell and the load, worked out on one thread while the page stays live."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from socketassist.studio.problems import problem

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
    """A result is found only under the key that it was made from, so a stale one can't be shown."""

    def __init__(self, announce: Callable[[], None]) -> None:
        self._announce, self._lock = announce, threading.Lock()
        self._tasks: deque[Task] = deque(maxlen=KEPT)
        self._waiting: dict[str, Task] = {}
        self._running = False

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

    def clear(self) -> None:
        """Forget every result, and what hasn't begun."""
        with self._lock:
            self._tasks.clear()
            self._waiting.clear()

    def _run(self) -> None:
        while task := self._next():
            try:
                task.value = task.work()
            except Exception as error:
                task.error = problem(error)["message"]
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
