"""The Measures tab."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from socketassist.tui.viewing.measures import measures
from socketassist.tui.widgets.dialogs import plain
from socketassist.tui.workspace.tab import CaseTab


class MeasuresTab(CaseTab):
    """The socket's and the limb's figures, and where the limb lies among the model's."""

    label = "Measures"

    def compose(self) -> ComposeResult:
        yield VerticalScroll(
            plain("", id="interface", classes="lead"),
            Static(id="measures", classes="lead"),
            plain("", id="modes", classes="faint"),
        )

    def show(self) -> None:
        design = self.bench.design
        self.set_notice("#interface", f"Interface: {design.interface_words}")
        modes = () if design.as_is else design.limb.modes  # they compare a limb with other limbs
        self.set_notice("#modes", "\n".join(f"{mode.words}." for mode in modes))
        self.query_one("#measures", Static).update(measures(design.review, self.bench.first_proposal.review))
