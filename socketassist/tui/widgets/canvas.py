"""A widget that shows a picture: in half blocks anywhere, and as a real image where the terminal can."""

import os
from collections.abc import Mapping
from functools import lru_cache
from itertools import count, groupby

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.filter import ANSIToTruecolor, LineFilter
from textual.geometry import Region
from textual.strip import Strip
from textual.timer import Timer
from textual.widget import Widget

from socketassist.geometry.arrays import Array
from socketassist.geometry.mesh import Mesh
from socketassist.output.pictures.shading import Camera
from socketassist.tui.widgets import graphics

Labels = Mapping[str, Array]  # text, at fractions of the width and of the height
DARK, LIGHT = Style(color="white", bgcolor="#212933", bold=True), Style(color="black", bgcolor="#ffffff")
MARKER, MARKED = "+", Style(color="black", bgcolor="#ffd400", bold=True)
IMAGE_DELAY_S = 0.15  # blocks follow a drag at once, and the image when it rests
DRAG_DEG = 5  # for each cell
_numbers = count(7001)


@lru_cache(maxsize=8000)
def _colour(rgb: int) -> Color:
    return Color.from_rgb(rgb >> 16, rgb >> 8 & 255, rgb & 255)


@lru_cache(maxsize=30_000)
def _blocks(halves: int, length: int) -> Segment:
    """A run of cells. `halves` has the upper half's colour above the lower one's 24 bits."""
    return Segment("▀" * length, Style.from_color(_colour(halves >> 24), _colour(halves & 0xFFFFFF)))


def _label_style(text: str) -> Style:
    return MARKED if text.startswith(MARKER) else LIGHT if text.isdigit() else DARK


class Canvas(Widget, can_focus=True):
    """Subclasses `paint`. The picture is kept until `redraw`, and painted only while it is in view."""

    def __init__(self, title: str, id: str | None = None) -> None:
        super().__init__(id=id)
        self.border_title, self._number = title, next(_numbers)
        self._drawn: list[Strip] = []
        self._drawn_for: object = None  # the size and the ground
        self._captions: tuple[str, str | Text] = title, ""
        self._timer: Timer | None = None
        self._protocol = graphics.protocol(os.environ)

    def paint(self, size: tuple[int, int]) -> tuple[Array, Labels]:
        """(height, width, 4) from 0 to 1, with its colours already multiplied by its opacity."""
        raise NotImplementedError

    def redraw(self) -> None:
        self._drawn_for = None
        self.refresh()

    def caption(self, title: str = "", subtitle: str | Text = "") -> None:
        """Set the words in the border. With no title, the present one stays."""
        if (captions := (title or self._captions[0], subtitle)) != self._captions:
            self._captions = captions
            self.border_title, self.border_subtitle = Text(captions[0]), subtitle

    def pixel(self, event: events.MouseEvent) -> Array | None:
        """Where the pointer is, as fractions of the picture."""
        offset = event.get_content_offset(self)
        return None if offset is None else (np.array(offset) + 0.5) / self.size

    def get_line_filters(self) -> list[LineFilter]:
        """A picture has only true colours, and converting them took a fifth of a redraw."""
        return [each for each in super().get_line_filters() if not isinstance(each, ANSIToTruecolor)]

    def render_lines(self, crop: Region) -> list[Strip]:
        state = self.size, self.background_colors[1]
        if state != self._drawn_for:
            self._drawn_for, self._drawn = state, self._strips()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if y == 0 and self._protocol != "blocks":  # whatever repaints these cells wipes an image
            if self._timer:
                self._timer.stop()
            self._timer = self.set_timer(IMAGE_DELAY_S, self._overlay)
        return self._drawn[y] if y < len(self._drawn) else Strip.blank(self.size.width)

    def _on_ground(self, image: Array) -> Array:
        return np.clip(
            255 * image[..., :3] + (1 - image[..., 3:]) * self.background_colors[1].rgb + 0.5, 0, 255
        ).astype(np.uint8)

    def _strips(self) -> list[Strip]:
        width, height = self.size
        if width < 4 or height < 2:
            return []
        image, labels = self.paint((2 * width, 4 * height))
        image = (image[::2, ::2] + image[1::2, ::2] + image[::2, 1::2] + image[1::2, 1::2]) / 4
        # Rounding to fewer colours joins neighbouring cells into one run, and a terminal pays by the run.
        values = self._on_ground(image).astype(np.int64)
        values = np.where(image[..., 3:] > 0, values & 0xF8 | 4, values) @ [1 << 16, 1 << 8, 1]
        cells, letters = values[::2] << 24 | values[1::2], list[Segment]()
        for text, (column, row) in self._placed(labels).items():
            for at, letter in zip(range(max(int(column), 0), width), text, strict=False):
                letters.insert(0, Segment(letter, _label_style(text)))
                cells[int(row), at] = -len(letters)
        strips = []
        for row in cells.tolist():
            runs = (letters[cell] if cell < 0 else _blocks(cell, len([*run])) for cell, run in groupby(row))
            strips.append(Strip(runs, width))
        return strips

    def _placed(self, labels: Labels) -> dict[str, Array]:
        """Where each label starts, in cells, moved aside from those before it. The marker stays put."""
        placed: dict[str, Array] = {}
        for text, place in labels.items():
            last = np.array(self.size) - [len(text) - 0.5, 0.5]
            at = np.clip(np.asarray(place) * self.size, 0.5, last)
            while (
                not text.startswith(MARKER)
                and at[0] + 1 <= last[0]
                and any(
                    int(at[1]) == int(row) and -len(text) < int(at[0]) - int(column) < len(other)
                    for other, (column, row) in placed.items()
                )
            ):
                at[0] += 1
            placed[text] = at
        return placed

    def _overlay(self) -> None:
        if not (self.screen.is_active and self.display and self.size.area):
            return
        cell, (left, top, columns, rows) = graphics.cell_pixels(), self.content_region
        image, labels = self.paint((columns * cell[0], rows * cell[1]))
        picture = Image.fromarray(self._on_ground(image))
        pen, font = ImageDraw.Draw(picture), ImageFont.load_default(0.65 * cell[1])
        for text, start in self._placed(labels).items():
            style, at = _label_style(text), (start + np.array([(len(text) - 1) / 2, 0])) * cell
            ink, ground = (colour.get_truecolor().hex for colour in (style.color, style.bgcolor) if colour)
            pen.text(tuple(at), text, ink, font, "mm", stroke_width=3, stroke_fill=ground)
        pixels = np.asarray(picture)
        shown = (
            graphics.kitty(pixels, self._number, columns, rows)
            if self._protocol == "kitty"
            else graphics.sixel(pixels)
        )
        self._send(graphics.at_cell(left, top, shown))

    def hide_image(self) -> None:
        """Kitty's images stay until they are removed."""
        if self._protocol == "kitty":
            self._send(graphics.kitty_removal(self._number))

    on_hide = on_unmount = hide_image

    def _send(self, sequence: str) -> None:
        if driver := self.app._driver:  # Textual has no public way to write to its terminal
            driver.write(sequence)
            driver.flush()


class Turning(Canvas):
    """Turns by a drag. A click that wasn't a drag calls `picked`."""

    angle_deg, tilt_deg, hand = 0.0, 8.0, 1
    _pressed: bool | None = None  # whether it has become a drag

    @property
    def block_size(self) -> tuple[int, int]:
        """In half blocks, which are about square."""
        return self.size.width, 2 * self.size.height

    @staticmethod
    def under(place: Array, camera: Camera) -> Array:
        """A point on the line of sight through a place, given as fractions of the picture."""
        return camera.centre + (place - 0.5) * camera.size / camera.pixels_per_mm @ camera.axes[:2]

    @staticmethod
    def hit(mesh: Mesh, through: Array, camera: Camera) -> Array | None:
        """Where the line of sight through a point first meets the mesh."""
        crossings = mesh.crossings(through, camera.axes[2])
        return through + crossings[-1] * camera.axes[2] if len(crossings) else None

    def action_turn(self, around: float, up: float = 0) -> None:
        self.angle_deg += self.hand * around
        self.tilt_deg = float(np.clip(self.tilt_deg + up, -90, 90))
        self.redraw()

    def picked(self, place: Array) -> None:
        """A click, as fractions of the picture."""

    def on_mouse_down(self) -> None:
        self._pressed = False
        self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._pressed is not None and (event.delta_x or event.delta_y):
            self._pressed = True
            self.action_turn(DRAG_DEG * event.delta_x, DRAG_DEG * event.delta_y)

    def on_mouse_up(self, event: events.MouseUp) -> None:
        self.release_mouse()
        if self._pressed is False and (place := self.pixel(event)) is not None:
            self.picked(place)
        self._pressed = None
