"""Small array helpers that the whole package shares."""

from collections.abc import Mapping
from dataclasses import fields
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

TINY = 1e-12


def read_only(values: Array) -> Array:
    """A view that can't be written to."""
    view = values.view()
    view.flags.writeable = False
    return view


def _frozen(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return read_only(value)
    if isinstance(value, Mapping):
        return MappingProxyType({key: _frozen(item) for key, item in value.items()})
    return value


class Value:
    """A base for frozen dataclasses that makes their arrays and mappings read-only too."""

    def __post_init__(self) -> None:
        vars(self).update({name: _frozen(value) for name, value in vars(self).items()})

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        """Read-only mappings can't be copied or sent to another process as they are."""
        values = (getattr(self, field.name) for field in fields(self))  # type: ignore[arg-type]
        return type(self), tuple(dict(value) if isinstance(value, Mapping) else value for value in values)


def dot(a: Array, b: Array) -> Array:
    """Dot products along the last axis."""
    return np.einsum("...i,...i->...", a, b)


def norm(vectors: Array) -> Array:
    """Lengths along the last axis."""
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Array) -> Array:
    """The vectors at length 1. A zero vector stays zero."""
    return vectors / np.maximum(norm(vectors), TINY)[..., None]


def rms(values: Array) -> float:
    """The root mean square."""
    return float(np.sqrt(np.mean(np.square(values))))


def smoothstep(x: Array | float, start: Array | float, stop: Array | float) -> Array:
    """0 up to `start`, 1 from `stop` on, and a smooth ramp between."""
    t = np.clip((np.asarray(x) - start) / (np.asarray(stop) - start), 0.0, 1.0)
    return t * t * (3 - 2 * t)


def wrap(angle: Array | float) -> Array:
    """Radians, brought into -pi to pi."""
    return angle - 2 * np.pi * np.floor(np.asarray(angle) / (2 * np.pi) + 0.5)


def bell(x: Array | float, centre: Array | float, sd: float) -> Array:
    """A Gaussian with a peak of 1."""
    return np.exp(-0.5 * ((np.asarray(x) - centre) / sd) ** 2)


def cells_in_boxes(low: Array, high: Array) -> tuple[Array, Array, Array]:
    """Every whole-numbered (row, column) inside each of the (n, 2) boxes, as (box, row, column)."""
    first = np.ceil(low).astype(np.int64)
    rows, columns = np.maximum(np.floor(high).astype(np.int64) - first + 1, 0).T
    box, row = _counted_out(first[:, 0], rows * (columns > 0))
    strip, column = _counted_out(first[:, 1].take(box), columns.take(box))
    return box.take(strip), row.take(strip), column


def _counted_out(starts: Array, counts: Array) -> tuple[Array, Array]:
    """Every range of `counts` whole numbers from `starts`, end to end, as (range, number)."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (starts + counts - np.cumsum(counts)).take(owner)


def random_field(points: Array, scale: float, rng: np.random.Generator, waves: int = 24) -> Array:
    """A smooth random value of unit variance at each point, correlated over about `scale`."""
    phase = points @ rng.normal(0, 1 / scale, (3, waves)) + rng.uniform(0, 2 * np.pi, waves)
    return np.cos(phase.astype(np.float32)).sum(-1) * np.sqrt(2 / waves)
