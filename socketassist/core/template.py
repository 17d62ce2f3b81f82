"""A style of socket, as data: zones placed from landmarks, sizing targets and a trimline."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, Strict, model_validator

from socketassist.core.evidence import Basis, Cited

MAX_DEPTH_MM = 30.0
MAX_CARVE_MM = 20.0

Depth = Annotated[float, Strict(), Field(ge=-MAX_DEPTH_MM, le=MAX_CARVE_MM)]
Offset = Annotated[float, Strict(), Field(ge=-200, le=200)]
HalfSize = Annotated[float, Strict(), Field(ge=5, le=200)]
Angle = Annotated[float, Strict(), Field(ge=-360, le=360)]
Text = Annotated[str, Field(min_length=1, max_length=400)]


class FrozenModel(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class _Sourced(FrozenModel, Cited):
    basis: Basis
    source: Text


class Place(FrozenModel):
    landmark: str
    up_mm: Offset = 0
    around_mm: Offset = 0  # towards larger angles
    angle_deg: Angle | None = None  # instead of the landmark's own


class Zone(_Sourced):
    label: Text
    depth_mm: Depth
    usual_mm: tuple[Depth, Depth]
    at: Place
    to: Place | None = None  # the lower end of a long zone
    half_width_mm: HalfSize
    half_height_mm: HalfSize
    shape: str | None = None  # one that a plugin draws, instead of an oval
    over_bone: bool = False
    lengthens: bool = False  # it draws the whole end out along the limb, whatever its own size
    shallower_if_uncertain: bool = False
    thin_cover_mm: Annotated[float, Strict(), Field(ge=0, le=30)] = 0  # less tissue than this deepens it

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.usual_mm[0] > self.usual_mm[1]:
            raise ValueError("usual_mm should give the lower value first")
        return self


class Sizing(_Sourced):
    label: Text
    change_percent: Annotated[float, Strict(), Field(ge=-30, le=30)]
    sd: Annotated[float, Strict(), Field(ge=0.1, le=50)]
    # A section's area, this far from the datum to the tip. Without it, the volume below the datum.
    at_fraction: Annotated[float, Strict(), Field(ge=0, le=0.9)] | None = None


class TrimPoint(FrozenModel):
    """A height above the trimline's landmark, or a step over the skin from a landmark of its own."""

    landmark: str | None = None
    angle_deg: Angle | None = None
    around_mm: Offset = 0
    up_mm: Offset

    @model_validator(mode="after")
    def _placed(self) -> Self:
        if self.landmark is None and self.angle_deg is None:
            raise ValueError("a point needs an angle_deg or a landmark")
        return self


class Trimline(_Sourced):
    landmark: str
    points: Annotated[tuple[TrimPoint, ...], Field(min_length=1, max_length=72)]

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        angles = [point.angle_deg % 360 for point in self.points if point.angle_deg is not None]
        if len(set(angles)) < len(angles):
            raise ValueError("two points have the same angle")
        return self


class Making(_Sourced):
    """What this style is made with, unless the prosthetist says otherwise."""

    wall_mm: Annotated[float, Strict(), Field(ge=1.5, le=15)]
    fitting: str
    flexion_deg: Annotated[float, Strict(), Field(ge=-20, le=45)] = 0
    adduction_deg: Annotated[float, Strict(), Field(ge=-20, le=20)] = 0
    # How much narrower than the limb below it the socket may be, across, for its suspension.
    undercut_mm: Annotated[float, Strict(), Field(ge=0, le=60)]


class Template(FrozenModel):
    format: Literal[1]
    name: str
    level: str
    title: Text
    sizing: Annotated[dict[str, Sizing], Field(max_length=20)]
    zones: Annotated[dict[str, Zone], Field(max_length=40)]
    trimline: Trimline
    making: Making
    # How far the level's regressions describe this style: 1 sizes it by them, and less only loosely.
    regressions: Annotated[float, Strict(), Field(ge=0, le=1)] = 0
