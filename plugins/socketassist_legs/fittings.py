"""Whether an adapter suits a leg, its patient's weight and its suspension."""

from collections.abc import Iterator

from socketassist.plugin import Design, Figure, Flag
from socketassist.toolkits.solids import DistalFitting

ADULT_KG = Figure(60.0, "assumed", "an adult whose weight isn't given weighs at least this")


def weight_beside(weight_kg: float, limit_kg: float) -> str:
    """A weight to four figures, or in full where that would read as its limit."""
    short = f"{weight_kg:.4g}"
    return f"{weight_kg:g}" if float(short) == limit_kg else short


def fitting_flags(design: Design, fitting: DistalFitting) -> Iterator[Flag]:
    """An alert for each reason not to use this adapter. An adapter with any isn't offered."""
    weight, limit = design.limb.patient.weight_kg, fitting.max_weight_kg
    if not fitting.bears_weight:
        message = f"The adapter is not made to be stood on: {fitting.title}."
        yield Flag("wrong_fitting", "alert", "fitting", message, "Choose a leg's adapter.", fitting.citation)
    if limit and (weight > limit if weight else limit < _least_weight_kg(design)):
        patient = (
            f"the patient weighs {weight_beside(weight, limit)} kg" if weight else "this limb is an adult's"
        )
        yield Flag(
            "fitting_overloaded",
            "alert",
            "fitting",
            f"The adapter is meant for up to {limit:g} kg, and {patient}.",
            "Choose a stronger adapter" + ("." if weight else ", or give the patient's weight."),
            fitting.citation,
            weight,
            (0.0, limit),
        )
    if design.suspension == "pin" and not fitting.opens:
        yield Flag(
            "no_lock",
            "alert",
            "fitting",
            "The socket is shaped for a pin, but its adapter has no opening for one.",
            "Choose an adapter with a lock, or another suspension.",
            "derived: nothing else holds this socket on",
        )
    if design.suspension not in (None, "pin") and fitting.opens:
        yield Flag(
            "lock_without_pin",
            "alert",
            "fitting",
            f"The adapter opens the socket's end for a pin, but the suspension is {design.suspension}.",
            "Choose pin suspension, which brings its own lock and seat, or a closed adapter.",
            "derived: a pin needs a liner and a seat, and the limb's end swells into an open hole",
        )


def _least_weight_kg(design: Design) -> float:
    return 0.0 if design.limb.is_child else ADULT_KG.value
