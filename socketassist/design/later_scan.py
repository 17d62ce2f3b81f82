"""What to know about a design that was carried over to a later scan."""

from collections.abc import Iterator

from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag
from socketassist.core.limb import Limb

LINER_SIGN_MM = Figure(2.0, "assumed", "the skin over bone hardly moves as a limb shrinks or swells")


def later_scan_flags(limb: Limb, liner_mm: float) -> Iterator[Flag]:
    """How the limb has changed since its earlier scan, given the liner that is added to this one."""
    if not (earlier := limb.record and limb.record.earlier):
        return
    yield from (flag for flag in earlier.flags if flag.code == "other_limb")  # which may explain the rest
    thicker_mm = earlier.thicker_mm
    if abs(unexplained := thicker_mm + liner_mm - earlier.liner_mm) > LINER_SIGN_MM.value < abs(thicker_mm):
        yield _liner_changed(thicker_mm, unexplained, liner_mm)
    all_over = abs(thicker_mm) > LINER_SIGN_MM.value  # then the change of shape is the liner's
    yield from (flag for flag in earlier.flags if flag.code != "other_limb" and not all_over)
    if earlier.shaped_by_hand:
        yield Flag(
            "handwork_carried",
            "warning",
            "socket",
            "Shaping by hand from the earlier scan follows the anatomy here, and not any ink on this scan.",
            "Check that each patch, outline, stroke and drawn trimline is still where you want it.",
            "derived: the two scans, laid over each other by their bones",
        )


def _liner_changed(thicker_mm: float, unexplained_mm: float, liner_mm: float) -> Flag:
    if unexplained_mm < 0:
        cause = "The earlier scan seems to have been taken over a liner, and this one without it."
        advice = f"Give the liner's thickness, about {liner_mm - unexplained_mm:.0f} mm."
    elif liner_mm:
        cause = f"It seems to have been scanned over its liner, so the {liner_mm:.3g} mm liner counts twice."
        advice = "Say that the liner is in the scan, set its thickness to 0, or scan the bare limb."
    else:
        cause = "It seems to have been scanned over a liner or a sock."
        advice = "Go on only if the patient will wear that in the socket."
    message = (
        f"The limb is {abs(thicker_mm):.0f} mm {'thicker' if thicker_mm > 0 else 'thinner'} all over, "
        f"even over bone. {cause}"
    )
    return Flag("liner_changed", "alert", "liner", message, advice, LINER_SIGN_MM.citation, thicker_mm)
