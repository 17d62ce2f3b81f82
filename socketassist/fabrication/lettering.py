"""Text as flat outlines, in the bold Bitstream Vera that comes with ReportLab."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import manifold3d
import numpy as np

from socketassist.core.errors import InputError
from socketassist.geometry.arrays import Array

FONT_PIXELS, CAPITAL_PIXELS = 128, 93  # the size at which letters are drawn to be traced
TRACE_PIXELS = 1.3  # an outline may stray this far, which irons out the pixels' steps
NO_LETTER = "\uffff"  # no font has it, so it draws as any missing letter does
LINE_PITCH = 1.5  # in capitals
LETTER_GAP = 0.06  # in capitals: extra space, so that printed letters don't run together


@cache
def _font() -> Any:
    from PIL import ImageFont  # only marks need it

    package = find_spec("reportlab")
    assert package and package.origin
    return ImageFont.truetype(Path(package.origin).parent / "fonts" / "VeraBd.ttf", FONT_PIXELS)


def check_letters(text: str) -> None:
    """Raises `InputError` if the font lacks a letter of this text."""
    letters = unicodedata.normalize("NFC", text)
    if missing := [
        c for c in letters if not c.isprintable() or np.array_equal(_pixels(c)[0], _pixels(NO_LETTER)[0])
    ]:
        raise InputError(
            f"the label can't have {missing[0]!r}. Use Western European letters, digits and punctuation.",
            code="bad_setting",
            key="label",
        )


def outlines(lines: Sequence[str]) -> list[Array]:
    """(n, 2) loops of centred lines of text, a capital being 1 high. Outer loops run anticlockwise."""
    loops = []
    for number, line in enumerate(lines):
        letters = [_letter(letter) for letter in unicodedata.normalize("NFC", line)]
        starts = np.cumsum([0, *(width + LETTER_GAP for _, width in letters)])
        for (shapes, _), start in zip(letters, starts - starts[-1] / 2, strict=False):
            loops += [shape + np.array([start, -LINE_PITCH * number]) for shape in shapes]
    points = np.vstack(loops)
    return [loop - (points.min(0) + points.max(0)) / 2 for loop in loops]


@cache
def _pixels(letter: str) -> tuple[Array, Array]:
    """Where it has ink, and its top left corner from the start of the baseline."""
    from PIL import Image, ImageDraw

    left, top, right, bottom = _font().getbbox(letter, anchor="ls")
    picture = Image.new("1", (right - left + 2, bottom - top + 2))
    ImageDraw.Draw(picture).text((1 - left, 1 - top), letter, 1, _font(), anchor="ls")
    return np.array(picture), np.array([left - 1, top - 1])


@cache
def _letter(letter: str) -> tuple[list[Array], float]:
    """Its loops, traced as the union of its pixels' runs along each row, and its width."""
    ink, corner = _pixels(letter)
    rows, edges = np.nonzero(np.diff(ink, axis=1))
    runs = [
        np.array([(start, row + 1), (stop, row + 1), (stop, row), (start, row)], float)
        for row, start, stop in zip(rows[::2], edges[::2], edges[1::2], strict=True)
    ]
    traced = manifold3d.CrossSection([(run + corner) * [1, -1] for run in runs]).simplify(TRACE_PIXELS)
    return [loop / CAPITAL_PIXELS for loop in traced.to_polygons()], _font().getlength(
        letter
    ) / CAPITAL_PIXELS
