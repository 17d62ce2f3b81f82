"""One thing taken out of a scan, and the flag that reports it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag
from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.mesh import Mesh

KNOWN_WITHIN_MM = Figure(2.0, "assumed", "two prosthetists' sockets for one limb differ by about this much")
# For each kind: what was done, and how to avoid it.
WORDS = {
    "outer_wall": ("The scan is of a hollow cast, so its inner wall was used.", "Check that this is meant."),
    "table": (
        "A table or a wall that touched the limb was removed.",
        "Scan with the limb free on all sides.",
    ),
    "support": ("What the limb's end rested on was removed.", "Scan with the limb's end free."),
    "cap": ("A flat cap over the unscanned end was removed.", "Scan the end again, from below."),
    "open_end": ("The limb's end wasn't scanned.", "Scan the end again, from below."),
    "pin": ("A liner's pin and umbrella were removed.", "Scan again with the pin unscrewed."),
    "fingers": ("Fingers, or something like them, were removed.", "Scan again with no hand on the limb."),
}


@dataclass(frozen=True, eq=False)
class Removal(Value):
    """Faces that aren't limb, and the skin that takes their place, in the chart's coordinates."""

    kind: str  # a key of `WORDS`
    faces: Array  # (faces,): which of the mesh's go
    patch: Mesh | None = None
    error_mm: float = 0.0  # how far the patch may be from the skin that it stands for
    rebuilt: str = ""  # what the patch is, as a sentence


def removal_flags(removals: Sequence[Removal]) -> Iterator[Flag]:
    """One flag for each. It is an alert where the hidden skin can't be told closely enough."""
    for removal in removals:
        done, advice = WORDS[removal.kind]
        message, doubtful = f"{done} {removal.rebuilt}".strip(), removal.error_mm > KNOWN_WITHIN_MM.value
        if doubtful:
            message += f" That may be {removal.error_mm:.0f} mm out."
            advice += " Or check the shape there against the patient."
        yield Flag(
            "end_rebuilt" if removal.kind in ("cap", "open_end") else "not_limb_removed",
            "alert" if doubtful else "warning" if removal.error_mm > KNOWN_WITHIN_MM.value / 2 else "info",
            "scan",
            message,
            advice,
            KNOWN_WITHIN_MM.citation,
            removal.error_mm,
            (0.0, KNOWN_WITHIN_MM.value),
        )
