"""A socket measured on its limb. A proposed socket is judged by its surface, as any other would be."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from socketassist.flags import Flag
from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.chart import Chart
from socketassist.limb import Limb
from socketassist.review.layout import Layout

LIGHT_SMOOTHING_MM = 1.5


@dataclass(frozen=True, eq=False)
class Review(Value):
    layout: Layout
    socket: Chart  # on the limb's rays, in the limb's frame
    trim: Array  # (spokes,): the fractional ring of the trimline
    depth: Array  # (rings, spokes): positive for a carve
    zones: Mapping[str, float]  # each zone's peak depth
    sizing: Mapping[str, float]  # per cent
    flags: tuple[Flag, ...] = ()

    @classmethod
    def of(cls, layout: Layout, socket: Chart, trim: Array) -> "Review":
        depth = layout.limb.chart.blur(layout.depth(socket), LIGHT_SMOOTHING_MM)
        sizing = dict(zip(layout.template.sizing, layout.changes_percent(socket).tolist(), strict=True))
        return cls(layout, socket, trim, depth, peaks(layout, depth), sizing)

    @property
    def limb(self) -> Limb:
        return self.layout.limb


def peaks(layout: Layout, depth: Array) -> dict[str, float]:
    """Each zone's depth: the value furthest from zero in its middle."""
    cores = {name: depth.ravel()[core] for name, core in layout.cores.items()}
    return {name: float(values[np.abs(values).argmax()]) for name, values in cores.items()}
