"""Dots as marks: the skin is searched again with the dots that were found and named on it."""

from socketassist.core.errors import FitError, InputError
from socketassist.core.flags import Flag
from socketassist.fitting.colour.chart_colours import chart_colours
from socketassist.fitting.colour.dot_names import name_dots
from socketassist.fitting.colour.dots import find_dots
from socketassist.fitting.skin import SkinSearch
from socketassist.geometry.arrays import Array


def with_dots(skin: SkinSearch) -> tuple[SkinSearch, Array | None, list[Flag]]:
    """The skin with its dots among its marks, the colours on its chart, and any flag about the dots."""
    if (colours := _colours(skin)) is None:
        return skin, None, []
    dots = name_dots(skin, find_dots(skin.charted.chart, colours))
    if not dots.named:
        return skin, colours, list(dots.flags())
    dotted = skin.with_marks(
        {**{name: at / skin.located.mm_per_unit for name, at in dots.named.items()}, **skin.marks}
    )
    try:
        return dotted, _colours(dotted), list(dots.flags())
    except (InputError, FitError):
        return skin, colours, list(dots.flags(used=False))


def _colours(skin: SkinSearch) -> Array | None:
    return chart_colours(skin.scan, skin.located.mm_per_unit, skin.frame, skin.charted.chart)
