"""The text beside the views: flags, measures and similar limbs."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from rich.table import Table
from rich.text import Text
from textual.widgets import OptionList

import socketassist as sa
from socketassist.core.errors import printable
from socketassist.core.level import spoken
from socketassist.design.library_advice import PastCase
from socketassist.fitting.checks import usual_span
from socketassist.geometry.arrays import Array
from socketassist.output.pictures import surfaces as pictures
from socketassist.output.pictures.shading import Camera, shade
from socketassist.socket.checks import usual_sizing
from socketassist.tui.editing.controls import range_bar
from socketassist.tui.widgets.canvas import Canvas, Labels

SEVERITY = {
    "alert": "bold white on #a8141f",
    "warning": "bold black on #e0a030",
    "info": "bold white on #2a5c94",
}
Line = tuple[str, str] | tuple[str, str, Text]


class Flags(OptionList):
    flags: Sequence[sa.Flag] = ()
    _shown: object = None

    def show(self, flags: Sequence[sa.Flag], notes: Mapping[str, str]) -> None:
        def lines(flag: sa.Flag) -> Text:
            text = Text.assemble(
                (f" {flag.severity} ", SEVERITY[flag.severity]),
                " ",
                printable(flag.message),
                " ",
                (printable(flag.advice), "dim"),
            )
            return (
                text.append(f"\nAcknowledged. {printable(notes[flag.key])}", "italic")
                if flag.key in notes
                else text
            )

        self.flags, at = flags, self.highlighted or 0
        if self._shown != (state := [(flag.message, flag.severity, notes.get(flag.key)) for flag in flags]):
            self._shown = state
            self.set_options(
                [part for flag in flags for part in (lines(flag), None)]
                or [Text("No flags: nothing that was checked is out of range.")]
            )
            self.highlighted = min(at, max(len(flags) - 1, 0))

    @property
    def flag(self) -> sa.Flag | None:
        return self.flags[self.highlighted] if self.flags and self.highlighted is not None else None


def flag_count(flags: Sequence[sa.Flag]) -> Text:
    counts = {name: sum(flag.severity == name for flag in flags) for name in ("alert", "warning")}
    return Text(" ").join(
        Text(f" {n} {name}{'s' * (n > 1)} ", SEVERITY[name]) for name, n in counts.items() if n
    )


def digest(flags: Sequence[sa.Flag]) -> Text:
    """The flags that matter most, in short."""
    return Text("\n").join(
        Text.assemble((f" {flag.severity} ", SEVERITY[flag.severity]), " ", printable(flag.message))
        for flag in flags
        if flag.severity != "info"
    )


def grid(*groups: tuple[str, Iterable[Line]]) -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(ratio=1)
    table.add_column(justify="right", no_wrap=True)
    table.add_column(no_wrap=True)
    for title, lines in groups:
        if rows := list(lines):
            table.add_row(Text(title, "bold #2f8fff"))
            for label, value, *bar in rows:
                table.add_row(Text(printable(label)), Text(value), *bar)
    return table


def measures(review: sa.Review, first: sa.Review | None = None, *, zones: bool = False) -> Table:
    limb, template = review.limb, review.layout.template
    sizing: list[Line] = [
        (
            usual.label if usual else "Volume",
            f"{change:+z.1f} %",
            range_bar(change, usual_sizing(usual.change_percent, usual.sd) if usual else None),
        )
        for name, change in review.sizing.items()
        for usual in [template.sizing.get(name)]
    ]
    depths: list[Line] = [
        (review.label(name), f"{review.zones[name]:z.1f} mm", range_bar(review.zones[name], zone.usual_mm))
        for name, zone in template.zones.items()
    ]
    changes: list[Line] = []
    if first:
        changes += [
            (template.zones[name].label, f"{depth - first.zones[name]:+.1f} mm")
            for name, depth in review.zones.items()
            if abs(depth - first.zones[name]) > 0.05
        ]
        if abs(more := review.sizing["volume"] - first.sizing["volume"]) > 0.05:
            changes.append(("Volume", f"{more:+.1f} %"))
    return grid(
        ("Since the proposal", changes),
        ("Zones", depths if zones else ()),
        ("Socket against limb", sizing),
        (
            "Descriptors",
            (
                (
                    limb.level.predictors[name].label,
                    f"{found.socket:,.0f}",
                    range_bar(found.socket, found.interval),
                )
                for name, found in review.descriptors.items()
            ),
        ),
        (
            "Limb",
            (
                (
                    usual.label,
                    usual.shown(limb.measures[key]),
                    range_bar(limb.measures[key], usual_span(usual)),
                )
                for key, usual in limb.level.measures.items()
            ),
        ),
        (
            "Landmarks",
            (
                (f"{letter} {spoken(name)}", f"± {limb.landmarks[name].sd_mm:.0f} mm")
                for name, letter in pictures.labels(limb).items()
            ),
        ),
    )


def similar(design: sa.Design) -> list[Text]:
    precedent = design.plan.precedent
    if precedent and precedent.similar:
        notes = [
            f"{'synthetic, ' * precedent.synthetic}{past.style}"
            + (f", comfort {past.comfort:g}" if past.comfort is not None else "")
            for past in precedent.similar
        ]
        others = [
            (past.id, past.distance, past.measures, note)
            for past, note in zip(precedent.similar, notes, strict=True)
        ]
    else:
        others = [(other.id, other.distance, other.measures, other.source) for other in design.limb.similar]
    return [
        Text.assemble(
            (printable(name), "bold"),
            f"  {distance:.1f} mm away\n",
            (f"{sizes['length_mm']:.0f} mm long, {printable(note)}", "dim"),
        )
        for name, distance, sizes, note in others
    ]


class PastSocket(Canvas, can_focus=False):
    past: PastCase | None = None
    side = "right"

    def paint(self, size: tuple[int, int]) -> tuple[Array, Labels]:
        if self.past is None:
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
