"""The screens for existing sockets, and for the change between two scans."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Footer, OptionList, Static, TabbedContent, TabPane

import socketassist as sa
from socketassist.core.errors import printable
from socketassist.core.flags import ranked
from socketassist.core.progress import Progress
from socketassist.formats.files import about
from socketassist.output.pictures.views import Scene
from socketassist.output.results.files import REVIEW_FILES
from socketassist.tui.opening.fitting import Fitted, fit_file
from socketassist.tui.viewing import panels
from socketassist.tui.viewing.panes import Views
from socketassist.tui.viewing.screen import Viewing
from socketassist.tui.widgets.dialogs import Ask, Field, Form, plain, sentence
from socketassist.tui.widgets.page import Page

SOCKETS = [
    Field("socket", "Socket", "file", hint="a mould, an inner surface or a shell", needed=True),
    Field("second", "Another socket", "file", hint="optional: they are ranked"),
    Field("third", "And another", "file", hint="optional"),
]
LATER = Field("later", "Later scan", "file", needed=True)


async def review_on(
    page: Page, limb: sa.Limb, values: Mapping[str, Any], template: sa.Template | None, liner_mm: float
) -> None:
    def job(progress: Progress) -> dict[str, sa.Review]:
        reviews = {}
        for path in filter(None, (values[field.name] for field in SOCKETS)):
            socket = sa.load_scan(path)
            with about(path):
                name = str(path) if path.name in reviews else path.name
                reviews[name] = sa.check_socket(limb, socket, template, liner_mm=liner_mm, progress=progress)
        return reviews

    if reviews := await page.run_job("Reviewing", job):
        await page.ask(Reviews(reviews))


async def compare_with(
    page: Page, limb: sa.Limb, values: Mapping[str, Any], *, may_carry: bool = False
) -> sa.Limb | None:
    """The later limb, if the user asks for the design to be carried over to it."""
    later = await fit_file(
        page, values["later"], {**values, "level": limb.level.name, "side": limb.side, "patient": ""}
    )
    if not isinstance(later, Fitted):
        if not isinstance(later, sa.Cancelled):
            await page.ask(Ask("The later scan can't be used", sentence(later)))
        return None
    change = await page.run_job("Comparing", lambda progress: sa.compare_limbs(limb, later.limb))
    return later.limb if change and await page.ask(Change(change, may_carry)) else None


class Finding(Viewing):
    BINDINGS = [
        Binding("e", "export", "Export", tooltip="Write the report and the figures", id="export"),
        Binding("p", "pdf", "PDF", tooltip="Open the report", id="pdf"),
        Binding("escape", "dismiss(False)", "Back", id="back"),
    ]
    subject: Mapping[str, sa.Review] | sa.Comparison

    @work(exclusive=True)
    async def action_export(self) -> None:
        values = await self.ask(
            Form(
                "Export",
                [Field("folder", "Folder", "folder", Path("review").resolve(), needed=True)],
                verb="Export",
            )
        )
        if values and await self.may_replace(values["folder"] / name for name in REVIEW_FILES):

            def job(progress: Progress) -> object:
                return sa.write_review(
                    self.subject, values["folder"], force=True, letterhead=sa.Letterhead.saved()
                )

            if await self.run_job("Writing the report", job, writes=True):
                self.tell(f"Wrote report.pdf and result.json to {values['folder']}")

    @work(exclusive=True)
    async def action_pdf(self) -> None:
        await self.open_outside(
            "report.pdf", lambda path: sa.write_report(self.subject, path, letterhead=sa.Letterhead.saved())
        )


class Reviews(Finding):
    AUTO_FOCUS = "#sockets"

    def __init__(self, reviews: Mapping[str, sa.Review]) -> None:
        super().__init__()
        self.subject, self.sockets = reviews, sa.rank_sockets(reviews)
        self.views = Views(Scene(self.sockets[0].review))

    def compose(self) -> ComposeResult:
        lines = [
            Text.assemble(
                (f"{n}. {printable(s.name)}", "bold"), f"  score {s.score:.0f}\n", (s.reasons[0], "dim")
            )
            for n, s in enumerate(self.sockets, 1)
        ]
        yield plain("", classes="title")
        with Horizontal():
            yield self.views
            with TabbedContent(id="side"):
                yield TabPane("1 Ranking", OptionList(*lines, id="sockets", compact=True))
                yield TabPane("2 Flags", panels.Flags(compact=True))
                yield TabPane("3 Measures", VerticalScroll(Static(id="measures")))
        yield Footer(compact=True)

    @on(OptionList.OptionHighlighted, "#sockets")
    def show(self, event: OptionList.OptionHighlighted) -> None:
        socket = self.sockets[event.option_index]
        flags = ranked([*socket.review.limb.flags, *socket.review.flags])
        self.views.show(Scene(socket.review))
        self.query_one(panels.Flags).show(flags, {})
        self.query_one("#measures", Static).update(panels.measures(socket.review, zones=True))
        self.set_title(socket.review.limb, socket.name, flags)


class Change(Finding):
    BINDINGS = [
        Binding(
            "c", "carry", "Carry design over", tooltip="Carry the design over to the later scan", id="carry"
        )
    ]
    AUTO_FOCUS = "Flags"

    def __init__(self, change: sa.Comparison, may_carry: bool) -> None:
        super().__init__()
        self.subject, self.change, self.may_carry = change, change, may_carry
        self.views = Views(Scene(change), ("swollen", "shrunk", "later"))

    def compose(self) -> ComposeResult:
        change = self.change
        whole = [
            ("Volume", f"{change.volume_change_percent:+z.1f} %"),
            ("Length", f"{change.length_change_mm:+z.1f} mm"),
        ]
        girths = [
            (f"{share} % of the way down", f"{a:.0f} to {b:.0f} mm")
            for share, (a, b) in change.girths_mm.items()
        ]
        yield plain("", classes="title")
        with Horizontal():
            yield self.views
            with TabbedContent(id="side"), TabPane("Change"):
                yield from (
                    Static(panels.grid(("The limb", whole), ("Girth", girths)), classes="lead"),
                    panels.Flags(compact=True),
                )
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.query_one(panels.Flags).show(self.change.flags, {})
        self.set_title(self.change.earlier, f"Grade: {self.change.grade}", self.change.flags)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.may_carry or action != "carry"

    def action_carry(self) -> None:
        self.dismiss(True)
