"""What a clinic's library advised for one design. It is kept with the case, which opens without it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from socketassist.core.flags import Flag
from socketassist.geometry.arrays import Array, Value


@dataclass(frozen=True, eq=False)
class PastCase(Value):
    """One of the clinic's limbs with its socket, on a coarse grid, as a right limb in its own frame."""

    id: str
    distance: float  # RMS between the two skins, in mm
    style: str
    comfort: float | None
    measures: Mapping[str, float]
    zones: Mapping[str, float]
    # A saved case leaves these out, as they are another patient's shape.
    socket: Array | None = None  # (rings, spokes, 3)
    depth: Array | None = None  # (rings, spokes)
    trim: Array | None = None  # (spokes,): the fractional ring of the trimline


@dataclass(frozen=True, eq=False)
class LibraryAdvice(Value):
    """Whether a library shaped a design, why, and the clinic's own ranges and most similar cases."""

    used: bool  # whether the learned design replaced the template's
    reason: str
    cases: int
    synthetic: bool
    learned_error_mm: float | None  # leaving out one patient at a time
    template_error_mm: float | None
    ranges: Mapping[str, tuple[float, float]]  # the 10th and 90th percentiles of each zone and sizing
    similar: tuple[PastCase, ...]

    def annotate(self, flags: Iterable[Flag]) -> Iterator[Flag]:
        """The flags, with the clinic's own range beside each published one."""
        for flag in flags:
            if flag.code in ("zone_depth", "sizing") and flag.subject in self.ranges:
                low, high = self.ranges[flag.subject]
                whose = "The synthetic clinic's" if self.synthetic else "This clinic's"
                unit = "%" if flag.code == "sizing" else "mm"
                flag = replace(
                    flag, message=f"{flag.message} {whose} own range is {low:z.1f} to {high:z.1f} {unit}."
                )
            yield flag
