"""How far a socket's pressure stays from a bone whose place is uncertain, and an alert if it is too near."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from socketassist.core.confirmation import covariance_of, is_palpated, unconfirmed_alert
from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag
from socketassist.core.limb import Limb
from socketassist.geometry.arrays import TINY, Array, Value, norm
from socketassist.socket.measurement import Review

SAFE_SDS = Figure(
    1.645, "assumed", "a bone that is only estimated may lie under the pressure one time in twenty"
)


@dataclass(frozen=True, eq=False)
class Prominence(Value):
    """Bone just under the skin, which a socket must spare."""

    words: str  # its name in a sentence, with its article
    at: Array  # (3,): on the skin, in the limb's frame
    covariance: Array  # (3, 3): of that place, in mm²
    radius_mm: float
    tolerates_mm: float  # the deepest that the socket may press there
    settled_by: str  # the landmark whose mark or confirmation says where it is

    @classmethod
    def at_landmark(
        cls, limb: Limb, name: str, words: str, radius_mm: float, tolerates_mm: float
    ) -> "Prominence":
        """One that is a landmark itself."""
        return cls(words, limb.local(name), covariance_of(limb, name), radius_mm, tolerates_mm, name)


@dataclass(frozen=True)
class Clearance:
    """From a prominence's edge to the pressure that is most likely to reach it."""

    gap_mm: float  # 0 where the pressure lies on its expected place
    sd_mm: float  # of the prominence's place, in that direction

    @property
    def sds(self) -> float:
        return self.gap_mm / self.sd_mm


def clearance(review: Review, bone: Prominence) -> Clearance:
    """Measured on the mould below its trimline, so that it follows every edit."""
    skin, pressed = review.layout.skin, review.inside & (review.made_depth > bone.tolerates_mm)
    offsets = skin.points.reshape(-1, 3).compress(pressed.ravel(), axis=0) - bone.at
    if not len(offsets):
        return Clearance(np.inf, 1.0)
    apart = np.maximum(norm(offsets), TINY)
    sd_mm = np.maximum(np.sqrt(np.vecdot(offsets @ bone.covariance, offsets)) / apart, TINY)
    gap_mm = apart - bone.radius_mm
    gap_mm = np.where(gap_mm < max(skin.spacing), 0.0, gap_mm)  # the chart shows nothing finer
    nearest = (gap_mm / sd_mm).argmin()
    return Clearance(float(gap_mm[nearest]), float(sd_mm[nearest]))


def uncertain_bone_flags(review: Review, bones: Iterable[Prominence]) -> Iterator[Flag]:
    """One alert for all the bones that no hand has found, and that the socket could press on.

    A socket that was made elsewhere was shaped on the patient, and isn't being released, so it gets none.
    """
    limb = review.limb
    estimated = [bone for bone in bones if not (review.origin or is_palpated(limb, bone.settled_by))]
    near = [(bone, gap) for bone in estimated if (gap := clearance(review, bone)).sds < SAFE_SDS.value]
    if not near:
        return
    bone, gap = min(near, key=lambda each: each[1].sds)
    where = f"only {gap.gap_mm:.0f} mm from where" if gap.gap_mm else "where"
    message = (
        f"The socket could press on {' or '.join(each.words for each, _ in near)}. It presses in by over "
        f"{bone.tolerates_mm:.1f} mm {where} {bone.words} is expected, and in that direction its place is "
        f"uncertain by {gap.sd_mm:.0f} mm."
    )
    landmarks = dict.fromkeys(each.settled_by for each, _ in near)
    yield from unconfirmed_alert(limb, landmarks, message, SAFE_SDS.citation)
