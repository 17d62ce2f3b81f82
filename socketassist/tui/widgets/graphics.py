"""Real images, for terminals that show them. They are laid over the half-block picture, so one that a
terminal ignores leaves that picture to be seen.
"""

import base64
import io
import re
import sys
from collections.abc import Mapping
from typing import Literal

import numpy as np
from PIL import Image

from socketassist.geometry.arrays import Array

Protocol = Literal["kitty", "sixel", "blocks"]
CHUNK = 4096
SIXEL_COLOURS = 96
USUAL_CELL = (10, 20)  # as Windows Terminal counts sixels, whatever its font


def protocol(environment: Mapping[str, str]) -> Protocol:
    chosen, term, program = (
        environment.get(name, "").lower() for name in ("SOCKETASSIST_IMAGES", "TERM", "TERM_PROGRAM")
    )
    for name in ("kitty", "sixel", "blocks"):
        if chosen == name:
            return name
    if "TMUX" in environment or term.startswith(("screen", "tmux")):
        return "blocks"
    if term in ("xterm-kitty", "xterm-ghostty"):
        return "kitty"
    sixel = (
        term.startswith(("foot", "mlterm"))
        or program in ("wezterm", "iterm.app")
        or "WT_SESSION" in environment
    )
    return "sixel" if sixel else "blocks"


def cell_pixels() -> tuple[int, int]:
    if sys.platform == "win32":
        return USUAL_CELL
    import fcntl
    import termios

    try:
        rows, columns, width, height = np.frombuffer(
            fcntl.ioctl(0, termios.TIOCGWINSZ, bytes(8)), np.uint16
        ).tolist()
    except OSError:
        return USUAL_CELL
    return (width // columns, height // rows) if width >= columns > 0 and height >= rows > 0 else USUAL_CELL


def at_cell(column: int, row: int, sequence: str) -> str:
    return f"\x1b7\x1b[{row + 1};{column + 1}H{sequence}\x1b8"


def kitty(pixels: Array, number: int, columns: int, rows: int) -> str:
    """An image that fills these cells and replaces any other of its number."""
    Image.fromarray(pixels).save(png := io.BytesIO(), "PNG", compress_level=1)
    text = base64.b64encode(png.getvalue()).decode()
    keys = f"a=T,f=100,i={number},p=1,c={columns},r={rows},C=1,q=2,"
    return "".join(
        f"\x1b_G{keys if start == 0 else 'q=2,'}m={int(start + CHUNK < len(text))};"
        f"{text[start : start + CHUNK]}\x1b\\"
        ""
        ""
        for start in range(0, len(text), CHUNK)
    )


def kitty_removal(number: int) -> str:
    return f"\x1b_Ga=d,d=I,i={number},q=2\x1b\\"


def sixel(pixels: Array) -> str:
    picture = Image.fromarray(pixels[: len(pixels) // 6 * 6]).quantize(
        SIXEL_COLOURS, Image.Quantize.FASTOCTREE
    )
    palette = np.rint(np.reshape(picture.getpalette() or [], (-1, 3))[:SIXEL_COLOURS] / 2.55).astype(int)
    parts = [
        f'\x1bP0;1q"1;1;{picture.width};{picture.height}',
        *(f"#{n};2;{r};{g};{b}" for n, (r, g, b) in enumerate(palette)),
    ]
    bits = 1 << np.arange(6, dtype=np.uint8)[:, None]
    bands = []
    for band in np.asarray(picture).reshape(-1, 6, picture.width):
        layers = (
            (colour, (((band == colour) * bits).sum(0) + 63).astype(np.uint8)) for colour in np.unique(band)
        )
        bands.append("$".join(f"#{colour}{layer.tobytes().decode().rstrip('?')}" for colour, layer in layers))
    return (
        "".join(parts)
        + re.sub(r"([?-~])\1{3,}", lambda run: f"!{len(run[0])}{run[1]}", "-".join(bands))
        + "\x1b\\"
    )
