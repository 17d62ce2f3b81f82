"""The prosthetist's changes to a proposal, as data.

Places are anatomical, so they suit a later scan too. When the anatomy of one scan is corrected,
`design.moving_edits` keeps what was done by hand on the skin.
"""

from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from socketassist.core.errors import InputError
from socketassist.core.refusals import name_and_unit, refused
from socketassist.core.template import MAX_CARVE_MM, MAX_DEPTH_MM, FrozenModel

Depth = Annotated[float, Field(ge=-MAX_DEPTH_MM, le=MAX_CARVE_MM)]
Shift = Annotated[float, Field(ge=-80, le=80)]
Angle = Annotated[float, Field(ge=-360, le=360)]
Factor = Annotated[float, Field(ge=0.3, le=3)]
HalfSize = Annotated[float, Field(ge=5, le=150)]
Name = Annotated[str, Field(min_length=1, max_length=80)]
BrushKind = Literal["carve", "relieve", "smooth", "erase"]
MAX_PATH_POINTS, MAX_STROKES, MAX_TRIMLINES = 1000, 2000, 200
# Each point is an angle in degrees, and the distance in mm over the skin above the level of the datum.
SkinPath = Annotated[
    tuple[tuple[Angle, Annotated[float, Field(ge=-900, le=600)]], ...], Field(max_length=MAX_PATH_POINTS)
]
GIRTH_KEY = r"^(girth|ap|ml)_(-?\d{1,3}(?:\.\d+)?)$"  # a measure, and its distance below the datum in mm
MEASURE_LABELS = {"girth": "Girth", "ap": "A-P width", "ml": "M-L width"}
# For the fields whose names don't read as a noun.
FIELD_WORDS = {
    "up_mm": "distance up",
    "around_mm": "distance around",
    "around_deg": "angle around",
    "all_round_mm": "change of size all round",
    "lengthen_mm": "added length",
    "smooth_mm": "smoothing",
    "path": "line's points",
}


class ZoneMove(FrozenModel):
    """A zone's shift from its usual place, and its size as factors of the usual."""

    up_mm: Shift = 0
    around_mm: Shift = 0  # towards larger angles
    width: Factor = 1
    height: Factor = 1


class Patch(FrozenModel):
    """A carve or a relief that is added to whatever is there."""

    depth_mm: Depth
    angle_deg: Angle
    up_mm: Annotated[float, Field(ge=-600, le=200)]  # from the level's datum
    half_width_mm: HalfSize = 20
    half_height_mm: HalfSize = 20


class Outline(FrozenModel):
    """A drawn carve or relief that is added to whatever is there. On its line it has half its depth."""

    depth_mm: Depth
    path: Annotated[SkinPath, Field(min_length=3)]


class Stroke(FrozenModel):
    """One sweep of a brush. Only `carve` and `relieve` use the depth."""

    kind: BrushKind
    path: Annotated[SkinPath, Field(min_length=1)]
    radius_mm: Annotated[float, Field(ge=3, le=80)]
    depth_mm: Annotated[float, Field(ge=0, le=MAX_CARVE_MM)] = 1


class TrimPointMove(FrozenModel):
    """The shift of one of the trimline's points. The curve changes only as far as its neighbours."""

    up_mm: Shift = 0
    around_deg: Annotated[float, Field(ge=-90, le=90)] = 0


class BrimMove(FrozenModel):
    """The trimline raised around one angle."""

    angle_deg: Angle
    up_mm: Shift
    half_width_deg: Annotated[float, Field(ge=10, le=360)] = 50  # 360 moves the whole brim


Girths = dict[Annotated[str, Field(pattern=GIRTH_KEY)], Annotated[float, Field(ge=20, le=1000)]]
BrimSizes = Annotated[dict[Name, Annotated[float, Field(ge=-45, le=400)]], Field(max_length=60)]


class SetAside(FrozenModel):
    """Edits to zones, points and levels that the present style or limb doesn't have."""

    depths: dict[str, Depth] = {}
    moves: dict[str, ZoneMove] = {}
    trim_points: dict[Name, TrimPointMove] = {}
    girths: Girths = {}
    brim_sizes: BrimSizes = {}

    def as_edits(self) -> "Edits":
        """As they were before they were set aside."""
        return Edits.model_construct(**dict(self))


class Edits(FrozenModel):
    """All that differs from the first proposal. It is false when nothing does."""

    depths: dict[str, Depth] = {}
    moves: dict[str, ZoneMove] = {}
    patches: Annotated[dict[Name, Patch], Field(max_length=60)] = {}
    volume_percent: Annotated[float, Field(ge=-15, le=15)] = 0
    sock_ply: Annotated[int, Field(ge=-15, le=15)] = 0  # positive makes room for socks
    all_round_mm: Annotated[float, Field(ge=-5, le=5)] = 0  # for a limb that has grown since its scan
    lengthen_mm: Annotated[float, Field(ge=-10, le=40)] = 0
    smooth_mm: Annotated[float, Field(ge=0, le=15)] = 0
    brim: Annotated[tuple[BrimMove, ...], Field(max_length=60)] = ()
    trim_points: Annotated[dict[Name, TrimPointMove], Field(max_length=144)] = {}
    drawn_trimline: SkinPath = ()  # replaces the trimline as far round as it goes, under the two above
    earlier_trimlines: Annotated[
        tuple[SkinPath, ...], Field(max_length=MAX_TRIMLINES)
    ] = ()  # drawn before it
    shelf_mm: Annotated[float, Field(ge=0, le=35)] | None = None  # its reach, instead of the template's
    flare_percent: Annotated[float, Field(ge=-100, le=100)] = 0
    brim_sizes: BrimSizes = {}  # the widths and angles of a brim that has a shape of its own
    girths: Annotated[Girths, Field(max_length=90)] = {}
    outlines: Annotated[dict[Name, Outline], Field(max_length=60)] = {}
    strokes: Annotated[tuple[Stroke, ...], Field(max_length=MAX_STROKES)] = ()
    picked: tuple[str, ...] = ()  # the keys of the zones, patches and points that were placed by pointing
    set_aside: SetAside | None = None
    # How far a correction has moved the landmarks under the shaping by hand, if that is far.
    anatomy_moved_mm: Annotated[float, Field(ge=0)] = 0

    def __bool__(self) -> bool:
        return self.shelf_mm is not None or any(value for _, value in self)

    def but(self, **changes: Any) -> "Edits":
        """With these fields changed. A value that is out of range raises `InputError`."""
        fields = dict(self) | changes
        placed = {*fields["moves"], *(f"patch.{name}" for name in fields["patches"])}
        placed |= {f"trimline.{name}" for name in fields["trim_points"]}
        if not any(fields[name] for name in ("outlines", "strokes", "drawn_trimline", "picked")):
            fields["anatomy_moved_mm"] = 0
        try:
            return Edits.model_validate(fields | {"picked": sorted(placed.intersection(fields["picked"]))})
        except ValidationError as errors:
            error = errors.errors()[0]
            name = next(str(part) for part in reversed(error["loc"]) if not isinstance(part, int))
            words, unit = name_and_unit(name)
            if error["loc"][0] in ("depths", "girths"):  # whose keys are places, and have no unit
                words, unit = str(error["loc"][0]).removesuffix("s"), "mm"
            words = "name" if name == "[key]" else FIELD_WORDS.get(name, words)
            message = refused(f"the {words}", error, unit)
            raise InputError(message, code="bad_edit", key=name) from None

    @property
    def deepest_carve_mm(self) -> float:
        """The greatest depth that any one of them asks for."""
        shapes: list[Any] = [*self.patches.values(), *self.outlines.values(), *self.strokes]
        return max([0.0, *self.depths.values(), *(shape.depth_mm for shape in shapes)])

    @property
    def by_hand(self) -> bool:
        """Whether anything was drawn, or placed by pointing."""
        is_outlined = any(outline.depth_mm for outline in self.outlines.values())
        return bool(is_outlined or self.strokes or self.drawn_trimline or self.picked)
