"""Decoding textures within a bound on memory and time. One that can't be used is passed over."""

import io
import math
import warnings
from collections.abc import Callable, Sequence

import numpy as np

from socketassist.geometry.arrays import Array

ImageFile = Callable[[], bytes]  # reads it; parts that share an image share this object

FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "TGA")
IMAGE_LIMIT_MB = 200
KEPT_PIXELS = 4096**2  # of all images together: 50 MB, and about 0.2 mm on a scan of a whole leg
MAX_PIXELS = 8192**2  # of one image as it is decoded, at four bytes each
MAX_TOTAL_PIXELS = 8 * MAX_PIXELS  # some seconds of decoding


def decode_images(files: Sequence[ImageFile]) -> list[Array | None]:
    """Each image as (height, width, 3) uint8, or None if it is missing, damaged or too large."""
    from PIL import Image

    images: list[Array | None] = []
    allowance = MAX_TOTAL_PIXELS
    for read in files:
        try:
            with warnings.catch_warnings(action="ignore"):  # Pillow warns of sizes that are bounded here
                image: Image.Image = Image.open(io.BytesIO(read()), formats=FORMATS)
                shrink = math.ceil(math.sqrt(image.width * image.height * len(files) / KEPT_PIXELS))
                size = max(image.width // shrink, 1), max(image.height // shrink, 1)
                image.draft("RGB", size)  # a JPEG then decodes straight to a smaller size
                if image.width * image.height > min(MAX_PIXELS, allowance):
                    raise ValueError("too large")
                allowance -= image.width * image.height
                if image.mode not in ("RGB", "RGBA"):
                    image = image.convert("RGB")
                images.append(np.asarray(image.resize(size, Image.Resampling.BOX).convert("RGB")))
        except Exception:  # Pillow's decoders raise whatever a damaged file happens to cause
            images.append(None)
    return images
