"""`follow_ink`: what the prosthetist drew on the limb, taken into a design in one step."""

from socketassist.core.errors import InputError
from socketassist.design.place_words import INKED
from socketassist.design.proposal import Design
from socketassist.fitting.colour.drawn_lines import drawn_lines


def follow_ink(design: Design, *, trimline: bool = True, areas: bool = True) -> Design:
    """The design with the drawn trimline, and with an outline `outline.ink_NAME` for each drawn area.

    Ink doesn't say how deep an area is, so each starts at 0 mm. One that was taken before stays as it is.
    Raises `InputError` with the code `no_colour` or `no_ink` where there is nothing to take.
    """
    if design.limb.colours is None:
        raise InputError("the scan has no colour, so no ink can be seen on it.", code="no_colour")
    drawn = drawn_lines(design.limb)
    line, loops = drawn.trimline if trimline else None, drawn.areas if areas else {}
    if line is None and not loops:
        wanted = " or ".join(["trimline"] * trimline + ["closed outline"] * areas)
        raise InputError(f"no inked {wanted} was found. Trace the line by hand instead.", code="no_ink")
    for name, loop in loops.items():
        if INKED + name not in design.edits.outlines:
            design = design.add_outline(INKED + name, loop, 0)
    return design if line is None else design.follow_trimline(line)


def taken_from_ink(before: Design, after: Design) -> str:
    """What `follow_ink` changed, and what is left to do, in a sentence or two."""
    count = len(after.edits.outlines.keys() - before.edits.outlines.keys())
    added = "1 inked area was" if count == 1 else f"{count} inked areas were"
    sentences = ["The trimline follows the ink."] * (
        after.edits.drawn_trimline != before.edits.drawn_trimline
    )
    sentences += [f"{added} added at 0 mm: give a depth to each that you want."] * bool(count)
    return " ".join(sentences) or "The design follows the ink already."
