"""What lies between the skin and the socket, as data: a liner, socks, and what a child's socket has."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, Strict, model_validator
from typing_extensions import TypedDict

from socketassist.core.evidence import Figure
from socketassist.core.template import FrozenModel, Reduction, Sourced, Text
from socketassist.geometry.arrays import Array

MAX_LINER_MM, MAX_PLY = 15.0, 15
USUAL_PLY = Figure(3, "assumed", "a new socket is usually fitted over one sock of medium thickness")
WITHOUT_LINER = {"skin": "Bare skin", "socks": "Socks, with no liner"}
CHILD_SWITCHES = ("gentle_depths", "soft_end", "growth_room")
INTERFACE_INPUTS = ("interface", "liner_mm", "liner_in_scan", "socks", *CHILD_SWITCHES)


class ThicknessPoint(FrozenModel):
    """A liner's thickness at one height above the limb's end."""

    above_end_mm: Annotated[float, Strict(), Field(ge=0, le=600)]
    mm: Annotated[float, Strict(), Field(ge=0.5, le=25)]


class Thickness(Sourced):
    """As it is worn. It changes evenly between the points, and stays the same beyond them."""

    points: Annotated[tuple[ThicknessPoint, ...], Field(min_length=1, max_length=20)]

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if any(low.above_end_mm >= high.above_end_mm for low, high in pairwise(self.points)):
            raise ValueError("the points should go up from the limb's end, each at its own height")
        return self

    def at(self, above_end_mm: ArrayLike) -> Array:
        """The thickness at these heights."""
        heights, mm = np.array([(point.above_end_mm, point.mm) for point in self.points]).T
        return np.interp(np.asarray(above_end_mm, float), heights, mm)


class Liner(FrozenModel):
    """A kind of liner. docs/templates.md explains every key."""

    format: Literal[1]
    name: str
    label: Text
    kind: Literal["gel", "urethane", "silicone", "foam"]
    thickness: Thickness
    reduction: Reduction | None = None  # without one, the template's sizing holds

    def described(self) -> str:
        """Its label and its taper."""
        sizes = [point.mm for point in self.thickness.points]
        taper = f"{sizes[0]:g} mm at the end to {sizes[-1]:g} mm at the top"
        if len(set(sizes)) == 1:
            taper = f"{sizes[0]:g} mm all over"
        return f"{self.label} ({taper}; {self.thickness.basis})"


class ChildAllowance(Sourced):
    """How a child's socket differs from an adult's. The defaults are no difference."""

    depth_share: Annotated[float, Field(gt=0, le=1)] = 1  # of each carve, and of the tightening between them
    cushion_mm: Annotated[float, Field(ge=0, le=12)] = 0  # of the end pad, which stays as the child grows
    growth_mm: Annotated[float, Field(ge=0, le=13)] = 0  # of the end pad, which is trimmed away
    growth_ply: Annotated[int, Field(ge=0, le=MAX_PLY)] = 0  # of socks, which are left off one by one

    def described(self) -> Iterator[str]:
        """Each difference in words."""
        if self.depth_share < 1:
            yield f"carves and tightening at {self.depth_share:.0%} of the usual"
        if self.cushion_mm:
            yield f"a soft end pad of {self.cushion_mm:g} mm"
        if self.growth_mm:
            pad = "more of pad" if self.cushion_mm else "of end pad"
            yield f"{self.growth_mm:g} mm {pad} to trim away as the limb lengthens"
        if self.growth_ply:
            yield f"room for {self.growth_ply} ply of socks to leave off as it thickens"


class InterfaceSummary(TypedDict):
    """What result.json says of the interface."""

    stated: bool
    kind: Literal["skin", "socks", "liner"]
    liner: Liner | None
    liner_in_scan: bool
    sock_ply: int
    child: ChildAllowance | None
    description: str


class Interface(FrozenModel):
    """The first seven fields are as `propose_socket` was given them. The last two follow from the design."""

    interface: Liner | Literal["skin", "socks"] | None = None
    liner_mm: Annotated[float, Field(ge=0, le=MAX_LINER_MM)] = 0  # a liner that is known only by this
    liner_in_scan: bool = False
    socks: Annotated[int, Field(ge=0, le=MAX_PLY)] | None = None  # in ply
    gentle_depths: bool | None = None  # None, for these three, goes by the patient
    soft_end: bool | None = None
    growth_room: bool | None = None
    child: ChildAllowance | None = None
    in_shape: bool = False  # the scan is of a socket, which has its room for a liner and socks already

    @property
    def inputs(self) -> dict[str, Any]:
        """The arguments of `propose_socket` that give this interface."""
        return {name: getattr(self, name) for name in INTERFACE_INPUTS}

    @property
    def liner(self) -> Liner | None:
        """The liner, if one was named."""
        return self.interface if isinstance(self.interface, Liner) else None

    @property
    def has_liner(self) -> bool:
        """Whether one is worn, be it named, known by its thickness or in the scan."""
        return bool(self.liner or self.liner_mm or self.liner_in_scan)

    @property
    def stated(self) -> bool:
        """Whether anyone has said what the patient wears."""
        return self.has_liner or self.interface is not None or self.socks is not None

    @property
    def own_ply(self) -> int:
        """The socks that are worn whatever the limb's size."""
        return int(USUAL_PLY.value) * (self.interface == "socks") if self.socks is None else self.socks

    @property
    def ply(self) -> int:
        """The socks that the socket is designed over, with those that make a child's room to grow."""
        return self.own_ply + (self.child.growth_ply if self.child else 0)

    @property
    def pad_mm(self) -> float:
        """The thickness of a child's end pad."""
        return self.child.cushion_mm + self.child.growth_mm if self.child else 0.0

    def worn(self) -> str:
        """What the patient wears in the socket, in words; nothing if that wasn't stated."""
        socks = f"{self.own_ply} ply of socks" + " (assumed)" * (self.socks is None)
        if not self.has_liner:
            return f"{socks}, with no liner" if self.own_ply else "A hard socket on skin" * self.stated
        if self.liner_in_scan or (self.in_shape and self.liner):
            place = "which is in the scan"
        else:
            place = "allowed over the limb's surface"
        unnamed = f"A liner or sock of {self.liner_mm:g} mm" if self.liner_mm else "A liner"
        liner = self.liner.described() if self.liner else unnamed
        return f"{liner}, {place}" + f", with {socks} over it" * bool(self.own_ply)

    def for_child(self) -> str:
        """How the socket differs from an adult's, in words; nothing if it doesn't."""
        return "; ".join(self.child.described()) if self.child else ""

    def described(self, extra_ply: int = 0) -> str:
        """All of it, for the report's first page. `extra_ply` is what an edit has made room for."""
        assumed = "A hard socket on skin is assumed"
        if self.in_shape:
            assumed = "No room is added to the scanned shape"
        elif self.ply or extra_ply > 0:
            assumed = "No liner is assumed"
        words = f"{self.worn()}." if self.stated else f"Not stated. {assumed}."
        if extra_ply > 0:
            words += f" An edit makes room for {extra_ply} {'more ' * bool(self.ply)}ply of socks."
        return f"{words} As for a child ({self.child.basis}): {self.for_child()}." if self.child else words

    def summary(self, extra_ply: int = 0) -> dict[str, Any]:
        """An `InterfaceSummary`, as plain data."""
        return {
            "stated": self.stated,
            "kind": "liner" if self.has_liner else "socks" if self.ply else "skin",
            "liner": self.liner and self.liner.model_dump(),
            "liner_in_scan": self.liner_in_scan,
            "sock_ply": self.ply,
            "child": self.child and self.child.model_dump(),
            "description": self.described(extra_ply),
        }
