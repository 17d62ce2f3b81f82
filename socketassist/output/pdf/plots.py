"""Small vector plots, two to a row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from reportlab.graphics.charts.lineplots import LinePlot
from reportlab.graphics.shapes import Drawing, Group, Polygon, String
from reportlab.graphics.widgets.markers import makeMarker
from reportlab.lib.colors import HexColor

from socketassist.output.pdf.text import BOLD, FAINT, FONT, INK, RULE

COLOURS = tuple(map(HexColor, ("#2a5c94", "#c2571a", "#3d7d46")))
HEIGHT, LEFT, RIGHT, BOTTOM, TOP = 150, 30, 14, 28, 18  # in points; the margins hold the labels
Band = tuple[Sequence[float], Sequence[float]]  # the lower edge and the upper


@dataclass(frozen=True)
class Series:
    """Values at whole-numbered `x`, as dots that a line may join, with a shaded band if there is one."""

    x: Sequence[float]
    y: Sequence[float]
    band: Band | None = None
    joined: bool = True


@dataclass(frozen=True)
class Plot:
    """Both axes start at 0. Series are named in a legend where there are several."""

    title: str
    x_label: str
    series: Mapping[str, Series]


def plots(row: Sequence[Plot], width: float) -> Drawing:
    """One or two plots side by side, as a flowable."""
    placed = (Group(_plot(p, width / 2), transform=(1, 0, 0, 1, i * width / 2, 0)) for i, p in enumerate(row))
    return Drawing(width, HEIGHT, *placed)


def _plot(plot: Plot, width: float) -> Group:
    chart, series, labels = LinePlot(), list(plot.series.values()), {"fontName": FONT, "fontSize": 7}
    chart.x, chart.y, chart.width, chart.height = LEFT, BOTTOM, width - LEFT - RIGHT, HEIGHT - BOTTOM - TOP
    chart.data = [list(zip(one.x, one.y, strict=True)) for one in series]
    for axis in (chart.xValueAxis, chart.yValueAxis):
        axis.setProperties({"valueMin": 0, "rangeRound": "ceiling", "strokeColor": RULE, "strokeWidth": 0.3})
        axis.labels.setProperties(labels | {"fillColor": FAINT})
    chart.xValueAxis.labelTextFormat = lambda count: "" if count % 1 else f"{count:g}"
    highest = max(max(one.band[1] if one.band else one.y) for one in series)
    chart.yValueAxis.setProperties({"valueMax": max(highest, 0.01), "labelTextFormat": "%g"})
    chart.yValueAxis.setProperties({"visibleGrid": True, "gridStrokeColor": RULE})
    top, legend_x = HEIGHT - 10, width - RIGHT
    group = Group(chart, String(0, top, plot.title, fontName=BOLD, fontSize=8, fillColor=INK))
    group.add(String(LEFT + chart.width / 2, 6, plot.x_label, textAnchor="middle", fillColor=FAINT, **labels))
    for index, ((name, one), colour) in enumerate(zip(plot.series.items(), COLOURS, strict=False)):
        chart.lines[index].strokeColor = colour if one.joined else None
        chart.lines[index].symbol = makeMarker("FilledCircle", size=2.8, fillColor=colour, strokeColor=None)
        if one.band:
            chart.annotations.append(partial(_band, one.x, one.band, colour))
        if len(series) > 1:
            group.add(entry := String(legend_x, top, name, textAnchor="end", fillColor=colour, **labels))
            legend_x = entry.getBounds()[0] - 8
    return group


def _band(x: Sequence[float], band: Band, colour: Any, _: LinePlot, to_x: Any, to_y: Any) -> Polygon:
    """An annotation, which the chart calls with its scales."""
    edge = zip([*x, *x[::-1]], [*band[0], *band[1][::-1]], strict=True)
    points = [value for at, y in edge for value in (to_x(at), to_y(y))]
    return Polygon(points, fillColor=colour, fillOpacity=0.18, strokeColor=None)
