"""The screens for existing sockets, and for the change between two scans."""

from collections.abc import Mapping
from datetime import datetime
from functools import partial

from rich.text import Text
from textual import on
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import OptionList, Static

import socketassist as sa
from socketassist.core.errors import printable
from socketassist.core.flags import ranked
from socketassist.core.progress import Progress
from socketassist.formats.files import about
from socketassist.formats.user_settings import saved_units
from socketassist.forms.form import Field, Form, Texts
from socketassist.tui.viewing.drawing import Drawing
from socketassist.tui.viewing.flags import Flags
from socketassist.tui.viewing.measures import grid, measures
from socketassist.tui.viewing.screen import Tab, Viewing
from socketassist.tui.widgets.form import FormScreen
from socketassist.tui.widgets.page import Page, flow
from socketassist.tui.widgets.picker import Picker

SOCKETS = Form(
    "Sockets to review",
    (
        Field("socket", "Socket", "file", about="A mould, an inner surface or a shell.", needed=True),
        Field("second", "Another socket", "file", about="Several are ranked."),
        Field("third", "And another", "file"),
    ),
)


async def review_on(
    page: Page, limb: sa.Limb, template: sa.Template | None, worn: sa.Interface | float
) -> None:
    """Ask for sockets' files, and show them ranked on this limb."""

    def job(texts: Texts, progress: Progress) -> dict[str, sa.Review]:
        reviews = {}
        for path in filter(None, SOCKETS.read(texts).values()):
            socket = sa.load_scan(path)
            with about(path):
                name = str(path) if path.name in reviews else path.name
                reviews[name] = sa.check_socket(limb, socket, template, liner_mm=worn, progress=progress)
        return reviews

    form = FormScreen(SOCKETS, lambda texts: page.run_job("Reviewing", partial(job, texts)), verb="Review")
    if reviews := await page.ask(form):
        await page.ask(Reviews(reviews))


async def show_change(page: Page, earlier: sa.Limb, later: sa.Limb, *, may_carry: bool = False) -> bool:
    """Show how a limb has changed. True if the user asks for the design to be carried over."""
    change = await page.run_job("Comparing", lambda progress: sa.compare_limbs(earlier, later))
    return bool(await page.ask(LimbChange(change, may_carry)))


class Reviewing(Viewing):
    """A result that has a report, and nothing to edit."""

    BINDINGS = [
        Binding("e", "export", "Export", tooltip="Write the report and the figures", id="export"),
        Binding("p", "pdf", "PDF", tooltip="Open the report", id="pdf"),
        Binding("escape", "dismiss(False)", "Back", id="back"),
    ]
    subject: Mapping[str, sa.Review] | sa.Comparison

    @flow
    async def action_export(self) -> None:
        if not (
            folder := await self.ask(Picker("Export", [".pdf"], f"review-{datetime.now():%Y-%m-%d-%H%M%S}"))
        ):
            return

        def job(progress: Progress, force: bool) -> object:
            return sa.write_review(self.subject, folder, force=force, letterhead=sa.Letterhead.saved())

        await self.write("Writing the report", job)
        self.tell(f"Wrote report.pdf and result.json to {folder}")

    @flow
    async def action_pdf(self) -> None:
        await self.open_outside(
            "report.pdf", lambda path: sa.write_report(self.subject, path, letterhead=sa.Letterhead.saved())
        )


class Reviews(Reviewing):
    """Sockets on one limb, best first."""

    def __init__(self, reviews: Mapping[str, sa.Review]) -> None:
        self.subject, self.sockets = reviews, sa.rank_sockets(reviews)
        super().__init__(Drawing(self.sockets[0].review))
        lines = [
            Text.assemble(
                (f"{n}. {printable(s.name)}", "bold"), f"  score {s.score:.0f}\n", (s.reasons[0], "dim")
            )
            for n, s in enumerate(self.sockets, 1)
        ]
        self.tabs = [
            Tab(OptionList(*lines, id="sockets", compact=True)).named("Ranking"),
            Tab(Flags(compact=True)).named("Flags"),
            Tab(VerticalScroll(Static(id="measures"))).named("Measures"),
        ]

    @on(OptionList.OptionHighlighted, "#sockets")
    def show_socket(self, event: OptionList.OptionHighlighted) -> None:
        socket = self.sockets[event.option_index]
        flags = ranked([*socket.review.limb.flags, *socket.review.flags])
        self.views.show(Drawing(socket.review))
        self.query_one(Flags).show(flags, {})
        self.query_one("#measures", Static).update(measures(socket.review, zones=True))
        self.set_title(socket.review.limb, socket.name, flags)


class LimbChange(Reviewing):
    """Gives True if the design is to be carried over."""

    BINDINGS = [
        Binding(
            "c",
            "carry",
            "Carry design over",
            tooltip="Carry the design over, as the next version",
            id="carry",
        )
    ]

    def __init__(self, change: sa.Comparison, may_carry: bool) -> None:
        super().__init__(Drawing(change))
        self.subject, self.change, self.may_carry = change, change, may_carry
        units = saved_units()
        whole = [
            ("Volume", f"{change.volume_change_percent:+z.1f} %"),
            ("Length", units.change(change.length_change_mm)),
        ]
        girths = [
            (f"{share} % of the way down", f"{units.number(a)} to {units.text(b)}")
            for share, (a, b) in change.girths_mm.items()
        ]
        figures = Static(grid(("The limb", whole), ("Girth", girths)), classes="lead")
        self.tabs = [Tab(figures, Flags(compact=True))]

    def on_mount(self) -> None:
        self.query_one(Flags).show(self.change.flags, {})
        self.set_title(self.change.earlier, f"Grade: {self.change.grade}", self.change.flags)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.may_carry or action != "carry"

    def action_carry(self) -> None:
        self.dismiss(True)
