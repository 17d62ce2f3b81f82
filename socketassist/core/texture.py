"""Colour that is finer than a mesh's vertices: images laid on its faces, or a colour for each face."""

from dataclasses import dataclass

import numpy as np

from socketassist.geometry.arrays import Array, Value, read_only

NO_IMAGE = -1


@dataclass(frozen=True, eq=False)
class Texture(Value):
    """How each of a scan's m faces is coloured. Colours are sRGB, from 0 to 255.

    A face with an image shows it. Any other blends the colours of its corners.
    """

    corner_colours: Array  # (m, 3, 3) uint8
    images: tuple[Array, ...] = ()  # each (height, width, 3) uint8
    image_numbers: Array | None = None  # (m,): a place in `images`, or NO_IMAGE
    uv: Array | None = None  # (m, 3, 2): from the image's lower left corner; it repeats outside 0 to 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "images", tuple(map(read_only, self.images)))
        super().__post_init__()

    def colours_at(self, faces: Array, weights: Array) -> Array:
        """(k, 3) uint8: the colours at places given by (k,) faces and (k, 3) barycentric weights."""
        colours = blend(self.corner_colours[faces], weights).round().astype(np.uint8)
        if self.uv is not None and self.image_numbers is not None:
            uv, numbers = blend(self.uv[faces], weights), self.image_numbers[faces]
            for number, image in enumerate(self.images):
                colours[numbers == number] = pixels_at(image, uv[numbers == number])
        return colours


def blend(corner_values: Array, weights: Array) -> Array:
    """(k, d): each face's (k, 3, d) corner values at its (k, 3) barycentric weights."""
    return np.einsum("kc,kcd->kd", weights, corner_values)


def pixels_at(image: Array, uv: Array) -> Array:
    """(..., 3): the image's nearest pixels to (..., 2) texture coordinates."""
    height, width = image.shape[:2]
    within = np.where((uv < 0) | (uv > 1), uv % 1, uv)
    columns = np.minimum((within[..., 0] * width).astype(int), width - 1)
    rows = np.minimum(((1 - within[..., 1]) * height).astype(int), height - 1)
    return image[rows, columns]
