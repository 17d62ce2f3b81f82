"""The application. It imports no geometry, so that its first screen shows at once."""

from collections.abc import Iterable
from pathlib import Path

from rich.text import Text
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.screen import ModalScreen, Screen

from socketassist.tui.patients.start import Start
from socketassist.tui.widgets.page import Page


class Help(ModalScreen[None]):
    BINDINGS = [Binding("escape,question_mark,f1", "dismiss", "Close")]

    def compose(self) -> ComposeResult:
        from textual.widgets import Markdown

        with VerticalScroll(classes="dialog") as box:
            box.border_title, box.border_subtitle = "Help", "↑↓: scroll   Esc: close"
            yield Markdown(Path(__file__).with_name("help.md").read_text("utf-8"))

    def on_click(self) -> None:
        self.dismiss()


class SocketApp(App[None]):
    TITLE = "socketassist"
    CSS_PATH = "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (36, "-tall")]
    BINDINGS = [
        Binding("question_mark,f1", "help", "Help", key_display="?", id="help"),
        Binding("ctrl+p", "command_palette", "More", show=False, priority=True, id="commands"),
        Binding("ctrl+t", "toggle_dark", "Light or dark", show=False, id="theme"),
    ]

    def __init__(self, path: Path | None = None) -> None:
        super().__init__()
        self.first_path = path

    def get_default_screen(self) -> Screen[None]:
        return Start(self.first_path)

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        commands = screen.commands() if isinstance(screen, Page) else ()
        for title, (binding, run) in {binding.tooltip: (binding, run) for binding, run in commands}.items():
            yield SystemCommand(title, f"Key: {self.get_key_display(binding)}", run)
        yield SystemCommand("Switch between light and dark", "Key: ^t", self.action_toggle_dark)
        yield SystemCommand("Help", "Key: ?", self.action_help)
        yield SystemCommand("Quit", "Key: ^q", self.action_quit)

    def action_help(self) -> None:
        if not isinstance(self.screen, Help):
            self.push_screen(Help())

    async def action_quit(self) -> None:
        self.run_worker(self._quit(), group="quit", exclusive=True)

    async def _quit(self) -> None:
        for screen in self.screen_stack[::-1]:
            if isinstance(screen, Page) and not await screen.may_leave():
                return
        self.exit()

    def _print_error_renderables(self) -> None:
        """Textual would print a traceback with local variables, which hold patient data."""
        if self._exception is not None:
            kind = type(self._exception).__name__
            self._exit_renderables[:] = [
                Text(
                    f"socketassist stopped unexpectedly ({kind}). Every change that showed as saved is kept."
                )
            ]
        super()._print_error_renderables()
