"""The slow results that a view of a case needs: its shell, its load, a difference and a revision."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from socketassist.case.case import Case
from socketassist.case.difference import compare_sockets
from socketassist.case.revising import revise
from socketassist.core.flags import Flag
from socketassist.mechanics.preview import CHECKED_MM, LoadPreview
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
        """The shell, with the flags that only it shows. Those always count, so any pause builds it."""
        case, view = self.case, self.view
        wanted = view.step in ("flags", "make") or bool(view.layers & {"shell", "plumb_lines"})
        wanted |= view.colouring == "strength" and bool(case.patient.weight_kg)
        if view.paused and not (wanted or view.dragging):
            return self.session.background.manufacture(case)
        return self._noted(partial(self.session.background.manufacture, case), wanted, "Building the shell")

    @cached_property
    def load(self) -> Task:
        """The load estimate, where there is a weight. A drag starts one only once it outruns the preview."""
        ask = partial(self.session.background.load, self.case.design, self.view.load_case)
        if (
            self._shows_pressure
            and self.view.dragging
            and self.preview
            and self.preview.moved_mm > CHECKED_MM
        ):
            ask()
        return self._noted(ask, self._shows_pressure, "Estimating the load")

    @cached_property
    def preview(self) -> LoadPreview | None:
        """A first answer for this very design, until its estimate is there."""
        background, design, load_case = self.session.background, self.case.design, self.view.load_case
        waiting = self._shows_pressure and not background.load(design, load_case, start=False).done
        return background.preview(design, load_case) if waiting else None

    @property
    def _shows_pressure(self) -> bool:
        return bool(self.case.patient.weight_kg) and self.view.colouring == "pressure"

    @cached_property
    def _earlier(self) -> Case:
        """What a change is from: another version, this one before Balance, or else its first proposal."""
        case, compare = self.case, self.view.compare
        if compare == "balance" and self.session.before_balance:
            return self.session.before_balance
        if isinstance(compare, int) and compare != case.number and compare in case.record.versions:
            return case.version(compare)
        return Case(self.session.bench.first_proposal, case.fabrication)

    @cached_property
    def difference(self) -> Task:
        """The change of shape alone, so that its map needn't wait for two load estimates."""
        earlier, case = self._earlier, self.case
        key = ("difference", earlier.design, earlier.fabrication, case.design, case.fabrication)
        compare = partial(compare_sockets, earlier, case, with_load=False)
        return self._task(key, compare, self.view.colouring == "change", "Comparing")

    @cached_property
    def difference_with_load(self) -> Task:
        """The same with the loads, where there is a weight and the figures are in view."""
        wanted = bool(self.case.patient.weight_kg and self.view.change_figures and self.difference.value)
        ask = partial(self.session.background.difference, self._earlier, self.case, self.view.load_case)
        return self._noted(ask, wanted, "Comparing the loads")

    @cached_property
    def revision(self) -> Task:
        """The changes that the version's last fitting calls for."""
        case = self.case
        wanted = self.view.step == "fitting" and bool(case.visits)
        others = tuple(each.decisions for each in case.record.versions.values() if each.number > case.number)
        return self._task(
            ("revision", case.number, case.design, case.visits, case.fabrication, others, *case.acknowledged),
            lambda: revise(case),
            wanted,
            "Working out the changes",
        )

    @cached_property
    def flags(self) -> tuple[Flag, ...]:
        """The case's, with the shell's and the load's once they are known."""
        built = self.manufacture.value
        return built.flags_of(self.case) if built else self.case.flags
