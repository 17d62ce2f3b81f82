"""What the full screens share: running slow work, and asking before anything is replaced."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from textual.screen import Screen

from socketassist.core.errors import Cancelled, SocketAssistError, printable
from socketassist.core.progress import Progress
from socketassist.tui.widgets.dialogs import Ask, Busy, sentence


class Page(Screen[Any]):
    holds_case = False

    async def may_leave(self) -> bool:
        return True

    async def ask(self, screen: Screen[Any]) -> Any:
        """Only from a worker."""
        return await self.app.push_screen_wait(screen)

    async def attempt(self, heading: str, job: Callable[[Progress], Any], *, writes: bool = False) -> Any:
        """The job's result, or the error that it raised."""
        return await self.ask(Busy(heading, job, writes=writes))

    async def run_job(self, heading: str, job: Callable[[Progress], Any], *, writes: bool = False) -> Any:
        """The job's result, or None once the user has been told why there is none."""
        outcome = await self.attempt(heading, job, writes=writes)
        if not isinstance(outcome, Exception):
            return outcome
        if not isinstance(outcome, Cancelled):
            await self.ask(Ask("That didn't work", sentence(outcome)))
        return None

    async def may_replace(self, paths: Iterable[Path]) -> bool:
        try:
            earlier = [path for path in paths if path.exists()]
        except OSError:
            return True  # writing will fail too, and say why
        if not earlier:
            return True
        text = f"{earlier[0]}{f' and {len(earlier) - 1} more files' * (len(earlier) > 1)} would be replaced."
        return bool(
            await self.ask(Ask("Replace earlier files?", text, keep="Keep them", replace="Replace"))
            == "replace"
        )

    def tell(self, message: str | SocketAssistError) -> None:
        failed = isinstance(message, Exception)
        text = sentence(message) if isinstance(message, Exception) else message
        self.notify(printable(text), severity="error" if failed else "information", markup=False)

    def on_screen_suspend(self) -> None:
        for canvas in self.query("Canvas"):
            canvas.hide_image()  # type: ignore[attr-defined]
