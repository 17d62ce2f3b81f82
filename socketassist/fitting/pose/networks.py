"""The small networks of the fit, written once for NumPy and for training.

Images are (batch, channels, rings, spokes) and wrap around along the spokes.
"""

from collections.abc import Mapping
from enum import IntEnum
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from socketassist.geometry.arrays import Array
from socketassist.population.population import Population

POSE_OUTPUTS = 7  # shift, turn, log scale
# In a mirror, the shift along x and the turns about y and z change sign.
MIRRORED_POSE = np.array([-1, 1, 1, 1, -1, -1, 1])


class Kind(IntEnum):
    """What the search takes one end of a tube for."""

    OBJECT = 0  # or a limb's top, and not its tip
    NO_JOINT = 1  # a limb's end, or a plain tube, with no joint in view
    OTHER_LEVEL = 2
    INTACT = 3  # it ends in a hand or a foot
    JOINT = 4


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

    Returns the cells' logits for a right and for a mirrored limb, each cell's pose, and the logit of each
    other `Kind`.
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
    return cells[:, :2], cells[:, 2:], layers.mix("absent", coarse, Kind.JOINT).mean((2, 3))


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
        self._kernels: dict[str, Array] = {}

    # Channels lie last in memory, so that a patch is a few long runs and a layer is one matrix product.
    def conv(self, name: str, x: Array, channels: int, stride: int = 1) -> Array:
        count, depth, rings, spokes = x.shape
        if name not in self._kernels:
            self._kernels[name] = (
                self.weights[name][:-1].reshape(depth, 9, -1).swapaxes(0, 1).reshape(-1, channels)
            )
        padded = np.zeros((count, rings + 2, spokes + 2, depth), np.float32)
        padded[:, 1:-1, 1:-1] = x.transpose(0, 2, 3, 1)
        padded[:, :, 0], padded[:, :, -1] = padded[:, :, -2], padded[:, :, 1]
        image, ring, spoke, channel = padded.strides
        shape = count, -(-rings // stride), -(-spokes // stride)
        strides = image, stride * ring, stride * spoke, ring, channel
        patches = np.ndarray((*shape, 3, 3 * depth), np.float32, padded, 0, strides)
        result = patches.reshape(-1, 9 * depth) @ self._kernels[name] + self.weights[name][-1]
        return np.maximum(result, 0, out=result).reshape(*shape, channels).transpose(0, 3, 1, 2)

    def mix(self, name: str, x: Array, channels: int) -> Array:
        matrix, pixels = self.weights[name], x.transpose(0, 2, 3, 1)
        mixed = pixels.reshape(-1, x.shape[1]) @ matrix[:-1] + matrix[-1]
        return mixed.reshape(*pixels.shape[:3], -1).transpose(0, 3, 1, 2)

    def double(self, x: Array) -> Array:
        return x.transpose(0, 2, 3, 1).repeat(2, axis=2).repeat(2, axis=1).transpose(0, 3, 1, 2)

    def dropout(self, x: Array, share: float, patch: tuple[int, int] = (1, 1)) -> Array:
        return x


@lru_cache(maxsize=4)
def trained(population: Population) -> tuple[Trained, Trained]:
    """A population's layers for the search, and for the refinement."""
    return Trained(population.search), Trained(population.refine)
