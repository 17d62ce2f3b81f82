"""Real images, decoded again."""

import base64
import io
import re

import numpy as np
from PIL import Image

from socketassist.tui.widgets import graphics

PIXELS = np.random.default_rng(0).integers(0, 2, (12, 40, 1), np.uint8).repeat(3, 2) * np.array(
    [255, 0, 0], np.uint8
)


def test_a_kitty_image_decodes_to_the_same_pixels():
    pixels = np.random.default_rng(0).integers(0, 255, (90, 90, 3), np.uint8)
    chunks = re.findall(r"\x1b_G(.*?);(.*?)\x1b\\", graphics.kitty(pixels, 7, 9, 4))
    assert [keys[-1] for keys, _ in chunks] == ["1"] * (len(chunks) - 1) + ["0"]
    assert np.array_equal(
        Image.open(io.BytesIO(base64.b64decode("".join(data for _, data in chunks)))), pixels
    )


def test_a_sixel_image_decodes_to_the_same_pixels():
    text = re.sub(r"!(\d+)(.)", lambda run: run[2] * int(run[1]), graphics.sixel(PIXELS))
    red = re.search(r"#(\d+);2;100;0;0", text)[1]
    rows = []
    for band in text.split("-"):
        sixels = np.array([ord(c) - 63 for c in re.search(rf"#{red}([?-~]+)", band)[1].ljust(40, "?")])
        rows += [sixels >> bit & 1 for bit in range(6)]
    assert np.array_equal(rows, PIXELS[..., 0] > 0)


def test_images_are_used_only_where_they_are_known_to_work():
    found = [
        graphics.protocol(names)
        for names in ({"TERM": "xterm-kitty"}, {"TERM": "xterm-kitty", "TMUX": "1"}, {"WT_SESSION": "1"}, {})
    ]
    assert found == ["kitty", "blocks", "sixel", "blocks"]
