"""Choosing the template that a limb's socket is designed from, or judged by."""

from collections.abc import Mapping

from socketassist.core.limb import Limb
from socketassist.core.template import Template
from socketassist.formats.files import StrPath
from socketassist.formats.templates import load_suspension, load_template, suspended
from socketassist.socket.layout import Layout

Style = Template | StrPath | Mapping[str, float] | None  # None is the one recommended for the limb


def lay_out(
    limb: Limb, style: Style, liner_mm: float, suspension: StrPath | None = None, *, as_is: bool = False
) -> Layout:
    """A style on a limb. With no style, it is the suspension's or else the one recommended for the limb."""
    level = limb.level
    if style is None and suspension is not None:
        style = load_suspension(level.name, suspension).style
    if not isinstance(style, Template):
        style = load_template(level.name, level.recommend(limb).template if style is None else style)
    if suspension is not None:
        style = suspended(style, suspension)
    return Layout.of(limb, style.without_rectification() if as_is else style, liner_mm)
