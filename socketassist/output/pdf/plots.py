"""Small vector plots, two to a row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from reportlab.lib.colors import HexColor
from reportlab.platypus import Flowable

from socketassist.output.pdf.figures import Drawn
from socketassist.output.pdf.text import BOLD, FAINT, FONT, INK, RULE

COLOURS = tuple(map(HexColor, ("#2a5c94", "#c2571a", "#3d7d46")))
HEIGHT, LEFT, RIGHT, BOTTOM, TOP = 150, 30, 14, 28, 18
TICKS = 5


@dataclass(frozen=True)
class Series:
    x: Sequence[float]
    y: Sequence[float]
    band: tuple[Sequence[float], Sequence[float]] | None = None
    joined: bool = True


@dataclass(frozen=True)
class Plot:
    """Both axes start at 0. Series are named in a legend where there are several."""

    title: str
    x_label: str
    series: Mapping[str, Series]


def plots(row: Sequence[Plot], width: float) -> Flowable:
    def draw(canvas: Any) -> None:
        for index, plot in enumerate(row):
            canvas.saveState()
            canvas.translate(index * width / 2, 0)
            _draw(canvas, plot, width / 2)
            canvas.restoreState()

    return Drawn(width, HEIGHT, draw)


def _ticks(most: float, least_step: float) -> list[float]:
    rough = max(most / TICKS, least_step)
    power = 10 ** np.floor(np.log10(rough))
    step = float(next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * 0.999))
    return [step * index for index in range(max(int(np.ceil(most / step - 1e-3)), 1) + 1)]


def _draw(canvas: Any, plot: Plot, width: float) -> None:
    series = plot.series.values()
    xs = _ticks(max(max(one.x) for one in series), 1)
    ys = _ticks(max(max(one.band[1] if one.band else one.y) for one in series), 0.01)

    def place(x: float, y: float) -> tuple[float, float]:
        return LEFT + x / xs[-1] * (width - LEFT - RIGHT), BOTTOM + y / ys[-1] * (HEIGHT - BOTTOM - TOP)

    canvas.setFillColor(INK)
    canvas.setFont(BOLD, 8)
    canvas.drawString(0, HEIGHT - 10, plot.title)
    canvas.setFillColor(FAINT)
    canvas.setStrokeColor(RULE)
    canvas.setLineWidth(0.3)
    canvas.setFont(FONT, 7)
    canvas.drawCentredString(place(xs[-1] / 2, 0)[0], 8, plot.x_label)
    for y in ys:
        canvas.line(*place(0, y), *place(xs[-1], y))
        canvas.drawRightString(LEFT - 4, place(0, y)[1] - 2.4, f"{y:g}")
    for x in xs:
        canvas.drawCentredString(place(x, 0)[0], BOTTOM - 10, f"{x:g}")
    canvas.setLineWidth(1)
    legend = width - RIGHT
    for (name, one), colour in zip(plot.series.items(), COLOURS, strict=False):
        if one.band:
            edge = [*map(place, one.x, one.band[0]), *map(place, one.x[::-1], one.band[1][::-1])]
            path = canvas.beginPath()
            path.moveTo(*edge[0])
            for point in edge[1:]:
                path.lineTo(*point)
            canvas.setFillColor(colour, alpha=0.18)
            canvas.drawPath(path, stroke=0, fill=1)
        canvas.setFillColor(colour, alpha=1)
        canvas.setStrokeColor(colour)
        points = list(map(place, one.x, one.y))
        if one.joined:
            canvas.lines([(*a, *b) for a, b in pairwise(points)])
        for point in points:
            canvas.circle(*point, 1.4, stroke=0, fill=1)
        if len(series) > 1:
            canvas.drawRightString(legend, HEIGHT - 10, name)
            legend -= canvas.stringWidth(name) + 8
