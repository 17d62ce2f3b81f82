"""What was changed at a check socket's adapters, and the alignment that the next socket takes from it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field
from scipy.spatial.transform import Rotation

from socketassist.core.level import Level
from socketassist.fabrication.hardware import Checked
from socketassist.fabrication.setting import Setting
from socketassist.geometry.arrays import Array
from socketassist.geometry.frames import Frame, rotation

MAX_TILT_DEG, MAX_TURN_DEG, MAX_SLIDE_MM, MAX_LENGTH_MM = 20, 45, 50, 100  # beyond any stack of adapters
Tilt = Annotated[float, Field(ge=-MAX_TILT_DEG, le=MAX_TILT_DEG)]
Turn = Annotated[float, Field(ge=-MAX_TURN_DEG, le=MAX_TURN_DEG)]
Length = Annotated[float, Field(ge=-MAX_LENGTH_MM, le=MAX_LENGTH_MM)]
Slide = Annotated[float, Field(ge=-MAX_SLIDE_MM, le=MAX_SLIDE_MM)]
TRANSFERRED = "that of "  # starts the words for an alignment that was taken from a fitting
Vector = tuple[float, float, float]
# The words for each change, where it is positive and where it is negative.
WORDS = {
    "flexed_deg": ("socket flexed {:g}°", "socket extended {:g}°"),
    "adducted_deg": ("socket adducted {:g}°", "socket abducted {:g}°"),
    "foot_forward_mm": ("foot {:g} mm forward", "foot {:g} mm back"),
    "foot_lateral_mm": ("foot {:g} mm lateral", "foot {:g} mm medial"),
    "toe_out_deg": ("toe out {:g}°", "toe in {:g}°"),
    "lengthened_mm": ("{:g} mm longer", "{:g} mm shorter"),
}
# The change at the adapters that each of the alignment's settings takes up.
TAKES_UP = {
    "flexion_deg": "flexed_deg",
    "adduction_deg": "adducted_deg",
    "anterior_mm": "foot_forward_mm",
    "lateral_mm": "foot_lateral_mm",
}


class Adapters(Checked):
    """How far from neutral the adapters stood at the end of a fitting.

    The socket tilts about the middle of its distal fitting's face. The slides are level, and the foot turns
    about the pylon.
    """

    flexed_deg: Tilt = 0.0  # the way that the joint above the socket flexes
    adducted_deg: Tilt = 0.0  # the socket's top laterally
    foot_forward_mm: Slide = 0.0
    foot_lateral_mm: Slide = 0.0
    toe_out_deg: Turn = 0.0
    lengthened_mm: Length = 0.0

    @property
    def are_neutral(self) -> bool:
        """Whether nothing was changed."""
        return not any(dict(self).values())

    def described(self, stated: Collection[str] = ()) -> str:
        """In words, with no capital and no full stop. A zero is left out, unless it was `stated`."""
        words = (WORDS[name][value < 0].format(abs(value)) for name, value in self if value or name in stated)
        return ", ".join(words) or "neutral"

    def pylon(self, face: Frame, level: Level) -> Frame:
        """Where a right limb's fitting would lie to put the foot there, with nothing changed below it."""
        moved = -np.array([self.foot_lateral_mm, self.foot_forward_mm, self.lengthened_mm])
        turned = rotation(np.radians([0, 0, -self.toe_out_deg]))
        return face.then(tilted(level, self.flexed_deg, self.adducted_deg)).then(Frame(moved, turned))


def forward_lean(level: Level) -> int:
    """1 if flexion leans the top of this level's socket forwards, and -1 if it leans it back."""
    return -1 if level.shell_builder and level.shell_builder.flexes_forwards else 1


def tilted(level: Level, flexion_deg: float, adduction_deg: float) -> Frame:
    """The frame in which an upright right socket has its top leant laterally, and is then flexed."""
    flexion_deg *= forward_lean(level)
    turn = rotation(np.radians([0, -adduction_deg, 0])) @ rotation(np.radians([flexion_deg, 0, 0]))
    return Frame(np.zeros(3), turn.T)


class Transfer(Checked):
    """An alignment that was found on the patient. A `Case` works it out from the fittings."""

    version: int  # that was tried
    adapters: Adapters
    # `Adapters.pylon`, in the limb's frame: its origin, and its axes as a rotation vector.
    origin: Vector = (0, 0, 0)
    turn: Vector = (0, 0, 0)
    settings: dict[str, float]  # the alignment's settings as they read with it. Other values move it
    raised_mm: float  # how much higher the limb stands, after every fitting so far, than was first planned

    @property
    def pylon(self) -> Frame:
        """In the limb's frame, as a right limb's."""
        return Frame(np.array(self.origin), rotation(np.array(self.turn)))

    def at(self, pylon: Frame) -> Self:
        """With another `pylon`. It is rounded, so that the same one gives an equal value."""
        turn = Rotation.from_matrix(pylon.axes.T).as_rotvec()
        return self.model_copy(update={"origin": _rounded(pylon.origin, 3), "turn": _rounded(turn, 6)})


def _rounded(vector: Array, digits: int) -> tuple[float, ...]:
    return tuple((vector.round(digits) + 0.0).tolist())


@dataclass(frozen=True)
class TransferSetting(Setting):
    """It travels with the settings, so that whatever builds a part has it, but nobody types it."""

    def checked(self, value: Any) -> Transfer:
        if not isinstance(value, dict | Transfer):
            self._refuse(value, "left out: record the adapters with a fitting instead")
        transfer = Transfer.model_validate(value)
        if transfer.settings.keys() != {*TAKES_UP, "contracture_deg"}:
            self._refuse(value, "a whole alignment")
        return transfer

    def format(self, value: Any) -> str:
        if not value:
            return ""
        return f"{TRANSFERRED}version {value.version}'s fitting ({value.adapters.described()})"
