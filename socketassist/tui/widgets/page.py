"""What the full screens share: running slow work, and asking before anything is replaced."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from textual.binding import Binding
from textual.screen import Screen

from socketassist.core.errors import Cancelled, SocketAssistError, printable
from socketassist.core.progress import Progress
from socketassist.tui.widgets.dialogs import Ask, Busy, sentence


class Page(Screen[Any]):
    """A full screen."""

    holds_case = False

    async def may_leave(self) -> bool:
        """Ask about whatever leaving would lose."""
        return True

    async def ask(self, screen: Screen[Any]) -> Any:
        """Only from a worker."""
        return await self.app.push_screen_wait(screen)

    async def attempt(self, heading: str, job: Callable[[Progress], Any], *, writes: bool = False) -> Any:
        """The job's result, or the error that it raised."""
        return await self.ask(Busy(heading, job, writes=writes))

    async def run_job(self, heading: str, job: Callable[[Progress], Any], *, writes: bool = False) -> Any:
        """The job's result, or None once the user has been told why there is none."""
        return await self._unless_failed(await self.attempt(heading, job, writes=writes))

    async def write(self, heading: str, job: Callable[[Progress, bool], Any], *, force: bool = False) -> Any:
        """`run_job` for `job(progress, force)`. Where only force would do, the user is asked first."""
        outcome = await self.attempt(heading, lambda progress: job(progress, force), writes=True)
        if isinstance(outcome, SocketAssistError) and outcome.argument == "force" and not force:
            question = Ask("Replace earlier files?", sentence(outcome), keep="Keep them", replace="Replace")
            return (
                await self.write(heading, job, force=True) if await self.ask(question) == "replace" else None
            )
        return await self._unless_failed(outcome)

    async def _unless_failed(self, outcome: Any) -> Any:
        if not isinstance(outcome, Exception):
            return outcome
        if not isinstance(outcome, Cancelled):
            await self.ask(Ask("That didn't work", sentence(outcome)))
        return None

    def commands(self) -> Iterator[tuple[Binding, Callable[[], object]]]:
        """For the palette: each of the screen's keys that has a tooltip, and what it does."""
        for node, binding, _, _ in self.active_bindings.values():
            if binding.tooltip and node is self:
                yield binding, partial(self.run_action, binding.action)

    def tell(self, message: str | SocketAssistError) -> None:
        """Show a passing notice."""
        failed = isinstance(message, Exception)
        text = sentence(message) if isinstance(message, Exception) else message
        self.notify(printable(text), severity="error" if failed else "information", markup=False)

    def on_screen_suspend(self) -> None:
        for canvas in self.query("Canvas"):
            canvas.hide_image()  # type: ignore[attr-defined]
