"""The Similar tab: the nearest limbs in the clinic's library or in the model."""

import numpy as np
from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import OptionList

import socketassist as sa
from socketassist.core.errors import printable
from socketassist.core.model_words import member_words
from socketassist.design.library_advice import PastCase
from socketassist.formats.names import style_title
from socketassist.formats.user_settings import saved_units
from socketassist.geometry.arrays import Array
from socketassist.output.pictures import surfaces as pictures
from socketassist.output.pictures.shading import Camera, shade
from socketassist.tui.widgets.canvas import Canvas, Labels
from socketassist.tui.workspace.tab import CaseTab


class SimilarTab(CaseTab):
    """A library's case shows its socket too, but not once reopened: a file holds no other patient's shape."""

    label = "Similar"

    def compose(self) -> ComposeResult:
        yield OptionList(compact=True)
        yield PastSocket("Its socket")

    def show(self) -> None:
        self.query_one(OptionList).set_options(_similar(self.bench.design)).highlighted = 0
        self.query_one(PastSocket).display = any(past.socket is not None for past in self._past_cases)

    @property
    def _past_cases(self) -> tuple[PastCase, ...]:
        advice = self.bench.design.plan.precedent
        return tuple(advice.similar) if advice else ()

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_index < len(self._past_cases):
            picture = self.query_one(PastSocket)
            picture.past, picture.side = self._past_cases[event.option_index], self.bench.design.limb.side
            picture.redraw()


def _similar(design: sa.Design) -> list[Text]:
    precedent = design.plan.precedent
    if precedent and precedent.similar:
        notes = [
            f"{'synthetic, ' * precedent.synthetic}{style_title(design.limb.level.name, past.style)}"
            + (f", comfort {past.comfort:g}" if past.comfort is not None else "")
            for past in precedent.similar
        ]
        others = [
            (past.id, past.distance, past.measures, note)
            for past, note in zip(precedent.similar, notes, strict=True)
        ]
    else:
        others = [
            (member_words(other.id), other.distance, other.measures, other.source)
            for other in design.limb.similar
        ]
    return [
        Text.assemble(
            (printable(name), "bold"),
            f"  {distance:.1f} mm away\n",
            (f"{saved_units().text(sizes['length_mm'])} long, {printable(note)}", "dim"),
        )
        for name, distance, sizes, note in others
    ]


class PastSocket(Canvas, can_focus=False):
    """From the front and from the side."""

    past: PastCase | None = None
    side = "right"

    def paint(self, size: tuple[int, int]) -> tuple[Array, Labels]:
        if self.past is None or self.past.socket is None or self.past.depth is None or self.past.trim is None:
            return np.zeros((size[1], size[0], 4)), {}
        cup, half = (
            pictures.painted_cup(self.past.socket, self.past.depth, self.past.trim, 40),
            (size[0] // 2, size[1]),
        )
        views = [
            shade(*cup, Camera.around(cup[0].vertices, angle, half, mirrored=self.side == "left"))
            for angle in (0, 90)
        ]
        return np.hstack(views), {}
