"""What to know about a design's interface."""

from collections.abc import Iterator, Mapping
from typing import Any

from socketassist.core.flags import Flag
from socketassist.core.interface import Interface
from socketassist.core.template import Template
from socketassist.socket.suiting import applied_reduction

_FROM_THE_INPUTS = "derived: what was given about the interface"


def interface_flags(style: Template, interface: Interface, intended_ply: int) -> Iterator[Flag]:
    """One that wasn't stated is only for information: the first page of the report says so in any case."""
    if style.as_is:
        return
    if not interface.stated:
        assumed = "no liner is allowed for" if intended_ply else "a hard socket on skin is assumed"
        advice = "Say whether the patient wears a liner, socks or neither, and what the limb had on."
        advice = "This style is meant for a liner. " * style.for_liner + advice
        message = f"The interface wasn't stated, so {assumed}."
        yield Flag("interface_not_stated", "info", "interface", message, advice, _FROM_THE_INPUTS)
    elif style.for_liner and not interface.has_liner:
        message = "This style relies on a liner to spread the load, and none is worn."
        advice = "Name the liner, or choose a style with reliefs that suit a hard socket."
        yield Flag("style_needs_liner", "warning", "interface", message, advice, _FROM_THE_INPUTS)
    if interface.liner and (reduction := interface.liner.reduction):
        usual = f"{reduction.top_percent:g} % of girth at the top and {reduction.end_percent:g} % at the end"
        use = "The socket is sized by it."
        if not applied_reduction(style, interface):
            use = "This style has its own sizing, which is used instead."
        message = f"The usual reduction in girth over this liner is {usual}. {use}"
        advice = "Compare it with the instructions of the liner's maker."
        yield Flag("liner_reduction", "info", "interface", message, advice, reduction.citation)
    if child := interface.child:
        advice = "Gentle depths, the soft end and the room to grow can each be switched off."
        advice += " The shell holds the pad; over the mould, form the socket on the pad." * bool(
            interface.pad_mm
        )
        if held := style.suspension:
            advice += f" {held.label} leaves no place for an end pad." * bool(held.seat)
            advice += f" {held.label} would leak through socks for growth." * held.airtight
        message = f"The socket is made as for a child: {interface.for_child()}."
        yield Flag("child_allowance", "info", "interface", message, advice, child.citation)


def overruled_pad_flags(interface: Interface, settings: Mapping[str, Any]) -> Iterator[Flag]:
    """The report promises a child's end pad, so it must say when the fabrication settings take from it."""
    made_mm = 0 if settings.get("distal_pad") is False else settings.get("distal_pad_mm") or interface.pad_mm
    if made_mm < interface.pad_mm:
        made = f"only {made_mm:g} mm" if made_mm else "none"
        message = f"The design counts on an end pad of {interface.pad_mm:g} mm, and {made} is made."
        advice = "Restore the pad's settings, or switch off the soft end and the room to grow."
        yield Flag("child_pad", "warning", "distal_end", message, advice, _FROM_THE_INPUTS, made_mm)
