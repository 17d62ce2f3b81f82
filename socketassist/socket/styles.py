"""Choosing the template that a limb's socket is designed from, or judged by."""

from collections.abc import Mapping

from socketassist.core.limb import Limb
from socketassist.core.template import Template
from socketassist.formats.files import StrPath
from socketassist.formats.templates import load_template
from socketassist.socket.layout import Layout

Style = Template | StrPath | Mapping[str, float] | None  # None is the one recommended for the limb


def lay_out(limb: Limb, style: Style, liner_mm: float) -> Layout:
    if not isinstance(style, Template):
        style = load_template(
            limb.level.name, limb.level.recommend(limb).template if style is None else style
        )
    return Layout.of(limb, style, liner_mm)
