"""Red for a carve and blue for a relief: a scale that readers with colour blindness can follow too."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from socketassist.geometry.arrays import Array
from socketassist.geometry.spine import interpolate

SCALE_MM, ERROR_MM, THICK_MM = 8.0, 2.0, 40.0
SKIN = np.array([0.87, 0.80, 0.74])
BONE = np.array([0.97, 0.95, 0.86])
RIGID, FLEXIBLE = np.array([0.8, 0.84, 0.88]), np.array([0.55, 0.78, 0.72])
PRESSURE_TOPS_KPA = (40.0, 80.0, 120.0, 160.0, 240.0, 320.0)  # and then multiples of the last
HEADROOM = 1.15  # of a new pressure scale, so that it also covers the refined answer and a small edit
LEAST_USED = 1 / 3  # of a pressure scale: lower peaks would all look alike
INK = np.array([0.13, 0.16, 0.2])
_STOPS = np.array(
    [(0.1, 0.3, 0.62), (0.42, 0.66, 0.84), (0.96, 0.96, 0.95), (0.95, 0.58, 0.44), (0.66, 0.08, 0.14)]
)


def depth_colours(depth_mm: Array) -> Array:
    """(..., 3) from 0 to 1: red for a carve and blue for a relief."""
    return interpolate(depth_mm, SCALE_MM * np.array([-1, -0.4, 0, 0.4, 1]), _STOPS)


def error_colours(smaller_mm: Array) -> Array:
    """The same for a made socket's errors, which are far smaller. What wasn't seen is NaN, and grey."""
    paint = depth_colours(np.nan_to_num(smaller_mm) * SCALE_MM / ERROR_MM)
    return np.where(np.isnan(smaller_mm)[..., None], 0.6, paint)


def tissue_colours(thickness_mm: Array) -> Array:
    """Dark where the cover is thin."""
    stops = np.array(
        [(0.25, 0.05, 0.35), (0.6, 0.25, 0.5), (0.93, 0.6, 0.4), (0.99, 0.9, 0.65), (1, 0.99, 0.94)]
    )
    return interpolate(thickness_mm, THICK_MM * np.array([0, 0.15, 0.35, 0.65, 1]), stops)


def usage_colours(percent: Array) -> Array:
    """Dark where the wall uses all of its strength."""
    return tissue_colours(THICK_MM * (1 - np.asarray(percent) / 100))


def pressure_top_kpa(peaks_kpa: Iterable[float], shown_kpa: float = 0.0) -> float:
    """The top of a scale that covers the peaks.

    One that is `shown_kpa` already is kept while it serves, so that an edit seldom changes what a colour
    means.
    """
    peak, most = max(peaks_kpa, default=0), PRESSURE_TOPS_KPA[-1]
    if LEAST_USED * shown_kpa < peak <= shown_kpa:
        return shown_kpa
    wanted = HEADROOM * peak
    return next((top for top in PRESSURE_TOPS_KPA if wanted <= top), most * math.ceil(wanted / most))


def pressure_palette(top_kpa: float) -> Callable[[Array], Array]:
    """Dark where the pressure is high."""
    return lambda kpa: tissue_colours(THICK_MM * (1 - np.asarray(kpa) / top_kpa))
