"""Dots and ink as marks: the fit is made again with what was found and named on the skin."""

from socketassist.core.errors import FitError, InputError
from socketassist.core.flags import Flag
from socketassist.fitting.colour.chart_colours import sampled_colours, skin_samples
from socketassist.fitting.colour.dot_names import name_dots
from socketassist.fitting.colour.dots import find_dots
from socketassist.fitting.colour.ink_marks import InkedSkin, Reading, with_ink
from socketassist.fitting.skin import SkinSearch
from socketassist.geometry.arrays import Array


def with_skin_marks(skin: SkinSearch, unmarked: SkinSearch | None) -> tuple[SkinSearch, Array, list[Flag]]:
    """For a coloured scan: the skin with its dots and ink as marks, its chart's colours, and any flags.

    `unmarked` is the same search without the user's marks, if the limb can be found so.
    """
    samples = skin_samples(skin.scan, skin.located.mm_per_unit)

    def colours_of(search: SkinSearch) -> Array:
        return sampled_colours(*samples, search.frame, search.charted.chart)

    colours = colours_of(skin)
    dotted, dot_flags = _with_dots(skin, colours)
    colours = colours if dotted is skin else colours_of(dotted)
    if type(dotted) is not SkinSearch:  # it is of a socket's shell, on which nobody palpates
        return dotted, colours, dot_flags
    before = Reading.of(unmarked, colours_of(unmarked)) if unmarked and skin.marks else None
    inked, ink_flags = with_ink(dotted, colours, before)
    if isinstance(inked, InkedSkin):
        colours = inked.renumbered(colours) if inked.without_ink else colours_of(inked)
    return inked, colours, [*dot_flags, *ink_flags]


def _with_dots(skin: SkinSearch, colours: Array) -> tuple[SkinSearch, list[Flag]]:
    dots = name_dots(skin, find_dots(skin.charted.chart, colours))
    if not dots.named:
        return skin, list(dots.flags())
    dotted = skin.with_marks(
        {**{name: at / skin.located.mm_per_unit for name, at in dots.named.items()}, **skin.marks}
    )
    try:
        _ = dotted.charted
    except (InputError, FitError):
        return skin, list(dots.flags(used=False))
    return dotted, list(dots.flags())
