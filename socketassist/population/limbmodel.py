"""A shape model as users know it: with its level, its origin and its limits."""

from dataclasses import dataclass
from typing import Literal

from socketassist.core.evidence import Figure
from socketassist.population.model import ShapeModel
from socketassist.population.prediction import Method

Origin = Literal["builtin", "built", "fetched"]


@dataclass(frozen=True, eq=False)
class LimbModel:
    """A shape model for one level. `load_model` opens one, and `fit_limb` takes it as `model`."""

    shape: ShapeModel
    level: str
    origin: Origin
    method: Method = "posterior"  # the best at predicting its own members' bones
    noise_mm: float = 1.0  # the posterior's allowance for what the modes don't describe
    bone_error_mm: float | None = None  # leave-one-out, as an RMS surface distance
    bone_detail_mm: float = 1.5  # what no skin shows of a bone's own shape, on top of a fit's uncertainty
    member_names: tuple[str, ...] = ()  # kept only on request
    drawn_members: bool = False  # its members are random draws from its modes, and not what it was built from
    remaining: tuple[Figure, Figure] | None = None  # the least and the most of the main bone, as fractions
    exclusions: str = ""  # who was left out of its population, in ways that skin doesn't show
    licence: str = ""
    citation: str = ""

    @property
    def name(self) -> str:
        """What `load_model` and the commands know it by."""
        return self.shape.name

    @property
    def synthetic_members(self) -> bool:
        """Whether its members are generated or drawn, and not people."""
        return self.shape.synthetic or self.drawn_members

    def member_id(self, index: int) -> str:
        """A member's name if that was kept, and otherwise a number."""
        return self.member_names[index] if self.member_names else f"{self.name}-{index}"
