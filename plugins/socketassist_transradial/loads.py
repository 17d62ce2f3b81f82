"""The tissues of a below-elbow limb, and the loads of holding and carrying with it.

An arm doesn't bear the patient's weight. That weight sets what is held, so that a child holds less.
"""

from socketassist.plugin import GRAVITY, Figure, Limb, LoadCase, Tissue

from .measures import forearm_length_mm

TISSUE = Tissue(
    flesh_kpa=Figure(120, "assumed", "as for a leg: muscle, fat and skin together"),
    friction=Figure(0.6, "assumed", "bare skin against the socket"),
    bone_peak_kpa=Figure(100, "assumed", "the elbow's bony points have less cover than a leg's"),
    end_share=Figure(0.5, "assumed", "the cut bones tolerate contact, but little load"),
)
HELD = Figure(0.025, "assumed", "2.5 % of the patient's weight, the prosthesis included, at the hand")
CARRIED = Figure(0.05, "assumed", "5 % of the patient's weight, the prosthesis included")
GRIP_REACH = Figure(1.25, "assumed", "the middle of the hand lies this many forearms from the elbow")


def tissue(limb: Limb) -> Tissue:
    """Flesh alone: no tendon bears load in these sockets."""
    return TISSUE


def load_cases(limb: Limb, weight_kg: float) -> list[LoadCase]:
    """A weight in the hand with the forearm level, and one that hangs from the hand at the patient's side."""
    forearm = forearm_length_mm(limb.patient) or limb.scale * limb.level.population().model.size_mm
    hand = (0.0, 0.0, -GRIP_REACH.value * forearm)
    held, carried = HELD.value * weight_kg, CARRIED.value * weight_kg
    return [
        LoadCase(
            "holding",
            f"Holding {held:.1f} kg, forearm level",
            (0.0, held * GRAVITY, 0.0),
            hand,
            HELD.basis,
            HELD.source,
        ),
        LoadCase(
            "hanging",
            f"{carried:.1f} kg hanging from the hand",
            (0.0, 0.0, -carried * GRAVITY),
            hand,
            CARRIED.basis,
            CARRIED.source,
        ),
    ]
