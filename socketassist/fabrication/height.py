"""How far above the floor a socket stands, which sets the length of what goes under it."""

from collections.abc import Iterator

from socketassist.fabrication.parts import Dimension
from socketassist.fabrication.specification import Specification
from socketassist.geometry.frames import Frame

END_TO_FLOOR, FITTING_TO_FLOOR, PYLON_CHANGE = "end_to_floor_mm", "fitting_to_floor_mm", "pylon_change_mm"


def raised_mm(specification: Specification) -> float:
    """How much higher than planned the fittings have stood the limb."""
    return specification.transfer.raised_mm if specification.transfer else 0.0


def datum_above_mm(specification: Specification, frame: Frame) -> float:
    """The datum's height in an upright frame that is given in the limb's."""
    limb = specification.design.limb
    return float(frame.to_local(limb.local(limb.level.datum))[2])


def fitting_height_mm(specification: Specification, bench: Frame) -> float | None:
    """From the distal fitting's face to the floor, or None where the patient's height isn't known."""
    if (datum_mm := specification.builder.datum_height_mm(specification)) is None:
        return None
    return datum_mm + raised_mm(specification) - datum_above_mm(specification, bench)


def height_dimensions(specification: Specification, bench: Frame) -> Iterator[Dimension]:
    """The heights above the floor, and how the pylon differs from the one that was tried."""
    if (face_mm := fitting_height_mm(specification, bench)) is not None:
        is_measured = dict(specification.fabrication).get(specification.builder.height_setting)
        about = "Standing, in the shoe." if is_measured else "An estimate from the patient's height."
        end_mm = float(bench.to_local(specification.design.review.socket.points)[..., 2].min())
        yield Dimension(
            END_TO_FLOOR, "Socket's inner end to the floor", round(face_mm + end_mm, 1), about=about
        )
        about = f"For the adapters, the pylon and all below it, with the shoe. {about}"
        yield Dimension(FITTING_TO_FLOOR, "Adapter to the floor", round(face_mm, 1), about=about)
    if transfer := specification.transfer:
        longer_mm = datum_above_mm(specification, transfer.pylon) - datum_above_mm(specification, bench)
        about = f"Against version {transfer.version}'s, as it was before its fitting. Negative is shorter. "
        about += "It allows for any change in the height of the base."
        yield Dimension(PYLON_CHANGE, "Pylon, longer by", round(longer_mm, 1) + 0.0, about=about)
