"""Seeing each landmark with its uncertainty, moving it over the scan, and fitting again."""

from collections.abc import Callable
from dataclasses import replace
from string import ascii_uppercase

import numpy as np
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import Button, Footer, OptionList

import socketassist as sa
from socketassist.core.level import spoken
from socketassist.core.progress import Progress
from socketassist.geometry.arrays import Array
from socketassist.geometry.frames import Frame
from socketassist.tui.opening.surface import ZOOMS, Surface
from socketassist.tui.viewing.panes import TURN_DEG
from socketassist.tui.widgets.dialogs import Ask, plain, sentence
from socketassist.tui.widgets.page import Page
from socketassist.workbench.intake import Intake
from socketassist.workbench.marking import upright_frame
from socketassist.workbench.workbench import Workbench

STEPS = (
    "Choose a landmark, then click its place, or move it with the arrow keys (Shift for long steps). "
    "Drag, or press , and . to turn."
)
Marks = dict[str, Array]  # in the scan's own units


class Marking(Page):
    """Gives what `fit` returns for the marks, or None."""

    BINDINGS = [
        Binding("n", "next", "Next", tooltip="Choose the next landmark", id="next_landmark"),
        Binding("comma", f"turn({-TURN_DEG})", "Turn", key_display=", ."),
        Binding("full_stop", f"turn({TURN_DEG})", show=False),
        Binding("less_than_sign", f"turn(0, {-TURN_DEG})", show=False),
        Binding("greater_than_sign", f"turn(0, {TURN_DEG})", show=False),
        Binding("z", "zoom", "Zoom", tooltip="Zoom in on the landmark", id="zoom"),
        Binding("i", "invert", show=False, tooltip="Turn the scan upside down", id="invert"),
        Binding("delete,x", "unmark", show=False, tooltip="Remove this mark", id="unmark"),
        Binding("f", "fit", "Fit", tooltip="Fit again with these marks", id="refit"),
        Binding("escape", "leave", "Back", id="back"),
    ]
    AUTO_FOCUS = "Surface"

    def __init__(
        self,
        intake: Intake,
        fit: Callable[[Marks, Progress], object],
        limb: sa.Limb | None = None,
        mm_per_unit: float = 1.0,
        refusal: sa.LandmarksNeededError | None = None,
    ) -> None:
        super().__init__()
        self.fit, self.limb, self.refusal = fit, limb, refusal
        self.needed = refusal.landmarks if refusal else ()
        self.names = [spec.name for spec in sa.levels()[intake.level].landmarks]
        self.letters = dict(zip(self.names, ascii_uppercase, strict=False))
        self.fitted = (
            {name: each.position / mm_per_unit for name, each in limb.landmarks.items()} if limb else {}
        )
        self.marks = {name: np.asarray(at, float) for name, at in intake.landmarks.items()}
        self.chosen, self.changed = (*self.needed, *self.names)[0], False
        if limb:
            frame = Frame.facing(limb.frame.origin / mm_per_unit, limb.frame.anterior, limb.frame.proximal)
        else:
            frame = upright_frame(intake.scan)
        self.surface = Surface(intake.scan, frame)

    @classmethod
    def of(cls, bench: Workbench) -> "Marking":
        """For an open case, which is fitted again."""

        def refit(marks: Marks, progress: Progress) -> bool:
            bench.refit(progress, landmarks=marks)
            return True

        return cls(bench.intake, refit, bench.design.limb, bench.mm_per_unit)

    @classmethod
    def after_refusal(cls, intake: Intake, refusal: sa.LandmarksNeededError) -> "Marking":
        """For a scan that doesn't show its anatomy. Gives the limb, and the intake with its marks."""

        def fit(marks: Marks, progress: Progress) -> tuple[sa.Limb, Intake]:
            marked = replace(intake, landmarks=marks)
            return marked.fit(progress), marked

        return cls(intake, fit, refusal=refusal)

    @property
    def points(self) -> dict[str, Array]:
        return self.fitted | self.marks

    def compose(self) -> ComposeResult:
        yield plain("Landmarks", classes="title")
        with Horizontal():
            yield self.surface
            with Vertical(id="landmarks"):
                if self.refusal:
                    yield plain(sentence(self.refusal), classes="warning")
                yield from (OptionList(compact=True), plain(STEPS, classes="faint"))
                yield Horizontal(
                    Button("Fit", "primary", id="fit", compact=True),
                    Button("Back", id="leave", compact=True),
                    classes="buttons",
                )
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.query_one(OptionList).can_focus = False
        self.surface.zoom = int(bool(self.limb))
        self._choose(self.chosen)

    def _list(self) -> None:
        def state(name: str) -> tuple[str, str]:
            if name in self.marks:
                return "marked", "bold"
            if self.limb:
                found = self.limb.landmarks[name]
                return ("dot", "bold") if found.source == "dot" else (f"± {found.sd_mm:.0f} mm", "")
            return ("needed", "bold") if name in self.needed else ("optional", "dim")

        lines = [
            Text.assemble(f"{self.letters[name]} {spoken(name):<21}", state(name)) for name in self.names
        ]
        self.query_one(OptionList).set_options(lines).highlighted = self.names.index(self.chosen)
        self.surface.points = {self.letters[name]: at for name, at in self.points.items()}
        self.surface.chosen = self.letters[self.chosen]
        self.surface.caption(subtitle=spoken(self.chosen))
        self.surface.redraw()

    def _choose(self, name: str) -> None:
        self.chosen = name
        if name in self.points:
            self.surface.face(self.points[name])
        self._list()

    def on_surface_placed(self, event: Surface.Placed) -> None:
        self.marks[self.chosen], self.changed = event.at, True
        self._list()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._choose(self.names[event.option_index])

    async def on_button_pressed(self, event: Button.Pressed) -> None:
        await self.run_action(str(event.button.id))

    def action_next(self) -> None:
        waiting = [name for name in self.needed if name not in self.marks and name != self.chosen]
        self._choose(
            waiting[0]
            if waiting and self.chosen in self.marks
            else self.names[(self.names.index(self.chosen) + 1) % len(self.names)]
        )

    def action_turn(self, around: float, up: float = 0) -> None:
        self.surface.action_turn(around, up)

    def action_zoom(self) -> None:
        self.surface.zoom = (self.surface.zoom + 1) % len(ZOOMS)
        self.surface.redraw()

    def action_invert(self) -> None:
        frame = self.surface.frame
        self.surface.frame = Frame.facing(frame.origin, frame.anterior, -frame.proximal)
        self.surface.redraw()

    def action_unmark(self) -> None:
        self.changed |= self.marks.pop(self.chosen, None) is not None
        self._list()

    @work(exclusive=True)
    async def action_fit(self) -> None:
        marks = dict(self.marks)
        if fitted := await self.run_job(
            "Finding the anatomy", lambda progress: self.fit(marks, progress), writes=True
        ):
            self.dismiss(fitted)

    async def may_leave(self) -> bool:
        question = Ask("Discard the marks?", "They haven't been fitted yet.", stay="Stay", discard="Discard")
        return not self.changed or await self.ask(question) == "discard"

    @work(exclusive=True)
    async def action_leave(self) -> None:
        if await self.may_leave():
            self.dismiss(None)
