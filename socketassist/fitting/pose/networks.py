"""The small networks of the fit, written once for NumPy and for training.

Images are (batch, channels, rings, spokes) and wrap around along the spokes.
"""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from socketassist.geometry.arrays import Array

POSE_OUTPUTS = 7  # shift, turn, log scale


class Layers(Protocol):
    def conv(self, name: str, x: Any, channels: int, stride: int = 1) -> Any:
        """A 3 x 3 convolution and a ReLU."""

    def mix(self, name: str, x: Any, channels: int) -> Any:
        """A 1 x 1 convolution."""

    def double(self, x: Any) -> Any:
        """Each pixel repeated 2 x 2."""

    def dropout(self, x: Any, share: float, patch: tuple[int, int] = (1, 1)) -> Any:
        """While training, this share of the patches is blanked."""


def search(layers: Layers, image: Any) -> tuple[Any, Any, Any]:
    """For each cell of a tube at half resolution: is the joint here, facing this way?

    Returns the cells' logits for a right and for a mirrored limb, each cell's pose, and the logits of
    "not a limb's end" and "no joint in view".
    """
    fine = layers.conv("fine2", layers.conv("fine1", image, 24, 2), 24)
    middle = layers.conv("middle1", fine, 48, 2)
    middle = middle + layers.conv("middle2", middle, 48)
    coarse = layers.conv("coarse1", middle, 64, 2)
    coarse = coarse + layers.conv("coarse3", layers.conv("coarse2", coarse, 64), 64)
    coarse = coarse + layers.mix("context", coarse.mean((2, 3))[..., None, None], 64)
    coarse = coarse + layers.conv("coarse5", layers.conv("coarse4", coarse, 64), 64)
    middle = layers.conv("middle3", middle + layers.double(layers.mix("up1", coarse, 48)), 48)
    fine = layers.conv("fine3", fine + layers.double(layers.mix("up2", middle, 24)), 32)
    cells = layers.mix("cells", fine, 2 + POSE_OUTPUTS)
    return cells[:, :2], cells[:, 2:], layers.mix("absent", coarse, 2).mean((2, 3))


def outline(layers: Layers, image: Any, outputs: int) -> Any:
    """For a window around the joint: corrections to the pose and landmarks, from its broad shape.

    One heavily regularised layer has to weigh many weak cues, and so carries over from synthetic limbs
    to real ones better than `detail`, which finds the generator's sharpest cues and trusts them.
    """
    count, channels, rings, spokes = image.shape
    coarse = image.reshape(count, channels, rings // 3, 3, spokes // 2, 2).mean((3, 5))
    size, relief = coarse[:, :2], layers.dropout(coarse[:, 2:4], 0.35, (2, 4))
    even = 12 * coarse[:, 4:].mean((2, 3))
    parts = {"size": size, "relief": relief, "even": even}
    hidden: Any = sum(layers.mix(name, x.reshape(count, -1, 1, 1), 192) for name, x in parts.items())
    return layers.mix("outline", layers.dropout(hidden.clip(0), 0.2), outputs)[..., 0, 0]


def detail(layers: Layers, image: Any, outputs: int) -> tuple[Any, Any]:
    """The same corrections from local shape, and the logs of their mean absolute errors."""
    x = layers.conv("fine2", layers.conv("fine1", image, 24, 2), 24)
    x = layers.conv("middle1", x, 48, 2)
    x = x + layers.conv("middle3", layers.conv("middle2", x, 48), 48)
    x = layers.conv("coarse1", x, 64, 2)
    x = x + layers.conv("coarse2", x, 64)
    x = layers.conv("coarse3", x, 24)
    x = layers.mix("dense", x.reshape(len(x), -1, 1, 1), 160).clip(0)
    x = layers.mix("answer", x, 2 * outputs)[..., 0, 0]
    return x[:, :outputs], x[:, outputs:]


class Trained:
    """`Layers` in NumPy. Each weight matrix ends with a row of biases."""

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = {name: matrix.astype(np.float32) for name, matrix in weights.items()}

    def conv(self, name: str, x: Array, channels: int, stride: int = 1) -> Array:
        x = np.pad(np.concatenate([x[..., -1:], x, x[..., :1]], axis=3), ((0, 0), (0, 0), (1, 1), (0, 0)))
        patches = np.lib.stride_tricks.sliding_window_view(x, (3, 3), axis=(2, 3))[:, :, ::stride, ::stride]
        columns = patches.transpose(0, 1, 4, 5, 2, 3).reshape(len(x), -1, *patches.shape[2:4])
        return np.maximum(self.mix(name, columns, channels), 0)

    def mix(self, name: str, x: Array, channels: int) -> Array:
        matrix = self.weights[name]
        mixed = matrix[:-1].T @ x.reshape(*x.shape[:2], -1) + matrix[-1, :, None]
        return mixed.reshape(len(x), channels, *x.shape[2:])

    def double(self, x: Array) -> Array:
        return x.repeat(2, axis=2).repeat(2, axis=3)

    def dropout(self, x: Array, share: float, patch: tuple[int, int] = (1, 1)) -> Array:
        return x
