"""The report's figures: pictures with vector labels, and values drawn against their ranges."""

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from PIL import Image
from reportlab.lib.colors import white
from reportlab.lib.utils import ImageReader
from reportlab.platypus import Flowable

from socketassist.geometry.arrays import Array
from socketassist.report.text import BAND, BOLD, FAINT, FONT, INK, RULE, SEVERITY
from socketassist.views import colours
from socketassist.views.pictures import Picture

CAPTION = 12


class Drawn(Flowable):
    def __init__(self, width: float, height: float, draw: Callable[[Any], None]) -> None:
        super().__init__()
        self.width, self.height, self.paint = width, height, draw

    def draw(self) -> None:
        self.paint(self.canv)


def _image(canvas: Any, pixels: Array, x: float, y: float, width: float, height: float) -> None:
    canvas.drawImage(ImageReader(Image.fromarray(pixels)), x, y, width, height)


def _caption(canvas: Any, x: float, y: float, text: str) -> None:
    canvas.setFont(FONT, 7.5)
    canvas.setFillColor(FAINT)
    canvas.drawCentredString(x, y, text)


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
            for name, (x, y) in picture.marks.items():
                _badge(canvas, (index + x) * each, CAPTION + (1 - y) * height, labels[name])

    return Drawn(width, height + CAPTION, draw)


def unwrapped(
    picture: Picture, labels: Mapping[str, str], captions: list[str], width: float, height: float
) -> Flowable:
    def draw(canvas: Any) -> None:
        _image(canvas, picture.pixels, 0, CAPTION, width, height)
        canvas.setStrokeColor(RULE)
        canvas.rect(0, CAPTION, width, height)
        if picture.line is not None:
            line = (picture.line * [width, -height] + [0, CAPTION + height]).tolist()
            canvas.setStrokeColor(INK)
            canvas.lines([(*a, *b) for a, b in pairwise(line)])
        for x, caption in zip(
            np.linspace(0, width, len(captions)).clip(16, width - 16), captions, strict=True
        ):
            _caption(canvas, x, 3, caption)
        taken: list[Array] = []
        for name, place in picture.marks.items():
            at = np.clip(place * [width, -height] + [0, height], 6, [width - 6, height - 6])
            while any(np.hypot(*(at - other)) < 10 for other in taken):
                at[0] += 3 if place[0] < 0.8 else -3
            taken.append(at)
            _badge(canvas, at[0], CAPTION + at[1], labels[name])

    return Drawn(width, height + CAPTION, draw)


def colour_scale(width: float) -> Flowable:
    bar, limit = 190, colours.SCALE_MM
    left = (width - bar) / 2

    def draw(canvas: Any) -> None:
        _image(
            canvas,
            (255 * colours.depth_colours(np.linspace(-limit, limit, 128)[None])).astype(np.uint8),
            left,
            11,
            bar,
            6,
        )
        for share in np.linspace(0, 1, 5):
            _caption(canvas, left + share * bar, 2, f"{(2 * share - 1) * limit:g}")
        _caption(canvas, left - 58, 11.5, "Relief: away from the limb, mm")
        _caption(canvas, left + bar + 48, 11.5, "Carve: into the limb, mm")

    return Drawn(width, 22, draw)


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
