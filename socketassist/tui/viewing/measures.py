"""Tables of figures, each beside its usual range."""

from collections.abc import Iterable
from functools import cache

from rich.table import Table
from rich.text import Text

import socketassist as sa
from socketassist.core.confirmation import doubt_mm
from socketassist.core.errors import printable
from socketassist.core.level import spoken
from socketassist.core.restating import restated
from socketassist.fitting.checks import usual_span
from socketassist.formats.user_settings import saved_units
from socketassist.output.pictures import surfaces as pictures
from socketassist.socket.checks import usual_sizing
from socketassist.tui.widgets.rows import HEADING

BAR_CELLS, BAND = 9, (2, 6)  # the usual range takes these cells of the bar
ROUNDING = 0.05  # a value this near its range is shown with the same digits as its end
Line = tuple[str, str] | tuple[str, str, Text]


def range_bar(value: float | None, usual: tuple[float, float] | None) -> Text:
    """Where a value lies: a dot inside the green band of its usual range, and a diamond outside it."""
    if value is None or usual is None:
        return Text(" " * BAR_CELLS)
    low, high = usual
    at = round(BAND[0] + (value - low) / max(high - low, ROUNDING) * (BAND[1] - BAND[0]))
    if value < low - ROUNDING:
        at = min(at, BAND[0] - 1)
    elif value > high + ROUNDING:
        at = max(at, BAND[1] + 1)
    return _bar(min(max(at, 0), BAR_CELLS - 1))


@cache
def _bar(at: int) -> Text:
    cells = [("━", "#3f9b57") if BAND[0] <= cell <= BAND[1] else ("─", "dim") for cell in range(BAR_CELLS)]
    cells[at] = ("●", "bold") if BAND[0] <= at <= BAND[1] else ("◆", "bold #d98a00")
    return Text.assemble(*cells)


def paragraphs(parts: Iterable[tuple[str, list[str]]]) -> Text:
    """Plain lines under their headings. A heading with none is left out."""
    return Text("\n\n").join(
        Text("\n").join([Text(heading, HEADING), *map(Text, map(printable, lines))])
        for heading, lines in parts
        if lines
    )


def grid(*groups: tuple[str, Iterable[Line]]) -> Table:
    """Lines under their headings. A heading with none is left out."""
    table = Table.grid(padding=(0, 1))
    table.add_column(ratio=1)
    table.add_column(justify="right", no_wrap=True)
    table.add_column(no_wrap=True)
    for title, lines in groups:
        if rows := list(lines):
            table.add_row(Text(title, HEADING))
            for label, value, *bar in rows:
                table.add_row(Text(printable(label)), Text(value), *bar)
    return table


def measures(review: sa.Review, first: sa.Review | None = None, *, zones: bool = False) -> Table:
    """A socket's and its limb's, with the changes since the `first` proposal, and the `zones` if asked."""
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
            if abs(depth - first.zones[name]) > ROUNDING
        ]
        if abs(more := review.sizing["volume"] - first.sizing["volume"]) > ROUNDING:
            changes.append(("Volume", f"{more:+.1f} %"))
    return grid(
        ("Since the proposal", changes),
        ("Zones", depths if zones else ()),
        ("Copy against original" if template.as_is else "Socket against limb", sizing),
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
                    restated(usual.shown(limb.measures[key]), saved_units()),
                    range_bar(limb.measures[key], usual_span(usual)),
                )
                for key, usual in limb.level.measures.items()
                if not template.as_is  # a socket has no flexion, nor any other measure of a limb
            ),
        ),
        (
            "Landmarks",
            (
                (f"{letter} {spoken(name)}", f"± {doubt_mm(limb, name):.0f} mm")
                for name, letter in pictures.labels(limb).items()
            ),
        ),
    )
