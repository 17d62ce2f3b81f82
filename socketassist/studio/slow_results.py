"""The slow results that a view of a case needs: its shell, its load, a difference and a revision."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from socketassist.case.case import Case
from socketassist.case.difference import SocketComparison, compare_sockets
from socketassist.case.revision import revise
from socketassist.core.flags import Flag
from socketassist.studio.session import Session
from socketassist.studio.view import View
from socketassist.workbench.background import Task


class SlowResults:
    """Each is a `Task` for this very case, which is started only if the view shows it."""

    def __init__(self, session: Session, case: Case, view: View) -> None:
        self.session, self.case, self.view = session, case, view
        self.under_way: list[str] = []  # in words, once the tasks have been asked for

    def _task(self, key: tuple[Any, ...], work: Callable[[], Any], wanted: bool, words: str) -> Task:
        return self._noted(partial(self.session.background.task, key, work), wanted, words)

    def _noted(self, ask: Callable[..., Task], wanted: bool, words: str) -> Task:
        task = ask(start=wanted and not self.view.dragging)
        if wanted and not task.done:
            self.under_way.append(words)
        return task

    @cached_property
    def manufacture(self) -> Task:
        """The shell, with the flags that only it shows."""
        case, view = self.case, self.view
        wanted = view.step in ("flags", "make") or bool(view.layers & {"shell", "plumb_lines"})
        return self._noted(partial(self.session.background.manufacture, case), wanted, "Building the shell")

    @cached_property
    def load(self) -> Task:
        """The load estimate, where there is a weight."""
        design, view = self.case.design, self.view
        wanted = bool(self.case.weight_kg) and view.colouring == "pressure"
        ask = partial(self.session.background.load, design, view.load_case)
        return self._noted(ask, wanted, "Estimating the load")

    @cached_property
    def difference(self) -> Task:
        """From another version, or from this one's first proposal."""
        case, bench = self.case, self.session.bench
        other = next((version for version in case.others if version.number == self.view.compare), None)

        def compare() -> SocketComparison:
            return compare_sockets(other or replace(case, design=bench.first_proposal), case, with_load=False)

        key = ("difference", case.design, case.fabrication, other)
        return self._task(key, compare, self.view.colouring == "change", "Comparing")

    @cached_property
    def revision(self) -> Task:
        """The changes that the version's last fitting calls for."""
        case = self.case
        wanted = self.view.step == "fitting" and bool(case.visits)
        return self._task(("revision", case), lambda: revise(case), wanted, "Working out the changes")

    @cached_property
    def flags(self) -> tuple[Flag, ...]:
        """The case's, with the shell's and the load's once they are known."""
        return (self.manufacture.value or self.case).flags
