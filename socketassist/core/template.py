"""A style of socket, as data: zones placed from landmarks, sizing, a trimline, a brim and a suspension."""

from itertools import pairwise
from math import atan2, tau
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, Strict, model_validator

from socketassist.core.evidence import Basis, Cited
from socketassist.core.patient import Firmness

MAX_DEPTH_MM = 30.0
MAX_CARVE_MM = 100.0  # at any level. Each has its own limit, `deepest_carve_mm`
AS_IS_RANGE_MM = (-3.0, 3.0)  # assumed: a little more than two prosthetists differ by

Depth = Annotated[float, Strict(), Field(ge=-MAX_DEPTH_MM, le=MAX_CARVE_MM)]
Offset = Annotated[float, Strict(), Field(ge=-200, le=200)]
HalfSize = Annotated[float, Strict(), Field(ge=5, le=200)]
Angle = Annotated[float, Strict(), Field(ge=-360, le=360)]
Size = Annotated[float, Strict(), Field(ge=0, le=30)]
Share = Annotated[float, Strict(), Field(ge=0, le=1)]
Percent = Annotated[float, Strict(), Field(ge=0, le=8)]
Key = Annotated[str, Field(pattern=r"^[a-z0-9_]{1,40}$")]
Text = Annotated[str, Field(min_length=1, max_length=400)]


class FrozenModel(BaseModel):
    """Immutable data that refuses unknown keys and numbers that aren't finite."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Sourced(FrozenModel, Cited):
    """Data that says how it is known."""

    basis: Basis
    source: Text


class Place(FrozenModel):
    """A spot on the skin, from a landmark. Offsets suit an average limb, and are scaled to each."""

    landmark: str
    up_mm: Offset = 0
    around_mm: Offset = 0  # towards larger angles
    angle_deg: Angle | None = None  # instead of the landmark's own


class Zone(Sourced):
    """A carve (a positive depth) or a relief (a negative one) that fades out to its half sizes."""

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
    thin_cover_mm: Size = 0  # less tissue than this deepens it
    # Where its landmark has less cover than the first, it has the second as its depth, if that is looser.
    prominent_cover_mm: Size = 0
    prominent_depth_mm: Annotated[float, Strict(), Field(ge=-MAX_DEPTH_MM, le=0)] = 0
    follows_sizing: bool = False  # it is no carve: its depth grows and shrinks with a liner's reduction
    on_brim: bool = False  # its depth counts from the brim's own shape, which gives way to any other zone

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.usual_mm[0] > self.usual_mm[1]:
            raise ValueError("usual_mm should give the lower value first")
        return self


class Sizing(Sourced):
    """How much a volume or an area usually changes from the limb to its socket."""

    label: Text
    change_percent: Annotated[float, Strict(), Field(ge=-30, le=30)]
    sd: Annotated[float, Strict(), Field(ge=0.1, le=50)]
    # A section's area, this far from the datum to the tip. Without it, the volume below the datum.
    at_fraction: Annotated[float, Strict(), Field(ge=0, le=0.9)] | None = None


class Reduction(Sourced):
    """How much less the socket's girth usually is than the liner's, at the datum and at the limb's end."""

    top_percent: Percent
    end_percent: Percent


class TrimPoint(FrozenModel):
    """A height above the trimline's landmark, or a step over the skin from a landmark of its own."""

    name: Key | None = None  # for moving it; else its number
    landmark: str | None = None
    angle_deg: Angle | None = None
    around_mm: Offset = 0
    up_mm: Offset

    @model_validator(mode="after")
    def _placed(self) -> Self:
        if self.landmark is None and self.angle_deg is None:
            raise ValueError("a point needs an angle_deg or a landmark")
        return self


class Trimline(Sourced):
    """Where the socket ends."""

    landmark: str
    points: Annotated[tuple[TrimPoint, ...], Field(min_length=1, max_length=72)]
    spline: bool = False  # a curve through the points, instead of straight runs with rounded corners

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        angles = [point.angle_deg % 360 for point in self.points if point.angle_deg is not None]
        if len(set(angles)) < len(angles):
            raise ValueError("two points have the same angle")
        names = [point.name for point in self.points if point.name]
        if len(set(names)) < len(names):
            raise ValueError("two points have the same name")
        return self


class Flare(FrozenModel):
    """At one angle, the wall turns `out_mm` away from the limb over its last `length_mm`."""

    angle_deg: Angle
    out_mm: Size
    length_mm: Annotated[float, Strict(), Field(ge=5, le=60)]


class Shelf(Flare):
    """A wide lip for flesh to roll onto, at its full reach for `half_width_deg` either side of its angle."""

    half_width_deg: Annotated[float, Strict(), Field(ge=5, le=90)]
    fade_deg: Annotated[float, Strict(), Field(ge=10, le=90)]  # beyond that, into the flare


class OutlinePoint(FrozenModel):
    """A point of a brim's outline as it is seen from above, on an average limb."""

    lateral_mm: Offset
    front_mm: Offset
    out_mm: Annotated[float, Strict(), Field(ge=-40, le=40)] = 0  # how far the wall moves out as it rises
    follows: Share = 0  # how far the wall returns to the limb as it rises


class BrimSize(Sourced):
    """A width or an angle of a brim, which is measured on the mould and can be edited.

    A `width` runs through the mould towards `angle_deg`. A `turn` is that of the wall on that side, seen from
    above, and a `lean` is how far that wall leans out as it rises from this level.
    """

    label: Text
    kind: Literal["width", "turn", "lean"]
    angle_deg: Angle
    below_mm: Offset  # from the datum
    across: Annotated[float, Strict(), Field(ge=0.04, le=0.96)] = 0.5  # from the side at `angle_deg` + 90
    spread: Share = 1  # how much of a width's change the far side of the outline takes
    measure: Key | None = None  # the tape's measure that gives a width
    limb_share: Annotated[float, Strict(), Field(ge=0.5, le=1.5)] | None = None  # or this much of the limb's

    @model_validator(mode="after")
    def _given_once(self) -> Self:
        if (self.measure is not None) + (self.limb_share is not None) > (self.kind == "width"):
            raise ValueError("only a width has a measure or a limb_share, and it can't have both")
        return self


class ShapedBrim(Sourced):
    """A brim with a shape of its own: an outline that takes the limb's girth, and blends into it below."""

    below_mm: Annotated[float, Strict(), Field(ge=0, le=120)]  # the outline's level, from the datum
    blend_fraction: Annotated[float, Strict(), Field(ge=0.3, le=0.95)]  # of the way to the tip
    lateral_share: Share = 0.5  # of a difference from the limb's width, that the lateral wall takes
    back_share: Share = 0.5  # and of one from its depth, that the back wall takes
    outline: Annotated[tuple[OutlinePoint, ...], Field(min_length=4, max_length=72)]
    sizes: Annotated[dict[Key, BrimSize], Field(max_length=8)] = {}

    @model_validator(mode="after")
    def _goes_round(self) -> Self:
        angles = [atan2(point.lateral_mm, point.front_mm) for point in self.outline]
        steps = [(after - before) % tau for before, after in pairwise([*angles, angles[0]])]
        if not (0 < min(steps) <= max(steps) < tau / 2 and round(sum(steps) / tau) == 1):
            raise ValueError(
                "the outline should go once round its middle, from the front to the lateral side"
            )
        return self


class Brim(Sourced):
    """How the wall leaves the limb below the trimline. The flare is interpolated between its angles."""

    flare: Annotated[tuple[Flare, ...], Field(min_length=1, max_length=72)]
    shelf: Shelf | None = None
    shape: ShapedBrim | None = None  # without one, the wall follows the limb up to the flare


class Finish(Sourced):
    """What is done to the wall between the zones."""

    blend_mm: Annotated[float, Strict(), Field(ge=0, le=8)] = 0  # the zones' edges are blurred over this
    fairing_mm: Size = 0  # bumps and hollows up to about this size are smoothed away
    thin_cover_mm: Size = 0  # bone with less tissue than this over it gets a relief
    thin_relief_mm: Annotated[float, Strict(), Field(ge=0, le=6)] = 0


class Seat(FrozenModel):
    """A spherical dish in the socket's end, for the umbrella of a locking liner."""

    diameter_mm: Annotated[float, Strict(), Field(ge=20, le=120)]
    depth_mm: Annotated[float, Strict(), Field(ge=0, le=20)]  # of room that the umbrella needs


class Suspension(Sourced):
    """What holds the socket on, and what that changes in any template of its level."""

    name: str
    label: Text
    style: str | None = None  # the template that goes with it, where none is chosen
    needs_liner: bool = False
    airtight: bool = False
    seat: Seat | None = None
    depths_mm: dict[str, Depth] = {}  # instead of those of the template's zones
    zones: Annotated[dict[str, Zone], Field(max_length=10)] = {}  # added to the template's
    trimline: Annotated[tuple[TrimPoint, ...], Field(max_length=72)] = ()  # each replaces the points near it


class Making(Sourced):
    """What this style is made with, unless the prosthetist says otherwise."""

    wall_mm: Annotated[float, Strict(), Field(ge=1.5, le=15)]
    least_wall_mm: Annotated[float, Strict(), Field(ge=1.5, le=15)] | None = None  # flagged below
    fitting: str
    flexion_deg: Annotated[float, Strict(), Field(ge=-20, le=45)] = 0
    adduction_deg: Annotated[float, Strict(), Field(ge=-20, le=20)] = 0
    # How much narrower than the limb below it the socket may be, across, for its suspension.
    undercut_mm: Annotated[float, Strict(), Field(ge=0, le=60)]


class Template(FrozenModel):
    """A style of socket. docs/templates.md explains every key."""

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
    sized_by_liner: bool = False  # a liner's usual reduction replaces `sizing`
    reductions: dict[Firmness, Reduction] = {}  # that for the patient's tissue replaces both
    tightest_mm: Annotated[float, Strict(), Field(ge=1, le=20)] | None = None  # the gross sizing's limit
    for_liner: bool = False  # it relies on a liner to spread the load
    brim: Brim | None = None  # without one, the wall follows the limb up to the trimline
    finish: Finish | None = None
    suspension: Suspension | None = None  # its zones are among `zones`
    as_is: bool = False  # the scan is a socket's shape already, and only edits change it

    @property
    def short_title(self) -> str:
        """The abbreviation that the title ends with, such as "PTB", or else the title."""
        last = self.title.rpartition(" (")[2].removesuffix(")")
        return last if last.isupper() else self.title

    @property
    def shaped_brim(self) -> ShapedBrim | None:
        """The brim's own shape, if it has one."""
        return self.brim.shape if self.brim else None

    def with_suspension(self, suspension: Suspension) -> "Template":
        """With this suspension and its zones, instead of the present one's."""
        earlier = self.suspension.zones if self.suspension else {}
        zones = {name: zone for name, zone in self.zones.items() if name not in earlier}
        changed = self.model_copy(update={"suspension": suspension, "zones": zones | suspension.zones})
        return changed.without_rectification() if self.as_is else changed

    def without_rectification(self) -> "Template":
        """For a shape that is opened as it is: the zones remain as places to edit, and change nothing."""
        cited = {"basis": "assumed", "source": "a usual change to a shape that is already rectified"}
        flat = {
            "depth_mm": 0.0,
            "usual_mm": AS_IS_RANGE_MM,
            "shallower_if_uncertain": False,
            "thin_cover_mm": 0.0,
        }
        sizing = {"change_percent": 0.0} | cited
        parts_only: dict[str, object] = {"seat": None, "depths_mm": {}, "needs_liner": False}
        changes = {
            "title": "The scanned shape as it is",
            "zones": {name: zone.model_copy(update=flat | cited) for name, zone in self.zones.items()},
            "sizing": {name: size.model_copy(update=sizing) for name, size in self.sizing.items()},
            "suspension": self.suspension and self.suspension.model_copy(update=parts_only),
        }
        return self.model_copy(
            update=changes | {"regressions": 0.0, "brim": None, "finish": None, "as_is": True}
        )
