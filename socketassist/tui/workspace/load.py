"""The Load tab: where the socket is estimated to press, beside the depths that change that."""

from collections.abc import Iterator

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

import socketassist as sa
from socketassist.core.restating import restated
from socketassist.formats.user_settings import saved_units
from socketassist.tui.viewing.drawing import Colouring, Drawing
from socketassist.tui.widgets.dialogs import plain, sentence
from socketassist.tui.widgets.page import flow
from socketassist.tui.widgets.rows import Row, stepper
from socketassist.tui.workspace.edit import zone_label
from socketassist.tui.workspace.revision import RevisionScreen
from socketassist.tui.workspace.tab import ControlTab, shown_value

PEAK_CELLS = 12
ESTIMATING = "Estimating…"
ON_BONE = "bold #d98a00"


class LoadTab(ControlTab):
    """The estimate comes from the background. Until it is there, this design's preview is shown."""

    label, view = "Load", ("map", "socket")
    BINDINGS = [
        Binding("space", "next_case", "Case", tooltip="Show the next load case", id="load_case"),
        Binding("B", "balance", "Balance", tooltip="Balance: take load off the bones", id="balance"),
    ]
    load_case: str | None = None  # the level's first
    load: sa.Load | str = ""  # of the design in the views, or why there is none
    preview: "sa.LoadPreview | None" = None
    _top_kpa = 0.0  # of the colour scale, which an edit seldom changes

    def compose(self) -> ComposeResult:
        yield plain("", id="summary")
        yield from (*super().compose(), plain(sa.Load.caveat, id="caveat"))

    def _estimate(self, design: sa.Design) -> sa.Load | str:
        """The load or, in words, why there is none."""
        from socketassist.mechanics.estimate import chosen_case  # its solvers are slow to import

        try:
            label = chosen_case(design.limb, None, self.load_case)[1].label
        except sa.SocketAssistError as error:
            return (
                "Press i, and give the patient's weight."
                if error.argument == "weight_kg"
                else sentence(error)
            )
        task = self.background.load(design, self.load_case)
        return task.value or task.error or f"{label}\n{ESTIMATING}"

    def drawing(self, design: sa.Design) -> Drawing:
        self.load = load = self._estimate(design)
        self.preview = None
        if not isinstance(load, str):
            return self._coloured(design, load)
        if load.endswith(ESTIMATING):
            self.preview = self.background.preview(design, self.load_case)
        if self.preview:
            return self._coloured(design, self.preview)
        return Drawing(design.review, Colouring.blank("No estimate yet", design.review))

    def _coloured(self, design: sa.Design, load: "sa.Load | sa.LoadPreview") -> Drawing:
        colouring = Colouring.of_pressure(load, self._top_kpa)
        self._top_kpa = colouring.limits[1]
        return Drawing(design.review, colouring)

    def show(self) -> None:
        super().show()
        self.set_text("#summary", load if isinstance(load := self.load, str) else _summary(load))

    def rows(self) -> Iterator[Row]:
        design, load = self.bench.design, self.load
        zones, worst = ({}, None) if isinstance(load, str) else (load.zones, load.worst_bone)
        yield Row(None, "Zone", f"{'mm':>6}  {'peak, kPa':<{PEAK_CELLS}}")
        for number, control in enumerate((each for each in design.controls if each.group == "zones"), 1):
            peak = Text(" " * PEAK_CELLS)
            if zone := zones.get(control.key):
                spread = "{:.0f}-{:.0f}".format(*zone.peak_range_kpa)
                look = ON_BONE if control.key == worst else ""
                peak = Text.assemble((f"{zone.peak_kpa:3.0f}", look), (f" {spread:<{PEAK_CELLS - 4}}", "dim"))
            elif first := self.preview and self.preview.zones.get(control.key):
                peak = Text(f"{first.peak_kpa:3.0f} …".ljust(PEAK_CELLS), "dim")
            figures = stepper(shown_value(control), 4) + peak
            yield Row(control.key, zone_label(control, number), figures, control.edited)
        volume = design.control("volume")
        yield Row(
            volume.key, "   Volume, %", stepper(shown_value(volume), 4) + " " * PEAK_CELLS, volume.edited
        )

    def about(self) -> str:
        if isinstance(load := self.load, str):
            return ""
        elsewhere = set(self.table.keys) - {self.table.key}
        words = [flag.message for flag in load.flags if flag.subject not in elsewhere]
        if zone := load.zones.get(self.table.key or ""):
            low, high = zone.mean_range_kpa
            mean = f"mean {zone.mean_kpa:.0f} kPa ({low:.0f} to {high:.0f})"
            words.insert(0, f"{zone.label}: {mean}, shear up to {zone.peak_shear_kpa:.0f}.")
        return " ".join(words)

    def action_next_case(self) -> None:
        def step() -> None:
            if names := list(sa.load_cases(self.bench.design.limb)):
                after = names[(names.index(self.load_case or names[0]) + 1) % len(names)]
                self.load_case = None if after == names[0] else after
                self.page.show()

        self.page.attempt(step)

    @flow
    async def action_balance(self) -> None:
        bench, page = self.bench, self.page
        revision = await page.run_job(
            "Balancing the load", lambda step: bench.propose_balance(self.load_case, step)
        )
        if not revision.changes:
            page.tell("No depths within the usual ranges take more load off the bones.")
        elif await page.ask(RevisionScreen(bench, revision)):
            page.tell("Balanced. u takes it back.")


def _summary(load: sa.Load) -> str:
    (least_mm, most_mm), (least, most) = load.sink_range_mm, load.end_share_range
    units = saved_units()
    return (
        f"{restated(load.case.label, units, lengths=False)} ({units.text(load.weight_kg, 'kg')} body)\n"
        f"Sinks {load.sink_mm:z.1f} mm ({least_mm:z.1f} to {most_mm:z.1f})\n"
        f"The end bears {100 * load.end_share:z.0f} % ({100 * least:z.0f} to {100 * most:z.0f})"
    )
