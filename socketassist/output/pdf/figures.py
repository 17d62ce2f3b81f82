"""The report's figures: pictures with vector labels, and values drawn against their ranges."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image
from reportlab.lib.colors import HexColor, white
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.platypus import Flowable

from socketassist.geometry.arrays import Array
from socketassist.output.pdf.text import BAND, BOLD, FAINT, FONT, INK, RULE, SEVERITY
from socketassist.output.pictures import colours
from socketassist.output.pictures.sections import PlaneSection
from socketassist.output.pictures.surfaces import Picture

CAPTION = 12  # points: one line of small text
CAPTION_SIZE, CAPTION_LEADING = 7.5, 9
# Lines differ in weight as well as in colour, for readers with colour blindness and for grey printers.
LINES = {
    "bones": (HexColor("#b9a97f"), 0.7, "Estimated bones"),
    "limb": (INK, 0.5, "Limb"),
    "socket": (HexColor("#1f6fc4"), 1.2, "Socket"),
    "earlier": (INK, 0.5, "Earlier scan"),
    "later": (HexColor("#1f6fc4"), 1.2, "Later scan"),
}


class Drawn(Flowable):
    """A flowable that a function draws, given the canvas. Sizes are in points."""

    def __init__(self, width: float, height: float, draw: Callable[[Any], None]) -> None:
        super().__init__()
        self.width, self.height, self.paint = width, height, draw

    def draw(self) -> None:
        """ReportLab calls this."""
        self.paint(self.canv)


def _image(canvas: Any, pixels: Array, x: float, y: float, width: float, height: float) -> None:
    canvas.drawImage(ImageReader(Image.fromarray(pixels)), x, y, width, height)


def _caption(canvas: Any, x: float, y: float, text: str) -> None:
    canvas.setFont(FONT, CAPTION_SIZE)
    canvas.setFillColor(FAINT)
    canvas.drawCentredString(x, y, text)


def _wrapped(labels: Iterable[str], width: float) -> tuple[list[list[str]], float]:
    """Each label as lines of this width, and the height that the longest needs beyond one line's."""
    lines = [simpleSplit(label, FONT, CAPTION_SIZE, width) for label in labels]
    return lines, CAPTION_LEADING * (max(1, *map(len, lines)) - 1)


def _captions(canvas: Any, x: float, y: float, lines: Sequence[str]) -> None:
    for index, line in enumerate(lines):
        _caption(canvas, x, y - index * CAPTION_LEADING, line)


def _line(canvas: Any, line: Array | None, corner: tuple[float, float], size: tuple[float, float]) -> None:
    """A picture's line, which breaks at each NaN."""
    if line is not None:
        points = (line * [1, -1] + [0, 1]) * size + corner
        segments = np.hstack([points[:-1], points[1:]])
        canvas.setStrokeColor(INK)
        canvas.setLineWidth(0.9)
        canvas.lines(segments[np.isfinite(segments).all(1)].round(2).tolist())


def _badge(canvas: Any, x: float, y: float, label: str) -> None:
    """A landmark's letter, dark, or a zone's number, light."""
    ground, figure = (INK, white) if label.isalpha() else (white, INK)
    canvas.setFillColor(ground)
    canvas.setStrokeColor(figure)
    canvas.setLineWidth(0.5)
    canvas.circle(x, y, 4.8, stroke=1, fill=1)
    canvas.setFillColor(figure)
    canvas.setFont(BOLD, 6.3)
    canvas.drawCentredString(x, y - 2.2, label)


def views(pictures: Mapping[str, Picture], labels: Mapping[str, str], width: float) -> Flowable:
    """Captioned pictures side by side."""
    each = width / len(pictures)
    rows, columns = next(iter(pictures.values())).pixels.shape[:2]
    height = each * rows / columns

    def draw(canvas: Any) -> None:
        for index, (caption, picture) in enumerate(pictures.items()):
            _image(canvas, picture.pixels, index * each, CAPTION, each, height)
            _caption(canvas, (index + 0.5) * each, 3, caption)
            _line(canvas, picture.line, (index * each, CAPTION), (each, height))
            for name, (x, y) in picture.marks.items():
                _badge(canvas, (index + x) * each, CAPTION + (1 - y) * height, labels[name])

    return Drawn(width, height + CAPTION, draw)


def unwrapped(
    picture: Picture, labels: Mapping[str, str], captions: list[str], width: float, height: float
) -> Flowable:
    """A map with its line and its marks' labels, and `captions` spread along its foot."""

    def draw(canvas: Any) -> None:
        _image(canvas, picture.pixels, 0, CAPTION, width, height)
        canvas.setStrokeColor(RULE)
        canvas.rect(0, CAPTION, width, height)
        _line(canvas, picture.line, (0, CAPTION), (width, height))
        places = np.linspace(0, width, len(captions)).clip(16, width - 16)
        for x, caption in zip(places, captions, strict=True):
            _caption(canvas, x, 3, caption)
        taken: list[Array] = []
        for name, place in picture.marks.items():
            at = np.clip(place * [width, -height] + [0, height], 6, [width - 6, height - 6])
            while any(np.hypot(*(at - other)) < 10 for other in taken):
                at[0] += 3 if place[0] < 0.8 else -3
            taken.append(at)
            _badge(canvas, at[0], CAPTION + at[1], labels[name])

    return Drawn(width, height + CAPTION, draw)


def colour_scale(
    width: float,
    ends: tuple[str, str] = ("Relief: away from the limb, mm", "Carve: into the limb, mm"),
    palette: Callable[[Array], Array] = colours.depth_colours,
    span: tuple[float, float] = (-colours.SCALE_MM, colours.SCALE_MM),
) -> Flowable:
    """The key to a palette over `span`, with words at its two ends."""
    bar = 190
    left = (width - bar) / 2

    def draw(canvas: Any) -> None:
        pixels = (255 * palette(np.linspace(span[0], span[1], 128)[None])).astype(np.uint8)
        _image(canvas, pixels, left, 11, bar, 6)
        for share in np.linspace(0, 1, 5):
            _caption(canvas, left + share * bar, 2, f"{span[0] + share * (span[1] - span[0]):g}")
        canvas.drawRightString(left - 6, 11.5, ends[0])
        canvas.drawString(left + bar + 6, 11.5, ends[1])

    return Drawn(width, 22, draw)


def sections(cuts: Sequence[PlaneSection], width: float, height: float) -> Flowable:
    """Sections side by side, at one scale, with a 50 mm bar and a key."""
    each, key = width / len(cuts), 14
    ends = [np.vstack([np.zeros((0, 2)), *(a.reshape(-1, 2) for a in cut.lines.values())]) for cut in cuts]
    ends = [points if len(points) else np.zeros((1, 2)) for points in ends]
    size = np.max([np.ptp(points, axis=0) for points in ends], axis=0) + 1
    scale = min((each - 12) / size[0], (height - 2 * CAPTION - 4) / size[1])
    height = key + 2 * CAPTION + 4 + scale * size[1]

    def stroke(canvas: Any, name: str, lines: list[Any]) -> None:
        colour, weight, _ = LINES[name]
        canvas.setStrokeColor(colour)
        canvas.setLineWidth(weight)
        canvas.lines(lines)

    def draw(canvas: Any) -> None:
        canvas.setLineCap(1)
        for index, (cut, points) in enumerate(zip(cuts, ends, strict=True)):
            centre = np.array([(index + 0.5) * each, (height + key + CAPTION) / 2 - CAPTION / 2])
            middle = (points.min(0) + points.max(0)) / 2
            for name, lines in cut.lines.items():
                stroke(canvas, name, ((lines - middle) * scale + centre).reshape(-1, 4).round(2).tolist())
            _caption(canvas, centre[0], height - 8, cut.title)
            _caption(canvas, centre[0], key + 2, f"{cut.sides[0]}  -  {cut.sides[1]}")
        for index, name in enumerate(cuts[0].lines):
            stroke(canvas, name, [(index * 95, 5, index * 95 + 14, 5)])
            canvas.drawString(index * 95 + 18, 2.5, LINES[name][2])
        stroke(canvas, "limb", [(width - 50 * scale, 5, width, 5)])
        canvas.drawRightString(width - 50 * scale - 4, 2.5, "50 mm")

    return Drawn(width, height, draw)


def signature(width: float) -> Flowable:
    """Lines for a name, a signature and a date."""
    return blanks(("Prosthetist", "Signature", "Date"), width)


def blanks(labels: Sequence[str], width: float, height: float = 40) -> Flowable:
    """Lines to write on, side by side, each with its label under it."""
    gap = 14
    each = (width + gap) / len(labels)
    captions, more = _wrapped(labels, each - gap)

    def draw(canvas: Any) -> None:
        canvas.setStrokeColor(FAINT)
        canvas.setLineWidth(0.5)
        for index, lines in enumerate(captions):
            canvas.line(index * each, 11 + more, (index + 1) * each - gap, 11 + more)
            _captions(canvas, (index + 0.5) * each - gap / 2, 2 + more, lines)

    return Drawn(width, height + more, draw)


def boxes(labels: Iterable[str], width: float) -> Flowable:
    """Boxes to tick, side by side, each with its label under it."""
    names = list(labels)
    captions, more = _wrapped(names, width / len(names) - 6)

    def draw(canvas: Any) -> None:
        canvas.setStrokeColor(INK)
        canvas.setLineWidth(0.6)
        for index, lines in enumerate(captions):
            middle = (index + 0.5) * width / len(names)
            canvas.rect(middle - 6, 12 + more, 12, 12)
            _captions(canvas, middle, 2 + more, lines)

    return Drawn(width, 27 + more, draw)


def against_range(value: float, usual: tuple[float, float], width: float) -> Flowable:
    """A dot on a line whose middle part is the usual range; an arrowhead if the value is off the line."""
    low, high = usual
    share = 0.28 + 0.44 * (value - low) / max(high - low, 1e-6)

    def draw(canvas: Any) -> None:
        canvas.setStrokeColor(RULE)
        canvas.line(0, 4.5, width, 4.5)
        canvas.setFillColor(BAND)
        canvas.rect(0.28 * width, 0.5, 0.44 * width, 8, stroke=0, fill=1)
        canvas.setFillColor(INK if 0.275 <= share <= 0.725 else SEVERITY["warning"])
        if 0 <= share <= 1:
            canvas.circle(share * width, 4.5, 2.4, stroke=0, fill=1)
        else:
            canvas.setFont(BOLD, 11)
            canvas.drawCentredString(width * (share > 1), 1, ">" if share > 1 else "<")

    return Drawn(width, 9, draw)
